"""The tracer that a run plays under: coverage, probes, and what a variant's values come to."""

from __future__ import annotations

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
        self.outcomes: set[tuple[int, bool, int | None]] = set()
        self.own = frozenset(
            number
            for number, point in enumerate(points.all)
            if rules.origins.get(point.span.source.name) == "variant"
        )

    def watches(self, rule: model.Def | model.Hook) -> bool:
        """What reads no state has nothing more to report once it has run."""
        if not super().watches(rule):
            return False
        return not (is_stateless(rule) and self.points.numbers[rule] in self.ever)

    def wants_only_first_use(self, hook: model.Hook) -> bool:
        """With a variant, hits are taken afresh at each move, to see what ran together."""
        return not self.own and not is_stateless(hook)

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
