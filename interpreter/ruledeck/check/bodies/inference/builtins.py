"""Checks calls of the built-in functions.

One with a signature in `ir.builtins` needs nothing here. The others each have a rule below, as
their arguments are not plain values, or their types choose among several primitives.
"""

from __future__ import annotations

from collections.abc import Callable

from attrs import evolve

from ruledeck.check.bodies.inference import calls, expressions, operators
from ruledeck.check.bodies.inference.convert import (
    as_list,
    converted,
    fit,
    item_type,
    primitive,
    unified,
    unwrapped,
)
from ruledeck.check.scope import Scope, article, unknown
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.builtins import BUILTINS, Signature
from ruledeck.source.text import quoted
from ruledeck.syntax import nodes

Function = Callable[[Scope, nodes.Call, t.Type | None], ir.Expr]


def function_names() -> list[str]:
    """Every built-in function that rules can call."""
    return [*_SPECIAL, *(name for name, record in BUILTINS.items() if record.signature)]


def is_function(name: str) -> bool:
    return name in _SPECIAL or _signature_of(name) is not None


def check_call(scope: Scope, call: nodes.Call, hint: t.Type | None) -> ir.Expr:
    if signature := _signature_of(call.name.text):
        return _by_signature(scope, call, signature)
    return _SPECIAL[call.name.text](scope, call, hint)


def _signature_of(name: str) -> Signature | None:
    return BUILTINS[name].signature if name in BUILTINS else None


def _by_signature(scope: Scope, call: nodes.Call, signature: Signature) -> ir.Expr:
    values, type = calls.built_in_arguments(scope, call, signature)
    return primitive(call.span, type, call.name.text, *values)


def _aims(scope: Scope, call: nodes.Call, _hint: t.Type | None) -> ir.Expr:
    return _by_signature(scope, call, Signature(t.ListType(t.MOVE), _ability_parameters(scope)))


def _aimed_at(scope: Scope, call: nodes.Call, _hint: t.Type | None) -> ir.Expr:
    parameters = _ability_parameters(scope) | {"targets": t.ListType(t.TARGET)}
    return _by_signature(scope, call, Signature(t.Optional(t.MOVE), parameters))


def _ability_parameters(scope: Scope) -> dict[str, t.Type]:
    return {
        "player": t.PLAYER,
        "piece": scope.checker.rules.piece,
        "ability": t.Optional(t.ABILITY),
    }


def _typed(scope: Scope, call: nodes.Call, _hint: t.Type | None) -> ir.Expr:
    message = "`typed` stands alone, as what an action's parameter or a `choose` picks from"
    return scope.error("misplaced", message, call.span, "write it like `bet(n in typed(1..100))`")


def _only_argument(scope: Scope, call: nodes.Call, name: str = "items") -> nodes.Expr | None:
    given = calls.match_arguments(scope, call, [name], [name])
    return given[name] if given else None


def _of_list(check: Callable[[Scope, nodes.Call, ir.Expr], ir.Expr]) -> Function:
    def function(scope: Scope, call: nodes.Call, _hint: t.Type | None) -> ir.Expr:
        node = _only_argument(scope, call)
        return check(scope, call, expressions.items(scope, node)) if node else unknown(call.span)

    return function


def _plain(result: t.Type | None) -> Function:
    """A function of any list, giving `result`, or with None a list of the same type."""
    return _of_list(lambda _, call, xs: primitive(call.span, result or xs.type, call.name.text, xs))


def _sum(scope: Scope, call: nodes.Call, values: ir.Expr) -> ir.Expr:
    values = fit(scope, values, t.ListType(t.NUMBER), "`sum`")
    if item_type(values) is t.ERROR:
        return unknown(call.span)
    if item_type(values) is t.NUMBER:
        return primitive(call.span, t.NUMBER, "fraction_sum", values)
    return primitive(call.span, t.INT, "sum", values)


def _search(scope: Scope, call: nodes.Call, values: ir.Expr) -> ir.Expr:
    """`any`, `all` and `find`, which stop at the item that settles the answer."""
    collectors: dict[str, ir.Collector] = {"any": "any", "all": "all", "find": "find"}
    collector = collectors[call.name.text]
    if not (isinstance(values, ir.Loop) and values.collector == "list"):
        slot, span = scope.slot(), values.span
        item = ir.Local(span, item_type(values), slot)
        values = ir.Loop(span, values.type, "list", (ir.Clause(span, "for", values, slot),), item)
    if collector == "find":
        return evolve(values, span=call.span, type=t.optional(values.item.type), collector="find")
    test = fit(scope, values.item, t.BOOL, f"`{collector}`")
    return ir.Loop(call.span, t.BOOL, collector, values.clauses, test)


def _extreme(scope: Scope, call: nodes.Call, hint: t.Type | None) -> ir.Expr:
    name, span = call.name.text, call.span
    if len(call.arguments) > 1 and not any(argument.name for argument in call.arguments):
        given = [expressions.infer(scope, argument.value, hint) for argument in call.arguments]
        shared, values = unified(scope, [converted(v, t.NUMBER) or unwrapped(v) for v in given])
        operators.require_order(scope, shared, span)
        return primitive(span, shared, f"{name}_of", *values)
    named = calls.match_arguments(scope, call, ["items", "default"], ["items"])
    if named is None:
        return unknown(span)
    items = expressions.items(scope, named["items"])
    items = fit(scope, items, t.ListType(t.present(item_type(items))))
    shared = item_type(items)
    operators.require_order(scope, shared, span)
    if "default" not in named:
        return primitive(span, shared, name, items)
    default = expressions.infer(scope, named["default"], shared)
    shared = t.common(shared, default.type) or shared
    return primitive(span, shared, f"{name}_or", items, fit(scope, default, shared))


def _key(scope: Scope, node: nodes.Expr) -> ir.Expr:
    """What follows `by`. A list of tie-breaks may mix types, as each meets only its like."""
    if isinstance(node, nodes.ListOf):
        return ir.MakeList(node.span, t.VOID, tuple(_key(scope, item) for item in node.items))
    key = expressions.infer(scope, node)
    key = converted(key, t.NUMBER) or unwrapped(key)
    operators.require_order(scope, key.type, key.span)
    return key


def _ranked(scope: Scope, call: nodes.Call, _hint: t.Type | None) -> ir.Expr:
    """`highest`, `lowest` and `sorted`. With `by`, they work on pairs of key and item."""
    name, span, node = call.name.text, call.span, _only_argument(scope, call)
    if node is None:
        return unknown(span)
    if isinstance(node, nodes.Comprehension) and node.key:
        inner, clauses = expressions.clauses(scope.within(node), node.clauses)
        item, key = expressions.infer(inner, node.item), _key(inner, node.key)
        pairs = ir.Loop(node.span, t.VOID, "list", clauses, expressions.pair(key, item))
        result = t.ListType(item.type) if name == "sorted" else item.type
        return primitive(span, result, f"{name}_by", pairs)
    items = expressions.items(scope, node)
    if not t.is_ordered(item_type(items)):
        fix = f"say what to compare: `{name}(x in {quoted(node.span)[1:-1]} by ...)`"
        return scope.error("wrong-type", f"{article(items.type)} has no order", node.span, fix)
    if name == "sorted":
        return primitive(span, items.type, name, items)
    return primitive(span, item_type(items), "max" if name == "highest" else "min", items)


def _abs(scope: Scope, call: nodes.Call, _hint: t.Type | None) -> ir.Expr:
    node = _only_argument(scope, call, "number")
    number = expressions.expect(scope, node, t.NUMBER) if node else unknown(call.span)
    return primitive(call.span, number.type, "abs", number)


def _join(scope: Scope, call: nodes.Call, _hint: t.Type | None) -> ir.Expr:
    given = calls.match_arguments(scope, call, ["items", "separator"], ["items", "separator"])
    if given is None:
        return unknown(call.span)
    separator = expressions.expect(scope, given["separator"], t.TEXT)
    return primitive(call.span, t.TEXT, "join", expressions.items(scope, given["items"]), separator)


def _of_kind(scope: Scope, call: nodes.Call, _hint: t.Type | None) -> ir.Expr:
    node = _only_argument(scope, call, "kind")
    if node and not isinstance(node, nodes.Name):
        return scope.error("wrong-sort", "this needs the name of a kind", node.span)
    kind = scope.find(node, t.Kind, "kind") if isinstance(node, nodes.Name) else None
    if kind is None:
        return unknown(call.span)
    if call.name.text == "every":
        if kind not in (counted := scope.checker.rules.counted):
            counted.append(kind)
        return ir.Every(call.span, t.ListType(kind), kind)
    return ir.CardsOf(call.span, t.ListType(t.DesignType(kind)), kind)


def _where(scope: Scope, call: nodes.Call, _hint: t.Type | None) -> ir.Expr:
    piece = t.Optional(scope.checker.rules.piece)
    key, kind = t.Variable("K"), t.Variable("T")
    parameters = {"piece": piece, "zones": t.FamilyType(key, kind)}
    return _by_signature(scope, call, Signature(t.Optional(key), parameters))


def _sees(scope: Scope, call: nodes.Call, _hint: t.Type | None) -> ir.Expr:
    parameters = {"player": t.PLAYER, "piece": scope.checker.rules.piece}
    return _by_signature(scope, call, Signature(t.BOOL, parameters))


def _position(scope: Scope, call: nodes.Call, _hint: t.Type | None) -> ir.Expr:
    given = calls.match_arguments(scope, call, ["items", "item"], ["items", "item"])
    if given is None:
        return unknown(call.span)
    items = as_list(scope, expressions.infer(scope, given["items"]))
    item = operators.comparable(scope, given["item"], item_type(items))
    return primitive(call.span, t.INT, "position", items, item)


def _moves(scope: Scope, call: nodes.Call, _hint: t.Type | None) -> ir.Expr:
    name = call.name.text
    if len(call.arguments) < 2:
        message = f"`{name}` needs a player, then actions or tags"
        fix = f"write it like `{name}(PLAYER, ACTION)`"
        return scope.error("wrong-arguments", message, call.span, fix)
    player = expressions.expect(scope, call.arguments[0].value, t.PLAYER)
    selectors = calls.selectors(scope, [argument.value for argument in call.arguments[1:]])
    result = t.BOOL if name == "can" else t.ListType(t.MOVE)
    return ir.MovesOf(call.span, result, player, selectors, name == "can")


def _legal(scope: Scope, call: nodes.Call, _hint: t.Type | None) -> ir.Expr:
    node = _only_argument(scope, call, "move")
    move = expressions.expect(scope, node, t.MOVE) if node else unknown(call.span)
    return ir.Legal(call.span, t.BOOL, move)


def _allowed(scope: Scope, call: nodes.Call, _hint: t.Type | None) -> ir.Expr:
    node = _only_argument(scope, call, "call")
    if not isinstance(node, nodes.Name | nodes.Call):
        fix = "write it like `allowed(spend(p, 2))`"
        return scope.error("wrong-sort", "`allowed` needs a procedure's call", call.span, fix)
    routine = calls.procedure(scope, calls.as_call(node))
    if routine is None:
        return unknown(call.span)
    values, _ = calls.arguments(scope, calls.as_call(node), routine.parameters)
    return ir.Allowed(call.span, t.BOOL, routine, values)


_SPECIAL: dict[str, Function] = {
    "count": _plain(t.INT),
    "empty": _plain(t.BOOL),
    "reversed": _plain(None),
    "unique": _plain(None),
    "sum": _of_list(_sum),
    "any": _of_list(_search),
    "all": _of_list(_search),
    "find": _of_list(_search),
    "max": _extreme,
    "min": _extreme,
    "highest": _ranked,
    "lowest": _ranked,
    "sorted": _ranked,
    "position": _position,
    "abs": _abs,
    "join": _join,
    "cards": _of_kind,
    "every": _of_kind,
    "where": _where,
    "sees": _sees,
    "can": _moves,
    "moves": _moves,
    "typed": _typed,
    "aims": _aims,
    "aimed_at": _aimed_at,
    "legal": _legal,
    "allowed": _allowed,
}
