"""Variables that take their starting value again when a piece leaves a zone.

Each design lists what to do as its pieces leave each zone, so other pieces cost nothing.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ruledeck.engine.runtime.values import REFERRERS, Design, Heap, Piece, Player
from ruledeck.ir import model
from ruledeck.ir import types as t

if TYPE_CHECKING:
    from ruledeck.engine.runtime.program import Program


def attach(program: Program, design: Design) -> None:
    for var in program.resetting:
        if var.holder in design.kinds:
            for zone in var.resets_as_holder_leaves:
                design.on_leaving.setdefault(zone, []).append(partial(_reset, program, var))
        if t.present(var.type) in design.kinds:
            for zone in var.resets_as_value_leaves:
                design.on_leaving.setdefault(zone, []).append(partial(_lapse, program, var))
    if design.on_leaving:
        design.has_move_effects = True


def _address(program: Program, var: model.Var, holder: Player | Piece | None) -> int:
    return (holder.at if holder else 0) + program.layout.offsets[var]


def _reset(program: Program, var: model.Var, heap: Heap, holder: Player | Piece | None) -> None:
    heap[_address(program, var, holder)] = program.evaluator.initials[var](heap, holder)


def _lapse(program: Program, var: model.Var, heap: Heap, gone: Piece) -> None:
    """Resets the variable wherever it holds the piece that has left."""
    holders: list[Player | Piece | None] = [None]
    if var.holder == "player":
        holders = list(program.players)
    elif var.holder != "game":
        holders = [piece for piece in heap[REFERRERS] if var.holder in piece.design.kinds]
    for holder in holders:
        if heap[_address(program, var, holder)] is gone:
            _reset(program, var, heap, holder)
