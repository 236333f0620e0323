"""The board of a failing game: the zone across which its pieces travel, and where they stand."""

from __future__ import annotations

import math
from functools import lru_cache
from itertools import pairwise

from ruledeck.engine import Inspector, Piece, is_move
from ruledeck.fuzz.shrinking import journeys
from ruledeck.fuzz.shrinking.choosers import arguments_of
from ruledeck.fuzz.shrinking.histories import History
from ruledeck.fuzz.shrinking.steps import Signature, signature

_DISTANCES_KEPT = 20_000


@lru_cache(maxsize=_DISTANCES_KEPT)
def straight_distance(one: Signature, other: Signature) -> float:
    """Unlike `journeys.distance`, it falls whenever any coordinate comes nearer."""
    if isinstance(one, tuple) and isinstance(other, tuple):
        return math.sqrt(sum(each * each for each in map(straight_distance, one, other)))
    return journeys.distance(one, other)


class Board:
    def __init__(self, inspector: Inspector, name: str) -> None:
        zones = [zone for zone in inspector.zones() if zone.declared.name == name]
        self._cells = {zone: signature(zone.key) for zone in zones}
        self._zones = {cell: zone for zone, cell in self._cells.items()}

    @classmethod
    def of(cls, history: History) -> Board | None:
        """The shared zone in which pieces most often changed cells, if a move named two cells."""
        names = [
            after.place.name
            for route in history.routes.values()
            for before, after in pairwise(route)
            if before.place.name == after.place.name and after.place.holder is None
        ]
        if not names:
            return None
        board = cls(Inspector(history.example.states[0]), max(names, key=names.count))
        moves = (arguments_of(step.signature) for step in history.example.steps)
        return board if any(len(board._zones.keys() & move) > 1 for move in moves) else None

    def cell_of(self, inspector: Inspector, piece: Piece) -> Signature | None:
        zone = inspector.zone_of(piece) if piece in inspector.pieces() else None
        return self._cells.get(zone) if zone else None

    def pieces(self, inspector: Inspector) -> dict[Piece, Signature]:
        """Each that is on the board, with its cell."""
        zones = self._cells.items()
        return {piece: cell for zone, cell in zones for piece in inspector.contents(zone)}

    def split(self, answer: object) -> tuple[list[Signature], list[Signature]]:
        """The cells in an answer's signature, and its other parts."""
        named = signature(answer)
        parts = named if is_move(answer) else (named,)
        cells = [part for part in parts if part in self._zones]
        return cells, [part for part in parts if part not in self._zones]

    def named(self, inspector: Inspector, answer: object) -> list[Piece]:
        """The pieces on the board that an answer names, themselves or as the top of a cell."""
        parts = answer if isinstance(answer, tuple) else (answer,)
        pieces = [part for part in parts if type(part) is Piece]
        found = [piece for piece in pieces if inspector.zone_of(piece) in self._cells]
        for cell in self.split(answer)[0]:
            found += inspector.contents(self._zones[cell])[-1:]
        return [*dict.fromkeys(found)]
