"""The op at which the game comes to rest: `whenever` rules fire, then invariants are checked."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ruledeck.engine import explain
from ruledeck.engine.evaluator import Evaluator, Frame
from ruledeck.engine.frames import CODE, RESUME, Op, push
from ruledeck.engine.text import Reader
from ruledeck.engine.tracing import Function
from ruledeck.engine.values import STEPS, Heap
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis.purity import variables_read
from ruledeck.source import Span

if TYPE_CHECKING:
    from ruledeck.engine.program import Program
    from ruledeck.engine.state import State
    from ruledeck.engine.statements import Compiler

# The bits of `state.settled`: no `whenever` can fire; the invariants hold.
QUIET, VERIFIED = 1, 2

_STEPS_TO_FIRE = 10  # every `whenever` is tested again each time one fires


def surviving_bits(rules: model.Rules) -> dict[model.Place, int]:
    """For each variable, the bits of `state.settled` that a new value leaves true."""
    whenevers = [hook for hook in rules.hooks if hook.target is None]
    watched = variables_read(rules, *(part for h in whenevers for part in (h.guard, *h.clauses)))
    checked = variables_read(rules, *map(invariant_test, rules.invariants))
    return {
        place: QUIET * (place not in watched) + VERIFIED * (place not in checked)
        for place in rules.places
    }


def firings(evaluator: Evaluator, hook: model.Hook) -> Function:
    """Gives, for `this`, the values of a `whenever`'s names each time its conditions hold."""
    span = hook.span
    guard = (ir.Clause(span, "if", hook.guard),) if hook.guard else ()
    names = tuple(ir.Local(span, t.VOID, slot) for slot in _bound_slots(hook))
    loop = ir.Loop(span, t.VOID, "list", guard + hook.clauses, ir.MakeList(span, t.VOID, names))
    return evaluator.function(loop, 1, hook.size)


def _bound_slots(hook: model.Hook) -> list[int]:
    return [0, *(clause.slot for clause in hook.clauses if clause.word != "if")]


def invariant_test(invariant: model.Invariant) -> ir.Expr:
    return ir.Loop(invariant.span, t.BOOL, "all", invariant.clauses, invariant.condition)


def settle(compiler: Compiler, span: Span, following: Op) -> Op:
    program = compiler.program
    roster = program.layout.rosters.get((None, "whenever"))
    if roster is None and not program.rules.invariants:
        return following
    slot, tests = roster.slot if roster else 0, program.firings

    def verify(state: State, heap: Heap, _: Frame) -> Op:
        if state.checks and not state.settled & VERIFIED:
            for frame in state.frames:
                if frame[CODE].is_busy:
                    return following
            check_invariants(program, heap)
            state.settled |= VERIFIED
        return following

    def fire(state: State, heap: Heap, frame: Frame) -> Any:
        if not state.settled & QUIET:
            held_back = False
            for hook, this in heap[slot]:
                for values in tests[hook](heap, this):
                    if _start(state, heap, hook, values, span):
                        frame[RESUME] = fire
                        return None
                    held_back = True
            state.settled |= 0 if held_back else QUIET
        return verify if state.checks else following

    compiler.at(span, verify)
    return compiler.at(span, fire) if roster else verify


def _start(state: State, heap: Heap, hook: model.Hook, values: tuple[Any, ...], site: Span) -> bool:
    """Calls a `whenever`, unless it is already running for these values."""
    code, slots = state.program.codes[hook], _bound_slots(hook)
    chosen = [0, *(clause.slot for clause in hook.clauses if clause.word == "for")]
    frame = [*code.padding(0, site), code.entry, code]
    for slot, value in zip(slots, values, strict=True):
        frame[slot] = value
    for other in state.frames:
        if other[CODE] is code and all(other[slot] == frame[slot] for slot in chosen):
            return False
    heap[STEPS] -= _STEPS_TO_FIRE
    push(state, heap, frame)
    return True


def check_invariants(program: Program, heap: Heap) -> None:
    for invariant in program.rules.invariants:
        if not program.invariants[invariant](heap):
            message = f'the invariant "{invariant.name}" does not hold'
            error = RuleError(message, invariant.span, "invariant")
            frame = [None] * invariant.size
            error.values = explain.values(
                Reader(program, heap, None), invariant_test(invariant), frame
            )
            error.at = None
            raise error
