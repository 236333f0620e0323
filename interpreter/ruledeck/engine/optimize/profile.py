"""Notes which ops the first moves run, to tell how often each variable and zone changes."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from ruledeck import limits
from ruledeck.engine.optimize.writes import WHEREABOUTS, Part, ends_of, written_by
from ruledeck.engine.runtime import flow
from ruledeck.engine.runtime.evaluation import Lazy
from ruledeck.engine.runtime.frames import Op
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import PIECES, STEPS, Heap
from ruledeck.ir import nodes as ir

# Play is first walked and counted, for so many moves or steps that compiling could have repaid.
FIRST_MOVES = 1500
_FIRST_STEPS = 400_000
# Or for less of each, if it has both: enough moves to go by, and the steps to repay the imports.
_FEWEST_MOVES = 250
_FEWEST_STEPS = 10_000
_SPARE_PIECES = 24
_SHARE_IF_TRACED = 0.1  # the fuzzer makes a program for each set-up, and plays them all at length


def _likely_written(program: Program, step: flow.Description | None) -> frozenset[Part]:
    """Pieces mostly leave just one zone, which is left no more often than it is entered."""
    match step:
        case flow.Change(node=ir.Move() as node):
            sources, destinations = ends_of(program, node)
            if len(sources) > 1:
                return frozenset([WHEREABOUTS, *destinations])
    return written_by(program, step)


class Profile:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._moves: list[tuple[set[Op], int]] = []  # the ops that each has run, and its steps
        self._steps = 0
        self._most_pieces = 0
        self._rates: dict[frozenset[Part], float] = {}
        self.is_complete = False  # as `check_complete` last found

    def check_complete(self) -> bool:
        share = _SHARE_IF_TRACED if self._program.tracer else 1
        moves, steps = len(self._moves), self._steps
        has_both = moves >= _FEWEST_MOVES and steps >= _FEWEST_STEPS
        has_either = moves >= FIRST_MOVES * share or steps >= _FIRST_STEPS * share
        self.is_complete = has_both or has_either
        return self.is_complete

    def add_move(self, ops: set[Op], heap: Heap) -> None:
        steps = limits.STEPS - heap[STEPS]
        self._moves.append((ops, steps))
        self._steps += steps
        self._most_pieces = max(self._most_pieces, len(heap[PIECES]))

    @property
    def likely_pieces(self) -> int:
        """As many as a game is likely ever to have."""
        first = len(self._program.first_heap[PIECES])
        return first + 2 * max(self._most_pieces - first, 0) + _SPARE_PIECES

    @property
    def makes_pieces(self) -> bool:
        return self._most_pieces > len(self._program.first_heap[PIECES])

    def moves_running(self, op: Op) -> int:
        return self._runs[op]

    def frequency(self, op: Op) -> float:
        """The share of moves that run it. One more is counted, since it has run after all."""
        return (self._runs[op] + 1) / (len(self._moves) + 1)

    @cached_property
    def _runs(self) -> Counter[Op]:
        return Counter(op for ops, _ in self._moves for op in ops)

    def rate(self, parts: frozenset[Part]) -> float:
        """The share of the work that is in moves that may write any of these."""
        if parts not in self._rates:
            steps = sum(n for written, n in self._work.items() if not written.isdisjoint(parts))
            self._rates[parts] = steps / max(self._steps, 1)
        return self._rates[parts]

    @cached_property
    def _work(self) -> Counter[frozenset[Part]]:
        """For each set of parts that some moves have written, their steps."""
        program, work = self._program, Counter[frozenset[Part]]()
        by_op = Lazy[Op, frozenset[Part]](lambda op: _likely_written(program, program.flow.get(op)))
        for ops, steps in self._moves:
            work[frozenset[Part]().union(*map(by_op.__getitem__, ops))] += steps
        return work
