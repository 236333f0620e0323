"""What happened, in words, for each seat. A line is worded when it happens, by what was known then."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from attrs import frozen

from ruledeck.check import model
from ruledeck.engine.text import Reader
from ruledeck.engine.values import Piece, Player, Zone, owner_of

if TYPE_CHECKING:
    from ruledeck.engine.state import State

EventKind = Literal["phase", "move", "piece", "value", "chance", "say", "end"]


@frozen
class Event:
    kind: EventKind
    text: str


def read(state: State, seat: int | None) -> list[Event]:
    events, link = [], state.events
    while link:
        link, kind, texts = link
        if text := texts[-1 if seat is None else seat]:
            events.append(Event(kind, text))
    return events[::-1]


def _note(state: State, kind: EventKind, words: Callable[[Reader], str | None]) -> None:
    seats = (*range(len(state.program.players)), None)
    texts = tuple(words(Reader(state.program, state.heap, seat, vague=True)) for seat in seats)
    state.events = (state.events, kind, texts)


def said(state: State, kind: EventKind, text: Any, viewers: Iterable[Player] | None = None) -> None:
    seats = None if viewers is None else {None, *(player.seat for player in viewers)}
    _note(state, kind, lambda r: r.text(text) if seats is None or r.seat in seats else None)


def phase_title(reader: Reader, phase: model.Routine, arguments: Sequence[Any]) -> str:
    shown = ", ".join(map(reader.argument, arguments[: len(phase.parameters)]))
    return phase.name.replace("_", " ") + (f" ({shown})" if shown else "")


def entered(state: State, phase: model.Routine, arguments: Sequence[Any]) -> None:
    _note(state, "phase", lambda reader: phase_title(reader, phase, arguments))


def answered(state: State, player: Player, answer: Any, own_text: str, secret: bool) -> None:
    def words(reader: Reader) -> str:
        if reader.seat in (None, player.seat):
            return f"{player.name}: {own_text}"
        return (
            f"{player.name} chooses in secret"
            if secret
            else f"{player.name}: {reader.argument(answer)}"
        )

    _note(state, "move", words)


def _listed(reader: Reader, pieces: Sequence[Piece]) -> str:
    known = [reader.name(piece) for piece in pieces if reader.knows(piece)]
    unknown = len(pieces) - len(known)
    return ", ".join(known + ["a card" if unknown == 1 else f"{unknown} cards"] * bool(unknown))


def _zone(reader: Reader, zone: Zone) -> str:
    name = zone.declared.name.replace("_", " ")
    name += f" {reader.text(zone.key)}" if zone.declared.keys else ""
    if zone.holder:
        return f"{reader.text(zone.holder)}'s {name}"
    return name if zone.declared.keys else f"the {name}"


def moved(state: State, pieces: Sequence[Piece], sources: Sequence[Zone], zone: Zone) -> None:
    groups: dict[Zone, list[Piece]] = {}
    for piece, source in zip(pieces, sources, strict=True):
        if not zone.declared.quiet:
            groups.setdefault(source, []).append(piece)
    for source, group in groups.items():
        verb = "goes" if len(group) == 1 else "go"

        def words(
            r: Reader, source: Zone = source, group: list[Piece] = group, verb: str = verb
        ) -> str:
            origin = "" if source.declared.quiet else f" from {_zone(r, source)}"
            return f"{_listed(r, group)} {verb}{origin} to {_zone(r, zone)}"

        _note(state, "piece", words)


def created(state: State, piece: Piece, zone: Zone) -> None:
    if not zone.declared.quiet:
        _note(state, "piece", lambda r: f"{r.text(piece)} appears in {_zone(r, zone)}")


def destroyed(state: State, piece: Piece) -> None:
    zone = state.heap[piece.at]
    if zone and not zone.declared.quiet:
        _note(state, "piece", lambda r: f"{r.text(piece)} is gone from {_zone(r, zone)}")


def shuffled(state: State, zone: Zone) -> None:
    if not zone.declared.quiet:
        _note(state, "chance", lambda reader: f"{_zone(reader, zone)} is shuffled")


def revealed(state: State, pieces: Sequence[Piece], seats: int) -> None:
    """Call it once they are known; `seats` are those to whom any of them is news."""

    def words(reader: Reader) -> str | None:
        is_told = reader.seat is None or seats >> reader.seat & 1
        verb = "is" if len(pieces) == 1 else "are"
        return f"{_listed(reader, pieces)} {verb} revealed" if is_told else None

    _note(state, "piece", words)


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
    def words(reader: Reader) -> str | None:
        if not sees_var(reader, var, holder):
            return None
        name = (f"{reader.text(holder)}'s " if holder else "") + var.name.replace("_", " ")
        if isinstance(old, dict):
            new_entries = [(key, value) for key, value in new.items() if old.get(key) != value]
            if new_entries and len(new) >= len(old):
                return f"{name}: {reader.text(dict(new_entries))}"
        was = f" (was {reader.text(old)})" if type(old) is int else ""
        return f"{name}: {reader.text(new)}{was}"

    if old != new:
        _note(state, "value", words)
