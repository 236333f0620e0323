"""Searches afresh for the same failure, in short games that a slice of the known one guides.

Each game is dealt for its slice, and played by rollouts. One that gets no further goes back to a
milestone, so the expected tries for its steps add up where they would otherwise multiply. The cost
hardly depends on how long the known game is.
"""

from __future__ import annotations

from collections.abc import Callable
from random import Random

from ruledeck.engine import Harness, Inspector, Outcome, State
from ruledeck.fuzz.common.setups import SEED_BITS, Setup
from ruledeck.fuzz.shrinking.dealing import Deal, Sample
from ruledeck.fuzz.shrinking.examples import Example, Start
from ruledeck.fuzz.shrinking.goals import Goal, goals_of
from ruledeck.fuzz.shrinking.histories import History
from ruledeck.fuzz.shrinking.pastimes import BUSY_ODDS, Filler, Pastimes
from ruledeck.fuzz.shrinking.reproducer import Reproducer
from ruledeck.fuzz.shrinking.rollouts import Milestone, Rollout
from ruledeck.fuzz.shrinking.slices import Slice

_HORIZON = 160  # moves
_KEEP_SEATS_ODDS = 0.6
_GOAL_ODDS = 0.3
_MOST_HELD = 5  # actions that wait for a goal, exclusive

_SAMPLE_MOVES = 24
_OWN_SAMPLE_ODDS = 0.4  # that the failing game itself shows how the cards are dealt
_NEW_SAMPLE_ODDS = 0.25
_LOW_DICE_ODDS = 0.3

_SPARE_ROLLOUTS = 3  # in a row that get no further, before a slice is given up
_MOST_ROLLOUTS = 16
_GO_BACK_ODDS = 0.35  # past each milestone
_SKIP_ODDS = 0.4  # that a rollout after the first leaves out the action that is next


class GuidedSearch:
    """For one failing game, which must have a move."""

    def __init__(
        self,
        example: Example,
        reproducer: Reproducer,
        pastimes: Pastimes,
        random: Random,
        is_exhausted: Callable[[], bool],
    ) -> None:
        self.example = example
        self._reproducer = reproducer
        self._pastimes = pastimes
        self._random = random
        self._is_exhausted = is_exhausted
        self._history = History(example)
        self._goals = goals_of(self._history, reproducer.target)
        self._own_sample = Sample(example.opening, example.states, example.indexes)
        self._samples: dict[Setup, Sample] = {}
        reproducer.work += len(example.steps)

    def try_slice(self, setup: Setup, most: int = _HORIZON) -> Example | None:
        """A game of at most so many moves. In the failing game's set-up, it must be shorter too."""
        random = self._random
        is_same = setup == self.example.start.setup
        is_own_sample = is_same and random.random() < _OWN_SAMPLE_ODDS
        deal = Deal(self._own_sample if is_own_sample else self._sample(setup))
        seats = self._seating(setup.players)
        chosen = Slice(self._history, self._reproducer.target.focus, deal, seats, random)
        goals = [goal for goal in self._goals if goal.seat is None or goal.seat in seats]
        goal = random.choice(goals) if goals and random.random() < _GOAL_ODDS else None
        if goal:
            held = int(_MOST_HELD ** random.random())
            goal = goal.before(chosen.actions[-held:], self.example)
        start = Start(setup, random.getrandbits(SEED_BITS), chosen.opening)
        most = min(most, _HORIZON, len(self.example.steps) - 1 if is_same else most)
        return self._follow(chosen, goal, start, most)

    def _seating(self, players: int) -> dict[int, int]:
        """Maps the failing game's seats to new ones. With too few, the last to act are kept."""
        steps, everyone = self.example.steps, range(self.example.start.setup.players)
        if players >= len(everyone) and self._random.random() < _KEEP_SEATS_ODDS:
            return {seat: seat for seat in everyone}
        last = [self._history.actions[-1].move.seat, steps[-1].seat]
        active = (step.seat for step in reversed(steps) if not step.is_idle)
        seats = dict.fromkeys([*last, *active, *everyone])
        return dict(zip(seats, self._random.sample(range(players), players), strict=False))

    def _sample(self, setup: Setup) -> Sample:
        """Its rolls and picks are those of the games dealt by it, so it is often renewed."""
        random, old = self._random, self._samples.get(setup)
        if old and random.random() > _NEW_SAMPLE_ODDS:
            return old
        filler = Filler(self._pastimes, random, random.choice(BUSY_ODDS))
        opening: list[Outcome] = []
        states: list[State] = []
        indexes: list[int] = []

        def choose(inspector: Inspector) -> int:
            Harness(inspector.state).stop_recording_chance()
            states.append(inspector.state.clone())
            indexes.append(filler.choose(inspector))
            return indexes[-1]

        draws = old.opening if old and random.random() < _LOW_DICE_ODDS else ()
        dice = tuple(1 for draw in draws if draw.kind != "shuffle")
        start = Start(setup, random.getrandbits(SEED_BITS), dice)
        self._reproducer.attempt(start, choose, _SAMPLE_MOVES, drawn=opening)
        self._samples[setup] = Sample(opening, states, indexes)
        return self._samples[setup]

    def _follow(self, chosen: Slice, goal: Goal | None, start: Start, most: int) -> Example | None:
        random, reproducer = self._random, self._reproducer
        milestones = [Milestone(None, (), (), tuple(chosen.actions))]
        furthest, spare = Rollout.NO_PROGRESS, 1
        for number in range(_MOST_ROLLOUTS):
            if not spare or self._is_exhausted():
                break
            at = len(milestones) - 1
            while at and random.random() < _GO_BACK_ODDS:
                at -= 1
            origin = milestones[at]
            if number and len(origin.pending) > 1 and random.random() < _SKIP_ODDS:
                origin = origin._replace(pending=origin.pending[1:])
            rollout = Rollout(origin, chosen, goal, self._pastimes, random)
            resume = origin.state.clone() if origin.state else None
            if reproducer.attempt(start, rollout.choose, most, resume) is not None:
                whole = Start(start.setup, start.seed, (*start.chance, *rollout.drawn))
                return reproducer.example(whole, rollout.indexes)
            spare -= 1
            if rollout.left < furthest:
                milestones[at + 1 :] = rollout.milestones
                furthest, spare = rollout.left, _SPARE_ROLLOUTS
        return None
