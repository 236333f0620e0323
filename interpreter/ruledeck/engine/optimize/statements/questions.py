"""Python forms of the ops at which a game pauses for a player."""

from __future__ import annotations

import ast

from ruledeck.engine.optimize.codegen.builder import py
from ruledeck.engine.optimize.expressions import offers, operations
from ruledeck.engine.optimize.statements.calls import CallWriter
from ruledeck.engine.runtime import flow, merging
from ruledeck.engine.runtime.formatter import Formatter
from ruledeck.engine.runtime.frames import RESUME
from ruledeck.engine.runtime.values import Skip
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t


def offer(writer: CallWriter, step: flow.Ask) -> None:
    emitter = writer.emitter
    if offers.is_small(emitter, step.node):
        player, moves = offers.listed(emitter, step.node, writer.scope.names)
        writer.make_frames()
    else:
        writer.make_frames()
        player, moves = emitter.fresh(), emitter.fresh()
        listing = emitter.later(lambda: emitter.functions.offers[step.node])
        emitter.do("p, t = listing(h, f)", p=player, t=moves, listing=listing)
    _pause(writer, step, player, moves)


def choose(writer: CallWriter, step: flow.Choose) -> None:
    emitter, constant, node = writer.emitter, writer.emitter.constant, step.node
    player = emitter.atom(writer.value(node.player))
    items = operations.items(emitter, node.options, writer.scope.names)
    program, options = constant(emitter.program), node.options.type
    if isinstance(options, t.ListType) and isinstance(options.item, t.Kind):
        merge = constant(emitter.functions.merger.for_choice)
        merged = py("merge(h, p.bit, x)", merge=merge, p=player, x=items)
    elif t.may_hold_pieces(options):
        merge = constant(merging.for_choice)
        merged = py("merge(program, h, p.bit, x)", merge=merge, program=program, p=player, x=items)
    else:
        merged = py("[*dict.fromkeys(x)]", x=items)
    answers = emitter.store(merged)
    if node.skip:
        emitter.note_call()
        emitter.do(
            "if x is not None: t.append(Skip(Formatter(program, h, p.seat).text(x)))",
            x=emitter.atom(writer.value(node.skip)),
            t=answers,
            Skip=constant(Skip),
            Formatter=constant(Formatter),
            program=program,
            p=player,
        )
    writer.make_frames()
    _pause(writer, step, player, answers)


def _pause(
    writer: CallWriter, step: flow.Ask | flow.Choose, player: ast.expr, answers: ast.expr
) -> None:
    emitter, constant = writer.emitter, writer.emitter.constant
    emitter.do("if not x: raise ValueError", x=answers)
    emitter.do("f[i] = x", i=constant(RESUME), x=constant(step.resume))
    emitter.do("m.question = x", x=constant(step.question))
    emitter.do("m.player = x.seat", x=player)
    emitter.do("m.answers = x", x=answers)
    emitter.do("m.running = False")
    emitter.do("return")


def keep_answer(writer: CallWriter, node: ir.Choose) -> None:
    form = "None if type(m.answer) is Skip else m.answer" if node.skip else "m.answer"
    writer.assign(node.into, py(form, Skip=writer.emitter.constant(Skip)))
