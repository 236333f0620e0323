"""The checks that both a test and the fuzzer make of a paused game. Each raises a RuleError."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from ruledeck.engine import Inspector, State
from ruledeck.errors import RuleError
from ruledeck.testing import leaks, repeats


def expect_no_leak(state: State) -> None:
    for seat in range(state.game.players):
        expect_no_leak_to(state, seat, range(leaks.DEALS))


def expect_no_leak_to(state: State, seat: int, deals: Iterable[int]) -> None:
    for leak in leaks.leaks(state, seat, deals):
        error = RuleError(leak.message, leak.span)
        error.values = list(leak.values)
        raise error


def expect_no_repeat(state: State, last_lap: repeats.Repeat | None = None) -> None:
    """`last_lap` is one that the moves just made have closed. Others are looked for ahead."""
    repeat = last_lap if last_lap and last_lap.is_endless(state) else repeats.search(state)
    if repeat:
        raise RuleError(repeat.message, repeat.culprit[1])


def show_everything(state: State, seats: Iterable[int] | None = None) -> None:
    """Runs the rules that play alone never does: panels, captions, prompts, names and hints."""
    for seat in range(state.game.players) if seats is None else seats:
        state.view(seat)
    if not state.move_count:
        return
    inspector = Inspector(state)
    _ = state.prompt, inspector.answer_text(0)
    hints = inspector.hints()
    hints.interests(state, range(state.move_count))
    hints.standings(state)


def count_pieces(state: State) -> None:
    """Every piece that exists is in exactly one zone, the one that it says it is in."""
    inspector = Inspector(state)
    found = [(piece, zone) for zone in inspector.zones() for piece in inspector.contents(zone)]
    times = Counter(piece for piece, _ in found)
    faults = [
        f"{piece.design.name} is in two places"
        for piece, zone in found
        if times[piece] > 1 or inspector.zone_of(piece) is not zone
    ]
    faults += [f"{piece.design.name} is lost" for piece in inspector.pieces() if piece not in times]
    if faults:
        raise RuleError(f"every piece should be in one zone, but {faults[0]}", None, "invariant")
