"""Checks `x.field`: declared fields first, then those that every piece, zone or move has."""

from __future__ import annotations

from collections.abc import Hashable

from ruledeck.check.bodies.inference import expressions
from ruledeck.check.bodies.inference.convert import (
    as_list,
    item_type,
    primitive,
    raw,
    unnarrowed,
    unwrapped,
)
from ruledeck.check.load.layers import BROKEN, Meaning, player_key, player_names
from ruledeck.check.scope import Scope, article, unknown
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Diagnostic, Span, did_you_mean, nearest
from ruledeck.source.text import quoted
from ruledeck.syntax import nodes

_AS_FUNCTION = {"count": "count", "length": "count", "size": "count", "empty": "empty"}
_FIELDS_OF_PLAIN_TYPES: dict[t.Type, dict[str, t.Type]] = {
    t.PLAYER: {"name": t.TEXT, "seat": t.INT},
    t.TARGET: {"name": t.TEXT},
    t.ABILITY: {"has_targets": t.BOOL, "targets_players": t.BOOL, "targets_pieces": t.BOOL},
}


def place(
    scope: Scope, span: Span, holder: ir.Expr | None, declared: model.Var | model.Zone
) -> ir.Expr:
    scope.checker.resolve(declared, span)
    scope.checker.used.add(declared)
    if isinstance(declared, model.Var):
        return ir.Read(span, declared.type, holder, declared)
    return ir.ZoneOf(span, declared.type, holder, declared)


def attribute(scope: Scope, node: nodes.Attribute) -> ir.Expr:
    name, span = node.name.text, node.span
    if isinstance(node.target, nodes.Name) and node.target.text not in scope.locals:
        owner = scope.lookup(node.target.text)
        if isinstance(owner, t.EnumType):
            scope.note_use(owner, node.target)
            scope.checker.symbols.dots.append((node.name.span, owner))
            return _enum_member(scope, node, owner)
        is_member = scope.enum_members(node.target.text)
        if isinstance(owner, model.Routine) and owner.word == "phase" and not is_member:
            scope.note_use(owner, node.target)
            added = scope.lookup(name)
            if isinstance(added, model.Var) and added.phase == owner.name:
                scope.note_use(added, node.name)
                return place(scope, span, None, added)
            return scope.checker.phase_variables[owner](node)
    target = unwrapped(expressions.infer(scope, node.target))
    scope.checker.symbols.dots.append((node.name.span, target.type))
    declared = unwrapped(unnarrowed(target))
    if name in _declared_fields(scope, declared.type) or name not in _declared_fields(
        scope, target.type
    ):
        target = declared
    if target.type in (t.ERROR, t.NEVER):
        return unknown(span)
    member: Meaning | model.Field | None
    if target.type is t.PLAYER:
        member = scope.lookup(player_key(name))
    else:
        member = _declared_fields(scope, target.type).get(name)
    scope.note_use(member, node.name)
    if isinstance(member, model.Var | model.Zone):
        return place(scope, span, target, member)
    if isinstance(member, model.Field):
        return ir.FieldOf(span, member.type, target, member)
    if isinstance(target.type, t.EnumType) and (field := target.type.fields.get(name)):
        scope.note_use(field, node.name)
        return ir.CallDef(span, field.returns, field, (target,))
    if isinstance(target.type, t.MoveType) and (action := target.type.action):
        scope.checker.resolve(action, span)
        for index, parameter in enumerate(action.parameters):
            if parameter.name == name:
                scope.checker.used.add(parameter)
                scope.note_use(parameter, node.name)
                return primitive(span, parameter.type, "argument", target, raw(span, index))
    if name in ("top", "bottom") and t.listed(target.type):
        items = as_list(scope, target)
        return primitive(span, item_type(items), f".{name}", items)
    built_in = built_in_fields(scope.checker.rules, target.type)
    if name in built_in:
        if name != "name":  # players and moves have one too
            scope.body.pieces.add(target.type)
        prefix = "zone" if isinstance(target.type, t.ZoneType) else ""
        return primitive(span, built_in[name], f"{prefix}.{name}", target)
    return _missing(scope, node, target)


def _enum_member(scope: Scope, node: nodes.Attribute, enum: t.EnumType) -> ir.Expr:
    name = node.name.text
    if name not in enum.members:
        fix = did_you_mean(name, enum.members)
        found = Diagnostic("unknown-field", f"{enum} has no member `{name}`", node.name.span, fix)
        scope.checker.report_shared(name, found)
        return unknown(node.span)
    scope.checker.used.add(enum)
    scope.note_use((enum, name), node.name)
    return ir.Const(node.span, enum, enum.members[name])


def _declared_fields(scope: Scope, type: t.Type) -> dict[str, model.Field | model.Var | model.Zone]:
    match type:
        case t.Kind():
            return scope.kind_members(type)
        case t.RecordType():
            return dict(type.fields)
        case t.DesignType(t.Kind() as kind):
            return dict(scope.printed_fields(kind))
    return {}


def built_in_fields(rules: model.Rules, type: t.Type) -> dict[str, t.Type]:
    piece = rules.piece
    match type:
        case t.Kind() | t.Variable():
            return {
                "name": t.TEXT,
                "text": t.TEXT,
                "design": t.DesignType(type),
                "zone": t.ZoneType(piece),
                "owner": t.Optional(t.PLAYER),
                "holder": t.Optional(piece),
                "exists": t.BOOL,
            }
        case t.DesignType():
            return {"name": t.TEXT, "text": t.TEXT}
        case t.ZoneType():
            return {"owner": t.Optional(t.PLAYER)}
        case t.MoveType():
            return {"name": t.TEXT, "actor": t.PLAYER}
    return _FIELDS_OF_PLAIN_TYPES.get(type, {})


def _missing(scope: Scope, node: nodes.Attribute, target: ir.Expr) -> ir.Expr:
    name, type, text = node.name.text, target.type, quoted(target.span)[1:-1]
    if scope.checker.incomplete or scope.lookup(player_key(name)) is BROKEN:
        return unknown(node.span)
    known = [*_declared_fields(scope, type), *built_in_fields(scope.checker.rules, type)]
    if type is t.PLAYER:
        known += player_names(scope.declared())
    if isinstance(type, t.EnumType):
        known += type.fields
    if t.listed(type):
        known += ["top", "bottom"]
    kind = type.item if isinstance(type, t.DesignType) else type
    below = [k for k in scope.checker.rules.kinds if name in k.own and kind in k.lineage()[:-1]]
    cause: Hashable = None
    if below:
        fix = f"test `is {below[0]}` first, or write `({text} as {below[0]}).{name}`"
    elif name in _AS_FUNCTION and t.listed(type):
        fix = f"write `{_AS_FUNCTION[name]}({text})`"
    elif type is t.TARGET:
        fix = f"it may be a player or a piece: test `{text} is Player`, or its kind, first"
    elif isinstance(type, t.MoveType):
        fix = f"to read an action's parameter, test `{text} is ACTION` first"
    elif (item := t.listed(type)) and _has_field(scope, item, name):
        fix = f"each item has its own: write `[x.{name} for x in {text}]`, or use a `for` loop"
    elif type is t.PLAYER and not player_names(scope.declared()) and not nearest(name, known):
        fix = cause = "declare a player's variables and zones under `each player:`"
    else:
        fix = did_you_mean(name, known) or (f"it has {', '.join(known)}" if known else "")
    message = f"`{text}` is {article(type)}, which has no `{name}`"
    found = Diagnostic("unknown-field", message, node.name.span, fix)
    # A wrong use is a mistake each time, but a missing field is one however often it is read.
    scope.checker.report_unknown(cause or (found if below else (f".{name}", fix)), found)
    return unknown(node.span)


def _has_field(scope: Scope, type: t.Type, name: str) -> bool:
    is_players = type is t.PLAYER and scope.lookup(player_key(name)) is not None
    return (
        is_players
        or name in _declared_fields(scope, type)
        or name in built_in_fields(scope.checker.rules, type)
    )
