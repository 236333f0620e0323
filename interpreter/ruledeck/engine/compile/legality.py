"""Turns a rule's parameters, requirements, costs, restrictions and waivers into plain expressions.

An action's legal moves become one comprehension: a `for` for each parameter, and each opening line
as early as the parameters that it reads allow. So the walker, the optimiser and the explanation of
a refusal need no idea of legality of their own.
"""

from __future__ import annotations

from typing import Literal

from attrs import frozen

from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Span


@frozen
class Stage:
    """One step in choosing a move: the lines that can now be tested, and then the next parameter.

    `bound` parameters are known at this stage, so it is also the slot of `parameter`.
    """

    bound: int
    lines: tuple[ir.Statement, ...]
    parameter: model.Parameter | None  # None at the last stage


def stages(routine: model.Routine) -> list[Stage]:
    """The order in which a routine's parameters are chosen and its opening lines are tested."""
    count = len(routine.parameters)
    lines: dict[int, list[ir.Statement]] = {bound: [] for bound in range(routine.given, count + 1)}
    bound = routine.given
    for line in routine.header:
        needed = (slot + 1 for slot in _slots_read(routine, line) if slot < count)
        bound = max([bound, *needed])  # a line never overtakes an earlier one
        lines[bound].append(line)
    parameters = [*routine.parameters, None]
    return [Stage(bound, tuple(due), parameters[bound]) for bound, due in lines.items()]


def _slots_read(routine: model.Routine, line: ir.Statement) -> list[int]:
    """By the line itself, or by a waiver of it."""
    hooks = routine.waivers(line.label) if isinstance(line, ir.Require | ir.Cost) else []
    nodes = ir.walk(line, *(hook.guard for hook in hooks))
    slots = [node.slot for node in nodes if isinstance(node, ir.Local)]
    return slots + [hook.bearer_slot for hook in hooks if hook.bearer_slot is not None]


def _own_arguments(
    routine: model.Routine, span: Span, bound: int | None = None
) -> tuple[ir.Expr, ...]:
    """The routine's parameters as locals; those from `bound` on are not chosen yet."""
    return tuple(
        ir.Local(span, parameter.type, slot)
        if bound is None or slot < bound
        else ir.Const(span, t.NONE, None)
        for slot, parameter in enumerate(routine.parameters)
    )


def _part(hook: model.Hook, part: Literal["guard", "value"]) -> ir.Expr:
    """For a frame that holds the target's arguments and then `this`."""
    assert hook.target
    slots = range(len(hook.target.parameters) + 1)
    arguments = [ir.Local(hook.span, t.VOID, slot) for slot in slots]
    no_it = ir.Const(hook.span, t.NONE, None)
    return ir.HookPart(hook.span, t.BOOL, hook, part, (*arguments, no_it))


def _negated(test: ir.Expr) -> ir.Expr:
    return ir.Primitive(test.span, t.BOOL, "not", (test,))


def waived(
    routine: model.Routine, label: str | None, span: Span, bound: int | None = None
) -> ir.Expr | None:
    """Whether a `waive` lifts what has this label; None if none ever could."""
    tests = {hook: _part(hook, "guard") for hook in routine.waivers(label)}
    if not tests:
        return None
    return ir.AnyHook(span, t.BOOL, routine, "waive", _own_arguments(routine, span, bound), tests)


def forbids(routine: model.Routine, hook: model.Hook) -> ir.Expr:
    """Whether a `restrict` forbids the call: it applies, is not waived, and is not met."""
    test = _part(hook, "guard")
    if lifted := waived(routine, hook.name, hook.span):
        test = ir.Logic(hook.span, t.BOOL, "and", test, _negated(lifted))
    return ir.Logic(hook.span, t.BOOL, "and", test, _negated(_part(hook, "value")))


def unrestricted(routine: model.Routine) -> ir.Expr | None:
    """Whether no `restrict` forbids the call; None if there is none."""
    tests = {hook: forbids(routine, hook) for hook in routine.hooked("restrict")}
    if not tests:
        return None
    arguments = _own_arguments(routine, routine.span)
    return _negated(ir.AnyHook(routine.span, t.BOOL, routine, "restrict", arguments, tests))


def line_test(
    routine: model.Routine, line: ir.Require | ir.Cost, bound: int | None = None
) -> ir.Expr:
    """Whether a requirement holds or a cost can be paid, or else is waived."""
    if isinstance(line, ir.Require):
        test = line.condition
    else:
        test = ir.Allowed(line.span, t.BOOL, line.routine, line.arguments)
    lifted = waived(routine, line.label, line.span, bound)
    return ir.Logic(line.span, t.BOOL, "or", lifted, test) if lifted else test


def _clauses(routine: model.Routine, choosing: bool, with_costs: bool) -> tuple[ir.Clause, ...]:
    clauses: list[ir.Clause] = []

    def require(test: ir.Expr | None) -> None:
        if test:
            clauses.append(ir.Clause(test.span, "if", test))

    for stage in stages(routine):
        for line in stage.lines:
            if isinstance(line, ir.SetLocal):
                clauses.append(ir.Clause(line.span, "let", line.value, line.slot))
            elif isinstance(line, ir.Require) or (with_costs and isinstance(line, ir.Cost)):
                require(line_test(routine, line, stage.bound))
        parameter = stage.parameter
        if parameter and parameter.source:
            span, source = parameter.span, parameter.source
            if choosing:
                clauses.append(ir.Clause(span, "for", source, stage.bound, parameter.name))
            else:
                require(_is_among(ir.Local(span, parameter.type, stage.bound), source))
            require(parameter.condition)
    require(unrestricted(routine))
    return tuple(clauses)


def typed_bounds(source: ir.Expr | None) -> tuple[ir.Expr, ...]:
    """The least and the most, if a parameter's number is typed."""
    match source:
        case ir.Primitive(name="typed", arguments=(least, most, _)):
            return least, most
    return ()


def _is_among(chosen: ir.Expr, source: ir.Expr) -> ir.Expr:
    if bounds := typed_bounds(source):
        return ir.Primitive(chosen.span, t.BOOL, "between", (chosen, *bounds))
    return ir.Primitive(chosen.span, t.BOOL, "in", (chosen, source))


def listing(action: model.Routine) -> ir.Loop:
    """The legal moves, given the parameters that the offer fills in."""
    span = action.span
    parts = (ir.Const(span, t.VOID, action), *_own_arguments(action, span))
    clauses = _clauses(action, choosing=True, with_costs=True)
    return ir.Loop(span, t.ListType(t.MOVE), "list", clauses, ir.MakeList(span, t.MOVE, parts))


def _holds(routine: model.Routine, clauses: tuple[ir.Clause, ...]) -> ir.Expr:
    return ir.Loop(routine.span, t.BOOL, "any", clauses, ir.Const(routine.span, t.BOOL, True))


def possible(action: model.Routine) -> ir.Expr:
    """`can(...)`: whether some choice of arguments is legal."""
    return _holds(action, _clauses(action, choosing=True, with_costs=True))


def allowed(routine: model.Routine) -> ir.Expr:
    """`allowed(...)`: whether the requirements hold and the costs can be paid."""
    return _holds(routine, _clauses(routine, choosing=False, with_costs=True))


def still_legal(action: model.Routine) -> ir.Expr:
    """`legal(move)`: whether the requirements hold. Its costs may have been paid already."""
    return _holds(action, _clauses(action, choosing=False, with_costs=False))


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


def firings(hook: model.Hook) -> ir.Loop:
    """For `this`, the values of a `whenever`'s names each time that its conditions hold."""
    span = hook.span
    guard = (ir.Clause(span, "if", hook.guard),) if hook.guard else ()
    names = tuple(ir.Local(span, t.VOID, slot) for slot in bound_slots(hook))
    return ir.Loop(span, t.VOID, "list", guard + hook.clauses, ir.MakeList(span, t.VOID, names))


def bound_slots(hook: model.Hook) -> list[int]:
    """Those of a `whenever`'s `this` and of the names that its clauses bind."""
    return [0, *(clause.slot for clause in hook.clauses if clause.word != "if")]


def invariant_test(invariant: model.Invariant) -> ir.Expr:
    return ir.Loop(invariant.span, t.BOOL, "all", invariant.clauses, invariant.condition)
