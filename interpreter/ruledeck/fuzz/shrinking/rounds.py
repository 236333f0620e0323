"""Shrinks a failing game a round at a time, so that the caller can show progress and stop."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from attrs import evolve, frozen

from ruledeck.engine import Game, Harness
from ruledeck.errors import InternalError, RuleError
from ruledeck.fuzz.common.causes import Failure
from ruledeck.fuzz.common.guards import optional_step
from ruledeck.fuzz.common.setups import Target, target_for
from ruledeck.fuzz.search.records import FailureRecord
from ruledeck.fuzz.shrinking import chance_lines, tuning
from ruledeck.fuzz.shrinking.examples import Example, Start, new_state
from ruledeck.fuzz.shrinking.passes.state import ShrinkState
from ruledeck.fuzz.shrinking.reproducer import Reproducer
from ruledeck.fuzz.shrinking.shrinker import Shrinker


@frozen
class Case:
    """A failing game on its way to being a finding. `counts` are the player counts it may take.

    `effort` is the usual work for it, and `seconds` the most CPU time. With `stretch` above 1, it
    has that many times the work, in more rounds. `original` is the game as it was met, for use if
    the shrunk one does not stand up.
    """

    run_id: str
    failure: Failure
    start: Start
    indexes: tuple[int, ...]
    count: int
    counts: tuple[int, ...]
    effort: int
    seconds: float
    stretch: float = 1
    original: Case | None = None
    rounds: int = 0
    rounds_without_gain: int = 0
    fruitless: frozenset[str] = frozenset()  # the passes that gained nothing when last run
    work_done: float = 0
    work_without_gain: float = 0
    seconds_spent: float = 0

    @property
    def found_in(self) -> int:
        """Moves."""
        return len((self.original or self).indexes)

    @property
    def seconds_for_moves(self) -> float:
        """The rest of its time is kept for `finish`."""
        return self.seconds * tuning.MOVES_TIME_SHARE

    @property
    def is_out_of_time(self) -> bool:
        return self.seconds_spent >= self.seconds_for_moves

    @property
    def _allowance(self) -> float:
        """How many times the usual work and patience it gets."""
        has_many_moves = len(self.indexes) > tuning.FEW_MOVES
        return self.stretch * (tuning.MANY_MOVES_FACTOR if has_many_moves else 1)

    @property
    def most_work(self) -> float:
        return self.effort * self._allowance * tuning.MOST_EFFORTS

    @property
    def has_stalled(self) -> bool:
        """A shorter game is given up on sooner."""
        moves = len(self.indexes)
        rounds = min(moves // tuning.MOVES_PER_PATIENCE, tuning.PATIENCE) * self._allowance
        work = self.effort * tuning.PATIENCE_SHARE * moves * self._allowance
        return self.rounds_without_gain > rounds or self.work_without_gain > work

    @property
    def share_done(self) -> float:
        if not self.effort or self.has_stalled:
            return 1
        of_time = self.seconds_spent / self.seconds_for_moves
        return min(1, max(self.work_done / self.most_work, of_time))


def case_of(
    run_id: str,
    record: FailureRecord,
    counts: tuple[int, ...],
    effort: int,
    seconds: float,
    stretch: float = 1,
) -> Case:
    path, failure = record.path, record.failure
    start = Start(path.setup, path.seed, path.chance)
    effort = 0 if failure.check == "engine" else effort
    case = Case(
        run_id, failure, start, path.indexes, record.count, counts, effort, seconds, stretch
    )
    return evolve(case, original=case)


def shrink_once(game: Game, case: Case) -> Case:
    """A round that raises keeps what it had gained, and the next one tries other ways."""
    began = time.thread_time()
    seconds = case.seconds_for_moves - case.seconds_spent
    shrinker = None
    with optional_step("shrinking"):
        case = case if case.rounds_without_gain else _seen_sooner(game, case, seconds)
    with optional_step("shrinking"), _reproducing(game, case, seconds) as reproducer:
        if first := reproducer.example(case.start, case.indexes):
            shrinker = _shrinker(case, reproducer, first)
            shrinker.run_round(case.most_work - case.work_done, case.rounds_without_gain > 0)
    if shrinker is None or first is None:
        return evolve(case, effort=0)
    is_same = shrinker.state.best.cost == first.cost
    return evolve(
        _as(case, shrinker.state.best),
        counts=tuple(shrinker.state.counts),
        rounds=case.rounds + 1,
        rounds_without_gain=case.rounds_without_gain + 1 if is_same else 0,
        fruitless=shrinker.fruitless,
        work_done=case.work_done + reproducer.work,
        work_without_gain=case.work_without_gain + reproducer.work if is_same else 0,
        seconds_spent=case.seconds_spent + time.thread_time() - began,
    )


def _seen_sooner(game: Game, case: Case, seconds: float) -> Case:
    """The search draws the table and looks for leaks only now and then, so it may be late to see.

    This is done between rounds, since a round makes only the check that its case failed.
    """
    failure = case.failure
    if failure.kind == "error" and failure.check == "play":
        failure = evolve(failure, check="show")
    elif failure.check != "leak":
        return case
    with _reproducing(game, evolve(case, failure=failure), seconds) as reproducer:
        example = reproducer.example(case.start, case.indexes)
        if example and failure.check == "leak" and (found := reproducer.sooner_leak(example)):
            return evolve(case, indexes=case.indexes[: found[0]], failure=found[1])
    return _as(case, example) if example and len(example.steps) < len(case.indexes) else case


def finish(game: Game, case: Case) -> Case:
    """Puts the moves in their simplest order, and the chance in a form that a test can write."""
    with optional_step("shrinking"):
        if case.effort and (best := _polished(game, case)):
            return _as(case, best)
    original = case.original or case
    start = _with_written_opening(target_for(game, case.run_id), original.start)
    return evolve(original, start=start)


def _polished(game: Game, case: Case) -> Example | None:
    with _reproducing(game, case, case.seconds - case.seconds_for_moves) as reproducer:
        example = reproducer.example(case.start, case.indexes)
        if example is None:
            return None
        shrinker = _shrinker(case, reproducer, example)
        with optional_step("shrinking"):
            shrinker.reorder()
        effort = case.effort * tuning.CHANCE_SHARE
        best = chance_lines.with_written_chance(reproducer, shrinker.state.best, effort)
    return best and reproducer.confirmed(best)


def _shrinker(case: Case, reproducer: Reproducer, example: Example) -> Shrinker:
    state = ShrinkState(reproducer, example, case.counts, case.rounds)
    return Shrinker(state, case.effort, case.fruitless)


def _as(case: Case, example: Example) -> Case:
    return evolve(case, failure=example.failure, start=example.start, indexes=example.indexes)


@contextmanager
def _reproducing(game: Game, case: Case, seconds: float) -> Iterator[Reproducer]:
    target = target_for(game, case.run_id)
    reproducer = Reproducer(target, case.failure)
    reproducer.deadline = time.thread_time() + seconds
    if case.failure.check == "leak":
        state = new_state(target, case.start, log=False)
        Harness(state).begin()
        Harness(state).replay(case.indexes[:-1])
        target.recorder.reset()
        Harness(state).replay(case.indexes[-1:])
        reproducer.expect_leak_at(state)
    target.recorder.cuts_loops = case.failure.is_slow
    try:
        yield reproducer
    finally:
        target.recorder.cuts_loops = False


def _with_written_opening(target: Target, start: Start) -> Start:
    """The same game. The seed still gives all the later chance."""
    if not start.chance:
        return start
    harness = Harness(new_state(target, start, log=False))
    drawn = harness.record_chance()
    with suppress(RuleError, InternalError):  # the failure itself
        harness.begin()
    return evolve(start, chance=tuple(map(chance_lines.written, drawn)))
