"""The op for `settle`: state triggers (`whenever` rules) fire, then invariants are checked.

Both are skipped while nothing that they read has changed, which `machine.up_to_date` records.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter

from ruledeck.engine.compile import hook_order, legality
from ruledeck.engine.compile.causes import deciding_values
from ruledeck.engine.compile.context import Context
from ruledeck.engine.runtime import flow
from ruledeck.engine.runtime.frames import CODE, RESUME, Frame, Op
from ruledeck.engine.runtime.layout import Entries, HookTable
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import STEPS, Heap
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir.analysis.purity import variables_read
from ruledeck.ir.operations import Items
from ruledeck.source import Span

# The bits of `machine.up_to_date`.
NO_TRIGGER_DUE = 1
INVARIANTS_HOLD = 2

_STEPS_TO_FIRE = 10  # every `whenever` is tested again each time one fires


@lru_cache(maxsize=4)
def _variables_watched(rules: model.Rules) -> tuple[set[model.Place], set[model.Place]]:
    """Those that state triggers read, and those that invariants read."""
    whenevers = [hook for hook in rules.hooks if hook.target is None]
    conditions = (part for hook in whenevers for part in (hook.guard, *hook.clauses))
    invariants = map(legality.invariant_test, rules.invariants)
    return variables_read(rules, *conditions), variables_read(rules, *invariants)


def unaffected_by(program: Program, var: model.Var) -> int:
    """The bits of `machine.up_to_date` that a new value of this variable leaves true."""
    by_triggers, by_invariants = _variables_watched(program.rules)
    bits = 0
    if var not in by_triggers:
        bits |= NO_TRIGGER_DUE
    if var not in by_invariants:
        bits |= INVARIANTS_HOLD
    return bits


def bits_in_use(program: Program) -> int:
    """Those of `machine.up_to_date` that these rules can ever set."""
    if _has_triggers(program):
        return NO_TRIGGER_DUE | INVARIANTS_HOLD
    return INVARIANTS_HOLD if program.rules.invariants else 0


def _has_triggers(program: Program) -> bool:
    return (None, "whenever") in program.layout.hook_tables


def settle(context: Context, span: Span, following: Op) -> Op:
    program = context.program
    if not _has_triggers(program) and not program.rules.invariants:
        return following

    def verify(machine: Machine, _h: Heap, _f: Frame) -> Op:
        if machine.checks_invariants and not machine.up_to_date & INVARIANTS_HOLD:
            for frame in machine.frames:
                if frame[CODE].is_action_or_hook:  # it may be halfway through a change
                    return following
            _check_invariants(machine)
            machine.up_to_date |= INVARIANTS_HOLD
        return following

    context.described(context.at(span, verify), flow.Verify(following))
    if not _has_triggers(program):
        return verify
    table = program.layout.hook_tables[None, "whenever"]
    firings, offsets = program.evaluator.firings, program.layout.offsets
    in_force: Callable[[Heap], Entries] = itemgetter(table.slot)
    is_plain = not (hook_order.amended_def(program.rules) or any(h.fired for h in table.hooks))
    if not is_plain:
        in_force = _rearming(program, table)

    def fire(machine: Machine, heap: Heap, frame: Frame) -> Op | None:
        if not machine.up_to_date & NO_TRIGGER_DUE:
            is_any_waiting = False
            for hook, this in in_force(heap):
                for values in firings[hook](heap, this):
                    if hook.fired and _key(hook, values) in heap[offsets[hook.fired]]:
                        continue
                    if _start(machine, hook, values, span):
                        frame[RESUME] = fire
                        return None
                    is_any_waiting = True
            if not is_any_waiting:
                machine.up_to_date |= NO_TRIGGER_DUE
        return verify

    if is_plain:
        context.described(fire, flow.FireTriggers(verify))
    return context.resume_point(context.at(span, fire))


def _rearming(program: Program, table: HookTable) -> Callable[[Heap], Entries]:
    """Gives the triggers in force, having forgotten each firing whose condition is false again."""
    in_order = hook_order.in_force(program, table)
    firings = program.evaluator.firings
    records = [(hook, program.layout.offsets[hook.fired]) for hook in table.hooks if hook.fired]

    def in_force(heap: Heap) -> Entries:
        entries = in_order(heap, ())
        for hook, address in records:
            if heap[address]:
                bearers = (this for other, this in entries if other is hook)
                holding = [_key(hook, v) for this in bearers for v in firings[hook](heap, this)]
                heap[address] = tuple([key for key in heap[address] if key in holding])
        return entries

    return in_force


def _key(hook: model.Hook, values: Items) -> Items:
    """What tells one firing from another: `this`, and the item of each `for`."""
    words = ("for", *(clause.word for clause in hook.clauses if clause.word != "if"))
    return tuple([value for word, value in zip(words, values, strict=True) if word == "for"])


def _start(machine: Machine, hook: model.Hook, values: Items, site: Span) -> bool:
    """Calls a `whenever`, unless it is already running for these values."""
    code = machine.program.codes[hook]
    frame = code.new_frame([], site)
    for slot, value in zip(legality.bound_slots(hook), values, strict=True):
        frame[slot] = value
    chosen = [0, *(clause.slot for clause in hook.clauses if clause.word == "for")]
    for other in machine.frames:
        if other[CODE] is code and all(other[slot] == frame[slot] for slot in chosen):
            return False
    if hook.fired:
        machine.heap[machine.program.layout.offsets[hook.fired]] += (_key(hook, values),)
    machine.heap[STEPS] -= _STEPS_TO_FIRE
    machine.push(frame)
    return True


def _check_invariants(machine: Machine) -> None:
    tests = machine.program.evaluator.invariants
    for invariant in machine.program.rules.invariants:
        if not tests[invariant](machine.heap):
            message = f'the invariant "{invariant.name}" does not hold'
            error = RuleError(message, invariant.span, "invariant")
            test = legality.invariant_test(invariant)
            error.values = deciding_values(machine.formatter(None), test, [None] * invariant.size)
            error.at = None
            raise error
