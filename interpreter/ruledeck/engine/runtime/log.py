"""What happened, for each seat. It is noted when it happens, by what the seat knew then."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Literal

from ruledeck.engine.runtime.events import (
    Answered,
    Counted,
    Event,
    EventKind,
    Moved,
    Note,
    Shuffled,
    is_plural,
    listed,
    opened,
)
from ruledeck.engine.runtime.formatter import Formatter, chosen_arguments
from ruledeck.engine.runtime.values import (
    Piece,
    Player,
    Skip,
    Zone,
    is_move,
    owner_of,
    seats_seeing,
)
from ruledeck.ir import model
from ruledeck.ir.operations import Value
from ruledeck.ir.types import Member

if TYPE_CHECKING:
    from ruledeck.engine.runtime.machine import Machine

_MOST_NOTES = 1000  # between two choices, so that an endless loop does not fill the memory


def _and_so_on(_: Formatter) -> Note:
    return Event("say", "Much more happens than can be told")


def _note(machine: Machine, note: Callable[[Formatter], Note | None]) -> None:
    machine.events_since_choice += 1
    if machine.events_since_choice > _MOST_NOTES:
        return
    if machine.events_since_choice == _MOST_NOTES:
        note = _and_so_on
    seats = (*range(len(machine.program.players)), None)
    notes = tuple(
        note(Formatter(machine.program, machine.heap, seat, vague=True)) for seat in seats
    )
    machine.events = (machine.events or (), notes)


def said(
    machine: Machine, kind: EventKind, text: Value, viewers: Iterable[Player] | None = None
) -> None:
    seats = None if viewers is None else {None, *(player.seat for player in viewers)}
    _note(
        machine, lambda r: Event(kind, r.text(text)) if seats is None or r.seat in seats else None
    )


def phase_title(formatter: Formatter, phase: model.Routine, arguments: Sequence[Value]) -> str:
    shown = ", ".join(map(formatter.argument, arguments[: len(phase.parameters)]))
    return phase.name.replace("_", " ") + (f" ({shown})" if shown else "")


def entered(machine: Machine, phase: model.Routine, arguments: Sequence[Value]) -> None:
    _note(machine, lambda formatter: Event("phase", phase_title(formatter, phase, arguments)))


def answered(machine: Machine, player: Player, answer: Value, own_text: str, secret: bool) -> None:
    kind: Literal["action", "decline", "choice", "skip"] = "choice"
    if is_move(answer):
        is_decline = machine.program.rules.prelude["Decline"] in answer[0].tags
        kind = "decline" if is_decline else "action"
    elif type(answer) is Skip:
        kind = "skip"
    prompt = "" if is_move(answer) else machine.prompt

    def note(formatter: Formatter) -> Note:
        if formatter.seat in (None, player.seat):
            return Answered(player.name, kind, (own_text,), prompt)
        if secret:
            return Event("choice", f"{player.name} chooses in secret")
        parts = [answer[0].name, *chosen_arguments(answer)] if is_move(answer) else [answer]
        return Answered(player.name, kind, tuple(_overheard(formatter, part) for part in parts))

    _note(machine, note)


def _overheard(formatter: Formatter, value: Value) -> Value:
    """An onlooker cannot tell which card of a private hand was picked, even if they know some."""
    if type(value) is tuple and not is_move(value):
        return tuple(_overheard(formatter, item) for item in value)
    if type(value) is Piece:
        zone, bit = formatter.heap[value.at], 1 << (formatter.seat or 0)
        is_masked = (
            zone and zone.level == "private" and not seats_seeing(formatter.heap, zone) & bit
        )
        if is_masked or not formatter.knows(value):
            return value
    return formatter.argument(value)


def _names(formatter: Formatter, pieces: Sequence[Piece]) -> tuple[str | None, ...]:
    return tuple(formatter.name(piece) if formatter.knows(piece) else None for piece in pieces)


def zone_name(formatter: Formatter, zone: Zone) -> str:
    """`hand`, `stack 2`, `Black deck`."""
    name = zone.declared.name.replace("_", " ")
    if not zone.declared.keys:
        return name
    key = formatter.text(zone.key)
    if type(zone.key) is Player:
        return f"{name} for {key}" if zone.holder else f"{key}'s {name}"
    return f"{key} {name}" if isinstance(zone.key, Member | str) else f"{name} {key}"


def zone_title(formatter: Formatter, zone: Zone) -> str:
    """`B's hand`, `the deck`, `cell e4`."""
    name = zone_name(formatter, zone)
    if zone.holder:
        return f"{formatter.text(zone.holder)}'s {name}"
    return name if zone.declared.keys and not isinstance(zone.key, Member | str) else f"the {name}"


def moved(machine: Machine, pieces: Sequence[Piece], sources: Sequence[Zone], zone: Zone) -> None:
    for source, pairs in groupby(zip(sources, pieces, strict=True), lambda pair: pair[0]):
        _moved(machine, tuple(piece for _, piece in pairs), source, zone)


def _moved(machine: Machine, pieces: tuple[Piece, ...], source: Zone, zone: Zone) -> None:
    def note(formatter: Formatter) -> Note:
        origin, destination = (
            "" if each.declared.quiet else zone_title(formatter, each) for each in (source, zone)
        )
        if source is zone:
            origin, destination = "", destination and f"another place in {destination}"
        return Moved(pieces, _names(formatter, pieces), origin, destination)

    _note(machine, note)


def created(machine: Machine, piece: Piece, zone: Zone) -> None:
    def note(formatter: Formatter) -> Note:
        name = formatter.text(piece) or f"a new {piece.design.shape.kind}"
        return Event("piece", opened(f"{name} appears in {zone_title(formatter, zone)}"))

    if not zone.declared.quiet:
        _note(machine, note)


def destroyed(machine: Machine, piece: Piece) -> None:
    def note(formatter: Formatter) -> Note:
        name = formatter.text(piece) or f"the {piece.design.shape.kind}"
        return Event("piece", opened(f"{name} is gone from {zone_title(formatter, zone)}"))

    zone = machine.heap[piece.at]
    if zone and not zone.declared.quiet:
        _note(machine, note)


def shuffled(machine: Machine, zone: Zone) -> None:
    _note(
        machine,
        lambda formatter: Shuffled(() if zone.declared.quiet else (zone_title(formatter, zone),)),
    )


def revealed(machine: Machine, pieces: Sequence[Piece], seats: int) -> None:
    """Call it once they are known; `seats` are those to whom any of them is news."""
    if len(pieces) == 1:
        _note(machine, lambda formatter: Moved(tuple(pieces), _names(formatter, pieces)))
    for zone, group in groupby(pieces, lambda piece: machine.heap[piece.at]):
        if zone and not zone.declared.quiet:
            _revealed(machine, list(group), zone, seats)


def _revealed(machine: Machine, pieces: Sequence[Piece], zone: Zone, seats: int) -> None:
    viewers = [player.name for player in machine.program.players if player.bit & seats]
    to = "" if seats == machine.program.everyone else f" to {listed(viewers)}"

    def note(formatter: Formatter) -> Note | None:
        if formatter.seat is not None and not seats >> formatter.seat & 1:
            return None
        names, verb = listed(_names(formatter, pieces)), "is" if len(pieces) == 1 else "are"
        return Event("piece", f"{names}, in {zone_title(formatter, zone)}, {verb} revealed{to}")

    _note(machine, note)


def sees_var(formatter: Formatter, var: model.Var, holder: Player | Piece | None) -> bool:
    level = formatter.program.levels[var]
    if formatter.seat is None or level == "public":
        return True
    if level is None:
        return type(holder) is Piece and formatter.knows(holder)
    owner = owner_of(formatter.heap, formatter.heap[holder.at]) if type(holder) is Piece else holder
    return level == "private" and type(owner) is Player and owner.seat == formatter.seat


def changed(
    machine: Machine, var: model.Var, holder: Player | Piece | None, old: Value, new: Value
) -> None:
    name = var.name.replace("_", " ")

    def note(formatter: Formatter) -> Note | None:
        if not sees_var(formatter, var, holder):
            return None
        subject = f"{formatter.text(holder)}'s {name}" if holder else f"the {name}"
        if type(old) is int and type(new) is int:
            return Counted(subject, old, new)
        if type(new) is bool and holder:
            text = f"{formatter.text(holder)} is {'now' if new else 'no longer'} marked {name}"
        elif type(new) is bool:
            text = f'the game is {"now" if new else "no longer"} marked "{name}"'
        else:
            verb = "are" if is_plural(name) else "is"
            text = f"{subject} {verb} now {_news(formatter, old, new)}"
        return Event("value", opened(text))

    if old != new:
        _note(machine, note)


def _news(formatter: Formatter, old: Value, new: Value) -> str:
    """Of a map, only the entries that have changed."""
    if isinstance(old, dict) and isinstance(new, dict) and len(new) >= len(old):
        entries = [(key, value) for key, value in new.items() if old.get(key) != value]
        if entries:
            return listed([f"{formatter.text(v)} for {formatter.text(k)}" for k, v in entries])
    return formatter.text(new)
