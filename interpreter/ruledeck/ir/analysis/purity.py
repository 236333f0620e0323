"""Finds which defs read the game's state and which call themselves.

Options, printed values and zone indexes are worked out before there is a game, so they must be
stateless. The engine also keeps the values of stateless defs, and counts the depth of the others.
"""

from __future__ import annotations

from collections.abc import Iterator

from ruledeck.ir import builtins, model
from ruledeck.ir import nodes as ir

_LONG_CHAIN = 8  # calls within calls
_STATEFUL_NODES = (ir.Read, ir.Every, ir.Bearers, ir.MovesOf, ir.Legal, ir.Allowed)


def reads_state(node: ir.Node) -> bool:
    """Whether this node itself does, leaving aside its children."""
    if isinstance(node, ir.Primitive):
        return builtins.has(node, builtins.READS_STATE)
    if isinstance(node, ir.CallDef):
        return not node.definition.stateless
    return isinstance(node, _STATEFUL_NODES)


def nodes_of(definition: model.Def) -> Iterator[ir.Node]:
    amended = (part for hook in definition.hooks for part in (hook.guard, hook.value))
    return ir.walk(definition.value, *amended)


def variables_read(rules: model.Rules, *roots: ir.Node | None) -> set[model.Place]:
    """Every variable whose value could matter to these expressions."""
    found: set[model.Place] = set()
    seen = {kind.shown for kind in rules.kinds if kind.shown}
    seen |= {record.shown for record in rules.records if record.shown}
    pending = [ir.walk(*roots), *map(nodes_of, seen)]
    while pending:
        for node in pending.pop():
            is_aims = isinstance(node, ir.Primitive) and node.name in ("aims", "aimed_at")
            if is_aims or isinstance(node, ir.MovesOf | ir.Legal | ir.Allowed):
                return set(rules.places)
            if isinstance(node, ir.Read):
                found.add(node.var)
            elif isinstance(node, ir.CallDef) and node.definition not in seen:
                seen.add(node.definition)
                pending.append(nodes_of(node.definition))
    return found


def classify(rules: model.Rules) -> None:
    defs = rules.defs
    callers: dict[model.Def, set[model.Def]] = {definition: set() for definition in defs}
    pending = []
    for definition in defs:
        definition.stateless = True
    for definition in defs:
        is_stateful = any(hook.bearer for hook in definition.hooks)
        for node in nodes_of(definition):
            if isinstance(node, ir.CallDef):
                callers.setdefault(node.definition, set()).add(definition)
            else:
                is_stateful = is_stateful or reads_state(node)
        if is_stateful:
            pending.append(definition)
    while pending:
        definition = pending.pop()
        if definition.stateless:
            definition.stateless = False
            pending += callers[definition]
    for definition in defs:
        definition.recursive = definition in _ancestors(definition, callers)
    above = set(defs)
    for _ in range(_LONG_CHAIN):
        above = {caller for definition in above for caller in callers[definition]}
    for definition in above:
        definition.nests_deeply = True


def _ancestors(start: model.Def, callers: dict[model.Def, set[model.Def]]) -> set[model.Def]:
    found: set[model.Def] = set()
    pending = list(callers[start])
    while pending:
        if (definition := pending.pop()) not in found:
            found.add(definition)
            pending += callers[definition]
    return found
