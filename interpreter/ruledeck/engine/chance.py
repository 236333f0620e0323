"""The one source of chance: a counter hashed for each draw, unless a script says what comes next.

The counter is one integer, so it clones for nothing, and SHAKE gives the same draws on every
machine and Python version.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from hashlib import shake_128
from struct import unpack
from typing import TYPE_CHECKING, Any, Literal

from attrs import evolve, frozen

from ruledeck.engine.text import Reader
from ruledeck.engine.values import Fault, Piece

if TYPE_CHECKING:
    from ruledeck.engine.state import State


@frozen
class Outcome:
    """One draw. `drawn` is a die's face, a pick's position, or a shuffled zone's old positions.

    `names` is the same as a test's `chance` step would write it: the item picked, or the shuffled
    pieces from the top down.
    """

    kind: Literal["roll", "pick", "shuffle"]
    drawn: tuple[int, ...]
    names: tuple[str, ...] = ()


@frozen
class Script:
    """What is still to be drawn: `Outcome`s, or values as a test gives them.

    An entry that does not fit the draw is an error, or if `lenient` is left to chance.
    """

    picks: tuple[Any, ...] = ()
    shuffles: tuple[Any, ...] = ()
    lenient: bool = False

    def followed_by(self, entries: Iterable[Any]) -> Script:
        picks, shuffles = list(self.picks), list(self.shuffles)
        for entry in entries:
            is_shuffle = entry.kind == "shuffle" if type(entry) is Outcome else type(entry) is tuple
            (shuffles if is_shuffle else picks).append(entry)
        return Script(tuple(picks), tuple(shuffles), self.lenient)


def first_counter(seed: int) -> int:
    return seed << 40


def below(counter: int, limit: int) -> int:
    return int.from_bytes(shake_128(b"%d" % counter).digest(8 + limit.bit_length() // 8)) % limit


def permutation(counter: int, size: int) -> list[int]:
    keys = unpack(f"<{size}Q", shake_128(b"%d" % counter).digest(8 * size))
    return sorted(range(size), key=keys.__getitem__)


def roll(state: State, sides: int) -> int:
    if sides < 1:
        raise Fault(f"a die cannot have {sides} sides")
    state.counter += 1
    face = below(state.counter, sides) + 1
    if (script := state.script) and script.picks:
        entry, state.script = script.picks[0], evolve(script, picks=script.picks[1:])
        wanted = _drawn(entry, "roll")
        if type(wanted) is int and 1 <= wanted <= sides:
            face = wanted
        elif not script.lenient:
            raise Fault(
                f"a d{sides} is rolled here, but the next scripted outcome is ", _shown(entry)
            )
    if state.tape is not None:
        state.tape.append(Outcome("roll", (face,)))
    return face


def pick(state: State, items: Sequence[Any]) -> Any:
    if not items:
        raise Fault("there is nothing to pick at random")
    state.counter += 1
    index = below(state.counter, len(items))
    if (script := state.script) and script.picks:
        entry, state.script = script.picks[0], evolve(script, picks=script.picks[1:])
        wanted = _drawn(entry, "pick") if type(entry) is Outcome else _position(state, items, entry)
        if wanted is not None and 0 <= wanted < len(items):
            index = wanted
        elif not script.lenient:
            raise Fault("the scripted outcome ", _shown(entry), " is not one of ", tuple(items))
    if state.tape is not None:
        state.tape.append(Outcome("pick", (index,), (_name(state, items[index]),)))
    return items[index]


def order(state: State, pieces: Sequence[Piece]) -> Sequence[int]:
    """The old positions of a shuffled zone's pieces, from the bottom up."""
    state.counter += 1
    found: Sequence[int] = permutation(state.counter, len(pieces))
    if (script := state.script) and script.shuffles:
        entry, state.script = script.shuffles[0], evolve(script, shuffles=script.shuffles[1:])
        if type(entry) is not Outcome:
            found = _stacked(state, pieces, entry, script.lenient)
        elif sorted(entry.drawn) == list(range(len(pieces))):
            found = entry.drawn
        elif script.lenient:
            found = _stacked(state, pieces, entry.names, True)
        else:
            raise Fault(f"{len(pieces)} pieces are shuffled here, but the script orders others")
    if state.tape is not None:
        names = tuple(pieces[index].design.name for index in reversed(found))
        state.tape.append(Outcome("shuffle", tuple(found), names))
    return found


def _stacked(state: State, pieces: Sequence[Piece], top: Sequence[Any], lenient: bool) -> list[int]:
    rest, stacked = list(range(len(pieces)))[::-1], []
    for wanted in top:
        index = _position(state, [pieces[position] for position in rest], wanted)
        if index is not None:
            stacked.append(rest.pop(index))
        elif not lenient:
            raise Fault("the script puts ", wanted, " on top, but it is not among those shuffled")
    return (stacked + rest)[::-1]


def _position(state: State, items: Sequence[Any], wanted: Any) -> int | None:
    for index, item in enumerate(items):
        if item == wanted or (type(item) is Piece and item.design is wanted):
            return index
        if type(wanted) is str and _name(state, item) == wanted:
            return index
    return None


def _name(state: State, item: Any) -> str:
    if type(item) is Piece:
        return item.design.name
    return Reader(state.program, state.heap, None).argument(item)


def _drawn(entry: Any, kind: str) -> Any:
    if type(entry) is not Outcome:
        return entry
    return entry.drawn[0] if entry.kind == kind and len(entry.drawn) == 1 else None


def _shown(entry: Any) -> Any:
    return f"a {entry.kind} of {entry.drawn[:1]}" if type(entry) is Outcome else entry
