"""Draws one move in each of two games, so that each draw is fair and they agree as often as can be.

This is the maximal coupling, by rejection. It names only the move drawn unless the offers differ,
since naming every move would cost more than making one.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import NamedTuple

from ruledeck.bots.policy import drawn
from ruledeck.validation.comparable import distinct


class Offer(NamedTuple):
    """The chance of each move, and the name of the move at a position."""

    odds: list[float]
    name: Callable[[int], Hashable]


class Picks(NamedTuple):
    """The position of a move in each game."""

    base: int
    variant: int
    is_same: bool


def coupled(old: Offer, new: Offer, random: Callable[[], float]) -> Picks:
    first = drawn(old.odds, random())
    is_in_place = first < len(new.odds) and old.name(first) == new.name(first)
    second = first if is_in_place else _matches(old, new).get(first)
    if second is not None and random() * old.odds[first] < new.odds[second]:
        return Picks(first, second, True)
    surplus = list(new.odds)
    for at, match in _matches(old, new).items():
        surplus[match] = max(0.0, new.odds[match] - old.odds[at])
    return Picks(first, drawn(surplus if any(surplus) else new.odds, random()), False)


def _matches(old: Offer, new: Offer) -> dict[int, int]:
    """Where each old move is among the new: in the same place if it can be, or else by name."""
    was, now = (list(map(offer.name, range(len(offer.odds)))) for offer in (old, new))
    found = {at: at for at, names in enumerate(zip(was, now, strict=False)) if names[0] == names[1]}

    def left_over(names: list[Hashable]) -> dict[Hashable, int]:
        places = [at for at in range(len(names)) if at not in found]
        return dict(zip(distinct([names[at] for at in places]), places, strict=True))

    sources, targets = left_over(was), left_over(now)
    return found | {at: targets[name] for name, at in sources.items() if name in targets}
