"""Tells one seat's events as sentences, joining those that belong together.

The events are first made into notes, which leave out what is `quiet` and can be joined.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, assert_never

from attrs import evolve, frozen

from ruledeck.engine.knowledge import hindsight
from ruledeck.engine.knowledge.english import (
    UNKNOWN,
    flag_sentence,
    is_plural,
    listed,
    opened,
    subject,
    value_sentence,
)
from ruledeck.engine.runtime import events
from ruledeck.engine.runtime.events import GameEvent, Log, Word

EventKind = Literal[
    "phase", "move", "choice", "decline", "piece", "value", "chance", "say", "end", "trace"
]
_YES_NO = {"yes", "no"}


@frozen
class Event:
    """One sentence of a log."""

    kind: EventKind
    text: str

    @property
    def sentence(self) -> str:
        """The text with a capital and a full stop."""
        words = opened(self.text.rstrip())
        return words if words.endswith((".", "!", "?", ":", "…")) else f"{words}."


@frozen
class _Answer:
    """A move, or a run of choices."""

    player: str
    kind: Literal["action", "decline", "choice", "skip"]
    words: tuple[Word, ...]
    prompt: str


@frozen
class _Transfer:
    """`names` has None for an unknown piece. The sentence before has them if `is_just_named`."""

    names: tuple[str | None, ...]
    source: str
    destination: str
    is_just_named: bool = False


@frozen
class _Count:
    subject: str
    old: int
    new: int


@frozen
class _Shuffle:
    zones: tuple[str, ...]  # none for a quiet one


_Note = Event | _Answer | _Transfer | _Count | _Shuffle


def story(
    log: Log | None, seats: Sequence[str], seat: int | None, since: Log | None = None
) -> list[Event]:
    """`since` is an earlier value of the log, from which to take up the story."""
    return told(events.seen_by(log, seat, since), seats, seat)


def told(seen: list[GameEvent], seats: Sequence[str], seat: int | None) -> list[Event]:
    notes = (note for event in hindsight.revised(seen, seat) if (note := _note(event, seats)))
    return [sentence for note in _all_joined(notes) if (sentence := _sentence(note)).text]


def phase_title(name: str, arguments: Sequence[str]) -> str:
    shown = ", ".join(arguments)
    return name.replace("_", " ") + (f" ({shown})" if shown else "")


def _note(event: GameEvent, seats: Sequence[str]) -> _Note | None:
    match event:
        case events.Asked() | events.Concealed():
            return None
        case events.PhaseEntered():
            return Event("phase", phase_title(event.name, event.arguments))
        case events.Answered():
            return _answer(event, seats[event.seat])
        case events.Moved():
            return _transfer(event)
        case events.Revealed():
            return _revelation(event, seats)
        case events.Created(zone=zone):
            name = _name(event.piece, f"a new {event.kind}")
            return None if zone.quiet else Event("piece", opened(f"{name} appears in {zone.title}"))
        case events.Destroyed(zone=zone):
            name = _name(event.piece, f"the {event.kind}")
            text = opened(f"{name} is gone from {zone.title}")
            return None if zone.quiet else Event("piece", text)
        case events.Shuffled():
            return _Shuffle(() if event.zone.quiet else (event.zone.title,))
        case events.Slid():
            return None  # the table shows it
        case events.Rolled():
            shows = "is rolled unseen" if event.face is None else f"shows {event.face}"
            return Event("chance", f"A d{event.sides} {shows}")
        case events.Changed():
            return None if event.quiet else _change(event)
        case events.Said():
            return Event("trace" if event.kind == "trace" else "say", event.text)
        case events.Ended():
            names = " and ".join(seats[seat] for seat in event.winners)
            verb = "wins" if len(event.winners) == 1 else "win"
            unwon = "a loss" if event.is_loss else "a draw"
            return Event("end", f"{event.ending}: {f'{names} {verb}' if names else unwon}")
        case _:
            assert_never(event)


def _name(piece: events.SeenPiece, if_blank: str) -> str:
    return UNKNOWN if piece.name is None else piece.name or if_blank


def _answer(event: events.Answered, player: str) -> _Note:
    if event.kind == "time out":
        return Event("move", f"{player}: time out")
    if event.kind == "secret" or event.words is None:
        return Event("choice", f"{player} chooses in secret")
    return _Answer(player, event.kind, event.words, event.prompt)


def _transfer(event: events.Moved) -> _Note | None:
    if event.destination.quiet:
        return None
    names = tuple(piece.name for piece in event.pieces)
    if event.source == event.destination:
        return _Transfer(names, "", f"another place in {event.destination.title}")
    return _Transfer(
        names, "" if event.source.quiet else event.source.title, event.destination.title
    )


def _revelation(event: events.Revealed, seats: Sequence[str]) -> _Note | None:
    if event.zone.quiet or not event.seats:
        return None
    viewers = [seats[seat] for seat in event.seats]
    to = "" if len(viewers) == len(seats) else f" to {listed(viewers)}"
    names = listed([piece.name for piece in event.pieces])
    verb = "is" if len(event.pieces) == 1 else "are"
    return Event("piece", f"{names}, in {event.zone.title}, {verb} revealed{to}")


def _change(event: events.Changed) -> _Note:
    name, holder, new = event.variable.replace("_", " "), event.holder, event.new
    if type(event.old) is int and type(new) is int:
        return _Count(subject(holder, name), event.old, new)
    if type(new) is bool:
        return Event("value", opened(flag_sentence(holder, name, new)))
    news = listed([f"{value} for {key}" for key, value in event.entries]) or str(new)
    return Event("value", opened(value_sentence(holder, name, news)))


def _all_joined(notes: Iterable[_Note]) -> list[_Note]:
    joined: list[_Note] = []
    for note in notes:
        both = _joined(joined[-1], note) if joined else None
        if both:
            joined[-1] = both
        else:
            joined.append(note)
        if picks := _joined_picks(joined[-4:]):
            joined[-4:] = picks
    return joined


def _joined_picks(notes: list[_Note]) -> list[_Note] | None:
    """Cards that are picked and moved one at a time are told as if they went together."""
    match notes:
        case [_Answer() as pick, _Transfer() as moved, _Answer() as again, _Transfer() as also]:
            picks, transfer = _joined(pick, again), _joined(moved, also)
            if isinstance(picks, _Answer) and isinstance(transfer, _Transfer):
                names = tuple(word if isinstance(word, str) else None for word in picks.words)
                if names == transfer.names:
                    return [picks, evolve(transfer, is_just_named=True)]
    return None


def _joined(first: _Note, second: _Note) -> _Note | None:
    if isinstance(first, _Transfer) and isinstance(second, _Transfer):
        if (first.source, first.destination) == (second.source, second.destination):
            return evolve(first, names=first.names + second.names, is_just_named=False)
    elif isinstance(first, _Shuffle) and isinstance(second, _Shuffle):
        return _Shuffle(tuple(dict.fromkeys(first.zones + second.zones)))
    elif isinstance(first, _Count) and isinstance(second, _Count):
        goes_on = (first.new > first.old) == (second.new > second.old)
        if (first.subject, first.new) == (second.subject, second.old) and goes_on:
            return evolve(first, new=second.new)
    elif isinstance(first, _Answer) and isinstance(second, _Answer):
        goes_on = first.player == second.player and first.kind == "choice"
        if goes_on and second.kind == "skip" and second.words == ("done",):
            return first
        if goes_on and second.kind == "choice" and not {*first.words, *second.words} & _YES_NO:
            prompt = first.prompt if _topic(first) == _topic(second) else ""
            return evolve(first, words=first.words + second.words, prompt=prompt)
    return None


def _topic(answer: _Answer) -> str:
    """A prompt, less the closing brackets in which a choice made in steps keeps its tally."""
    return answer.prompt.partition(" (")[0]


def _sentence(note: _Note) -> Event:
    match note:
        case _Answer(kind="action" | "decline"):
            text = " ".join(map(_word, note.words))
            return Event("move" if note.kind == "action" else "decline", f"{note.player}: {text}")
        case _Answer():
            names = [_word(word) if isinstance(word, str | tuple) else None for word in note.words]
            chosen = listed(names, in_order=True)
            if note.prompt:
                return Event("choice", f'{note.player}, asked "{_topic(note)}", picks {chosen}')
            verb = "says" if note.kind == "skip" or chosen in _YES_NO else "picks"
            return Event("choice", f"{note.player} {verb} {chosen}")
        case _Transfer():
            source = f" from {note.source}" if note.source else ""
            verb = "goes" if len(note.names) == 1 else "go"
            pieces = "They" if note.is_just_named else listed(note.names)
            text = f"{pieces} {verb}{source} to {note.destination}"
            return Event("piece", opened(text))
        case _Count():
            verb = "rise" if note.new > note.old else "drop"
            verb += "" if is_plural(note.subject) else "s"
            return Event("value", opened(f"{note.subject} {verb} from {note.old} to {note.new}"))
        case _Shuffle():
            verb = "are" if note.zones[1:] or any(map(is_plural, note.zones)) else "is"
            zones = listed(note.zones)
            return Event("chance", zones and opened(f"{zones} {verb} shuffled"))
    return note


def _word(word: Word) -> str:
    if isinstance(word, tuple):
        return "+".join(map(_word, word)) or "nothing"
    return word if isinstance(word, str) else UNKNOWN
