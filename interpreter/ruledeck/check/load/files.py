"""Finds and reads the files that a game names, from the disk, unsaved buffers or a saved game.

Bundled files are called `@games/...` and `@stdlib/...` wherever they are installed, so messages and
saved games are the same on every machine.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from ruledeck import paths
from ruledeck.errors import UsageError
from ruledeck.source import Diagnostic, Source, decode_text, did_you_mean, read_source
from ruledeck.source.sheets import DELIMITED, WORKBOOKS, is_workbook, split_sheet

BUNDLED = ("@games/", "@stdlib/")
RULES = (".rules",)
TABLES = (*DELIMITED, *WORKBOOKS)
OTHER_WORKBOOKS = (".xls", ".xlsb", ".numbers")
DECK_LISTS = (*TABLES, ".txt")


def location(name: str) -> Path:
    """Where the file of this name is on the disk."""
    file, _ = split_sheet(name)
    return paths.ROOT / file[1:] if file.startswith(BUNDLED) else Path(file)


def identity(name: str) -> str:
    """The same for two names of one file."""
    return name if "\0" in name else os.path.realpath(location(name))


def beside(name: str, relative: str) -> str:
    """The name of the file that the file `name` refers to as `relative`."""
    joined = os.path.join(os.path.dirname(name), relative.replace("\\", "/"))
    return Path(os.path.normpath(joined)).as_posix()


def bundled_game(word: str) -> str | None:
    for name, path in paths.bundled_games().items():
        if _loose(name) == _loose(word):
            return "@" + path.relative_to(paths.ROOT).as_posix()
    return None


def _loose(word: str) -> str:
    return "".join(letter for letter in word.casefold() if letter not in " -_")


def game_file(given: str | os.PathLike[str]) -> str:
    """The file name for what a user gave as a game or variant: a path or a bundled name."""
    text = os.fspath(given)
    if os.path.isfile(text):
        return Path(text).as_posix()
    if isinstance(given, str) and (bundled := bundled_game(text)):
        return bundled
    if os.path.isdir(text):
        inside = sorted(path.name for path in Path(text).glob("*.rules"))
        main = f"{Path(text).resolve().name}.rules"
        example = os.path.join(text, main if main in inside else inside[0]) if inside else None
        hint = f", such as {example}" if example else ""
        raise UsageError(f"`{text}` is a folder. Name a .rules file{hint}.")
    if os.path.exists(text):
        return text  # the reader says what it is
    folder = os.path.dirname(text)
    nearby = [os.path.join(folder, path.name) for path in Path(folder).glob("*.rules")]
    hint = did_you_mean(text, [*paths.bundled_games(), *nearby])
    raise UsageError(
        f"there is no file or bundled game called `{text}`; "
        + (hint or "`ruledeck games` lists the bundled ones.")
    )


class Files:
    """Reads each file once and keeps it. Given `saved` texts, it never touches the disk.

    `buffers` has an editor's unsaved texts, by any path to each. Those files need not exist.
    """

    def __init__(
        self, saved: dict[str, str] | None = None, buffers: Mapping[str, str] | None = None
    ) -> None:
        self.saved = saved
        self._buffers = {os.path.realpath(path): text for path, text in (buffers or {}).items()}
        self.sources: dict[str, Source] = {}
        self.wanted: list[str] = []  # every file that was asked for, readable or not
        self.warnings: list[Diagnostic] = []
        self._identity = cache(identity)  # following links is slow

    def read(self, name: str, suffixes: tuple[str, ...] = ()) -> Source:
        """`suffixes` limits what may be opened, even through a link."""
        if name in self.sources:
            return self.sources[name]
        self.wanted.append(name)
        if self.saved is not None:
            if name not in self.saved:
                raise UsageError(f"`{name}` is not among the saved files")
            source = Source(name, self.saved[name])
        else:
            if "\0" in name:
                raise UsageError("a file's name cannot hold a NUL character")
            file, _ = split_sheet(name)
            if suffixes and not all(n.lower().endswith(suffixes) for n in (file, self.key(name))):
                raise UsageError(self._wrong_suffix(name, suffixes))
            source, warnings = self._from_disk(name, WORKBOOKS[0] in suffixes)
            self.warnings += warnings
        self.sources[name] = source
        return source

    def _from_disk(self, name: str, may_be_workbook: bool) -> tuple[Source, list[Diagnostic]]:
        if may_be_workbook and is_workbook(name):
            from ruledeck.tables.workbooks import read_sheet

            return read_sheet(location(name), name)
        if (text := self._buffers.get(self.key(name))) is not None:
            return decode_text(text, name), []
        return read_source(location(name), name)

    def key(self, name: str) -> str:
        return name if self.saved is not None else self._identity(name)

    @staticmethod
    def _wrong_suffix(name: str, suffixes: tuple[str, ...]) -> str:
        if os.path.isdir(location(name)):
            return f"`{name}` is a folder, not a {suffixes[0]} file"
        if name.lower().endswith(OTHER_WORKBOOKS) and WORKBOOKS[0] in suffixes:
            return f"`{name}` is in a format that cannot be read; save it as .xlsx or CSV"
        return f"only a {' or '.join(suffixes)} file can be read here, and `{name}` is not one"
