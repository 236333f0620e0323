"""Who sits in each seat, and which moves a person has asked to have made for them."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum

from ruledeck import bots
from ruledeck.engine import Game, Move, State
from ruledeck.errors import UsageError
from ruledeck.session.levels import LEVELS
from ruledeck.source import did_you_mean

HUMAN = "human"


class Auto(StrEnum):
    """Which response windows are declined for a person without asking."""

    OFF = "off"
    FORCED = "forced"  # those with no other move
    ALL = "all"


class Seats:
    """`kinds` has `human`, a level or a bot for each seat. The last one named fills any left over.

    `skipping` has the people who are spared questions with one answer.
    """

    def __init__(
        self, named: Sequence[str], game: Game, auto: Auto = Auto.OFF, skips: bool = False
    ) -> None:
        players = len(game.seats)
        kinds = [_checked_kind(kind, game) for kind in named]
        if len(kinds) > players:
            raise UsageError(f"{len(kinds)} seats are named, but {players} play")
        self.kinds = (*kinds, *kinds[-1:] * (players - len(kinds)))
        self.humans = tuple(seat for seat, kind in enumerate(self.kinds) if kind == HUMAN)
        self.auto = dict.fromkeys(self.humans, auto)
        self.skipping = set(self.humans if skips else ())

    def resized(self, game: Game) -> Seats:
        """The same people and bots, with their settings, at the table of this game."""
        seats = Seats(self.kinds, game)
        seats.auto |= self.auto
        seats.skipping = set(self.skipping)
        return seats

    def set_auto(self, seat: int, auto: Auto, skips: bool) -> None:
        self.auto[seat] = auto
        self.skipping = self.skipping | {seat} if skips else self.skipping - {seat}

    def automatic_move(self, state: State) -> Move | None:
        """The move that the player to move has asked to have made for them, if any."""
        mode = self.auto.get(state.player, Auto.OFF)
        if mode == Auto.OFF or (mode == Auto.FORCED and state.move_count > 1):
            return None
        return decline_move(state)

    def asks_human(self, state: State) -> bool:
        """Whether the game waits for a person here."""
        is_human = state.move_count > 0 and state.player in self.humans
        return is_human and self.automatic_move(state) is None


def decline_move(state: State) -> Move | None:
    """The legal move that lets a response window go by, if there is one."""
    return next((move for move in state.moves() if "Decline" in move.tags), None)


def _checked_kind(written: str, game: Game) -> str:
    known = (HUMAN, *LEVELS, *bots.kinds_for(game))
    kind = written.strip() if written.strip() in known else written.strip().casefold()
    if kind not in known:
        hint = did_you_mean(kind, known) or f"a seat is one of {', '.join(known)}"
        raise UsageError(f"`{kind}` cannot take a seat; {hint}")
    return kind
