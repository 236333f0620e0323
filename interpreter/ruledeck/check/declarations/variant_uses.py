"""Decides a `with variant_uses(a, b):` group, which counts only if a variant has such a name.

A game that has been rearranged keeps its earlier form in such a group, for the variants that lean
on it. The test is of the variants' text, so it is settled before anything is declared, and the
group may hold any amendment.
"""

from __future__ import annotations

from ruledeck.check.load import released
from ruledeck.check.load.layers import Layer, player_key
from ruledeck.check.scope import Scope
from ruledeck.source import did_you_mean
from ruledeck.syntax import nodes

_WORD = "variant_uses"
_Value = nodes.Field | nodes.Var | nodes.Zone | nodes.Def | nodes.Option | nodes.EnumMember


def as_test(group: nodes.WithGroup) -> nodes.Call | None:
    """The group's condition, if it is of this sort."""
    test = group.condition
    return test if isinstance(test, nodes.Call) and test.name.text == _WORD else None


def holds(test: nodes.Call, home: Layer, layers: list[Layer]) -> bool:
    later = layers[layers.index(home) + 1 :]
    return any(
        name in layer.written_names and not _hides(layer, name, home)
        for layer in later
        if layer.origin == "variant"
        for name in (argument.value.span.text for argument in test.arguments)
    )


def _hides(variant: Layer, name: str, home: Layer) -> bool:
    """Whether the variant gives its own meaning to a name that the game has gained."""
    if not released.lacked_everywhere(home, name):
        return False
    own = (node for node in variant.declarations if not isinstance(node, nodes.Replace))
    return any(isinstance(node, _Value) and node.name.text == name for node in nodes.walk(*own))


def check_names(scope: Scope, test: nodes.Call) -> None:
    """A misspelt name would never be found in a variant, and nothing would say so."""
    rules = scope.checker.rules
    members = {
        name: each for kind in rules.kinds for name, each in scope.kind_members(kind).items()
    }
    for argument in test.arguments:
        name = argument.value
        if argument.name or not isinstance(name, nodes.Name):
            message = f"`{_WORD}` takes only names"
            scope.error("wrong-arguments", message, argument.span, f"write `{_WORD}(draw, deck)`")
        elif found := (
            scope.lookup(name.text) or scope.lookup(player_key(name.text)) or members.get(name.text)
        ):
            scope.note_use(found, name)
            scope.checker.used.add(found)
        elif name.text != rules.move.name:
            fix = did_you_mean(name.text, [*scope.declared(), *members])
            scope.error("unknown-name", f"there is no `{name.text}`", name.span, fix)
