"""The rules' `interest` and `appeal`, as far as the seat to move can work them out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from ruledeck.engine.observe.masking import BLANK, Mask, MaskedHeap, may_hide
from ruledeck.engine.runtime.evaluation import Function, Lazy
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import MODE, STEPS, UNDOABLE, Heap, Piece
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis import usage
from ruledeck.ir.operations import Value

_STEPS = 100_000  # for one decision's advice, which must not slow every move of a game


class Advice:
    """Each list has None for an answer whose advice fails or needs a secret."""

    def __init__(self, program: Program, seat: int) -> None:
        self._player = program.players[seat]
        self._mask = Mask(program, seat)
        self._blanks = Lazy(_blanks)
        self.interest = _compiled(program, "interest")
        self.appeal = _compiled(program, "appeal")

    def _known(self, heap: Heap) -> MaskedHeap:
        known = MaskedHeap(self._mask, heap)
        known[STEPS] = _STEPS
        known[MODE] = UNDOABLE
        return known

    def on_moves(self, heap: Heap, moves: Sequence[Value]) -> list[int | None]:
        assert self.interest
        interest, blanks_for = self.interest, self._blanks
        known = self._known(heap)
        masked = known.masked
        found: list[int | None] = []
        for move in moves:
            blanks = blanks_for[move[0]]
            if blanks is not None:
                move = (move[0], move[1], *blanks, *map(masked, move[2 + len(blanks) :]))
            try:
                value = interest(known, move)
            except Exception:  # using a blank can raise anything
                value = None
            found.append(None if value is BLANK else value)
        return found

    def on_pieces(self, heap: Heap, answers: Sequence[Value]) -> list[int | None]:
        assert self.appeal
        known = self._known(heap)
        found: list[int | None] = []
        for answer in answers:
            is_known = type(known.masked(answer)) is Piece
            try:
                value = self.appeal(known, self._player, answer) if is_known else None
            except Exception:
                value = None
            found.append(None if value is BLANK else value)
        return found


def _blanks(action: model.Routine) -> tuple[Value, ...] | None:
    """One for each argument that the offer fills in, which no move's text shows.

    None if no argument can be a secret.
    """
    is_open = action.given == 1 and not any(may_hide(each.type) for each in action.parameters)
    return None if is_open else (BLANK,) * (action.given - 1)


def _compiled(program: Program, name: str) -> Function | None:
    """None if the rules give no such advice, or if it asks who knows a piece, which is unmasked."""
    if not usage.answers_hint(program.rules, name):
        return None
    definition = cast(model.Def, program.rules.prelude[name])
    nodes = (node for rule in usage.needed_by([definition]) for node in usage.own_nodes(rule))
    if any(isinstance(node, ir.Primitive) and node.name == "sees" for node in nodes):
        return None
    return program.evaluator.defs[definition]
