"""What happened, for each seat. It is noted when it happens, by what the seat knew then."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, Literal

from ruledeck.engine import story
from ruledeck.engine.story import Answered, Counted, EventKind, Moved, Note, Shuffled, opened
from ruledeck.engine.story import Event as Event
from ruledeck.engine.text import Reader, chosen_arguments
from ruledeck.engine.values import Piece, Player, Skip, Zone, is_move, owner_of, sight_into
from ruledeck.ir import model
from ruledeck.ir.types import Member

if TYPE_CHECKING:
    from ruledeck.engine.state import State

_MOST_NOTES = 1000  # between two choices, so that an endless loop does not fill the memory


def read(state: State, seat: int | None, since: Any = ()) -> list[Event]:
    """`since` is an earlier value of `state.events`, from which to take up the story."""
    notes, link = [], state.events
    while link and link is not since:
        link, by_seat = link
        if note := by_seat[-1 if seat is None else seat]:
            notes.append(note)
    return story.tell(reversed(notes))


def _and_so_on(_: Reader) -> Note:
    return Event("say", "Much more happens than can be told")


def _note(state: State, note: Callable[[Reader], Note | None]) -> None:
    state.noted += 1
    if state.noted > _MOST_NOTES:
        return
    if state.noted == _MOST_NOTES:
        note = _and_so_on
    seats = (*range(len(state.program.players)), None)
    notes = tuple(note(Reader(state.program, state.heap, seat, vague=True)) for seat in seats)
    state.events = (state.events, notes)


def said(state: State, kind: EventKind, text: Any, viewers: Iterable[Player] | None = None) -> None:
    seats = None if viewers is None else {None, *(player.seat for player in viewers)}
    _note(state, lambda r: Event(kind, r.text(text)) if seats is None or r.seat in seats else None)


def phase_title(reader: Reader, phase: model.Routine, arguments: Sequence[Any]) -> str:
    shown = ", ".join(map(reader.argument, arguments[: len(phase.parameters)]))
    return phase.name.replace("_", " ") + (f" ({shown})" if shown else "")


def entered(state: State, phase: model.Routine, arguments: Sequence[Any]) -> None:
    _note(state, lambda reader: Event("phase", phase_title(reader, phase, arguments)))


def answered(state: State, player: Player, answer: Any, own_text: str, secret: bool) -> None:
    kind: Literal["action", "decline", "choice", "skip"] = "choice"
    if is_move(answer):
        is_decline = state.program.rules.prelude["Decline"] in answer[0].tags
        kind = "decline" if is_decline else "action"
    elif type(answer) is Skip:
        kind = "skip"
    prompt = "" if is_move(answer) else state.prompt

    def note(reader: Reader) -> Note:
        if reader.seat in (None, player.seat):
            return Answered(player.name, kind, (own_text,), prompt)
        if secret:
            return Event("choice", f"{player.name} chooses in secret")
        parts = [answer[0].name, *chosen_arguments(answer)] if is_move(answer) else [answer]
        return Answered(player.name, kind, tuple(_overheard(reader, part) for part in parts))

    _note(state, note)


def _overheard(reader: Reader, value: Any) -> Any:
    """An onlooker cannot tell which card of a private hand was picked, even if they know some."""
    if type(value) is tuple and not is_move(value):
        return tuple(_overheard(reader, item) for item in value)
    if type(value) is Piece:
        zone, bit = reader.heap[value.at], 1 << (reader.seat or 0)
        is_masked = zone and zone.level == "private" and not sight_into(reader.heap, zone) & bit
        if is_masked or not reader.knows(value):
            return value
    return reader.argument(value)


def _names(reader: Reader, pieces: Sequence[Piece]) -> tuple[str | None, ...]:
    return tuple(reader.name(piece) if reader.knows(piece) else None for piece in pieces)


def zone_name(reader: Reader, zone: Zone) -> str:
    """`hand`, `stack 2`, `Black deck`."""
    name = zone.declared.name.replace("_", " ")
    if not zone.declared.keys:
        return name
    key = reader.text(zone.key)
    if type(zone.key) is Player:
        return f"{name} for {key}" if zone.holder else f"{key}'s {name}"
    return f"{key} {name}" if isinstance(zone.key, Member | str) else f"{name} {key}"


def zone_title(reader: Reader, zone: Zone) -> str:
    """`B's hand`, `the deck`, `cell e4`."""
    name = zone_name(reader, zone)
    if zone.holder:
        return f"{reader.text(zone.holder)}'s {name}"
    return name if zone.declared.keys and not isinstance(zone.key, Member | str) else f"the {name}"


def moved(state: State, pieces: Sequence[Piece], sources: Sequence[Zone], zone: Zone) -> None:
    for source, pairs in groupby(zip(sources, pieces, strict=True), lambda pair: pair[0]):
        _moved(state, tuple(piece for _, piece in pairs), source, zone)


def _moved(state: State, pieces: tuple[Piece, ...], source: Zone, zone: Zone) -> None:
    def note(reader: Reader) -> Note:
        origin, destination = (
            "" if each.declared.quiet else zone_title(reader, each) for each in (source, zone)
        )
        if source is zone:
            origin, destination = "", destination and f"another place in {destination}"
        return Moved(pieces, _names(reader, pieces), origin, destination)

    _note(state, note)


def created(state: State, piece: Piece, zone: Zone) -> None:
    def note(reader: Reader) -> Note:
        name = reader.text(piece) or f"a new {piece.design.shape.kind}"
        return Event("piece", opened(f"{name} appears in {zone_title(reader, zone)}"))

    if not zone.declared.quiet:
        _note(state, note)


def destroyed(state: State, piece: Piece) -> None:
    def note(reader: Reader) -> Note:
        name = reader.text(piece) or f"the {piece.design.shape.kind}"
        return Event("piece", opened(f"{name} is gone from {zone_title(reader, zone)}"))

    zone = state.heap[piece.at]
    if zone and not zone.declared.quiet:
        _note(state, note)


def shuffled(state: State, zone: Zone) -> None:
    _note(
        state, lambda reader: Shuffled(() if zone.declared.quiet else (zone_title(reader, zone),))
    )


def revealed(state: State, pieces: Sequence[Piece], seats: int) -> None:
    """Call it once they are known; `seats` are those to whom any of them is news."""
    if len(pieces) == 1:
        _note(state, lambda reader: Moved(tuple(pieces), _names(reader, pieces)))
    for zone, group in groupby(pieces, lambda piece: state.heap[piece.at]):
        if zone and not zone.declared.quiet:
            _revealed(state, list(group), zone, seats)


def _revealed(state: State, pieces: Sequence[Piece], zone: Zone, seats: int) -> None:
    viewers = [player.name for player in state.program.players if player.bit & seats]
    to = "" if seats == state.program.everyone else f" to {story.listed(viewers)}"

    def note(reader: Reader) -> Note | None:
        if reader.seat is not None and not seats >> reader.seat & 1:
            return None
        names, verb = story.listed(_names(reader, pieces)), "is" if len(pieces) == 1 else "are"
        return Event("piece", f"{names}, in {zone_title(reader, zone)}, {verb} revealed{to}")

    _note(state, note)


def sees_var(reader: Reader, var: model.Var, holder: Player | Piece | None) -> bool:
    level = reader.program.levels[var]
    if reader.seat is None or level == "public":
        return True
    if level is None:
        return type(holder) is Piece and reader.knows(holder)
    owner = owner_of(reader.heap, reader.heap[holder.at]) if type(holder) is Piece else holder
    return level == "private" and type(owner) is Player and owner.seat == reader.seat


def changed(
    state: State, var: model.Var, holder: Player | Piece | None, old: Any, new: Any
) -> None:
    name = var.name.replace("_", " ")

    def note(reader: Reader) -> Note | None:
        if not sees_var(reader, var, holder):
            return None
        subject = f"{reader.text(holder)}'s {name}" if holder else f"the {name}"
        if type(old) is int and type(new) is int:
            return Counted(subject, old, new)
        if type(new) is bool and holder:
            text = f"{reader.text(holder)} is {'now' if new else 'no longer'} marked {name}"
        elif type(new) is bool:
            text = f'the game is {"now" if new else "no longer"} marked "{name}"'
        else:
            verb = "are" if story.is_plural(name) else "is"
            text = f"{subject} {verb} now {_news(reader, old, new)}"
        return Event("value", opened(text))

    if old != new:
        _note(state, note)


def _news(reader: Reader, old: Any, new: Any) -> str:
    """Of a map, only the entries that have changed."""
    if isinstance(old, dict) and isinstance(new, dict) and len(new) >= len(old):
        entries = [(key, value) for key, value in new.items() if old.get(key) != value]
        if entries:
            return story.listed([f"{reader.text(v)} for {reader.text(k)}" for k, v in entries])
    return reader.text(new)
