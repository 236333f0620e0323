"""Python forms of the ops at which a game pauses for a player."""

from __future__ import annotations

import ast

from ruledeck.engine.optimize.codegen.builder import py
from ruledeck.engine.optimize.expressions import offers, operations
from ruledeck.engine.optimize.statements.calls import CallWriter
from ruledeck.engine.runtime import flow
from ruledeck.engine.runtime.formatter import SHORT_TEXT, Formatter
from ruledeck.engine.runtime.values import Skip
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t

_OFTEN = 0.1  # the share of moves that must ask a small offer here, for it to be written out


def offer(writer: CallWriter, step: flow.Ask) -> None:
    emitter = writer.emitter
    if emitter.frequency >= _OFTEN and offers.is_small(emitter, step.node):
        emitter.is_pausing = True
        player, moves = offers.listed(emitter, step.node, writer.scope.names)
        emitter.is_pausing = False
        writer.make_frames(step.resume)
    else:
        writer.make_frames(step.resume)
        player, moves = emitter.fresh(), emitter.fresh()
        listing = emitter.later(lambda: emitter.functions.offers[step.node])
        listed = py("listing(h, f)", listing=listing)
        if early := writer.listed_early.get(step.node):
            listed = py("a or b", a=early, b=listed)
        emitter.do("p, t = x", p=player, t=moves, x=listed)
    _pause(writer, step, player, moves)


def choose(writer: CallWriter, step: flow.Choose) -> None:
    emitter, node = writer.emitter, step.node
    player = emitter.atom(writer.value(node.player))
    items = operations.items(emitter, node.options, writer.scope.names)
    if t.may_hold_pieces(node.options.type):
        merge = emitter.constant(emitter.functions.merger.for_choice)
        answers = emitter.store(py("merge(h, p.bit, x)", merge=merge, p=player, x=items))
    elif emitter.functions.merger.is_distinct(node.options):
        answers = emitter.store(py("[*x]", x=items))
    else:
        answers = emitter.store(py("[*dict.fromkeys(x)]", x=items))
    if node.skip:
        _add_skip(writer, emitter.atom(writer.value(node.skip)), player, answers)
    writer.make_frames(step.resume)
    _pause(writer, step, player, answers)


def _add_skip(writer: CallWriter, text: ast.expr, player: ast.expr, answers: ast.expr) -> None:
    emitter, constant = writer.emitter, writer.emitter.constant
    known = emitter.known(text)
    if known and type(known[0]) is str and len(known[0]) <= SHORT_TEXT:
        emitter.do("t.append(x)", t=answers, x=constant(Skip(known[0])))
        return
    emitter.note_call()
    emitter.do(
        "if x is not None: t.append(Skip(Formatter(program, h, p.seat).text(x)))",
        x=text,
        t=answers,
        Skip=constant(Skip),
        Formatter=constant(Formatter),
        program=constant(emitter.program),
        p=player,
    )


def _pause(
    writer: CallWriter, step: flow.Ask | flow.Choose, player: ast.expr, answers: ast.expr
) -> None:
    emitter = writer.emitter
    emitter.do("if not x: raise ValueError", x=answers)
    emitter.do("m.question = x", x=emitter.constant(step.question))
    emitter.do("m.player = x.seat", x=player)
    emitter.do("m.answers = x", x=answers)
    emitter.do("m.running = False")
    emitter.do("return")


def keep_answer(writer: CallWriter, node: ir.Choose) -> None:
    form = "None if type(m.answer) is Skip else m.answer" if node.skip else "m.answer"
    writer.assign(node.into, py(form, Skip=writer.emitter.constant(Skip)))
