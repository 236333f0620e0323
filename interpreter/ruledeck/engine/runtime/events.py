"""The notes that a log is made of, and the small pieces of English that word them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Literal, TypeAlias

from attrs import frozen

from ruledeck.engine.runtime.values import Piece
from ruledeck.ir.operations import Value

EventKind = Literal[
    "phase", "move", "choice", "decline", "piece", "value", "chance", "say", "end", "trace"
]
UNKNOWN = "a card"


@frozen
class Event:
    kind: EventKind
    text: str


@frozen
class Answered:
    """A move, or a run of choices. A piece in `words` is one that the seat has yet to see."""

    player: str
    kind: Literal["action", "decline", "choice", "skip"]
    words: tuple[Value, ...]
    prompt: str = ""


@frozen
class Moved:
    """`names` has None for an unknown piece. With no `destination` there is nothing to tell."""

    pieces: tuple[Piece, ...]
    names: tuple[str | None, ...]
    origin: str = ""
    destination: str = ""


@frozen
class Counted:
    subject: str
    old: int
    new: int


@frozen
class Shuffled:
    zones: tuple[str, ...]  # none for a quiet one


Note = Event | Answered | Moved | Counted | Shuffled


# The earlier entries, then one entry's note for each seat and last for one who sees everything.
# It is a linked list, so that clones can share it.
Log: TypeAlias = "tuple[Log, tuple[Note | None, ...]] | tuple[()]"


def listed(names: Sequence[str | None], in_order: bool = False) -> str:
    """`Ping ×2, Alarm and 3 other cards`, where None stands for an unknown piece."""
    known = [name for name in names if name is not None]
    unknown = len(names) - len(known)
    if not in_order:
        known = [name if n == 1 else f"{name} ×{n}" for name, n in Counter(known).items()]
    if unknown == 1:
        known.append("another card" if known else UNKNOWN)
    elif unknown:
        known.append(f"{unknown} other cards" if known else f"{unknown} cards")
    return " and ".join(filter(None, [", ".join(known[:-1]), *known[-1:]]))


def is_plural(noun: str) -> bool:
    return noun.endswith("s") and not noun.endswith(("ss", "us"))


def opened(sentence: str) -> str:
    """Gives a capital to an opening article, and leaves the game's names as they are."""
    has_article = sentence.startswith(("the ", "a ", "an "))
    return sentence[0].upper() + sentence[1:] if has_article else sentence
