"""Finds which rules play can reach at all, and which only the tests use."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from attrs import fields

from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t

# The prelude's names that the tools read. An old saved game has its own prelude, with fewer.
WORDING_DEFS = ("price_text", "effect_text", "goal_text", "glossary")
ASKED_DEFS = ("caption", "standing", "interest", "appeal", *WORDING_DEFS)
_ASKED = (*ASKED_DEFS, "Decline", "Repeatable")


def answers_hint(rules: model.Rules, name: str) -> bool:
    """Whether the rules say anything of this def of the prelude, by `modify` or by `replace`."""
    definition = rules.prelude[name]
    assert isinstance(definition, model.Def)
    is_replaced = rules.origins.get(definition.span.source.name) != "library"
    return is_replaced or bool(definition.hooks)


def own_nodes(rule: model.Rule) -> Iterator[ir.Node]:
    """Every expression and statement written in this rule, leaving aside the hooks on it."""
    return ir.walk(*_roots(rule))


def _roots(
    holder: model.Rule | model.Parameter | model.Step | model.Visibility | model.Preference,
) -> Iterator[ir.Node]:
    for field in fields(type(holder)):
        value = getattr(holder, field.name)
        items = value.values() if isinstance(value, dict) else value
        for item in items if isinstance(value, tuple | list | dict) else (value,):
            if isinstance(item, ir.Node):
                yield item
            elif isinstance(
                item, model.Parameter | model.Step | model.Visibility | model.Preference
            ):
                yield from _roots(item)


def in_play(rules: model.Rules, tools: bool = True) -> set[model.Rule]:
    """All that some game might run or read, under any options.

    Without `tools`, it leaves out what serves only invariants, measures, panels, bots and advice.
    """
    types: list[t.Kind | t.RecordType] = [*rules.kinds, *rules.records]
    members = [member for kind in rules.kinds for member in kind.own.values()]
    members += [field for record in rules.records for field in record.fields.values()]
    watchers: list[model.Rule | None] = [*rules.invariants, *rules.panels, *rules.measures]
    watchers += [rules.prelude[name] for name in _ASKED if name in rules.prelude]
    watchers += rules.bots.values()
    watchers += [type.shown for type in types]
    implicit: list[model.Rule | None] = [rules.prelude.get("hook_order")]
    implicit += [place.clamp for place in rules.places if isinstance(place, model.Var)]
    return needed_by([
        rules.play, rules.move, *rules.options.values(), *rules.requirements, *rules.places,
        *(card for card in rules.cards.values() if not card.removed), *members, *implicit,
        *(hook for hook in rules.hooks if hook.target is None),
        *(watchers if tools else ()),
    ])  # fmt: skip


def only_in_tests(rules: model.Rules) -> set[model.Rule]:
    return needed_by(rules.tests) - in_play(rules) - set(rules.tests)


def needed_by(roots: Iterable[model.Rule | None]) -> set[model.Rule]:
    found: set[model.Rule] = set()
    pending = list(roots)
    while pending:
        rule = pending.pop()
        if rule is None or rule in found:
            continue
        found.add(rule)
        if isinstance(rule, model.Callable):
            pending += rule.hooks
        pending += filter(None, map(rule_used_by, own_nodes(rule)))
    return found


def rule_used_by(node: ir.Node) -> model.Rule | None:
    if isinstance(node, ir.CallDef):
        return node.definition
    if isinstance(node, ir.Call | ir.Cost | ir.Allowed):
        return node.routine
    if isinstance(node, ir.Selector):
        return node.action
    if isinstance(node, ir.Const) and isinstance(node.value, model.Ability):
        return node.value.action
    return None
