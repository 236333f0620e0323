"""Fits a checked expression to the type that its place needs, or says why it does not fit.

The implicit conversions are few: a `T?` to a `T` (tested at run time), a zone or map to a list, and
an option to a number or a condition.
"""

from __future__ import annotations

from attrs import evolve

from ruledeck.check.scope import Scope, article
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Span
from ruledeck.source.text import quoted


def primitive(span: Span, type: t.Type, name: str, *arguments: ir.Expr) -> ir.Expr:
    return ir.Primitive(span, type, name, arguments)


def raw(span: Span, value: object) -> ir.Expr:
    """A constant that only a primitive reads, such as the kind to test for."""
    return ir.Const(span, t.VOID, value)


def unwrapped(expr: ir.Expr) -> ir.Expr:
    if not isinstance(expr.type, t.Optional):
        return expr
    return primitive(expr.span, expr.type.item, "present", expr)


def unnarrowed(expr: ir.Expr) -> ir.Expr:
    """Drops the test of a kind that a requirement promised, for uses that do not need it."""
    return expr.arguments[0] if isinstance(expr, ir.Primitive) and expr.name == "assumed" else expr


def converted_to_list(expr: ir.Expr) -> ir.Expr | None:
    item = t.listed(expr.type)
    if item is None:
        return None
    expr = unwrapped(expr)
    names = {t.ZoneType: "contents", t.MapType: "keys", t.FamilyType: "values"}
    if name := names.get(type(expr.type)):
        return primitive(expr.span, t.ListType(item), name, expr)
    return expr if isinstance(expr.type, t.ListType) else evolve(expr, type=t.ListType(item))


def converted(expr: ir.Expr, wanted: t.Type) -> ir.Expr | None:
    given, span = expr.type, expr.span
    declared = unnarrowed(expr)
    if t.fits(declared.type, wanted):
        return declared
    if t.fits(given, wanted):
        return expr
    if isinstance(given, t.Optional):
        return converted(unwrapped(expr), wanted)
    wanted = t.present(wanted)
    if isinstance(given, t.Choice):
        if wanted is t.BOOL and given.true_word:
            return primitive(span, t.BOOL, "==", expr, ir.Const(span, given, given.true_word))
        if given.numeric and wanted in (t.INT, t.NUMBER):
            return primitive(span, t.INT, "as_number", expr)
    if isinstance(wanted, t.ListType) and (items := converted_to_list(expr)):
        if t.fits(items.type, wanted):
            return items
        if t.fits(item_type(items), t.optional(wanted.item)):
            return primitive(span, t.ListType(t.present(item_type(items))), "all_present", items)
    return None


def item_type(items: ir.Expr) -> t.Type:
    return t.listed(items.type) or t.ERROR


def fit(scope: Scope, expr: ir.Expr, wanted: t.Type, place: str = "this") -> ir.Expr:
    result = converted(expr, wanted)
    if result is not None:
        return result
    if t.ERROR not in (*t.parts(expr.type), *t.parts(wanted)):
        need = "a condition" if wanted is t.BOOL else article(wanted)
        need = f"one of {wanted}" if isinstance(wanted, t.Choice) else need
        message = f"{quoted(expr.span)} is {article(expr.type)}, but {place} needs {need}"
        scope.error("wrong-type", message, expr.span, _fix(scope, expr, wanted))
    return ir.Const(expr.span, t.ERROR, None)


def as_list(scope: Scope, expr: ir.Expr) -> ir.Expr:
    items = converted_to_list(expr)
    if items is None:
        message = f"{quoted(expr.span)} is {article(expr.type)}, but this needs a list"
        fix = f"count with `1..{expr.span.text}`" if expr.type is t.INT else ""
        scope.error("wrong-type", message, expr.span, fix)
    return items or ir.Const(expr.span, t.ListType(t.ERROR), ())


def unified(scope: Scope, exprs: list[ir.Expr]) -> tuple[t.Type, list[ir.Expr]]:
    """One type for values that stand side by side, and the values fitted to it."""
    shared: t.Type = t.NEVER
    for index, expr in enumerate(exprs):
        wider = t.common(shared, expr.type)
        if wider is None and (items := converted_to_list(expr)) and (item := t.listed(shared)):
            wider = t.common(t.ListType(item), items.type)
        if wider is None and all(converted(before, expr.type) for before in exprs[:index]):
            wider = expr.type
        shared = wider or t.common_target(shared, expr.type) or shared
    return shared, [fit(scope, expr, shared, "what stands beside it") for expr in exprs]


def by_name_fix(scope: Scope, name: str) -> str:
    """The advice for a card's name where a piece is needed."""
    zone = next(iter(scope.suggestible(model.Zone)), "...")
    return f"pick a piece by its name with `named({zone}, {name})`"


def _fix(scope: Scope, expr: ir.Expr, wanted: t.Type) -> str:
    given, text = t.present(expr.type), quoted(expr.span)[1:-1]
    if wanted is t.BOOL:
        if isinstance(expr.type, t.Optional):
            return f"write `{text} != none`"
        if t.listed(given):
            return f"write `not empty({text})`"
        if isinstance(given, t.Choice):
            return f"write `{text} == {given.words[0]}`"
        return f"compare it, as in `{text} > 0`" if given in (t.INT, t.NUMBER) else ""
    if given is t.NONE:
        return f"declare it as `{wanted}?` if it may be none"
    wanted = t.present(wanted)
    if given is t.NUMBER and wanted is t.INT:
        return "divide with `//`, or round with `floor` or `ceil`"
    if wanted is t.INT and t.listed(given):
        return f"write `count({text})`"
    if (isinstance(wanted, t.Kind) or wanted is t.PLAYER) and t.fits(wanted, given):
        return f"test `is {wanted}` first, or write `{text} as {wanted}`"
    if isinstance(wanted, t.DesignType) and isinstance(given, t.Kind):
        return f"write `{text}.design`"
    if isinstance(wanted, t.Kind) and given is t.TEXT:
        return by_name_fix(scope, text)
    if isinstance(wanted, t.ListType) and t.fits(given, wanted.item):
        return f"write `[{text}]`"
    if isinstance(wanted, t.Choice | t.EnumType) and given is t.TEXT:
        return "write the word without quotes"
    if isinstance(wanted, t.ListType) and isinstance(wanted.item, t.DesignType):
        if given is t.TEXT:
            return f"write `[{text}]`"
        if isinstance(t.listed(given), t.Kind):
            return f"those are pieces; `cards({wanted.item.item})` lists the designs"
    if (item := t.listed(given)) and item is not t.NEVER and t.fits(item, wanted):
        return f"pick one, as in `{text}.top`, or take each in turn with `for`"
    return ""
