"""Which game a file belongs to, and which games and variants rest on it.

It reads the lines that name files by pattern, so that it is quick and a broken file still counts.
Paths are as `identity` gives them.
"""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from ruledeck.check import beside, bundled_game, identity

_HEADER = re.compile(r'^(game|variant)[ \t]+["“”„]', re.MULTILINE)
_FILE_NAME = re.compile(r'(?:^use|\bof|\bfrom)[ \t]+["“”„]([^"“”\n]+)["“”]', re.MULTILINE)
_BUNDLED_BASE = re.compile(r"^variant .* of[ \t]+([\w-]+)", re.MULTILINE)
_FOLDERS_UP = 3  # how far above a file its game's main file is looked for
_MOST_FOLDERS = 2000  # of a workspace that are searched


class Projects:
    """`read` gives a file's text. Make one for each question, since it remembers what it reads."""

    def __init__(self, read: Callable[[str], str], unsaved: Iterable[str]) -> None:
        self._read = read
        self._unsaved = [path for path in unsaved if path.endswith(".rules")]
        self._named: dict[str, set[str]] = {}

    def main_file(self, path: str) -> str:
        """The game, or else the variant, that uses the file; failing those, the file itself."""
        if self._header(path):
            return path
        for folder in Path(path).parents[:_FOLDERS_UP]:
            if users := self.users(path, _rules_in(folder)):
                return min(users, key=lambda user: self._header(user) != "game")
        return path

    def is_part_of_game(self, path: str, root: str) -> bool:
        return self._header(root) == "game" and self._needs(root, path)

    def users(self, path: str, candidates: Iterable[str]) -> list[str]:
        """The games and variants, among these and the open files, that need the file."""
        files = dict.fromkeys([*candidates, *self._unsaved])
        return [file for file in files if self._header(file) and self._needs(file, path)]

    def _header(self, path: str) -> str | None:
        found = _HEADER.search(self._read(path))
        return found[1] if found else None

    def _needs(self, root: str, path: str) -> bool:
        """The nearest files are read first, and no more than it takes to know."""
        needed, pending = {root}, deque([root])
        while pending and path not in needed:
            named = self._named_in(pending.popleft()) - needed
            needed |= named
            pending += (file for file in named if file.endswith(".rules"))
        return path in needed

    def _named_in(self, path: str) -> set[str]:
        if path not in self._named:
            text = self._read(path)
            names = [beside(path, name) for name in _FILE_NAME.findall(text)]
            names += filter(None, map(bundled_game, _BUNDLED_BASE.findall(text)))
            self._named[path] = set(map(identity, names))
        return self._named[path]


def _rules_in(folder: Path) -> list[str]:
    try:
        return sorted(identity(str(path)) for path in folder.glob("*.rules"))
    except (OSError, ValueError):
        return []


def rules_under(folder: str) -> Iterator[str]:
    """The rules files in a folder and below it, leaving out hidden folders."""
    for parent, folders, files in islice(os.walk(folder), _MOST_FOLDERS):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            if name.endswith(".rules"):
                yield identity(os.path.join(parent, name))
