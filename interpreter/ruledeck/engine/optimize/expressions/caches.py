"""Keeps the results of defs that read no variable or zone, such as a grid's geometry."""

from __future__ import annotations

from collections.abc import Mapping

from ruledeck.engine.optimize.expressions.summaries import may_be_none
from ruledeck.engine.runtime.evaluation import Evaluator
from ruledeck.engine.runtime.primitives import out_of_steps
from ruledeck.engine.runtime.values import STEPS, Heap, Record
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis import usage
from ruledeck.ir.operations import Items, Value

MOST_CACHED = 20_000  # results kept for one def
_LONGEST_CACHED = 500  # items or characters in a result that is kept
_MOST_WALKED = 2000  # results of one def that the walk works out, counting their steps exactly
LONGEST_KEY = 64  # items in a list that is part of a key
# A small result has at most so many steps and items, so the code that uses it need count neither.
_SMALL_STEPS = 64  # a def with a loop is allowed a share of the flat rate, if that is more
_SHARE_OF_FLAT_RATE = 0.4
_SMALL_ITEMS = 16
_SMALL_IF_MOST = 32  # items, where no result of the def can have more

# For each argument of a call: its value in a tuple if that is a constant, and otherwise None.
Fixed = tuple[tuple[Value] | None, ...]


def _length(value: Value) -> int:
    return len(value) if isinstance(value, tuple | dict | str) else 0


def _is_light(definition: model.Def) -> bool:
    """Whether it has no loop, even in the defs that it calls."""
    rules = usage.needed_by([definition])
    return not any(isinstance(node, ir.Loop) for rule in rules for node in usage.own_nodes(rule))


class Results:
    """Optimised code looks in `small` itself, and calls `look_up` for what is not there.

    A key of two parts is filed there in a dict of dicts, which spares making and comparing a pair.
    """

    def __init__(self, key_count: int, small_steps: int, small_items: int) -> None:
        self.key_count = key_count
        self.small_steps = small_steps
        self.small_items = small_items
        self.small: dict[Value, Value] = {}
        self.with_steps: dict[Value, tuple[Value, int]] = {}

    def if_small(self, key: Value) -> Value:
        """The entry in `small`, or None."""
        if self.key_count == 2:
            return self.small.get(key[0], {}).get(key[1])
        return self.small.get(key)

    def keep(self, key: Value, entry: Value, steps: int, length: int) -> tuple[Value, int]:
        if len(self.with_steps) >= MOST_CACHED:
            self.with_steps.clear()
            self.small.clear()
        if length <= _LONGEST_CACHED:
            self.with_steps[key] = entry, steps
        if length <= self.small_items and steps <= self.small_steps:
            if self.key_count == 2:
                self.small.setdefault(key[0], {})[key[1]] = entry
            else:
                self.small[key] = entry
        return entry, steps


class Cache(Results):
    """For the calls of one def with the same constants. The other arguments are the key."""

    def __init__(
        self,
        definition: model.Def,
        fixed: Fixed,
        evaluators: tuple[Evaluator, Evaluator],  # for its first results, and for the rest
        zone_keys: Mapping[Value, Value],
        flat_rate: int,
        most_items: int | None,  # in a result, if it is a list and that is known
    ) -> None:
        self.most_items = most_items
        self.takes_none = any(may_be_none(each.type) for each in definition.parameters)
        self.is_light = _is_light(definition)
        share = 0 if self.is_light else int(flat_rate * _SHARE_OF_FLAT_RATE)
        items = most_items if most_items and most_items <= _SMALL_IF_MOST else _SMALL_ITEMS
        super().__init__(fixed.count(None), max(_SMALL_STEPS, share), items)
        self._definition = definition
        self._fixed = fixed
        self._first, self._later = evaluators
        self._zone_keys = zone_keys
        self._runs = 0

    def look_up(self, heap: Heap, key: Value) -> tuple[Value, int]:
        """The result and its steps, which the caller must charge."""
        for argument in self._varying(key):
            if type(argument) is tuple and len(argument) > LONGEST_KEY:
                return self._run(heap, key)  # no step pays for hashing it
        if found := self.with_steps.get(key):
            return found
        value, steps = self._run(heap, key)
        return self.keep(key, self._canonical(value), steps, _length(value))

    def _varying(self, key: Value) -> Items:
        return (key,) if self.key_count == 1 else key

    def _run(self, heap: Heap, key: Value) -> tuple[Value, int]:
        varying = iter(self._varying(key))
        arguments = [each[0] if each else next(varying) for each in self._fixed]
        self._runs += 1
        evaluator = self._first if self._runs <= _MOST_WALKED else self._later
        before = heap[STEPS]
        value = evaluator.defs[self._definition](heap, *arguments)
        steps, heap[STEPS] = before - heap[STEPS], before
        if steps > before:
            raise out_of_steps()
        return value, steps

    def _canonical(self, value: Value) -> Value:
        """Swaps records for the very ones that index zones, which are quicker to look up."""
        if isinstance(value, Record):
            return self._zone_keys.get((type(value), value), value)
        is_kept_list = type(value) is tuple and 0 < len(value) <= _LONGEST_CACHED
        if is_kept_list and isinstance(value[0], Record):
            return tuple(map(self._canonical, value))
        return value
