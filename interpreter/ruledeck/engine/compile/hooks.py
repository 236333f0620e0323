"""The ops that run a routine's `before`, `after`, `instead of` and `restrict` hooks.

They all run in the routine's own frame, and push a frame for each hook that fires.
`docs/frames-and-hooks.md` follows a call through them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

from ruledeck.engine.compile import hook_order, legality
from ruledeck.engine.compile.context import Context
from ruledeck.engine.runtime import flow
from ruledeck.engine.runtime.evaluation import ReferenceEvaluator
from ruledeck.engine.runtime.formatter import Formatter
from ruledeck.engine.runtime.frames import (
    CODE,
    IS_PROCEEDING,
    ON_END,
    PENDING_HOOKS,
    RESULT,
    RESUME,
    Frame,
    Op,
)
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.values import Heap, Piece
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Fault, Value


def _call_hook(machine: Machine, frame: Frame, hook: model.Hook, arguments: list[Value]) -> None:
    machine.push(machine.program.codes[hook].new_frame(arguments, frame[CODE].rule.span))


def triggers(
    context: Context,
    routine: model.Routine,
    word: Literal["before", "after"],
    following: Op,
    on_end: Op | None,
) -> Op:
    """`on_end` is where an `end` in one of these hooks sends the routine; None for its `after`s."""
    program = context.program
    table = program.layout.hook_tables.get((routine, word))
    if table is None:
        return following
    if on_end:
        context.resume_point(on_end)
    count = len(routine.parameters)
    if not table.has_bearers:
        for hook in reversed(table.hooks):
            following = _permanent_trigger(context, hook, count, following, on_end)
        return following
    guards = program.evaluator.guards
    in_force = hook_order.in_force(program, table)

    def advance(machine: Machine, heap: Heap, frame: Frame) -> Op | None:
        pending = frame[PENDING_HOOKS]
        arguments = frame[:count]
        for index, (hook, this) in enumerate(pending):
            is_in_force = this is None or heap[this.at] or hook.bearer_slot is not None
            if is_in_force and (
                hook.guard is None or guards[hook](heap, *arguments, this, frame[RESULT])
            ):
                frame[PENDING_HOOKS] = pending[index + 1 :]
                frame[RESUME] = advance
                _call_hook(machine, frame, hook, [*arguments, this, frame[RESULT]])
                return None
        return following

    def begin(machine: Machine, heap: Heap, frame: Frame) -> Op | None:
        pending = frame[PENDING_HOOKS] = in_force(heap, frame)
        frame[ON_END] = on_end
        return advance(machine, heap, frame) if pending else following

    context.resume_point(advance)
    if not hook_order.amended_def(program.rules):
        context.described(begin, flow.Hooks(following, table, sets_on_end=True, on_end=on_end))
    return begin


def _permanent_trigger(
    context: Context, hook: model.Hook, count: int, following: Op, on_end: Op | None
) -> Op:
    """No piece bears this hook or its fellows, so their order is known and needs no list."""
    span = hook.span
    condition = None
    if hook.guard:
        parameters = [ir.Local(span, t.VOID, slot) for slot in range(count)]
        arguments = (*parameters, ir.Const(span, t.NONE, None), ir.Local(span, t.VOID, RESULT))
        condition = ir.Closed(span, t.BOOL, hook.guard, hook.size, arguments)
    guard = context.expression(condition) if condition else None

    def trigger(machine: Machine, heap: Heap, frame: Frame) -> Op | None:
        if guard is not None and not guard(heap, frame):
            return following
        frame[RESUME] = following
        frame[ON_END] = on_end
        _call_hook(machine, frame, hook, [*frame[:count], None, frame[RESULT]])
        return None

    context.resume_point(following)
    context.described(trigger, flow.Trigger(following, hook, condition, on_end))
    return context.at(span, trigger)


def replacements(context: Context, routine: model.Routine, original: Op, done: Op) -> tuple[Op, Op]:
    """The op that starts a call, and the one that carries on from a `proceed`."""
    table = context.program.layout.hook_tables.get((routine, "instead"))
    if table is None:
        return original, original
    guards = context.program.evaluator.guards
    count = len(routine.parameters)
    in_force = hook_order.in_force(context.program, table)
    applies_once = context.program.rules.sources.semantics >= model.Semantics.REPLACE_ONCE

    def replaced(machine: Machine, _: Heap, frame: Frame) -> Op:
        frame[RESULT] = machine.returned
        return done

    def advance(machine: Machine, heap: Heap, frame: Frame) -> Op | None:
        pending = frame[PENDING_HOOKS]
        arguments = frame[:count]
        for index, (hook, this) in enumerate(pending):
            is_in_force = this is None or heap[this.at] or hook.bearer_slot is not None
            if (
                is_in_force
                and guards[hook](heap, *arguments, this, None)
                and not _is_running(machine, hook, count, this)
                and not (applies_once and _has_applied(machine, hook, count, this))
            ):
                frame[PENDING_HOOKS] = pending[index + 1 :]
                frame[RESUME] = replaced
                frame[ON_END] = done
                _call_hook(machine, frame, hook, [*arguments, this, None])
                return None
        return original

    def begin(machine: Machine, heap: Heap, frame: Frame) -> Op | None:
        pending = frame[PENDING_HOOKS] = in_force(heap, frame)
        return advance(machine, heap, frame) if pending else original

    context.resume_point(replaced)
    context.resume_point(done)
    if not hook_order.amended_def(context.program.rules):
        context.described(begin, flow.Hooks(original, table))
    return begin, advance


def _is_running(machine: Machine, hook: model.Hook, this_slot: int, this: Piece | None) -> bool:
    """Whether this call comes from the replacement itself, rather than from what it replaced."""
    return any(
        frame[CODE].rule is hook and frame[this_slot] is this and not frame[IS_PROCEEDING]
        for frame in machine.frames
    )


def _has_applied(machine: Machine, hook: model.Hook, this_slot: int, this: Piece | None) -> bool:
    """Whether this call stands in for an event that the replacement has already changed.

    The search down the stack stops at whatever begins a new event: a trigger, an action, or the
    replaced rule's own body.
    """
    for above, frame in pairwise(reversed(machine.frames)):
        rule, callee = frame[CODE].rule, above[CODE].rule
        if rule is hook and frame[this_slot] is this:
            return True
        is_replaced = callee is not None and callee.word == "instead"
        if rule is None or is_replaced or rule.word == "instead":
            continue
        if frame[CODE].is_action_or_hook or rule is hook.target:
            return False
    return False


def proceed(context: Context, node: ir.Proceed, following: Op) -> Op:
    """Calls the replaced routine again, with only the replacements that have yet to be tried."""
    program, hook = context.program, context.code.rule
    assert isinstance(hook, model.Hook) and isinstance(hook.target, model.Routine)
    routine = hook.target
    code = program.codes[routine]
    table = program.layout.hook_tables[routine, "instead"]
    new_arguments = None if node.arguments is None else context.values(node.span, *node.arguments)

    def resume(machine: Machine, _: Heap, frame: Frame) -> Op:
        frame[IS_PROCEEDING] = False
        frame[node.into] = machine.returned
        frame[RESULT] = machine.returned
        return following

    def call_again(machine: Machine, heap: Heap, frame: Frame) -> None:
        replaced = machine.frames[-2]
        if new_arguments is None:
            locals = replaced[: code.size]
        elif routine.word == "action":
            locals = program.evaluator.completions[routine](heap, *new_arguments(heap, frame))[1:]
        else:
            locals = [*new_arguments(heap, frame), *replaced[len(routine.parameters) : code.size]]
        inner: Frame = [*locals, *code.padding(len(locals), node.span), code.proceeding, code]
        inner[PENDING_HOOKS] = replaced[PENDING_HOOKS]
        if new_arguments is not None and table.arguments:
            inner[PENDING_HOOKS] = table.redirected(inner[PENDING_HOOKS], hook, heap, inner)
        frame[RESUME] = resume
        frame[IS_PROCEEDING] = True
        machine.push(inner)

    context.resume_point(resume)
    return context.described(call_again, flow.Transfer())


def restrictions(context: Context, routine: model.Routine, following: Op) -> Op:
    """Fails a procedure's call that a `restrict` forbids."""
    test = legality.unrestricted(routine)
    if test is None:
        return following
    is_unrestricted = context.expression(test)

    def check(machine: Machine, heap: Heap, frame: Frame) -> Op:
        if is_unrestricted(heap, frame):
            return following
        arguments = frame[: len(routine.parameters)]
        walker = machine.program.walker
        _, reason, _ = next(forbidding(walker, machine.formatter(None), routine, arguments))
        raise Fault(f"`{routine.name}` is refused: {reason}")

    return context.described(check, flow.Check(following, test))


def forbidding(
    walker: ReferenceEvaluator,
    formatter: Formatter,
    routine: model.Routine,
    arguments: Sequence[Value],
) -> Iterator[tuple[model.Hook, str, Frame]]:
    """Each `restrict` that forbids the call, with its reason and a frame for its condition."""
    heap = formatter.heap
    table = formatter.program.layout.hook_tables.get((routine, "restrict"))
    for hook, this in table.entries(heap, arguments) if table else ():
        frame = [*arguments, this, *[None] * hook.size]
        if walker.evaluate(legality.forbids(routine, hook), heap, frame):
            assert hook.reason
            yield hook, formatter.text(walker.evaluate(hook.reason, heap, frame)), frame
