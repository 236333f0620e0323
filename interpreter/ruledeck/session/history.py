"""The steps of a session: those taken, those undone, and whether they are saved."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import frozen

from ruledeck.engine import Playthrough, Position, State, Step


@frozen
class PastStep:
    """`length` is how many positions there were before the step, which is what `rewind` takes."""

    step: Step
    before: State
    after: State
    length: int


class History:
    """`version` goes up whenever the position changes, by undo and redo too."""

    def __init__(self, played: Playthrough) -> None:
        self.played = played
        self.version = 0
        self.opening: list[Step] = []  # the steps of the test that the game began from
        self.unplayed: list[Step] = []  # those that edited rules refused, for the next reload
        self._undone: list[list[Position]] = []
        self._saved_position: Position | None = None
        self._saved_failure: Step | None = None

    @property
    def has_started(self) -> bool:
        return len(self.played.positions) > 1

    def take(self, step: Step) -> None:
        self.played.take(step)
        self.version += 1
        self.unplayed = []
        self._undone = []

    def backwards(self) -> Iterator[PastStep]:
        """The steps taken, newest first."""
        positions = self.played.positions
        for index in reversed(range(1, len(positions))):
            if step := positions[index].step:
                yield PastStep(step, positions[index - 1].state, positions[index].state, index)

    def rewind(self, length: int) -> None:
        """Keeps this many positions. `redo` brings back the rest."""
        self._undone.append(self.played.positions[length:])
        del self.played.positions[length:]
        self.played.failed = None
        self.version += 1
        self.unplayed = []

    def redo(self) -> Step | None:
        """Reverses the last `rewind`, and gives the first step that it brings back."""
        if not self._undone:
            return None
        positions = self._undone.pop()
        self.played.positions += positions
        self.played.failed = None
        self.version += 1
        return positions[0].step

    @property
    def is_saved(self) -> bool:
        return (
            self._saved_position is self.played.positions[-1]
            and self._saved_failure is self.played.failed
        )

    def mark_saved(self) -> None:
        self._saved_position = self.played.positions[-1]
        self._saved_failure = self.played.failed
