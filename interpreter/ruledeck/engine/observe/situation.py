"""The facts about the table that one seat can see: its counters, the sizes of zones, its hand."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ruledeck.engine.observe import traits
from ruledeck.engine.observe.traits import Trait, Traits
from ruledeck.engine.runtime import places
from ruledeck.engine.runtime.places import Holder
from ruledeck.engine.runtime.primitives import plain
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import KNOWN, Heap, Zone
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value

_MOST_ZONES_IN_FAMILY = 20  # an indexed zone with more is a board, not a row of piles
_MOST_HELD = 16  # pieces of one zone that are named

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
        self._leads: list[tuple[int, int, Traits]] = []
        self._place = traits.trait("", [f"I am {program.players[seat].name}"])
        game, *players = places.top_holders(program)
        own, rival = players[seat], players[(seat + 1) % len(players)]
        self._watch(game, "the", ("public",))
        self._watch(own, "my", ("public", "private"))
        if rival is not own:
            self._watch(rival, "the next player's", ("public",))
            self._compare(own, rival)

    def facts(self, heap: Heap) -> list[Trait]:
        bit = 1 << self._seat
        found = [self._place]
        found += [table[heap[at]] for at, table in self._values]
        found += [table[len(heap[at])] for at, table in self._sizes]
        found += [table[heap[own] - heap[other]] for own, other, table in self._leads]
        for at, table in self._hands:
            found += [table[p.design] for p in heap[at][:_MOST_HELD] if heap[p.at + KNOWN] & bit]
        for at, table in self._piles:
            if (pile := heap[at]) and heap[pile[-1].at + KNOWN] & bit:
                found.append(table[pile[-1].design])
        return found

    def _watch(self, holder: Holder, whose: str, levels: tuple[model.Level, ...]) -> None:
        for var, at in holder.variables:
            if self._program.levels[var] not in levels:
                continue
            name = f"{whose} {traits.spoken(var.name)}"
            if traits.is_simple(var.type):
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
            if zone.level == "private" and "private" in levels:
                self._hands.append((zone.at, _naming(f"{name} holds")))
            elif zone.level == "public" and zone.holder is None:
                self._piles.append((zone.at, _naming(f"the top of {name} is")))

    def _watch_size(self, zone: Zone, name: str) -> None:
        key = (plain(zone.key) or "") if zone.declared.keys else ""
        self._sizes.append((zone.at, self._table(f"the size of {name} {key}".rstrip())))

    def _compare(self, own: Holder, rival: Holder) -> None:
        for (var, mine), (_, theirs) in zip(own.variables, rival.variables, strict=True):
            is_shown = self._program.levels[var] == "public" and not var.quiet
            if is_shown and var.type in (t.INT, t.NUMBER):
                table = self._table(f"my lead in {traits.spoken(var.name)}")
                self._leads.append((mine, theirs, table))

    def _table(self, name: str) -> Traits:
        describe: Callable[[Value], list[str]] = partial(traits.of_value, name, seat=self._seat)
        return Traits("", describe)


def _naming(opening: str) -> Traits:
    return Traits("", lambda design: [f"{opening} {design.name}"])
