"""The rules' `interest` and `appeal`, as far as the seat to move can work them out."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat
from typing import cast

from ruledeck.engine.observe.masking import BLANK, Mask, MaskedHeap, may_hide
from ruledeck.engine.runtime.evaluation import Function, Lazy
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import KNOWN, MODE, STEPS, UNDOABLE, Heap, Piece
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis import usage
from ruledeck.ir.operations import Value

_STEPS = 100_000  # for one decision's advice, which must not slow every move of a game


class Advice:
    """Each list has something other than a number where the advice fails or needs a secret."""

    def __init__(self, program: Program, seat: int) -> None:
        self._player = program.players[seat]
        self._mask = Mask(program, seat)
        self._hideable = Lazy(_hideable)
        self._interest = _compiled(program, "interest")
        self._appeal = _compiled(program, "appeal")

    def on_moves(self, heap: Heap, moves: Sequence[Value]) -> list[Value]:
        if not self._interest:
            return [None] * len(moves)
        known, shown, hideable, bit = self._known(heap), [], self._hideable, self._mask.plain_bit
        for move in moves:
            for position in hideable[move[0]]:
                value = move[position]
                if type(value) is not Piece or not heap[value.at + KNOWN] & bit:
                    move = _masked_move(known, move)
                    break
            shown.append(move)
        return _each(self._interest, known, shown)

    def on_pieces(self, heap: Heap, answers: Sequence[Value]) -> list[Value] | None:
        if not self._appeal:
            return None
        known = self._known(heap)
        pieces = [each for each in answers if type(each) is Piece and known.masked(each) is each]
        appeals = _each(self._appeal, known, [self._player] * len(pieces), pieces)
        if len(pieces) == len(answers):
            return appeals
        by_piece = dict(zip(pieces, appeals, strict=True))
        return [by_piece.get(each) if type(each) is Piece else None for each in answers]

    def _known(self, heap: Heap) -> MaskedHeap:
        known = MaskedHeap(self._mask, heap)
        known[STEPS] = _STEPS
        known[MODE] = UNDOABLE
        return known


def _each(function: Function, known: MaskedHeap, *columns: Sequence[Value]) -> list[Value]:
    values: list[Value] = []
    results = map(function, repeat(known), *columns)
    while len(values) < len(columns[0]):
        try:
            values += results  # which keeps those before a failure, and goes on after it
        except Exception:  # using a blank can raise anything
            values.append(None)
    return values


def _hideable(action: model.Routine) -> tuple[int, ...]:
    """The positions in a move that may hold a secret. Position 0 is for a move that always does."""
    if action.given > 1:
        return (0,)
    return tuple(at for at, each in enumerate(action.parameters, 1) if may_hide(each.type))


def _masked_move(known: MaskedHeap, move: Value) -> Value:
    """The arguments that the offer fills in are left out too, since no move's text shows them."""
    action, actor = move[:2]
    blanks = (BLANK,) * (action.given - 1)
    return (action, actor, *blanks, *map(known.masked, move[2 + len(blanks) :]))


def _compiled(program: Program, name: str) -> Function | None:
    """None if the rules give no such advice, or if it asks who knows a piece, which is unmasked."""
    if not usage.answers_hint(program.rules, name):
        return None
    definition = cast(model.Def, program.rules.prelude[name])
    nodes = (node for rule in usage.needed_by([definition]) for node in usage.own_nodes(rule))
    if any(isinstance(node, ir.Primitive) and node.name == "sees" for node in nodes):
        return None
    return program.evaluator.defs[definition]
