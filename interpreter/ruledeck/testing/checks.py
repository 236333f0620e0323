"""The checks that both a test and the fuzzer make of a paused game. Each raises a RuleError."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from ruledeck.engine.failures import reading
from ruledeck.engine.state import State
from ruledeck.engine.values import PIECES, Piece, is_move, zones_of
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.testing import leaks, repeats
from ruledeck.testing.positions import top_zones


def expect_no_leak(state: State) -> None:
    for seat in range(state.game.players):
        for leak in leaks.leaks(state, seat):
            error = RuleError(leak.message, leak.span)
            error.values = list(leak.values)
            raise error


def expect_no_repeat(state: State, last_lap: repeats.Repeat | None = None) -> None:
    """`last_lap` is one that the moves just made have closed. Others are looked for ahead."""
    repeat = last_lap if last_lap and last_lap.is_endless(state) else repeats.search(state)
    if repeat:
        raise RuleError(repeat.message, repeat.culprit[1])


def hint(state: State, name: str) -> Callable[..., Any] | None:
    """A def by which the rules advise the tools, unless they leave it as it is."""
    definition = state.program.rules.prelude[name]
    assert isinstance(definition, model.Def)
    return state.program.defs[definition] if definition.hooks else None


def show_everything(state: State, seats: Iterable[int] | None = None) -> None:
    """Runs the rules that play alone never does: panels, captions, prompts, names and hints."""
    for seat in range(state.game.players) if seats is None else seats:
        state.view(seat)
    if state.question is None:
        return
    _ = state.prompt, state.menu().words
    program, heap = state.program, state.heap
    interest, appeal, standing = (hint(state, name) for name in ("interest", "appeal", "standing"))
    for answer in state.options:
        with reading(program, heap):
            if interest and is_move(answer):
                interest(heap, answer)
            elif appeal and type(answer) is Piece:
                appeal(heap, program.players[state.player], answer)
    for player in program.players:
        with reading(program, heap):
            if standing:
                standing(heap, player)


def count_pieces(state: State) -> None:
    """Every piece that exists is in exactly one zone, the one that it says it is in."""
    heap, zones, met = state.heap, top_zones(state.program), Counter[Piece]()
    faults = []
    for zone in zones:  # it grows by the zones of the pieces met
        for piece in heap[zone.at]:
            met[piece] += 1
            if met[piece] > 1 or heap[piece.at] is not zone:
                faults.append(f"{piece.design.name} is in two places")
            elif piece.zones:
                zones += zones_of(piece.zones)
    faults += [f"{piece.design.name} is lost" for piece in heap[PIECES] if piece not in met]
    if faults:
        raise RuleError(f"every piece should be in one zone, but {faults[0]}", None, "invariant")
