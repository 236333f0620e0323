"""Takes back training that has taught a policy to drag its games out to a limit.

A penalty for such games is not enough. It is shared among hundreds of moves, while each move of a
tug of war is credited at once with the ground that it wins back.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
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


class StallGuard:
    """It does nothing in a game whose limit no policy has yet avoided."""

    def __init__(self) -> None:
        self._rounds = deque[_Round]()
        self._sound: Policy | None = None
        self._has_stalled = False

    def fallback(self, policy: Policy, episodes: Sequence[Episode]) -> Policy | None:
        """Notes a round that this policy played. Gives the policy to go back to, if it must."""
        rounds = self._rounds
        rounds.append(_Round(policy, len(episodes), sum(each.is_cut_short for each in episodes)))
        games = sum(each.games for each in rounds)
        while games - rounds[0].games >= _GAMES_JUDGED:
            games -= rounds.popleft().games
        if games < _GAMES_JUDGED:
            return None
        cut_short = sum(each.cut_short for each in rounds)
        if cut_short <= _SOUND_SHARE * games:
            self._sound = rounds[len(rounds) // 2].policy
        elif cut_short > _STALLING_SHARE * games and self._sound:
            self._has_stalled = True
            rounds.clear()
            return self._sound
        return None

    def final(self, policy: Policy) -> Policy:
        """Where training tends to stall, only a policy that has been seen not to will do."""
        return self._sound if self._sound and self._has_stalled else policy
