"""Checks an ability, written in a cell, in a card or as an enum's member, as an action of its own.

Its parameters are `me`, its card and its targets. So the engine lists, tests and performs its moves
as it does any other action's.
"""

from __future__ import annotations

from ruledeck.check.bodies.definitions import DefinitionChecker
from ruledeck.check.declarations.entries import Entry
from ruledeck.check.scope import Scope, unknown
from ruledeck.errors import CheckError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.syntax import nodes, parse_cell


def ability(
    scope: Scope, card: model.Card, field: str, written: nodes.Cell | nodes.Routine
) -> ir.Expr:
    try:
        node = parse_cell(written) if isinstance(written, nodes.Cell) else written
    except CheckError as error:
        scope.checker.report(error.diagnostics[:1])  # a slip in one step may split the rest wrongly
        return unknown(written.span)
    if node.tags:
        fix = "give the tag to the action that uses it"
        scope.error("misplaced", "an ability is never offered, so it has no tag", node.span, fix)
    _require_sources(scope, node.parameters)
    action = model.Routine(f"{card.name}.{field}", node.span, word="action", is_ability=True)
    action.removed = card.removed
    _check(scope, node, action, card.kind)
    text = written.text if isinstance(written, nodes.Cell) else written.span.text
    return _as_value(action, " ".join(text.split()))


def member_ability(scope: Scope, enum: t.EnumType, node: nodes.Routine) -> ir.Expr:
    """Any card may use it, so its first parameter stands for the card in place of `this`."""
    first = next(iter(node.parameters), None)
    if not (first and first.type and not first.source and _is_kind(scope, first.type)):
        message = "an enum's action begins with the piece that uses it"
        fix = f"write it like `action {node.name.text}(card: Card)`"
        return scope.error("bad-parameter", message, (first or node.name).span, fix)
    _require_sources(scope, node.parameters[1:])
    action = model.Routine(f"{enum}.{node.name.text}", node.span, word="action", is_ability=True)
    _check(scope, node, action, None)
    return _as_value(action, node.name.text)


def _is_kind(scope: Scope, written: nodes.TypeName) -> bool:
    type = scope.written_type(written, generic=False)
    return isinstance(type, t.Kind) or type is t.ERROR


def _require_sources(scope: Scope, targets: tuple[nodes.Parameter, ...]) -> None:
    for parameter in targets:
        if parameter.type and not parameter.source:
            name = parameter.name.text
            message = f"the target `{name}` must say what it is chosen from"
            scope.error("bad-parameter", message, parameter.span, f"write `{name} in` a list")


def _check(scope: Scope, node: nodes.Routine, action: model.Routine, this: t.Kind | None) -> None:
    scope.checker.rules.routines.append(action)
    DefinitionChecker(Entry(node, scope, ()), node, action, this).check_body()


def _as_value(action: model.Routine, text: str) -> ir.Expr:
    chosen = (parameter.type for parameter in action.parameters[action.given :])
    sorts = [t.present(type.item if isinstance(type, t.ListType) else type) for type in chosen]
    value = model.Ability(
        action,
        text,
        targets_players=any(sort is t.PLAYER or sort is t.TARGET for sort in sorts),
        targets_pieces=any(isinstance(sort, t.Kind) or sort is t.TARGET for sort in sorts),
    )
    return ir.Const(action.span, t.ABILITY, value)
