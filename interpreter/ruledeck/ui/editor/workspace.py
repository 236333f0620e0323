"""The editor's open files, and the analyses of the games that they belong to.

An analysis is kept until the text of a file that it read changes, in the editor or on the disk.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain
from pathlib import Path

from ruledeck import paths
from ruledeck.check import BUNDLED, Analysis, Occurrence, Sort, Symbol, analyze, identity
from ruledeck.engine import Game
from ruledeck.errors import RuledeckError
from ruledeck.source import Diagnostic, Position, Source, Span, decode_text, read_source
from ruledeck.ui.diagnosis import diagnose
from ruledeck.ui.editor.projects import Projects, rules_under
from ruledeck.ui.editor.repair import repaired
from ruledeck.ui.watching import stamp

_CACHED_CHECKS = 12


class Check:
    """One game or variant, checked with these unsaved texts."""

    def __init__(self, root: str, buffers: Mapping[str, str]) -> None:
        self.root = root
        started = time.time_ns()
        self.analysis: Analysis = analyze([root], buffers)
        self.files = self.analysis.paths
        self._versions = self._versions_in(buffers)
        saves = (found[0] for found in map(stamp, self.files) if found)
        if any(started <= saved <= time.time_ns() for saved in saves):
            self._versions = []  # a file was saved meanwhile, perhaps after it was read

    def is_current(self, buffers: Mapping[str, str]) -> bool:
        return self._versions == self._versions_in(buffers)

    def _versions_in(self, buffers: Mapping[str, str]) -> list[object]:
        return [buffers[path] if path in buffers else stamp(path) for path in self.files]

    @cached_property
    def _diagnosis(self) -> tuple[Game | None, list[Diagnostic]]:
        if not self.analysis.has_errors:
            return diagnose(self.analysis.checked())
        is_library = Path(self.root).parent == paths.STDLIB  # which is no game, and need not be
        return None, [] if is_library else list(self.analysis.diagnostics)

    @property
    def game(self) -> Game | None:
        """None if the rules have errors."""
        return self._diagnosis[0]

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return self._diagnosis[1]

    @property
    def errors(self) -> list[Diagnostic]:
        return [found for found in self.analysis.diagnostics if found.severity == "error"]


class Workspace:
    """Files are known by their paths as `identity` gives them."""

    def __init__(self) -> None:
        self.buffers: dict[str, str] = {}
        self.folders: list[str] = []
        self._checks: list[Check] = []  # the last used comes last
        self._main_files: dict[str, str] = {}  # the last answers, which are quick to confirm

    def store(self, path: str, text: str | None) -> None:
        """Takes a file's new text, or None when it is closed."""
        if text is None:
            self.buffers.pop(path, None)
        else:
            self.buffers[path] = text
        # Outdated checks go at once, since each that is kept slows the garbage collector.
        self._checks = [each for each in self._checks if path not in each.files]

    def source(self, path: str) -> Source | None:
        """None if the file is not readable text."""
        try:
            if path in self.buffers:
                return decode_text(self.buffers[path], path)
            return read_source(Path(path), path)[0]
        except RuledeckError:
            return None

    def mended_source(self, path: str) -> Source | None:
        source = self.source(path) if path.endswith(".rules") else None
        return source and decode_text(repaired(source.original, path), path)

    def text(self, path: str) -> str:
        if path in self.buffers:
            return self.buffers[path]
        source = self.source(path)
        return source.original if source else ""

    def main_file(self, path: str) -> str:
        projects, last = Projects(self.text, self.buffers), self._main_files.get(path)
        if not (last and projects.is_part_of_game(path, last)):
            self._main_files[path] = projects.main_file(path)
        return self._main_files[path]

    def check(self, root: str, changed: Mapping[str, str] | None = None) -> Check:
        """The check of the texts as they are, or as they would be with some of them changed."""
        buffers = {**self.buffers, **(changed or {})}
        current = (each for each in self._checks if each.root == root and each.is_current(buffers))
        found = next(current, None) or Check(root, buffers)
        others = [each for each in self._checks if each is not found]
        self._checks = [*others[1 - _CACHED_CHECKS :], found]
        return found

    def mended(self, root: str, changed: Mapping[str, str] | None = None) -> Check:
        """Like `check`, with half-typed lines mended. This is what names are looked up in."""
        texts = {**self.buffers, **(changed or {})}
        mended = {path: repaired(texts[path], path) for path in texts if path.endswith(".rules")}
        return self.check(root, texts | mended)

    def open_checks(self) -> list[Check]:
        """One for each game or variant that has an open file."""
        roots = dict.fromkeys(map(self.main_file, self.buffers))
        return [self.check(root) for root in roots if root.endswith(".rules")]

    def occurrences_at(self, path: str, position: Position) -> tuple[Check, list[Occurrence]]:
        """The meanings of the name at an editor's position, and the check that they are from."""
        check, source = self.mended(self.main_file(path)), self.source(path)
        found = check.analysis.symbols.at(path, *source.from_editor(position)) if source else []
        return check, found

    def checks_using(self, check: Check, symbol: Symbol) -> Iterator[Check]:
        """This check, then those of the other games and variants that can see the symbol.

        The base game is among them, since a variant's check skips the rules that it replaces.
        """
        yield check
        if symbol.definition is None or symbol.sort is Sort.LOCAL:
            return
        home = path_of(symbol.definition)
        roots = [identity(root) for root in check.analysis.rules.sources.roots]
        folders = [*self.folders, os.path.dirname(check.root), os.path.dirname(home)]
        nearby = [] if is_bundled(symbol.definition) else map(rules_under, dict.fromkeys(folders))
        roots += Projects(self.text, self.buffers).users(home, chain.from_iterable(nearby))
        for root in dict.fromkeys(roots):
            if root != check.root:
                yield self.mended(root)


def path_of(span: Span) -> str:
    return identity(span.source.name)


def is_bundled(span: Span) -> bool:
    """Whether it is in a file that the rules reach as part of Ruledeck, and not by a path."""
    return span.source.name.startswith(BUNDLED)


def namesakes(check: Check, symbol: Symbol) -> list[Symbol]:
    """The symbols of another check that are declared where this one is."""
    span = symbol.definition
    found = check.analysis.symbols.at(path_of(span), span.line, span.column) if span else []
    return [each.symbol for each in found if each.symbol.name == symbol.name]
