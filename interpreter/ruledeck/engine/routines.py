"""Compiles a whole rule, with its hooks around it.

A call runs: an action's costs; the first replacement that applies, or else a procedure's
requirements and costs, the `before` hooks, the body and the `after` hooks. All of that is one
frame; each hook that fires gets a frame of its own.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ruledeck.engine import legality, log, refusals, settling
from ruledeck.engine.evaluator import Frame
from ruledeck.engine.frames import CODE, QUEUE, RESULT, RESUME, STAGE, Code, Op, push
from ruledeck.engine.statements import Compiler
from ruledeck.engine.text import Reader
from ruledeck.engine.values import Fault, Heap
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t

if TYPE_CHECKING:
    from ruledeck.engine.program import Program
    from ruledeck.engine.state import State

_WAYS_IN = ("entry", "offered", "paying")


def code_for(program: Program, rule: model.Routine | model.Hook) -> Code:
    def compile_then(way: str) -> Op:
        def compile_now(_s: State, _h: Heap, _f: Frame) -> Any:
            if getattr(code, way) is compile_now:
                if isinstance(rule, model.Hook):
                    code.entry = _traced(
                        program, rule, Compiler(program, rule, leave).block(rule.body, leave)
                    )
                else:
                    _compile(program, rule, code)
            return getattr(code, way)

        return compile_now

    code = Code(rule, rule.title, rule.size, leave)
    for way in _WAYS_IN:
        setattr(code, way, compile_then(way))
    return code


def outermost(program: Program, body: ir.Block, size: int, last: Op) -> Code:
    """Lines that belong to no rule: the call of `play`, a test's, or an author's."""
    return Code(None, "", size, Compiler(program, None, last).block(body, last))


def leave(state: State, _: Heap, frame: Frame) -> None:
    state.returned = frame[RESULT]
    state.frames.pop()


def _traced(program: Program, rule: model.Routine | model.Hook, op: Op) -> Op:
    return program.tracer.rule(rule, op) if program.tracer else op


def _compile(program: Program, routine: model.Routine, code: Code) -> None:
    compiler, span = Compiler(program, routine, leave), routine.span
    done = _checked_result(routine, leave)
    closing = _phase_left(compiler, routine, done) if code.is_phase else done
    code.ending = _triggers(program, routine, "after", closing, closing)
    if routine.hooked("after"):
        code.ending = _checked_result(routine, code.ending)
    body = Compiler(program, routine, code.ending).block(routine.body, code.ending)
    op = _triggers(program, routine, "before", _traced(program, routine, body), None)
    if code.is_phase:
        op = _phase_entered(routine, settling.settle(compiler, span, op))
    if routine.word != "action":
        op = _header(compiler, routine, op)
    code.entry, code.proceeding = _replacements(program, routine, op, done)
    if routine.word == "action":
        code.offered = _header(compiler, routine, code.entry)
        code.paying = _header(compiler, routine, leave)


def _checked_result(routine: model.Routine, following: Op) -> Op:
    """`end` or a replacement can leave a routine without the value that it promises."""
    if routine.returns is t.VOID or isinstance(routine.returns, t.Optional | t.Variable):
        return following

    def check(state: State, heap: Heap, frame: Frame) -> Any:
        if frame[RESULT] is None:
            raise Fault(f"`{routine.name}` ended without giving its value")
        return following(state, heap, frame)

    return check


def _phase_entered(phase: model.Routine, following: Op) -> Op:
    def enter(state: State, _: Heap, frame: Frame) -> Op:
        state.phase_changes += 1
        if state.events is not None:
            log.entered(state, phase, frame)
        return following

    return enter


def _phase_left(compiler: Compiler, phase: model.Routine, done: Op) -> Op:
    settle = settling.settle(compiler, phase.span, done)

    def close(state: State, _: Heap, frame: Frame) -> Op:
        state.phase_changes += 1
        frame[STAGE] = settle
        return settle

    return close


def _header(compiler: Compiler, routine: model.Routine, following: Op) -> Op:
    """A procedure's requirements and then its costs. An action's requirements are known to hold."""
    for line in reversed(routine.header):
        if isinstance(line, ir.Cost):
            call: ir.Statement = ir.Call(line.span, line.routine, line.arguments, None)
            if lifted := legality.waived(routine, line):
                call = ir.If(line.span, lifted, (), (call,))
            following = compiler.block((call,), following)
    return following if routine.word == "action" else _requirements(compiler, routine, following)


def _requirements(compiler: Compiler, routine: model.Routine, following: Op) -> Op:
    program = compiler.program
    if restrictions := legality.restrictions(routine):
        following = _restricted(compiler, routine, restrictions, following)
    for line in reversed(routine.header):
        if isinstance(line, ir.Require):
            test, prefix = legality.line_test(routine, line), f"`{routine.name}` is refused: "
            following = compiler.at(
                line.span, compiler.insist(test, line.reason, prefix, following)
            )
            following = program.tracer.statement(line, following) if program.tracer else following
        elif isinstance(line, ir.SetLocal):
            following = compiler.block((line,), following)
    return following


def _restricted(compiler: Compiler, routine: model.Routine, test: ir.Expr, following: Op) -> Op:
    holds, program = compiler.expression(test), compiler.program

    def check(_: State, heap: Heap, frame: Frame) -> Op:
        if holds(heap, frame):
            return following
        arguments = frame[: len(routine.parameters)]
        unmet = next(refusals.unmet_restrictions(Reader(program, heap, None), routine, arguments))
        raise Fault(f"`{routine.name}` is refused: {unmet.reason}")

    return check


def _call_hook(state: State, heap: Heap, frame: Frame, hook: model.Hook, locals: list[Any]) -> None:
    code = state.program.codes[hook]
    push(
        state, heap, [*locals, *code.padding(len(locals), frame[CODE].rule.span), code.entry, code]
    )


def _triggers(
    program: Program, routine: model.Routine, word: str, following: Op, stage: Op | None
) -> Op:
    roster = program.layout.rosters.get((routine, word))
    if roster is None:
        return following
    if not any(hook.bearer for hook in roster.hooks):
        for hook in reversed(roster.hooks):
            following = _trigger(program, hook, len(routine.parameters), following, stage)
        return following
    guards, count = program.guards, len(routine.parameters)

    def advance(state: State, heap: Heap, frame: Frame) -> Op | None:
        queue, arguments = frame[QUEUE], frame[:count]
        for index, (hook, this) in enumerate(queue):
            if (this is None or heap[this.at] or hook.bearer_slot is not None) and (
                hook.guard is None or guards[hook](heap, *arguments, this, frame[RESULT])
            ):
                frame[QUEUE], frame[RESUME] = queue[index + 1 :], advance
                _call_hook(state, heap, frame, hook, [*arguments, this, frame[RESULT]])
                return None
        return following

    def begin(state: State, heap: Heap, frame: Frame) -> Op | None:
        queue = frame[QUEUE] = roster.entries(heap, frame)
        frame[STAGE] = stage
        return advance(state, heap, frame) if queue else following

    return begin


def _trigger(program: Program, hook: model.Hook, count: int, following: Op, stage: Op | None) -> Op:
    """A hook that is always in force, among others that are too."""
    span = hook.span
    slots = [ir.Local(span, t.VOID, slot) for slot in (*range(count), RESULT)]
    arguments = (*slots[:-1], ir.Const(span, t.NONE, None), slots[-1])
    test = hook.guard and ir.Closed(span, t.BOOL, hook.guard, hook.size, arguments)
    guard = program.evaluator.expression(test) if test else None

    def trigger(state: State, heap: Heap, frame: Frame) -> Op | None:
        if guard is not None and not guard(heap, frame):
            return following
        frame[RESUME], frame[STAGE] = following, stage
        _call_hook(state, heap, frame, hook, [*frame[:count], None, frame[RESULT]])
        return None

    program.spans[trigger] = hook.span
    return trigger


def _replacements(
    program: Program, routine: model.Routine, original: Op, done: Op
) -> tuple[Op, Op]:
    """The op that starts a call, and the one that carries on from a `proceed`."""
    roster = program.layout.rosters.get((routine, "instead"))
    if roster is None:
        return original, original
    guards, count = program.guards, len(routine.parameters)

    def replaced(state: State, _: Heap, frame: Frame) -> Op:
        frame[RESULT] = state.returned
        return done

    def advance(state: State, heap: Heap, frame: Frame) -> Op | None:
        queue, arguments = frame[QUEUE], frame[:count]
        for index, (hook, this) in enumerate(queue):
            if (
                (this is None or heap[this.at] or hook.bearer_slot is not None)
                and guards[hook](heap, *arguments, this, None)
                and not _is_running(state, hook, count, this)
            ):
                frame[QUEUE], frame[RESUME], frame[STAGE] = queue[index + 1 :], replaced, done
                _call_hook(state, heap, frame, hook, [*arguments, this, None])
                return None
        return original

    def begin(state: State, heap: Heap, frame: Frame) -> Op | None:
        queue = frame[QUEUE] = roster.entries(heap, frame)
        return advance(state, heap, frame) if queue else original

    return begin, advance


def _is_running(state: State, hook: model.Hook, slot: int, this: Any) -> bool:
    """Whether this call comes from the replacement itself, rather than from what it replaced."""
    return any(f[CODE].rule is hook and f[slot] is this and not f[STAGE] for f in state.frames)
