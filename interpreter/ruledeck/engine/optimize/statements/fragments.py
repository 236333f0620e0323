"""The table of fragments: for each op at which a frame starts or resumes, what to run there.

A fragment is called like an op, and does the work of a whole run of them. It gives True if its rule
has returned, so that a caller in optimised code can go straight on. Otherwise it has left the stack
just as the ops would have, with each frame's `RESUME` set.
"""

from __future__ import annotations

from functools import partial

from attrs import evolve

from ruledeck import limits
from ruledeck.engine.optimize.codegen.steps import CLOSE, Roughness
from ruledeck.engine.optimize.expressions.functions import Functions
from ruledeck.engine.optimize.expressions.memos import Memos
from ruledeck.engine.optimize.failures import TooManyPieces
from ruledeck.engine.optimize.modes import NO_MEMOS
from ruledeck.engine.optimize.profile import Profile
from ruledeck.engine.optimize.statements.calls import DEEPEST, Fragment
from ruledeck.engine.optimize.statements.writer import Write, Writer, compile_fragment
from ruledeck.engine.runtime import flow
from ruledeck.engine.runtime.evaluation import Key
from ruledeck.engine.runtime.frames import RESUME, Frame, Op
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.values import MODE, PIECES, Heap
from ruledeck.ir import model

WARM_UP = 30  # runs from one op before it is worth the time that compiling takes
FLAT_RATES_IN_BUDGET = 1000  # short loops that use up the step budget, at first
_LESS_ROUGH = Roughness(flat_rate=64)
RARE_OVERRUNS = 20  # moves that may run out of steps, since walking them costs less than compiling
_GROWTH = 4  # in the pieces allowed for, each time that a game has more
_MOST_STALE = 100  # calls of rules that a fragment was written without, before it is written again


class Fragments:
    """Its tables are plain dicts, which Python reads far sooner than ones with `__missing__`."""

    __slots__ = ("_close", "_flow", "_functions", "_overruns", "_performers", "profile", "table")

    def __init__(self, close: Functions, profile: Profile) -> None:
        program = close.program
        roughest = Roughness(limits.STEPS // FLAT_RATES_IN_BUDGET, profile.likely_pieces)
        self._close = close
        self._functions = Functions(program, roughest, Memos(program, profile))
        self._flow = program.flow
        self._overruns = 0
        self.profile = profile
        self._performers: dict[Op, dict[model.Routine, Fragment]] = {}
        self.table: dict[Op, Fragment] = {}

    def can_run(self, machine: Machine) -> bool:
        while self._has_too_many_pieces(machine.heap):
            self.adapt_to(TooManyPieces())
        return len(machine.frames) <= DEEPEST

    def adapt_to(self, failure: Exception | None) -> None:
        """Starts afresh after a failure that the walk did not have, so as not to repeat it."""
        roughness = self._functions.roughness
        if isinstance(failure, RecursionError) or roughness == CLOSE:
            return
        is_outgrown = isinstance(failure, TooManyPieces)
        if not is_outgrown and self._overruns < RARE_OVERRUNS:
            self._overruns += 1
            return
        if roughness.most_pieces is None:
            self._functions = self._close
        else:
            larger = evolve(roughness, most_pieces=_GROWTH * roughness.most_pieces)
            # Games under way hold results, which the new code must go on outdating.
            memos = self._functions.memos
            self._functions = Functions(
                self._close.program, larger if is_outgrown else _LESS_ROUGH, memos
            )
        self._performers.clear()
        self.table.clear()

    def _has_too_many_pieces(self, heap: Heap) -> bool:
        most = self._functions.roughness.most_pieces
        return most is not None and len(heap[PIECES]) > most

    def at(self, op: Op) -> Fragment:
        if op not in self.table:
            if op in self._flow:
                walked, runs = partial(self._walk, op), self.profile.moves_running(op)
                self._warm_up(self.table, op, walked, lambda w: w.ops(op, None), runs)
            else:
                self.table[op] = partial(self._run_one, op)
        return self.table[op]

    def performers(self, op: Op, step: flow.Perform) -> dict[model.Routine, Fragment]:
        """For each action of an offer, a fragment that ends when that action has returned."""

        def walked(machine: Machine, heap: Heap, frame: Frame) -> bool:
            op(machine, heap, frame)
            callee = machine.frames[-1]
            return self._walk(callee[RESUME], machine, heap, callee)

        if op not in self._performers:
            table: dict[model.Routine, Fragment] = {}
            for action in (selector.action for selector in step.node.selectors):
                write = partial(Writer.whole_action, step=step, action=action)
                self._warm_up(table, action, walked, write)
            self._performers[op] = table
        return self._performers[op]

    def _warm_up(
        self, table: dict[Key, Fragment], key: Key, walked: Fragment, write: Write, runs: int = 0
    ) -> None:
        """The entry is walked until it has run often, and again after it has gone stale."""
        times_stale = 0

        def cold(machine: Machine, heap: Heap, frame: Frame) -> bool | None:
            nonlocal runs
            runs += 1
            if runs <= WARM_UP:
                return walked(machine, heap, frame)
            is_shared = type(self._flow.get(frame[RESUME])) is flow.Leave  # by every rule
            length = 0 if is_shared else len(frame)
            frequency = self.profile.frequency(frame[RESUME])
            compiled = compile_fragment(self._functions, self, write, note_stale, length, frequency)
            fragment = table[key] = compiled or walked
            return fragment(machine, heap, frame)

        def note_stale() -> None:
            nonlocal times_stale
            times_stale += 1
            if times_stale == _MOST_STALE:
                self._warm_up(table, key, walked, write)

        table[key] = cold

    def _walk(self, op: Op, machine: Machine, heap: Heap, frame: Frame) -> bool:
        while (following := op(machine, heap, frame)) is not None:
            op = following
        self._after_ops(machine, heap)
        return type(self._flow.get(op)) is flow.Leave

    def _run_one(self, op: Op, machine: Machine, heap: Heap, frame: Frame) -> None:
        frame[RESUME] = op(machine, heap, frame) or frame[RESUME]
        self._after_ops(machine, heap)

    def _after_ops(self, machine: Machine, heap: Heap) -> None:
        """They may have changed anything, and pushed a frame."""
        heap[MODE][:] = NO_MEMOS
        if len(machine.frames) > DEEPEST:
            raise RecursionError
        if self._has_too_many_pieces(heap):
            raise TooManyPieces
