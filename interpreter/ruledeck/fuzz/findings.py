"""Turns a failure into a finding: shrunk, described, and ready to be written as a test."""

from __future__ import annotations

import math
import time
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from ruledeck.engine import (
    Game,
    Harness,
    Inspector,
    State,
)
from ruledeck.errors import InternalError, RuledeckError
from ruledeck.fuzz.common.causes import Check, Failure, Kind
from ruledeck.fuzz.common.setups import Target, target_for
from ruledeck.fuzz.search.batches import FailureRecord
from ruledeck.fuzz.shrinking import chance_lines
from ruledeck.fuzz.shrinking.examples import Chance, Example, Reproducer, Start, new_state
from ruledeck.fuzz.shrinking.shrinker import Shrinker
from ruledeck.source import Span

_LOOP_LINES = 9  # of the story, after the last move
_CHANCE_EFFORT_DIVISOR = 3  # shortening the chance gets less effort than shrinking the moves


# The lines of a test that a finding goes on from: those before its chance, and those after.
Opening = tuple[list[str], list[str]]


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
    chance: Chance
    turns: tuple[tuple[str, str], ...]
    story: tuple[str, ...]
    check: Check
    count: int  # how often the run met it
    shrunk_from: int  # moves
    test_file: Path | None = None
    opening: Opening | None = None

    @property
    def moves(self) -> list[str]:
        return [text for _, text in self.turns]

    @property
    def players(self) -> int:
        return len(self.seats)


@frozen
class ShrinkTask:
    """A failure to shrink. `counts` are the player counts that it may shrink to."""

    run_id: str
    record: FailureRecord
    counts: tuple[int, ...]
    effort: int
    seconds: float = math.inf


def make_finding(game: Game, task: ShrinkTask) -> Finding:
    target, record = target_for(game, task.run_id), task.record
    failure, path = record.failure, record.path
    start, indexes = Start(path.setup, path.seed), path.indexes
    if task.effort and failure.check != "engine" and (best := _shrunk(target, task, start)):
        failure, start, indexes = best.failure, best.start, best.indexes
    target.recorder.reset()
    target.recorder.cuts_loops = failure.kind == "loop"
    state, turns, story = _replayed(target, start, indexes)
    target.recorder.cuts_loops = False
    shown = failure.values
    if state and failure.kind != "loop" and not shown:
        inspector = Inspector(state)
        if inspector.failure:
            shown = tuple(inspector.values_behind(inspector.failure))
    configured = start.setup.of(game)
    return Finding(
        kind=failure.kind,
        cause=failure.cause,
        message=failure.message,
        span=failure.span,
        values=shown,
        stack=failure.stack,
        seats=configured.seats,
        options=configured.options,
        seed=start.seed,
        chance=start.chance,
        turns=tuple(turns),
        story=tuple(story),
        check=failure.check,
        count=record.count,
        shrunk_from=len(path.indexes),
    )


def _shrunk(target: Target, task: ShrinkTask, start: Start) -> Example | None:
    failure, indexes = task.record.failure, task.record.path.indexes
    reproducer = _reproducer(target, failure, start, indexes)
    target.recorder.cuts_loops = failure.is_slow
    try:
        first = reproducer.example(start, indexes)
        if first is None:
            return None
        reproducer.deadline = time.monotonic() + task.seconds
        best = Shrinker(reproducer, first, task.counts, task.effort).run()
        reproducer.deadline = time.monotonic() + task.seconds / _CHANCE_EFFORT_DIVISOR
        written = (
            chance_lines.with_written_chance(reproducer, best, task.effort / _CHANCE_EFFORT_DIVISOR)
            or first
        )
    finally:
        target.recorder.cuts_loops = False
    return reproducer.example(written.start, written.indexes) if failure.is_slow else written


def _reproducer(
    target: Target, failure: Failure, start: Start, indexes: tuple[int, ...]
) -> Reproducer:
    reproducer = Reproducer(target, failure)
    if failure.check == "leak":
        state = target.game(start.setup).start(start.seed)
        Harness(state).replay(indexes)
        reproducer.expect_leak_at(state)
    return reproducer


def _story(state: State) -> list[str]:
    """The log with nothing hidden. Only the beginning of an endless loop is kept."""
    events = state.log(None)
    story = [event.text for event in events]
    moves = [at for at, event in enumerate(events) if event.kind in ("move", "decline")]
    end = max(moves, default=-1) + 1 + _LOOP_LINES
    failure = Inspector(state).failure
    is_loop = failure is not None and failure.kind == "loop"
    return [*story[:end], "and so on, without end"] if is_loop and len(story) > end else story


def _replayed(
    target: Target, start: Start, indexes: tuple[int, ...], log: bool = True
) -> tuple[State | None, list[tuple[str, str]], list[str]]:
    """The game as it stops, its moves and its story."""
    state = None
    moves: list[tuple[int, str]] = []
    with suppress(RuledeckError, InternalError):  # the failure itself
        state = new_state(target, start, log)
        Harness(state).begin()
        Harness(state).replay(indexes, moves)
    seats = target.rules.seats(start.setup.players)
    turns = [(seats[seat], text) for seat, text in moves]
    if log and len(turns) < len(indexes):  # the log failed first, for a cause of its own
        return _replayed(target, start, indexes, log=False)
    if log and state:
        return state, turns, _story(state)
    return state, turns, [f"{seat}: {text}" for seat, text in turns]
