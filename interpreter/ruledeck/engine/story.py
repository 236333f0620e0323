"""Tells one seat's notes of a game as sentences, joining those that belong together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from attrs import evolve, frozen

from ruledeck.engine.values import Piece

EventKind = Literal[
    "phase", "move", "choice", "decline", "piece", "value", "chance", "say", "end", "trace"
]
UNKNOWN = "a card"
_YES_NO = {"yes", "no"}


@frozen
class Event:
    kind: EventKind
    text: str


@frozen
class Answered:
    """A move, or a run of choices. A piece in `words` is one that the reader has yet to see."""

    player: str
    kind: Literal["action", "decline", "choice", "skip"]
    words: tuple[Any, ...]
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


def tell(notes: Iterable[Note]) -> list[Event]:
    joined: list[Note] = []
    for note in _with_late_names(list(notes)):
        both = _joined(joined[-1], note) if joined else None
        if both:
            joined[-1] = both
        elif not isinstance(note, Moved) or note.destination:
            joined.append(note)
    return [event for note in joined if (event := _sentence(note)).text]


def _with_late_names(notes: list[Note]) -> list[Note]:
    """A card played from a hidden hand is named in the move, if it goes straight into view."""
    waiting: dict[Piece, int] = {}
    for index, note in enumerate(notes):
        if isinstance(note, Shuffled) or (isinstance(note, Answered) and note.kind == "action"):
            waiting.clear()
        if isinstance(note, Answered):
            waiting |= dict.fromkeys(_pieces(note.words), index)
        elif isinstance(note, Moved) and waiting:
            for piece, name in zip(note.pieces, note.names, strict=True):
                at = waiting.pop(piece, None)
                if at is not None and name and isinstance(answer := notes[at], Answered):
                    notes[at] = evolve(answer, words=_named(answer.words, piece, name))
    return notes


def _pieces(words: Any) -> list[Piece]:
    if type(words) is tuple:
        return [piece for word in words for piece in _pieces(word)]
    return [words] if type(words) is Piece else []


def _named(words: Any, piece: Piece, name: str) -> Any:
    if type(words) is tuple:
        return tuple(_named(word, piece, name) for word in words)
    return name if words is piece else words


def _joined(first: Note, second: Note) -> Note | None:
    if isinstance(first, Moved) and isinstance(second, Moved):
        if (first.origin, first.destination) == (second.origin, second.destination):
            return evolve(first, names=first.names + second.names)
    elif isinstance(first, Shuffled) and isinstance(second, Shuffled):
        return Shuffled(tuple(dict.fromkeys(first.zones + second.zones)))
    elif isinstance(first, Counted) and isinstance(second, Counted):
        goes_on = (first.new > first.old) == (second.new > second.old)
        if (first.subject, first.new) == (second.subject, second.old) and goes_on:
            return evolve(first, new=second.new)
    elif isinstance(first, Answered) and isinstance(second, Answered):
        goes_on = first.player == second.player and first.kind == "choice"
        if goes_on and second.kind == "skip" and second.words == ("done",):
            return first
        if goes_on and second.kind == "choice" and not {*first.words, *second.words} & _YES_NO:
            prompt = first.prompt if _topic(first) == _topic(second) else ""
            return evolve(first, words=first.words + second.words, prompt=prompt)
    return None


def _topic(answer: Answered) -> str:
    """A prompt, less the closing brackets in which a choice made in steps keeps its tally."""
    return answer.prompt.partition(" (")[0]


def _sentence(note: Note) -> Event:
    match note:
        case Answered(kind="action" | "decline"):
            text = " ".join(map(_word, note.words))
            return Event("move" if note.kind == "action" else "decline", f"{note.player}: {text}")
        case Answered():
            chosen = listed([None if type(w) is Piece else _word(w) for w in note.words], True)
            if note.prompt:
                return Event("choice", f'{note.player}, asked "{_topic(note)}", picks {chosen}')
            verb = "says" if note.kind == "skip" or chosen in _YES_NO else "picks"
            return Event("choice", f"{note.player} {verb} {chosen}")
        case Moved():
            origin = f" from {note.origin}" if note.origin else ""
            verb = "goes" if len(note.names) == 1 else "go"
            return Event(
                "piece", opened(f"{listed(note.names)} {verb}{origin} to {note.destination}")
            )
        case Counted():
            verb = "rise" if note.new > note.old else "drop"
            verb += "" if is_plural(note.subject) else "s"
            return Event("value", opened(f"{note.subject} {verb} from {note.old} to {note.new}"))
        case Shuffled():
            verb = "are" if note.zones[1:] or any(map(is_plural, note.zones)) else "is"
            zones = listed(note.zones)
            return Event("chance", zones and opened(f"{zones} {verb} shuffled"))
    return note


def _word(word: Any) -> str:
    if type(word) is tuple:
        return "+".join(map(_word, word)) or "nothing"
    return UNKNOWN if type(word) is Piece else str(word)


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
