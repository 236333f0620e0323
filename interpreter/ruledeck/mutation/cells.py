"""Lists the small changes to a card table: to each number in a cell, and to each ability."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.mutation.mutants import Mutant, mutants_of
from ruledeck.mutation.reach import Reads, Runs
from ruledeck.syntax import nodes, parse_cell

_NUMBER = re.compile(r"([0-9]+)(\.[0-9]+)?")


def mutants_in_row(card: model.Card) -> Iterator[Mutant]:
    """Nothing for a card that is not from a table."""
    for field, cell in card.cells.items():
        value = card.values[field]
        if value.type is t.ABILITY:
            yield from mutants_of(parse_cell(cell))
        else:
            yield from _numbers(card, field, cell)


def _numbers(card: model.Card, field: str, cell: nodes.Cell) -> Iterator[Mutant]:
    """A list or a record may hold several. In `1,000`, only the first digit changes."""
    value, span = card.values[field], cell.span
    count = sum(isinstance(n, ir.Const) and n.type in (t.INT, t.NUMBER) for n in ir.walk(value))
    start = span.source.offset(span.line, span.column)
    need = Runs(span) if field == "copies" else Reads(span)
    for number in list(_NUMBER.finditer(span.text))[:count]:
        changed = span.source.span(start + number.start(), start + number.end())
        whole, decimals = number.groups("")
        text = f"{int(whole) + 1}{decimals}"
        yield Mutant("number", changed, text, changed, need, (span, card.span), field)
