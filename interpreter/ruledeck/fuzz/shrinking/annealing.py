"""Searches among the schedules that fail, by simulated annealing.

Most moves of a short game only pass the time, so one change seldom gains by itself: a better card
saves no turn while the moves that filled that turn are still made. So the search remembers which
moves were tasks, and counts each against a schedule. Once few are left, the other moves follow from
them, and one change of card, order or seat shows its whole gain.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable
from random import Random

from attrs import evolve

from ruledeck.fuzz.common.setups import SEED_BITS
from ruledeck.fuzz.shrinking.drafts import Draft
from ruledeck.fuzz.shrinking.examples import Example, Start
from ruledeck.fuzz.shrinking.pastimes import Pastimes
from ruledeck.fuzz.shrinking.reproducer import Reproducer
from ruledeck.fuzz.shrinking.schedules import Schedule
from ruledeck.fuzz.shrinking.tasks import Order, Style, TaskPlayer

# What counts against a schedule, in moves.
_TASK_COST = 0.7
_LATENESS_COST = 0.02  # for each move before each task
_FIXED_ORDER_COST = 0.5  # since a change gains less where every task waits for all before it

_SLACK_ODDS = 0.2  # that a schedule which is no better may be taken
_MEAN_SLACK = 0.03  # as a share of the cost
_EXTRA_WAIT = 4  # moves beyond the longest wait, before a try is given up
_WAIT_PER_DROPPED = 2  # and for each task that is left out
_DROPS_AFTER_SWAP = 5

_DRAFT_WORK = 3
_READING_WORK = 2  # for each move of a schedule that is taken


def _cost(moves: int, task_starts: Collection[int], style: Style) -> float:
    of_tasks = sum(_TASK_COST + _LATENESS_COST * start for start in task_starts)
    return moves + of_tasks + (_FIXED_ORDER_COST if style.order is Order.ALL else 0)


class Annealing:
    """It begins with a failing game, which must have a move, and all its moves as tasks."""

    def __init__(
        self, example: Example, reproducer: Reproducer, pastimes: Pastimes, random: Random
    ) -> None:
        self._reproducer = reproducer
        self._pastimes = pastimes
        self._random = random
        self._schedule = Schedule(example, range(len(example.steps)), {}, Style())
        self._fewest_tasks = len(self._schedule.tasks)
        self._tried: set[Hashable] = set()
        self._swaps: set[tuple[str, str]] = set()  # tried since a task last went

    def try_change(self) -> Example | None:
        """The game of the changed schedule, if that is taken. It may be longer than the first."""
        draft = Draft(self._schedule, self._swaps, self._random)
        self._reproducer.work += _DRAFT_WORK
        if (key := draft.key) in self._tried:
            return None
        self._tried.add(key)
        return self._play(draft)

    def _play(self, draft: Draft) -> Example | None:
        random, old, length = self._random, self._schedule, len(self._schedule.example.steps)
        cost = _cost(length, old.task_starts, old.style)
        slack = random.expovariate(1) * _MEAN_SLACK * cost if random.random() < _SLACK_ODDS else 0
        dropped = max(0, len(old.tasks) - len(draft.tasks))
        patience = old.longest_wait + _EXTRA_WAIT + _WAIT_PER_DROPPED * dropped
        player = TaskPlayer(
            draft.tasks, draft.habits, draft.style, old.example, self._pastimes, random, patience
        )
        start = Start(old.example.start.setup, random.getrandbits(SEED_BITS), draft.opening())
        may_tie = draft.has_swap or dropped or slack
        most = length + round(slack + _TASK_COST * dropped) if may_tie else length - 1
        indexes = self._reproducer.attempt(start, player.choose, most)
        if indexes is None:
            return None
        if len(indexes) >= length and _cost(len(indexes), player.made, draft.style) >= cost + slack:
            return self._play_with_less(draft) if draft.has_swap else None
        whole = evolve(start, chance=(*start.chance, *player.drawn))
        example = self._reproducer.example(whole, indexes)
        if example and example.steps:
            self._reproducer.work += _READING_WORK * len(indexes)
            self._schedule = Schedule(example, player.made, draft.habits, draft.style)
            if len(self._schedule.tasks) < self._fewest_tasks:
                self._fewest_tasks = len(self._schedule.tasks)
                self._swaps.clear()
        return example

    def _play_with_less(self, draft: Draft) -> Example | None:
        """A card that does as well as the old one may have made a task needless."""
        earlier = range(len(draft.tasks) - 1)
        for at in self._random.sample(earlier, min(len(earlier), _DROPS_AFTER_SWAP)):
            if example := self._play(draft.without(at)):
                return example
        return None
