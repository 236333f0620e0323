"""Finds the def or hook through which a secret reached what a player is shown.

The player's moves and view are worked out in both deals of the leak, noting what each rule gives.
"""

from __future__ import annotations

from collections.abc import Callable

from ruledeck.engine import Function, Harness, Inspector, State, Tracer
from ruledeck.ir import model
from ruledeck.ir.operations import Items, Value
from ruledeck.source import Span

Rule = model.Def | model.Hook
Use = tuple[Rule, Items, Value]  # with its arguments, and its value


class Uses(Tracer):
    """Notes the uses of the rules that are written where `is_watched` says."""

    def __init__(self, is_watched: Callable[[Span], bool]) -> None:
        self._is_watched = is_watched
        self._noted: list[Use] = []

    def watches(self, rule: Rule) -> bool:
        return self._is_watched(rule.span)

    def function(self, rule: Rule, function: Function) -> Function:
        def noted(heap: Value, *arguments: Value) -> Value:
            value = function(heap, *arguments)
            self._noted.append((rule, arguments, value))
            return value

        return noted

    def in_showing(self, state: State, seat: int) -> list[Use]:
        self._noted = []
        copy = state.clone()
        Harness(copy).ask_again()
        copy.view(seat)
        return self._noted


def first_to_differ(state: State, uses: Uses, seat: int, deal: int) -> Rule | None:
    """`uses` is the state's tracer. Hooks come first, since a def may only pass hidden cards on."""
    other = Inspector(state).redealt(seat, deal)
    if other is None:
        return None
    ours, theirs = uses.in_showing(state, seat), uses.in_showing(other, seat)
    in_both = set(ours) & set(theirs)
    odd = [
        (isinstance(use[0], model.Def), position, use[0])
        for noted in (ours, theirs)
        for position, use in enumerate(noted)
        if use not in in_both
    ]
    return min(odd, key=lambda each: each[:2])[2] if odd else None
