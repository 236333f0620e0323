"""Checks a card's ability, written in a cell or in the card, as an action of its own.

Its parameters are `me`, `this` and its targets. So the engine lists, tests and performs its moves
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
        scope.checker.report(error.diagnostics)
        return unknown(written.span)
    if node.tags:
        fix = "give the tag to the action that uses it"
        scope.error("misplaced", "an ability is never offered, so it has no tag", node.span, fix)
    for parameter in node.parameters:
        if parameter.type and not parameter.source:
            name = parameter.name.text
            message = f"the target `{name}` must say what it is chosen from"
            scope.error("bad-parameter", message, parameter.span, f"write `{name} in` a list")
    action = model.Routine(f"{card.name}.{field}", node.span, word="action", is_ability=True)
    action.removed = card.removed
    scope.checker.rules.routines.append(action)
    DefinitionChecker(Entry(node, scope, ()), node, action, this=card.kind).check_body()
    text = written.text if isinstance(written, nodes.Cell) else written.span.text
    return ir.Const(node.span, t.ABILITY, model.Ability(action, " ".join(text.split())))
