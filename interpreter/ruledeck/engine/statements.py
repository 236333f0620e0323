"""Compiles statements to ops, last first, so that each op knows the one that follows it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from attrs import evolve, frozen

from ruledeck import limits
from ruledeck.engine import effects, explain, log, pieces, questions, settling
from ruledeck.engine.evaluator import Eval, Frame
from ruledeck.engine.frames import CODE, QUEUE, RESULT, RESUME, STAGE, Op, push
from ruledeck.engine.primitives import out_of_steps
from ruledeck.engine.text import Reader
from ruledeck.engine.values import STEPS, Fault, Heap
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Span
from ruledeck.source.text import quoted

if TYPE_CHECKING:
    from ruledeck.engine.program import Program
    from ruledeck.engine.state import State

_DEEPEST = limits.CALL_DEPTH


@frozen
class Compiler:
    """Compiles one rule's statements. The ops are where `return`, `break` and `continue` go."""

    program: Program
    rule: model.Rule | None
    returning: Op
    breaking: Op | None = None
    continuing: Op | None = None

    def expression(self, expr: ir.Expr) -> Eval:
        return self.program.evaluator.expression(expr)

    def values(self, span: Span, *exprs: ir.Expr | None) -> Eval:
        """Evaluates several expressions to a tuple, with None for one left out."""
        items = tuple(expr or ir.Const(span, t.NONE, None) for expr in exprs)
        return self.expression(ir.MakeList(span, t.VOID, items))

    def at(self, span: Span, op: Op) -> Op:
        """Notes where an op that can fail comes from."""
        self.program.spans.setdefault(op, span)
        return op

    def block(self, body: ir.Block, following: Op) -> Op:
        tracer = self.program.tracer
        for node in reversed(body):
            following = self.at(node.span, self.statement(node, following))
            if tracer:
                following = tracer.statement(node, following)
        return following

    def statement(self, node: ir.Statement, following: Op) -> Op:
        match node:
            case ir.SetLocal():
                return self._store(node.slot, node.value, following)
            case ir.SetVar():
                return self._set_var(node, following)
            case ir.If():
                test = self.expression(node.condition)
                then, otherwise = (self.block(b, following) for b in (node.then, node.otherwise))
                return lambda _, heap, frame: then if test(heap, frame) else otherwise
            case ir.For():
                return self._for(node, following)
            case ir.While():
                return self._while(node, following)
            case ir.Call():
                return self.call(node.span, node.routine, node.arguments, node.into, following)
            case ir.Return():
                return (
                    self._store(RESULT, node.value, self.returning)
                    if node.value
                    else self.returning
                )
            case ir.Word(word="settle"):
                return settling.settle(self, node.span, following)
            case ir.Word():
                targets = {"break": self.breaking, "continue": self.continuing}
                return targets.get(node.word) or following
            case ir.Move():
                return self._move(node, following)
            case ir.Effect():
                return self._effect(node, following)
            case ir.Offer():
                return questions.offer(self, node, following)
            case ir.Choose():
                return questions.choose(self, node, following)
            case ir.UseMove():
                return questions.use_move(self, node, following)
            case ir.Proceed():
                return self._proceed(node, following)
            case ir.End():
                return lambda state, _h, _f: end(state, node.routine)
            case ir.Finish():
                values = self.values(node.span, node.ending, node.scores, node.winners)
                return lambda state, heap, frame: effects.finish(state, *values(heap, frame))
        assert isinstance(node, ir.Assert)
        words = ir.Const(node.span, t.TEXT, f"{quoted(node.condition.span)} does not hold")
        return self.insist(node.condition, node.message or words, "", following)

    def insist(self, condition: ir.Expr, message: ir.Expr, prefix: str, following: Op) -> Op:
        test, program = self.expression(condition), self.program

        def insist(_: State, heap: Heap, frame: Frame) -> Op:
            if test(heap, frame):
                return following
            reader = Reader(program, heap, None)
            words = reader.text(program.walker.expression(message)(heap, frame))
            error = RuleError(prefix + words, condition.span)
            error.values = explain.values(reader, condition, frame)
            raise error

        return insist

    def _store(self, slot: int, expr: ir.Expr, following: Op) -> Op:
        value = self.expression(expr)

        def store(_: State, heap: Heap, frame: Frame) -> Op:
            frame[slot] = value(heap, frame)
            return following

        return store

    def _set_var(self, node: ir.SetVar, following: Op) -> Op:
        var, value = node.var, self.expression(node.value)
        find_holder = self.expression(node.holder) if node.holder else None
        offset = self.program.layout.offsets[var]
        domain = self.program.domains[var] if var.domain else None
        is_logged, surviving = not var.quiet, self.program.surviving_bits[var]

        def set_var(state: State, heap: Heap, frame: Frame) -> Op:
            new = value(heap, frame)
            holder = find_holder and find_holder(heap, frame)
            address = holder.at + offset if holder else offset
            if domain is not None and new not in domain and new is not None:
                raise Fault(f"`{var.name}` cannot be ", new, ": that is not in its `in` list")
            if state.events is not None and is_logged:
                log.changed(state, var, holder, heap[address], new)
            heap[address] = new
            state.settled &= surviving
            return following

        def set_global(state: State, heap: Heap, frame: Frame) -> Op:
            if state.events is not None:
                return set_var(state, heap, frame)
            heap[offset] = value(heap, frame)
            state.settled &= surviving
            return following

        return set_var if find_holder or domain is not None else set_global

    def _for(self, node: ir.For, following: Op) -> Op:
        source, slot, cursor = self.expression(node.source), node.slot, node.cursor
        test = self.expression(node.condition) if node.condition else None
        held = cursor + 1

        def advance(_: State, heap: Heap, frame: Frame) -> Op:
            items, index = frame[held], frame[cursor]
            while index < len(items):
                frame[slot] = items[index]
                index += 1
                if test is None or test(heap, frame):
                    frame[cursor] = index
                    return body
            return following

        def begin(state: State, heap: Heap, frame: Frame) -> Op:
            items = frame[held] = source(heap, frame)
            if not items:
                return following
            frame[cursor] = 0
            heap[STEPS] -= len(items)
            if heap[STEPS] < 0:
                raise out_of_steps()
            return advance(state, heap, frame)

        inner = evolve(self, breaking=following, continuing=self.at(node.span, advance))
        body = inner.block(node.body, advance)
        return begin

    def _while(self, node: ir.While, following: Op) -> Op:
        test = self.expression(node.condition) if node.condition else None

        def again(_: State, heap: Heap, frame: Frame) -> Op:
            heap[STEPS] -= 1
            if heap[STEPS] < 0:
                raise out_of_steps()
            return body if test is None or test(heap, frame) else following

        inner = evolve(self, breaking=following, continuing=self.at(node.span, again))
        body = inner.block(node.body, again)
        return again

    def call(
        self,
        span: Span,
        routine: model.Routine,
        arguments: tuple[ir.Expr, ...],
        into: int | None,
        following: Op,
    ) -> Op:
        code, values = self.program.codes[routine], self.values(span, *arguments)
        padding, resume = code.padding(len(arguments), span), _keeping(into, following)

        def call(state: State, heap: Heap, frame: Frame) -> None:
            frame[RESUME] = resume
            inner, frames = [*values(heap, frame), *padding, code.entry, code], state.frames
            steps = heap[STEPS] = heap[STEPS] - 1
            if steps > 0 and len(frames) < _DEEPEST:  # the usual case of `push`, without its call
                frames.append(inner)
            else:
                push(state, heap, inner)

        return call

    def _proceed(self, node: ir.Proceed, following: Op) -> Op:
        hook = self.rule
        assert isinstance(hook, model.Hook) and isinstance(hook.target, model.Routine)
        routine, program = hook.target, self.program
        code = program.codes[routine]
        values = None if node.arguments is None else self.values(node.span, *node.arguments)
        roster = program.layout.rosters[routine, "instead"]

        def resume(state: State, _: Heap, frame: Frame) -> Op:
            frame[STAGE] = None
            frame[node.into] = frame[RESULT] = state.returned
            return following

        def proceed(state: State, heap: Heap, frame: Frame) -> None:
            replaced = state.frames[-2]
            if values is None:
                inner = replaced[: code.size]
            elif routine.word == "action":
                inner = program.completions[routine](heap, *values(heap, frame))[1:]
            else:
                inner = [*values(heap, frame), *replaced[len(routine.parameters) : code.size]]
            inner = [*inner, *code.padding(len(inner), node.span), code.proceeding, code]
            inner[QUEUE] = replaced[QUEUE]
            if values is not None and roster.arguments:
                inner[QUEUE] = roster.redirected(inner[QUEUE], hook, heap, inner)
            frame[RESUME], frame[STAGE] = resume, True
            push(state, heap, inner)

        return proceed

    def _move(self, node: ir.Move, following: Op) -> Op:
        if self.program.rules.move.hooks:
            return self._hooked_move(node, following)
        values, everyone = self.values(node.span, node.what, node.zone), self.program.everyone
        to_bottom, place = node.to_bottom, pieces.place

        def move_one(state: State, heap: Heap, frame: Frame) -> Op:
            piece, zone = values(heap, frame)
            if state.events is None:
                place(heap, piece, zone, everyone, to_bottom)
            else:
                effects.move_all(state, (piece,), zone, to_bottom)
            state.settled = 0
            return following

        def move_all(state: State, heap: Heap, frame: Frame) -> Op:
            moving, zone = values(heap, frame)
            if state.events is None:
                pieces.place_all(heap, moving, zone, everyone, to_bottom)
            else:
                effects.move_all(state, moving, zone, to_bottom)
            state.settled = 0
            return following

        return move_all if isinstance(node.what.type, t.ListType) else move_one

    def _hooked_move(self, node: ir.Move, following: Op) -> Op:
        """Moves the pieces one at a time, each as a call that hooks can see."""
        values, is_list = (
            self.values(node.span, node.what, node.zone),
            isinstance(node.what.type, t.ListType),
        )
        program, cursor = self.program, node.cursor
        code = program.codes[program.rules.move]
        padding = code.padding(4, node.span)

        def advance(state: State, heap: Heap, frame: Frame) -> Op | None:
            moving, index, zone = frame[cursor]
            if index == len(moving):
                return following
            piece = moving[index]
            if heap[piece.at] is None:
                raise Fault(piece, " has been destroyed, so it cannot move")
            frame[cursor], frame[RESUME] = (moving, index + 1, zone), advance
            push(
                state,
                heap,
                [piece, heap[piece.at], zone, node.to_bottom, *padding, code.entry, code],
            )
            return None

        def begin(_: State, heap: Heap, frame: Frame) -> Op:
            what, zone = values(heap, frame)
            frame[cursor] = what if is_list else (what,), 0, zone
            return advance

        self.at(node.span, advance)
        return begin

    def _effect(self, node: ir.Effect, following: Op) -> Op:
        values, into = self.values(node.span, *node.arguments), node.into

        def say(state: State, heap: Heap, frame: Frame) -> Op:
            # The fuzzer's checks also work out the words, so that a faulty line is found.
            if state.events is not None:
                log.said(state, "say", *values(heap, frame))
            elif state.checks:
                values(heap, frame)
            return following

        if node.name == "say":
            return say
        function = effects.EFFECTS[node.name]

        def effect(state: State, heap: Heap, frame: Frame) -> Op:
            value = function(state, *values(heap, frame))
            if into is not None:
                frame[into] = value
            state.settled = 0
            return following

        return effect


def _keeping(into: int | None, following: Op) -> Op:
    if into is None:
        return following

    def keep(state: State, _: Heap, frame: Frame) -> Op:
        frame[into] = state.returned
        return following

    return keep


def end(state: State, routine: Any) -> None:
    """Leaves the innermost call of this routine, by way of its `after` hooks."""
    frames = state.frames
    for index in range(len(frames) - 1, -1, -1):
        if frames[index][CODE].rule is routine:
            return end_frame(frames, index)
    raise Fault(f"`end {routine.name}` found no {routine.name} under way")


def end_frame(frames: list[Frame], index: int) -> None:
    frame = frames[index]
    del frames[index + 1 :]
    frame[RESUME] = frame[STAGE] or frame[CODE].ending
