"""Checks what gives a value by changing the game or asking a player: calls, choices and chance.

Each becomes a statement that leaves its value in a slot, which is why expressions never pause.
"""

from __future__ import annotations

from ruledeck.check.bodies import simultaneous
from ruledeck.check.bodies.inference import calls, expressions
from ruledeck.check.bodies.inference.convert import (
    by_name_fix,
    fit,
    item_type,
    unnarrowed,
    unwrapped,
)
from ruledeck.check.load.layers import player_names
from ruledeck.check.scope import Scope, article, is_piece, unknown
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Span
from ruledeck.source.text import quoted
from ruledeck.syntax import nodes

_PLAYERS = t.ListType(t.PLAYER)

Lowered = tuple[list[ir.Statement], ir.Expr]


def is_effect(scope: Scope, node: nodes.Expr) -> bool:
    if isinstance(node, nodes.Name):
        is_routine = isinstance(scope.lookup(node.text), model.Routine)
        return is_routine and node.text not in scope.locals
    if isinstance(node, nodes.Call):
        meaning = calls.callee(scope, node.name.text)
        return isinstance(meaning, model.Routine) if meaning else node.name.text in calls.EFFECTS
    return isinstance(node, nodes.Offer | nodes.Create | nodes.Proceed)


def right_side(scope: Scope, node: nodes.Expr, hint: t.Type | None) -> Lowered:
    """The statements that must run first, and the value."""
    is_word = isinstance(node, nodes.Name) and scope.enum_members(node.text)
    if is_word or not is_effect(scope, node):
        return [], expressions.infer(scope, node, hint)
    statements, value = effect(scope, node)
    if value.type is t.VOID:
        fix = "to give one, declare it with `-> Type` and `return` it"
        return [], scope.error("no-value", f"{quoted(node.span)} gives no value", node.span, fix)
    return statements, value


def effect(scope: Scope, node: nodes.Expr) -> Lowered:
    into = scope.slot()
    found: tuple[ir.Statement, t.Type] | None
    match node:
        case nodes.Offer():
            asked = unwrapped(expressions.infer(scope, node.player, t.PLAYER))
            is_together = asked.type == _PLAYERS
            player = asked if is_together else fit(scope, asked, t.PLAYER)
            prompt = expressions.infer(scope, node.prompt) if node.prompt else None
            selectors = calls.selectors(scope, node.selectors)
            offer = ir.Offer(
                node.span, player, prompt, selectors, node.only_pick, node.secret, into
            )
            if is_together:
                return simultaneous.lowered(scope, offer)
            found = offer, t.MOVE
        case nodes.Create():
            found = _create(scope, node, into)
        case nodes.Proceed():
            found = _proceed(scope, node, into)
        case _:
            assert isinstance(node, nodes.Name | nodes.Call)
            call = calls.as_call(node)
            check = _call if calls.callee(scope, call.name.text) or node is call.name else _built_in
            found = check(scope, call, into)
    if found is None:
        return [], unknown(node.span)
    return [found[0]], ir.Local(node.span, found[1], into)


def _call(scope: Scope, call: nodes.Call, into: int) -> tuple[ir.Statement, t.Type] | None:
    routine = calls.procedure(scope, call)
    if routine is None:
        return None
    values, result = calls.arguments(scope, call, routine.parameters, routine.returns)
    return ir.Call(call.span, routine, values, None if result is t.VOID else into), result


def _built_in(scope: Scope, call: nodes.Call, into: int) -> tuple[ir.Statement, t.Type] | None:
    signature = calls.EFFECTS[call.name.text]
    if call.name.text == "roll" and len(call.arguments) > 1:
        return _roll(scope, call, into)
    if signature is None:
        return _choose(scope, call, into)
    values, result = calls.built_in_arguments(scope, call, signature)
    return ir.Effect(call.span, call.name.text, values, into), result


def _choose(scope: Scope, call: nodes.Call, into: int) -> tuple[ir.Statement, t.Type] | None:
    required = ["player", "prompt", "items"]
    given = calls.match_arguments(scope, call, [*required, "skip", "secret"], required)
    if given is None:
        return None
    player = expressions.expect(scope, given["player"], t.PLAYER)
    prompt = expressions.expect(scope, given["prompt"], t.TEXT)
    items = expressions.choices(scope, given["items"])
    skip = expressions.expect(scope, given["skip"], t.TEXT) if "skip" in given else None
    secret: ir.Expr = ir.Const(call.span, t.BOOL, False)
    if "secret" in given:
        secret = expressions.condition(scope, given["secret"])
    result = t.optional(item_type(items)) if skip else item_type(items)
    return ir.Choose(call.span, player, prompt, items, skip, secret, into), result


def _roll(scope: Scope, call: nodes.Call, into: int) -> tuple[ir.Statement, t.Type] | None:
    given = calls.match_arguments(scope, call, ["sides", "seen_by"], ["sides"])
    if given is None:
        return None
    arguments = [expressions.expect(scope, given["sides"], t.INT, "`sides`")]
    if "seen_by" in given:
        arguments.append(viewers(scope, given["seen_by"], call.span))
    return ir.Effect(call.span, "roll", tuple(arguments), into), t.INT


def viewers(scope: Scope, node: nodes.Expr | None, span: Span) -> ir.Expr:
    if node is None:
        return ir.Players(span, _PLAYERS)
    seats = unwrapped(expressions.infer(scope, node))
    if seats.type is t.PLAYER:
        return ir.MakeList(seats.span, _PLAYERS, (seats,))
    return fit(scope, seats, _PLAYERS)


def _create(scope: Scope, node: nodes.Create, into: int) -> tuple[ir.Statement, t.Type] | None:
    written = node.design
    if isinstance(written, nodes.Name) and isinstance(scope.lookup(written.text), t.Kind):
        written = calls.as_call(written)
    design = unwrapped(expressions.infer(scope, written, t.DesignType(t.ERROR)))
    if not isinstance(design.type, t.DesignType):
        design = fit(scope, design, t.DesignType(scope.checker.rules.piece), "`create`")
    kind = design.type.item if isinstance(design.type, t.DesignType) else t.ERROR
    zone = destination(scope, node.zone, kind, design.span)
    return ir.Effect(node.span, "create", (design, zone), into), kind


def destination(scope: Scope, node: nodes.Expr, kind: t.Type, piece: Span) -> ir.Expr:
    """A zone that could hold a piece of this kind. Whether it can is tested at run time."""
    zone = zone_of(scope, node)
    held = zone.type.item if isinstance(zone.type, t.ZoneType) else t.ERROR
    both_known = isinstance(held, t.Kind) and isinstance(kind, t.Kind)
    if both_known and not (t.fits(kind, held) or t.fits(held, kind)):
        message = f"{quoted(zone.span)} holds {held} pieces, and this is {article(kind)}"
        scope.error("wrong-type", message, piece)
    return zone


def zone_of(scope: Scope, node: nodes.Expr) -> ir.Expr:
    zone = unwrapped(expressions.infer(scope, node))
    if isinstance(zone.type, t.ZoneType) or zone.type is t.ERROR:
        return zone
    message = f"{quoted(zone.span)} is {article(zone.type)}, but this needs a zone"
    fix = "say which, in square brackets" if isinstance(zone.type, t.FamilyType) else ""
    zones = player_names(scope.declared(model.Zone))
    if zone.type is t.PLAYER and zones:
        fix = f"name one of their zones, as in `{node.span.text}.{zones[0]}`"
    return scope.error("wrong-type", message, zone.span, fix)


def pieces(scope: Scope, node: nodes.Expr) -> tuple[ir.Expr, t.Type]:
    """A piece or a list of pieces, and their kind."""
    value = unwrapped(unnarrowed(expressions.infer(scope, node)))
    kind = t.present(t.listed(value.type) or value.type)
    scope.body.pieces.add(kind)
    if not is_piece(kind):
        message = f"{quoted(node.span)} is {article(value.type)}, but this needs pieces"
        fix = "`create` makes a piece from a design" if isinstance(kind, t.DesignType) else ""
        if kind is t.TEXT:
            fix = by_name_fix(scope, node.span.text)
        return scope.error("wrong-type", message, node.span, fix), t.ERROR
    if t.listed(value.type):
        return fit(scope, value, t.ListType(kind)), kind
    return value, kind


def _proceed(scope: Scope, node: nodes.Proceed, into: int) -> tuple[ir.Statement, t.Type] | None:
    routine = scope.body.replaces
    if routine is None:
        scope.error("misplaced", "`proceed` belongs in an `instead of` hook", node.span)
        return None
    values = None
    if node.arguments is not None and (node.arguments or not routine.parameters):
        call = nodes.Call(node.span, nodes.Name(node.span, "proceed"), node.arguments)
        me = [ir.Local(node.span, t.PLAYER, 0)] if routine.word == "action" else []
        written, _ = calls.arguments(scope, call, routine.parameters[len(me) :])
        values = (*me, *written)
    return ir.Proceed(node.span, values, into), routine.returns
