"""Merges the messages that one slip in a card table causes.

A lost or extra comma puts every later value under the wrong heading, and a spoilt heading leaves a
field empty in every row. Rows may rightly differ in length, so a length is blamed only where it
would explain several messages.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from attrs import evolve

from ruledeck.check.blame.messages import Messages
from ruledeck.source import Diagnostic, Span
from ruledeck.syntax.nodes import Cell
from ruledeck.tables import MAX_PROBLEMS, row_span

_Row = tuple[Cell, ...]

_SKIPPED_COLUMN = ("unknown-column", "unnamed-column")
_HEADER_CODES = (*_SKIPPED_COLUMN, "missing-column", "surplus-cell")
_WRONG_KIND = ("unknown-field", "missing-field")
_LACKS = re.compile(r"(?:there is|has) no `(\w+)`")
_REALIGN = "add the comma or bar that is missing, or take out the one too many"


def blame(messages: Messages, table: Sequence[_Row]) -> None:
    """`table` begins with its header."""
    if len(table) < 2:
        return
    header, *rows = table
    [(usual, _)] = Counter(map(len, rows)).most_common(1)
    inside = _within(messages, row_span(header), row_span(rows[-1]))
    about_header = [found for found in inside if found.code in _HEADER_CODES]
    is_shifted = len(rows) > 1 and all(len(row) != len(header) for row in rows)
    if is_shifted and about_header and any(found.severity == "error" for found in inside):
        message = f"this header has {len(header)} cells, but its rows have {usual}"
        messages.merge(inside, Diagnostic("uneven-row", message, row_span(header), _REALIGN))
        return
    _blame_headings(messages, inside, header)
    by_line = messages.grouped(
        lambda found: found.span.line if _is_error_in(found, header[0].span) else None
    )
    faulty = [row for row in rows if row[0].span.line in by_line]
    for row in faulty[:MAX_PROBLEMS]:  # no more are shown
        _blame_row(messages, by_line[row[0].span.line], row, header, usual)


def _is_error_in(found: Diagnostic, file: Span) -> bool:
    return found.severity == "error" and found.span.source.name == file.source.name


def _within(messages: Messages, first: Span, last: Span) -> list[Diagnostic]:
    in_file = (found for found in messages if found.span.source.name == first.source.name)
    return [found for found in in_file if first.line <= found.span.line <= last.end_line]


def _blame_headings(messages: Messages, inside: list[Diagnostic], header: _Row) -> None:
    """A column that is skipped is likely the one that is missing."""
    skipped = [found for found in inside if found.code in _SKIPPED_COLUMN]
    headings = {cell.text for cell in header}
    for found in inside:
        lacks = found.code in ("missing-column", "missing-field") and _LACKS.search(found.message)
        if not (skipped and lacks) or lacks[1] in headings or found.fix.startswith("rename"):
            continue
        likeliest = max(skipped, key=lambda each: f"mean `{lacks[1]}`" in each.fix)
        skipped.remove(likeliest)
        fix = f"if this column is meant to be it, head it `{lacks[1]}`; otherwise add it"
        message = f"there is no `{lacks[1]}` column"
        one = Diagnostic("missing-column", message, likeliest.span, fix)
        messages.merge([likeliest, found], one)


def _blame_row(
    messages: Messages, errors: list[Diagnostic], row: _Row, header: _Row, usual: int
) -> None:
    if len(row) != len(header) == usual:
        message = f"this row has {len(row)} cells, but the header has {len(header)}"
        one = Diagnostic("uneven-row", message, row_span(row), _REALIGN)
        messages.merge(errors + _about_card(messages, row), one)
    elif unfit := [found for found in errors if found.code in _WRONG_KIND]:
        fix = f"if the row's kind is right, {unfit[0].fix}"
        messages.merge(unfit + _about_card(messages, row), evolve(unfit[0], fix=fix))
    else:
        lost = [found for found in messages.errors() if _has_run_on(found, row)]
        messages.merge([errors[0], *lost])


def _has_run_on(found: Diagnostic, row: _Row) -> bool:
    """Whether it misses a card whose name has run into the next cell of this row."""
    name = found.span.text.strip('"')
    is_missed = found.code in ("unknown-card", "bad-deck")
    return is_missed and any(cell.text.startswith(name) for cell in row)


def _about_card(messages: Messages, row: _Row) -> list[Diagnostic]:
    """The errors in those rules that name the row's card, whose kind or name may be misread."""
    names = [f'"{cell.text}"' for cell in row if cell.text]

    def is_about(found: Diagnostic) -> bool:
        rule = messages.declaration_at(found.span)
        is_named = rule is not None and any(name in rule.span.text for name in names)
        return is_named and found.code in ("unknown-field", "wrong-type")

    return [found for found in messages.errors() if is_about(found) or _has_run_on(found, row)]
