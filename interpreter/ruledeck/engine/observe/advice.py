"""The rules' `interest` and `appeal`, as far as the seat to move can work them out."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from math import inf
from typing import cast

from ruledeck.engine.observe.masking import BLANK, Mask, MaskedHeap
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import KNOWN, Heap, Piece
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis import usage
from ruledeck.ir.operations import Items, Value

_STEPS = 100_000  # for one decision's advice, which must not slow every move of a game
# A move is a long shot if another has over so many times its interest. Most moves of a wide choice
# are, so time is saved by describing those only by their action and their interest.
_LONG_SHOT_RATIO = 50
_NO_ADVICE = inf  # which no long shot has


class Advice:
    """A list has no whole number where the advice fails or needs a secret."""

    def __init__(self, program: Program, seat: int) -> None:
        self._player = (program.players[seat],)
        self.mask = Mask(program, seat)
        self._hideable = cache(_hideable)
        self._interest = _hint(self.mask, "interest")
        self._appeal = _hint(self.mask, "appeal")

    def masked_moves(self, heap: Heap, moves: Sequence[Value]) -> Sequence[Value]:
        """The very same list, if there is no advice to hide anything from."""
        if not self._interest:
            return moves
        shown, bit = [], self.mask.plain_bit
        for move in moves:
            for position in self._hideable(move[0]):
                value = move[position]
                if type(value) is not Piece or not heap[value.at + KNOWN] & bit:
                    move = _masked_move(self.mask, heap, move)
                    break
            shown.append(move)
        return shown

    def on_moves(self, heap: Heap, moves: Sequence[Value]) -> tuple[Sequence[float], float]:
        """Their interests, and the least interest of a move that is no long shot.

        The moves must hold nothing that the seat does not know.
        """
        if not self._interest:
            return [_NO_ADVICE] * len(moves), -inf
        interests = self._interest.values(heap, (), tuple(moves))
        try:
            best = max(1, *interests)
        except TypeError:
            best = max([1, *(each for each in interests if type(each) is int)])
            interests = [each if type(each) is int else _NO_ADVICE for each in interests]
        least = -(-best // _LONG_SHOT_RATIO)  # rounded up
        return interests, least if best > _LONG_SHOT_RATIO else -inf

    def on_pieces(self, heap: Heap, answers: Sequence[Value]) -> Sequence[Value]:
        pieces = self.mask.known_pieces(heap, answers) if self._appeal else ()
        if not (self._appeal and pieces):
            return [None] * len(answers)
        appeals = self._appeal.values(heap, self._player, pieces)
        if len(pieces) == len(answers):
            return appeals
        by_piece = dict(zip(pieces, appeals, strict=True))
        return [by_piece.get(each) if type(each) is Piece else None for each in answers]


class _Hint:
    def __init__(self, mask: Mask, definition: model.Def) -> None:
        self._mask = mask
        self._function = mask.program.evaluator.hints[definition]

    def values(self, heap: Heap, others: Items, items: Items) -> Sequence[Value]:
        """One for each item, which is the hint's last argument."""
        known = MaskedHeap(self._mask, heap, _STEPS)
        try:
            values: Sequence[Value] = self._function(known, *others, items)
        except Exception:  # using a blank can raise anything
            return self._one_by_one(heap, others, items)
        return values

    def _one_by_one(self, heap: Heap, others: Items, items: Items) -> list[Value]:
        known, values = MaskedHeap(self._mask, heap, _STEPS), []
        for item in items:
            try:
                values += self._function(known, *others, (item,))
            except Exception:
                values.append(None)
        return values


def _hideable(action: model.Routine) -> tuple[int, ...]:
    """The positions in a move that may hold a secret. Position 0 is for a move that always does."""
    if action.given > 1:
        return (0,)
    return tuple(at for at, each in enumerate(action.parameters, 1) if t.may_hide(each.type))


def _masked_move(mask: Mask, heap: Heap, move: Value) -> Value:
    """The arguments that the offer fills in are left out too, since no move's text shows them."""
    action, actor = move[:2]
    blanks = (BLANK,) * (action.given - 1)
    return (action, actor, *blanks, *[mask.masked(heap, v) for v in move[2 + len(blanks) :]])


def _hint(mask: Mask, name: str) -> _Hint | None:
    """None if the rules give no such advice, or if it asks who knows a piece, which is unmasked."""
    rules = mask.program.rules
    if not usage.answers_hint(rules, name):
        return None
    definition = cast(model.Def, rules.prelude[name])
    nodes = [node for rule in usage.needed_by([definition]) for node in usage.own_nodes(rule)]
    if any(isinstance(node, ir.Primitive) and node.name == "sees" for node in nodes):
        return None
    return _Hint(mask, definition)
