"""Reads what people type in a table's cell, a deck list or after `--set`, by its declared type."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import TypeVar

from ruledeck import limits
from ruledeck.check.scope import Scope, article, unknown
from ruledeck.check.symbols import part_of
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.model import Card, Semantics
from ruledeck.source import Diagnostic, Source, Span, did_you_mean
from ruledeck.source.text import quoted_word
from ruledeck.syntax import nodes
from ruledeck.tables import (
    MAX_PROBLEMS,
    DecimalCommaCell,
    capped,
    cell_bool,
    cell_int,
    cell_items,
    cell_number,
    with_decimal_point,
)

Value = TypeVar("Value")
_READERS: dict[t.Type, Callable[[str], object]] = {
    t.INT: cell_int, t.NUMBER: cell_number, t.BOOL: cell_bool, t.TEXT: str, t.ERROR: str,
}  # fmt: skip
_MOST_CHOICES_LISTED = 12  # in a message
_MOST_HINTS = 2 * MAX_PROBLEMS  # finding one is slow, and later messages are not shown
_COUNTED = re.compile(r"(\d{1,6}) *[x×]? +(.+)")


@lru_cache(maxsize=limits.ITEMS)
def folded(text: str) -> str:
    return " ".join(re.split(r"[\s_-]+", text.casefold().strip()))


def loosely(text: str, choices: Mapping[str, Value]) -> Value | None:
    """The choice with this name, whatever its letter case and spacing."""
    if text in choices:
        return choices[text]
    wanted = folded(text)
    found = [value for name, value in choices.items() if folded(name) == wanted]
    return found[0] if found and all(value is found[0] for value in found) else None


def cell(scope: Scope, node: nodes.Cell, type: t.Type, column: str) -> ir.Expr:
    text = node.text
    if isinstance(node, DecimalCommaCell) and t.present(type) in (t.INT, t.NUMBER):
        text = with_decimal_point(text)
    try:
        return typed(scope, text, type, node.span)
    except ValueError as error:
        place = node.span.cell or f"row {node.span.line}"
        return scope.error("bad-cell", f"{place}, column `{column}`: {error}", node.span)


def reads_literally(scope: Scope) -> bool:
    """Whether this is a game that was saved when `Qty` and `Sideboard` meant nothing."""
    return scope.checker.rules.sources.semantics < Semantics.TABLE_FORMS


def typed(scope: Scope, text: str, type: t.Type, span: Span, start: int = 0) -> ir.Expr:
    """Raises ValueError, with the cause in plain words. `start` is the text's offset in `span`."""
    text = text.strip()
    match type:
        case t.Optional(item):
            is_none = text.casefold() in ("none", "") and item is not t.TEXT
            return (
                ir.Const(span, t.NONE, None) if is_none else typed(scope, text, item, span, start)
            )
        case t.ListType(t.DesignType() as item):
            parts = _located(cell_items(text), text, start)
            designs = [d for part, at in parts for d in _copies(scope, part, item, span, at)]
            return ir.MakeList(span, type, tuple(designs))
        case t.ListType(item):
            parts = _located(cell_items(text), text, start)
            items = tuple(typed(scope, part, item, span, at) for part, at in parts)
            return ir.MakeList(span, type, items)
        case t.RecordType():
            return _record(scope, text, type, span, start)
        case t.EnumType():
            members = {m.label: m for m in type.members.values()} | type.members
            member = _one_of(scope, text, members, article(type))
            scope.checker.symbols.use((type, member.name), part_of(span, text, start))
            return ir.Const(span, type, member)
        case t.DesignType(kind):
            card = scope.checker.rules.cards.get(text)
            if card is None or not t.fits(card.kind, kind):
                card = _one_of(scope, text, _cards_of(scope, kind), f"the name of {article(kind)}")
            scope.checker.symbols.use(card, part_of(span, text, start))
            return ir.CardDesign(span, type, card)
    if type not in _READERS:
        raise ValueError(f"{article(type)} cannot be written as plain text")
    return ir.Const(span, type, _READERS[type](text))


def _located(parts: list[str], text: str, start: int) -> Iterator[tuple[str, int]]:
    """Each part of a text that begins at the offset `start`, with its own offset."""
    end = 0
    for part in parts:
        offset = text.index(part, end)
        end = offset + len(part)
        yield part, start + offset


def _cards_of(scope: Scope, kind: t.Type) -> dict[str, Card]:
    cards = scope.checker.rules.cards
    kinds = {each for each in scope.checker.rules.kinds if t.fits(each, kind)}
    return {name: card for name, card in cards.items() if card.kind in kinds}


def _one_of(scope: Scope, text: str, choices: Mapping[str, Value], what: str) -> Value:
    found = loosely(text, choices)
    if found is not None:
        return found
    hint = ""
    if len(scope.checker.diagnostics) < _MOST_HINTS:
        is_short = len(choices) <= _MOST_CHOICES_LISTED
        listing = f"write one of {', '.join(choices)}" if is_short else ""
        hint = did_you_mean(text, choices) or listing
    raise ValueError(f"{quoted_word(text)} is not {what}" + (f"; {hint}" if hint else ""))


def _copies(scope: Scope, text: str, type: t.DesignType, span: Span, start: int) -> list[ir.Expr]:
    counted = _COUNTED.fullmatch(text)
    if counted and loosely(text, scope.checker.rules.cards) is None:
        if int(counted[1]) > limits.ITEMS:
            raise ValueError(f"too many items: the limit is {limits.ITEMS:,}")
        return [typed(scope, counted[2], type, span, start + counted.start(2))] * int(counted[1])
    return [typed(scope, text, type, span, start)]


def _record(scope: Scope, text: str, record: t.RecordType, span: Span, start: int) -> ir.Expr:
    parts, fields = text.split("/"), list(record.fields.values())
    for field in fields:
        scope.checker.resolve(field)
    defaults = [field.default for field in fields[len(parts) :] if field.default]
    is_nested = any(record in t.leaves(field.type) for field in fields)
    if is_nested or len(parts) + len(defaults) != len(fields):
        raise ValueError(f"`{text}` is not {article(record)}; write {'/'.join(record.fields)}")
    given = zip(_located(parts, text, start), fields, strict=False)
    values = [typed(scope, part, field.type, span, at) for (part, at), field in given]
    return ir.MakeRecord(span, record, record, (*values, *defaults))


def deck_list(scope: Scope, source: Source, type: t.ListType, span: Span) -> ir.Expr:
    from ruledeck.tables.deck_lists import read_deck_list

    cards = scope.checker.rules.cards
    lines, diagnostics = read_deck_list(source, cards, is_literal=reads_literally(scope))
    if scope.checker.incomplete and any(name.text not in cards for _, name in lines):
        return unknown(span)  # a mistake elsewhere may have lost those cards
    if not any(name.text in cards for _, name in lines):
        # It may be any text file at all, so none of it is quoted.
        fix = "write a card a line, with its count first: `3 Card Name`"
        fix = (source.sheet and source.sheet.advice) or fix
        return scope.error(
            "bad-deck", f"`{source.name}` names none of this game's cards", span, fix
        )
    designs: list[ir.Expr] = []
    for copies, name in lines:
        if name.text not in cards and len(diagnostics) >= MAX_PROBLEMS:  # counted, and not shown
            diagnostics.append(Diagnostic("bad-deck", "this is no card's name", name.span))
            continue
        try:
            designs += [typed(scope, name.text, type.item, name.span)] * copies
        except ValueError as error:
            diagnostics.append(Diagnostic("bad-deck", str(error), name.span))
    scope.checker.report(capped(diagnostics))
    return ir.MakeList(span, type, tuple(designs))
