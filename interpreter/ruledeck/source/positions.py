"""Maps places in normalized text to places in the text as an editor holds it, and back.

Spans count characters of the normal form, from 1. An editor counts UTF-16 code units of the
original, from 0, and ends a line only at LF, CRLF or CR. The two meet at offsets in the original.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from ruledeck.source.normalizing import (
    CELL_BREAK,
    DOS_END_OF_FILE,
    LINE_END,
    ROW_END,
    original_offsets,
)

_EDITOR_LINE_END = re.compile("\r\n|[\r\n]")
_LAST_ONE_UNIT_CHARACTER = "\uffff"


class Position(NamedTuple):
    """A place as the Language Server Protocol gives it: from 0, in UTF-16 code units."""

    line: int
    character: int


class _Lines:
    """Where each line of a text starts, and where it ends, short of its line end."""

    def __init__(self, text: str, line_end: re.Pattern[str]) -> None:
        breaks = list(line_end.finditer(text))
        self.starts = [0, *(found.end() for found in breaks)]
        self.ends = [*(found.start() for found in breaks), len(text)]

    def index_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1


class PositionMap:
    """`lines` are the normal form of `original`. A place past the end of a line means its end."""

    def __init__(self, original: str, lines: Sequence[str]) -> None:
        self._original = original
        self._lines = lines
        line_end = ROW_END if any(CELL_BREAK in line for line in lines) else LINE_END
        self._source_lines = _Lines(original.removesuffix(DOS_END_OF_FILE), line_end)
        self._editor_lines = _Lines(original, _EDITOR_LINE_END)
        self._columns_by_line: dict[int, Sequence[int]] = {}

    def offset(self, line: int, column: int) -> int:
        """The offset in the original of a span's line and column."""
        index = line - 1
        is_end_of_text = line == len(self._lines) and column > len(self._lines[index])
        if is_end_of_text or index >= len(self._source_lines.starts):
            return len(self._original)
        columns = self._columns(index)
        return self._source_lines.starts[index] + columns[min(column, len(columns)) - 1]

    def to_editor(self, line: int, column: int) -> Position:
        offset = self.offset(line, column)
        index = self._editor_lines.index_at(offset)
        before = self._original[self._editor_lines.starts[index] : offset]
        return Position(index, sum(map(_code_units, before)))

    def from_editor(self, position: Position) -> tuple[int, int]:
        """The line and column of the character that holds `position`."""
        offset = self._editor_offset(position)
        index = self._source_lines.index_at(offset)
        within_line = offset - self._source_lines.starts[index]
        return index + 1, bisect_right(self._columns(index), within_line)

    def _editor_offset(self, position: Position) -> int:
        if position.line >= len(self._editor_lines.starts):
            return len(self._original)
        end = self._editor_lines.ends[position.line]
        units = 0
        for offset in range(self._editor_lines.starts[position.line], end):
            units += _code_units(self._original[offset])
            if units > position.character:
                return offset
        return end

    def _columns(self, index: int) -> Sequence[int]:
        """The offset of each column of a line, from the start of that line in the original."""
        if index not in self._columns_by_line:
            start, end = self._source_lines.starts[index], self._source_lines.ends[index]
            written = self._original[start:end]
            is_normal = written == self._lines[index]
            columns = range(len(written) + 1) if is_normal else original_offsets(written)
            self._columns_by_line[index] = columns
        return self._columns_by_line[index]


def _code_units(character: str) -> int:
    return 2 if character > _LAST_ONE_UNIT_CHARACTER else 1
