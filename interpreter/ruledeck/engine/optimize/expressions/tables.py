"""Writes the uses of a cache, and adds columns to a cached list for the loop that goes through it.

In `any(empty(cell[s]) for s in corners(here))`, the address of each `cell[s]` follows from `here`
alone. So it is kept beside `s`, and the loop goes through rows. A column is the address of an
indexed zone, or the result of another cached def.

Most cells of a board are empty. If the loop does nothing for an empty one, a few addresses are also
kept beside the rows, and the loop is skipped when all their zones are empty.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial, reduce
from typing import TYPE_CHECKING, NamedTuple

from ruledeck.engine.optimize.codegen.builder import Block, name, py, tuple_of
from ruledeck.engine.optimize.codegen.steps import Tally
from ruledeck.engine.optimize.expressions.caches import (
    LONGEST_KEY,
    Cache,
    Results,
)
from ruledeck.engine.runtime.primitives import out_of_steps
from ruledeck.engine.runtime.values import PIECES, Heap, Zone
from ruledeck.ir.operations import Items, Value

if TYPE_CHECKING:
    from ruledeck.engine.optimize.expressions.emitter import Emitter

_CELL_STEPS = 16  # tallied for each use of a cached result in a column
_TESTED_AHEAD = 4  # zones
_LIGHT_LAP = 100  # steps for each item, up to which a loop over a small result is tallied

Cell = Callable[[Heap, Value], Value]  # from its key
# A column's function, and the positions of its operands among the keys and the row.
Placed = tuple[Cell, list[int]]


class Column(NamedTuple):
    source: object  # what is looked in
    operands: list[ast.expr]
    cell: Cell


class RowLoop(NamedTuple):
    """The parts of a loop over rows."""

    pattern: ast.expr
    rows: ast.expr
    is_any_filled: ast.expr | None  # unless it holds, the loop can be skipped


class Rows(Results):
    """Each entry is a cached list and its rows, and then `ahead` addresses of column `tested`."""

    def __init__(self, cache: Cache, columns: list[Placed], tested: int | None, ahead: int) -> None:
        super().__init__(cache.key_count, cache.small_steps, cache.small_items)
        self._tested = tested
        self._ahead = ahead
        self._cache = cache
        self._columns = columns

    def look_up(self, heap: Heap, key: Value) -> tuple[Value, int]:
        if found := self.with_steps.get(key):
            return found
        items, steps = self._cache.look_up(heap, key)
        keys = [key] if self.key_count == 1 else [*key]
        rows = tuple([self._row(heap, keys, item) for item in items])
        if self._tested is None:
            return self.keep(key, (items, rows), steps, len(items))
        addresses = [row[self._tested] for row in rows]
        if None in addresses:  # the rules may never ask for that zone
            raise out_of_steps()
        if not 0 < len(addresses) <= self._ahead:
            addresses = [PIECES]  # which is empty only if every zone is
        addresses += addresses[-1:] * (self._ahead - len(addresses))
        return self.keep(key, (items, rows, *addresses), steps, len(items))

    def _row(self, heap: Heap, keys: list[Value], item: Value) -> Items:
        known = [*keys, item]
        for cell, positions in self._columns:
            operands = tuple([known[position] for position in positions])
            known.append(cell(heap, operands[0] if len(operands) == 1 else operands))
        return tuple(known[len(keys) :])


class Table:
    """The statement that looks a result up in a cache. The first loop over it may rewrite that."""

    def __init__(self, emitter: Emitter, cache: Cache, keys: list[ast.expr]) -> None:
        self._emitter = emitter
        self._cache = cache
        self._keys = keys
        self._columns: dict[object, ast.expr] = {}
        self._placed: list[Placed] = []
        self._tally = emitter.tally
        self._tally.steps += cache.small_steps
        # Where none cannot be a key it is never found, so only a miss need test for it.
        key_test = [] if cache.takes_none else emitter.take_test_for_none(keys)
        self._block = emitter.block
        self._statement = emitter.do("try: pass\nexcept KeyError: pass")
        # In a loop that several actions share, a later action may use an earlier one's look-up.
        is_in_lap = len(emitter.loops) == 1 and not emitter.is_repeated
        self._slots = emitter.item_slots if is_in_lap else None
        self._is_in_every_lap = bool(self._slots) and emitter.block is emitter.loops[0].body
        self._variable = emitter.lasting if self._is_in_every_lap else emitter.fresh
        self.result, self._cost = self._variable(), self._variable()
        self._counted = self.result  # the variable that holds it in `_if_large`
        self._if_large = self._statement.handlers[0].body
        self._if_large[:0] = key_test
        self._miss = len(key_test)  # where the look-up is, in that block
        with emitter.inside(self._if_large):
            emitter.charge(self._cost)
        self._look_in(cache, self.result)

    def _look_in(self, results: Cache | Rows, target: ast.expr) -> None:
        emitter, key = self._emitter, _key_of(self._keys)
        small, look_up = emitter.constant(results.small), emitter.constant(results.look_up)
        kept = py("small[k]", small=small, k=key)
        if results.key_count == 2:
            kept = py("small[a][b]", small=small, a=self._keys[0], b=self._keys[1])
        with emitter.inside([]) as written:
            emitter.unpack(target, kept)
            emitter.unpack(tuple_of([target, self._cost]), py("f(h, k)", f=look_up, k=key))
        self._statement.body[0], self._if_large[self._miss] = written

    def _look_first_in_slot(self, results: Rows, entry: ast.expr) -> None:
        """Until a slot is filled it holds None, which cannot be unpacked."""
        emitter, slots = self._emitter, self._emitter.item_slots
        if not (slots and (index := slots.take(self._keys))):
            return
        self._statement.body = []
        self._statement.handlers[0].type = name("TypeError")
        with emitter.inside(self._statement.body):
            emitter.unpack(entry, slots.read(index))
        with emitter.inside(self._if_large):
            if_small = emitter.constant(results.if_small)
            slots.write(index, py("f(k)", f=if_small, k=_key_of(self._keys)))

    def _row(self, item: ast.expr) -> list[ast.expr]:
        return [item, *self._columns.values()]

    def column(self, column: Column, item: ast.expr) -> ast.expr | None:
        """Its variable; None unless its operands all follow from the list's key and the item."""
        known = [*self._keys, *self._row(item)]
        if not all(operand in known for operand in column.operands):
            return None
        positions = [*map(known.index, column.operands)]
        if max(positions, default=-1) < len(self._keys):  # it would be the same in every row
            return None
        heading = (id(column.source), *positions)
        if heading not in self._columns:
            self._columns[heading] = self._emitter.fresh()
            self._placed.append((column.cell, positions))
        return self._columns[heading]

    def rows(self, item: ast.expr, body: Block) -> RowLoop | None:
        """Has the statement look up rows too, if the loop has any use for them."""
        if not self._columns:
            return None
        emitter, rows, row = self._emitter, self._variable(), self._row(item)
        address = _needs_contents(body)
        most = self._cache.most_items or _TESTED_AHEAD
        tested = row.index(address) if address in row and most <= _TESTED_AHEAD else None
        count = 0 if tested is None else most
        made = Rows(self._cache, self._placed, tested, count)
        shared = emitter.functions.rows.setdefault((self._cache, tested, *self._columns), made)
        if self._slots and (earlier := self._slots.look_ups.get((shared, *self._keys))):
            self._take_over(earlier[0])
            return earlier[1]._replace(pattern=tuple_of(row))
        ahead = [emitter.fresh() for _ in range(count)]
        entry = tuple_of([self.result, rows, *ahead])
        self._look_in(shared, entry)
        self._look_first_in_slot(shared, entry)
        zones = [py("h[a]", a=each) for each in ahead]
        is_any_filled = reduce(lambda a, b: py("a or b", a=a, b=b), zones) if zones else None
        if not (self._slots and self._is_in_every_lap and is_any_filled):
            return RowLoop(tuple_of(row), rows, is_any_filled)
        with emitter.inside([]) as testing:
            loop = RowLoop(tuple_of(row), rows, emitter.store_lasting(is_any_filled))
        self._block.insert(self._block.index(self._statement) + 1, *testing)
        self._slots.look_ups[shared, *self._keys] = self, loop
        return loop

    def _take_over(self, earlier: Table) -> None:
        """Copies the earlier statement's result, and has that one charge for both."""
        emitter = self._emitter
        with emitter.inside([]) as copying:
            emitter.do("t = x", t=self.result, x=earlier.result)
        self._block[self._block.index(self._statement)] = copying[0]
        self._if_large, self._counted = earlier._if_large, earlier.result
        with emitter.inside(self._if_large):
            emitter.charge(earlier._cost)

    def charges_loop(self, lap: Tally) -> bool:
        """It can, if the loop runs no more often than the look-up."""
        emitter, items = self._emitter, self._cache.small_items
        is_light = lap.steps <= _LIGHT_LAP or items * lap.steps <= emitter.roughness.flat_rate
        if emitter.tally is not self._tally or not is_light:
            return False
        emitter.tally.steps += items * lap.steps
        with emitter.inside(self._if_large):
            steps = py("len(x) * n", x=self._counted, n=emitter.constant(lap.steps))
            emitter.charge(steps, stops=True)
        return True


def _needs_contents(body: Block) -> ast.expr | None:
    """The address, if these statements do nothing unless the zone there holds a piece."""
    match body:
        case [ast.If(test=ast.UnaryOp(ast.Not(), ast.UnaryOp(ast.Not(), contents)), orelse=[])]:
            if isinstance(contents, ast.Subscript) and getattr(contents.value, "id", None) == "h":
                return contents.slice
    return None


def _key_of(atoms: list[ast.expr]) -> ast.expr:
    return atoms[0] if len(atoms) == 1 else tuple_of(atoms)


def look_up(emitter: Emitter, cache: Cache, keys: list[ast.expr]) -> ast.expr:
    if not emitter.is_rough:
        return look_up_counted(emitter, cache, keys, [])
    if cache.is_light and (
        found := _in_rows(emitter, Column(cache, keys, partial(_result, cache)))
    ):
        emitter.tally.steps += _CELL_STEPS
        return found
    table = Table(emitter, cache, keys)
    emitter.tables[table.result] = table
    return table.result


def look_up_counted(
    emitter: Emitter, cache: Cache, keys: list[ast.expr], lists: list[ast.expr]
) -> ast.expr:
    """The same, charging its own steps. The keys in `lists` are hashed only if they are short."""
    constant, key = emitter.constant, _key_of(keys)
    result, cost = emitter.fresh(), emitter.fresh()
    kept = py("results.get(k)", results=constant(cache.with_steps), k=key)
    for items in lists:
        kept = py("len(x or ()) <= n and y", x=items, n=constant(LONGEST_KEY), y=kept)
    found = py("x or f(h, k)", x=kept, f=constant(cache.look_up), k=key)
    emitter.unpack(tuple_of([result, cost]), found)
    emitter.charge(cost)
    return result


def address(emitter: Emitter, zones: Mapping[Value, Zone], key: ast.expr) -> ast.expr:
    """That of the zone with this key. If there is none, it raises or gives None."""
    if (known := emitter.known(key)) and known[0] in zones:
        return emitter.constant(zones[known[0]].at)
    if found := _in_rows(emitter, Column(zones, [key], lambda _, each: _address(zones, each))):
        return found
    if (slots := emitter.item_slots) and (index := slots.take([key], partial(_address, zones))):
        return slots.read(index)
    return py("zones[k].at", zones=emitter.constant(zones), k=key)


def _in_rows(emitter: Emitter, column: Column) -> ast.expr | None:
    for loop in emitter.loops:
        if loop.table and (found := loop.table.column(column, loop.item)):
            return found
    return None


def _address(zones: Mapping[Value, Zone], key: Value) -> int | None:
    return zones[key].at if key in zones else None


def _result(cache: Cache, heap: Heap, key: Value) -> Value:
    """The walk may never ask for one that fails or is dear. Then the game does without columns."""
    with suppress(Exception):
        value, steps = cache.look_up(heap, key)
        if steps <= _CELL_STEPS:
            return value
    raise out_of_steps()
