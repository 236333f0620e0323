"""A view's zones as rows, piles and fans of cards, with an id for each thing that can be clicked.

An id is only a place in the drawing, such as the third card of the second zone. It does not follow
a piece from one position to the next, so it can tell a viewer nothing that the view does not.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from attrs import evolve, frozen

from ruledeck.engine import Piece, PieceView, VarView, Zone, ZoneView, zones_of
from ruledeck.session import BLANK_VALUES, is_named_as_pile
from ruledeck.ui.web.drawing.faces import Face, styled
from ruledeck.ui.web.drawing.sight import Sight

_MOST_IN_A_ROW = 6  # different cards, beyond which those that are not in play form a pile
_MOST_IN_A_SHARED_ROW = 12  # a market grows with the number of players
_MOST_IN_A_FAN = 20

Arrangement = Literal["row", "pile", "fan"]


@frozen
class Held:
    """The pieces in one zone of another piece."""

    title: str
    is_quiet: bool
    pieces: tuple[Card, ...]


@frozen
class Card:
    """One piece, or a run of `copies` that look alike. An unknown one has no name and no face."""

    id: str
    name: str | None
    face: Face | None
    caption: str
    marks: tuple[str, ...]
    held: tuple[Held, ...]
    copies: int = 1


@frozen
class ShownZone:
    """`pieces` runs from the bottom up."""

    id: str
    title: str
    layout: Arrangement
    size: int
    pieces: tuple[Card, ...]
    is_hand: bool


class Seen(NamedTuple):
    """A piece with what the viewer knows of it."""

    piece: Piece
    view: PieceView


class ZoneDrawer:
    """`ids` maps each piece and zone drawn to its id. `named` holds those that some move names."""

    def __init__(self, sight: Sight, named: Container[Piece]) -> None:
        self.sight = sight
        self.named = named
        self.ids: dict[Piece | Zone, str] = {}

    def paired(
        self, zones: Iterable[Zone], views: Sequence[ZoneView]
    ) -> Iterator[tuple[Zone, ZoneView]]:
        """Each zone that is in the view, with its view. Both are in the order declared."""
        inspector = self.sight.inspector
        remaining = iter(zones)
        for view in views:
            for zone in remaining:
                is_same_size = len(inspector.contents(zone)) == len(view.pieces)
                if zone.declared.name == view.name and is_same_size:
                    yield zone, view
                    break

    def seen(self, zone: Zone, view: ZoneView) -> list[Seen]:
        return list(map(Seen, self.sight.inspector.contents(zone), view.pieces))

    def zone(self, id: str, zone: Zone, view: ZoneView, pieces: list[Seen]) -> ShownZone:
        self.ids[zone] = id
        is_hand = view.visibility == "private" and view.key is None
        if is_hand:
            pieces = sorted(pieces, key=lambda seen: (seen.view.name is None, seen.view.order))
        cards = self.cards(id, pieces)
        is_market = zone.holder is None and len({card.name for card in cards}) == len(cards)
        most = _MOST_IN_A_SHARED_ROW if is_market else _MOST_IN_A_ROW
        layout = _arrangement(view, cards, most)
        return ShownZone(id, view.title, layout, len(pieces), cards, is_hand)

    def cards(self, id: str, pieces: Sequence[Seen], within: str = "") -> tuple[Card, ...]:
        """Pieces that lie `within` another thing, such as a square, are clicked as that thing."""
        cards = []
        for number, (_, alike) in enumerate(groupby(pieces, self._look)):
            run = list(alike)
            own_id = within or f"{id}.{number}"
            card, *_ = [self._card(own_id, seen) for seen in run]
            cards.append(evolve(card, copies=len(run)))
        return tuple(cards)

    def _look(self, seen: Seen) -> object:
        """Equal for pieces that can share a stack. An unknown one that can be picked lies alone."""
        if seen.view.name is None:
            return seen.piece if seen.piece in self.named else seen.view
        return seen.view, seen.piece.design

    def _card(self, id: str, seen: Seen) -> Card:
        piece, view = seen
        self.ids[piece] = id
        face = None
        if view.name is not None:
            printed = self.sight.face(piece.design)
            if piece.design.card is None:  # it has no printed name
                printed = evolve(printed, name=view.name)
            face = styled(printed, piece.design, self.sight.state.game.rules)
        held = tuple(
            Held(inner.title, inner.quiet, self.cards(id, self.seen(zone, inner), within=id))
            for zone, inner in self.paired(zones_of(piece.zones), view.zones)
            if inner.pieces
        )
        marks = tuple(_mark(var) for var in view.vars if not (var.quiet or var.is_initial))
        name = (view.name or face.name) if face else None
        return Card(id, name, face, view.caption, marks, held)


def _arrangement(view: ZoneView, cards: Sequence[Card], most_in_a_row: int) -> Arrangement:
    is_held = view.visibility in ("private", "outward")
    if is_named_as_pile(view) and not is_held:
        return "pile"
    if any(map(_is_in_play, cards)) or (is_held and any(card.face for card in cards)):
        return "row"
    if is_held and view.key is None and len(view.pieces) <= _MOST_IN_A_FAN:
        return "fan"
    is_few = len(cards) <= most_in_a_row and all(card.face for card in cards)
    return "row" if is_few else "pile"


def _is_in_play(card: Card) -> bool:
    """A piece that bears marks or other pieces is not lying in a pile."""
    return bool(card.marks or card.held)


def _mark(var: VarView) -> str:
    name = var.name.replace("_", " ")
    return name if var.value == "true" else f"{name} {var.value}"


def is_worth_showing(var: VarView) -> bool:
    return not (var.quiet or (var.is_initial and var.value in BLANK_VALUES))
