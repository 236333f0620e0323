"""Reads what people type in a table's cell, a deck list or after `--set`, by its declared type."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from ruledeck import limits
from ruledeck.check.scope import Scope, article
from ruledeck.check.symbols import part_of
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Source, Span, did_you_mean
from ruledeck.syntax import nodes
from ruledeck.tables import cell_bool, cell_int, cell_items, cell_number, read_deck_list

Value = TypeVar("Value")
_READERS: dict[t.Type, Callable[[str], object]] = {
    t.INT: cell_int, t.NUMBER: cell_number, t.BOOL: cell_bool, t.TEXT: str, t.ERROR: str,
}  # fmt: skip
_MOST_CHOICES_LISTED = 12  # in a message
_COUNTED = re.compile(r"(\d{1,6}) *[x×]? +(.+)")


def folded(text: str) -> str:
    return " ".join(re.split(r"[\s_-]+", text.casefold().strip()))


def loosely(text: str, choices: Mapping[str, Value]) -> Value | None:
    """The choice with this name, whatever its letter case and spacing."""
    if text in choices:
        return choices[text]
    found = [value for name, value in choices.items() if folded(name) == folded(text)]
    return found[0] if found and all(value is found[0] for value in found) else None


def cell(scope: Scope, node: nodes.Cell, type: t.Type, column: str) -> ir.Expr:
    try:
        return typed(scope, node.text, type, node.span)
    except ValueError as error:
        message = f"row {node.span.line}, column `{column}`: {error}"
        return scope.error("bad-cell", message, node.span)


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
            member = _one_of(text, members, article(type))
            scope.checker.symbols.use((type, member.name), part_of(span, text, start))
            return ir.Const(span, type, member)
        case t.DesignType(kind):
            cards = {n: c for n, c in scope.checker.rules.cards.items() if t.fits(c.kind, kind)}
            card = _one_of(text, cards, f"the name of {article(kind)}")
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


def _one_of(text: str, choices: Mapping[str, Value], what: str) -> Value:
    found = loosely(text, choices)
    if found is None:
        listing = (
            f"write one of {', '.join(choices)}" if len(choices) <= _MOST_CHOICES_LISTED else ""
        )
        hint = did_you_mean(text, choices) or listing
        raise ValueError(f"`{text}` is not {what}" + (f"; {hint}" if hint else ""))
    return found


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
    cards = scope.checker.rules.cards
    lines, diagnostics = read_deck_list(source, cards)
    if not any(loosely(name.text, cards) for _, name in lines):
        # It may be any text file at all, so none of it is quoted.
        fix = "write a card a line, with its count first: `3 Card Name`"
        return scope.error(
            "bad-deck", f"`{source.name}` names none of this game's cards", span, fix
        )
    scope.checker.report(diagnostics)
    if sum(copies for copies, _ in lines) > limits.ITEMS:
        return scope.error("too-many-items", f"too many items: the limit is {limits.ITEMS:,}", span)
    designs: list[ir.Expr] = []
    for copies, name in lines:
        try:
            designs += [typed(scope, name.text, type.item, name.span)] * copies
        except ValueError as error:
            scope.error("bad-deck", str(error), name.span)
    return ir.MakeList(span, type, tuple(designs))
