"""Which unknown pieces one seat cannot tell apart, because they have been mixed together."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ruledeck.engine.runtime import events
from ruledeck.engine.runtime.machine import Machine, Mixes
from ruledeck.engine.runtime.values import KNOWN, PIECES, SHUFFLED_IN, Piece, Zone, seats_seeing
from ruledeck.ir.operations import Value


def knows(machine: Machine, seat: int, piece: Piece) -> bool:
    return bool(machine.heap[piece.at + KNOWN] >> seat & 1)


def without_a_past(machine: Machine, seat: int) -> Mixes:
    """For a position that no known events lead to: those last shuffled or made in one zone."""
    groups: dict[Zone, set[Piece]] = {}
    for piece in machine.heap[PIECES]:
        if not knows(machine, seat, piece):
            groups.setdefault(machine.heap[piece.at + SHUFFLED_IN], set()).add(piece)
    return tuple(frozenset(groups[zone]) for zone in sorted(groups, key=lambda zone: zone.at))


def after_event(
    mixes: Mixes, machine: Machine, seat: int, event: events.GameEvent, pieces: Sequence[Piece]
) -> Mixes:
    if not pieces or (isinstance(event, events.Answered) and event.seat == seat):
        return mixes
    is_put_unseen = isinstance(event, events.Slid) and event.position is None
    if isinstance(event, events.Answered) or is_put_unseen:  # the seat is not shown which, or where
        for zone in dict.fromkeys(machine.heap[piece.at] for piece in pieces):
            mixes = _with_mix(mixes, machine, seat, machine.heap[zone.at] if zone else ())
        return mixes
    if isinstance(event, events.Shuffled):
        mixes = _with_mix(mixes, machine, seat, pieces)
    seen = {piece for piece in pieces if knows(machine, seat, piece)}
    if isinstance(event, events.Destroyed):
        seen = set(pieces)
    if not seen:
        return mixes
    remaining = (mix if seen.isdisjoint(mix) else mix - seen for mix in mixes)
    return tuple([mix for mix in remaining if len(mix) > 1])


def after_leaving(
    mixes: Mixes, machine: Machine, seat: int, pieces: Sequence[Piece], source: Zone
) -> Mixes:
    """Unseen pieces have left a zone. From a hand, the seat cannot tell which they were."""
    if source.level not in ("private", "outward") or seats_seeing(machine.heap, source) >> seat & 1:
        return mixes
    if all(knows(machine, seat, piece) for piece in pieces):
        return mixes
    return _with_mix(mixes, machine, seat, (*pieces, *machine.heap[source.at]))


def after_random_pick(mixes: Mixes, machine: Machine, seat: int, items: Sequence[Value]) -> Mixes:
    return _with_mix(mixes, machine, seat, (item for item in items if type(item) is Piece))


def _with_mix(mixes: Mixes, machine: Machine, seat: int, pieces: Iterable[Piece]) -> Mixes:
    """It leaves out any mix that the others make needless, so that the list stays short."""
    new = frozenset([piece for piece in pieces if not knows(machine, seat, piece)])
    latest = next((mix for mix in reversed(mixes) if not mix.isdisjoint(new)), frozenset())
    if len(new) < 2 or new <= latest:
        return mixes
    kept: list[frozenset[Piece]] = []
    for mix in reversed(mixes):
        if not mix <= new or any(not mix.isdisjoint(later) for later in kept):
            kept.append(mix)
    return (*reversed(kept), new)
