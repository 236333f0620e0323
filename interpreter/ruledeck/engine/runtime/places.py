"""The one way to list a game's variables and zones."""

from __future__ import annotations

from collections.abc import Container, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ruledeck.engine.runtime.layout import Shape
from ruledeck.engine.runtime.values import PIECES, Heap, Piece, Player, Zone, Zones, zones_of
from ruledeck.ir import model

if TYPE_CHECKING:
    from ruledeck.engine.runtime.program import Program

_HOLDERS_CACHED = 4096


class Holder(NamedTuple):
    """Whatever has variables and zones. `owner` is None for the game itself."""

    owner: Player | Piece | None
    shape: Shape
    at: int
    indexed_zones: Zones

    @staticmethod
    @lru_cache(maxsize=_HOLDERS_CACHED)
    def of(piece: Piece) -> Holder:
        return Holder(piece, piece.design.shape, piece.at, piece.zones)

    @property
    def variables(self) -> list[tuple[model.Var, int]]:
        """Each with its address in the heap."""
        return [(var, self.at + self.shape.offsets[var]) for var in self.shape.vars]

    @property
    def zones(self) -> list[Zone]:
        return zones_of(self.indexed_zones)


def top_holders(program: Program) -> list[Holder]:
    """The game, and then each player."""
    layout = program.layout
    players = [Holder(player, layout.player, player.at, player.zones) for player in program.players]
    return [Holder(None, layout.game, 0, program.zones), *players]


def top_zones(program: Program) -> list[Zone]:
    return [zone for holder in top_holders(program) for zone in holder.zones]


def holders(program: Program, heap: Heap) -> Iterator[Holder]:
    """The game, each player, and then each piece, oldest first."""
    yield from top_holders(program)
    yield from map(Holder.of, heap[PIECES])


def all_zones(program: Program, heap: Heap) -> list[Zone]:
    """Outermost first, in an order that follows from where pieces lie and not from their age."""
    zones = top_zones(program)
    for zone in zones:  # it grows by the zones of the pieces met
        for piece in heap[zone.at]:
            if piece.zones:
                zones += zones_of(piece.zones)
    return zones


def holders_by_place(
    program: Program, heap: Heap, within: Container[str] | None = None
) -> Iterator[Holder]:
    """Those that have places, with the pieces in the order of `all_zones`.

    With `within`, only the zones of those names are searched for pieces.
    """
    found = top_holders(program)
    for holder in found:  # it grows by the pieces met
        yield holder
        for zone in holder.zones if holder.indexed_zones else ():
            if within is None or zone.declared.name in within:
                found += [Holder.of(piece) for piece in heap[zone.at] if piece.design.shape.offsets]
