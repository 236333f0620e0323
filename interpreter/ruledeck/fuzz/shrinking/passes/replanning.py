"""Passes that vary the base as a `Plan`, or the best game as a schedule."""

from __future__ import annotations

from ruledeck.fuzz.shrinking import tuning
from ruledeck.fuzz.shrinking.annealing import Annealing
from ruledeck.fuzz.shrinking.dealing import Sample
from ruledeck.fuzz.shrinking.examples import Example
from ruledeck.fuzz.shrinking.passes.state import ShrinkState, by_size
from ruledeck.fuzz.shrinking.plans import Plan, cards_to_try


def replan(shrink: ShrinkState) -> None:
    """Makes a few random changes to the plan of the whole game, or of its later part."""
    random = shrink.random
    for _ in range(min(tuning.PLAN_TRIES, tuning.PLANS_PER_MOVE * len(shrink.best.steps))):
        if shrink.is_exhausted() or not shrink.base.steps:
            return
        is_resumed = random.random() < tuning.RESUME_PLAN_ODDS
        kept = random.randrange(len(shrink.base.steps)) if is_resumed else 0
        plan = _plan(shrink, shrink.resumable(kept))
        plan.vary()
        _try_plan(shrink, plan, tuning.EQUAL_PLAN_ODDS)


def new_cards(shrink: ShrinkState) -> None:
    """Another card may save whole turns. One that helps is tried again."""
    if len(shrink.best.steps) < tuning.LEAST_FOR_NEW_CARDS:
        return
    sampled = sample = None
    for name in cards_to_try(shrink.base, shrink.reproducer.target.focus, shrink.random):
        tries = tuning.NEW_CARD_TRIES
        while tries and shrink.base.steps and not shrink.is_exhausted():
            base, plan = shrink.base, _plan(shrink, kept=0)
            if sample is None or sampled is not base:
                sampled, sample = base, Sample(base.opening, base.states, base.indexes)
            plan.deal_new_card(name, sample)
            _try_plan(shrink, plan, equal_odds=0)
            has_helped = len(shrink.base.steps) < len(base.steps)
            tries = tuning.NEW_CARD_TRIES if has_helped else tries - 1


def reschedule(shrink: ShrinkState) -> None:
    """Changes the best game's cards, seats and order, with the time between passed afresh."""
    length = len(shrink.best.steps)
    if shrink.is_exhausted() or not 1 < length <= tuning.LONGEST_RESCHEDULED:
        return
    search = Annealing(shrink.best, shrink.reproducer, shrink.pastimes, shrink.random)
    for _ in range(tuning.SCHEDULES_PER_MOVE * length):
        if shrink.is_exhausted():
            return
        example = search.try_change()
        if example and by_size(example) < by_size(shrink.best):
            shrink.take(example)


def _plan(shrink: ShrinkState, kept: int) -> Plan:
    return Plan(shrink.base, kept, shrink.reproducer.target.focus, shrink.pastimes, shrink.random)


def _try_plan(shrink: ShrinkState, plan: Plan, equal_odds: float) -> None:
    """One that gains nothing may be taken too, so that two changes can gain together."""
    base, dropped = shrink.base, plan.dropped
    indexes = shrink.play(plan.start, plan.choose, len(base.steps) + dropped, plan.kept)
    if indexes is None:
        return
    is_shorter = len(indexes) < len(base.steps)
    if not (is_shorter or dropped or shrink.random.random() < equal_odds):
        return
    if example := shrink.reproducer.example(plan.played_start, indexes):
        if by_size(example) < by_size(shrink.best):
            shrink.best = example
        if _weighted_length(example) <= _weighted_length(base):
            shrink.base = example


def _weighted_length(example: Example) -> int:
    """A move that is not idle counts twice."""
    return len(example.steps) + example.active_moves
