"""The one reader of what a game's rules advise the tools: `standing`, `interest` and `appeal`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from ruledeck.engine.compile import snippets
from ruledeck.engine.game import Game
from ruledeck.engine.runtime.evaluation import Function
from ruledeck.engine.runtime.failures import located
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.primitives import refill_steps
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import Heap, Piece, is_move
from ruledeck.engine.state import State
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis.usage import answers_hint
from ruledeck.ir.operations import Value

ORDINARY_INTEREST = 10  # the prelude's value for `interest` and `appeal`
AT_LIMIT = "at a limit"  # the measure by which rules say that a game was cut short

_LIMIT_WORDS = re.compile(r"\b(limit|stalled|cap|capped|too long)\b", re.IGNORECASE)


def ended_at_limit(state: State) -> bool:
    """By the rules' own measure; if that is missing or fails, by the words of the ending."""
    if state.result is None:
        return False
    for measure in state.game.rules.measures:
        if measure.name == AT_LIMIT:
            with suppress(RuleError):
                return bool(snippets.evaluate(state._machine, measure.value, [None] * measure.size))
    return bool(_LIMIT_WORDS.search(state.result.ending))


def _hint(program: Program, name: str) -> Function | None:
    definition = program.rules.prelude[name]
    assert isinstance(definition, model.Def)
    is_given = answers_hint(program.rules, name)
    return program.evaluator.mapped_defs[definition] if is_given else None


@lru_cache(maxsize=4)
def _opening_with_lets(rules: model.Rules) -> set[model.Routine]:
    """Their moves must be completed before a rule can read them."""
    return {each for each in rules.routines if ir.SetLocal in map(type, each.header)}


class Hints:
    """For the states of one game. A hint that fails raises RuleError."""

    def __init__(self, game: Game) -> None:
        self._program = program = game._program
        self._standing = _hint(program, "standing")
        self._interest = _hint(program, "interest")
        self._appeal = _hint(program, "appeal")
        self._with_lets = _opening_with_lets(program.rules)
        self.has_standing = self._standing is not None
        self.has_interest = self._interest is not None or self._appeal is not None

    def standings(self, state: State) -> list[int | Fraction]:
        """Each seat's `standing`."""
        heap, players = state._machine.heap, self._program.players
        refill_steps(heap)
        try:
            return self._standing(heap, players) if self._standing else [0] * len(players)
        except Exception as error:
            raise located(self._program, heap, error, None) from None

    def interests(self, state: State, indexes: Iterable[int]) -> list[int]:
        """For the answers at these positions: a move's `interest`, or a piece's `appeal`."""
        machine = state._machine
        answers = [*map(machine.answers.__getitem__, indexes)]
        try:
            if machine.question and isinstance(machine.question.node, ir.Offer):
                return self._of_moves(machine.heap, answers)
            if all(type(answer) is Piece for answer in answers):
                return self._of_pieces(machine, answers)
            return [self._of_choice(machine, answer) for answer in answers]
        except Exception as error:
            raise located(self._program, machine.heap, error, None) from None

    def _of_moves(self, heap: Heap, moves: list[Value]) -> list[int]:
        if not self._interest:
            return [ORDINARY_INTEREST] * len(moves)
        if self._with_lets:
            moves = [self._completed(heap, m) if m[0] in self._with_lets else m for m in moves]
        refill_steps(heap)
        interests: list[int] = self._interest(heap, moves)
        return interests

    def _completed(self, heap: Heap, move: Value) -> Value:
        refill_steps(heap)
        return self._program.evaluator.completions[move[0]](heap, *move[1:])

    def _of_choice(self, machine: Machine, answer: Value) -> int:
        if is_move(answer):
            return self._of_moves(machine.heap, [answer])[0]
        return self._of_pieces(machine, [answer])[0] if type(answer) is Piece else ORDINARY_INTEREST

    def _of_pieces(self, machine: Machine, pieces: list[Value]) -> list[int]:
        if not self._appeal:
            return [ORDINARY_INTEREST] * len(pieces)
        refill_steps(machine.heap)
        players = [self._program.players[machine.player]] * len(pieces)
        appeals: list[int] = self._appeal(machine.heap, players, pieces)
        return appeals
