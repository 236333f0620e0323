"""The table of fragments: for each op at which a frame starts or resumes, what to run there.

A fragment is called like an op, and does the work of a whole run of them. It gives True if its rule
has returned, so that a caller in optimised code can go straight on. Otherwise it has left the stack
just as the ops would have, with each frame's `RESUME` set.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ruledeck.engine.optimize.expressions.functions import Functions
from ruledeck.engine.optimize.statements.outlines import Outlines
from ruledeck.engine.optimize.statements.writer import compile_fragment
from ruledeck.engine.runtime import flow
from ruledeck.engine.runtime.frames import RESUME, Frame, Op
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.values import Heap

WARM_UP = 30  # runs from one op before it is worth the time that compiling takes
_MOST_STALE = 100  # calls of rules that a fragment was written without, before it is written again

Fragment = Callable[[Machine, Heap, Frame], bool | None]


class Fragments(dict[Op, Fragment]):
    def __init__(self, functions: Functions) -> None:
        self._functions = functions
        self._flow = functions.program.flow

    def __missing__(self, op: Op) -> Fragment:
        runs = 0

        def cold(machine: Machine, heap: Heap, frame: Frame) -> bool | None:
            nonlocal runs
            runs += 1
            if runs <= WARM_UP:
                return self._walk(op, machine, heap, frame)
            fragment = self[op] = self._compiled(op)
            return fragment(machine, heap, frame)

        self[op] = cold
        return cold

    def _compiled(self, op: Op) -> Fragment:
        outlines = Outlines(self._functions.program, self._functions.summaries)
        if op not in self._flow:
            return partial(_run_one, op)
        times_stale = 0

        def note_stale() -> None:
            nonlocal times_stale
            times_stale += 1
            if times_stale == _MOST_STALE:
                self.pop(op, None)

        fragment = compile_fragment(self._functions, outlines, self, op, note_stale)
        return fragment or partial(self._walk, op)

    def _walk(self, op: Op, machine: Machine, heap: Heap, frame: Frame) -> bool:
        while (following := op(machine, heap, frame)) is not None:
            op = following
        return type(self._flow.get(op)) is flow.Leave


def _run_one(op: Op, machine: Machine, heap: Heap, frame: Frame) -> None:
    frame[RESUME] = op(machine, heap, frame) or frame[RESUME]
