"""Checks every declaration's body, in two rounds.

The first round records what other rules may need to know of each, such as a def's parameters. The
second checks the bodies; a type that is not written is inferred when something first needs it.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import assert_never

from ruledeck.check.bodies import (
    bots,
    definitions,
    fields,
    hooks,
    options,
    places,
    tests,
    variables,
)
from ruledeck.check.bodies.inference import expressions
from ruledeck.check.bodies.inference.convert import as_list
from ruledeck.check.checker import Fixed
from ruledeck.check.declarations import variant_uses
from ruledeck.check.declarations.entries import Declarations, Entry, title
from ruledeck.check.scope import Scope
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Span
from ruledeck.syntax import nodes

Work = Callable[[], None]


def check_bodies(declarations: Declarations) -> None:
    checker = declarations.checker
    fields.prepare(declarations)
    tests.define_facts(checker.symbols)
    queue: list[tuple[Span, Work]] = []
    for entry in declarations.entries:
        if work := _prepare(declarations, entry):
            queue.append((entry.node.span, work))
    for card in declarations.rules.cards.values():
        queue.append((card.span, partial(fields.check_values, declarations, card)))
    for entry in declarations.entries:
        if isinstance(entry.node, nodes.Waive) and not entry.removed:
            queue.append(
                (entry.node.span, partial(hooks.check_waiver, declarations, entry, entry.node))
            )
    queue += [(rule.span, partial(checker.resolve, rule)) for rule in checker.pending]
    for span, work in queue:
        checker.attempt(work, span)


def _prepare(declarations: Declarations, entry: Entry) -> Work | None:
    """Does the first round for one declaration, and gives the work of the second."""
    node, scope = entry.node, entry.scope
    rule = entry.made[0] if entry.made else None  # None if its name was taken
    work: Work | None = None
    match node:
        case nodes.Option():
            if isinstance(rule, model.Option):
                scope.checker.pending[rule] = partial(options.check_type, scope, node, rule)
                work = partial(options.check_default, entry, node, rule)
        case nodes.Var() | nodes.Zone():
            if isinstance(rule, model.Place):
                places.prepare(entry, node, rule)
                work = partial(places.check_place, entry, node, rule)
        case nodes.Def() | nodes.Routine():
            if isinstance(rule, model.Def | model.Routine):
                # Even a removed action is checked, since other rules may still name it.
                return definitions.DefinitionChecker(entry, node, rule).check_body
        case nodes.Hook() if entry.resets:
            work = partial(variables.check_named_reset, entry, node, entry.resets)
        case nodes.Hook() | nodes.Restrict() | nodes.Waive():
            work = partial(hooks.check_hook, entry, node)
        case nodes.Whenever():
            work = partial(hooks.check_whenever, entry, node)
        case nodes.Invariant():
            work = partial(_invariant, entry, node)
        case nodes.Setup():
            work = partial(_requirement, entry, node)
        case nodes.Show():
            work = partial(_panel, entry, node)
        case nodes.Measure():
            work = partial(tests.check_measure, entry, node)
        case nodes.Bot():
            work = partial(bots.check_bot, entry, node)
        case nodes.Test():
            work = partial(tests.check_test, scope, node)
        case nodes.WithGroup():
            work = partial(_with_condition, entry, node)
        case nodes.Enum():
            if rule:
                work = partial(fields.check_enum, declarations, entry, node)
        case nodes.Players() | nodes.Tag() | nodes.Record() | nodes.Kind():
            pass  # they have no body
        case (
            nodes.Version() | nodes.Use() | nodes.GameHeader() | nodes.VariantHeader()
            | nodes.EachPlayer() | nodes.Field() | nodes.Printed() | nodes.ShownAs()
            | nodes.WhileGroup() | nodes.Card() | nodes.Cards() | nodes.Set() | nodes.Replace()
            | nodes.Extend() | nodes.Remove() | nodes.Changes() | nodes.Broken()
        ):  # fmt: skip
            pass  # never listed in `entries`
        case _:
            assert_never(node)
    return None if entry.removed else work


def _with_condition(entry: Entry, node: nodes.WithGroup) -> None:
    """Each rule in the group checks it again, but there may be none."""
    if test := variant_uses.as_test(node):
        variant_uses.check_names(entry.scope, test)
    else:
        expressions.closed(entry.scope, node.condition, t.BOOL)


def _clauses(
    entry: Entry, node: nodes.Invariant | nodes.Setup
) -> tuple[Scope, tuple[ir.Clause, ...]]:
    """Its own, after those of the `with` groups around it."""
    around = (nodes.IfClause(condition.span, condition) for condition in entry.conditions)
    return expressions.clauses(entry.scope.fresh(node.span), (*around, *node.clauses))


def _invariant(entry: Entry, node: nodes.Invariant) -> None:
    scope, clauses = _clauses(entry, node)
    test = expressions.condition(scope, node.condition)
    invariant = model.Invariant(title(node.name), node.span, clauses, test, scope.body.size)
    entry.made.append(invariant)
    scope.checker.rules.invariants.append(invariant)


def _requirement(entry: Entry, node: nodes.Setup) -> None:
    line = node.requirement
    scope, clauses = _clauses(entry, node)
    reason = expressions.infer(scope, line.reason)
    test = expressions.condition(scope, line.condition)
    for expr in (reason, test, *(clause.value for clause in clauses)):
        scope.checker.constants.append((Fixed.REQUIREMENT, expr))
    label = line.label.text if line.label else ""
    requirement = model.Requirement(label, line.span, clauses, reason, test, scope.body.size)
    entry.made.append(requirement)
    scope.checker.rules.requirements.append(requirement)


def _panel(entry: Entry, node: nodes.Show) -> None:
    scope = entry.scope.fresh(node.span)
    scope.provide("viewer", t.PLAYER)
    value = expressions.shown(expressions.infer(scope, node.value))
    if t.listed(value.type):
        value = as_list(scope, value)
    panel = model.Panel(title(node.title), node.span, value, scope.body.size)
    entry.made.append(panel)
    scope.checker.rules.panels.append(panel)
