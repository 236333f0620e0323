"""A tracer that measures how much time each line of the rules takes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from time import perf_counter_ns

from ruledeck.engine import (
    Function,
    StatementListener,
)
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.testing.coverage import Line, is_stateless, line_of


class Profiler(StatementListener):
    """`times` has each line's own time, in nanoseconds: that of what it calls is left out."""

    def __init__(self) -> None:
        self.times: defaultdict[Line | None, int] = defaultdict(int)
        self._line: Line | None = None
        self._since = 0

    def switch(self, line: Line | None) -> Line | None:
        """Starts charging this line, and gives the one that was being charged."""
        now = perf_counter_ns()
        before = self._line
        self.times[before] += now - self._since
        self._line = line
        self._since = now
        return before

    def listener(self, node: ir.Statement) -> Callable[[], object]:
        return partial(self.switch, line_of(node.span))

    def watches_searches(self) -> bool:
        return True

    def search(self, rule: model.Routine | model.Hook, function: Function) -> Function:
        """Charges the listing of moves to each action, and the testing of a `whenever` to it."""
        return self.function(rule, function)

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
