"""Checks variables and zones: their types, starting values, indexes, domains and visibility."""

from __future__ import annotations

from functools import partial

from ruledeck.check.bodies import statements, variables
from ruledeck.check.bodies.inference import expressions
from ruledeck.check.bodies.inference.convert import as_list, item_type
from ruledeck.check.checker import Fixed
from ruledeck.check.declarations.entries import Entry
from ruledeck.check.scope import Scope
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.syntax import nodes


def prepare(entry: Entry, node: nodes.Var | nodes.Zone, place: model.Place) -> None:
    """Gives the place its written type, or queues the work of inferring one."""
    scope = entry.scope
    for version, home in entry.versions:
        if isinstance(version, nodes.Var) and version.type:
            place.type = home.written_type(version.type, generic=False)
    if isinstance(place, model.Var) and isinstance(node, nodes.Var) and node.bounds:
        place.clamp = model.Def(f"the bounds of {place.name}", node.span)
    if isinstance(place, model.Zone) and isinstance(node, nodes.Zone):
        place.kind = scope.find(node.kind, t.Kind, "kind")
        place.type = t.ZoneType(place.kind or t.ERROR)
        if node.keys:
            scope.checker.pending[place] = partial(_keys, scope, place, node.keys)
    elif place.type is t.ERROR:
        scope.checker.pending[place] = partial(_initial, scope, node, place)


def _keys(scope: Scope, zone: model.Zone, node: nodes.Expr) -> None:
    keys = as_list(scope, expressions.closed(scope, node, None, Fixed.ZONE_INDEX))
    zone.keys, zone.type = keys, t.FamilyType(item_type(keys), zone.kind or t.ERROR)


def _initial(scope: Scope, node: nodes.Var | nodes.Zone, place: model.Place) -> None:
    if node.initial is None:
        return
    scope = variables.holder_scope(scope.fresh(node.span), place)
    if isinstance(place, model.Zone):
        wanted: t.Type = t.ListType(t.DesignType(place.kind or t.ERROR))
        place.initial = expressions.expect(scope, node.initial, wanted, "a zone's start")
    elif place.type is t.ERROR:
        place.initial = expressions.infer(scope, node.initial)
        if (
            isinstance(node, nodes.Var) and node.type is None
        ):  # otherwise its faulty type has been reported
            place.type = statements.variable_type(scope, place.name, place.initial)
    else:
        place.initial = expressions.expect(scope, node.initial, place.type, f"`{place.name}`")
    place.size = scope.body.size
    if not isinstance(place.holder, t.Kind):
        scope.checker.constants.append((Fixed.STARTING_VALUE, place.initial))


def check_place(entry: Entry, node: nodes.Var | nodes.Zone, place: model.Place) -> None:
    scope = entry.scope
    scope.checker.resolve(place)
    if place.initial is None:
        _initial(scope, node, place)
    place.quiet = node.quiet
    if isinstance(place, model.Var) and isinstance(node, nodes.Var) and node.domain:
        place.domain = expressions.closed(scope, node.domain, t.ListType(place.type), Fixed.DOMAIN)
    if isinstance(place, model.Var) and isinstance(node, nodes.Var):
        variables.check_bounds(scope, node, place)
        variables.check_resets(entry, node, place)
    written = node.visibility
    if written is None:
        place.visibility = model.Visibility(None if isinstance(place.holder, t.Kind) else "public")
        return
    test = None
    if written.condition:
        test = expressions.closed(scope, written.condition, t.BOOL, Fixed.VISIBILITY)
    place.visibility = model.Visibility(written.level, test, written.otherwise)
    needs_owner = sorted({"private", "outward"} & {written.level, written.otherwise})
    if place.holder == "game" and needs_owner:
        message = f"`{place.name}` has no owner, so it cannot be {needs_owner[0]}"
        scope.error(
            "misplaced", message, written.span, "put it in `each player:`, or write `hidden`"
        )
