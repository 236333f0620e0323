"""Compiles a whole rule, with its hooks around it.

A call runs: an action's costs; the first replacement that applies, or else a procedure's
requirements and costs, the `before` hooks, the body and the `after` hooks. All of that is one
frame; each hook that fires gets a frame of its own.
"""

from __future__ import annotations

from collections.abc import Callable

from attrs import evolve

from ruledeck.engine.compile import hooks, legality, state_triggers, together
from ruledeck.engine.compile.context import Context
from ruledeck.engine.compile.statements import assertion, block
from ruledeck.engine.runtime import flow, log
from ruledeck.engine.runtime.frames import ON_END, RESULT, Code, Frame, Op
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import Heap
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Fault


def code_for(program: Program, rule: model.Routine | model.Hook) -> Code:
    """The rule is compiled when it is first entered, since most rules of a game never are."""
    header = rule.header if isinstance(rule, model.Routine) else ()
    code = Code(rule, (*header, *rule.body), rule.size, _leave)

    def compiled_on_entry(way_in: Callable[[], Op]) -> Op:
        def compile_now(_m: Machine, _h: Heap, _f: Frame) -> Op:
            compile_rule(program, code)
            return way_in()

        return compile_now

    code.entry = compiled_on_entry(lambda: code.entry)
    code.offered = compiled_on_entry(lambda: code.offered)
    code.proceeding = compiled_on_entry(lambda: code.proceeding)
    code.paying = compiled_on_entry(lambda: code.paying)
    return code


def outermost(program: Program, body: ir.Block, size: int, last: Op) -> Code:
    """Lines that belong to no rule: the call of `play`, a test's, or an author's."""
    code = Code(None, body, size, last)
    code.entry = block(Context(program, code, last), body, last)
    code.is_compiled = True
    return code


def compile_rule(program: Program, code: Code) -> None:
    if code.is_compiled:
        return
    code.resume_points.clear()
    context = Context(program, code, _leave)
    context.described(_leave, flow.Leave())
    if isinstance(code.rule, model.Routine):
        _compile_routine(context, code.rule)
    elif code.rule:
        code.entry = _body(context, code.rule)
    code.is_compiled = True


def _leave(machine: Machine, _: Heap, frame: Frame) -> None:
    machine.returned = frame[RESULT]
    machine.frames.pop()


def _body(context: Context, rule: model.Routine | model.Hook) -> Op:
    return context.traced(rule, block(context, rule.body, context.returning))


def _compile_routine(context: Context, routine: model.Routine) -> None:
    """Like a block, it is compiled from its last step back to its first."""
    code = context.code
    done = _checked_result(context, routine, _leave)
    closing = _phase_left(context, routine, done) if code.is_phase else done
    code.ending = hooks.triggers(context, routine, "after", closing, on_end=closing)
    if routine.hooked("after"):
        code.ending = _checked_result(context, routine, code.ending)
    op = _body(evolve(context, returning=code.ending), routine)
    op = hooks.triggers(context, routine, "before", op, on_end=None)
    if code.is_phase:
        op = _phase_entered(context, routine, state_triggers.settle(context, routine.span, op))
    if routine.word != "action":
        op = _requirements(context, routine, _costs(context, routine, op))
    rules = context.program.rules
    if routine is rules.move and rules.moves_together:
        op = together.staged(context, op, done)
    code.entry, code.proceeding = hooks.replacements(context, routine, op, done)
    if routine.word == "action":  # its requirements held when it was offered
        code.offered = _costs(context, routine, code.entry)
        code.paying = _costs(context, routine, _leave)


def _checked_result(context: Context, routine: model.Routine, following: Op) -> Op:
    """`end` or a replacement can leave a routine without the value that it promises."""
    if routine.returns is t.VOID or isinstance(routine.returns, t.Optional | t.Variable):
        return following

    def check(machine: Machine, heap: Heap, frame: Frame) -> Op | None:
        if frame[RESULT] is None:
            raise Fault(f"`{routine.name}` ended without giving its value")
        return following(machine, heap, frame)

    result = ir.Local(routine.span, t.Optional(routine.returns), RESULT)
    none = ir.Const(routine.span, t.NONE, None)
    is_given = ir.Primitive(routine.span, t.BOOL, "!=", (result, none))
    return context.described(check, flow.Check(following, is_given))


def _phase_entered(context: Context, phase: model.Routine, following: Op) -> Op:
    def enter(machine: Machine, _: Heap, frame: Frame) -> Op:
        machine.phase_changes += 1
        if machine.events is not None:
            log.entered(machine, phase, frame)
        return following

    return context.described(enter, flow.PhaseChange(following, is_leaving=False))


def _phase_left(context: Context, phase: model.Routine, done: Op) -> Op:
    settle = context.resume_point(state_triggers.settle(context, phase.span, done))

    def close(machine: Machine, _: Heap, frame: Frame) -> Op:
        machine.phase_changes += 1
        frame[ON_END] = settle
        return settle

    return context.described(close, flow.PhaseChange(settle, is_leaving=True))


def _costs(context: Context, routine: model.Routine, following: Op) -> Op:
    for line in reversed(routine.header):
        if isinstance(line, ir.Cost):
            call: ir.Statement = ir.Call(line.span, line.routine, line.arguments, None)
            if lifted := legality.waived(routine, line.label, line.span):
                call = ir.If(line.span, lifted, (), (call,))
            following = block(context, (call,), following)
    return following


def _requirements(context: Context, routine: model.Routine, following: Op) -> Op:
    following = hooks.restrictions(context, routine, following)
    for line in reversed(routine.header):
        if isinstance(line, ir.Require):
            test = legality.line_test(routine, line)
            prefix = f"`{routine.name}` is refused: "
            check = context.at(line.span, assertion(context, test, line.reason, prefix, following))
            following = context.traced(line, check)
        elif isinstance(line, ir.SetLocal):
            following = block(context, (line,), following)
    return following
