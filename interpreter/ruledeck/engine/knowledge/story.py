"""Tells one seat's notes of a game as sentences, joining those that belong together."""

from __future__ import annotations

from collections.abc import Iterable

from attrs import evolve

from ruledeck.engine.runtime.events import (
    UNKNOWN,
    Answered,
    Counted,
    Event,
    Log,
    Moved,
    Note,
    Shuffled,
    is_plural,
    listed,
    opened,
)
from ruledeck.engine.runtime.values import Piece
from ruledeck.ir.operations import Value

_YES_NO = {"yes", "no"}


def story(log: Log | None, seat: int | None, since: Log | None = None) -> list[Event]:
    """`since` is an earlier value of the log, from which to take up the story."""
    notes = []
    while log and log is not since:
        log, by_seat = log
        if note := by_seat[-1 if seat is None else seat]:
            notes.append(note)
    return _tell(reversed(notes))


def _tell(notes: Iterable[Note]) -> list[Event]:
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


def _pieces(words: Value) -> list[Piece]:
    if type(words) is tuple:
        return [piece for word in words for piece in _pieces(word)]
    return [words] if type(words) is Piece else []


def _named(words: Value, piece: Piece, name: str) -> Value:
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


def _word(word: Value) -> str:
    if type(word) is tuple:
        return "+".join(map(_word, word)) or "nothing"
    return UNKNOWN if type(word) is Piece else str(word)
