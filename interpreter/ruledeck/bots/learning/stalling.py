"""Takes back training that has taught a policy to drag its games out to a limit.

A penalty for such games is not enough. It is shared among hundreds of moves, while each move of a
tug of war is credited at once with the ground that it wins back.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ruledeck.bots.learning.selfplay import Episode
from ruledeck.bots.policy import Policy

_GAMES_JUDGED = 70  # those of the latest rounds, since one round may have few
_SOUND_SHARE = 0.04  # of games cut short, at most
_STALLING_SHARE = 0.12


class _Round(NamedTuple):
    policy: Policy
    games: int
    cut_short: int

    @classmethod
    def of(cls, policy: Policy, episodes: Sequence[Episode]) -> _Round:
        """Only games against itself count, since a random player may drag any game out."""
        own = [each for each in episodes if not each.has_stranger]
        return cls(policy, len(own), sum(each.is_cut_short for each in own))


class StallGuard:
    """It does nothing in a game whose limit no policy has yet avoided.

    The first steps of training are the longest, and may spoil a policy before it has been judged.
    So `trials` gives further rounds of `start`. They are played only if there is no other fallback.
    """

    def __init__(self, start: Policy, trials: Iterable[Sequence[Episode]]) -> None:
        self.has_stalled = False
        self._rounds = deque[_Round]()
        self._sound: Policy | None = None
        self._trials: Iterable[_Round] = (_Round.of(start, episodes) for episodes in trials)

    def fallback(self, policy: Policy, episodes: Sequence[Episode]) -> Policy | None:
        """Notes a round that this policy played. Gives the policy to go back to, if it must."""
        rounds = self._rounds
        rounds.append(_Round.of(policy, episodes))
        games = sum(each.games for each in rounds)
        while games - rounds[0].games >= _GAMES_JUDGED:
            games -= rounds.popleft().games
        if games < _GAMES_JUDGED:
            return None
        cut_short = sum(each.cut_short for each in rounds)
        if cut_short <= _SOUND_SHARE * games:
            self._sound = rounds[len(rounds) // 2].policy
        elif cut_short > _STALLING_SHARE * games:
            self._sound = self._sound or self._start_unless_it_stalls()
            if self._sound:
                self.has_stalled = True
                rounds.clear()
                return self._sound
        return None

    def final(self, policy: Policy) -> Policy:
        """Where training tends to stall, only a policy that has been seen not to will do."""
        return self._sound if self._sound and self.has_stalled else policy

    def _start_unless_it_stalls(self) -> Policy | None:
        """It is tried only once."""
        trials, self._trials = self._trials, ()
        games = cut_short = 0
        for each in trials:
            games += each.games
            cut_short += each.cut_short
            if cut_short > _STALLING_SHARE * max(games, _GAMES_JUDGED):
                break
            if games >= _GAMES_JUDGED:
                return each.policy
        return None
