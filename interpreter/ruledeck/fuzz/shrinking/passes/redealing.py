"""A pass that deals away the cards for whose sake a seat was asked, and declined."""

from __future__ import annotations

from random import Random

from attrs import evolve

from ruledeck.engine import Inspector, Outcome, Piece, is_move
from ruledeck.fuzz.common import deals
from ruledeck.fuzz.shrinking import choosers
from ruledeck.fuzz.shrinking.dealing import dealt_positions
from ruledeck.fuzz.shrinking.examples import Example
from ruledeck.fuzz.shrinking.passes.state import ShrinkState

_TRIES = 4  # for each question
_NEW_DEALS = 5  # in one try, since a card that comes in may be offered too
_SKIPS = 2


def deal_away(shrink: ShrinkState) -> None:
    """The latest question first, so that a gain leaves the earlier ones where they are."""
    for at in reversed(range(len(shrink.best.steps))):
        for _ in range(_TRIES):
            steps = shrink.best.steps
            if shrink.is_exhausted() or at >= len(steps) or not steps[at].is_idle:
                break
            if example := _without_question(shrink, at):
                shrink.take(example)


def _without_question(shrink: ShrinkState, at: int) -> Example | None:
    best, random = shrink.best, shrink.random
    opening, steps = list(best.opening), [*best.steps[:at], *best.steps[at + 1 :]]
    later = best.draws(steps)[len(opening) :]
    asked = Inspector(best.states[at])
    burial = _Burial(dealt_positions(opening, best.states[0]), random)
    offered = _offered(asked)

    def choose(inspector: Inspector) -> int | None:
        state = inspector.state
        is_same_turn = (state.moves_made, state.player) == (at, asked.state.player)
        if is_same_turn and inspector.question is asked.question:
            offered.extend(_offered(inspector))
        return None if offered else follow(inspector)

    for _ in range(_NEW_DEALS):
        if not burial.bury(opening, offered):
            break
        offered.clear()
        follow = choosers.following(steps, _SKIPS)
        start = evolve(best.start, chance=(*opening, *later))
        drawn: list[Outcome] = []
        played = shrink.reproducer.attempt(start, choose, len(steps), drawn=drawn)
        if played is not None:
            return shrink.reproducer.example(start, played)
        opening = drawn[: len(opening)]
    return None


def _offered(inspector: Inspector) -> list[Piece]:
    """The first piece in each answer."""
    parts = (answer[2:] if is_move(answer) else [answer] for answer in inspector.answers)
    firsts = (next((part for part in each if type(part) is Piece), None) for each in parts)
    return [piece for piece in dict.fromkeys(firsts) if piece]


class _Burial:
    """Puts cards among those that are not dealt, in one of two ways.

    A swap leaves every other card in its place, which suits a deal of so many cards to each seat.
    A slide leaves the others in their order, which suits one that goes on until it finds a card.
    """

    def __init__(self, dealt: list[tuple[int, int]], random: Random) -> None:
        self._dealt = set(dealt)
        self._random = random
        self._slides = bool(random.getrandbits(1))
        self._unwanted: set[str] = set()

    def bury(self, opening: list[Outcome], pieces: list[Piece]) -> bool:
        """Says whether it has changed any shuffle."""
        self._unwanted.update(piece.design.name for piece in pieces)
        addresses, is_changed = {piece.at for piece in pieces}, False
        for number, draw in enumerate(opening):
            positions = range(len(draw.addresses))
            buried = [at for at in positions if draw.addresses[at] in addresses]
            stock = [at for at in positions if (number, at) not in self._dealt]
            spare = [at for at in stock if draw.names[at] not in self._unwanted]
            if 0 < len(buried) <= len(spare):
                names = list(draw.names)
                if self._slides:
                    _slide(names, buried, stock)
                else:
                    _swap(names, buried, self._random.sample(spare, len(buried)))
                opening[number], is_changed = deals.ordered(draw, names), True
        return is_changed


def _swap(names: list[str], ones: list[int], others: list[int]) -> None:
    for one, other in zip(ones, others, strict=True):
        names[one], names[other] = names[other], names[one]


def _slide(names: list[str], buried: list[int], stock: list[int]) -> None:
    """After a cut, the deal begins part-way down and goes round to the top."""
    count = len(names)
    starts = (at for at in range(count) if at not in stock and (at - 1) % count in stock)
    first = next(starts, 0)
    order = [(first + at) % count for at in range(count)]
    moved = [names[at] for at in sorted(order, key=buried.__contains__)]
    for position, name in zip(order, moved, strict=True):
        names[position] = name
