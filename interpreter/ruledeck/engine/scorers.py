"""What a policy makes of a game's decisions, from nothing but what the seat to move knows."""

from __future__ import annotations

from collections.abc import Sequence

from ruledeck.engine.game import Game
from ruledeck.engine.observe.scores import Scores, Weigher
from ruledeck.engine.state import State


class Scorers:
    """For the states of one game."""

    def __init__(self, game: Game, weigher: Weigher) -> None:
        self._seats = [Scores(game._program, seat, weigher) for seat in range(game.players)]

    def scores(self, state: State) -> Sequence[int]:
        """One for each legal move."""
        machine = state._machine
        return self._seats[machine.player].of(machine)
