"""Ways to play a game like a failing one, when its moves no longer fit as they stand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from ruledeck.engine.state import TIME_OUT, State
from ruledeck.fuzz.examples import Chooser, Step, idle, sign
from ruledeck.fuzz.policy import advise

_WEIGHED = 48
_LONGEST_ENDING = 30


def after(indexes: Sequence[int], then: Chooser) -> Chooser:
    """The moves at these positions, and then those of another chooser."""
    return lambda s: indexes[s.moves_made] if s.moves_made < len(indexes) else then(s)


def sort_of(named: Any) -> Any:
    """The action in a move's sign, or the whole of any other."""
    return named[0] if type(named) is tuple and named else named


def following(steps: Sequence[Step], skips: int, any_seat: bool = False) -> Chooser:
    """These moves in order. If one is not legal, the first legal of the next `skips`, or idling."""
    at = 0

    def choose(state: State) -> int:
        nonlocal at
        for ahead, step in enumerate(steps[at : at + 1 + skips], at):
            if (any_seat or step.seat == state.player) and (index := step.find(state)) is not None:
                at = ahead + 1
                return index
        return idle(state)

    return choose


class Gist:
    """A guess at the moves that mattered: the last few, and earlier ones with the same cards."""

    def __init__(self, steps: Sequence[Step], random: Random) -> None:
        steps = [step for step in steps[:-1] if not step.is_idle] + list(steps[-1:])
        self.ending = steps[-1 - int(min(len(steps), _LONGEST_ENDING) ** random.random() ** 1.5) :]
        self.cards = frozenset[str]().union(*(step.cards for step in self.ending))
        earlier = steps[: len(steps) - len(self.ending)]
        self.steps = [*(step for step in earlier if step.cards & self.cards), *self.ending]


def reseated(steps: Sequence[Step], players: int, random: Random) -> Sequence[Step]:
    """The same moves from other seats. With too few seats, those who moved last are kept."""
    seats = list(dict.fromkeys(step.seat for step in reversed(steps)))
    if max(seats, default=0) < players and random.random() < 0.7:
        return steps
    taken = dict(zip(seats, random.sample(range(players), players), strict=False))
    return [step._replace(seat=taken[step.seat]) for step in steps if step.seat in taken]


def hurrying(steps: Sequence[Step]) -> Chooser:
    """Each of these moves as soon as it is legal, whatever their order."""
    left = [step for step in steps if not step.is_idle]

    def choose(state: State) -> int:
        rest = idle(state)
        signs = {sign(answer) for answer in state.options}
        signs.discard(sign(state.options[rest]))
        for at, step in enumerate(left):
            if step.seat == state.player and step.sign in signs:
                index = left.pop(at).find(state)
                return rest if index is None else index
        return rest

    return choose


def _parts(value: Any) -> Iterator[str]:
    if type(value) is tuple:
        for part in value:
            yield from _parts(part)
    else:
        yield value


def imitating(gist: Gist, random: Random) -> Chooser:
    """Random play that favours these moves, and others that name the same things."""
    liked: dict[Any, float] = {}
    for step in gist.steps:
        liked[step.sign] = 3.0
        liked |= dict.fromkeys((*_parts(step.sign), *step.cards), 3.0)
    last = gist.steps[-1].sign if gist.steps else None
    keenness, idleness = 0.5 + 1.5 * random.random(), 10 * random.random() ** 4
    heeds_hints = random.random() < 0.8
    weights: dict[Any, float] = {}

    def weight(answer: Any) -> float:
        named = sign(answer)
        if named not in weights:
            likes = [liked.get(name, 0.4) for name in _parts(named)] or [1.0]
            score = liked.get(named, 1.0) * likes[0] * min(likes)
            weights[named] = score**keenness * (4 if named == last else 1) * 4 ** random.random()
        return weights[named]

    def choose(state: State) -> int:
        count = len(state.options)
        if TIME_OUT in liked and state.clock and random.random() < 0.3:
            return -1
        if count == 1:
            return 0
        indexes = range(count) if count <= _WEIGHED else random.sample(range(count), _WEIGHED)
        odds = [weight(state.options[index]) for index in indexes]
        if heeds_hints:
            advise(state, indexes, odds)
        chosen = random.choices([*indexes, None], [*odds, idleness])[0]
        return idle(state) if chosen is None else chosen

    return choose
