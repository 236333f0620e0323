"""The facts about the table that one seat can see: its counters, the sizes of zones, its hand."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Generic

from ruledeck.engine.observe import traits
from ruledeck.engine.observe.facts import Facts, PiecesFact, SlotFact
from ruledeck.engine.observe.viewpoint import Sum, Viewpoint
from ruledeck.engine.runtime import places
from ruledeck.engine.runtime.places import Holder
from ruledeck.engine.runtime.primitives import plain
from ruledeck.engine.runtime.values import KNOWN, Zone
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.ir.operations import Items, Value

_MOST_ZONES_IN_FAMILY = 20  # an indexed zone with more is a board, not a row of piles
_HELD = slice(16)  # the pieces of a player's zone that are described
_TOP = slice(-1, None)
_ALL = slice(None)
_RIVAL = "the next player's"

_Describe = Callable[[Value], list[str]]


class Situation(Generic[Sum]):
    """Of the rivals it watches only the next one round the table."""

    def __init__(self, viewpoint: Viewpoint[Sum]) -> None:
        self._viewpoint = viewpoint
        self._program = program = viewpoint.program
        self._seat = seat = viewpoint.seat
        self.topics: list[str] = []
        self._of_slots: list[SlotFact[Sum]] = []
        self._of_pieces: list[PiecesFact[Sum]] = []
        game, *players = places.top_holders(program)
        own, rival = players[seat], players[(seat + 1) % len(players)]
        self._watch(game, "the", ("public",))
        self._watch(own, "my", ("public", "private"))
        if rival is not own:
            self._watch(rival, _RIVAL, ("public",))
            self._compare(own, rival)
        place = viewpoint.of("", [f"I am {program.players[seat].name}"])
        self.facts = Facts(place, self._of_slots, self._of_pieces)

    def _watch(self, holder: Holder, whose: str, levels: tuple[model.Level, ...]) -> None:
        for var, at in holder.variables:
            if self._program.levels[var] not in levels or (var.quiet and whose == _RIVAL):
                continue
            name = f"{whose} {traits.spoken(var.name)}"
            if var.type is t.BOOL:
                self._watch_value(at, name, partial(_of_flag, name))
            elif traits.is_simple(var.type):
                self._watch_value(at, name)
            elif isinstance(var.type, t.ListType):
                self._watch_size(at, name)
            elif _is_row_of_values(var.type):
                self._watch_entries(at, name)
        for zone in holder.zones:
            name = f"{whose} {traits.spoken(zone.declared.name)}"
            if not zone.declared.keys:
                self._watch_size(zone.at, name)
                if zone.level in levels and zone.kind:
                    self._watch_pieces(zone, zone.kind, name)
            elif len(self._program.keys[zone.declared]) <= _MOST_ZONES_IN_FAMILY:
                self._watch_size(zone.at, f"{name} {plain(zone.key) or ''}".rstrip())

    def _watch_value(self, at: int, name: str, describe: _Describe | None = None) -> None:
        if fact := self._fact(name, describe):
            self._of_slots.append(SlotFact([at], lambda heap: fact(heap[at])))

    def _watch_size(self, at: int, name: str) -> None:
        if fact := self._fact(f"the size of {name}"):
            self._of_slots.append(SlotFact([at], lambda heap: fact(len(heap[at]))))

    def _watch_entries(self, at: int, name: str) -> None:
        def describe(entry: Items) -> list[str]:
            key, value = entry
            return traits.of_value(f"{name}'s {plain(key)}", value, self._seat)

        if total := self._total(name, describe):
            self._of_slots.append(SlotFact([at], lambda heap: total(heap[at].items())))

    def _watch_pieces(self, zone: Zone, kind: t.Kind, name: str) -> None:
        has_few_designs = traits.has_few_designs(self._program, kind)
        if zone.holder is None:
            self._count_by_side(zone, kind, name)
            if has_few_designs:
                self._watch_designs(
                    zone, name, _TOP, lambda top: [f"the top of {name} is {top.name}"]
                )
        elif not has_few_designs:
            self._watch_designs(
                zone, name, _HELD, partial(traits.of_categories, f"a card in {name}")
            )
        elif zone.level == "private":
            self._watch_designs(zone, name, _HELD, lambda held: [f"{name} holds {held.name}"])

    def _watch_designs(self, zone: Zone, name: str, shown: slice, describe: _Describe) -> None:
        total, bit = self._total(f"the cards in {name}", describe), 1 << self._seat
        if total is None:
            return

        def fact(pieces: Items, known_to: Items) -> Sum:
            pairs = zip(pieces, known_to, strict=False)
            return total([piece.design for piece, seats in pairs if seats & bit])

        self._of_pieces.append(PiecesFact(zone.at, shown, [KNOWN], fact))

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

        total, bit = self._total(f"the number in {name}", describe), 1 << self._seat
        if total is None:
            return
        offsets = [KNOWN, *[shape.offsets[var] for var in variables]]

        def fact(_: Items, slots: Items) -> Sum:
            counts: dict[Items, int] = {}
            for start in range(0, len(slots), len(offsets)):
                if slots[start] & bit:
                    values = slots[start + 1 : start + len(offsets)]
                    counts[values] = counts.get(values, 0) + 1
            return total(counts.items())

        self._of_pieces.append(PiecesFact(zone.at, _ALL, offsets, fact))

    def _compare(self, own: Holder, rival: Holder) -> None:
        for (var, mine), (_, theirs) in zip(own.variables, rival.variables, strict=True):
            is_shown = self._program.levels[var] == "public" and not var.quiet
            if is_shown and var.type in (t.INT, t.NUMBER):
                self._watch_lead(mine, theirs, f"my lead in {traits.spoken(var.name)}")

    def _watch_lead(self, mine: int, theirs: int, name: str) -> None:
        if fact := self._fact(name):
            self._of_slots.append(SlotFact([mine, theirs], lambda h: fact(h[mine] - h[theirs])))

    def _fact(self, topic: str, describe: _Describe | None = None) -> Callable[[Value], Sum] | None:
        """For each value, which by default is that of the topic. None if the topic is ignored."""
        if (viewpoint := self._viewpoint.on(topic)) is None:
            return None
        self.topics.append(topic)
        table = viewpoint.table("", describe) if describe else viewpoint.values("", topic)
        return table.__getitem__

    def _total(self, topic: str, describe: _Describe) -> Callable[[Iterable[Value]], Sum] | None:
        """The same for several values together."""
        fact, nothing = self._fact(topic, describe), self._viewpoint.nothing
        return (lambda values: sum(map(fact, values), nothing)) if fact else None


def _of_flag(name: str, is_set: bool) -> list[str]:
    return [f"{name} is true"] if is_set else []


def _is_row_of_values(type: t.Type) -> bool:
    """A map with a simple value for each member of an enum, such as a price for each good."""
    return (
        isinstance(type, t.MapType)
        and isinstance(type.key, t.EnumType)
        and traits.is_simple(type.item)
    )
