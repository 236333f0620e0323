"""Passes that delete, replace or reorder a few of the base's moves, and follow the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from random import Random

from attrs import evolve

from ruledeck.fuzz.shrinking import choosers, tuning
from ruledeck.fuzz.shrinking.examples import Example, Start
from ruledeck.fuzz.shrinking.passes.state import ShrinkState, by_active_size
from ruledeck.fuzz.shrinking.steps import Step


def idle_out(shrink: ShrinkState) -> None:
    """Idles in place of all that names one card, then of runs of moves, then of related ones.

    Where turns have a fixed length, a move can only go by giving way to an idle one. So this pass
    counts idle moves for least, and may leave a base that is longer than the best.
    """
    for card in sorted({card for step in shrink.base.steps for card in step.cards}):
        steps = shrink.base.steps
        _try_idling(shrink, [at for at, step in enumerate(steps) if step.cards == {card}])
    for run in _runs(shrink, _active):
        _try_idling(shrink, run)
    for _ in range(min(tuning.TRIES, shrink.base.active_moves**2)):
        _try_idling(shrink, _related(shrink.base, shrink.random))


def _try_idling(shrink: ShrinkState, positions: Sequence[int]) -> None:
    if not positions or shrink.is_exhausted():
        return
    start, kept, rest = _without(shrink, positions)
    active = [step for step in rest if not step.is_idle]
    if shrink.random.random() < tuning.IDLE_EAGER_ODDS:
        choose = choosers.eager(active)
    else:
        choose = choosers.following(active, shrink.random.choice(tuning.IDLE_SKIPS))
    most = len(shrink.base.steps) + tuning.IDLE_EXTRA_MOVES
    shrink.try_game(start, choose, most, kept, measure=by_active_size)


def _active(example: Example) -> list[int]:
    return [at for at, step in enumerate(example.steps) if not step.is_idle]


def _related(example: Example, random: Random) -> list[int]:
    """An active move, and some others of its seat with the same cards."""
    steps, active = example.steps, _active(example)
    if not active:
        return []
    first = random.choice(active)
    seat, cards = steps[first].seat, steps[first].cards
    similar = [at for at in active if steps[at].seat == seat and steps[at].cards & cards]
    count = min(len(similar), random.randrange(tuning.MAX_SIMILAR_MOVES + 1))
    return sorted({first, *random.sample(similar, count)})


def delete(shrink: ShrinkState) -> None:
    """Runs of moves, long ones first, then all equal moves, then pairs."""
    for run in _runs(shrink, lambda example: range(len(example.steps))):
        _try_deleting(shrink, run)
    for named in dict.fromkeys(step.signature for step in shrink.base.steps):
        steps = shrink.base.steps
        _try_deleting(shrink, [at for at, step in enumerate(steps) if step.signature == named])
    for _ in range(min(tuning.TRIES, len(shrink.base.steps) ** 2 // tuning.DELETE_PAIRS_DIVISOR)):
        count = len(shrink.base.steps)
        _try_deleting(shrink, sorted(shrink.random.sample(range(count), min(count, 2))))


def _try_deleting(shrink: ShrinkState, positions: Sequence[int]) -> None:
    if not positions or shrink.is_exhausted():
        return
    start, kept, rest = _without(shrink, positions)
    skips = shrink.random.choice(tuning.DELETE_SKIPS)
    any_seat = shrink.random.random() < tuning.ANY_SEAT_ODDS
    choose = choosers.following(rest, skips, any_seat, tuning.DELETE_PATIENCE)
    shrink.try_game(start, choose, len(shrink.base.steps) - 1, kept)


def _without(shrink: ShrinkState, positions: Sequence[int]) -> tuple[Start, int, list[Step]]:
    """The base with these moves left out: its start, how many moves it keeps, and the rest."""
    base, removed = shrink.base, set(positions)
    steps = [step for at, step in enumerate(base.steps) if at not in removed]
    kept = shrink.resumable(positions[0])
    return evolve(base.start, chance=base.draws(steps)), kept, steps[kept:]


def _runs(
    shrink: ShrinkState, positions: Callable[[Example], Sequence[int]]
) -> Iterator[Sequence[int]]:
    """Runs of the base's positions, long ones first, each size with its part of the work left.

    Those of one size come in a random order, so that a pass which is cut short has tried others
    than the last did.
    """
    reproducer = shrink.reproducer
    sizes = [max(1, len(positions(shrink.base)) // 2)]
    while (size := sizes[-1]) > 1:
        sizes.append(size - 1 if size <= tuning.SMALL_RUN else size * 2 // 3)
    for done, size in enumerate(sizes):
        limit = reproducer.work + (shrink.limit - reproducer.work) / (len(sizes) - done)
        stride = max(1, size // tuning.STRIDE_DIVISOR)
        starts = range(len(positions(shrink.base)) - size, -1, -stride)
        for at in shrink.random.sample(starts, len(starts)):
            if reproducer.is_past(limit):
                break
            yield positions(shrink.base)[at : at + size]


def substitute(shrink: ShrinkState) -> None:
    """Tries another move in place of a run of a few, such as one that ends a turn sooner."""
    random = shrink.random
    for _ in range(min(tuning.PLAN_TRIES, len(shrink.base.steps) ** 2)):
        base = shrink.base
        if shrink.is_exhausted() or len(base.steps) < 2:
            return
        at = random.randrange(len(base.steps) - 1)
        rest = base.steps[at + random.choice(tuning.SUBSTITUTED_RUNS) :]
        index = random.randrange(base.states[at].move_count)
        start = evolve(base.start, chance=base.draws([*base.steps[:at], *rest]))
        skips = random.choice(tuning.DELETE_SKIPS)
        then = choosers.following(rest, skips, patience=tuning.SUBSTITUTE_PATIENCE)
        choose = choosers.after((*base.indexes[:at], index), then)
        shrink.try_game(start, choose, len(base.steps) - 1, shrink.resumable(at))


def reorder(shrink: ShrinkState) -> None:
    """At each position in turn, tries for a move that comes earlier among those on offer."""
    at = 0
    while at < len(shrink.base.steps) and not shrink.is_exhausted():
        for distance in range(1, tuning.MAX_SWAP_DISTANCE + 1):
            _try_swapping(shrink, at, at + distance)
        if at < len(shrink.base.steps):
            _try_earlier_answers(shrink, at)
        at += 1


def _try_swapping(shrink: ShrinkState, at: int, later: int) -> None:
    base, steps = shrink.base, list(shrink.base.steps)
    if later < len(steps) and base.indexes[later] < base.indexes[at]:
        steps[at], steps[later] = steps[later], steps[at]
        start = evolve(base.start, chance=base.draws(steps))
        kept = shrink.resumable(at)
        shrink.try_game(start, choosers.following(steps[kept:], 0, any_seat=True), len(steps), kept)


def _try_earlier_answers(shrink: ShrinkState, at: int) -> None:
    base, kept = shrink.base, shrink.resumable(at)
    start = evolve(base.start, chance=base.draws())
    for index in range(min(base.indexes[at], tuning.EARLIER_MOVES_TRIED)):
        then = choosers.following(base.steps[at + 1 :], 0)
        choose = choosers.after((*base.indexes[:at], index), then)
        if shrink.try_game(start, choose, len(base.steps), kept):
            return
