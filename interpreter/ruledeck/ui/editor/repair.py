"""Mends the lines that are half typed, so that the rest of their declaration can be understood.

The checker skips a declaration that does not parse. So each faulty line is finished if a few more
characters will do, and is otherwise swapped for one that says nothing. Every name that is left
keeps its line and column. Diagnostics never come from the mended text.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

from ruledeck.errors import CheckError
from ruledeck.source import decode_text
from ruledeck.source.normalizing import LINE_END
from ruledeck.syntax import TokenKind, parse, tokenize
from ruledeck.syntax.scanner import BRACKETS, CLOSERS

PLACEHOLDER = "unwritten__"  # stands for a name that is yet to be typed

_ENDINGS = ("", ":", ": nothing", ": true", " else 0")
_EMPTY_LINES = ("nothing", "seed 0", "if true:", "given:", f"to {PLACEHOLDER}:", "#")
_MOST_REPAIRS = 5
_CACHED_TEXTS = 32


@functools.lru_cache(maxsize=_CACHED_TEXTS)
def repaired(text: str, name: str) -> str:
    """`name` lets the checker reuse the parse of a text that needs no repair."""
    try:
        faulty = [found.span.line - 1 for found in parse(decode_text(text, name))[1]]
    except CheckError:
        return text
    lines = Lines(text)
    for index in list(dict.fromkeys(faulty))[:_MOST_REPAIRS]:
        if index < len(lines):
            _repair(lines, index)
    return str(lines)


class Lines:
    """A text as an editor holds it, to be changed a line at a time. Lines count from 0."""

    def __init__(self, text: str) -> None:
        self._parts = re.split(f"({LINE_END.pattern})", text)  # lines, with their ends between

    def __len__(self) -> int:
        return len(self._parts) // 2 + 1

    def __getitem__(self, index: int) -> str:
        return self._parts[2 * index]

    def __setitem__(self, index: int, line: str) -> None:
        self._parts[2 * index] = line

    def __str__(self) -> str:
        return "".join(self._parts)

    def declaration_at(self, index: int) -> range:
        """The lines of the top-level declaration that holds this one."""
        start = next((at for at in range(index, -1, -1) if self._begins_declaration(at)), 0)
        following = range(index + 1, len(self))
        return range(start, next(filter(self._begins_declaration, following), len(self)))

    def _begins_declaration(self, index: int) -> bool:
        return self[index][:1].isalpha()


def _repair(lines: Lines, index: int) -> None:
    """Keeps the first attempt that leaves the declaration whole, or else that mends this line."""
    written = fallback = lines[index]
    declaration = lines.declaration_at(index)
    before = _faulty_lines(lines, declaration)
    for attempt in _attempts(written):
        lines[index] = attempt
        after = _faulty_lines(lines, declaration)
        if not after:
            return
        if fallback == written and index not in after and after < before:
            fallback = attempt
    lines[index] = fallback


def _faulty_lines(lines: Lines, declaration: range) -> set[int]:
    text = "\n".join(lines[index] for index in declaration)
    if not text.strip():
        return set()
    return {declaration.start + found.span.line - 1 for found in parse(decode_text(text, ""))[1]}


def _attempts(line: str) -> Iterator[str]:
    if line.strip():
        code, closers = _unfinished(line)
        for name in ("", f" {PLACEHOLDER}"):
            yield from (code + name + closers + ending for ending in _ENDINGS)
    indent = line[: len(line) - len(line.lstrip())]
    yield from (indent + empty for empty in _EMPTY_LINES)


def _unfinished(line: str) -> tuple[str, str]:
    """The line without its comment, and what would close the quotes and brackets it leaves open."""
    try:
        tokens = tokenize(decode_text(line, ""))
    except CheckError:
        return line, ""
    awaited: list[str] = []
    for token in tokens:
        if token.kind is TokenKind.COMMENT:
            line = line.removesuffix(token.span.original_text)
        elif token.kind is TokenKind.ERROR and token.text[0] == '"':
            awaited.append('}"' if token.text.count("{") > token.text.count("}") else '"')
        elif token.text in BRACKETS:
            awaited.append(BRACKETS[token.text])
        elif token.text in CLOSERS and awaited:
            awaited.pop()
    return line.rstrip(), "".join(reversed(awaited))
