"""Card tables, from CSV or inline, as rows keyed by the columns that the caller expects.

The header is whichever early row, under whichever delimiter, names most of those columns.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice

from attrs import evolve, frozen

from ruledeck import limits
from ruledeck.source import Diagnostic, Mistake, Source, Span, nearest
from ruledeck.source.text import counted
from ruledeck.syntax.nodes import Cell
from ruledeck.tables.cells import is_filler
from ruledeck.tables.delimited import delimiters, row_span, split_rows

_Cells = tuple[Cell, ...]
_Synonyms = Mapping[str, tuple[str, ...]]

# What else a column may be headed, the likeliest first. A field of that name has it instead.
OTHER_HEADINGS: _Synonyms = {
    "name": ("card", "cardname", "cards", "title", "cardtitle"),
    "copies": ("count", "quantity", "qty", "amount", "qty.", "#ofcopies", "numberofcopies"),
}
MAX_PROBLEMS = 50

_MAX_HEADER_ROW = 30  # a title and notes may stand above the header
_MAX_HEADING_LENGTH = 100  # characters compared when looking for a misspelt column
_TOTAL = re.compile(r"(?:grand |sub ?)?totals?:?|sum:", re.IGNORECASE)


@frozen
class Row:
    """`cells` holds those that are not empty, by column."""

    span: Span
    cells: dict[str, Cell]
    headings: dict[str, Cell]  # the header's cells, by column


def read_table(
    source: Source,
    columns: Collection[str],
    required: Collection[str],
    synonyms: _Synonyms = OTHER_HEADINGS,
) -> tuple[list[Row], list[Diagnostic]]:
    try:
        rows = rows_from_header(source, columns, synonyms)
    except Mistake as mistake:
        return [], [mistake.diagnostic]
    if rows is None:
        # The file may not be a table at all, so none of it is shown.
        span = Span(Source(source.name, ""), 1, 1, 1, 1)
        fix = f"begin it with a row of column names: {_listed(columns)}"
        message = f"{source.name} has no header row"
        if source.sheet:
            message = f"sheet `{source.sheet.name}` of {source.sheet.workbook} has no header row"
            fix = source.sheet.advice or fix
        return [], [Diagnostic("missing-header", message, span, fix)]
    return inline_table(rows, columns, required, synonyms)


def inline_table(
    rows: Sequence[_Cells],
    columns: Collection[str],
    required: Collection[str],
    synonyms: _Synonyms = OTHER_HEADINGS,
) -> tuple[list[Row], list[Diagnostic]]:
    """`rows` begins with the header, and `required` with the column that names a row."""
    if not rows:
        return [], []
    header = rows[0]
    names, problems = _read_header(header, columns, required, synonyms)
    if any(problem.severity == "error" for problem in problems):
        return [], capped(problems)
    width = max((index + 1 for index, cell in enumerate(header) if cell.text), default=0)
    unnamed = {index for index in range(width) if not header[index].text}
    headings = {column: header[index] for index, column in names.items()}
    key = next(index for index, column in names.items() if column == next(iter(required)))
    table = []
    surplus = []
    for cells in rows[1:]:
        filled = [index for index, cell in enumerate(cells) if cell.text]
        is_spare = key not in filled and all(is_filler(cells[index].text) for index in filled)
        if is_spare or _repeats(cells, header):
            continue
        if filled[-1] >= width:
            surplus.append(cells[filled[-1]])
            continue
        for index in sorted(unnamed.intersection(filled)):
            unnamed.remove(index)
            problems.append(_unnamed(cells[index]))
        known = {names[index]: cells[index] for index in filled if index in names}
        if is_total(cells[filled[0]]) and known.get("name", cells[filled[0]]) is cells[filled[0]]:
            problems.append(total_warning(cells[filled[0]]))
        elif known:
            table.append(Row(row_span(cells), known, headings))
    if surplus:
        problems.append(_surplus(surplus))
    if not table and all(problem.severity == "warning" for problem in problems):
        message, fix = "this table has a header and no cards", "add a row for each card"
        problems.append(Diagnostic("empty-table", message, row_span(header), fix, "warning"))
    return table, capped(problems)


def rows_from_header(
    source: Source, columns: Collection[str], synonyms: _Synonyms
) -> list[_Cells] | None:
    """The rows from the header on; None if no row names any of the columns."""
    wanted = {column_key(column) for column in columns}
    candidates, start = delimiters(source)
    best, chosen = (0, 0, 0), None
    for delimiter in candidates:
        with contextlib.suppress(Mistake):
            early = islice(split_rows(source, delimiter, start), _MAX_HEADER_ROW)
            for index, cells in enumerate(early):
                keys = {column_key(cell.text) for cell in cells}
                exact = keys & wanted
                named = exact | {c for c in wanted & set(synonyms) if keys & set(synonyms[c])}
                if named and (score := (len(named), len(exact), -index)) > best:
                    best, chosen = score, (delimiter, index)
    if chosen is None:
        return None
    delimiter, header_index = chosen
    rows = islice(split_rows(source, delimiter, start), header_index, None)
    max_rows = limits.ITEMS + 1  # with the header
    found = list(islice(rows, max_rows + 1))
    if len(found) > max_rows:
        message = f"too many items: this table has over {limits.ITEMS:,} rows"
        raise Mistake("too-many-items", message, row_span(found[-1]), "use a `copies` column")
    return found


def capped(problems: list[Diagnostic]) -> list[Diagnostic]:
    """At most `MAX_PROBLEMS`, of which the last counts the rest. Errors are kept first."""
    if len(problems) <= MAX_PROBLEMS:
        return problems
    *kept, last = sorted(problems, key=lambda problem: problem.severity != "error")[:MAX_PROBLEMS]
    return [*kept, _with_more(last, len(problems) - MAX_PROBLEMS)]


def _with_more(last: Diagnostic, more: int) -> Diagnostic:
    note = f"{counted(more, 'more message')} about this file left out"
    return evolve(last, message=f"{last.message} ({note})")


def column_key(heading: str) -> str:
    return re.sub(r"[\s_-]+", "", heading.casefold())


def is_total(cell: Cell) -> bool:
    return _TOTAL.fullmatch(cell.text) is not None


def total_warning(cell: Cell) -> Diagnostic:
    fix = "delete the row; if it is a card, declare it with `card`"
    message = f"the `{cell.text}` row looks like a sum, so it is skipped"
    return Diagnostic("total-row", message, cell.span, fix, "warning")


def _read_header(
    header: _Cells, columns: Collection[str], required: Collection[str], synonyms: _Synonyms
) -> tuple[dict[int, str], list[Diagnostic]]:
    by_key = {column_key(column): column for column in columns}
    names: dict[int, str] = {}
    problems = []
    for index, cell in enumerate(header):
        column = cell.text if cell.text in columns else by_key.get(column_key(cell.text))
        if column is None:
            continue
        if column in names.values():
            message = f"there are two `{column}` columns"
            problems.append(Diagnostic("repeated-column", message, cell.span, "keep one of them"))
        else:
            names[index] = column
    spare = {column_key(cell.text): at for at, cell in enumerate(header) if at not in names}
    for column, others in synonyms.items():
        found = [spare[other] for other in others if other in spare]
        if found and column in columns and column not in names.values():
            names[found[0]] = column
    unknown = [
        cell
        for at, cell in enumerate(header)
        if cell.text and at not in names and column_key(cell.text) not in by_key
    ]
    absent = [column for column in columns if column not in names.values()]
    missing = [column for column in required if column not in names.values()]
    for cell in unknown[:MAX_PROBLEMS]:
        meant = nearest(cell.text[:_MAX_HEADING_LENGTH], absent)
        if meant in missing:
            missing.remove(meant)
            message, fix = f"there is no `{meant}` column", f"rename `{cell.text}` to `{meant}`"
            problems.append(Diagnostic("missing-column", message, cell.span, fix))
        else:
            message = f"the `{cell.text}` column is not a field of these cards, so it is skipped"
            fix = f"did you mean `{meant}`?" if meant else f"the columns are {_listed(columns)}"
            problems.append(Diagnostic("unknown-column", message, cell.span, fix, "warning"))
    for column in missing:
        fix = "add it" if column == "name" else "add it, or give the field a default in its kind"
        message = f"there is no `{column}` column"
        problems.append(Diagnostic("missing-column", message, row_span(header), fix))
    return names, problems


def _repeats(cells: _Cells, header: _Cells) -> bool:
    """Whether this is the header again, as at the top of each printed page."""
    return len(cells) == len(header) > 1 and all(
        cell.text == heading.text for cell, heading in zip(cells, header, strict=True)
    )


def _surplus(cells: list[Cell]) -> Diagnostic:
    return Diagnostic(
        "surplus-cell",
        "this cell is past the last column",
        cells[0].span,
        "give it a heading, or put quotes round a CSV cell that holds a comma "
        "(in an inline table, write a bar as `\\|`)",
        related=tuple(cell.span for cell in cells[1:]),
    )


def _unnamed(cell: Cell) -> Diagnostic:
    message = "this column has no heading, so it is skipped"
    return Diagnostic("unnamed-column", message, cell.span, "name it, or delete it", "warning")


def _listed(columns: Iterable[str]) -> str:
    return ", ".join(f"`{column}`" for column in columns)
