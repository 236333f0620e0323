"""A scratch folder that looks like the top of the repository."""

import shutil

import pytest

from docs import pages


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(pages.ROOT / "examples", tmp_path / "examples")
    # A link, since a copy of a bundled game would be another game to its variants.
    (tmp_path / "games").symlink_to(pages.ROOT / "games")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))  # where `play` keeps games
    # No example shows how many games `validate` fuzzes by default, and they would take most of the time.
    monkeypatch.setattr("ruledeck.validation.verdict._FUZZ_MOVES", 3_000)
    return tmp_path
