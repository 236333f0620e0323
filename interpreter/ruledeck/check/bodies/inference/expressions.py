"""Checks an expression: resolves its names, infers its type and gives the checked node.

`hint` is the type that the expression's place wants. It only settles what a word or a quoted name
means (an option's value, an enum member, a card); `expect` is what enforces a type.
"""

from __future__ import annotations

from fractions import Fraction
from string import ascii_lowercase
from typing import assert_never

from ruledeck import limits
from ruledeck.check.bodies.inference import attributes, calls, operators
from ruledeck.check.bodies.inference.convert import (
    as_list,
    fit,
    item_type,
    primitive,
    raw,
    unified,
    unnarrowed,
    unwrapped,
)
from ruledeck.check.bodies.inference.narrowing import narrowed
from ruledeck.check.bodies.inference.unknown_names import unknown_name
from ruledeck.check.checker import Fixed
from ruledeck.check.load.layers import BROKEN, Meaning, Seat
from ruledeck.check.scope import Binding, Scope, article, describe, unknown
from ruledeck.check.symbols import Role
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.costs import nested
from ruledeck.source import Diagnostic, Span, did_you_mean
from ruledeck.source.text import quoted
from ruledeck.syntax import nodes

_CONSTANT_TYPES: dict[type, t.Type] = {bool: t.BOOL, int: t.INT, Fraction: t.NUMBER}


def expect(scope: Scope, node: nodes.Expr, wanted: t.Type, place: str = "this") -> ir.Expr:
    return fit(scope, infer(scope, node, wanted), wanted, place)


def condition(scope: Scope, node: nodes.Expr) -> ir.Expr:
    return expect(scope, node, t.BOOL)


def items(scope: Scope, node: nodes.Expr, hint: t.Type | None = None) -> ir.Expr:
    return as_list(scope, infer(scope, node, hint and t.ListType(hint)))


def choices(scope: Scope, node: nodes.Expr, action: model.Routine | None = None) -> ir.Expr:
    """What a player picks from. In `typed(1..n)`, or a range too long to list, it is any number."""
    if (
        isinstance(node, nodes.Call)
        and node.name.text == "typed"
        and not calls.callee(scope, "typed")
    ):
        given = calls.match_arguments(scope, node, ["range"], ["range"])
        listed = items(scope, given["range"]) if given else as_list(scope, unknown(node.span))
        if isinstance(listed, ir.Primitive) and listed.name == "range":
            return _typed(scope, listed, action)
        if given:
            scope.error("wrong-type", "`typed` takes a range", node.span, "write `typed(1..100)`")
        return listed
    match listed := items(scope, node):
        case ir.Primitive(name="range", arguments=(ir.Const() as least, ir.Const() as most)):
            if least.type is most.type is t.INT and most.value - least.value >= limits.ITEMS:
                return _typed(scope, listed, action)
    return listed


def _typed(scope: Scope, numbers: ir.Primitive, action: model.Routine | None) -> ir.Expr:
    scope.checker.rules.has_typed_numbers = True
    name = raw(numbers.span, action.name if action else None)
    return primitive(numbers.span, numbers.type, "typed", *numbers.arguments, name)


def closed(
    scope: Scope, node: nodes.Expr, wanted: t.Type | None, fixed: Fixed | None = None
) -> ir.Expr:
    """An expression outside any rule. If it is `fixed`, it must not read the game's state."""
    inner = scope.fresh()
    body = expect(inner, node, wanted) if wanted else infer(inner, node)
    expr = ir.Closed(body.span, body.type, body, inner.body.size) if inner.body.size else body
    if fixed:
        scope.checker.constants.append((fixed, expr))
    return expr


def infer(scope: Scope, node: nodes.Expr, hint: t.Type | None = None) -> ir.Expr:
    span = node.span
    match node:
        case nodes.Name():
            return _name(scope, node, hint and t.present(hint))
        case nodes.Attribute():
            return attributes.attribute(scope, node)
        case nodes.Constant(value=value):
            words = hint and t.present(hint)
            if value is None and isinstance(words, t.Choice) and "none" in words.words:
                return ir.Const(span, words, "none")
            return ir.Const(span, _CONSTANT_TYPES.get(type(value), t.NONE), value)
        case nodes.Binary():
            return operators.binary(scope, node, hint)
        case nodes.Call():
            return calls.pure_call(scope, node, hint)
        case nodes.String():
            return _string(scope, node, hint and t.present(hint))
        case nodes.Unary():
            return operators.unary(scope, node)
        case nodes.Index():
            return _index(scope, node)
        case nodes.Is():
            return operators.is_test(scope, node)
        case nodes.As():
            return operators.cast(scope, node)
        case nodes.Conditional():
            test = condition(scope, node.condition)
            then = infer(narrowed(scope, node.condition, True), node.then, hint)
            other = narrowed(scope, node.condition, False)
            otherwise = infer(other, node.otherwise, hint or _word_hint(then.type))
            shared, branches = unified(scope, [then, otherwise])
            return ir.Conditional(span, shared, test, *branches)
        case nodes.ListOf():
            item_hint = hint and t.listed(hint)
            shared, values = unified(scope, [hinted(scope, i, item_hint) for i in node.items])
            return ir.MakeList(span, t.ListType(shared), tuple(map(nested, values)))
        case nodes.Comprehension():
            if node.key:
                message = "`by` belongs in `highest`, `lowest` or `sorted`"
                return scope.error("misplaced", message, node.key.span)
            inner, checked = clauses(scope.within(node), node.clauses)
            item = hinted(inner, node.item, hint and t.listed(hint))
            is_filter = isinstance(item, ir.Local) and [item.slot] == _loop_slots(checked)
            item = item if is_filter else nested(item)
            return ir.Loop(span, t.ListType(item.type), "list", checked, item)
        case nodes.MapOf() | nodes.MapComprehension():
            return _map(scope, node, hint and t.present(hint))
        case nodes.DeckFile():
            return scope.error("misplaced", "`from` reads a deck list for an option only", span)
        case nodes.Offer() | nodes.Create() | nodes.Proceed():
            return effect_in_expression(scope, span, quoted(span))
        case _:
            assert_never(node)


def effect_in_expression(scope: Scope, span: Span, what: str) -> ir.Expr:
    message = f"{what} can change the game or ask a player, so it cannot be part of an expression"
    fix = "in a procedure, phase or action, give it a line of its own: `let x = ...`"
    return scope.error("impure", message, span, fix)


def hinted(scope: Scope, node: nodes.Expr, hint: t.Type | None) -> ir.Expr:
    """Like `infer`, and drops the `?` from a value where the hint has none."""
    expr = infer(scope, node, hint)
    if hint is None or isinstance(hint, t.Optional) or hint in (t.NEVER, t.ERROR):
        return expr
    if isinstance(hint, t.ListType) and t.listed(expr.type):
        return as_list(scope, expr)
    return unwrapped(expr)


def clauses(scope: Scope, given: tuple[nodes.Clause, ...]) -> tuple[Scope, tuple[ir.Clause, ...]]:
    """The checked clauses, and the scope that follows them."""
    scope = scope.child()
    checked = []
    for clause in given:
        match clause:
            case nodes.IfClause():
                checked.append(ir.Clause(clause.span, "if", condition(scope, clause.condition)))
                scope = narrowed(scope, clause.condition, True)
            case nodes.ForClause():
                source = items(scope, clause.source)
                slot = scope.bind(clause.name, item_type(source))
                checked.append(ir.Clause(clause.span, "for", source, slot, clause.name.text))
            case nodes.LetClause():
                value = infer(scope, clause.value)
                slot = scope.bind(clause.name, value.type)
                checked.append(ir.Clause(clause.span, "let", value, slot, clause.name.text))
            case _:
                assert_never(clause)
    return scope, tuple(checked)


def local(scope: Scope, name: str) -> Binding | None:
    binding = scope.locals.get(name)
    return None if binding and binding.fallback and scope.lookup(name) else binding


def _word_hint(type: t.Type) -> t.Type | None:
    return type if isinstance(t.present(type), t.EnumType | t.Choice | t.DesignType) else None


def _name(scope: Scope, node: nodes.Name, hint: t.Type | None) -> ir.Expr:
    name, span = node.text, node.span
    if isinstance(hint, t.Choice) and name in hint.words:
        scope.note_use((hint.option, name), node)
        return ir.Const(span, hint, name)
    binding = local(scope, name)
    if isinstance(hint, t.EnumType) and name in hint.members:
        rival = binding or scope.lookup(name)
        if not (
            isinstance(rival, Binding | model.Place | model.Option)
            and t.present(rival.type) is hint
        ):
            return enum_member(scope, node, hint.members[name])
    if binding:
        scope.body.read.add(binding.slot)
        scope.checker.symbols.use(binding.symbol, span, type=binding.type)
        if binding.unnarrowed and isinstance(binding.type, t.Kind):
            read = ir.Local(span, binding.unnarrowed, binding.slot)
            return primitive(span, binding.type, "assumed", read, raw(span, binding.type))
        return ir.Local(span, binding.unnarrowed or binding.type, binding.slot)
    meaning = scope.lookup(name)
    members = scope.enum_members(name)
    if members and (isinstance(meaning, model.Routine | model.Tag) or scope.has_own_member(name)):
        meaning = None
    if meaning is not None:
        return _declared(scope, node, meaning)
    if len(members) == 1:
        scope.checker.used.add(members[0].enum)
        return enum_member(scope, node, members[0])
    if members:
        message = f"`{name}` is a member of {' and '.join(m.enum.name for m in members)}"
        return scope.error("ambiguous", message, span, f"write `{members[0].enum}.{name}`")
    if name == "players":
        return ir.Players(span, t.ListType(t.PLAYER))
    if name == "letters":
        return ir.Const(span, t.ListType(t.TEXT), tuple(ascii_lowercase))
    if isinstance(hint, t.Choice):
        message = f"`{name}` is not one of this option's values: {hint}"
        found = Diagnostic("unknown-name", message, span, did_you_mean(name, hint.words))
        scope.checker.report_unknown((hint, name), found)
        return unknown(span)
    return unknown_name(scope, node)


def enum_member(scope: Scope, name: nodes.Name, member: t.Member) -> ir.Expr:
    scope.note_use((member.enum, member.name), name)
    return ir.Const(name.span, member.enum, member)


def _declared(scope: Scope, node: nodes.Name, meaning: Meaning) -> ir.Expr:
    span = node.span
    if meaning is BROKEN:
        return unknown(span)
    scope.note_use(meaning, node)
    scope.checker.used.add(meaning)
    match meaning:
        case model.Var() | model.Zone():
            return attributes.place(scope, span, None, meaning)
        case model.Option():
            scope.checker.resolve(meaning, span)
            return ir.Setting(span, meaning.type, meaning)
        case model.Def() | model.Routine():
            return calls.pure_call(scope, nodes.Call(span, node, ()), None)
        case t.EnumType():
            return ir.Const(span, t.ListType(meaning), tuple(meaning.members.values()))
        case Seat():
            return seat(span, meaning.number)
        case t.Kind():
            fix = f"`every({meaning})` lists its pieces, and `{meaning}(...)` is a design for one"
        case t.RecordType() | model.Tag():
            fix = ""
        case _:
            assert_never(meaning)
    message = f"`{node.text}` is {describe(meaning)}, not a value"
    return scope.error("wrong-sort", message, span, fix)


def seat(span: Span, number: int) -> ir.Expr:
    everyone = ir.Players(span, t.ListType(t.PLAYER))
    return primitive(span, t.PLAYER, "item", everyone, ir.Const(span, t.INT, number))


def _string(scope: Scope, node: nodes.String, hint: t.Type | None) -> ir.Expr:
    span, plain = node.span, node.plain
    if plain is not None and isinstance(hint, t.DesignType):
        card = scope.card(plain, node)
        return ir.CardDesign(span, t.DesignType(card.kind), card) if card else unknown(span)
    if plain is not None:
        if card := scope.checker.rules.cards.get(plain):  # it may be compared with a card's name
            scope.note_use(card, node, Role.MENTION)
        return ir.Const(span, t.TEXT, plain)
    parts = [
        ir.Const(span, t.TEXT, part) if isinstance(part, str) else shown(infer(scope, part))
        for part in node.parts
    ]
    return primitive(span, t.TEXT, "phrase", *parts)


def shown(expr: ir.Expr) -> ir.Expr:
    """An indexed zone is shown as its zones; anything else as it is."""
    expr = unnarrowed(expr)
    if isinstance(expr.type, t.FamilyType):
        return primitive(expr.span, t.ListType(t.ZoneType(expr.type.item)), "values", expr)
    return expr


def _index(scope: Scope, node: nodes.Index) -> ir.Expr:
    target = unwrapped(infer(scope, node.target))
    if target.type is t.ERROR:  # it may be a list or a map, so any index may be right
        infer(scope, node.index)
        return unknown(node.span)
    if isinstance(target.type, t.Keyed):
        key = operators.comparable(scope, node.index, target.type.key)
        is_family = isinstance(target.type, t.FamilyType)
        item = t.ZoneType(target.type.item) if is_family else target.type.item
        return primitive(node.span, item, "entry", target, key)
    if t.listed(target.type) is None:
        message = f"{quoted(target.span)} is {article(target.type)}, which has no items to index"
        return scope.error("wrong-type", message, target.span)
    values = as_list(scope, target)
    return primitive(node.span, item_type(values), "item", values, expect(scope, node.index, t.INT))


def _map(scope: Scope, node: nodes.MapOf | nodes.MapComprehension, hint: t.Type | None) -> ir.Expr:
    span = node.span
    key_hint, value_hint = (hint.key, hint.item) if isinstance(hint, t.MapType) else (None, None)
    pairs: ir.Expr
    if isinstance(node, nodes.MapOf):
        key_type, keys = unified(scope, [hinted(scope, k, key_hint) for k, _ in node.entries])
        item, values = unified(scope, [hinted(scope, v, value_hint) for _, v in node.entries])
        pairs = ir.MakeList(span, t.VOID, tuple(map(pair, keys, map(nested, values))))
    else:
        inner, checked = clauses(scope.within(node), node.clauses)
        key, value = hinted(inner, node.key, key_hint), hinted(inner, node.value, value_hint)
        key_type, item = key.type, value.type
        pairs = ir.Loop(span, t.VOID, "list", checked, pair(key, nested(value)))
    return primitive(span, t.MapType(key_type, item), "map", pairs)


def _loop_slots(clauses: tuple[ir.Clause, ...]) -> list[int]:
    return [clause.slot for clause in clauses if clause.word == "for"]


def pair(first: ir.Expr, second: ir.Expr) -> ir.Expr:
    return ir.MakeList(first.span, t.VOID, (first, second))
