"""Puts moves and tables into terms that mean the same with a variant and without it.

The two games are compiled apart and share no object, so everything is compared by name.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from ruledeck.engine import (
    KNOWN,
    Design,
    Game,
    Piece,
    Player,
    Shape,
    State,
    Zone,
    log,
    reading,
    zones_of,
)
from ruledeck.ir import model

Shared = frozenset[str]


class Names(dict[Any, Hashable]):
    """Each value's name, kept for the length of one game."""

    def __missing__(self, value: Any) -> Hashable:
        name: Hashable = value
        if isinstance(value, tuple):
            return tuple([self[item] for item in value])
        if isinstance(value, dict):
            return frozenset((self[key], self[item]) for key, item in value.items())
        if isinstance(value, Piece):
            name = self[value.design]
        elif isinstance(value, Design):
            name = value.name
        elif isinstance(value, Player):
            name = value.seat
        elif isinstance(value, Zone):
            name = value.declared.name, self[value.holder], self[value.key]
        elif isinstance(value, model.Routine):
            name = value.name
        self[value] = name
        return name


def distinct(names: Sequence[Hashable]) -> list[Hashable]:
    """Tells namesakes apart by their order."""
    seen = Counter[Hashable]()
    found: list[Hashable] = []
    for name in names:
        found.append((name, seen[name]))
        seen[name] += 1
    return found


def shared_places(base: Game, variant: Game) -> Shared:
    """A variant's own variables and zones matter only through what they do to the others."""
    names = ({place.name for place in game.rules.places} for game in (base, variant))
    return frozenset(set.intersection(*names))


def table(state: State, shared: Shared, names: Names) -> list[Any]:
    """Each variable and zone, what it holds, and who knows each piece."""
    heap = state.heap
    return [
        (names[holder], names[zone], [(names[p], heap[p.at + KNOWN]) for p in heap[zone.at]])
        if isinstance(zone, Zone)
        else (names[holder], zone.name, names[value], state.program.levels[zone])
        for holder, zone, value in _places(state, shared)
    ]


def _places(state: State, shared: Shared) -> Iterator[tuple[Any, Zone | model.Var, Any]]:
    program, heap = state.program, state.heap
    holders: list[tuple[Any, Shape, tuple[Any, ...]]] = [(None, program.layout.game, program.zones)]
    holders += [(player, program.layout.player, player.zones) for player in program.players]
    for holder, shape, zones in holders:
        at = holder.at if holder else 0
        for var in shape.vars:
            if var.name in shared:
                yield holder, var, heap[at + shape.offsets[var]]
        for zone in zones_of(zones) if zones else ():
            if zone.declared.name in shared:
                pieces = heap[zone.at]
                yield holder, zone, pieces
                holders += [(p, p.design.shape, p.zones) for p in pieces if p.design.shape.offsets]


def first_difference(states: Sequence[State], shared: Shared) -> str:
    """One thing that the two tables disagree on, in words; empty if there is none."""
    tables = [table(state, shared, Names()) for state in states]
    unequal = [i for i, (old, new) in enumerate(zip(*tables, strict=False)) if old != new]
    if not unequal:
        return ""
    (holder, place, old), (_, _, new) = (list(_places(s, shared))[unequal[0]] for s in states)
    base, variant = (state.reader(None) for state in states)
    with reading(base.program, base.heap), reading(variant.program, variant.heap):
        if isinstance(place, Zone):
            title = log.zone_title(base, place)
            if Names()[old] == Names()[new]:
                return f"who knows the cards in {title} differs"
            if isinstance(new, tuple) and len(old) != len(new):
                return f"the number of cards in {title} is {len(new)}, not {len(old)}"
            return f"other cards are in {title}"
        title = (f"{base.text(holder)}'s " if holder else "") + f"`{place.name}`"
        was, now = base.text(old), variant.text(new)
        return f"who sees {title} differs" if was == now else f"{title} is {now}, not {was}"
