"""A tracer that measures how much time each line of the rules takes."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from time import perf_counter_ns

from ruledeck.engine import Evaluator, Frame, Function, Heap, Op, Program, State, Tracer
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.testing.coverage import Line, is_stateless, line_of


class Profiler(Tracer):
    """`times` has each line's own time, in nanoseconds: that of what it calls is left out."""

    def __init__(self) -> None:
        self.times: defaultdict[Line | None, int] = defaultdict(int)
        self._line: Line | None = None
        self._since = 0

    def attach(self, program: Program) -> None:
        """Charges the listing of moves to each action, and the testing of a `whenever` to it."""
        evaluator = program.evaluator
        evaluator.offer = partial(Evaluator.offer, evaluator)  # type: ignore[method-assign]
        for table in (evaluator.listings, program.firings):
            table.make = lambda rule, make=table.make: self.function(rule, make(rule))

    def switch(self, line: Line | None) -> Line | None:
        """Starts charging this line, and gives the one that was being charged."""
        now = perf_counter_ns()
        before = self._line
        self.times[before] += now - self._since
        self._line = line
        self._since = now
        return before

    def statement(self, node: ir.Statement, op: Op) -> Op:
        line = line_of(node.span)

        def timed(_s: State, _h: Heap, _f: Frame) -> Op:
            self.switch(line)
            return op

        return timed

    def watches(self, rule: model.Def | model.Hook) -> bool:
        """The values of a stateless def are kept, and watching it would stop that."""
        return not is_stateless(rule)

    def function(self, rule: model.Rule, function: Function) -> Function:
        line = line_of(rule.span)

        def timed(*arguments: object) -> object:
            caller = self.switch(line)
            value = function(*arguments)
            self.switch(caller)
            return value

        return timed
