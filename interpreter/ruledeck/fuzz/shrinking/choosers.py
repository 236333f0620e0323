"""Ways to play a game like a failing one, when its moves no longer fit as they stand."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from random import Random

from ruledeck.engine import (
    TIME_OUT,
    TIME_OUT_INDEX,
    Inspector,
)
from ruledeck.fuzz.search.policy import apply_hints
from ruledeck.fuzz.shrinking.examples import Chooser, Signature, Step, idle, signature

_MAX_WEIGHED = 48
_LONGEST_ENDING = 30
_ENDING_POWER = 1.5  # of a uniform draw, which makes short endings likelier
_KEEP_SEATS_ODDS = 0.7

# The weights of an imitation.
_FAVOURED = 3.0  # a move or name in the failing game
_UNFAVOURED = 0.4
_FAILING_MOVE_FACTOR = 4
_NOISE = 4  # each weight is multiplied by up to this much
_MIN_SHARPNESS = 0.5  # a power of the weights
_SHARPNESS_RANGE = 1.5
_MAX_IDLE_WEIGHT = 10
_IDLE_POWER = 4  # of a uniform draw, which makes the idle weight mostly small
_HINTS_ODDS = 0.8
_TIME_OUT_ODDS = 0.3


def after(indexes: Sequence[int], then: Chooser) -> Chooser:
    """The moves at these positions, and then those of another chooser."""

    def choose(inspector: Inspector) -> int | None:
        made = inspector.state.moves_made
        return indexes[made] if made < len(indexes) else then(inspector)

    return choose


def action_of(named: Signature) -> Signature:
    """The action in a move's signature, or the whole of any other."""
    return named[0] if type(named) is tuple and named else named


def following(
    steps: Sequence[Step], skips: int, any_seat: bool = False, patience: float = math.inf
) -> Chooser:
    """These moves in order. If one is not legal, the first legal of the next `skips`, or idling.

    It gives up after idling for more than `patience` moves in a row.
    """
    at = waited = 0

    def choose(inspector: Inspector) -> int | None:
        nonlocal at, waited
        seat = inspector.state.player
        for ahead, step in enumerate(steps[at : at + 1 + skips], at):
            if (any_seat or step.seat == seat) and (index := step.find(inspector)) is not None:
                at, waited = ahead + 1, 0
                return index
        waited += 1
        return idle(inspector) if waited <= patience else None

    return choose


class KeyMoves:
    """A guess at the moves that mattered: the last few, and earlier ones with the same cards."""

    def __init__(self, steps: Sequence[Step], random: Random) -> None:
        steps = [step for step in steps[:-1] if not step.is_idle] + list(steps[-1:])
        length = int(min(len(steps), _LONGEST_ENDING) ** random.random() ** _ENDING_POWER)
        self.ending = steps[-1 - length :]
        self.cards = frozenset[str]().union(*(step.cards for step in self.ending))
        earlier = steps[: len(steps) - len(self.ending)]
        self.steps = [*(step for step in earlier if step.cards & self.cards), *self.ending]


def reseated(steps: Sequence[Step], players: int, random: Random) -> Sequence[Step]:
    """The same moves from other seats. With too few seats, those who moved last are kept."""
    seats = list(dict.fromkeys(step.seat for step in reversed(steps)))
    if max(seats, default=0) < players and random.random() < _KEEP_SEATS_ODDS:
        return steps
    taken = dict(zip(seats, random.sample(range(players), players), strict=False))
    return [step._replace(seat=taken[step.seat]) for step in steps if step.seat in taken]


def eager(steps: Sequence[Step]) -> Chooser:
    """Each of these moves as soon as it is legal, whatever their order."""
    left = [step for step in steps if not step.is_idle]

    def choose(inspector: Inspector) -> int:
        rest = idle(inspector)
        signatures = {signature(answer) for answer in inspector.answers}
        signatures.discard(signature(inspector.answers[rest]))
        for at, step in enumerate(left):
            if step.seat == inspector.state.player and step.signature in signatures:
                index = left.pop(at).find(inspector)
                return rest if index is None else index
        return rest

    return choose


def _parts(value: Signature) -> Iterator[str]:
    if isinstance(value, tuple):
        for part in value:
            yield from _parts(part)
    else:
        yield value


def imitating(key_moves: KeyMoves, random: Random) -> Chooser:
    """Random play that favours these moves, and others that name the same things."""
    favoured: dict[Signature, float] = {}
    for step in key_moves.steps:
        favoured[step.signature] = _FAVOURED
        favoured |= dict.fromkeys((*_parts(step.signature), *step.cards), _FAVOURED)
    last = key_moves.steps[-1].signature if key_moves.steps else None
    sharpness = _MIN_SHARPNESS + _SHARPNESS_RANGE * random.random()
    idle_weight = _MAX_IDLE_WEIGHT * random.random() ** _IDLE_POWER
    uses_hints = random.random() < _HINTS_ODDS
    weights: dict[Signature, float] = {}

    def weight(answer: object) -> float:
        named = signature(answer)
        if named not in weights:
            affinities = [favoured.get(name, _UNFAVOURED) for name in _parts(named)] or [1.0]
            score = favoured.get(named, 1.0) * affinities[0] * min(affinities)
            factor = _FAILING_MOVE_FACTOR if named == last else 1
            weights[named] = score**sharpness * factor * _NOISE ** random.random()
        return weights[named]

    def choose(inspector: Inspector) -> int:
        count = len(inspector.answers)
        if TIME_OUT in favoured and inspector.state.clock and random.random() < _TIME_OUT_ODDS:
            return TIME_OUT_INDEX
        if count == 1:
            return 0
        indexes = (
            range(count) if count <= _MAX_WEIGHED else random.sample(range(count), _MAX_WEIGHED)
        )
        odds = [weight(inspector.answers[index]) for index in indexes]
        if uses_hints:
            apply_hints(inspector.hints(), inspector.state, indexes, odds)
        chosen = random.choices([*indexes, None], [*odds, idle_weight])[0]
        return idle(inspector) if chosen is None else chosen

    return choose
