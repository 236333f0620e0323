"""The ops for moves that happen together.

With hooks on `move`, each piece's call is made three times, and each time runs one stage of it:
first every replacement, then every `before` hook, then, once all the pieces are placed, every
`after`. The stage is the last local of the call's frame, and is None for an ordinary move.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from ruledeck.engine.compile import effects, hooks
from ruledeck.engine.compile.context import Context
from ruledeck.engine.runtime.frames import RESUME, Frame, Op
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.values import KNOWN, Heap, Piece, Zone
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Fault, Items

Step = tuple[Piece, Zone, Zone, bool]  # a piece, its source, its destination, and `to_bottom`

_STAGE = 4  # the slot after a step's four
_BEFORE, _AFTER = "before", "after"  # while replacements run, it says where to list the step


def move_together(context: Context, node: ir.MoveTogether, following: Op) -> Op:
    listed = context.expression(node.moves)
    left_slot = node.cursor + 1

    def place_unhooked(machine: Machine, heap: Heap, frame: Frame) -> Op:
        _place(machine, _steps(heap, listed(heap, frame)))
        return following

    if not context.program.rules.move.hooks:
        return place_unhooked

    after = _calls(context, node, _AFTER, following)

    def place(machine: Machine, heap: Heap, frame: Frame) -> Op:
        # A piece that a hook has moved meanwhile stays where it is.
        steps = frame[node.cursor] = tuple([s for s in frame[left_slot] if heap[s[0].at] is s[1]])
        frame[left_slot] = None
        _place(machine, steps)
        return after

    before = _calls(context, node, _BEFORE, context.at(node.span, place))

    def replaced(_m: Machine, _h: Heap, frame: Frame) -> Op:
        frame[node.cursor] = frame[left_slot]
        return before

    replace = _calls(context, node, None, replaced)

    def begin(_: Machine, heap: Heap, frame: Frame) -> Op:
        frame[node.cursor] = _steps(heap, listed(heap, frame))
        frame[left_slot] = ()
        return replace

    return begin


def _calls(context: Context, node: ir.MoveTogether, stage: str | None, following: Op) -> Op:
    """Calls `move` for each step in the cursor. With no stage, it is for the replacements."""
    code = context.program.codes[context.program.rules.move]
    padding = code.padding(_STAGE + 1, node.span)

    def advance(machine: Machine, _: Heap, frame: Frame) -> Op | None:
        if not frame[node.cursor]:
            return following
        step = frame[node.cursor][0]
        frame[node.cursor] = frame[node.cursor][1:]
        frame[RESUME] = advance
        if stage:
            machine.push([*step, stage, *padding, code.proceeding, code])
        else:
            list_at = len(machine.frames) - 1, node.cursor + 1
            machine.push([*step, list_at, *padding, code.entry, code])
        return None

    return context.resume_point(context.at(node.span, advance))


def staged(context: Context, whole: Op, done: Op) -> Op:
    """What a call of `move` does once it is past its replacements."""
    move, after = context.program.rules.move, context.code.ending
    before = hooks.triggers(context, move, "before", done, on_end=done)

    def run_stage(machine: Machine, heap: Heap, frame: Frame) -> Op:
        stage = frame[_STAGE]
        if stage is None:
            return whole
        if stage in (_BEFORE, _AFTER):
            return before if stage == _BEFORE else after
        depth, slot = stage
        piece, _, zone, to_bottom = frame[:_STAGE]
        machine.frames[depth][slot] += _steps(heap, [((piece,), zone, to_bottom)])
        return done

    return run_stage


def _steps(heap: Heap, moves: Sequence[Items]) -> tuple[Step, ...]:
    """One for each piece. If several moves name it, the first counts."""
    steps: dict[Piece, Step] = {}
    for pieces, zone, to_bottom in moves:
        for piece in pieces:
            if heap[piece.at] is None:
                raise Fault(piece, " has been destroyed, so it cannot move")
            steps.setdefault(piece, (piece, heap[piece.at], zone, to_bottom))
    return tuple(steps.values())


def _place(machine: Machine, steps: Sequence[Step]) -> None:
    """Nobody loses track of a piece that leaves with all its zone, or that has just arrived."""
    heap = machine.heap
    arrived: set[Piece] = set()
    for (source, zone, to_bottom), group in groupby(steps, lambda step: step[1:]):
        moving = tuple([step[0] for step in group])
        tracked = [piece for piece in heap[source.at] if piece in arrived]
        if len(tracked) + len(moving) == len(heap[source.at]):
            tracked += moving
        known = [heap[piece.at + KNOWN] for piece in tracked]
        effects.move_all(machine, moving, zone, to_bottom)
        for piece, seats in zip(tracked, known, strict=True):
            heap[piece.at + KNOWN] |= seats
        arrived.update(moving)
    machine.up_to_date = 0
