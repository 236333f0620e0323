"""What a game's own rules tell a search: how each player stands, and which moves to try first."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import Any

from ruledeck import limits
from ruledeck.engine.failures import FAILURES
from ruledeck.engine.program import Program
from ruledeck.engine.state import State
from ruledeck.engine.tracing import Function
from ruledeck.engine.values import STEPS, Piece, is_move
from ruledeck.ir import model

_ORDINARY = 10
_SAMPLED = 3  # moves weighed at each step of a rollout; weighing them all costs more than it gains
_LARGEST = 10**100


class Advice:
    """Advice that fails, as it may in an imagined deal, counts as no advice."""

    def __init__(self, program: Program) -> None:
        self.players = program.players
        self._standing = _answered(program, "standing")
        self._interest = _answered(program, "interest")
        self._appeal = _answered(program, "appeal")
        self.can_judge = self._standing is not None

    def leads(self, state: State) -> list[float] | None:
        """How far each seat stands ahead of the others' average."""
        if self._standing is None:
            return None
        state.heap[STEPS] = limits.STEPS
        try:
            standings = [float(self._standing(state.heap, player)) for player in self.players]
        except FAILURES:
            return None
        total, rivals = sum(standings), max(1, len(standings) - 1)
        return [own - (total - own) / rivals for own in standings]

    def weight(self, state: State, answer: Any) -> float:
        heap, weight = state.heap, _ORDINARY
        heap[STEPS] = limits.STEPS
        try:
            if self._interest and is_move(answer):
                move = state.program.completions[answer[0]](heap, *answer[1:])
                weight = self._interest(heap, move)
            elif self._appeal and type(answer) is Piece:
                weight = self._appeal(heap, self.players[state.player], answer)
        except FAILURES:
            pass
        return min(max(weight, 0.01), _LARGEST)

    def weights(self, state: State) -> list[float]:
        return [self.weight(state, answer) for answer in state.options]

    def likely(self, state: State, indexes: Sequence[int], random: Random) -> int:
        """One of these moves, leaning towards those that the game is keen on."""
        if len(indexes) == 1:
            return indexes[0]
        if not (self._interest or self._appeal):
            return random.choice(indexes)
        few = indexes if len(indexes) <= _SAMPLED else random.choices(indexes, k=_SAMPLED)
        return random.choices(few, [self.weight(state, state.options[i]) for i in few])[0]


def _answered(program: Program, name: str) -> Function | None:
    """The prelude's def of this name, if the game has said anything about it."""
    definition = program.rules.prelude[name]
    assert isinstance(definition, model.Def)
    is_replaced = program.rules.origins.get(definition.span.source.name) != "library"
    return program.defs[definition] if definition.hooks or is_replaced else None
