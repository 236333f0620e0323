"""The one reader of what a game's rules advise the tools: `standing`, `interest` and `appeal`."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from ruledeck.engine.game import Game
from ruledeck.engine.runtime.evaluation import Function
from ruledeck.engine.runtime.failures import located
from ruledeck.engine.runtime.primitives import refill_steps
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import Piece, is_move
from ruledeck.engine.state import State
from ruledeck.ir import model
from ruledeck.ir.analysis.usage import answers_hint

ORDINARY_INTEREST = 10  # the prelude's value for `interest` and `appeal`


def _hint(program: Program, name: str) -> Function | None:
    definition = program.rules.prelude[name]
    assert isinstance(definition, model.Def)
    return program.evaluator.defs[definition] if answers_hint(program.rules, name) else None


class Hints:
    """For the states of one game. A hint that fails raises RuleError."""

    def __init__(self, game: Game) -> None:
        self._program = program = game._program
        self._standing = _hint(program, "standing")
        self._interest = _hint(program, "interest")
        self._appeal = _hint(program, "appeal")
        self.has_standing = self._standing is not None
        self.has_interest = self._interest is not None or self._appeal is not None

    def standings(self, state: State) -> list[int | Fraction]:
        """Each seat's `standing`."""
        heap, standing = state._machine.heap, self._standing
        refill_steps(heap)
        try:
            return [standing(heap, each) if standing else 0 for each in self._program.players]
        except Exception as error:
            raise located(self._program, heap, error, None) from None

    def interests(self, state: State, indexes: Iterable[int]) -> list[int]:
        """For the answers at these positions: a move's `interest`, or a piece's `appeal`."""
        machine, program = state._machine, self._program
        heap, interest, appeal = machine.heap, self._interest, self._appeal
        found = []
        try:
            for index in indexes:
                answer = machine.answers[index]
                refill_steps(heap)
                if appeal and type(answer) is Piece:
                    found.append(appeal(heap, program.players[machine.player], answer))
                elif interest and is_move(answer):
                    move = program.evaluator.completions[answer[0]](heap, *answer[1:])
                    found.append(interest(heap, move))
                else:
                    found.append(ORDINARY_INTEREST)
        except Exception as error:
            raise located(program, heap, error, None) from None
        return found
