"""The rules' `interest` and `appeal`, as far as the seat to move can work them out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from ruledeck.engine.observe.masking import BLANK, Mask, MaskedHeap
from ruledeck.engine.runtime.evaluation import Function
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import DEPTH, STEPS, Heap, Piece
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis import usage
from ruledeck.ir.operations import Value

_STEPS = 20_000  # for one answer's advice, which must not slow every move of a game


class Advice:
    """Each list has None for an answer whose advice fails or needs a secret."""

    def __init__(self, program: Program, seat: int) -> None:
        self._program = program
        self._player = program.players[seat]
        self._mask = Mask(program, seat)
        self.interest = _compiled(program, "interest")
        self.appeal = _compiled(program, "appeal")

    def on_moves(self, heap: Heap, moves: Sequence[Value]) -> list[int | None]:
        assert self.interest
        interest, completions = self.interest, self._program.evaluator.completions
        known = MaskedHeap(self._mask, heap)
        found: list[int | None] = []
        for action, player, *arguments in moves:
            if arguments:
                arguments = [*map(known.masked, arguments)]
                # What the offer filled in is no part of a move's text, so it may be a secret.
                given = action.given - 1
                arguments[:given] = [BLANK] * given
            known[STEPS] = _STEPS
            known[DEPTH] = 0
            try:
                found.append(interest(known, completions[action](known, player, *arguments)))
            except Exception:  # using a blank can raise anything
                found.append(None)
        return found

    def on_pieces(self, heap: Heap, answers: Sequence[Value]) -> list[int | None]:
        assert self.appeal
        known = MaskedHeap(self._mask, heap)
        found: list[int | None] = []
        for answer in answers:
            known[STEPS] = _STEPS
            known[DEPTH] = 0
            is_known = type(known.masked(answer)) is Piece
            try:
                found.append(self.appeal(known, self._player, answer) if is_known else None)
            except Exception:
                found.append(None)
        return found


def _compiled(program: Program, name: str) -> Function | None:
    """None if the rules give no such advice, or if it asks who knows a piece, which is unmasked."""
    if not usage.answers_hint(program.rules, name):
        return None
    definition = cast(model.Def, program.rules.prelude[name])
    nodes = (node for rule in usage.needed_by([definition]) for node in usage.own_nodes(rule))
    if any(isinstance(node, ir.Primitive) and node.name == "sees" for node in nodes):
        return None
    return program.evaluator.defs[definition]
