"""Builds probes that say how near a guard or an invariant is to turning.

A probe follows its condition's own order of evaluation, and gives a reading for each test on the
way: the difference of two numbers that are compared, or else the test's value. So it tells both
how many parts of an `and` held and how far off the next one was (approach level and branch
distance). A reading is a pair of a label and a value, nested in lists to any depth.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from attrs import frozen

from ruledeck.engine import Probe, Probed
from ruledeck.fuzz.focus.dependencies import Focus
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis import usage
from ruledeck.ir.operations import Value

_ORDERINGS = ("<", "<=", ">", ">=")
_EQUALITIES = ("==", "!=")
_DEFS_OPENED = 2  # deep


@frozen
class Probes:
    """`in_rules` are read as a rule or statement starts, and the others between moves."""

    in_rules: dict[Probed, list[Probe]]
    in_focus: list[Probe]
    others: list[Probe]


def probes_of(rules: model.Rules, focus: Focus) -> Probes:
    probes = Probes(defaultdict(list), [], [])
    for rule in focus.own:
        if isinstance(rule, model.Hook):
            _add_guard(probes, rule)
        if isinstance(rule, model.Hook | model.Routine):
            for node in ir.walk(*rule.body):
                if isinstance(node, ir.If | ir.Assert | ir.While) and node.condition:
                    probes.in_rules[node].append(_probe(node.condition, rule.size, rule.size))
    for invariant in rules.invariants:
        test = ir.Loop(invariant.span, t.BOOL, "all", invariant.clauses, invariant.condition)
        is_in_focus = invariant in focus.changed or not focus.changed.isdisjoint(_inputs(invariant))
        if any(isinstance(n, ir.Primitive) and _has_slack(n) for n in ir.walk(invariant.condition)):
            listed = probes.in_focus if is_in_focus else probes.others
            listed.append(_probe(test, 0, invariant.size))
    return probes


def readings(value: Value) -> Iterator[tuple[str, Value]]:
    if value and type(value[0]) is str:
        yield value
    else:
        for part in value or ():
            yield from readings(part)


def _inputs(rule: model.Rule) -> set[model.Rule]:
    defs = usage.needed_by([rule])
    nodes = [node for each in defs for node in usage.own_nodes(each)]
    places = {node.var for node in nodes if isinstance(node, ir.Read)}
    return {*defs, *places, *(node.zone for node in nodes if isinstance(node, ir.ZoneOf))}


def _has_slack(test: ir.Primitive) -> bool:
    return test.name in _ORDERINGS or test.name == "between"


def _add_guard(probes: Probes, hook: model.Hook) -> None:
    span, target = hook.span, hook.target
    condition = hook.guard
    if target is None:
        condition = ir.Loop(span, t.BOOL, "any", hook.clauses, ir.Const(span, t.BOOL, True))
    elif hook.word == "restrict" and hook.value and condition is None:
        condition = hook.value
    if condition is None or hook.bearer:
        return
    if isinstance(target, model.Routine):
        probes.in_rules[target].append(_probe(condition, len(target.parameters), hook.size))
        return
    # A def is called too often to probe, so its guard is tried for each player between moves.
    parameters = target.parameters if target else []
    clauses = [
        ir.Clause(span, "for", ir.Players(span, t.ListType(t.PLAYER)), slot)
        for slot, parameter in enumerate(parameters)
        if parameter.type is t.PLAYER
    ]
    if len(clauses) == len(parameters):
        for_all = ir.Loop(span, t.BOOL, "any", tuple(clauses), condition)
        probes.in_focus.append(_probe(for_all, 0, hook.size))


def _probe(condition: ir.Expr, given: int, size: int) -> Probe:
    return Probe(_distance(condition, "", _DEFS_OPENED), given, size)


def _listed(node: ir.Node, *items: ir.Expr) -> ir.Expr:
    return ir.MakeList(node.span, t.VOID, items)


def _distance(test: ir.Expr, caller: str, depth: int) -> ir.Expr:
    span = test.span
    label = f"{caller}{span}:{span.column}"

    def near(part: ir.Expr) -> ir.Expr:
        return _distance(part, caller, depth)

    def reading(value: ir.Expr, suffix: str = "") -> ir.Expr:
        return _listed(test, ir.Const(span, t.TEXT, label + suffix), value)

    def difference(left: ir.Expr, right: ir.Expr, suffix: str = "") -> ir.Expr:
        return reading(ir.Primitive(span, t.INT, "-", (left, right)), suffix)

    match test:
        case ir.Logic(operator="and" | "or"):
            branches = [near(test.right), _listed(test)]
            then, otherwise = branches if test.operator == "and" else branches[::-1]
            rest = ir.Conditional(span, t.VOID, test.left, then, otherwise)
            return _listed(test, near(test.left), rest)
        case ir.Primitive(name="not"):
            return near(test.arguments[0])
        case ir.Primitive(name="between", arguments=(number, least, most)):
            return _listed(test, difference(number, least), difference(most, number, " most"))
        case ir.Primitive(arguments=(left, right)) if test.name in (*_ORDERINGS, *_EQUALITIES):
            if left.type is t.INT and right.type is t.INT:
                return difference(left, right)
        case ir.Loop(collector="any" | "all"):
            return _over_items(test, caller, depth)
        case ir.CallDef(definition=called) if depth and called.value and not called.hooks:
            body = _distance(called.value, f"{label} ", depth - 1)
            return ir.Closed(span, t.VOID, body, called.size, test.arguments)
    return reading(test)


def _over_items(loop: ir.Loop, caller: str, depth: int) -> ir.Expr:
    """The readings for every item, where a last `if` is taken as part of what is asked."""
    clauses, item = list(loop.clauses), loop.item
    while clauses and clauses[-1].word == "if":
        item = ir.Logic(loop.span, t.BOOL, "and", clauses.pop().value, item)
    return ir.Loop(loop.span, t.VOID, "list", tuple(clauses), _distance(item, caller, depth))
