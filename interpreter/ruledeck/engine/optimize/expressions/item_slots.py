"""Files under one key all that a lap of a loop looks up by its item.

Actions that share a loop over squares each look up their own cached lists for the square, and
Python hashes a record afresh each time. So each player and item has a list, with a slot for each
such look-up.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TYPE_CHECKING

from ruledeck.engine.optimize.codegen.builder import Block, py
from ruledeck.engine.optimize.expressions.caches import MOST_CACHED
from ruledeck.ir.operations import Value

if TYPE_CHECKING:
    from ruledeck.engine.optimize.expressions.emitter import Emitter
    from ruledeck.engine.optimize.expressions.tables import RowLoop, Table

FirstValue = Callable[[Value], Value]  # of a slot, from the item


class ItemSlots:
    def __init__(self, emitter: Emitter, player: ast.expr, item: ast.expr) -> None:
        self._emitter = emitter
        self._player = player
        self._item = item
        self._slots = emitter.lasting()
        self._first_values: list[FirstValue] = []
        # Those that every lap makes, by what they look in and their keys.
        self.look_ups: dict[tuple[object, ...], tuple[Table, RowLoop]] = {}

    def take(self, keys: list[ast.expr], first: FirstValue = lambda _: None) -> ast.expr | None:
        """The index of a new slot; None unless the player and the item decide these keys."""
        if self._item not in keys or not {*keys} <= {self._player, self._item}:
            return None
        self._first_values.append(first)
        return self._emitter.constant(len(self._first_values) - 1)

    def read(self, index: ast.expr) -> ast.expr:
        return py("slots[i]", slots=self._slots, i=index)

    def write(self, index: ast.expr, value: ast.expr) -> None:
        self._emitter.do("slots[i] = x", slots=self._slots, i=index, x=value)

    def begin_each_lap(self, before_loop: Block, lap: Block) -> None:
        """Writes the look-up of the item's slots, if any were taken."""
        emitter, first_values = self._emitter, self._first_values
        if not first_values:
            return

        def add(by_item: dict[Value, list[Value]], item: Value) -> list[Value]:
            if len(by_item) >= MOST_CACHED:
                by_item.clear()
            return by_item.setdefault(item, [first(item) for first in first_values])

        by_seat = emitter.constant([{} for _ in emitter.program.players])
        with emitter.inside(before_loop):
            by_item = emitter.store_lasting(py("x[p.seat]", x=by_seat, p=self._player))
        with emitter.inside([]) as finding:
            form = "try: slots = x[item]\nexcept KeyError: slots = add(x, item)"
            emitter.do(
                form, slots=self._slots, x=by_item, item=self._item, add=emitter.constant(add)
            )
        lap[:0] = finding
