"""A game being played: who sits where, what can be undone, the clock, and where it is saved."""

from __future__ import annotations

import hashlib
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from ruledeck import bots
from ruledeck.engine import saves
from ruledeck.engine.menu import Move
from ruledeck.engine.records import Playthrough, Position, Step
from ruledeck.engine.state import State
from ruledeck.errors import UsageError
from ruledeck.source import did_you_mean

HUMAN = "human"
Auto = Literal["off", "forced", "all"]


def seat_kinds(written: Sequence[str], players: int) -> tuple[str, ...]:
    """The last kind named fills any seats left over."""
    kinds, known = [kind.strip().casefold() for kind in written], (HUMAN, *bots.KINDS)
    for kind in (kind for kind in kinds if kind not in known):
        hint = did_you_mean(kind, known) or f"a seat is one of {', '.join(known)}"
        raise UsageError(f"`{kind}` cannot take a seat; {hint}")
    if len(kinds) > players:
        raise UsageError(f"{len(kinds)} seats are named, but {players} play")
    return (*kinds, *kinds[-1:] * (players - len(kinds)))


class Session:
    def __init__(
        self,
        played: Playthrough,
        kinds: Sequence[str],
        auto: Auto = "off",
        budget: int | None = None,
    ) -> None:
        self.played, self.budget = played, budget
        self.kinds = seat_kinds(kinds, len(played.state.game.seats))
        self.humans = [seat for seat, kind in enumerate(self.kinds) if kind == HUMAN]
        self.auto: dict[int, Auto] = dict.fromkeys(self.humans, auto)
        self.undone: list[list[Position]] = []
        self.opening: list[Step] = []  # the steps of the test that the game began from
        self.unplayed: list[Step] = []  # those that edited rules refused, for the next `reload`
        self.unseen: set[State] = set()  # those that a move typed ahead went straight past
        self.saved_at: tuple[Position, Step | None] | None = None
        self._used: tuple[Any, float] = (None, 0)  # a clock, and the seconds spent on it

    @property
    def state(self) -> State:
        return self.played.state

    def take(self, step: Step) -> None:
        self.played.take(step)
        self.undone, self.unplayed = [], []

    def play(self, move: Move | str) -> None:
        self.take(Step("move", self.state.player, str(move)))

    def bot_move(self, kind: str) -> Move:
        """It depends only on the seed and the position, so a resumed game plays on alike."""
        state = self.state.clone()
        state.events, state.checks = None, False
        seed = self.played.seed * 1_000_003 + state.moves_made
        return bots.make_bot(kind, seed, self.budget).choose(state)

    def declining(self, state: State) -> Move | None:
        """The move that the player to move has asked to have made for them, if any."""
        mode = self.auto.get(state.player, "off")
        if mode == "off" or (mode == "forced" and len(state.options) > 1):
            return None
        return decline(state)

    def waits_for_human(self, state: State) -> bool:
        return bool(state.question) and state.player in self.humans and not self.declining(state)

    def last_moved(self, seat: int) -> Any:
        """The log as it stood before this seat's last move of its own."""
        positions = self.played.positions
        for index in range(len(positions) - 1, 0, -1):
            step, before = positions[index].step, positions[index - 1].state
            is_own = step and step.seat == seat and not self.declining(before)
            if (is_own or (step and step.kind == "run")) and before not in self.unseen:
                return before.events
        return ()

    def undo(self) -> Step | None:
        """Goes back to a person's last decision, and gives the step that they then took."""
        positions = self.played.positions
        for index in range(len(positions) - 1, 0, -1):
            step = positions[index].step
            is_move = step and step.kind == "move"
            if (step and step.kind == "run") or (
                is_move and self.waits_for_human(positions[index - 1].state)
            ):
                self.rewind(index)
                return step
        return None

    def rewind(self, length: int) -> None:
        self.undone.append(self.played.positions[length:])
        del self.played.positions[length:]
        self.played.failed, self.unplayed, self._used = None, [], (None, 0)

    def redo(self) -> Step | None:
        if not self.undone:
            return None
        positions = self.undone.pop()
        self.played.positions += positions
        self.played.failed = None
        return positions[0].step

    @property
    def seconds_used(self) -> float:
        return self._used[1] if self._used[0] == self.state.clock else 0

    @property
    def seconds_left(self) -> float | None:
        """A clock runs only while its own player is deciding."""
        clock = self.state.clock
        if clock is None or clock.seat != self.state.player:
            return None
        return min(clock.seconds, 10**9) - self.seconds_used

    def spend(self, seconds: float) -> None:
        self._used = self.state.clock, self.seconds_used + seconds

    @property
    def is_saved(self) -> bool:
        at = self.saved_at
        return bool(at and at[0] is self.played.positions[-1] and at[1] is self.played.failed)

    def mark_saved(self) -> None:
        self.saved_at = self.played.positions[-1], self.played.failed

    def _record(self) -> saves.SavedGame:
        return saves.saved(self.played, saves.Host(self.kinds, int(self.seconds_used * 1000)))

    def save(self, path: str) -> None:
        check_save_path(path)
        saves.write(self._record(), path)
        self.mark_saved()

    def rescue(self) -> Path:
        """Saves under a name made from the contents, which can overwrite no other game."""
        record = self._record()
        digest = hashlib.sha256(saves.encode(record).encode(errors="replace")).hexdigest()[:8]
        name = f"{Path(record.roots[0]).stem[:40]}-{digest}.json"
        problem = None
        for folder in (saves_folder, Path.cwd, lambda: Path(tempfile.mkdtemp(prefix="ruledeck-"))):
            try:
                path = folder() / name
                path.parent.mkdir(parents=True, exist_ok=True)
                saves.write(record, path)
            except (OSError, RuntimeError, UsageError) as error:
                problem = problem or error
                continue
            self.mark_saved()
            return path
        raise UsageError(f"the game could not be saved anywhere: {problem}")


def check_save_path(path: str) -> None:
    if os.path.isfile(path) and os.path.getsize(path) and not saves.is_saved_game(path):
        raise UsageError(f"`{path}` exists and is not a saved game; choose another name")


def saves_folder() -> Path:
    if chosen := os.environ.get("RULEDECK_SAVES"):
        return Path(chosen)
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "ruledeck"


def decline(state: State) -> Move | None:
    return next((move for move in state.moves() if "Decline" in move.tags), None)
