"""The facts about the table that one seat can see: its counters, the sizes of zones, its hand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import partial
from operator import itemgetter

from ruledeck.engine.observe import traits
from ruledeck.engine.observe.traits import Trait, Traits
from ruledeck.engine.runtime import places
from ruledeck.engine.runtime.places import Holder
from ruledeck.engine.runtime.primitives import plain
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import KNOWN, LOCATION, Heap, Zone
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.ir.operations import Items, Value

_MOST_ZONES_IN_FAMILY = 20  # an indexed zone with more is a board, not a row of piles
_MOST_HELD = 16  # pieces of one zone that are named
_RIVAL = "the next player's"

Reading = tuple[int, Traits]  # an address, and the fact for each value that is read there


class Situation:
    """Of the rivals it watches only the next one round the table."""

    def __init__(self, program: Program, seat: int) -> None:
        self._program = program
        self._seat = seat
        self._values: list[Reading] = []
        self._sizes: list[Reading] = []
        self._hands: list[Reading] = []
        self._piles: list[Reading] = []
        self._censuses: list[tuple[int, Callable[[Heap], Items], Traits]] = []
        self._leads: list[tuple[int, int, Traits]] = []
        self._place = traits.trait("", [f"I am {program.players[seat].name}"])
        game, *players = places.top_holders(program)
        own, rival = players[seat], players[(seat + 1) % len(players)]
        self._watch(game, "the", ("public",))
        self._watch(own, "my", ("public", "private"))
        if rival is not own:
            self._watch(rival, _RIVAL, ("public",))
            self._compare(own, rival)

    def facts(self, heap: Heap) -> list[Trait]:
        bit = 1 << self._seat
        found = [self._place]
        found += [table[heap[at]] for at, table in self._values]
        found += [table[len(heap[at])] for at, table in self._sizes]
        found += [table[heap[own] - heap[other]] for own, other, table in self._leads]
        for at, table in self._hands:
            found += [table[p.design] for p in heap[at][:_MOST_HELD] if heap[p.at + KNOWN] & bit]
        for at, read, table in self._censuses:
            known = [
                read(heap[p.at : p.at + p.design.shape.width])
                for p in heap[at]
                if heap[p.at + KNOWN] & bit
            ]
            found += [table[entry] for entry in Counter(known).items()]
        for at, table in self._piles:
            if (pile := heap[at]) and heap[pile[-1].at + KNOWN] & bit:
                found.append(table[pile[-1].design])
        return [fact for fact in found if fact.features]

    def _watch(self, holder: Holder, whose: str, levels: tuple[model.Level, ...]) -> None:
        for var, at in holder.variables:
            if self._program.levels[var] not in levels or (var.quiet and whose == _RIVAL):
                continue
            name = f"{whose} {traits.spoken(var.name)}"
            if var.type is t.BOOL:
                self._values.append((at, _flag(name)))
            elif traits.is_simple(var.type):
                self._values.append((at, self._table(name)))
            elif isinstance(var.type, t.ListType):
                self._sizes.append((at, self._table(f"the size of {name}")))
        for zone in holder.zones:
            if zone.declared.keys:
                if len(self._program.keys[zone.declared]) <= _MOST_ZONES_IN_FAMILY:
                    self._watch_size(zone, f"{whose} {traits.spoken(zone.declared.name)}")
                continue
            name = f"{whose} {traits.spoken(zone.declared.name)}"
            self._watch_size(zone, name)
            if zone.level == "public" and zone.holder is None and zone.kind:
                self._count_by_side(zone, name)
            if not traits.has_few_designs(self._program, zone.kind):
                continue
            if zone.level == "private" and "private" in levels:
                self._hands.append((zone.at, _naming(f"{name} holds")))
            elif zone.level == "public" and zone.holder is None:
                self._piles.append((zone.at, _naming(f"the top of {name} is")))

    def _watch_size(self, zone: Zone, name: str) -> None:
        key = (plain(zone.key) or "") if zone.declared.keys else ""
        self._sizes.append((zone.at, self._table(f"the size of {name} {key}".rstrip())))

    def _count_by_side(self, zone: Zone, name: str) -> None:
        """A shared zone's pieces are counted by the players that they name, and by their flags."""
        assert zone.kind
        shape = self._program.layout.kinds[zone.kind]
        seen = [var for var in shape.vars if self._program.levels[var] in (None, "public")]
        sides = [var for var in seen if t.present(var.type) is t.PLAYER]
        variables = sides + [var for var in seen if var.type is t.BOOL]
        if not sides:
            return

        def describe(entry: tuple[Items, int]) -> list[str]:
            values, count = entry
            clauses = [
                clause
                for var, value in zip(variables, values, strict=False)
                for clause in traits.of_value(traits.spoken(var.name), value, self._seat)
            ]
            return traits.of_number(f"the number in {name} whose {' and '.join(clauses)}", count)

        read = itemgetter(*[shape.offsets[var] for var in variables], LOCATION)
        self._censuses.append((zone.at, read, Traits("", describe)))

    def _compare(self, own: Holder, rival: Holder) -> None:
        for (var, mine), (_, theirs) in zip(own.variables, rival.variables, strict=True):
            is_shown = self._program.levels[var] == "public" and not var.quiet
            if is_shown and var.type in (t.INT, t.NUMBER):
                table = self._table(f"my lead in {traits.spoken(var.name)}")
                self._leads.append((mine, theirs, table))

    def _table(self, name: str) -> Traits:
        describe: Callable[[Value], list[str]] = partial(traits.of_value, name, seat=self._seat)
        return Traits("", describe)


def _flag(name: str) -> Traits:
    return Traits("", lambda is_set: [f"{name} is true"] if is_set else [])


def _naming(opening: str) -> Traits:
    return Traits("", lambda design: [f"{opening} {design.name}"])
