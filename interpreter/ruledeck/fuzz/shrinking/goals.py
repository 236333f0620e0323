"""Finds the counts that a failure may depend on, such as an empty hand or a high score.

A slice follows the pieces that were there, and cannot tell of those that were not. So a game may
also be given one goal: to bring a number or a zone's size, which the failing rule or the variant
reads, to what it was before the last action.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from attrs import Factory, evolve, frozen

from ruledeck.engine import Inspector, Piece
from ruledeck.fuzz.common.setups import Target
from ruledeck.fuzz.shrinking.examples import Example
from ruledeck.fuzz.shrinking.histories import Action, History
from ruledeck.fuzz.shrinking.steps import Signature
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis import usage
from ruledeck.testing.coverage import contains

_HELPED_FACTOR = 2.0
_HARMED_FACTOR = 0.25
_MOST_WEIGHT = 16.0


@frozen(eq=False)
class Goal:
    """`seat` is None for one of the game's own. `weights` has what was learned of each action.

    The game's last `held` actions wait until it is met.
    """

    name: str
    seat: int | None
    wanted: int
    is_rising: bool
    weights: dict[Signature, float] = Factory(dict)
    held: int = 1

    def before(self, actions: Sequence[Action], example: Example) -> Goal:
        """The goal that these last actions wait for, less what they themselves add to the count.

        An effect that lasts one turn is wasted if it is played before the count is there.
        """

        def count(moves: int) -> int:
            counts = _counts(Inspector(example.states[moves]), {self.name})
            return counts.get((self.name, self.seat), 0)

        added = sum(count(action.end) - count(action.start) for action in actions[:-1])
        return evolve(self, wanted=self.wanted - added, held=max(1, len(actions)))

    def distance(self, inspector: Inspector, seats: Mapping[int, int]) -> int:
        """0 once the count has got that far."""
        seat = None if self.seat is None else seats[self.seat]
        count = _counts(inspector, {self.name}).get((self.name, seat), self.wanted)
        return max(0, self.wanted - count if self.is_rising else count - self.wanted)

    def learn(self, action: Signature, gain: int) -> None:
        if gain:
            factor = _HELPED_FACTOR if gain > 0 else _HARMED_FACTOR
            weight = self.weights.get(action, 1) * factor
            self.weights[action] = min(max(weight, 1 / _MOST_WEIGHT), _MOST_WEIGHT)


def goals_of(history: History, target: Target) -> list[Goal]:
    """One for each such count that has changed since the start."""
    states = history.example.states
    names = set(places_read(history, target))
    first = _counts(Inspector(states[0]), names)
    last = _counts(Inspector(states[history.actions[-1].start]), names)
    return [
        Goal(name, seat, count, is_rising=count > first[name, seat])
        for (name, seat), count in last.items()
        if count != first.get((name, seat), count)
    ]


def places_read(history: History, target: Target) -> Iterator[str]:
    """By the failing rule and the variant's rules, and by the defs that those call."""
    rules, span = target.rules, history.example.failure.span
    everything: list[model.Rule] = [*rules.invariants, *rules.routines, *rules.hooks, *rules.defs]
    pending = [rule for rule in everything if span and contains(rule.span, span)]
    pending += target.focus.own
    seen = set(pending)
    while pending:
        for node in usage.own_nodes(pending.pop()):
            if isinstance(node, ir.Read):
                yield node.var.name
            elif isinstance(node, ir.ZoneOf):
                yield node.zone.name
            elif isinstance(node, ir.CallDef) and node.definition not in seen:
                seen.add(node.definition)
                pending.append(node.definition)


def _counts(inspector: Inspector, names: set[str]) -> dict[tuple[str, int | None], int]:
    """The parts of an indexed zone are added up."""
    counts: dict[tuple[str, int | None], int] = {}
    for holder, declared, _, value in inspector.places(names):
        count = len(value) if type(value) is tuple else value
        if type(count) is int and not isinstance(holder, Piece):
            key = declared.name, holder.seat if holder else None
            counts[key] = counts.get(key, 0) + count
    return counts
