"""Compiles statements to ops, last first, so that each op knows the one that follows it."""

from __future__ import annotations

from typing import Literal, assert_never

from attrs import evolve

from ruledeck.engine.compile import effects, hooks, questions, state_triggers, together
from ruledeck.engine.compile.causes import deciding_values
from ruledeck.engine.compile.context import Context
from ruledeck.engine.runtime import chance, flow, log
from ruledeck.engine.runtime.frames import CODE, RESULT, RESUME, SITE, Frame, Op, end_frame
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.primitives import out_of_steps
from ruledeck.engine.runtime.values import STEPS, Heap
from ruledeck.errors import RuleError
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Fault
from ruledeck.source.text import quoted

_MOVE_ARGUMENTS = 4  # the piece, its source, its destination, and how: see `effects.move_all`


def block(context: Context, body: ir.Block, following: Op) -> Op:
    for node in reversed(body):
        op = context.at(node.span, _statement(context, node, following))
        following = context.traced(node, op)
    return following


def _statement(context: Context, node: ir.Statement, following: Op) -> Op:
    node = ir.exact_statement(node)
    match node:
        case ir.SetLocal():
            return _store(context, node.slot, node.value, following)
        case ir.SetVar():
            return _set_var(context, node, following)
        case ir.If():
            return _if(context, node, following)
        case ir.For():
            return _for(context, node, following)
        case ir.While():
            return _while(context, node, following)
        case ir.Word():
            return _word(context, node, following)
        case ir.Call():
            return _call(context, node, following)
        case ir.Return():
            if node.value is None:
                return context.returning
            return _store(context, RESULT, node.value, context.returning)
        case ir.Proceed():
            return hooks.proceed(context, node, following)
        case ir.End():
            return context.described(_end(node), flow.Transfer())
        case ir.Finish():
            return _finish(context, node)
        case ir.Move():
            compile_move = _hooked_move if context.program.rules.move.hooks else _move
            return compile_move(context, node, following)
        case ir.MoveTogether():
            return together.move_together(context, node, following)
        case ir.Effect():
            compile_effect = _say if node.name == "say" else _effect
            return compile_effect(context, node, following)
        case ir.Offer():
            return questions.offer(context, node, following)
        case ir.Choose():
            return questions.choose(context, node, following)
        case ir.UseMove():
            return questions.use_move(context, node, following)
        case ir.Assert():
            words = ir.Const(node.span, t.TEXT, f"{quoted(node.condition.span)} does not hold")
            return assertion(context, node.condition, node.message or words, "", following)
        case ir.Require() | ir.Cost():
            raise AssertionError("opening lines are compiled with their routine")
        case _:
            assert_never(node)


def assertion(
    context: Context, condition: ir.Expr, message: ir.Expr, prefix: str, following: Op
) -> Op:
    test = context.expression(condition)

    def check(machine: Machine, heap: Heap, frame: Frame) -> Op:
        if test(heap, frame):
            return following
        formatter = machine.formatter(None)
        words = formatter.text(machine.program.walker.evaluate(message, heap, frame))
        error = RuleError(prefix + words, condition.span)
        error.values = deciding_values(formatter, condition, frame)
        raise error

    return context.described(check, flow.Check(following, condition))


def _store(context: Context, slot: int, expr: ir.Expr, following: Op) -> Op:
    value = context.expression(expr)

    def store(_: Machine, heap: Heap, frame: Frame) -> Op:
        frame[slot] = value(heap, frame)
        return following

    return context.described(store, flow.Store(following, slot, expr))


def _set_var(context: Context, node: ir.SetVar, following: Op) -> Op:
    program, var = context.program, node.var
    value = context.expression(node.value)
    find_holder = context.expression(node.holder) if node.holder else None
    offset = program.layout.offsets[var]
    domain = program.domains[var] if var.domain else None
    still_up_to_date = state_triggers.unaffected_by(program, var)

    def set_var(machine: Machine, heap: Heap, frame: Frame) -> Op:
        new = value(heap, frame)
        holder = find_holder(heap, frame) if find_holder else None
        address = holder.addresses[offset] if holder else offset
        if domain is not None and new not in domain and new is not None:
            raise Fault(f"`{var.name}` cannot be ", new, ": that is not in its `in` list")
        if machine.events is not None:
            machine.line = node.span
            log.changed(machine, var, holder, heap[address], new)
        heap[address] = new
        machine.up_to_date &= still_up_to_date
        return following

    return context.described(set_var, flow.Change(following, node))


def _if(context: Context, node: ir.If, following: Op) -> Op:
    test = context.expression(node.condition)
    then = block(context, node.then, following)
    otherwise = block(context, node.otherwise, following)

    def branch(_: Machine, heap: Heap, frame: Frame) -> Op:
        return then if test(heap, frame) else otherwise

    return context.described(branch, flow.Branch(following, node.condition, then, otherwise))


def _for(context: Context, node: ir.For, following: Op) -> Op:
    source = context.expression(node.source)
    test = context.expression(node.condition) if node.condition else None
    item_slot = node.slot
    index_slot = node.cursor
    list_slot = node.cursor + 1

    def advance(_: Machine, heap: Heap, frame: Frame) -> Op:
        items = frame[list_slot]
        index = frame[index_slot]
        while index < len(items):
            frame[item_slot] = items[index]
            index += 1
            if test is None or test(heap, frame):
                frame[index_slot] = index
                return body
        return following

    def begin(machine: Machine, heap: Heap, frame: Frame) -> Op:
        items = frame[list_slot] = source(heap, frame)
        if not items:
            return following
        frame[index_slot] = 0
        heap[STEPS] -= len(items)
        if heap[STEPS] < 0:
            raise out_of_steps()
        return advance(machine, heap, frame)

    inside = evolve(context, breaking=following, continuing=context.at(node.span, advance))
    body = block(inside, node.body, advance)
    context.described(advance, flow.Loop(following, node, advance, body))
    return context.described(begin, flow.Loop(following, node, advance, body, is_start=True))


def _while(context: Context, node: ir.While, following: Op) -> Op:
    test = context.expression(node.condition) if node.condition else None

    def again(_: Machine, heap: Heap, frame: Frame) -> Op:
        heap[STEPS] -= 1
        if heap[STEPS] < 0:
            raise out_of_steps()
        return body if test is None or test(heap, frame) else following

    inside = evolve(context, breaking=following, continuing=context.at(node.span, again))
    body = block(inside, node.body, again)
    return context.described(again, flow.Loop(following, node, again, body))


def _word(context: Context, node: ir.Word, following: Op) -> Op:
    match node.word:
        case "settle":
            return state_triggers.settle(context, node.span, following)
        case "break":
            return context.breaking or following
        case "continue":
            return context.continuing or following
        case "nothing":
            return following
        case _:
            assert_never(node.word)


def _call(context: Context, node: ir.Call, following: Op) -> Op:
    code = context.program.codes[node.routine]
    arguments = context.values(node.span, *node.arguments)
    padding = code.padding(len(node.arguments), node.span)
    resume = context.resume_point(_keeping_result(context, node.into, following))

    def call(machine: Machine, heap: Heap, frame: Frame) -> None:
        frame[RESUME] = resume
        machine.push([*arguments(heap, frame), *padding, code.entry, code])

    description = flow.Call(following, code, node.arguments, node.span, node.into, resume)
    return context.described(call, description)


def _keeping_result(context: Context, into: int | None, following: Op) -> Op:
    if into is None:
        return following

    def keep(machine: Machine, _: Heap, frame: Frame) -> Op:
        frame[into] = machine.returned
        return following

    return context.described(keep, flow.Keep(following, into))


def _end(node: ir.End) -> Op:
    routine = node.routine

    def end(machine: Machine, _h: Heap, _f: Frame) -> None:
        """Leaves the innermost call of the routine, by way of its `after` hooks."""
        frames = machine.frames
        for index in reversed(range(len(frames))):
            if frames[index][CODE].rule is routine:
                return end_frame(frames, index)
        raise Fault(f"`end {routine.name}` found no {routine.name} under way")

    return end


def _finish(context: Context, node: ir.Finish) -> Op:
    values = context.values(node.span, node.ending, node.scores, node.winners)

    def finish(machine: Machine, heap: Heap, frame: Frame) -> None:
        effects.finish(machine, *values(heap, frame))

    return context.described(finish, flow.Finish(node))


def _move(context: Context, node: ir.Move, following: Op) -> Op:
    values = context.values(node.span, node.what, node.zone)
    is_list = isinstance(node.what.type, t.ListType)

    def move(machine: Machine, heap: Heap, frame: Frame) -> Op:
        what, zone = values(heap, frame)
        machine.line = node.span
        effects.move_all(machine, what if is_list else (what,), zone, node.to_bottom)
        machine.up_to_date = 0
        return following

    return context.described(move, flow.Change(following, node))


def _hooked_move(context: Context, node: ir.Move, following: Op) -> Op:
    """Moves the pieces one at a time, each as a call that hooks can see."""
    values = context.values(node.span, node.what, node.zone)
    is_list = isinstance(node.what.type, t.ListType)
    progress_slot = node.cursor
    code = context.program.codes[context.program.rules.move]
    padding = code.padding(_MOVE_ARGUMENTS, node.span)

    def advance(machine: Machine, heap: Heap, frame: Frame) -> Op | None:
        moving, index, zone, how = frame[progress_slot]
        if index == len(moving):
            return following
        piece = moving[index]
        source = heap[piece.at]
        if source is None:
            raise Fault(piece, " has been destroyed, so it cannot move")
        frame[progress_slot] = moving, index + 1, zone, how
        frame[RESUME] = advance
        machine.push([piece, source, zone, how, *padding, code.entry, code])
        return None

    def begin(machine: Machine, heap: Heap, frame: Frame) -> Op:
        what, zone = values(heap, frame)
        moving = what if is_list else (what,)
        how = node.to_bottom, effects.is_whole_hand(machine, moving)
        frame[progress_slot] = moving, 0, zone, how
        return advance

    context.resume_point(context.at(node.span, advance))
    return begin


def _say(context: Context, node: ir.Effect, following: Op) -> Op:
    values = context.values(node.span, *node.arguments)
    is_announcement = context.code.rule and context.code.rule is context.program.rules.announce
    kind: Literal["say", "announce"] = "announce" if is_announcement else "say"

    def say(machine: Machine, heap: Heap, frame: Frame) -> Op:
        if machine.events is not None:
            # An announcement's line is the one that called `announce`.
            machine.line = frame[SITE] if kind == "announce" else node.span
            log.said(machine, kind, *values(heap, frame))
        elif machine.checks_invariants:
            values(heap, frame)  # so that the fuzzer finds a faulty line
        return following

    return context.described(say, flow.Change(following, node))


def _effect(context: Context, node: ir.Effect, following: Op) -> Op:
    values = context.values(node.span, *node.arguments)
    function = effects.EFFECTS[node.name]
    into = node.into

    def effect(machine: Machine, heap: Heap, frame: Frame) -> Op:
        machine.line = node.span
        value = function(machine, *values(heap, frame))
        if into is not None:
            frame[into] = value
        machine.up_to_date = 0
        return following

    def draw(machine: Machine, heap: Heap, frame: Frame) -> Op | None:
        if machine.script:
            machine.pending_draw = chance.pending(machine, node.name, values(heap, frame)[0])
            if machine.pending_draw:
                frame[RESUME] = draw
                machine.running = False
                return None
        return effect(machine, heap, frame)

    op = context.resume_point(draw) if node.name in effects.DRAWS else effect
    return context.described(op, flow.Change(following, node))
