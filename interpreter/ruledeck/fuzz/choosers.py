"""Ways to play a game like a failing one, when its moves no longer fit as they stand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from random import Random
from typing import Any

from ruledeck.check import ir, model
from ruledeck.engine.state import TIME_OUT, State
from ruledeck.engine.values import Skip, is_move
from ruledeck.fuzz.examples import Chooser, Step, sign

_WEIGHED = 48


@lru_cache(maxsize=256)
def _effort(action: model.Routine) -> int:
    is_decline = any(tag.name == "Decline" for tag in action.tags)
    return -1 if is_decline else sum(1 for _ in ir.walk(*action.body)) + len(action.parameters)


def idle(state: State) -> int:
    """The move that is likely to change least: a skip, or the action with the shortest rule."""
    answers = state.options
    if type(answers[-1]) is Skip:
        return len(answers) - 1
    efforts = [_effort(answer[0]) if is_move(answer) else 0 for answer in answers]
    return efforts.index(min(efforts))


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


def hurrying(steps: Sequence[Step]) -> Chooser:
    """Each of these moves as soon as it is legal, whatever their order."""
    left = list(steps)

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


def names_in(value: Any) -> Iterator[str]:
    if type(value) is tuple:
        for part in value:
            yield from names_in(part)
    else:
        yield value


def imitating(steps: Sequence[Step], random: Random) -> Chooser:
    """Random play that favours the last of these moves, and others that name the same things."""
    span = 1 + int(len(steps) ** random.random())
    liked: dict[Any, float] = {}
    for step in steps[-span:]:
        liked[step.sign] = 4.0
        liked |= dict.fromkeys(names_in(step.sign), 3.0)
    last = steps[-1].sign if steps else None
    keenness, idleness = 1 + 2 * random.random(), 30 * random.random() ** 2
    weights: dict[Any, float] = {}

    def weight(answer: Any) -> float:
        named = sign(answer)
        if named not in weights:
            likes = [liked.get(name, 0.4) for name in dict.fromkeys(names_in(named))] or [1.0]
            score = liked.get(named, 1.0) * min(likes) * max(likes) ** 0.5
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
        return random.choices([*indexes, idle(state)], [*odds, idleness])[0]

    return choose
