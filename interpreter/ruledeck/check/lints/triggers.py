"""Finds the `whenever` rules that, once they fire, must fire for ever.

Such a rule only talks, or sets variables that the condition of no `whenever` reads. So nothing
that runs while the game settles can make its condition false.
"""

from __future__ import annotations

from collections.abc import Iterator

from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis import usage


def endless(rules: model.Rules) -> Iterator[model.Hook]:
    triggers = [hook for hook in rules.hooks if hook.target is None]
    suspects = [hook for hook in triggers if not hook.fired and _only_sets_variables(hook.body)]
    if not suspects:
        return
    conditions = _condition_nodes(triggers)
    if any(isinstance(node, ir.Legal) for node in conditions):  # it can read anything
        return
    read = {node.var for node in conditions if isinstance(node, ir.Read)}
    for hook in suspects:
        written = {node.var for node in ir.walk(*hook.body) if isinstance(node, ir.SetVar)}
        if not written & read:
            yield hook


def _only_sets_variables(body: ir.Block) -> bool:
    return all(
        isinstance(node, ir.SetVar | ir.SetLocal | ir.If | ir.For)
        or (isinstance(node, ir.Effect) and node.name == "say")
        for node in ir.walk(*body)
        if isinstance(node, ir.Statement)
    )


def _condition_nodes(triggers: list[model.Hook]) -> list[ir.Node]:
    """Those of the conditions, and of every rule that they use."""
    own = [node for hook in triggers for node in ir.walk(hook.guard, *hook.clauses)]
    used = usage.needed_by(map(usage.rule_used_by, own))
    return own + [node for rule in used for node in usage.own_nodes(rule)]
