"""The facts about the table that one seat can see: its counters, the sizes of zones, its hand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Generic

from ruledeck.engine.observe import traits
from ruledeck.engine.observe.viewpoint import Sum, Table, Viewpoint
from ruledeck.engine.runtime import places
from ruledeck.engine.runtime.places import Holder
from ruledeck.engine.runtime.primitives import plain
from ruledeck.engine.runtime.values import KNOWN, Design, Heap, Zone
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.ir.operations import Items

_MOST_ZONES_IN_FAMILY = 20  # an indexed zone with more is a board, not a row of piles
_HELD = slice(16)  # the pieces of a player's zone that are described
_TOP = slice(-1, None)
_RIVAL = "the next player's"

Readings = list[tuple[int, Table[Sum]]]  # addresses, and the fact for each value read there


class Situation(Generic[Sum]):
    """Of the rivals it watches only the next one round the table."""

    def __init__(self, viewpoint: Viewpoint[Sum]) -> None:
        self._viewpoint = viewpoint
        self._program = program = viewpoint.program
        self._seat = seat = viewpoint.seat
        self._values: Readings[Sum] = []
        self._sizes: Readings[Sum] = []
        self._maps: Readings[Sum] = []
        self._designs: list[tuple[int, slice, Table[Sum]]] = []  # of some of a zone's pieces
        self._censuses: list[tuple[int, list[int], Table[Sum]]] = []  # with variables' offsets
        self._leads: list[tuple[int, int, Table[Sum]]] = []
        self._place = viewpoint.of("", [f"I am {program.players[seat].name}"])
        game, *players = places.top_holders(program)
        own, rival = players[seat], players[(seat + 1) % len(players)]
        self._watch(game, "the", ("public",))
        self._watch(own, "my", ("public", "private"))
        if rival is not own:
            self._watch(rival, _RIVAL, ("public",))
            self._compare(own, rival)

    def facts(self, heap: Heap) -> list[Sum]:
        """The list is always as long, and an entry whose fact is unchanged is the same object."""
        bit, nothing = 1 << self._seat, self._viewpoint.nothing
        found = [table[heap[at]] for at, table in self._values]
        found += [table[len(heap[at])] for at, table in self._sizes]
        found += [table[heap[own] - heap[other]] for own, other, table in self._leads]
        for at, table in self._maps:
            found.append(table[*heap[at].items()])
        for at, shown, table in self._designs:
            if pieces := heap[at]:
                found.append(table[*[p.design for p in pieces[shown] if heap[p.at + KNOWN] & bit]])
            else:
                found.append(nothing)
        for at, offsets, table in self._censuses:
            if pieces := heap[at]:
                known = [p.at for p in pieces if heap[p.at + KNOWN] & bit]
                found.append(table[*[heap[each + offset] for offset in offsets for each in known]])
            else:
                found.append(nothing)
        found.append(self._place)
        return found

    def _watch(self, holder: Holder, whose: str, levels: tuple[model.Level, ...]) -> None:
        for var, at in holder.variables:
            if self._program.levels[var] not in levels or (var.quiet and whose == _RIVAL):
                continue
            name = f"{whose} {traits.spoken(var.name)}"
            if var.type is t.BOOL:
                self._values.append((at, self._flag(name)))
            elif traits.is_simple(var.type):
                self._values.append((at, self._table(name)))
            elif isinstance(var.type, t.ListType):
                self._sizes.append((at, self._table(f"the size of {name}")))
            elif _is_row_of_values(var.type):
                self._maps.append((at, self._entries(name)))
        for zone in holder.zones:
            name = f"{whose} {traits.spoken(zone.declared.name)}"
            if not zone.declared.keys:
                self._sizes.append((zone.at, self._table(f"the size of {name}")))
                if zone.level in levels and zone.kind:
                    self._watch_pieces(zone, zone.kind, name)
            elif len(self._program.keys[zone.declared]) <= _MOST_ZONES_IN_FAMILY:
                size = f"the size of {name} {plain(zone.key) or ''}".rstrip()
                self._sizes.append((zone.at, self._table(size)))

    def _watch_pieces(self, zone: Zone, kind: t.Kind, name: str) -> None:
        has_few_designs = traits.has_few_designs(self._program, kind)
        if zone.holder is None:
            self._count_by_side(zone, kind, name)
            if has_few_designs:
                self._watch_designs(zone, _TOP, lambda top: [f"the top of {name} is {top.name}"])
        elif not has_few_designs:
            self._watch_designs(zone, _HELD, partial(traits.of_categories, f"a card in {name}"))
        elif zone.level == "private":
            self._watch_designs(zone, _HELD, lambda held: [f"{name} holds {held.name}"])

    def _watch_designs(
        self, zone: Zone, shown: slice, describe: Callable[[Design], list[str]]
    ) -> None:
        self._designs.append((zone.at, shown, self._totals(self._viewpoint.table("", describe))))

    def _totals(self, table: Table[Sum]) -> Table[Sum]:
        """For several keys of a table together."""
        return Table(lambda keys: sum(map(table.__getitem__, keys), self._viewpoint.nothing))

    def _count_by_side(self, zone: Zone, kind: t.Kind, name: str) -> None:
        """A shared zone's pieces are counted by the players that they name, and by their flags."""
        shape = self._program.layout.kinds[kind]
        seen = [var for var in shape.vars if self._program.levels[var] in (None, "public")]
        sides = [var for var in seen if t.present(var.type) is t.PLAYER]
        variables = sides + [var for var in seen if var.type is t.BOOL]
        if not sides:
            return

        def describe(entry: tuple[Items, int]) -> list[str]:
            values, count = entry
            clauses = [
                clause
                for var, value in zip(variables, values, strict=True)
                for clause in traits.of_value(traits.spoken(var.name), value, self._seat)
            ]
            return traits.of_number(f"the number in {name} whose {' and '.join(clauses)}", count)

        counts = self._viewpoint.table("", describe)

        def total(values: Items) -> Sum:
            """`values` has a run for each variable, with an item for each piece."""
            pieces = len(values) // len(variables)
            groups = Counter(values[piece::pieces] for piece in range(pieces))
            return sum(map(counts.__getitem__, groups.items()), self._viewpoint.nothing)

        self._censuses.append((zone.at, [shape.offsets[var] for var in variables], Table(total)))

    def _compare(self, own: Holder, rival: Holder) -> None:
        for (var, mine), (_, theirs) in zip(own.variables, rival.variables, strict=True):
            is_shown = self._program.levels[var] == "public" and not var.quiet
            if is_shown and var.type in (t.INT, t.NUMBER):
                table = self._table(f"my lead in {traits.spoken(var.name)}")
                self._leads.append((mine, theirs, table))

    def _table(self, name: str) -> Table[Sum]:
        return self._viewpoint.values("", name)

    def _entries(self, name: str) -> Table[Sum]:
        def describe(entry: Items) -> list[str]:
            key, value = entry
            return traits.of_value(f"{name}'s {plain(key)}", value, self._seat)

        return self._totals(self._viewpoint.table("", describe))

    def _flag(self, name: str) -> Table[Sum]:
        return self._viewpoint.table("", lambda is_set: [f"{name} is true"] if is_set else [])


def _is_row_of_values(type: t.Type) -> bool:
    """A map with a simple value for each member of an enum, such as a price for each good."""
    return (
        isinstance(type, t.MapType)
        and isinstance(type.key, t.EnumType)
        and traits.is_simple(type.item)
    )
