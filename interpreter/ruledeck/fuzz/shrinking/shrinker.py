"""Makes a failing game as simple as it can: fewer players, then fewer options, then fewer moves.

Deleting moves alone gets stuck, since a long game needed its length to draw the right cards. So a
round first explores: it looks for a new short game, by a slice of the failing one (`guided`), at
random (`imitation`), by a piece's way across a board (`routes`), or by having pieces meet sooner
(`meetings`). Then it descends: it varies the game as a plan (`plans`), deletes and replaces moves,
and if those gain nothing, changes the cards, seats and order of its actions (`annealing`). Last, it
deals away the cards behind a question that was declined.

After a round without gain, a short game descends from another failing one, if it meets one. More
players are tried then too, and kept if the game is clearly shorter.

The effort is counted in moves and not in seconds, so the result is the same on any machine.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from ruledeck.fuzz.shrinking import tuning
from ruledeck.fuzz.shrinking.examples import Example
from ruledeck.fuzz.shrinking.passes import (
    edits,
    meeting,
    new_games,
    redealing,
    replanning,
    thinning,
)
from ruledeck.fuzz.shrinking.passes.state import ShrinkState, by_size


def _is_worth_more_players(example: Example, other: Example) -> bool:
    added = example.start.setup.players - other.start.setup.players
    saved = len(other.steps) - len(example.steps)
    return added > 0 and saved >= max(added, tuning.SAVED_BY_MORE_PLAYERS * len(other.steps))


class Shrinker:
    """Runs the passes on `state`, each with its share of the `effort`.

    `fruitless` names the passes that gained nothing when they were last run.
    """

    def __init__(
        self, state: ShrinkState, effort: int, fruitless: frozenset[str] = frozenset()
    ) -> None:
        self.state = state
        self.fruitless = fruitless
        self._effort = effort
        self._end = math.inf  # the work at which the round ends

    def run_round(self, most_work: float, is_stalled: bool) -> None:
        state, first = self.state, self.state.best
        self._end = state.reproducer.work + most_work
        if is_stalled:
            self._run_pass(replanning.reschedule, tuning.SCHEDULE_SHARE)
        if is_stalled and state.best is first:
            self._try_more_players()
        if is_stalled and state.best is first and len(first.steps) <= tuning.SHORT_GAME:
            self._run_pass(new_games.detour, tuning.DETOUR_SHARE)
        if state.best is first:
            self._explore()
        try:
            self._run_pass(new_games.reroute, tuning.ROUTE_SHARE)
            self._run_pass(meeting.meet, tuning.MEETING_SHARE)
            self._descend()
            self._run_pass(redealing.deal_away, tuning.DELETE_SHARE)
        finally:  # a detour may have ended on a longer game
            if not _is_worth_more_players(state.best, first):
                state.best = min(state.best, first, key=by_size)

    def reorder(self) -> None:
        self._run_pass(edits.reorder, tuning.REORDER_SHARE)

    def _is_long(self) -> bool:
        return len(self.state.best.steps) > tuning.LONG_GAME

    def _try_more_players(self) -> None:
        """It costs much and seldom helps, so one miss ends it.

        A win rules out fewer, so a long game must first have come down to the fewest.
        """
        state, first = self.state, self.state.best
        has_spare = first.start.setup.players > min(state.counts)
        is_early = has_spare and len(first.steps) > tuning.SHORT_GAME
        if is_early or new_games.more_players.__name__ in self.fruitless:
            return
        try:
            self._run_pass(new_games.more_players, tuning.MORE_PLAYERS_SHARE)
            if state.best is not first:
                self._descend()
        finally:
            if _is_worth_more_players(state.best, first):
                state.counts = [n for n in state.counts if n >= state.best.start.setup.players]
            else:
                state.take(first)

    def _explore(self) -> None:
        self._run_pass(new_games.fewer_options, tuning.OPTIONS_SHARE)
        self._run_pass(new_games.start_later, tuning.LATER_START_SHARE)
        share = tuning.SLICES_SHARE_PER_MOVE * len(self.state.best.steps)
        share = min(max(share, tuning.LEAST_SLICES_SHARE), tuning.MOST_SLICES_SHARE)
        self._run_pass(new_games.follow_slices, share)
        self._run_pass(new_games.fewer_players, tuning.PLAYERS_SHARE)
        share = tuning.LONG_IMITATE_SHARE if self._is_long() else tuning.IMITATE_SHARE
        self._run_pass(new_games.imitate, share)

    def _descend(self) -> None:
        """Makes small changes to the game, for as long as they shorten it."""
        state = self.state
        while True:
            length = len(state.best.steps)
            share = tuning.LONG_THIN_SHARE if length > tuning.SHORT_GAME else tuning.THIN_SHARE
            self._run_pass(thinning.thin_out, share)
            self._run_pass(edits.idle_out, tuning.DELETE_SHARE)
            self._run_pass(replanning.replan, tuning.PLAN_SHARE)
            self._run_pass(replanning.new_cards, tuning.NEW_CARDS_SHARE)
            state.base = state.best
            self._run_pass(edits.delete, tuning.DELETE_SHARE)
            self._run_pass(edits.substitute, tuning.SUBSTITUTE_SHARE)
            if len(state.best.steps) == length:
                self._run_pass(replanning.reschedule, tuning.SCHEDULE_SHARE)
            if len(state.best.steps) == length or self._is_long():
                return

    def _run_pass(self, work: Callable[[ShrinkState], None], share: float) -> None:
        """A pass that gained nothing last time gets less of the effort."""
        state, name = self.state, work.__name__
        if name in self.fruitless:
            share *= tuning.FRUITLESS_FACTOR
        state.limit = min(self._end, state.reproducer.work + share * self._effort)
        before = state.best.cost
        work(state)
        if state.best.cost == before:
            self.fruitless |= {name}
        else:
            self.fruitless -= {name}
