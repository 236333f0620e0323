"""Reads what people type in a table's cell, a deck list or after `--set`, by its declared type."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TypeVar

from ruledeck import limits
from ruledeck.check.scope import Scope, article
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Source, Span, did_you_mean
from ruledeck.syntax import nodes
from ruledeck.tables import cell_bool, cell_int, cell_items, cell_number, read_deck_list

Value = TypeVar("Value")
_READERS: dict[t.Type, Callable[[str], object]] = {
    t.INT: cell_int, t.NUMBER: cell_number, t.BOOL: cell_bool, t.TEXT: str, t.ERROR: str,
}  # fmt: skip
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


def typed(scope: Scope, text: str, type: t.Type, span: Span) -> ir.Expr:
    """Raises ValueError, with the cause in plain words."""
    text = text.strip()
    match type:
        case t.Optional(item):
            is_none = text.casefold() in ("none", "") and item is not t.TEXT
            return ir.Const(span, t.NONE, None) if is_none else typed(scope, text, item, span)
        case t.ListType(t.DesignType() as item):
            designs = [d for part in cell_items(text) for d in _copies(scope, part, item, span)]
            return ir.MakeList(span, type, tuple(designs))
        case t.ListType(item):
            items = tuple(typed(scope, part, item, span) for part in cell_items(text))
            return ir.MakeList(span, type, items)
        case t.RecordType():
            return _record(scope, text, type, span)
        case t.EnumType():
            members = {m.label: m for m in type.members.values()} | type.members
            return ir.Const(span, type, _one_of(text, members, f"{article(type)}"))
        case t.DesignType(kind):
            cards = {n: c for n, c in scope.checker.rules.cards.items() if t.fits(c.kind, kind)}
            return ir.CardDesign(span, type, _one_of(text, cards, f"the name of {article(kind)}"))
    if type not in _READERS:
        raise ValueError(f"{article(type)} cannot be written as plain text")
    return ir.Const(span, type, _READERS[type](text))


def _one_of(text: str, choices: Mapping[str, Value], what: str) -> Value:
    found = loosely(text, choices)
    if found is None:
        listing = f"write one of {', '.join(choices)}" if len(choices) <= 12 else ""
        hint = did_you_mean(text, choices) or listing
        raise ValueError(f"`{text}` is not {what}" + (f"; {hint}" if hint else ""))
    return found


def _copies(scope: Scope, text: str, type: t.DesignType, span: Span) -> list[ir.Expr]:
    counted = _COUNTED.fullmatch(text)
    if counted and loosely(text, scope.checker.rules.cards) is None:
        if int(counted[1]) > limits.ITEMS:
            raise ValueError(f"too many items: the limit is {limits.ITEMS:,}")
        return [typed(scope, counted[2], type, span)] * int(counted[1])
    return [typed(scope, text, type, span)]


def _record(scope: Scope, text: str, record: t.RecordType, span: Span) -> ir.Expr:
    parts, fields = text.split("/"), list(record.fields.values())
    for field in fields:
        scope.checker.resolve(field)
    defaults = [field.default for field in fields[len(parts) :] if field.default]
    is_nested = any(record in t.leaves(field.type) for field in fields)
    if is_nested or len(parts) + len(defaults) != len(fields):
        raise ValueError(f"`{text}` is not {article(record)}; write {'/'.join(record.fields)}")
    values = [typed(scope, part, f.type, span) for part, f in zip(parts, fields, strict=False)]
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
