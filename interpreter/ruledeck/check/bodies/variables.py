"""Checks a variable's `clamped to` and `resets after`.

The bounds become a def that every assignment goes through. A reset after a rule becomes an `after`
hook. One on leaving a zone is left to the engine, so that it needs no hook on `move`.
"""

from __future__ import annotations

from functools import partial

from ruledeck.check.bodies.inference import expressions
from ruledeck.check.bodies.inference.convert import primitive
from ruledeck.check.declarations.entries import Entry
from ruledeck.check.load.layers import player_key
from ruledeck.check.scope import Scope, article
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis.purity import reads_state
from ruledeck.source import Span, did_you_mean
from ruledeck.syntax import nodes

_LAST = 1_000_000  # a reset's priority, so that the author's `after` hooks still see the value


def holder_scope(scope: Scope, place: model.Place) -> Scope:
    """The scope with the place's holder in slot 0, which is empty for the game's own places."""
    if isinstance(place.holder, t.Kind):
        scope.provide("this", place.holder)
    elif place.holder == "player":
        scope.provide("me", t.PLAYER)
    else:
        scope.slot()
    return scope


def clamped(var: model.Var, holder: ir.Expr | None, value: ir.Expr) -> ir.Expr:
    if var.clamp is None:
        return value
    holder = holder or ir.Const(value.span, t.NONE, None)
    return ir.CallDef(value.span, var.type, var.clamp, (holder, value))


def check_bounds(scope: Scope, node: nodes.Var, var: model.Var) -> None:
    clamp, span = var.clamp, node.span
    if not (clamp and node.bounds):
        return
    scope = holder_scope(scope.fresh(span), var)
    given = ir.Local(span, var.type, scope.slot())
    clamp.parameters = [
        model.Parameter("holder", span, t.VOID),
        model.Parameter("it", span, var.type),
    ]
    clamp.returns = var.type
    if isinstance(var.type, t.MapType):
        key = ir.Local(span, var.type.key, scope.provide("key", var.type.key))
        item = _between(scope, primitive(span, var.type.item, "entry", given, key), node.bounds)
        keys = ir.Clause(
            span, "for", primitive(span, t.ListType(key.type), "keys", given), key.slot
        )
        pairs = ir.Loop(span, t.VOID, "list", (keys,), expressions.pair(key, item))
        clamp.value = primitive(span, var.type, "map", pairs)
    else:
        clamp.value = _between(scope, given, node.bounds)
    clamp.size = scope.body.size
    scope.checker.last_steps.append(partial(_clamp_start, var, clamp))


def _clamp_start(var: model.Var, clamp: model.Def) -> None:
    """Only if the bounds are fixed, since another variable may have no value yet."""
    if var.initial and not any(map(reads_state, ir.walk(clamp.value))):
        var.initial = clamped(var, ir.Local(var.span, t.VOID, 0), var.initial)


def _between(scope: Scope, number: ir.Expr, bounds: tuple[nodes.Expr, nodes.Expr]) -> ir.Expr:
    span, type = number.span, number.type
    if type not in (t.INT, t.NUMBER, t.ERROR):
        message = f"only a number, or a map to numbers, can be clamped, not {article(type)}"
        return scope.error("wrong-type", message, span)
    least, most = (expressions.expect(scope, bound, type, "a bound") for bound in bounds)
    return primitive(span, type, "max_of", least, primitive(span, type, "min_of", number, most))


def check_resets(entry: Entry, node: nodes.Var, var: model.Var) -> None:
    scope = entry.scope
    for moment in node.resets:
        if moment.zone:
            _reset_on_leaving(scope, var, moment.name, moment.zone)
        elif not moment.label and (rule := _rule_named(scope, moment.name)):
            reset_after(entry, rule, var, node.span)


def check_named_reset(entry: Entry, node: nodes.Hook, var: model.Var) -> None:
    """It has an entry of its own, which is checked after its variable's."""
    rule = _rule_named(entry.scope, node.targets[0].name)
    if rule and node.label and var.initial:
        hook = reset_after(entry, rule, var, node.span)
        hook.name = node.label.text
        hook.order = node.priority, entry.position
        entry.made.append(hook)


def _rule_named(scope: Scope, name: nodes.Name) -> model.Routine | None:
    return scope.find(name, model.Routine, "phase, procedure or action")


def reset_after(entry: Entry, rule: model.Routine, var: model.Var, span: Span) -> model.Hook:
    """Adds the hook that gives the variable its starting value again, for every holder."""
    rules = entry.scope.checker.rules
    assert var.initial
    slot = len(rule.parameters) + model.HOOK_SLOTS
    holders: ir.Expr | None = None
    holder: ir.Expr = ir.Const(span, t.NONE, None)
    if isinstance(var.holder, t.Kind):
        holders, holder = (
            ir.Every(span, t.ListType(var.holder), var.holder),
            ir.Local(span, var.holder, slot),
        )
        if var.holder not in rules.counted:
            rules.counted.append(var.holder)
    elif var.holder == "player":
        holders, holder = ir.Players(span, t.ListType(t.PLAYER)), ir.Local(span, t.PLAYER, slot)
    start = clamped(var, holder, ir.Closed(span, var.type, var.initial, var.size, (holder,)))
    step: ir.Statement = ir.SetVar(span, holder if holders else None, var, start)
    if holders:
        step = ir.For(span, slot, holders, None, (step,), cursor=slot + 1)
    hook = model.Hook("", span, "after", rule, (_LAST, entry.position), body=(step,))
    hook.size = slot + ir.FOR_SLOTS
    rule.hooks.append(hook)
    rules.hooks.append(hook)
    return hook


def _reset_on_leaving(scope: Scope, var: model.Var, who: nodes.Name, where: nodes.Name) -> None:
    zones = _zones_named(scope, where)
    if who.text == "this" and isinstance(var.holder, t.Kind):
        var.resets_as_holder_leaves += zones
    elif who.text == "it" and isinstance(t.present(var.type), t.Kind):
        var.resets_as_value_leaves += zones
    elif var.type is not t.ERROR:
        fix = "write `this` for a variable of a kind, or `it` for one that holds a piece"
        scope.error("wrong-sort", f"`{who.text}` is not a piece here", who.span, fix)


def _zones_named(scope: Scope, name: nodes.Name) -> tuple[model.Zone, ...]:
    """The game's, the players' or any kind's."""
    rules = scope.checker.rules
    declared = [place for place in rules.places if isinstance(place, model.Zone)]
    in_reach = scope.lookup(name.text), scope.lookup(player_key(name.text))
    of_kinds = [scope.kind_members(kind).get(name.text) for kind in (rules.piece, *rules.kinds)]
    zones = tuple(zone for zone in declared if zone in in_reach or zone in of_kinds)
    if zones:
        scope.note_use(zones[0], name)
    else:
        fix = did_you_mean(name.text, [zone.name for zone in declared])
        scope.error("unknown-name", f"there is no zone called `{name.text}`", name.span, fix)
    return zones
