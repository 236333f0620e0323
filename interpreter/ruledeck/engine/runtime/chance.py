"""The one source of chance: a counter hashed for each draw, unless a script says what comes next.

The counter is one integer, so it clones for nothing, and SHAKE gives the same draws on every
machine and Python version.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import shake_128
from struct import Struct
from typing import TYPE_CHECKING, Literal

from attrs import evolve, field, frozen

from ruledeck.engine.runtime.formatter import Formatter
from ruledeck.engine.runtime.frames import CODE
from ruledeck.engine.runtime.values import Piece, Zone
from ruledeck.ir.operations import Fault, Value, check_size

if TYPE_CHECKING:
    from ruledeck.engine.runtime.machine import Machine


_DRAW_BITS = 40  # each seed has this many bits' worth of counters to itself


@frozen
class Outcome:
    """One draw. `drawn` is a die's face, a pick's position, or a shuffled zone's old positions.

    `names` is the same as a test's `chance` step would write it: the item picked, or the shuffled
    pieces from the top down. `addresses` tells those pieces from their copies.
    """

    kind: Literal["roll", "pick", "shuffle"]
    drawn: tuple[int, ...]
    names: tuple[str, ...] = ()
    addresses: tuple[int, ...] = field(default=(), eq=False, repr=False)


@frozen
class Script:
    """What is still to be drawn: `Outcome`s, or values as a test gives them.

    An entry that does not fit the draw is an error, or if `lenient` is left to chance. With
    `pauses`, a draw that has no entry stops the machine, as its `pending_draw`.
    """

    picks: tuple[Value, ...] = ()
    shuffles: tuple[Value, ...] = ()
    lenient: bool = False
    pauses: bool = False

    def followed_by(self, entries: Iterable[Value]) -> Script:
        picks, shuffles = list(self.picks), list(self.shuffles)
        for entry in entries:
            is_shuffle = entry.kind == "shuffle" if type(entry) is Outcome else type(entry) is tuple
            (shuffles if is_shuffle else picks).append(entry)
        return Script(tuple(picks), tuple(shuffles), self.lenient, self.pauses)


@frozen
class Draw:
    """Chance that is waiting for its outcome. `options` are the faces, items or pieces."""

    kind: Literal["roll", "pick", "shuffle"]
    options: Sequence[Value]


def pending(machine: Machine, effect: str, subject: Value) -> Draw | None:
    """The draw that this effect is about to make, if the script wants to be asked for it."""
    script = machine.script
    if not (script and script.pauses):
        return None
    if effect == "shuffle":
        return None if script.shuffles else Draw("shuffle", machine.heap[subject.at])
    options = range(1, subject + 1) if effect == "roll" else subject
    if script.picks or not options:
        return None
    check_size(len(options) if effect == "random" else subject)
    return Draw("roll" if effect == "roll" else "pick", options)


def first_counter(seed: int) -> int:
    return seed << _DRAW_BITS


def below(counter: int, limit: int) -> int:
    return int.from_bytes(shake_128(b"%d" % counter).digest(8 + limit.bit_length() // 8)) % limit


def permutation(counter: int, size: int) -> list[int]:
    numbers, positions = _for_size(size)
    keys = [*numbers.unpack(shake_128(b"%d" % counter).digest(8 * size))]
    order = [*positions]
    order.sort(key=keys.__getitem__)
    return order


@lru_cache(maxsize=64)
def _for_size(size: int) -> tuple[Struct, tuple[int, ...]]:
    """Making these would take a fifth of the time of a small shuffle."""
    return Struct(f"<{size}Q"), tuple(range(size))


def roll(machine: Machine, sides: int) -> int:
    if sides < 1:
        raise Fault(f"a die cannot have {sides} sides")
    face = machine.observer.roll(sides) if machine.observer else _roll(machine, sides)
    machine.draws = (face,), machine.draws
    return face


def _roll(machine: Machine, sides: int) -> int:
    machine.chance_counter += 1
    face = below(machine.chance_counter, sides) + 1
    if machine.streams:
        face = machine.streams.roll(machine.frames[-1][CODE].title, sides)
    if (script := machine.script) and script.picks:
        entry, machine.script = script.picks[0], evolve(script, picks=script.picks[1:])
        wanted = _drawn(entry, "roll")
        if type(wanted) is int and 1 <= wanted <= sides:
            face = wanted
        elif not script.lenient:
            raise Fault(
                f"a d{sides} is rolled here, but the next scripted outcome is ", _shown(entry)
            )
    if machine.drawn_chance is not None:
        machine.drawn_chance.append(Outcome("roll", (face,)))
    return face


def pick(machine: Machine, items: Sequence[Value]) -> Value:
    if not items:
        raise Fault("there is nothing to pick at random")
    index = machine.observer.pick(machine, items) if machine.observer else _pick(machine, items)
    machine.draws = (index,), machine.draws
    return items[index]


def _pick(machine: Machine, items: Sequence[Value]) -> int:
    machine.chance_counter += 1
    index = below(machine.chance_counter, len(items))
    if machine.streams:
        index = machine.streams.pick(machine.frames[-1][CODE].title, items)
    if (script := machine.script) and script.picks:
        entry, machine.script = script.picks[0], evolve(script, picks=script.picks[1:])
        wanted = (
            _drawn(entry, "pick") if type(entry) is Outcome else _position(machine, items, entry)
        )
        if wanted is not None and 0 <= wanted < len(items):
            index = wanted
        elif not script.lenient:
            raise Fault("the scripted outcome ", _shown(entry), " is not one of ", tuple(items))
    if machine.drawn_chance is not None:
        machine.drawn_chance.append(Outcome("pick", (index,), (name_of(machine, items[index]),)))
    return index


def order(machine: Machine, zone: Zone, pieces: Sequence[Piece]) -> Sequence[int]:
    """The old positions of a shuffled zone's pieces, from the bottom up."""
    found = (
        machine.observer.order(machine, pieces)
        if machine.observer
        else _order(machine, zone, pieces)
    )
    machine.draws = found, machine.draws
    return found


def _order(machine: Machine, zone: Zone, pieces: Sequence[Piece]) -> Sequence[int]:
    machine.chance_counter += 1
    found: Sequence[int] = permutation(machine.chance_counter, len(pieces))
    if machine.streams:
        found = machine.streams.order(zone, pieces)
    if (script := machine.script) and script.shuffles:
        entry, machine.script = script.shuffles[0], evolve(script, shuffles=script.shuffles[1:])
        if type(entry) is not Outcome:
            found = _stacked(machine, pieces, entry, script.lenient)
        elif sorted(entry.drawn) == list(range(len(pieces))):
            found = entry.drawn
        elif script.lenient:
            found = _stacked(machine, pieces, entry.names, True)
        else:
            raise Fault(f"{len(pieces)} pieces are shuffled here, but the script orders others")
    if machine.drawn_chance is not None:
        top_down = [pieces[index] for index in reversed(found)]
        names = tuple([piece.design.name for piece in top_down])
        addresses = tuple([piece.at for piece in top_down])
        machine.drawn_chance.append(Outcome("shuffle", tuple(found), names, addresses))
    return found


def _stacked(
    machine: Machine, pieces: Sequence[Piece], top: Sequence[Value], lenient: bool
) -> list[int]:
    rest, stacked = list(range(len(pieces)))[::-1], []
    for wanted in top:
        index = _position(machine, [pieces[position] for position in rest], wanted)
        if index is not None:
            stacked.append(rest.pop(index))
        elif not lenient:
            raise Fault("the script puts ", wanted, " on top, but it is not among those shuffled")
    return (stacked + rest)[::-1]


def _position(machine: Machine, items: Sequence[Value], wanted: Value) -> int | None:
    for index, item in enumerate(items):
        if item == wanted or (type(item) is Piece and item.design is wanted):
            return index
        if type(wanted) is str and name_of(machine, item) == wanted:
            return index
    return None


def name_of(machine: Machine, item: Value) -> str:
    if type(item) is Piece:
        return item.design.name
    return Formatter(machine.program, machine.heap, None).argument(item)


def _drawn(entry: Value, kind: str) -> Value:
    if type(entry) is not Outcome:
        return entry
    return entry.drawn[0] if entry.kind == kind and len(entry.drawn) == 1 else None


def _shown(entry: Value) -> Value:
    return f"a {entry.kind} of {entry.drawn[:1]}" if type(entry) is Outcome else entry
