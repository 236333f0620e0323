"""Makes a sighting into a finding: shrunk, told in words, and ready to be written as a test."""

from __future__ import annotations

import math
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import frozen

from ruledeck.engine.game import Game
from ruledeck.engine.state import TIME_OUT, State
from ruledeck.fuzz import chance_lines, values
from ruledeck.fuzz.batches import Sighting
from ruledeck.fuzz.causes import Check, Failure, Kind
from ruledeck.fuzz.examples import Example, Start, Trial, new_state
from ruledeck.fuzz.setups import Bench, bench_for
from ruledeck.fuzz.shrinker import Shrinker
from ruledeck.source import Span

_LOOP_LINES = 9


@frozen
class Finding:
    """One cause of failure, with the simplest game found that shows it.

    `cause` is the same for the same fault under any seed, and with or without a variant that leaves
    the rule alone. `options` are all those that were set. `turns` are the seats' names and moves.
    """

    kind: Kind
    cause: str
    message: str
    span: Span | None
    values: tuple[tuple[str, str], ...]
    stack: tuple[tuple[str, Span], ...]
    seats: tuple[str, ...]
    options: dict[str, str]
    seed: int
    chance: tuple[Any, ...]
    turns: tuple[tuple[str, str], ...]
    story: tuple[str, ...]
    check: Check
    count: int  # how often the hunt met it
    shrunk_from: int  # moves
    test_file: Path | None = None

    @property
    def moves(self) -> list[str]:
        return [text for _, text in self.turns]

    @property
    def players(self) -> int:
        return len(self.seats)


@frozen
class Case:
    """A sighting to work on. `counts` are the player counts that it may shrink to."""

    hunt: str
    sighting: Sighting
    counts: tuple[int, ...]
    effort: int
    seconds: float = math.inf


def investigate(game: Game, case: Case) -> Finding:
    bench, sighting = bench_for(game, case.hunt), case.sighting
    failure, trail = sighting.failure, sighting.trail
    start, indexes = Start(trail.setup, trail.seed), trail.indexes
    if case.effort and failure.check != "engine" and (best := _shrunk(bench, case, start)):
        failure, start, indexes = best.failure, best.start, best.indexes
    bench.recorder.reset()
    bench.recorder.is_hasty = failure.kind == "loop"
    state, turns, story = _retold(bench, start, indexes)
    bench.recorder.is_hasty = False
    shown = failure.values
    if state and state.failure and failure.kind != "loop" and not shown:
        shown = tuple(values.behind(state, state.failure))
    configured = start.setup.of(game)
    return Finding(
        failure.kind,
        failure.cause,
        failure.message,
        failure.span,
        shown,
        failure.stack,
        configured.seats,
        configured.options,
        start.seed,
        start.chance,
        tuple(turns),
        tuple(story),
        failure.check,
        sighting.count,
        len(trail.indexes),
    )


def _shrunk(bench: Bench, case: Case, start: Start) -> Example | None:
    failure, indexes = case.sighting.failure, case.sighting.trail.indexes
    trial = _trial(bench, failure, start, indexes)
    bench.recorder.is_hasty = failure.is_slow
    try:
        first = trial.example(start, indexes)
        if first is None:
            return None
        trial.deadline = time.monotonic() + case.seconds
        best = Shrinker(trial, first, case.counts, case.effort).run()
        trial.deadline = time.monotonic() + case.seconds / 3
        written = chance_lines.spelt_out(trial, best, case.effort / 3) or first
    finally:
        bench.recorder.is_hasty = False
    return trial.example(written.start, written.indexes) if failure.is_slow else written


def _trial(bench: Bench, failure: Failure, start: Start, indexes: tuple[int, ...]) -> Trial:
    trial = Trial(bench, failure)
    if failure.check == "leak":
        state = bench.game(start.setup).start(start.seed)
        for index in indexes:
            state.apply_index(index)
        trial.expect_leak_at(state)
    return trial


def _story(state: State) -> list[str]:
    """The log, as one who sees everything reads it. Of a loop it tells only the beginning."""
    events = state.log(None)
    story = [event.text for event in events]
    moves = [at for at, event in enumerate(events) if event.kind in ("move", "decline")]
    end = max(moves, default=-1) + 1 + _LOOP_LINES
    is_loop = state.failure is not None and state.failure.kind == "loop"
    return [*story[:end], "and so on, without end"] if is_loop and len(story) > end else story


def _retold(
    bench: Bench, start: Start, indexes: tuple[int, ...], log: bool = True
) -> tuple[State | None, list[tuple[str, str]], list[str]]:
    """The game as it stops, its moves and its story."""
    state, turns = None, []
    with suppress(Exception):  # the failure itself, which may be one of Ruledeck's own
        state = new_state(bench, start, log)
        state.begin()
        for index in indexes:
            text = TIME_OUT if index < 0 else " ".join(state.menu().words[index])
            turns.append((state.game.seats[state.player], text))
            state.apply_index(index)
    if log and len(turns) < len(indexes):  # the log failed first, for a cause of its own
        return _retold(bench, start, indexes, log=False)
    if log and state:
        return state, turns, _story(state)
    return state, turns, [f"{seat}: {text}" for seat, text in turns]
