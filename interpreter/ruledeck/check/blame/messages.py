"""The messages that are left to show, and where each stands."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from attrs import evolve

from ruledeck.check.load.layers import Layer
from ruledeck.source import Diagnostic, Span
from ruledeck.syntax import nodes

Line = tuple[str, int]  # a file's name and a line's number
Key = TypeVar("Key", bound=Hashable)


class Messages:
    def __init__(self, diagnostics: Iterable[Diagnostic], layers: Sequence[Layer]) -> None:
        self._left = dict.fromkeys(diagnostics)
        self._declarations: dict[str, list[nodes.Declaration]] = defaultdict(list)  # by file
        for layer in layers:
            for node in layer.declarations:
                self._declarations[node.span.source.name].append(node)

    def __iter__(self) -> Iterator[Diagnostic]:
        return iter(list(self._left))

    def __contains__(self, found: Diagnostic) -> bool:
        return found in self._left

    def errors(self) -> list[Diagnostic]:
        return [found for found in self._left if found.severity == "error"]

    def grouped(self, key: Callable[[Diagnostic], Key | None]) -> dict[Key, list[Diagnostic]]:
        """Those that have a key, by their key."""
        groups: dict[Key, list[Diagnostic]] = defaultdict(list)
        for found in self._left:
            if (shared := key(found)) is not None:
                groups[shared].append(found)
        return groups

    def merge(self, group: Sequence[Diagnostic], into: Diagnostic | None = None) -> None:
        """Puts one message, by default the first, in place of two or more."""
        if len(group) < 2:
            return
        into = into or group[0]
        for found in group:
            self._left.pop(found, None)
        others = dict.fromkeys(span for found in group for span in places(found))
        others.pop(into.span, None)
        self._left[evolve(into, related=tuple(others))] = None

    def declaration_at(self, span: Span) -> nodes.Declaration | None:
        """The one at the left margin that holds this place."""
        in_file = self._declarations[span.source.name]
        index = bisect_right(in_file, span.line, key=lambda node: node.span.line)
        node = in_file[index - 1] if index else None
        return node.declaration if isinstance(node, nodes.Replace | nodes.Extend) else node


def places(found: Diagnostic) -> tuple[Span, ...]:
    return found.span, *found.related


def line_of(span: Span) -> Line:
    return span.source.name, span.line
