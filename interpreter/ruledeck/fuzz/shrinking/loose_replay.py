"""Plays a game's actions again without some of them, though the cards then fall differently.

Leaving out one draw changes the cards that all later moves name. Mostly it matters only that an
action is made, so another card stands in for one that is not there.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Sequence
from random import Random

from ruledeck.engine import Harness, Inspector, Outcome, Script, is_move
from ruledeck.fuzz.shrinking.choosers import action_of, likeness
from ruledeck.fuzz.shrinking.histories import Action
from ruledeck.fuzz.shrinking.pastimes import Filler, Pastimes
from ruledeck.fuzz.shrinking.steps import Step, cards_in, signature

# Of a seat's questions, for an action that is not legal, before it is dropped.
_WAITS = (0, 2, 2, 5)
_HABIT_ODDS = 0.4
_PATIENCE = 12  # moves in a row that only pass the time
_MOVES_AFTER = 4  # that pass the time after the last action, in case the failure comes late


class LooseReplay:
    """Each seat makes its actions in order, as soon as it can. The last waits for all the others.

    `drawn` is the chance since the deal.
    """

    def __init__(self, actions: Sequence[Action], pastimes: Pastimes, random: Random) -> None:
        self.drawn: list[Outcome] = []
        self._last = actions[-1]
        self._pending: dict[int, deque[Action]] = defaultdict(deque)
        for action in actions:
            self._pending[action.move.seat].append(action)
        self._answers: list[Step] = []  # that followed the action under way
        self._pastimes = pastimes
        self._random = random
        self._most_waits = random.choice(_WAITS)
        self._waits: dict[int, int] = defaultdict(int)  # by seat
        self._idled = 0
        # It is made again while its seat waits, since it may bring what is lacking.
        self._habit = random.choice(actions).move if random.random() < _HABIT_ODDS else None

    def choose(self, inspector: Inspector) -> int | None:
        if not inspector.is_mid_action:
            self._answers = []
        index, step = self._answer(inspector) or self._action(inspector) or (None, None)
        self._idled = 0 if step else self._idled + 1
        if self._idled > (_PATIENCE if any(self._pending.values()) else _MOVES_AFTER):
            return None
        harness = Harness(inspector.state)
        harness.script = Script(lenient=True).followed_by(step.draws if step else ())
        harness.record_chance(self.drawn)
        return self._fill(inspector) if index is None else index

    def _fill(self, inspector: Inspector) -> int:
        habit, seat = self._habit, inspector.state.player
        is_waiting = habit is not None and habit.seat == seat and self._waits[seat] > 0
        if habit and is_waiting and (index := self._stand_in(inspector, habit)) is not None:
            return index
        return Filler(self._pastimes, self._random, 0, self._spared()).choose(inspector)

    def _answer(self, inspector: Inspector) -> tuple[int, Step] | None:
        for at, step in enumerate(self._answers):
            if step.seat == inspector.state.player and (index := step.find(inspector)) is not None:
                del self._answers[at]
                return index, step
        return None

    def _action(self, inspector: Inspector) -> tuple[int, Step] | None:
        seat = inspector.state.player
        pending = self._pending[seat]
        while pending and not inspector.is_mid_action:
            action = pending[0]
            is_last = action is self._last
            if is_last and sum(map(len, self._pending.values())) > 1:
                return None
            index = action.move.find(inspector)
            if index is None:
                index = self._stand_in(inspector, action.move)
            if index is None and (is_last or self._waits[seat] < self._most_waits):
                self._waits[seat] += 1
                return None
            pending.popleft()
            self._waits[seat] = 0
            if index is not None:
                self._answers = list(action.steps[1:])
                return index, action.move
        return None

    def _stand_in(self, inspector: Inspector, step: Step) -> int | None:
        """The most similar move of its action. It takes a later action's card only if it must."""
        spared = self._spared()
        alike = [
            (
                spared.isdisjoint(cards_in(inspector, answer)),
                likeness(signature(answer), step.signature),
                self._random.random(),
                index,
            )
            for index, answer in enumerate(inspector.answers)
            if is_move(answer) and answer[0].name == action_of(step.signature)
        ]
        return max(alike)[-1] if alike else None

    def _spared(self) -> set[str]:
        actions = (action for pending in self._pending.values() for action in pending)
        return {piece.design.name for action in actions for piece in action.named}
