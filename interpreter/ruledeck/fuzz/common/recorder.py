"""The tracer that a run plays under: coverage, probes, and what a variant's values come to."""

from __future__ import annotations

from copy import copy

from ruledeck.engine import Function, Prober
from ruledeck.fuzz.focus.distances import Probes
from ruledeck.ir import model
from ruledeck.testing.coverage import Points, Recorder, has_effect, is_stateless


class SearchRecorder(Recorder, Prober):
    """`own` has the points in a variant's files.

    `outcomes` gains each such def or hook on a value as it runs, with whether it had an effect and
    any whole number that it gave.
    """

    def __init__(self, rules: model.Rules, points: Points, probes: Probes) -> None:
        super().__init__(points)
        self.probes = probes.in_rules
        self.readings = []
        self._ignored: frozenset[int] = frozenset()
        self.outcomes: set[tuple[int, bool, int | None]] = set()
        self.own = frozenset(
            number
            for number, point in enumerate(points.all)
            if rules.origins.get(point.span.source.name) == "variant"
        )

    def ignoring(self, points: frozenset[int]) -> SearchRecorder:
        """One that shares these counts, but lets the hooks on values at these points be inlined."""
        other = copy(self)
        other._ignored = points
        other.cuts_retries = False  # it could not tell this one of a cut
        return other

    def watches(self, rule: model.Def | model.Hook) -> bool:
        return super().watches(rule) and self.points.numbers[rule] not in self._ignored

    def watches_order(self) -> bool:
        """So the order of `fresh` depends on what has been optimised, and must not be relied on."""
        return False

    def reset(self) -> None:
        super().reset()
        self.forget_values()

    def forget_values(self) -> None:
        self.readings.clear()
        self.outcomes.clear()

    def function(self, rule: model.Def | model.Hook, function: Function) -> Function:
        counted = super().function(rule, function)
        number, add = self.points.numbers[rule], self.outcomes.add
        if number not in self.own or is_stateless(rule):
            return counted

        def noted(*arguments: object) -> object:
            value = counted(*arguments)
            add((number, has_effect(rule, arguments, value), value if type(value) is int else None))
            return value

        return noted
