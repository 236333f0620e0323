"""What a policy is shown of a game's decisions: nothing but what the seat to move knows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic

from ruledeck.engine.game import Game
from ruledeck.engine.observe.observer import Observation, by_seat
from ruledeck.engine.observe.traits import Trait
from ruledeck.engine.observe.viewpoint import Sum
from ruledeck.engine.state import State


class Observers(Generic[Sum]):
    """For the states of one game. `term` turns each trait into something to add up."""

    def __init__(self, game: Game, term: Callable[[Trait], Sum]) -> None:
        self._seats = by_seat(game._program, term)

    def observe(self, state: State) -> Observation[Sum]:
        """Facts that bear on every answer alike are left out."""
        machine = state._machine
        return self._seats[machine.player].observe(machine, only_to_compare=True)
