"""Ways to play a game like a failing one, when its moves no longer fit as they stand."""

from __future__ import annotations

import math
from collections.abc import Sequence, Set
from random import Random

from ruledeck.engine import Inspector, is_move
from ruledeck.fuzz.shrinking.steps import Chooser, Signature, Step, cards_in, idle, signature


def after(indexes: Sequence[int], then: Chooser) -> Chooser:
    """The moves at these positions, and then those of another chooser."""

    def choose(inspector: Inspector) -> int | None:
        made = inspector.state.moves_made
        return indexes[made] if made < len(indexes) else then(inspector)

    return choose


def action_of(named: Signature) -> Signature:
    """The action in a move's signature, or the whole of any other."""
    return named[0] if type(named) is tuple and named else named


def arguments_of(named: Signature) -> tuple[Signature, ...]:
    """The arguments in a move's signature, or the whole of any other."""
    return named[1:] if type(named) is tuple else (named,)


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


def likeness(one: Signature, other: Signature) -> float:
    """1 for each equal part, and some of that for a number that is near."""
    if isinstance(one, tuple) and isinstance(other, tuple):
        return sum(map(likeness, one, other))
    if isinstance(one, str) and isinstance(other, str) and one.isdecimal() and other.isdecimal():
        return 1 / (1 + abs(int(one) - int(other)))
    return one == other


def most_alike(inspector: Inspector, step: Step, cards: Set[str], random: Random) -> int | None:
    """Of the moves of this step's action that name all these cards, the most like it."""
    alike = [
        (likeness(signature(answer), step.signature), random.random(), index)
        for index, answer in enumerate(inspector.answers)
        if is_move(answer)
        and answer[0].name == action_of(step.signature)
        and cards <= cards_in(inspector, answer)
    ]
    return max(alike)[-1] if alike else None
