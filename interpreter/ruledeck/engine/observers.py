"""What a policy is shown of a game's decisions: nothing but what the seat to move knows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic

from ruledeck.engine.game import Game
from ruledeck.engine.observe.observer import Observation, Observer
from ruledeck.engine.observe.traits import Trait
from ruledeck.engine.observe.viewpoint import Sum, Viewpoint
from ruledeck.engine.runtime.evaluation import Lazy
from ruledeck.engine.state import State


class Observers(Generic[Sum]):
    """For the states of one game. `term` turns each trait into something to add up."""

    def __init__(self, game: Game, term: Callable[[Trait], Sum]) -> None:
        self._seats: Lazy[int, Observer[Sum]] = Lazy(
            lambda seat: Observer(Viewpoint(game._program, seat, term))
        )

    def observe(self, state: State) -> Observation[Sum]:
        machine = state._machine
        return self._seats[machine.player].observe(machine)
