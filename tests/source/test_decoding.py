"""Files as people save them read the same as the plain file, or are refused with the cause."""

import os
import unicodedata

import pytest

from ruledeck import limits
from ruledeck.errors import CheckError, UsageError
from ruledeck.source import Source, decode, read_source
from ruledeck.syntax import parse

PLAIN = 'game "Niño"\nplay:\n    go\n'


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("utf-32"),
        f"\ufeff{PLAIN}".encode("utf-16-be"),
        PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.replace("\n", "\r\r\n").encode(),
        PLAIN.replace("\n", "\r").encode(),
        PLAIN.replace(" ", "\xa0").encode(),
        PLAIN.replace("go", "g\u200bo").encode(),
        unicodedata.normalize("NFD", PLAIN).encode(),
        PLAIN.rstrip().encode(),
        f"{PLAIN}\x1a".encode(),
    ],
)
def test_same_as_plain(data):
    source, warnings = decode(data, "t")
    assert (source.text, warnings) == (PLAIN, [])


def test_windows_1252_is_read_with_a_warning():
    source, [warning] = decode(PLAIN.encode("cp1252"), "t")
    assert source.text == PLAIN
    assert (warning.code, warning.severity, warning.span.text) == ("not-utf8", "warning", "ñ")


@pytest.mark.parametrize(
    ("data", "code", "cause", "line"),
    [
        (b"", "empty-file", "is empty", 1),
        (b"\xef\xbb\xbf \r\n", "empty-file", "is empty", 1),
        (b"private\nprivate\0", "not-text", "NUL byte", 2),
        (b"PK\x03\x04private", "not-text", ".xlsx", 1),
        (b"{\\rtf1 private}", "not-text", "rich text", 1),
        (b"private\n\x81", "not-text", "damaged", 2),
        (b"\xff\xfea", "not-text", "damaged", 1),
        (b"\n\nprivate \x1b[2J", "control-character", "escape code", 3),
        ("private \u202e".encode(), "control-character", "bidi override", 1),
        (b"private \x07", "control-character", "U+0007", 1),
        (("private" + "\u0301\u0323" * 100).encode(), "not-text", "accents", 1),
        pytest.param(b"private" * limits.FILE_BYTES, "file-too-large", "over 1 MB", 1, id="large"),
    ],
)
def test_refusal_names_the_cause_and_shows_nothing_of_the_file(data, code, cause, line):
    with pytest.raises(CheckError) as refusal:
        decode(data, "t")
    [problem] = refusal.value.diagnostics
    assert (problem.code, problem.span.line) == (code, line)
    assert cause in problem.message
    assert "private" not in str(refusal.value)


def test_the_size_limit_is_exact(tmp_path):
    path = tmp_path / "t.rules"
    path.write_bytes(b"#" * limits.FILE_BYTES)
    assert len(read_source(path, "t")[0].text) == limits.FILE_BYTES + 1
    path.write_bytes(b"#" * (limits.FILE_BYTES + 1))
    with pytest.raises(CheckError, match="over 1 MB"):
        read_source(path, "t")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gone", "no file t"),
        (".", "is a folder"),
        ("a\0b", "file name"),
        ("n" * 999, "cannot read"),
    ],
)
def test_what_is_not_a_file(tmp_path, name, cause):
    with pytest.raises(UsageError, match=cause):
        read_source(tmp_path / name, "t")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UsageError, match="pipe"):
        read_source(tmp_path / "pipe", "t")


@pytest.mark.parametrize(
    "text",
    [
        "play:\n\tif a:\n\t\tb\n\tc",
        "play:\n  if a:\n# margin\n    b\n         # deep\n \t \n  c\n    # last",
        "    play:\n        if a:\n            b   \n        c\n",
    ],
)
def test_layouts_give_the_same_blocks(text):
    tree, mistakes = parse(Source("t", text))
    branch, last = tree.declarations[0].body
    assert (mistakes, branch.then[0].span.text, last.span.text) == ([], "b", "c")
