"""Checks an expression: resolves its names, infers its type and gives the checked node.

`hint` is the type that the expression's place wants. It only settles what a word or a quoted name
means (an option's value, an enum member, a card); `expect` is what enforces a type.
"""

from __future__ import annotations

from fractions import Fraction

from ruledeck.check.bodies import attributes, builtins, calls, operators
from ruledeck.check.bodies.convert import (
    as_list,
    fit,
    item_type,
    primitive,
    raw,
    unassumed,
    unified,
    unwrapped,
)
from ruledeck.check.bodies.narrowing import narrowed
from ruledeck.check.load.modules import module_hint
from ruledeck.check.scope import BROKEN, Binding, Scope, Seat, article, describe, unknown
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Diagnostic, Span, did_you_mean
from ruledeck.source.text import quoted
from ruledeck.syntax import nodes
from ruledeck.syntax.forms import STATEMENT_FORMS

_HABITS = {
    "True": "true", "False": "false", "None": "none", "null": "none", "nil": "none",
    "self": "this", "len": "count", "length": "count", "size": "count", "print": "say",
    "yes": "true", "no": "false", "range": "1..n",
}  # fmt: skip
_OUT_OF_PLACE = {
    "me": "`me` is the player of an action; elsewhere, pass the player as a parameter",
    "this": "`this` is the piece, inside a `card` or `kind`",
    "it": "`it` is the value so far, inside a `modify`",
    "result": "`result` is the returned value, inside an `after` hook",
    "pass": "write `nothing` to do nothing, or declare `action pass`",
}


def expect(scope: Scope, node: nodes.Expr, wanted: t.Type, place: str = "this") -> ir.Expr:
    return fit(scope, infer(scope, node, wanted), wanted, place)


def condition(scope: Scope, node: nodes.Expr) -> ir.Expr:
    return expect(scope, node, t.BOOL)


def items(scope: Scope, node: nodes.Expr, hint: t.Type | None = None) -> ir.Expr:
    return as_list(scope, infer(scope, node, hint and t.ListType(hint)))


def closed(scope: Scope, node: nodes.Expr, wanted: t.Type | None, role: str = "") -> ir.Expr:
    """An expression outside any rule. With a `role`, it must not read the game's state."""
    inner = scope.fresh()
    body = expect(inner, node, wanted) if wanted else infer(inner, node)
    expr = ir.Closed(body.span, body.type, body, inner.body.size) if inner.body.size else body
    if role:
        scope.checker.constants.append((role, expr))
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
            kinds = {bool: t.BOOL, int: t.INT, Fraction: t.NUMBER}
            return ir.Const(span, kinds.get(type(value), t.NONE), value)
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
            return ir.MakeList(span, t.ListType(shared), tuple(values))
        case nodes.Comprehension():
            if node.key:
                message = "`by` belongs in `highest`, `lowest` or `sorted`"
                return scope.error("misplaced", message, node.key.span)
            inner, checked = clauses(scope, node.clauses)
            item = hinted(inner, node.item, hint and t.listed(hint))
            return ir.Loop(span, t.ListType(item.type), "list", checked, item)
        case nodes.MapOf() | nodes.MapComprehension():
            return _map(scope, node, hint and t.present(hint))
        case nodes.DeckFile():
            return scope.error("misplaced", "`from` reads a deck list for an option only", span)
    return effect_in_expression(scope, span, quoted(span))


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
        if isinstance(clause, nodes.IfClause):
            checked.append(ir.Clause(clause.span, "if", condition(scope, clause.condition)))
            scope = narrowed(scope, clause.condition, True)
        elif isinstance(clause, nodes.ForClause):
            source = items(scope, clause.source)
            slot = scope.bind(clause.name.text, item_type(source))
            checked.append(ir.Clause(clause.span, "for", source, slot, clause.name.text))
        else:
            value = infer(scope, clause.value)
            slot = scope.bind(clause.name.text, value.type)
            checked.append(ir.Clause(clause.span, "let", value, slot, clause.name.text))
    return scope, tuple(checked)


def local(scope: Scope, name: str) -> Binding | None:
    binding = scope.locals.get(name)
    return None if binding and binding.fallback and scope.lookup(name) else binding


def _word_hint(type: t.Type) -> t.Type | None:
    return type if isinstance(t.present(type), t.EnumType | t.Choice | t.DesignType) else None


def _name(scope: Scope, node: nodes.Name, hint: t.Type | None) -> ir.Expr:
    name, span = node.text, node.span
    if isinstance(hint, t.Choice) and name in hint.words:
        return ir.Const(span, hint, name)
    binding = local(scope, name)
    if isinstance(hint, t.EnumType) and name in hint.members:
        rival = binding or scope.lookup(name)
        if t.present(getattr(rival, "type", t.VOID)) is not hint:
            return ir.Const(span, hint, hint.members[name])
    if binding:
        scope.body.read.add(binding.slot)
        if binding.certain and isinstance(binding.type, t.Kind):
            read = ir.Local(span, binding.certain, binding.slot)
            return primitive(span, binding.type, "assumed", read, raw(span, binding.type))
        return ir.Local(span, binding.certain or binding.type, binding.slot)
    meaning = scope.lookup(name)
    members = scope.checker.members.get(name, [])
    if meaning is not None and not (members and isinstance(meaning, model.Routine | model.Tag)):
        return _declared(scope, node, meaning)
    if len(members) == 1:
        scope.checker.used.add(members[0].enum)
        return ir.Const(span, members[0].enum, members[0])
    if members:
        message = f"`{name}` is a member of {' and '.join(m.enum.name for m in members)}"
        return scope.error("ambiguous", message, span, f"write `{members[0].enum}.{name}`")
    if name == "players":
        return ir.Players(span, t.ListType(t.PLAYER))
    if name == "letters":
        return ir.Const(span, t.ListType(t.TEXT), tuple("abcdefghijklmnopqrstuvwxyz"))
    if isinstance(hint, t.Choice):
        message = f"`{name}` is not one of this option's values: {hint}"
        return scope.error("unknown-name", message, span, did_you_mean(name, hint.words))
    return unknown_name(scope, node)


def unknown_name(
    scope: Scope, node: nodes.Name, last_resort: str = "", is_call: bool = False
) -> ir.Expr:
    name, player, library = node.text, scope.player(), module_hint(node.text)
    functions = [*builtins.FUNCTIONS, *calls.EFFECTS]
    if name in functions:
        message = f"`{name}` needs its arguments, in brackets"
        return scope.error("wrong-arguments", message, node.span)
    if is_call and name in STATEMENT_FORMS:
        message = f"`{name}` is not a function, so it takes no brackets"
        fix = f"it is written like `{STATEMENT_FORMS[name]}`"
        return scope.error("wrong-sort", message, node.span, fix)
    if name in _HABITS:
        fix = f"write `{_HABITS[name]}`"
    elif scope.lookup(f".{name}"):
        fix = f"each player has their own: write `{player or 'p'}.{name}`"
    elif name in ("me", "player", "you") and player:
        fix = f"the player here is called `{player}`"
    elif name in ("C", "D", "E", "F") and scope.body.is_test:
        fix = "a test has the fewest players, unless it begins like `players A, B, C`"
    elif name in ("A", "B") and not scope.body.is_test:
        fix = f"only a test names the seats; write `players[{'AB'.index(name)}]`"
    else:
        declared = [word for word in scope.declared() if not word.startswith(".")]
        known = [*scope.locals, *declared, *scope.checker.members, *functions, "players"]
        fix = _OUT_OF_PLACE.get(name) or library or did_you_mean(name, known)
    message = f"nothing here is called `{name}`"
    # One `use` or declaration mends every call, but a local name belongs to its own rule.
    is_shared = is_call or (fix and fix == did_you_mean(name, scope.declared()))
    cause = library if fix == library != "" else name if is_shared else (name, *_rule_at(node))
    scope.checker.missing(cause, Diagnostic("unknown-name", message, node.span, fix or last_resort))
    return unknown(node.span)


def _rule_at(node: nodes.Name) -> tuple[str, int]:
    """The file and first line of the declaration that holds this name."""
    source, line = node.span.source, node.span.line
    while line > 1 and source.line(line)[:1] in ("", " ", "\t", "#"):
        line -= 1
    return source.name, line


def tag_fix(scope: Scope, name: str) -> str:
    near = did_you_mean(name, scope.declared(model.Tag))
    return near or module_hint(name) or f"declare it with `tag {name}`"


def _declared(scope: Scope, node: nodes.Name, meaning: object) -> ir.Expr:
    span = node.span
    scope.checker.used.add(meaning)
    match meaning:
        case model.Place():
            return attributes.place(scope, span, None, meaning)
        case model.Option():
            scope.checker.resolve(meaning, span)
            return ir.Setting(span, meaning.type, meaning)
        case model.Def() | model.Routine():
            return calls.pure_call(scope, nodes.Call(span, node, ()), None)
        case t.EnumType():
            return ir.Const(span, t.ListType(meaning), tuple(meaning.members.values()))
        case Seat(number):
            return seat(span, number)
    if meaning is BROKEN:
        return unknown(span)
    fix = ""
    if isinstance(meaning, t.Kind):
        fix = f"`every({meaning})` lists its pieces, and `{meaning}(...)` is a design for one"
    return scope.error(
        "wrong-sort", f"`{node.text}` is {describe(meaning)}, not a value", span, fix
    )


def seat(span: Span, number: int) -> ir.Expr:
    everyone = ir.Players(span, t.ListType(t.PLAYER))
    return primitive(span, t.PLAYER, "item", everyone, ir.Const(span, t.INT, number))


def _string(scope: Scope, node: nodes.String, hint: t.Type | None) -> ir.Expr:
    span, plain = node.span, node.plain
    if plain is not None and isinstance(hint, t.DesignType):
        card = scope.card(plain, span)
        return ir.CardDesign(span, t.DesignType(card.kind), card) if card else unknown(span)
    if plain is not None:
        return ir.Const(span, t.TEXT, plain)
    parts = [
        ir.Const(span, t.TEXT, part) if isinstance(part, str) else shown(infer(scope, part))
        for part in node.parts
    ]
    return primitive(span, t.TEXT, "phrase", *parts)


def shown(expr: ir.Expr) -> ir.Expr:
    """An indexed zone is shown as its zones; anything else as it is."""
    expr = unassumed(expr)
    if isinstance(expr.type, t.FamilyType):
        return primitive(expr.span, t.ListType(t.ZoneType(expr.type.item)), "values", expr)
    return expr


def _index(scope: Scope, node: nodes.Index) -> ir.Expr:
    target = unwrapped(infer(scope, node.target))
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
        pairs = ir.MakeList(span, t.VOID, tuple(map(pair, keys, values)))
    else:
        inner, checked = clauses(scope, node.clauses)
        key, value = hinted(inner, node.key, key_hint), hinted(inner, node.value, value_hint)
        key_type, item = key.type, value.type
        pairs = ir.Loop(span, t.VOID, "list", checked, pair(key, value))
    return primitive(span, t.MapType(key_type, item), "map", pairs)


def pair(first: ir.Expr, second: ir.Expr) -> ir.Expr:
    return ir.MakeList(first.span, t.VOID, (first, second))
