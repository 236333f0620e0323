"""Says when a batch makes the checks that cost as much as many moves. Times are counts of moves."""

from __future__ import annotations

from random import Random

# The gap between rounds of checks is their cost times a factor that grows.
_SLOTS_PER_MOVE = 50  # checking this much of a state costs about as much as a move
_MOVES_PER_GAP_FACTOR = 50
_MAX_GAP_FACTOR = 250
_MAX_GAP = 2000

# Each gap is longer in a run that has made this many moves, and so a good many checks.
_LONG_RUN = 50_000
_LONG_RUN_FACTOR = 2

# Clones are checked after so many moves, and as many again for every so many that the run has made.
_CLONE_GAP = 101
_MOVES_PER_CLONE_GAP = 20_000
_MAX_CLONE_GAPS = 5
_REPLAY_GAP = 30_000

# Extra looks for a leak are earned by moves, and a few can be saved up for rare positions.
_EXTRA_GAP_FACTOR = 12
_EXTRAS_SAVED = 6


def thinned(moves: int) -> int:
    """How many of a run's moves count towards its checks."""
    return min(moves, _LONG_RUN) + max(0, moves - _LONG_RUN) // _LONG_RUN_FACTOR


class CheckTimes:
    """Checks come often at first, so that a short run makes them too."""

    def __init__(self, batch_number: int, moves_before: int, random: Random) -> None:
        self._stretch = _LONG_RUN_FACTOR if moves_before > _LONG_RUN else 1
        clone_gaps = min(1 + moves_before // _MOVES_PER_CLONE_GAP, _MAX_CLONE_GAPS)
        self.clone_gap = self._stretch * clone_gaps * _CLONE_GAP
        # A short run checks each batch's first position and move.
        is_long = moves_before > _LONG_RUN
        self.clone_offset = random.randrange(self.clone_gap) if is_long else 1
        self.next = random.randrange(_MAX_GAP) if is_long else 0
        self.next_replay = (-moves_before - batch_number) % (self._stretch * _REPLAY_GAP)
        self._batch_number = batch_number
        self._moves_before = moves_before
        self._random = random
        self._earliest = 0
        self._extra_gap = 1
        self._extras_paid = 0  # the time up to which moves have been spent on extra looks

    def checked(self, now: int, state_size: int) -> None:
        cost = 2 + state_size // _SLOTS_PER_MOVE
        factor = 1 + self._batch_number + (self._moves_before + now) // _MOVES_PER_GAP_FACTOR
        gap = self._stretch * min(_MAX_GAP, cost * min(factor, _MAX_GAP_FACTOR))
        self.next = now + 1 + int(2 * gap * self._random.random())
        self._earliest = now + 2 * cost**2
        self._extra_gap = cost * _EXTRA_GAP_FACTOR

    def replayed(self) -> None:
        self.next_replay += self._stretch * _REPLAY_GAP

    def bring_forward(self) -> None:
        self.next = min(self.next, self._earliest)

    def allows_extra(self, now: int, is_rare: bool) -> bool:
        """Whether to look for a leak now. If so, the look is counted."""
        saved = _EXTRAS_SAVED * self._extra_gap
        if now + (saved if is_rare else 0) < self._extras_paid:
            return False
        self._extras_paid = max(self._extras_paid, now) + self._extra_gap
        return True
