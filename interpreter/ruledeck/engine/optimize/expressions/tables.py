"""Adds columns to a cached list, for what a loop over it would look up at each item.

In `any(empty(cell[s]) for s in corners(here))`, the address of each `cell[s]` follows from `here`
alone. So it is kept beside `s`, and the loop goes through rows. A column is the address of an
indexed zone, or the result of another cached def.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from ruledeck.engine.optimize.expressions.builder import py, tuple_of
from ruledeck.engine.optimize.expressions.caches import LONGEST_KEY, Cache, keep
from ruledeck.engine.optimize.failures import is_limit
from ruledeck.engine.runtime.primitives import charge_steps
from ruledeck.engine.runtime.values import Heap, Zone
from ruledeck.ir.operations import Items, Value

if TYPE_CHECKING:
    from ruledeck.engine.optimize.expressions.emitter import Emitter

_LOOK_UP = "try: pass\nexcept KeyError: pass"

Cells = Callable[[Heap, Value], Items]  # from a key, the values that it adds to a row


def _key_of(atoms: list[ast.expr]) -> ast.expr:
    return atoms[0] if len(atoms) == 1 else tuple_of(atoms)


# A column's function, and the positions of its operands among the keys and the row.
Placed = tuple[Cells, list[int]]


class Column(NamedTuple):
    source: object  # what is looked in
    operands: list[ast.expr]
    cells: Cells
    width: int


class Rows:
    """What runs: for each key, the list, its steps, and the rows."""

    def __init__(self, cache: Cache, key_count: int, columns: list[Placed]) -> None:
        self.results: dict[Value, tuple[Items, int, Items]] = {}
        self._columns = columns
        self._cache = cache
        self._key_count = key_count

    def work_out(self, heap: Heap, key: Value) -> tuple[Items, int, Items]:
        items, steps = self._cache.look_up(heap, key)
        rows = []
        for item in items:
            known = [key, item] if self._key_count == 1 else [*key, item]
            for cells, positions in self._columns:
                parts = tuple([known[position] for position in positions])
                known += cells(heap, parts[0] if len(parts) == 1 else parts)
            rows.append(tuple(known[self._key_count :]))
        return keep(self.results, key, (items, steps, tuple(rows)))


class Table:
    """What is being written: the statement that looks a list up, and the variables of its rows."""

    def __init__(
        self, emitter: Emitter, cache: Cache, keys: list[ast.expr], targets: list[ast.expr]
    ) -> None:
        self._emitter = emitter
        self._keys = keys
        self._targets = targets
        self._statement = emitter.do(_LOOK_UP)
        self._cache = cache
        self._placed: list[Placed] = []
        self._columns: dict[object, list[ast.expr]] = {}
        self._write(cache)

    def _write(self, source: Cache | Rows) -> None:
        emitter, key = self._emitter, _key_of(self._keys)
        results, work_out = emitter.constant(source.results), emitter.constant(source.work_out)
        found = py("results[k]", results=results, k=key)
        missing = py("work_out(h, k)", work_out=work_out, k=key)
        for block, value in ((self._statement, found), (self._statement.handlers[0], missing)):
            with emitter.inside([]) as block.body:
                emitter.unpack(self._targets, value)

    def _row(self, item: ast.expr) -> list[ast.expr]:
        return [item, *chain.from_iterable(self._columns.values())]

    def column(self, column: Column, item: ast.expr) -> list[ast.expr] | None:
        """Its variables; None unless its operands all follow from the list's key and the item."""
        known = [*self._keys, *self._row(item)]
        if not all(operand in known for operand in column.operands):
            return None
        positions = [*map(known.index, column.operands)]
        name = (id(column.source), *positions)
        if name not in self._columns:
            self._columns[name] = [self._emitter.fresh() for _ in range(column.width)]
            self._placed.append((column.cells, positions))
        return self._columns[name]

    def loop(self, item: ast.expr) -> ast.For | None:
        """Writes the head of the loop, if it has any use for rows."""
        if not self._columns:
            return None
        rows = self._emitter.fresh()
        self._targets.append(rows)
        made = Rows(self._cache, len(self._keys), self._placed)
        self._write(self._emitter.functions.rows.setdefault((self._cache, *self._columns), made))
        return self._emitter.loop_over(self._row(item), rows)


def look_up(emitter: Emitter, cache: Cache, keys: list[ast.expr]) -> list[ast.expr]:
    """The variables for a cached result and its steps. The first loop over it may add columns."""
    found = _in_rows(emitter, Column(cache, keys, partial(_result, cache), 2))
    if not found:
        found = [emitter.fresh(), emitter.fresh()]
        emitter.tables[found[0]] = Table(emitter, cache, keys, found[:])
    return found


def look_up_lists(
    emitter: Emitter, cache: Cache, keys: list[ast.expr], lists: list[ast.expr]
) -> list[ast.expr]:
    """The same where some of the keys are lists, which are hashed only if they are short."""
    constant, key, found = emitter.constant, _key_of(keys), [emitter.fresh(), emitter.fresh()]
    kept = py("results.get(k)", results=constant(cache.results), k=key)
    for items in lists:
        kept = py("len(x or ()) <= n and y", x=items, n=constant(LONGEST_KEY), y=kept)
    emitter.unpack(found, py("x or f(h, k)", x=kept, f=constant(cache.look_up), k=key))
    return found


def address(emitter: Emitter, zones: Mapping[Value, Zone], key: ast.expr) -> ast.expr:
    """That of the zone with this key. If there is none, it raises or gives None."""
    found = _in_rows(emitter, Column(zones, [key], partial(_address, zones), 1))
    return found[0] if found else py("zones[k].at", zones=emitter.constant(zones), k=key)


def _in_rows(emitter: Emitter, column: Column) -> list[ast.expr] | None:
    for loop in emitter.loops:
        if loop.table and (found := loop.table.column(column, loop.item)):
            return found
    return None


def _address(zones: Mapping[Value, Zone], _: Heap, key: Value) -> Items:
    return (zones[key].at if key in zones else None,)


def _result(cache: Cache, heap: Heap, key: Value) -> Items:
    """The walk may never ask for it, so a failure shows only when its steps are charged."""
    try:
        value, steps = cache.look_up(heap, key)
    except Exception as error:
        if is_limit(error):
            raise
        return None, None
    charge_steps(heap, steps)
    return value, steps
