"""A decoded file, and places in it."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property

from attrs import Factory, field, frozen

from ruledeck.source.normalizing import CELL_BREAK
from ruledeck.source.positions import Position, PositionMap
from ruledeck.source.readonly import readonly
from ruledeck.source.sheets import Sheet

_EXCERPT_WIDTH = 200  # characters of a source line in a message


@frozen(eq=False)
class Source:
    """One decoded file. `name` is how messages refer to it.

    `text` is in normal form, and `original` is what an editor holds.
    """

    name: str
    text: str = field(repr=False)
    original: str = field(default=Factory(lambda self: self.text, takes_self=True), repr=False)
    sheet: Sheet | None = None  # if it was read from a workbook

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def span(self, start: int, end: int) -> Span:
        """The span between two offsets in `text`."""
        starts = self._line_starts
        first = bisect_right(starts, start)
        last = bisect_right(starts, end, first)
        return Span(self, first, start - starts[first - 1] + 1, last, end - starts[last - 1] + 1)

    def offset(self, line: int, column: int) -> int:
        """Where a span's line and column are in `text`."""
        return self._line_starts[line - 1] + column - 1

    def to_editor(self, line: int, column: int) -> Position:
        """Where an editor shows a span's line and column."""
        if not self.text:  # a refused file, whose text is withheld
            return Position(line - 1, column - 1)
        return self._positions.to_editor(line, column)

    def from_editor(self, position: Position) -> tuple[int, int]:
        """The line and column, as spans count them, of the character at an editor's position."""
        return self._positions.from_editor(position)

    def original_offset(self, line: int, column: int) -> int:
        return self._positions.offset(line, column)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    @cached_property
    def _positions(self) -> PositionMap:
        return PositionMap(self.original, self.lines)


@readonly(eq=True, unsafe_hash=True, repr=True)
class Span:
    """A stretch of a source. Lines and columns count from 1; the end column is exclusive."""

    source: Source
    line: int
    column: int
    end_line: int
    end_column: int

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}"

    @property
    def text(self) -> str:
        if self.line == self.end_line:
            return self.source.line(self.line)[self.column - 1 : self.end_column - 1]
        lines = self.source.lines[self.line - 1 : self.end_line] or [""]
        lines[-1] = lines[-1][: self.end_column - 1]
        lines[0] = lines[0][self.column - 1 :]
        return "\n".join(lines)

    @property
    def original_text(self) -> str:
        """`text` as it was written, before it was normalized."""
        start = self.source.original_offset(self.line, self.column)
        end = self.source.original_offset(self.end_line, self.end_column)
        return self.source.original[start:end]

    @property
    def editor_range(self) -> tuple[Position, Position]:
        start = self.source.to_editor(self.line, self.column)
        return start, self.source.to_editor(self.end_line, self.end_column)

    @property
    def cell(self) -> str | None:
        """In a workbook, the sheet and the cell where the span begins."""
        sheet, before = self.source.sheet, self.source.line(self.line)[: self.column - 1]
        return sheet.place(self.line, before) if sheet else None

    def excerpt(self) -> str:
        """The place, then its first source line with the span marked."""
        line = self.source.line(self.line)
        end = self.end_column if self.end_line == self.line else len(line) + 1
        start = self.column - 1
        if len(line) > _EXCERPT_WIDTH:
            skipped = max(0, start - _EXCERPT_WIDTH // 2)
            line, start = line[skipped : skipped + _EXCERPT_WIDTH], start - skipped
            end = min(end, self.column + len(line) - start)
        place = f"{self}:{self.column}"
        if self.source.sheet:
            place = f"{self.source.sheet.workbook}, {self.cell}"
        if not line.strip():
            return f" --> {place}"
        line = line.replace(CELL_BREAK, " ")
        indent = "".join(c if c == "\t" else " " for c in line[:start])
        gutter = " " * len(str(self.line))
        return (
            f"{gutter}--> {place}\n"
            f"{self.line} | {line}\n"
            f"{gutter} | {indent}{'^' * max(1, end - self.column)}"
        )
