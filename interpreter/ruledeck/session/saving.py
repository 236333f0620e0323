"""Saves a session: where the player says, or else wherever it can be written."""

from __future__ import annotations

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from ruledeck import paths
from ruledeck.engine import saves
from ruledeck.errors import UsageError
from ruledeck.session.session import Session
from ruledeck.source.files import try_writing

MS_PER_SECOND = 1000
_LONGEST_STEM = 40
_DIGEST_LENGTH = 8


def save(session: Session, path: str) -> None:
    check_save_path(path)
    saves.write(_record(session), path)
    session.history.mark_saved()


def autosave(session: Session) -> Path:
    """Saves under a name made from the contents, which can overwrite no other game."""
    record = _record(session)
    name = _name_for(record)
    first_problem = None
    for folder in (paths.saves_folder, Path.cwd, _temporary_folder):
        try:
            path = folder() / name
            path.parent.mkdir(parents=True, exist_ok=True)
            saves.write(record, path)
        except (OSError, RuntimeError, UsageError) as error:
            first_problem = first_problem or error
            continue
        session.history.mark_saved()
        return path
    raise UsageError(f"the game could not be saved anywhere: {first_problem}")


def find_save(name: str) -> str:
    """A bare name that is not in the current folder is looked for where games save themselves."""
    if os.path.exists(name) or os.path.dirname(name):
        return name
    for folder in (paths.saves_folder, paths.former_saves_folder):
        with suppress(OSError, RuntimeError, ValueError):  # there may be no home folder
            if (folder() / name).is_file():
                return str(folder() / name)
    return name


def check_save_path(path: str) -> None:
    """Raises UsageError if saving there would fail, or overwrite some other kind of file."""
    if os.path.isfile(path) and os.path.getsize(path) and not saves.is_saved_game(path):
        raise UsageError(f"`{path}` exists and is not a saved game; choose another name")
    if path:
        try_writing(path)


def _record(session: Session) -> saves.SavedGame:
    host = saves.Host(session.seats.kinds, int(session.seconds_used * MS_PER_SECOND))
    return session.history.played.saved(host)


def _name_for(record: saves.SavedGame) -> str:
    digest = hashlib.sha256(saves.encode(record).encode(errors="replace")).hexdigest()
    stem = Path(record.roots[0]).stem
    return f"{stem[:_LONGEST_STEM]}-{digest[:_DIGEST_LENGTH]}.json"


def _temporary_folder() -> Path:
    return Path(tempfile.mkdtemp(prefix="ruledeck-"))
