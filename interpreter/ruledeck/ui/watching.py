"""Notices when a file of a game is saved, for `--watch`.

A game has a few dozen files, so they are polled. Unlike the system's notifications, that works the
same on every disk, for an editor that saves by renaming, and for a file that does not exist yet.
"""

from __future__ import annotations

import os
import time
from collections.abc import Sequence

from ruledeck.check import analyze, game_file, location

POLL_SECONDS = 0.2

_Stamp = tuple[int, int, int] | None  # time of change, size and inode; None for a missing file


class Watcher:
    """Watches the rules, tables and deck lists that a game and its variants read.

    Make it before loading the game, so that no save is missed. `files` are as the user gave them.
    """

    def __init__(self, files: Sequence[str]) -> None:
        self._roots = [game_file(file) for file in files]
        self._stamps: dict[str, _Stamp] = {}
        self._find_files()

    def changed(self) -> list[str]:
        """The files that have changed since the last answer. It does not wait."""
        names = [name for name, known in self._stamps.items() if stamp(name) != known]
        if names:
            self._find_files()
        return names

    def wait(self) -> list[str]:
        """Like `changed`, but waits for a change, and then for the editor to finish writing."""
        while not (names := self.changed()):
            time.sleep(POLL_SECONDS)
        time.sleep(POLL_SECONDS)
        return list(dict.fromkeys([*names, *self.changed()]))

    def _find_files(self) -> None:
        self._stamps = {name: stamp(name) for name in analyze(self._roots).files}


def stamp(name: str) -> _Stamp:
    """What changes whenever the file does."""
    try:
        status = os.stat(location(name))
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
