"""Deck lists as (copies, card name) pairs, from typed lines or a spreadsheet's CSV."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Collection

from ruledeck import limits
from ruledeck.source import Diagnostic, Mistake, Source, Span
from ruledeck.syntax.nodes import Cell
from ruledeck.tables.card_tables import (
    capped,
    column_key,
    inline_table,
    is_total,
    rows_from_header,
    total_warning,
)
from ruledeck.tables.cells import cell_int
from ruledeck.tables.delimited import DECORATION, delimiters, row_span, split_rows

# The cell that gives the copies, if any, and the card's name.
_Counted = tuple[Cell | None, Cell]
# That, or a typed line that holds both.
_Entry = _Counted | Cell

_NAME_HEADINGS = ("name", "card", "cardname", "cards", "title")
_COUNT_HEADINGS = ("copies", "count", "quantity", "qty", "amount", "number")
_COMMENT = re.compile(r"(?:^[ \t]*(?:#|//)|[ \t]#(?=\s)).*", re.MULTILINE)
_COUNT = r"[-−]?[0-9][0-9.,]*+"
_COUNT_FIRST = re.compile(rf"(?P<count>{_COUNT})(?:\s?[xX×*])?\s++(?P<name>.+)")
_COUNT_LAST = re.compile(rf"(?P<name>.*\S)\s++[xX×]\s?(?P<count>{_COUNT})")


def read_deck_list(
    source: Source, names: Collection[str] = ()
) -> tuple[list[tuple[int, Cell]], list[Diagnostic]]:
    """The entries in the order written. Whether such cards exist is the caller's to check.

    `names` are the cards that do, so that `7 of Clubs` is not read as seven of `of Clubs`.
    """
    if source.text.count("\n") > limits.ITEMS:
        message = f"too many items: this deck list has over {limits.ITEMS:,} lines"
        span = Span(source, limits.ITEMS + 1, 1, limits.ITEMS + 1, 1)
        return [], [Diagnostic("too-many-items", message, span, "give each card a count")]
    problems: list[Diagnostic] = []
    try:
        entries = _with_header(source, problems)
    except Mistake as mistake:
        return [], [mistake.diagnostic]
    if entries is None:
        entries = _without_header(source) or _typed_lines(source)
    known = {name.casefold() for name in names}
    deck = []
    size = 0
    for entry in entries:
        count, name = _typed(entry, known) if isinstance(entry, Cell) else entry
        if is_total(name):
            problems.append(total_warning(name))
            continue
        try:
            copies = _copies(count)
        except Mistake as mistake:
            problems.append(mistake.diagnostic)
            continue
        size += copies
        if size > limits.ITEMS:
            message = f"too many items: this deck has over {limits.ITEMS:,} cards"
            return [], [Diagnostic("too-many-items", message, name.span, "check the counts")]
        deck.append((copies, name))
    return deck, capped(problems)


def _copies(count: Cell | None) -> int:
    if count is None:
        return 1
    try:
        copies = cell_int(count.text.strip("xX× ") or count.text)
    except ValueError as error:
        raise Mistake("bad-count", f"copies: {error}", count.span, "write how many") from None
    if copies < 0:
        raise Mistake("bad-count", "copies cannot be negative", count.span, "write 0 or more")
    return copies


def _with_header(source: Source, problems: list[Diagnostic]) -> list[_Entry] | None:
    rows = rows_from_header(source, _NAME_HEADINGS + _COUNT_HEADINGS)
    if rows is None or any(cell.text.isdigit() for cell in rows[0]):
        return None
    rows[1:] = [cells for cells in rows[1:] if not _COMMENT.match(cells[0].text)]
    headings = {column_key(cell.text): cell.text for cell in rows[0]}
    name = next((headings[key] for key in _NAME_HEADINGS if key in headings), None)
    count = next((headings[key] for key in _COUNT_HEADINGS if key in headings), None)
    if len(rows[0]) == 1:
        if any(len(cells) > 1 for cells in rows) or rows[0][0].span.line > 1:
            return None  # a card that happens to be called `Count`, or a typed list
        return [cells[0] for cells in rows[1:]] if name else None
    if name is None:
        fix = "head the column of cards `name`"
        raise Mistake("missing-column", "there is no `name` column", row_span(rows[0]), fix)
    table, found = inline_table(rows, [name, count] if count else [name], [name])
    # A deck is often cut from the card table. Beside a count, its other columns do no harm.
    problems += [d for d in found if not (count and d.code == "unknown-column")]
    entries: list[_Entry] = []
    for row in table:
        if name not in row.cells:
            problems.append(Diagnostic("empty-cell", "this row names no card", row.span, "name it"))
        elif count and count not in row.cells:
            message = f"`{row.cells[name].text}` has no count"
            problems.append(Diagnostic("empty-cell", message, row.span, "write how many, or 0"))
        else:
            entries.append((row.cells[count] if count else None, row.cells[name]))
    return entries


def _without_header(source: Source) -> list[_Entry]:
    """Rows of a name and a count in either order, if that is what every row is."""
    candidates, start = delimiters(source)
    for delimiter in candidates:
        with contextlib.suppress(Mistake):
            entries: list[_Entry] = []
            paired = False
            for cells in split_rows(source, delimiter, start):
                filled = [cell for cell in cells if cell.text]
                if _COMMENT.match(filled[0].text):
                    continue
                pair = _pair(filled)
                if pair is None and len(filled) > 1:
                    break
                paired = paired or len(cells) > 1
                entries.append(pair or filled[0])
            else:
                if paired:
                    return entries
    return []


def _pair(cells: list[Cell]) -> _Entry | None:
    if len(cells) == 2:
        for name, count in (cells, cells[::-1]):
            if re.fullmatch(rf"[xX×]?{_COUNT}[xX×]?", count.text):
                return count, name
    return None


def _typed_lines(source: Source) -> list[_Entry]:
    entries: list[_Entry] = []
    for number, line in enumerate(source.text.split("\n"), 1):
        whole = Cell(Span(source, number, 1, number, len(line) + 1), line)
        written = re.search(r"\S(?:.*\S)?", _COMMENT.sub("", line))
        if written and not DECORATION.fullmatch(written[0]):
            entries.append(_part(whole, *written.span()))
    return entries


def _typed(line: Cell, known: set[str]) -> _Counted:
    if line.text.casefold() in known:
        return None, line
    # The marked count is tried first, for `7 of Clubs x2`.
    found = _COUNT_LAST.fullmatch(line.text) or _COUNT_FIRST.fullmatch(line.text)
    count = _part(line, *found.span("count")) if found else None
    name = _part(line, *found.span("name")) if found else line
    if re.fullmatch('["“].+["”]', name.text):
        name = _part(name, 1, len(name.text) - 1)
    return count, name


def _part(cell: Cell, start: int, end: int) -> Cell:
    source, line, column = cell.span.source, cell.span.line, cell.span.column
    return Cell(Span(source, line, column + start, line, column + end), cell.text[start:end])
