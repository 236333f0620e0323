"""Puts moves and tables into terms that mean the same with a variant and without it.

The two games are compiled apart and share no object, so everything is compared by name.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from ruledeck.engine import (
    Design,
    Game,
    Inspector,
    Piece,
    Place,
    Player,
    Zone,
)
from ruledeck.ir import model

Shared = frozenset[str]


class Row(NamedTuple):
    """A variable, with its value in `place`, or a zone with its pieces and who knows each."""

    name: str
    place: Hashable
    pieces: Sequence[Hashable] = ()


class Names(dict[object, Hashable]):
    """Each value's name, kept once it has been worked out."""

    def __init__(self, inspector: Inspector) -> None:
        self._inspector = inspector

    def __missing__(self, value: object) -> Hashable:
        name: Hashable = value
        if isinstance(value, tuple):
            name = tuple(map(self.__getitem__, value))
        elif isinstance(value, dict):
            name = frozenset((self[key], self[item]) for key, item in value.items())
        elif isinstance(value, Piece):
            name = self[value.design]
        elif isinstance(value, Design):
            name = value.name
        elif isinstance(value, Player):
            name = value.seat
        elif isinstance(value, Zone):
            name = value.declared.name, self[value.holder], self[value.key]
        elif isinstance(value, model.Routine):
            name = value.name
        elif isinstance(value, model.Var):
            name = value.name, self._inspector.visibility(value)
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
    old, new = ({(str(p.span), p.name) for p in game.rules.places} for game in (base, variant))
    # One that a variant hides is declared where it was, but goes by an alias.
    declared = {where for where, _ in new}
    hidden = {name for where, name in old - new if where in declared}
    return frozenset(({name for _, name in old} & {name for _, name in new}) - hidden)


def table(inspector: Inspector, shared: Shared, names: Names) -> list[Row]:
    """Each variable and zone, what it holds, and who knows each piece."""
    known_by = inspector.known_by
    return [
        Row(declared.name, names[zone], [(names[piece], known_by(piece)) for piece in value])
        if zone
        else Row(declared.name, (names[holder], names[declared], names[value]))
        for holder, declared, zone, value in inspector.places(shared)
    ]


def reordered(old: Sequence[Row], new: Sequence[Row]) -> str:
    """The name of a zone whose pieces lie in another order, if nothing else differs."""
    if len(old) != len(new):
        return ""
    zone = ""
    for was, now in zip(old, new, strict=True):
        if was != now:
            if was.place != now.place or Counter(was.pieces) != Counter(now.pieces):
                return ""
            zone = zone or was.name
    return zone


def first_difference(base: Inspector, variant: Inspector, shared: Shared) -> str:
    """One thing that the two tables disagree on, in words; empty if there is none.

    A `quiet` variable, which players never meet, is named only if nothing else differs.
    """
    rows = (
        zip(table(each, shared, Names(each)), each.places(shared), strict=True)
        for each in (base, variant)
    )
    unlike = [
        (old, new)
        for (old_row, old), (new_row, new) in zip(*rows, strict=False)
        if old_row != new_row and not reordered([old_row], [new_row])
    ]
    if not unlike:
        return ""
    old, new = min(unlike, key=lambda places: _is_quiet(places[0]))
    return _in_words(base, old, variant, new)


def _is_quiet(place: Place) -> bool:
    return isinstance(place.declared, model.Var) and place.declared.quiet


def _in_words(base: Inspector, old: Place, variant: Inspector, new: Place) -> str:
    if old.zone:
        title = base.zone_title(old.zone)
        if Names(base)[old.value] == Names(variant)[new.value]:
            return f"who knows the cards in {title} differs"
        if isinstance(new.value, tuple) and len(old.value) != len(new.value):
            return f"the number of cards in {title} is {len(new.value)}, not {len(old.value)}"
        return f"other cards are in {title}"
    title = (f"{base.text(old.holder)}'s " if old.holder else "") + f"`{old.declared.name}`"
    was, now = base.text(old.value), variant.text(new.value)
    return f"who sees {title} differs" if was == now else f"{title} is {now}, not {was}"
