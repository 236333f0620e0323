"""The tracers that wrap ops. Tools build on these, and so never see a heap or a frame."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ruledeck import limits
from ruledeck.engine.runtime import log
from ruledeck.engine.runtime.evaluation import FirstHit, Tracer
from ruledeck.engine.runtime.frames import Frame, Op, parameters_of
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.values import STEPS, Heap, Piece
from ruledeck.ir import model
from ruledeck.ir import nodes as ir

HOOK_PREFIX = "hook "
CALL_PREFIX = "call "

# A move is taken for an endless loop once it has run one point so often, and used so many steps.
_LOOP_HITS = 200
_LOOP_HITS_PER_MOVE = 4  # further ones, since the counts run through the whole game
_LOOP_STEPS = 2000


class HitCounter(Tracer):
    """Counts how often each numbered statement and rule starts.

    `fresh` gains a number at its first hit since `reset`. With `cuts_loops`, a move that looks
    endless is stopped early, as if by the step limit, and `has_cut` is set. With
    `cuts_retries`, that is done only where optimised code has already run out of steps.
    """

    def __init__(self, numbers: Mapping[model.Rule | ir.Statement, int], count: int) -> None:
        self._numbers = numbers
        self._zeros = [0] * count
        self.hits = self._zeros[:]
        self.fresh: list[int] = []
        self.cuts_loops = False
        self.cuts_retries = False
        self.has_cut = False

    def needs_ops(self) -> bool:
        return self.cuts_loops

    def reset(self) -> None:
        self.hits[:] = self._zeros
        self.fresh.clear()
        self.has_cut = False

    def statement(self, node: ir.Statement, op: Op) -> Op:
        return self._counted(self._numbers.get(node), op)

    def rule(self, rule: model.Routine | model.Hook, op: Op) -> Op:
        return self._counted(self._numbers.get(rule), op)

    def first_hit(self, what: ir.Statement | model.Routine | model.Hook) -> FirstHit | None:
        """The full counts matter only in a move that fails, and that is always walked."""
        return FirstHit(self.hits, self._numbers[what], self.fresh)

    def first_use(self, hook: model.Hook) -> FirstHit | None:
        return self.first_hit(hook) if self.wants_only_first_use(hook) else None

    def wants_only_first_use(self, hook: model.Hook) -> bool:
        """Whether all that `function` would note of this hook is its first hit in each game."""
        return False

    def _counted(self, number: int | None, op: Op) -> Op:
        if number is None:
            return op
        hits, note = self.hits, self.fresh.append

        def counted(machine: Machine, heap: Heap, _f: Frame) -> Op:
            count = hits[number]
            hits[number] = count + 1
            if not count:
                note(number)
            elif count > _LOOP_HITS and heap[STEPS] < limits.STEPS - _LOOP_STEPS:
                is_hot = count > _LOOP_HITS + _LOOP_HITS_PER_MOVE * machine.moves_made
                if is_hot and (self.cuts_loops or (self.cuts_retries and machine.has_run_out)):
                    heap[STEPS] = 0
                    self.has_cut = True
            return op

        return counted


class StatementListener(Tracer):
    """Calls what `listener` gives for a statement, each time that the statement starts."""

    def listener(self, node: ir.Statement) -> Callable[[], object]:
        raise NotImplementedError

    def statement(self, node: ir.Statement, op: Op) -> Op:
        listen = self.listener(node)

        def listened(_m: Machine, _h: Heap, _f: Frame) -> Op:
            listen()
            return op

        return listened


class CallLog(Tracer):
    """Notes each hook and call, as a `trace` event in the log of one who sees everything."""

    def rule(self, rule: model.Routine | model.Hook, op: Op) -> Op:
        def logged(machine: Machine, _: Heap, frame: Frame) -> Op:
            if machine.events is not None:
                log.said(machine, "trace", f"{_described(machine, rule, frame)}  {rule.span}", ())
            return op

        return logged


def _described(machine: Machine, rule: model.Routine | model.Hook, frame: Frame) -> str:
    formatter = machine.formatter(None)
    count = len(parameters_of(rule))
    arguments = ", ".join(map(formatter.argument, frame[:count]))
    brackets = f"({arguments})" if arguments else ""
    if isinstance(rule, model.Routine):
        return f"{CALL_PREFIX}{rule.name}{brackets}"
    word = "instead of" if rule.word == "instead" else rule.word
    name = f"{word} {rule.target.name}" if rule.target else rule.title
    this = frame[count]
    bearer = f" on {formatter.text(this)}" if type(this) is Piece else ""
    return f"{HOOK_PREFIX}{name}{brackets}{bearer}"
