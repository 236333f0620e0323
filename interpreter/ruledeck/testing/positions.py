"""A game's pieces and variables as one comparable value, in which no piece has an identity.

A piece is known by its design and its place. So two copies that trade places change nothing, and
nor does a piece that is destroyed and made again.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ruledeck.engine.layout import Shape
from ruledeck.engine.values import Design, Heap, Map, Piece, Zone, zones_of

if TYPE_CHECKING:
    from ruledeck.engine.program import Program


def top_zones(program: Program) -> list[Zone]:
    """The zones of the game and of its players."""
    return zones_of((*program.zones, *(zone for p in program.players for zone in p.zones)))


class Position:
    """`key` is equal for equal positions. `plain` gives any other value in the same terms."""

    def __init__(self, program: Program, heap: Heap) -> None:
        self._heap, self._numbers = heap, dict[Piece, int]()
        zones, sizes, layout = top_zones(program), [], program.layout
        for zone in zones:  # it grows by the zones of the pieces met
            sizes.append(len(heap[zone.at]))
            for piece in heap[zone.at]:
                self._numbers[piece] = len(self._numbers)
                if piece.zones:
                    zones += zones_of(piece.zones)
        self.key = (
            tuple(sizes),
            self._vars(layout.game, 0),
            *[self._vars(layout.player, player.at) for player in program.players],
            *[(self.plain(p.design), self._vars(p.design.shape, p.at)) for p in self._numbers],
        )

    def _vars(self, shape: Shape, at: int) -> tuple[Any, ...]:
        return tuple([self.plain(self._heap[at + shape.offsets[var]]) for var in shape.vars])

    def plain(self, value: Any) -> Any:
        sort = type(value)
        if sort is Design:
            return value if value.card else (value.shape, value.name, self.plain(value.printed))
        if sort is Piece:
            return Piece, self._numbers.get(value, value.design.name)
        if sort is Zone:
            return value.declared, value.key, self.plain(value.holder)
        if sort is Map:
            return Map, self.plain(tuple(value.items()))
        return tuple([self.plain(item) for item in value]) if isinstance(value, tuple) else value
