"""The rules' `interest` and `appeal`, as far as the seat to move can work them out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from ruledeck.engine.observe.masking import BLANK, Mask, MaskedHeap, may_hide
from ruledeck.engine.runtime.evaluation import Function, Lazy
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import KNOWN, MODE, STEPS, UNDOABLE, Heap, Piece
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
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

    def on_moves(self, heap: Heap, moves: Sequence[Value]) -> Sequence[Value]:
        if not self._interest:
            return [None] * len(moves)
        shown, bit, action = [], self._mask.plain_bit, None
        for move in moves:
            if move[0] is not action:
                action = move[0]
                hideable = self._hideable[action]
            for position in hideable:
                value = move[position]
                if type(value) is not Piece or not heap[value.at + KNOWN] & bit:
                    move = _masked_move(self._mask, heap, move)
                    break
            shown.append(move)
        return self._values(self._interest, heap, tuple(shown))

    def on_pieces(self, heap: Heap, answers: Sequence[Value]) -> Sequence[Value] | None:
        if not self._appeal:
            return None
        pieces = self._mask.known_pieces(heap, answers)
        appeals = self._values(self._appeal, heap, self._player, pieces)
        if len(pieces) == len(answers):
            return appeals
        by_piece = dict(zip(pieces, appeals, strict=True))
        return [by_piece.get(each) if type(each) is Piece else None for each in answers]

    def _values(self, hint: Function, heap: Heap, *arguments: Value) -> Sequence[Value]:
        """The last argument is a list, and there is a value for each of its items."""
        try:
            values: Sequence[Value] = hint(self._known(heap), *arguments)
        except Exception:  # using a blank can raise anything
            return self._one_by_one(hint, heap, *arguments)
        return values

    def _one_by_one(self, hint: Function, heap: Heap, *arguments: Value) -> list[Value]:
        *others, items = arguments
        known, values = self._known(heap), []
        for item in items:
            try:
                values += hint(known, *others, (item,))
            except Exception:
                values.append(None)
        return values

    def _known(self, heap: Heap) -> MaskedHeap:
        known = MaskedHeap(self._mask, heap)
        known[STEPS] = _STEPS
        known[MODE] = UNDOABLE
        return known


def _hideable(action: model.Routine) -> tuple[int, ...]:
    """The positions in a move that may hold a secret. Position 0 is for a move that always does."""
    if action.given > 1:
        return (0,)
    return tuple(at for at, each in enumerate(action.parameters, 1) if may_hide(each.type))


def _masked_move(mask: Mask, heap: Heap, move: Value) -> Value:
    """The arguments that the offer fills in are left out too, since no move's text shows them."""
    action, actor = move[:2]
    blanks = (BLANK,) * (action.given - 1)
    return (action, actor, *blanks, *[mask.masked(heap, v) for v in move[2 + len(blanks) :]])


def _compiled(program: Program, name: str) -> Function | None:
    """None if the rules give no such advice, or if it asks who knows a piece, which is unmasked."""
    if not usage.answers_hint(program.rules, name):
        return None
    definition = cast(model.Def, program.rules.prelude[name])
    nodes = (node for rule in usage.needed_by([definition]) for node in usage.own_nodes(rule))
    if any(isinstance(node, ir.Primitive) and node.name == "sees" for node in nodes):
        return None
    return _over_a_list(program, definition)


def _over_a_list(program: Program, definition: model.Def) -> Function:
    """The def for each of a list of last arguments. The optimiser makes one loop of it."""
    span, types = definition.span, [each.type for each in definition.parameters]
    last = len(types) - 1
    others = [ir.Local(span, type, slot) for slot, type in enumerate(types[:last])]
    items = ir.Local(span, t.ListType(types[last]), last)
    item = ir.Local(span, types[last], last + 1)
    each = ir.Clause(span, "for", items, item.slot)
    call = ir.CallDef(span, t.INT, definition, (*others, item))
    loop = ir.Loop(span, t.ListType(t.INT), "list", (each,), call)
    return program.evaluator.function(loop, len(types), len(types) + 1)
