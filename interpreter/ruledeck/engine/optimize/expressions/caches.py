"""Keeps the results of defs that read no variable or zone, such as a grid's geometry."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeVar

from ruledeck.engine.runtime.evaluation import Function
from ruledeck.engine.runtime.primitives import out_of_steps
from ruledeck.engine.runtime.values import STEPS, Heap, Record
from ruledeck.ir.operations import Items, Value

_MOST_CACHED = 20_000  # results kept for one def
_LONGEST_CACHED = 500  # items or characters in a result that is kept
LONGEST_KEY = 64  # items in a list that is part of a key

# For each argument of a call: its value in a tuple if that is a constant, and otherwise None.
Fixed = tuple[tuple[Value] | None, ...]


Entry = TypeVar("Entry", bound=tuple[Value, ...])


def keep(results: dict[Value, Entry], key: Value, entry: Entry) -> Entry:
    """Stores the entry, unless the value that it begins with is long."""
    if not (isinstance(entry[0], tuple | dict | str) and len(entry[0]) > _LONGEST_CACHED):
        if len(results) >= _MOST_CACHED:
            results.clear()
        results[key] = entry
    return entry


class Cache:
    """For the calls of one def with the same constants. The other arguments are the key.

    Optimised code looks in `results` itself, and calls `work_out` for what is not there.
    """

    def __init__(
        self, function: Callable[[], Function], fixed: Fixed, zone_keys: Mapping[Value, Value]
    ) -> None:
        self.results: dict[Value, tuple[Value, int]] = {}  # each with the steps that it took
        self._function = function
        self._fixed = fixed
        self._zone_keys = zone_keys

    def look_up(self, heap: Heap, key: Value) -> tuple[Value, int]:
        """For a key that holds lists. A long one is not hashed, since no step pays for that."""
        for argument in self._varying(key):
            if type(argument) is tuple and len(argument) > LONGEST_KEY:
                return self._run(heap, key)
        return self.results.get(key) or self.work_out(heap, key)

    def work_out(self, heap: Heap, key: Value) -> tuple[Value, int]:
        """The result and its steps, which the caller must charge."""
        value, steps = self._run(heap, key)
        return keep(self.results, key, (self._canonical(value), steps))

    def _varying(self, key: Value) -> Items:
        return (key,) if self._fixed.count(None) == 1 else key

    def _run(self, heap: Heap, key: Value) -> tuple[Value, int]:
        varying = iter(self._varying(key))
        arguments = [each[0] if each else next(varying) for each in self._fixed]
        before = heap[STEPS]
        value = self._function()(heap, *arguments)
        steps, heap[STEPS] = before - heap[STEPS], before
        if steps > before:
            raise out_of_steps()
        return value, steps

    def _canonical(self, value: Value) -> Value:
        """Swaps records for the very ones that index zones, which are quicker to look up."""
        if isinstance(value, Record):
            return self._zone_keys.get((type(value), value), value)
        if (
            type(value) is tuple
            and 0 < len(value) <= _LONGEST_CACHED
            and isinstance(value[0], Record)
        ):
            return tuple(map(self._canonical, value))
        return value
