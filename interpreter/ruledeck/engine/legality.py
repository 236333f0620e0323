"""Turns a rule's parameters, requirements and costs into plain expressions.

An action's legal moves become one comprehension: a `for` for each parameter, and each opening line
as early as the parameters that it reads allow. So the evaluator needs no idea of legality.
"""

from __future__ import annotations

from collections.abc import Iterator

from attrs import frozen

from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Span


@frozen(eq=False)
class Waived(ir.Expr):
    routine: model.Routine
    label: str
    arguments: tuple[ir.Expr, ...]


@frozen(eq=False)
class Unrestricted(ir.Expr):
    """Whether every `restrict` on the routine is met or waived."""

    routine: model.Routine
    arguments: tuple[ir.Expr, ...]


def own_arguments(
    routine: model.Routine, span: Span, bound: int | None = None
) -> tuple[ir.Expr, ...]:
    """The routine's parameters as locals; those from `bound` on are not chosen yet."""
    return tuple(
        ir.Local(span, parameter.type, slot)
        if bound is None or slot < bound
        else ir.Const(span, t.NONE, None)
        for slot, parameter in enumerate(routine.parameters)
    )


def waivers(routine: model.Routine, label: str | None) -> list[model.Hook]:
    return [hook for hook in routine.hooked("waive") if hook.name == label]


def waived(
    routine: model.Routine, line: ir.Require | ir.Cost, bound: int | None = None
) -> ir.Expr | None:
    if not (line.label and waivers(routine, line.label)):
        return None
    return Waived(line.span, t.BOOL, routine, line.label, own_arguments(routine, line.span, bound))


def line_test(
    routine: model.Routine, line: ir.Require | ir.Cost, bound: int | None = None
) -> ir.Expr:
    if isinstance(line, ir.Require):
        test = line.condition
    else:
        test = ir.Allowed(line.span, t.BOOL, line.routine, line.arguments)
    lifted = waived(routine, line, bound)
    return ir.Logic(line.span, t.BOOL, "or", lifted, test) if lifted else test


def restrictions(routine: model.Routine) -> ir.Expr | None:
    if not routine.hooked("restrict"):
        return None
    return Unrestricted(routine.span, t.BOOL, routine, own_arguments(routine, routine.span))


def schedule(routine: model.Routine) -> Iterator[tuple[int, ir.Statement]]:
    """Each opening line, with how many parameters must be known before it is tested."""
    count, bound = len(routine.parameters), routine.given
    for line in routine.header:
        hooks = waivers(routine, line.label) if isinstance(line, ir.Require | ir.Cost) else []
        nodes = ir.walk(line, *(hook.guard for hook in hooks))
        slots = [node.slot for node in nodes if isinstance(node, ir.Local)]
        slots += [hook.bearer_slot for hook in hooks if hook.bearer_slot is not None]
        bound = max([bound, *(slot + 1 for slot in slots if slot < count)])
        yield bound, line


def _clauses(routine: model.Routine, choosing: bool, costs: bool) -> tuple[ir.Clause, ...]:
    lines = list(schedule(routine))
    clauses: list[ir.Clause] = []

    def require(test: ir.Expr | None) -> None:
        if test:
            clauses.append(ir.Clause(test.span, "if", test))

    for bound in range(routine.given, len(routine.parameters) + 1):
        parameter = routine.parameters[bound - 1] if bound > routine.given else None
        if parameter and parameter.source:
            span, slot = parameter.span, bound - 1
            if choosing:
                clauses.append(ir.Clause(span, "for", parameter.source, slot, parameter.name))
            else:
                chosen = ir.Local(span, parameter.type, slot)
                require(ir.Primitive(span, t.BOOL, "in", (chosen, parameter.source)))
            require(parameter.condition)
        for line in (line for needs, line in lines if needs == bound):
            if isinstance(line, ir.SetLocal):
                clauses.append(ir.Clause(line.span, "let", line.value, line.slot))
            elif isinstance(line, ir.Require) or (costs and isinstance(line, ir.Cost)):
                require(line_test(routine, line, bound))
    require(restrictions(routine))
    return tuple(clauses)


def listing(action: model.Routine) -> ir.Loop:
    """The legal moves, given the parameters that the offer fills in."""
    span = action.span
    move = ir.MakeList(span, t.MOVE, (ir.Const(span, t.VOID, action), *own_arguments(action, span)))
    return ir.Loop(span, t.ListType(t.MOVE), "list", _clauses(action, True, True), move)


def test(routine: model.Routine, choosing: bool, costs: bool) -> ir.Expr:
    """Whether the requirements hold: for some choice of arguments, or for those given."""
    true = ir.Const(routine.span, t.BOOL, True)
    return ir.Loop(routine.span, t.BOOL, "any", _clauses(routine, choosing, costs), true)


def with_lets(action: model.Routine) -> ir.Expr | None:
    """A move followed by the values of its opening `let`s, which its costs must not disturb."""
    span = action.span
    lets = [line for line in action.header if isinstance(line, ir.SetLocal)]
    if not lets:
        return None
    kept = {*range(len(action.parameters)), *(line.slot for line in lets)}
    slots = [
        ir.Local(span, t.VOID, slot) if slot in kept else ir.Const(span, t.NONE, None)
        for slot in range(max(kept) + 1)
    ]
    move: ir.Expr = ir.MakeList(span, t.MOVE, (ir.Const(span, t.VOID, action), *slots))
    for line in reversed(lets):
        move = ir.LetIn(line.span, t.MOVE, line.slot, line.value, move)
    return move
