"""What happens in a game, as one seat saw it. `docs/python.md` lists these for scripts.

An event is plain data, and holds only what its seat knew at the time. So a seat's events are its
information state: two positions are the same to it exactly when its events are equal.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Literal, TypeAlias

from attrs import frozen

from ruledeck.source import Span


@frozen
class SeenZone:
    """`title` is `B's hand`, `the deck` or `cell e4`. `owner` is a seat."""

    name: str
    key: str | None
    owner: int | None
    title: str
    quiet: bool


@frozen
class SeenPiece:
    """`name` and `design` are None for a piece that the seat does not know.

    `name` follows `shown as`, and `design` is what is printed. `vars` are those that the seat sees.
    """

    name: str | None
    design: str | None = None
    vars: tuple[tuple[str, str], ...] = ()


# A word of an answer: a text, a list of words, or the zone of a piece that the seat is not shown.
Word: TypeAlias = "str | SeenZone | tuple[Word, ...] | None"
Plain = int | bool | str  # a variable's value; any other than a number or a truth is worded


@frozen
class PhaseEntered:
    name: str
    arguments: tuple[str, ...]


@frozen
class Asked:
    """Only the seat that is asked is shown the prompt and the moves."""

    seat: int
    prompt: str = ""
    moves: tuple[str, ...] = ()


@frozen
class Answered:
    """`words` is None if the answer is a secret from this seat."""

    seat: int
    kind: Literal["action", "decline", "choice", "skip", "time out", "secret"]
    words: tuple[Word, ...] | None
    prompt: str = ""


@frozen
class Moved:
    """`picks` gives, for a piece that an answer has just named unseen, which such word it was.

    `known_below` counts, for each unknown piece, the known ones that it lay above.
    """

    pieces: tuple[SeenPiece, ...]
    source: SeenZone
    destination: SeenZone
    to_bottom: bool = False
    picks: tuple[int | None, ...] = ()
    known_below: tuple[int, ...] = ()


@frozen
class Revealed:
    """The pieces became known to `seats` where they lie."""

    pieces: tuple[SeenPiece, ...]
    zone: SeenZone
    seats: tuple[int, ...]
    picks: tuple[int | None, ...] = ()


@frozen
class Concealed:
    """The seat may no longer look at these pieces."""

    pieces: tuple[SeenPiece, ...]


@frozen
class Created:
    piece: SeenPiece
    zone: SeenZone
    kind: str | None


@frozen
class Destroyed:
    piece: SeenPiece
    zone: SeenZone
    kind: str | None


@frozen
class Shuffled:
    """`pieces` is the new order, from the bottom up, if the seat sees into the zone."""

    zone: SeenZone
    pieces: tuple[SeenPiece, ...] = ()


@frozen
class Slid:
    """A piece has a new position in its zone, from the bottom. Only those who know it see where."""

    piece: SeenPiece
    zone: SeenZone
    position: int | None


@frozen
class Rolled:
    """`face` is None if the seat did not see it."""

    sides: int
    face: int | None


@frozen
class Changed:
    """`holder` is the name of a player or a piece, or None for the game.

    Where a map has gained or changed entries and lost none, `entries` has those.
    """

    holder: str | None
    variable: str
    old: Plain
    new: Plain
    quiet: bool
    entries: tuple[tuple[str, str], ...] = ()


@frozen
class Said:
    """`announce` gives a secret away on purpose, and `trace` is for an author."""

    text: str
    kind: Literal["say", "announce", "trace"] = "say"


@frozen
class Ended:
    ending: str
    winners: tuple[int, ...]
    scores: tuple[int | Fraction, ...]
    is_loss: bool = False


GameEvent = (
    PhaseEntered | Asked | Answered | Moved | Revealed | Concealed | Created | Destroyed | Shuffled
    | Slid
    | Rolled | Changed | Said | Ended
)  # fmt: skip


@frozen
class Entry:
    """One event for each seat, and last for one who sees everything. `span` is what caused it."""

    by_seat: tuple[GameEvent | None, ...]
    span: Span | None

    def seen_by(self, seat: int | None) -> GameEvent | None:
        return self.by_seat[-1 if seat is None else seat]


# The earlier entries, and then the newest. It is a linked list, so that clones can share it.
Log: TypeAlias = "tuple[Log, Entry] | tuple[()]"


def entries(log: Log | None, since: Log | None = None) -> list[Entry]:
    """Oldest first. `since` is an earlier value of the log, after which to begin."""
    found = []
    while log and log is not since:
        log, entry = log
        found.append(entry)
    return found[::-1]


def seen_by(log: Log | None, seat: int | None, since: Log | None = None) -> list[GameEvent]:
    return [event for entry in entries(log, since) if (event := entry.seen_by(seat))]
