"""Plays a slice: makes its actions as they become legal, and fills the time between them.

The position after each of those actions, and after each new best for a goal, is a milestone.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from ruledeck.engine import Harness, Inspector, Outcome, Piece, Script, State
from ruledeck.fuzz.shrinking.choosers import action_of, most_alike
from ruledeck.fuzz.shrinking.goals import Goal
from ruledeck.fuzz.shrinking.histories import Action
from ruledeck.fuzz.shrinking.pastimes import BUSY_ODDS, Filler, Pastimes
from ruledeck.fuzz.shrinking.slices import Slice
from ruledeck.fuzz.shrinking.steps import Signature, Step, idle, signature

_LEAST_PATIENCE = 8  # moves without progress
_MOST_PATIENCE = 50
_SHUFFLES_PER_MOVE = 6
_STACKED_CARDS = 6
_HABIT_WEIGHT = 16.0

# The odds of each trait of a rollout.
_IN_ORDER_ODDS = 0.4  # a seat's actions wait for its earlier ones
_EXACT_ODDS = 0.4  # no similar move stands in for one that is not legal
_STACKING_ODDS = 0.8  # later shuffles serve the slice
_HABITS_ODDS = 0.4  # time is filled as it was just before the failure
_OTHERS_BUSY_ODDS = 0.2  # the seats with no action to make do more than idle
_DELAY_ODDS = (0.0, 0.0, 0.0, 0.5, 0.85)  # that the ending waits for another random move


class Milestone(NamedTuple):
    """`state` is None before the deal. `drawn` is the chance since the deal."""

    state: State | None
    indexes: tuple[int, ...]
    drawn: tuple[Outcome, ...]
    pending: tuple[Action, ...]


class Rollout:
    """Plays on from a milestone, in a random style. `indexes` and `drawn` are of the whole game.

    `left` is the least that remained at any point: actions, and then the distance to the goal.
    """

    NO_PROGRESS = (math.inf, math.inf)

    def __init__(
        self,
        origin: Milestone,
        chosen: Slice,
        goal: Goal | None,
        pastimes: Pastimes,
        random: Random,
    ) -> None:
        self.indexes = list(origin.indexes)
        self.drawn = list(origin.drawn)
        self.milestones: list[Milestone] = []
        self.left = self.NO_PROGRESS
        self._seats = chosen.seats
        self._needed = chosen.cards
        self._ending = chosen.actions[-chosen.ending :]
        self._goal = goal
        self._held = chosen.actions[-goal.held :] if goal else []
        self._random = random

        self._is_in_order = random.random() < _IN_ORDER_ODDS
        self._is_exact = random.random() < _EXACT_ODDS
        self._stacks = random.random() < _STACKING_ODDS
        self._delay_odds = random.choice(_DELAY_ODDS)
        self._patience = _LEAST_PATIENCE * (_MOST_PATIENCE / _LEAST_PATIENCE) ** random.random()

        self._pending = list(origin.pending)
        self._answers: list[Step] = []  # that followed the action under way
        self._has_advanced = False  # during that action
        self._is_second_ending = False
        self._waited = 0
        self._scripted_at: int | None = None  # the count of draws
        self._distance: int | None = None  # to the goal
        self._nearest = math.inf
        self._filling: Signature | None = None  # the action under way, if it only fills time

        self._actors = {self._seats[action.move.seat] for action in self._pending}
        spared = {*self._needed, *self._cells()}
        busy_odds = 1 if goal else random.choice(BUSY_ODDS)
        habits = chosen.habits if random.random() < _HABITS_ODDS else ()
        favoured = goal.weights if goal else dict.fromkeys(habits, _HABIT_WEIGHT)
        self._filler = Filler(pastimes, random, busy_odds, spared, favoured)
        others_odds = busy_odds if random.random() < _OTHERS_BUSY_ODDS else 0
        self._others = Filler(pastimes, random, others_odds, spared, favoured)

    def _cells(self) -> Iterator[Signature]:
        """The arguments with several parts, such as a board's cells, in the moves still to make."""
        for action in self._pending:
            yield from (part for part in action.move.signature if type(part) is tuple)

    def choose(self, inspector: Inspector) -> int | None:
        is_new_action = not inspector.is_mid_action
        if is_new_action:
            self._between_actions(inspector)
        self._waited += 1
        if self._waited > self._patience:
            return None
        index, step = self._answer(inspector) or self._action(inspector) or self._fill(inspector)
        if is_new_action:
            self._filling = None if step else action_of(signature(inspector.answers[index]))
        if step or self._scripted_at != len(self.drawn):
            self._script(inspector.state, step)
        self.indexes.append(index)
        return index

    # Progress

    def _between_actions(self, inspector: Inspector) -> None:
        self._answers = []
        if self._goal:
            self._measure(self._goal, inspector)
        if self._has_advanced and not self._is_second_ending:
            self.left = min(self.left, (len(self._pending), self._distance or 0))
            if self._pending:
                game = inspector.state.clone(), tuple(self.indexes), tuple(self.drawn)
                self.milestones.append(Milestone(*game, tuple(self._pending)))
        self._has_advanced = False
        if not self._pending and not self._is_second_ending:
            self._is_second_ending = True
            self._pending = list(self._ending)

    def _measure(self, goal: Goal, inspector: Inspector) -> None:
        before, distance = self._distance, goal.distance(inspector, self._seats)
        if before is not None and self._filling:
            goal.learn(self._filling, before - distance)
        if before is not None and distance < min(before, self._nearest):
            self._nearest = distance
            self._advance()
        self._distance = distance

    def _advance(self) -> None:
        self._has_advanced = True
        self._waited = 0

    # Moves. Each gives a position among the answers, and the step that it stands for.

    def _answer(self, inspector: Inspector) -> tuple[int, Step] | None:
        for at, step in enumerate(self._answers):
            is_own = self._seats.get(step.seat) == inspector.state.player
            if is_own and (index := self._like(inspector, step)) is not None:
                del self._answers[: at + 1]
                return index, step
        return None

    def _action(self, inspector: Inspector) -> tuple[int, Step | None] | None:
        for action in self._ready(inspector.state.player):
            index = self._like(inspector, action.move)
            if index is None:
                continue
            if action is self._ending[0] and self._random.random() < self._delay_odds:
                other = self._filler.at_random(inspector)
                if other != idle(inspector):
                    return other, None
            self._pending.remove(action)
            self._answers = list(action.steps[1:])
            self._advance()
            return index, action.move
        return None

    def _fill(self, inspector: Inspector) -> tuple[int, None]:
        filler = self._filler if inspector.state.player in self._actors else self._others
        return filler.choose(inspector), None

    def _ready(self, seat: int) -> Iterator[Action]:
        """An action waits for earlier ones with its pieces, and the last for all.

        The last few wait for the goal too.
        """
        in_use: set[Piece] = set()
        for action in self._pending[:-1] or self._pending:
            if self._distance and action in self._held:
                return
            if self._seats[action.move.seat] == seat:
                if in_use.isdisjoint(action.named):
                    yield action
                if self._is_in_order:
                    return
            in_use.update(action.named)

    def _like(self, inspector: Inspector, step: Step) -> int | None:
        """The same move, or else the most similar of its action that names the needed cards."""
        index = step.find(inspector)
        if index is not None or self._is_exact:
            return index
        return most_alike(inspector, step, step.cards & self._needed, self._random)

    # Chance

    def _script(self, state: State, step: Step | None) -> None:
        """A step has the dice that it had, and a shuffle puts the cards still to be used on top."""
        picks = tuple(draw for draw in step.draws if draw.kind != "shuffle") if step else ()
        pieces = dict.fromkeys(piece for action in self._pending for piece in action.named)
        top = tuple(piece.design.name for piece in pieces)[:_STACKED_CARDS]
        shuffles = (top,) * _SHUFFLES_PER_MOVE if self._stacks else ()
        harness = Harness(state)
        harness.script = Script(picks, shuffles, lenient=True)
        harness.record_chance(self.drawn)
        self._scripted_at = len(self.drawn)
