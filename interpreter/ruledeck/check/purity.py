"""Finds which defs read the game's state and which call themselves.

Options, printed values and zone indexes are worked out before there is a game, so they must be
stateless. The engine also keeps the values of stateless defs, and counts the depth of the others.
"""

from __future__ import annotations

from collections.abc import Iterator

from ruledeck.check.convert import quoted
from ruledeck.check.scope import Checker
from ruledeck.ir import model
from ruledeck.ir import nodes as ir

STATEFUL_PRIMITIVES = frozenset({
    "contents", "in_zone", "in_family", "located", "usable", "where", "sees", ".zone", ".owner",
    ".holder", ".exists", "zone.owner",
})  # fmt: skip
_STATEFUL_NODES = (ir.Read, ir.Every, ir.Bearers, ir.MovesOf, ir.Legal, ir.Allowed)
# The fixed values that are worked out once the zones are laid out, and so may name one.
_AFTER_LAYOUT = frozenset({"a starting value", "a domain", "how a record is shown"})


def reads_state(node: ir.Node) -> bool:
    """Whether this node itself does, leaving aside its children."""
    if isinstance(node, ir.Primitive):
        return node.name in STATEFUL_PRIMITIVES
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
            if isinstance(node, ir.MovesOf | ir.Legal | ir.Allowed):
                return set(rules.places)
            if isinstance(node, ir.Read):
                found.add(node.var)
            elif isinstance(node, ir.CallDef) and node.definition not in seen:
                seen.add(node.definition)
                pending.append(nodes_of(node.definition))
    return found


def classify(checker: Checker) -> None:
    defs = checker.rules.defs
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


def _ancestors(start: model.Def, callers: dict[model.Def, set[model.Def]]) -> set[model.Def]:
    found: set[model.Def] = set()
    pending = list(callers[start])
    while pending:
        if (definition := pending.pop()) not in found:
            found.add(definition)
            pending += callers[definition]
    return found


def _zone_named(roots: Iterator[ir.Node], seen: set[model.Def]) -> ir.ZoneOf | None:
    """A zone that these nodes name, themselves or through defs that are not yet in `seen`."""
    pending = [roots]
    while pending:
        for node in pending.pop():
            if isinstance(node, ir.ZoneOf):
                seen.clear()  # some of them lead to this zone
                return node
            if isinstance(node, ir.CallDef) and node.definition not in seen:
                seen.add(node.definition)
                pending.append(nodes_of(node.definition))
    return None


def check_constants(checker: Checker) -> None:
    zoneless: set[model.Def] = set()
    for role, expr in checker.constants:
        if node := next(filter(reads_state, ir.walk(expr)), None):
            message = f"{role} is fixed before play, but {quoted(node.span)} changes during it"
            checker.error(
                "not-constant", message, node.span, "use options, `players` and plain values"
            )
        elif role not in _AFTER_LAYOUT and (named := _zone_named(ir.walk(expr), zoneless)):
            message = f"{role} is fixed before there are zones, but it names `{named.zone.name}`"
            fix = "use a word or a number here, and a def that picks the zone from it"
            checker.error("not-constant", message, expr.span, fix)
    checker.constants.clear()
