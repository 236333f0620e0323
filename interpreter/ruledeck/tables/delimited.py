"""CSV text as rows of cells that know where they are.

The standard `csv` module reports no columns and rejects padding beside a quoted cell, so cells
are matched here by pattern.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ruledeck.source import Mistake, Source, Span
from ruledeck.source.normalizing import CELL_BREAK
from ruledeck.source.readonly import readonly
from ruledeck.source.sheets import is_workbook
from ruledeck.syntax.nodes import Cell

DELIMITERS = (",", ";", "\t", "|")

# The cells of a row that holds no data: blanks, or Markdown's rule lines and fences.
DECORATION = re.compile(r"|:?--[-+]*:?|:-:?|(?:```+|~~~+) ?\w*")

_MAX_COLUMNS = 16_384  # as in Excel
_SEP_LINE = re.compile(r'\s*(?:```\w*\n)?"?sep=([^\n"])"?[,;\t ]*\n', re.IGNORECASE)
_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"')
_ESCAPED_FORMULA = re.compile(r'="([^"]*)"')


@readonly
class DecimalCommaCell(Cell):
    """A cell of a file that keeps commas for decimals, and so has other marks between its cells."""


def delimiters(source: Source) -> tuple[tuple[str, ...], int]:
    """The delimiters worth trying, and the offset of the first row: Excel's `sep=;` names one."""
    if is_workbook(source.name):
        return ("\t",), 0
    named = _SEP_LINE.match(source.text)
    if named:
        return (named[1],), named.end()
    usual, *others = DELIMITERS
    return (usual, *(other for other in others if other in source.text)), 0


def split_rows(source: Source, delimiter: str, at: int = 0) -> Iterator[tuple[Cell, ...]]:
    """Every row that is not blank, with its cells unquoted and trimmed."""
    text = source.text
    padding = re.compile(" *" if delimiter == "\t" else "[ \t]*")
    unquoted = re.compile(f"[^\n{re.escape(delimiter)}]*")
    new_cell = DecimalCommaCell if delimiter in ";\t" else Cell
    cells: list[Cell] = []
    while at < len(text) or cells:
        start = _after(padding, text, at)
        if text.startswith('"', start):
            quoted = _QUOTED.match(text, start)
            at = _after(padding, text, quoted.end()) if quoted else start
            if not quoted or text[at : at + 1] not in ("", "\n", delimiter):
                raise _bad_quote(source.span(start, start + 1), quoted)
            content, end = quoted[1].replace('""', '"').strip(), quoted.end()
        else:
            at = _after(unquoted, text, start)
            content = text[start:at].rstrip()
            end = start + len(content)
        if kept_as_text := _ESCAPED_FORMULA.fullmatch(content):  # how exports protect `007`
            content = kept_as_text[1]
        cells.append(new_cell(source.span(start, end), content.replace(CELL_BREAK, "\n")))
        if len(cells) > _MAX_COLUMNS:
            message = f"too many items: this row has over {_MAX_COLUMNS:,} cells"
            raise Mistake("too-many-items", message, cells[0].span, "give each card a row")
        if text[at : at + 1] != delimiter:
            if not all(DECORATION.fullmatch(cell.text) for cell in cells):
                yield tuple(cells)
            cells = []
        at += 1


def row_span(cells: tuple[Cell, ...]) -> Span:
    first, last = cells[0].span, cells[-1].span
    return Span(first.source, first.line, first.column, last.end_line, last.end_column)


def _after(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    assert found
    return found.end()


def _bad_quote(span: Span, quoted: re.Match[str] | None) -> Mistake:
    if quoted and "\n" not in quoted[0]:
        message = "this cell goes on after its closing quote"
    else:
        message = "this quote is never closed"
    fix = 'put the whole cell between quotes, and write a quote inside it twice: `""`'
    return Mistake("unclosed-quote", message, span, fix)
