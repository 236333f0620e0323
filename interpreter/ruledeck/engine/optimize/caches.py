"""Keeps the results of defs that read no variable or zone, such as a grid's geometry."""

from __future__ import annotations

from ruledeck.engine.runtime.evaluation import Function, Lazy
from ruledeck.engine.runtime.primitives import charge_steps
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import STEPS, Heap, Record
from ruledeck.ir import model
from ruledeck.ir.operations import Value

CHEAP_STEPS = 24  # what every look-up is charged, whether or not it finds a result
_MOST_CACHED = 20_000  # results kept for one def
_LONGEST_CACHED = 500  # items or characters in a result that is kept
_MOST_WALKED = 1000  # results worked out by the walk, which counts their steps exactly


class Cache:
    """Optimised code looks in `cheap` itself, and calls `work_out` for what is not there."""

    def __init__(
        self, program: Program, definition: model.Def, optimized: Lazy[model.Def, Function]
    ) -> None:
        self.cheap: dict[Value, Value] = {}
        self._expensive: dict[Value, tuple[Value, int]] = {}  # each with its steps
        self._definition = definition
        self._tables = program.walker.defs, optimized
        self._misses = 0
        self._zone_keys = {(type(key), key): key for keys in program.keys.values() for key in keys}

    def work_out(self, heap: Heap, *arguments: Value) -> Value:
        key = arguments[0] if len(arguments) == 1 else arguments
        if found := self._expensive.get(key):
            charge_steps(heap, found[1])
            return found[0]
        self._misses += 1
        walked, optimized = self._tables
        function = (walked if self._misses <= _MOST_WALKED else optimized)[self._definition]
        before = heap[STEPS]
        value = function(heap, *arguments)
        if isinstance(value, tuple | dict | str) and len(value) > _LONGEST_CACHED:
            return value
        return self._keep(key, self._canonical(value), before - heap[STEPS])

    def _keep(self, key: Value, value: Value, steps: int) -> Value:
        if len(self.cheap) + len(self._expensive) >= _MOST_CACHED:
            self.cheap.clear()
            self._expensive.clear()
        if steps <= CHEAP_STEPS:
            self.cheap[key] = value
        else:
            self._expensive[key] = value, steps
        return value

    def _canonical(self, value: Value) -> Value:
        """Swaps records for the very ones that index zones, which are quicker to look up."""
        if isinstance(value, Record):
            return self._zone_keys.get((type(value), value), value)
        if type(value) is tuple and value and isinstance(value[0], Record):
            return tuple(map(self._canonical, value))
        return value
