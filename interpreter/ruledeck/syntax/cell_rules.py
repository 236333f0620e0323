"""Parses the rules in a table's cell, such as `draw(me, 2)`, as an action.

The cell is laid out as a small file, which the ordinary parser reads. Each character of that file
remembers where in the table it came from, so that every span points back at the cell.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import cast

import attrs

from ruledeck.errors import CheckError
from ruledeck.source import Diagnostic, Source, Span
from ruledeck.source.normalizing import CELL_BREAK
from ruledeck.syntax import nodes
from ruledeck.syntax.parser import parse
from ruledeck.syntax.scanner import QUOTES, string_end

_OPENING = "action cell"
_NEW_LINE = "\n    "
_TARGETS = re.compile(r"\(\s*\w+\s+in\b")
_SPACES = re.compile(r"[ \t]*")


def parse_cell(cell: nodes.Cell) -> nodes.Routine:
    """The cell holds steps, or `(targets): steps`. Raises `CheckError` with all its mistakes."""
    text, origins = "", []
    for written, origin in _laid_out(cell.text):
        text += written
        origins += [origin] * len(written)
    tree, mistakes = parse(Source(cell.span.source.name, text))
    in_table = _locator(cell, origins)
    if mistakes:
        raise CheckError([attrs.evolve(each, span=in_table(each.span)) for each in mistakes])
    action = cast(nodes.Routine, _relocated(tree.declarations[0], in_table))
    if not action.body:
        fix = "write them after a colon: `(targets): steps`"
        raise CheckError([Diagnostic("bad-cell", "these targets have no steps", cell.span, fix)])
    return attrs.evolve(action, span=cell.span)


def _laid_out(text: str) -> Iterator[tuple[str, int]]:
    """The file's text in parts, each with the offset in the cell that it stands for."""
    in_targets = bool(_TARGETS.match(text))
    yield (_OPENING if in_targets else f"{_OPENING}:{_NEW_LINE}"), 0
    indent = ""
    at = depth = 0
    while at < len(text):
        character, end = text[at], at + 1
        if character in QUOTES:
            end = max(end, string_end(text, at, len(text)))
        elif character == "#":
            end = f"{text}\n".index("\n", at)
        depth += (character in "([{") - (character in ")]}")
        ends_targets = in_targets and character == ":" and depth == 0
        if character in ";\n" or ends_targets:
            spaces = _spaces(text, end)
            indent = spaces if character == "\n" else indent
            yield (":" if ends_targets else "") + _NEW_LINE + indent, at
            end += len(spaces)
            in_targets = in_targets and not ends_targets
        else:
            yield from zip(text[at:end], range(at, end), strict=True)
        at = end
    yield "\n", len(text)


def _spaces(text: str, start: int) -> str:
    found = _SPACES.match(text, start)
    return found[0] if found else ""


def _locator(cell: nodes.Cell, origins: list[int]) -> Callable[[Span], Span]:
    """Turns a span of the laid-out file into one of the table."""
    table = cell.span.source
    offsets = _offsets_in_table(cell)

    def in_table(span: Span) -> Span:
        if offsets is None:
            return cell.span
        start = _offset(span)
        first, last = (min(at, len(origins) - 1) for at in (start, start + len(span.text) - 1))
        first, last = (offsets[min(origins[at], len(offsets) - 1)] for at in (first, last))
        if table.text.startswith('""', first):  # a quoted cell doubles each quote
            first += 1
        return table.span(first, max(first, last) + 1)

    return in_table


def _offset(span: Span) -> int:
    return sum(len(line) + 1 for line in span.source.lines[: span.line - 1]) + span.column - 1


def _offsets_in_table(cell: nodes.Cell) -> list[int] | None:
    """Where each character is, among the table's own quotes and escapes. None if one is not."""
    written, start = cell.span.text.replace(CELL_BREAK, "\n"), _offset(cell.span)
    offsets, at = [], -1
    for character in cell.text:
        at = written.find(character, at + 1)
        if at < 0:
            return None
        offsets.append(start + at)
    return offsets


def _relocated(part: object, in_table: Callable[[Span], Span]) -> object:
    if isinstance(part, Span):
        return in_table(part)
    if isinstance(part, tuple):
        return tuple(_relocated(item, in_table) for item in part)
    if isinstance(part, nodes.Node):
        fields = attrs.astuple(part, recurse=False)
        return type(part)(*cast(tuple[Span], _relocated(fields, in_table)))
    return part
