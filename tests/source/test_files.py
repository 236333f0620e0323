"""The one writer: a file is as it was or complete, and an input is never replaced."""

import errno
import ntpath
import os
import tempfile
import time
from pathlib import Path

import pytest

from ruledeck.errors import UsageError
from ruledeck.source import files
from ruledeck.source.files import relative_name, try_writing, write_or_rescue, write_whole

WRITERS = [try_writing, lambda path, inputs=(): write_whole(b"new", path, inputs)]


@pytest.fixture
def deck(tmp_path):
    path = tmp_path / "deck.csv"
    path.write_bytes(b"old")
    return path


def fail_with(code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    return fail


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_refused_under_another_name(deck, write, link):
    """A hard link is what a second spelling is on a disk that ignores letter case."""
    other = deck.with_name("DECK2.CSV")
    link(deck, other)
    with pytest.raises(UsageError, match="one of the game's own files"):
        write(other, [deck])
    assert other.read_bytes() == b"old"


@pytest.mark.parametrize("write", WRITERS)
def test_a_full_disk_leaves_the_old_file(deck, write, monkeypatch):
    monkeypatch.setattr(os, "fsync", fail_with(errno.ENOSPC))
    with pytest.raises(UsageError, match="no space left"):
        write(deck)
    assert {path: path.read_bytes() for path in deck.parent.iterdir()} == {deck: b"old"}


def test_trying_changes_nothing(deck):
    try_writing(deck)
    try_writing(deck.parent / "a" / "b" / "new.csv", make_folder=True)
    assert {path: path.read_bytes() for path in deck.parent.iterdir()} == {deck: b"old"}
    with pytest.raises(UsageError, match="there is no folder"):
        try_writing(deck.parent / "a" / "new.csv")


def test_only_stale_drafts_are_cleared(deck):
    stale, live, other = map(deck.with_name, [".ruledeck-1.part", ".ruledeck-2.part", "my.part"])
    for path in (stale, live, other):
        path.touch()
    for path in (stale, other):
        os.utime(path, (0, time.time() - 3600))
    write_whole(b"new", deck)
    assert set(deck.parent.iterdir()) == {deck, live, other}


def test_a_result_whose_file_is_locked_goes_beside_it(deck, monkeypatch):
    replace = os.replace
    locked = fail_with(errno.EACCES)
    monkeypatch.setattr(os, "replace", lambda a, b: (locked if b == deck else replace)(a, b))
    deck.with_name("deck-2.csv").write_bytes(b"earlier")
    with pytest.raises(UsageError, match=r"open in another program.*deck-3\.csv` instead"):
        write_or_rescue(b"new", deck)
    found = {path.name: path.read_bytes() for path in deck.parent.iterdir()}
    assert found == {"deck.csv": b"old", "deck-2.csv": b"earlier", "deck-3.csv": b"new"}


def test_a_result_whose_folder_has_gone_goes_to_the_temporary_one(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(UsageError, match="instead") as raised:
        write_or_rescue(b"new", tmp_path / "gone" / "games.csv")
    assert Path(str(raised.value).split("`")[-2]).read_bytes() == b"new"


def test_a_file_on_another_drive_is_named_in_full(monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(files.os, "path", ntpath)
        near = relative_name("D:/games/my.rules", "D:/games/findings")
        far = relative_name("D:/games/my.rules", "C:/findings")
    assert [name.replace("\\", "/") for name in (near, far)] == ["../my.rules", "D:/games/my.rules"]
