"""Python forms of the statements that change the game. They call the same functions as the ops."""

from __future__ import annotations

import ast

from ruledeck.engine.compile import effects, state_triggers
from ruledeck.engine.optimize.expressions.builder import call, name, py
from ruledeck.engine.optimize.expressions.emitter import Emitter
from ruledeck.engine.optimize.statements.calls import CallWriter
from ruledeck.engine.runtime import pieces
from ruledeck.engine.runtime.frames import Op
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.values import KNOWN, PIECE_SLOTS, Piece, Zone
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t

_PLACE_IN_PUBLIC = """
if piece.design.has_move_effects or len(h) > small:
    in_general
else:
    source = h[piece.at].at
    left = [*h[source]]
    left.remove(piece)
    h[source] = (*left,)
    h[there] += (piece,)
    h[piece.at] = zone
    h[piece.at + known] = everyone
"""


def change(writer: CallWriter, op: Op, node: ir.SetVar | ir.Move | ir.Effect) -> None:
    if isinstance(node, ir.SetVar):
        _set_var(writer, node)
    elif isinstance(node, ir.Move):
        _move(writer, node)
    elif node.name == "say":
        _say(writer, op, node)
    else:
        _effect(writer, node)


def _note_change(writer: CallWriter, still_true: int = 0) -> None:
    """`still_true` has the bits of `machine.up_to_date` that the change leaves alone."""
    emitter, program = writer.emitter, writer.emitter.program
    in_use = state_triggers.bits_in_use(program)
    if in_use & still_true == in_use:
        return
    if in_use & still_true:
        emitter.do("m.up_to_date &= x", x=emitter.constant(still_true))
    else:
        emitter.do("m.up_to_date = 0")


def _set_var(writer: CallWriter, node: ir.SetVar) -> None:
    emitter, program = writer.emitter, writer.emitter.program
    new, offset = writer.value(node.value), emitter.constant(program.layout.offsets[node.var])
    if node.var.domain:
        new, domain = emitter.atom(new), emitter.constant(program.domains[node.var])
        emitter.do("if x not in d and x is not None: raise ValueError", x=new, d=domain)
    if node.holder:
        holder = emitter.subject(node.holder, writer.scope.names)
        offset = py("x.at + i", x=holder, i=offset)
    emitter.do("h[i] = x", i=offset, x=new)
    _note_change(writer, state_triggers.unaffected_by(program, node.var))


def _move(writer: CallWriter, node: ir.Move) -> None:
    emitter, constant = writer.emitter, writer.emitter.constant
    what, zone = writer.value(node.what), writer.value(node.zone)
    to_bottom = constant(node.to_bottom)
    if isinstance(node.what.type, t.ListType):
        moving = call(constant(_move_all), [name("m"), what, zone, to_bottom])
        emitter.do("x", x=moving)
    else:
        _place(emitter, node, emitter.atom(what), zone)
    _note_change(writer)


def _place(emitter: Emitter, node: ir.Move, piece: ast.expr, zone: ast.expr) -> None:
    """Laying an ordinary piece on one of the game's public zones is written out."""
    constant, everyone = emitter.constant, emitter.program.everyone
    arguments = [name("h"), piece, zone, constant(everyone), constant(node.to_bottom)]
    in_general = call(constant(pieces.place), arguments)
    (known,) = emitter.known(zone) or (None,)
    kind = node.what.type
    fits = known and isinstance(kind, t.Kind) and known.kind in kind.lineage()
    if not (known and fits and known.sight == everyone) or node.to_bottom:
        emitter.do("x", x=in_general)
        return
    emitter.do(
        _PLACE_IN_PUBLIC,
        piece=piece,
        zone=zone,
        there=constant(known.at),
        known=constant(KNOWN),
        everyone=constant(everyone),
        small=constant(pieces.LARGE_ZONES * PIECE_SLOTS),
        in_general=in_general,
        source=emitter.fresh(),
        left=emitter.fresh(),
    )


def _move_all(machine: Machine, moving: tuple[Piece, ...], zone: Zone, to_bottom: bool) -> None:
    """Only pieces from a private zone call for more than their placing."""
    heap = machine.heap
    if not moving:
        return
    source = heap[moving[0].at]
    if source and source.level != "private":
        pieces.place_all(heap, moving, zone, zone.everyone, to_bottom)
    else:
        effects.move_all(machine, moving, zone, to_bottom)


def _say(writer: CallWriter, op: Op, node: ir.Effect) -> None:
    """With the log off, its words are worked out only to see that they can be."""
    emitter, frame = writer.emitter, writer.locals(node)
    emitter.do("if m.checks_invariants: op(m, h, x)", op=emitter.constant(op), x=frame)


def _effect(writer: CallWriter, node: ir.Effect) -> None:
    emitter = writer.emitter
    arguments = [name("m"), *map(writer.value, node.arguments)]
    value = emitter.store(call(emitter.constant(effects.EFFECTS[node.name]), arguments))
    if node.into is not None:
        writer.assign(node.into, value)
    _note_change(writer)


def finish(writer: CallWriter, node: ir.Finish) -> None:
    emitter = writer.emitter
    parts = (node.ending, node.scores, node.winners)
    values = [emitter.atom(writer.value(part)) if part else py("None") for part in parts]
    writer.make_frames()
    emitter.do("return x", x=call(emitter.constant(effects.finish), [name("m"), *values]))
