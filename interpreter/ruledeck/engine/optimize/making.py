"""Makes a piece in the usual case, and leaves the others to `runtime/pieces.py`.

A piece never changes, so one that an earlier game made at the same address serves again.
"""

from __future__ import annotations

from operator import attrgetter

from ruledeck.engine.compile import effects
from ruledeck.engine.runtime.layout import Shape
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.pieces import add_hooks, hooks_in
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import HAS_COPIES, PIECES, STEPS, Design, Piece, Zone
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Items

_DESIGN = attrgetter("design")
_MOST_KEPT = 5000  # pieces
_SMALL_HEAP = 10_000  # slots, which hold far fewer pieces than the limit
_LISTED_IN_A_STEP = 32  # fewer than on the walk, so that no less is charged


def _first_slots(shape: Shape) -> Items | None:
    """A new piece's variables and zones; None if any rule must run to fill them."""
    slots = []
    for place in shape.offsets:
        if isinstance(place, model.Var) and isinstance(place.initial, ir.Const):
            slots.append(place.initial.value)
        elif isinstance(place, model.Zone) and not (place.keys or place.initial):
            slots.append(())
        else:
            return None
    return tuple(slots)


class Maker:
    def __init__(self, program: Program) -> None:
        self._slots = {shape: _first_slots(shape) for shape in program.layout.kinds.values()}
        self._pieces: dict[tuple[int, Design], Piece] = {}

    def create(self, machine: Machine, design: Design, zone: Zone) -> Piece:
        heap = machine.heap
        piece = self._pieces.get((len(heap), design))
        is_plain = zone.sight is not None and not zone.is_nested and zone.kind in design.kinds
        if not (piece and is_plain):
            return self._create_afresh(machine, design, zone)
        heap[STEPS] -= 2 + len(heap[PIECES]) // _LISTED_IN_A_STEP
        heap += (zone, zone.sight, zone)  # LOCATION, KNOWN and SHUFFLED_IN
        heap += self._slots[design.shape] or ()
        if design.permanent_hooks or design.zone_hooks:
            add_hooks(heap, piece, hooks_in(design, zone))
        if not heap[HAS_COPIES]:
            heap[HAS_COPIES] = design in map(_DESIGN, heap[PIECES])
        heap[zone.at] += (piece,)
        for address in design.shape.lists:
            heap[address] += (piece,)
        return piece

    def _create_afresh(self, machine: Machine, design: Design, zone: Zone) -> Piece:
        piece: Piece = effects.EFFECTS["create"](machine, design, zone)
        if self._slots[design.shape] is not None and piece.at < _SMALL_HEAP:
            if len(self._pieces) >= _MOST_KEPT:
                self._pieces.clear()
            self._pieces[piece.at, design] = piece
        return piece
