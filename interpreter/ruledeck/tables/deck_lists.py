"""Deck lists as (copies, card name) pairs, from typed lines or a spreadsheet."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Collection

from ruledeck import limits
from ruledeck.source import Diagnostic, Mistake, Source, Span
from ruledeck.source.sheets import is_workbook
from ruledeck.syntax.nodes import Cell
from ruledeck.tables.card_tables import (
    OTHER_HEADINGS,
    Row,
    capped,
    column_key,
    inline_table,
    is_total,
    rows_from_header,
    total_warning,
)
from ruledeck.tables.cells import cell_int
from ruledeck.tables.deck_lines import COUNT, CardNames, Counted, part
from ruledeck.tables.deck_sections import COMMENT, SIDEBOARD, DeckReader, Entry, sideboard_note
from ruledeck.tables.delimited import DECORATION, delimiters, row_span, split_rows

_NAME_HEADINGS = ("name", *OTHER_HEADINGS["name"])
_COUNT_HEADINGS = ("copies", *OTHER_HEADINGS["copies"], "number")
_SECTION_HEADINGS = ("board", "section", "sideboard", "sideboarded")
_YES = ("yes", "true")  # under `Sideboard`, where a number would be a second count


def read_deck_list(
    source: Source, names: Collection[str] = (), *, is_literal: bool = False
) -> tuple[list[tuple[int, Cell]], list[Diagnostic]]:
    """The entries in the order written, each card by its own name in `names`.

    Any other name is the caller's to report. `is_literal` reads as the first release did, which
    knew no sideboard.
    """
    if source.text.count("\n") > limits.ITEMS:
        message = f"too many items: this deck list has over {limits.ITEMS:,} lines"
        span = Span(source, limits.ITEMS + 1, 1, limits.ITEMS + 1, 1)
        return [], [Diagnostic("too-many-items", message, span, "give each card a count")]
    problems: list[Diagnostic] = []
    try:
        entries = _with_header(source, problems, is_literal)
    except Mistake as mistake:
        return [], [mistake.diagnostic]
    known = CardNames(names)
    if entries is None:
        entries = _without_header(source, known) or _typed_lines(source)
    deck = []
    size = 0
    for count, name in DeckReader(known, problems, is_literal).cards(entries):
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
    if not deck and not problems:
        message, fix = (
            "this deck list has no cards",
            "write one on each line, with no `#` before it",
        )
        problems.append(
            Diagnostic("empty-table", message, Span(source, 1, 1, 1, 1), fix, "warning")
        )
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


def _with_header(
    source: Source, problems: list[Diagnostic], is_literal: bool
) -> list[Entry] | None:
    rows = rows_from_header(source, _NAME_HEADINGS + _COUNT_HEADINGS, {})
    if rows is None or any(cell.text.isdigit() for cell in rows[0]):
        return None
    rows[1:] = [cells for cells in rows[1:] if not COMMENT.match(cells[0].text)]
    headings = {column_key(cell.text): cell.text for cell in rows[0]}
    name, count, section = (
        next((headings[key] for key in keys if key in headings), None)
        for keys in (_NAME_HEADINGS, _COUNT_HEADINGS, () if is_literal else _SECTION_HEADINGS)
    )
    if len(rows[0]) == 1:
        if any(len(cells) > 1 for cells in rows) or rows[0][0].span.line > 1:
            return None  # a card that happens to be called `Count`, or a typed list
        return [cells[0] for cells in rows[1:]] if name else None
    if name is None:
        fix = "head the column of cards `name`"
        raise Mistake("missing-column", "there is no `name` column", row_span(rows[0]), fix)
    table, found = inline_table(rows, list(filter(None, [name, count, section])), [name], {})
    # A deck is often cut from the card table. Beside a count, its other columns do no harm.
    problems += [d for d in found if not (count and d.code == "unknown-column")]
    entries: list[Entry] = []
    for row in _main_deck(table, section, problems) if section else table:
        if name not in row.cells:
            problems.append(Diagnostic("empty-cell", "this row names no card", row.span, "name it"))
        elif count and count not in row.cells:
            message = f"`{row.cells[name].text}` has no count"
            problems.append(Diagnostic("empty-cell", message, row.span, "write how many, or 0"))
        else:
            entries.append(Counted(row.cells[count] if count else None, row.cells[name]))
    return entries


def _main_deck(table: list[Row], section: str, problems: list[Diagnostic]) -> list[Row]:
    main, marks = [], []
    for row in table:
        mark = row.cells[section].text if section in row.cells else ""
        if SIDEBOARD.fullmatch(mark) or mark.casefold() in _YES:
            marks.append(row.cells[section])
        else:
            main.append(row)
    if marks:
        problems.append(sideboard_note(marks[0], len(marks)))
    return main


def _without_header(source: Source, names: CardNames) -> list[Entry]:
    """Rows of a name and a count in either order, if that is what every row is."""
    candidates, start = delimiters(source)
    for delimiter in candidates:
        with contextlib.suppress(Mistake):
            entries: list[Entry] = []
            paired = is_workbook(source.name)
            for cells in split_rows(source, delimiter, start):
                filled = [cell for cell in cells if cell.text]
                if COMMENT.match(filled[0].text):
                    entries.append(filled[0])
                    continue
                pair = _pair(filled if len(filled) <= 2 else _count_and_card(filled, names))
                if pair is None and len(filled) > 1:
                    break
                paired = paired or len(cells) > 1
                entries.append(pair or filled[0])
            else:
                if paired:
                    return entries
    return []


def _count_and_card(cells: list[Cell], names: CardNames) -> list[Cell]:
    """Without other columns, such as a set's code."""
    if not any(map(names.find, cells)):
        return []
    return [cell for cell in cells if names.find(cell) or any(map(str.isdigit, cell.text[:1]))]


def _pair(cells: list[Cell]) -> Counted | None:
    if len(cells) == 2:
        for name, count in (cells, cells[::-1]):
            if re.fullmatch(rf"[xX×]?{COUNT}[xX×]?", count.text):
                return Counted(count, name)
    return None


def _typed_lines(source: Source) -> list[Entry]:
    entries: list[Entry] = []
    for number, line in enumerate(source.text.split("\n"), 1):
        whole = Cell(Span(source, number, 1, number, len(line) + 1), line)
        written = re.search(r"\S(?:.*\S)?", line)
        if written and not DECORATION.fullmatch(COMMENT.sub("", written[0]).strip() or "#"):
            entries.append(part(whole, *written.span()))
    return entries
