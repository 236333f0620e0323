"""Records which line changed each part of the table, and finds the parts that a failure read.

Both go by what happens and not by what the rules say: the heap is compared before each statement,
and the failing expression is evaluated again on a heap that notes every read.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from ruledeck.engine.compile import legality
from ruledeck.engine.knowledge import story
from ruledeck.engine.runtime.evaluation import Eval, Function, Tracer
from ruledeck.engine.runtime.events import Log
from ruledeck.engine.runtime.failures import FAILURES, MISMATCHES
from ruledeck.engine.runtime.frames import CODE, SITE, Frame, Op
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.primitives import refill_steps
from ruledeck.engine.runtime.values import FIXED_SLOTS, PIECES, Heap
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Value
from ruledeck.source import Span

Call = tuple[model.Rule | None, Span | None]  # a rule under way, and where it was called


class Activity(NamedTuple):
    """One statement, or the start of one rule, with all that it changed before the next.

    `calls` is innermost first. `applied` has the hooks on values that had an effect meanwhile, and
    `log` is the log as it stood afterwards.
    """

    span: Span
    calls: tuple[Call, ...]
    move: int
    addresses: frozenset[int]
    applied: tuple[model.Hook, ...]
    log: Log | None


class _NotingHeap(list[Value]):
    def __init__(self, heap: Heap) -> None:
        super().__init__(heap)
        self.read: set[int] = set()

    def __getitem__(self, address: Any) -> Value:
        if type(address) is int and (address == PIECES or address >= FIXED_SLOTS):
            self.read.add(address)
        return super().__getitem__(address)


class WriteLog(Tracer):
    """Follows one game, which must not be optimised or cloned, from its table being laid.

    `has_effect(hook, arguments, value)` says which uses of a hook on a value to note.
    """

    def __init__(self, has_effect: Callable[[model.Hook, tuple[Value, ...], Value], bool]) -> None:
        self.activities: list[Activity] = []
        self._has_effect = has_effect
        self._applied: dict[model.Hook, None] = {}
        self._machine: Machine | None = None
        self._heap: Heap = []
        self._open: tuple[Span, tuple[Call, ...], int] | None = None
        self._statement: ir.Statement | None = None

    def statement(self, node: ir.Statement, op: Op) -> Op:
        return self._noted(node, op)

    def rule(self, rule: model.Routine | model.Hook, op: Op) -> Op:
        return self._noted(rule, op)

    def watches(self, rule: model.Def | model.Hook) -> bool:
        return isinstance(rule, model.Hook)

    def function(self, rule: model.Def | model.Hook, function: Function) -> Function:
        assert isinstance(rule, model.Hook)

        def noted(*arguments: Value) -> Value:
            value = function(*arguments)
            if self._has_effect(rule, arguments, value):
                self._applied[rule] = None
            return value

        return noted

    def _noted(self, what: ir.Statement | model.Rule, op: Op) -> Op:
        def noted(machine: Machine, heap: Heap, _f: Frame) -> Op:
            if self._machine is None:
                self._machine, self._heap = machine, heap[:]
            if machine is self._machine:
                self.close()
                calls = tuple((frame[CODE].rule, frame[SITE]) for frame in machine.frames[::-1])
                self._open = what.span, calls, machine.moves_made
                self._statement = what if isinstance(what, ir.Statement) else None
            return op

        return noted

    def close(self) -> None:
        """Ends the latest activity. Call it once the game has stopped."""
        if self._machine is None or self._open is None:
            return
        heap, old = self._machine.heap, self._heap
        old[:PIECES] = heap[:PIECES]
        changed: frozenset[int] = frozenset()
        if heap != old:
            differing = (at for at, value in enumerate(old) if heap[at] != value)
            changed = frozenset([*differing, *range(len(old), len(heap))])
            self._heap = heap[:]
        applied = tuple(self._applied)
        self.activities.append(Activity(*self._open, changed, applied, self._machine.events))
        self._applied.clear()
        self._open = None

    def story_length(self, activity: Activity) -> int:
        """How many lines the whole story had once this was done."""
        assert self._machine
        seats = [player.name for player in self._machine.program.players]
        return len(story.story(activity.log, seats, None))

    def inputs(self, failure: RuleError) -> tuple[set[int], list[model.Hook]]:
        """The addresses that the failing invariant or line reads, and the hooks that bear on it."""
        machine = self._machine
        if machine is None or not machine.frames:
            return set(), []
        heap = _NotingHeap(machine.heap)
        steps = list(self._evaluations(machine, failure))
        self._applied.clear()
        for evaluate in steps:
            refill_steps(heap)
            with suppress(*FAILURES, *MISMATCHES):
                evaluate(heap)
        return heap.read, list(self._applied)

    def _evaluations(
        self, machine: Machine, failure: RuleError
    ) -> Iterator[Callable[[Heap], object]]:
        walker, rules = machine.program.walker, machine.program.rules
        invariant = next((each for each in rules.invariants if each.span == failure.span), None)
        exprs: list[ir.Expr] = []
        frame = machine.frames[-1][:]
        if invariant:
            # The loop stops at the items that break it, and leaves them in the frame.
            frame = [None] * invariant.size
            refill_steps(machine.heap)
            with suppress(*FAILURES):
                walker.evaluate(legality.invariant_test(invariant), machine.heap, frame)
            exprs = [clause.value for clause in invariant.clauses if clause.word != "for"]
            exprs.append(invariant.condition)
        elif isinstance(offer := self._statement, ir.Offer):
            yield lambda heap: walker.offer(offer)(heap, frame)
        elif self._statement:
            exprs = list(ir.operands(self._statement))
        for expr in exprs:
            yield partial(_in_frame, walker.expression(expr), frame)


def _in_frame(evaluate: Eval, frame: Frame, heap: Heap) -> Value:
    return evaluate(heap, frame)
