"""The time spent in a timed phase. The engine says which clock is running; the host measures."""

from __future__ import annotations

from ruledeck.engine import Clock, State

LONGEST_SECONDS = 10**9  # the rules' whole numbers can be too large for a float


class Timer:
    """Counts the seconds spent on one clock, and starts from zero when the game starts another."""

    def __init__(self) -> None:
        self._clock: Clock | None = None
        self._seconds = 0.0

    def used(self, state: State) -> float:
        return self._seconds if self._clock == state.clock else 0

    def left(self, state: State) -> float | None:
        """None if no clock is running. A clock runs only while its own player is deciding."""
        clock = state.clock
        if clock is None or clock.seat != state.player:
            return None
        return min(clock.seconds, LONGEST_SECONDS) - self.used(state)

    def spend(self, state: State, seconds: float) -> None:
        self._seconds = self.used(state) + seconds
        self._clock = state.clock
