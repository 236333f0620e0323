"""Evaluates a tool's own expressions as a game runs, without changing how it goes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ruledeck.engine.compile.walker import Walker
from ruledeck.engine.explain.tracers import HitCounter
from ruledeck.engine.runtime.evaluation import Eval, FirstHit, Lazy
from ruledeck.engine.runtime.failures import FAILURES, MISMATCHES
from ruledeck.engine.runtime.frames import BOOKKEEPING, Frame, Op
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import STEPS, Heap
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Value

_PROBE_STEPS = 2000

Probed = model.Routine | model.Hook | ir.Statement


class Probe(NamedTuple):
    """An expression with `size` locals, of which the first `given` come from the running rule."""

    expr: ir.Expr
    given: int
    size: int


@lru_cache(maxsize=8)
def _compiled(program: Program) -> Callable[[ir.Expr], Eval]:
    return Lazy(Walker(program, None).expression).__getitem__


def read(machine: Machine, probe: Probe, frame: Sequence[Value] = ()) -> Value:
    """None if it fails, since a probe is evaluated where no rule vouches for it."""
    heap = machine.heap
    steps = heap[STEPS]
    heap[STEPS] = _PROBE_STEPS
    slots = [*frame[: probe.given], *[None] * (probe.size - probe.given)]
    try:
        return _compiled(machine.program)(probe.expr)(heap, slots)
    except (*FAILURES, *MISMATCHES):
        return None
    finally:
        heap[STEPS] = steps


class Prober(HitCounter):
    """While `is_probing`, adds the values of a rule's or statement's probes to `readings`."""

    probes: Mapping[Probed, Sequence[Probe]]
    readings: list[Value]
    is_probing = False

    def statement(self, node: ir.Statement, op: Op) -> Op:
        return self._probed(node, super().statement(node, op))

    def rule(self, rule: model.Routine | model.Hook, op: Op) -> Op:
        return self._probed(rule, super().rule(rule, op))

    def first_hit(self, what: Probed) -> FirstHit | None:
        return None if what in self.probes else super().first_hit(what)

    def _probed(self, what: Probed, op: Op) -> Op:
        probes = self.probes.get(what)
        if not probes:
            return op

        def probed(machine: Machine, _: Heap, frame: Frame) -> Op:
            if self.is_probing:
                locals = frame[:-BOOKKEEPING]
                self.readings += [read(machine, probe, locals) for probe in probes]
            return op

        return probed
