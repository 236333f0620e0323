"""What a spectator sees: only what every player is shown, and nothing in anyone's hand.

It is worked out from the seats' own views and events, so it holds nothing that one of them lacks.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from attrs import evolve

from ruledeck.engine.knowledge.views import PanelView, PieceView, PlayerView, View, ZoneView
from ruledeck.engine.runtime import events
from ruledeck.engine.runtime.events import GameEvent, Log, SeenPiece, Word
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis.usage import own_nodes

T = TypeVar("T")


def _agree(values: Sequence[object]) -> bool:
    return all(value == values[0] for value in values)


def _in_all(collections: Sequence[Sequence[T]]) -> tuple[T, ...]:
    return tuple(item for item in collections[0] if all(item in each for each in collections))


def public_view(views: Sequence[View], panels: Sequence[model.Panel]) -> View:
    """`views` has each seat's."""
    players = zip(*(view.players for view in views), strict=True)
    shown = zip(panels, *(view.panels for view in views), strict=True)
    return evolve(
        views[0],
        seat=None,
        prompt="",
        phases=_in_all([view.phases for view in views]),
        vars=_in_all([view.vars for view in views]),
        zones=_zones([view.zones for view in views]),
        players=tuple(map(_player, players)),
        panels=tuple(_panel(declared, each) for declared, *each in shown),
    )


def _player(views: Sequence[PlayerView]) -> PlayerView:
    variables = _in_all([view.vars for view in views])
    return PlayerView(views[0].name, variables, _zones([view.zones for view in views]))


def _zones(by_seat: Sequence[Sequence[ZoneView]]) -> tuple[ZoneView, ...]:
    named = [{(zone.name, zone.key): zone for zone in zones} for zones in by_seat]
    found = []
    for key in _in_all([list(zones) for zones in named]):
        zone = named[0][key]
        pieces = zip(*(zones[key].pieces for zones in named), strict=True)
        is_private = zone.visibility == "private"
        found.append(evolve(zone, pieces=tuple(_piece(each, is_private) for each in pieces)))
    return tuple(found)


def _piece(views: Sequence[PieceView], is_private: bool) -> PieceView:
    if is_private:
        return PieceView(None, None, "", (), ())
    variables = _in_all([view.vars for view in views])
    zones = _zones([view.zones for view in views])
    if not _agree([view.name for view in views]):
        return PieceView(None, None, "", variables, zones)
    caption = views[0].caption if _agree([view.caption for view in views]) else ""
    return evolve(views[0], caption=caption, vars=variables, zones=zones)


def _panel(declared: model.Panel, views: Sequence[PanelView]) -> PanelView:
    """Of a panel that reads `viewer`, only a grid's coordinates are kept.

    The lines that its viewers share would tell each of them what the others hold.
    """
    first = views[0]
    is_personal = any(isinstance(n, ir.Local) and n.slot == 0 for n in own_nodes(declared))
    if not is_personal and _agree(views):
        return first
    blanks = [
        view.rows[:1] + tuple(row[:1] + ("",) * len(row[1:]) for row in view.rows[1:])
        for view in views
    ]
    return evolve(first, rows=blanks[0] if first.is_grid and _agree(blanks) else ())


def public_events(log: Log | None, since: Log | None = None) -> list[GameEvent]:
    by_seat = (entry.by_seat[:-1] for entry in events.entries(log, since))
    return [event for seen in by_seat if (event := _event(seen))]


def _event(by_seat: Sequence[GameEvent | None]) -> GameEvent | None:
    answers = {seat: e for seat, e in enumerate(by_seat) if isinstance(e, events.Answered)}
    if answers and len(by_seat) > 1:
        return _answer(answers)
    first = by_seat[0]
    if None in by_seat or _agree(by_seat):
        return None if None in by_seat else first
    match first:
        case events.Moved() | events.Revealed():
            alike = [event for event in by_seat if isinstance(event, type(first))]
            if not _agree([_zones_named(event) for event in alike]):
                return None
            pieces = tuple(map(_seen_piece, zip(*(event.pieces for event in alike), strict=True)))
            # Only those who did not see a piece picked are told which word of the answer it was.
            picks = max((event.picks for event in alike), key=len)
            return evolve(first, pieces=pieces, picks=picks)
        case events.Rolled():
            return evolve(first, face=None)
    return None


def _zones_named(event: events.Moved | events.Revealed) -> object:
    return (event.source, event.destination) if isinstance(event, events.Moved) else event.zone


def _seen_piece(by_seat: Sequence[SeenPiece]) -> SeenPiece:
    variables = _in_all([piece.vars for piece in by_seat])
    if _agree([piece.name for piece in by_seat]):
        return evolve(by_seat[0], vars=variables)
    return SeenPiece(None, None, variables)


def _answer(by_seat: dict[int, events.Answered]) -> events.Answered | None:
    """The words that all the others overheard, and that the player used too."""
    overheard = [answer for seat, answer in by_seat.items() if seat != answer.seat]
    if not overheard:
        return None
    first = overheard[0]
    if not first.words:
        return first
    own = by_seat.get(first.seat)
    own_text = str(own.words[0]) if own and own.words else None
    words = zip(*(answer.words or () for answer in overheard), strict=True)
    return evolve(first, words=tuple(_word(each, own_text) for each in words))


def _word(by_seat: Sequence[Word], own_text: str | None) -> Word:
    first = by_seat[0]
    lists = [word for word in by_seat if isinstance(word, tuple)]
    if lists:
        return tuple(_word(each, own_text) for each in zip(*lists, strict=True))
    is_used = own_text is None or (isinstance(first, str) and first in own_text)
    return first if is_used and _agree(by_seat) else None
