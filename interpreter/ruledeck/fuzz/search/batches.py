"""Plays one batch of games with every check on, and says what it reached and what failed.

A batch's result depends only on the batch, so it is the same on any worker. Invariants and repeats
are checked at every move. The checks that cost as much as many moves are made now and then.
"""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from random import Random

from attrs import Factory, define, frozen

from ruledeck.engine import (
    TIME_OUT,
    Game,
    Harness,
    Inspector,
    State,
)
from ruledeck.errors import InternalError, RuleError
from ruledeck.fuzz.common import causes
from ruledeck.fuzz.common.causes import Check, Failure
from ruledeck.fuzz.common.setups import SEED_BITS, Setup, Target, target_for
from ruledeck.fuzz.search import agreement
from ruledeck.fuzz.search.corpus import Checkpoint, GamePath, is_better
from ruledeck.fuzz.search.features import Feature, FeatureTracker
from ruledeck.fuzz.search.policy import PolicyMix, topic
from ruledeck.testing import checks, leaks
from ruledeck.testing.repeats import Repeat, RepeatWatch
from ruledeck.workers import stopping

# A rollout is a short stretch of play from a checkpoint.
_ROLLOUT_MOVES = 40
_MIN_ROLLOUTS = 6  # from each checkpoint
_MAX_EXTRA_ROLLOUTS = 20  # from a deep one, to repay the cost of reaching it
_REWINDS = (0, 0, 0, 1, 2, 4, 8, 16)  # moves before the checkpoint at which one may start
_FOLLOW_UPS = 6

_MAX_OPENINGS = 100
_MAX_OPENING_MOVES = 2000  # in all the openings of a batch
_OPENING_SPREAD = 4  # an opening is up to this many times shorter or longer than a rollout

# The gap between rounds of the expensive checks is their cost times a factor that grows.
_SLOTS_PER_MOVE = 50  # checking this much of a state costs about as much as a move
_MOVES_PER_GAP_FACTOR = 50
_MAX_GAP_FACTOR = 250
_MAX_CHECK_GAP = 2000
_CHECK_MOVER_ODDS = 0.6  # that the leak check takes the seat to move rather than any seat

_MOVES_PER_CLONE_CHECK = 101
_MOVES_PER_REPLAY_CHECK = 30_000
_TAIL_MOVES = 200  # that show what an unfinished game was doing


@frozen
class Batch:
    """`counts` and `depths` are the corpus's. `known` gives the fewest moves to each cause."""

    run_id: str
    number: int
    seed: int
    games: int
    setups: tuple[Setup, ...]
    starts: tuple[Checkpoint, ...]
    counts: dict[Feature, int]
    depths: dict[Feature, int]
    known: dict[str, int]
    moves_before: int
    max_moves: int
    seconds: float = math.inf  # a length of time, since a worker's clock may say anything


@define
class FailureRecord:
    """A cause, the shortest way to it, and how often it occurred."""

    failure: Failure
    path: GamePath
    count: int = 1


@define
class BatchResult:
    """`stalls` counts the actions in the last moves of the unfinished games.

    `full_loops` counts the games that used up the whole step budget.
    """

    games: int = 0
    moves: int = 0
    moves_in_games: int = 0
    unfinished: int = 0
    full_loops: int = 0
    stalls: Counter[str] = Factory(Counter)
    counts: Counter[Feature] = Factory(Counter)
    checkpoints: dict[Feature, Checkpoint] = Factory(dict)
    constants: set[int] = Factory(set)
    failures: dict[str, FailureRecord] = Factory(dict)


def merge_failure(failures: dict[str, FailureRecord], new: FailureRecord) -> None:
    old = failures.setdefault(new.failure.cause, new)
    if old is not new:
        old.count += new.count
        if new.path.size < old.path.size:
            old.failure = new.failure
            old.path = new.path


def play_batch(game: Game, batch: Batch) -> BatchResult:
    return _BatchRunner(target_for(game, batch.run_id), batch).run()


class _Stop(Exception):
    """Time is up, or playing on would only spend it on the same endless loop."""


class _BatchRunner:
    def __init__(self, target: Target, batch: Batch) -> None:
        self.target = target
        self.batch = batch
        self.deadline = time.monotonic() + batch.seconds
        self.rules = target.rules
        self.recorder = target.recorder
        self.result = BatchResult()
        self.random = Random(f"{batch.seed} {batch.number}")
        self.policies = PolicyMix(target.rules, self.random, batch.counts)
        # When checks are due, as counts of the moves in this batch.
        self.next_check = 0
        self.earliest_check = 0
        self.next_replay = (-batch.moves_before - batch.number) % _MOVES_PER_REPLAY_CHECK
        self.seen = set(batch.counts)  # the features of the run, and points new in this batch
        # The game under way.
        self.setup = batch.setups[0]
        self.seed = 0
        self.indexes: list[int] = []
        self.reached: dict[Feature, int] = {}
        self.check: Check = "play"

    def run(self) -> BatchResult:
        self.recorder.cuts_loops = any(cause.startswith("loop at") for cause in self.batch.known)
        try:
            for number in range(self.batch.games):
                self._whole_game(self.batch.setups[number % len(self.batch.setups)])
            for checkpoint in self.batch.starts:
                with suppress(RuleError):  # its last move was never made, or is now cut short
                    self._rollouts(checkpoint)
            self._follow_up()
            self._openings()
        except _Stop:
            pass
        self.recorder.cuts_loops = False
        self.result.constants = set(self.recorder.ever)
        return self.result

    def _stop_if_due(self) -> None:
        is_late = time.monotonic() > self.deadline
        if is_late or stopping() or self.result.full_loops > 1:
            raise _Stop

    def _new_game(self, setup: Setup) -> None:
        self.setup = setup
        self.seed = self.random.getrandbits(SEED_BITS)
        self.indexes = []

    def _whole_game(self, setup: Setup) -> None:
        self._stop_if_due()
        result = self.result
        before = result.moves
        self._new_game(setup)
        is_replayed = result.moves >= self.next_replay

        def play() -> None:
            game = self.target.game(setup)
            self.recorder.reset()
            state = game.start(self.seed, invariants=True)
            self._play(state, self.batch.max_moves, is_whole=True)
            if is_replayed:
                self.next_replay += _MOVES_PER_REPLAY_CHECK
                self.check = "log"
                self._record_disagreement(agreement.replay_fault(state))

        self._guarded(play)
        result.games += 1
        result.moves_in_games += result.moves - before

    def _rollouts(self, checkpoint: Checkpoint) -> None:
        """Plays on several times from one position, and from a little before it."""
        self._stop_if_due()
        path, random = checkpoint.path, self.random
        self.setup, self.seed = path.setup, path.seed
        state = self.target.game(path.setup).start(path.seed)
        count = _MIN_ROLLOUTS + min(checkpoint.moves // _ROLLOUT_MOVES, _MAX_EXTRA_ROLLOUTS)
        starts = [max(0, checkpoint.moves - random.choice(_REWINDS)) for _ in range(count)]
        for start in sorted(starts):
            Harness(state).replay(path.indexes[state.moves_made : start])
            if state.move_count:
                self._rollout(state.clone(), list(path.indexes[:start]))

    def _follow_up(self) -> None:
        """Plays on from the latest feature that is new to the run, which may lead to another."""
        counts = self.batch.counts
        if not counts:
            return
        for _ in range(_FOLLOW_UPS):
            latest_first = reversed(self.result.checkpoints.items())
            new = (checkpoint for feature, checkpoint in latest_first if feature not in counts)
            if early := next((each for each in new if each.moves <= _ROLLOUT_MOVES), None):
                with suppress(RuleError):
                    self._rollouts(early)

    def _openings(self) -> None:
        """Plays the first moves of many new games, to find short failures that need a rare deal."""
        result, random = self.result, self.random
        length = result.moves_in_games // max(1, result.games)
        if length <= _ROLLOUT_MOVES:
            return
        end = result.moves + min(result.moves_in_games // 2, _MAX_OPENING_MOVES)
        setup = min(self.batch.setups, key=lambda setup: setup.players)

        def play() -> None:
            self._stop_if_due()
            game = self.target.game(setup)
            self.recorder.reset()
            scale = _OPENING_SPREAD ** (2 * random.random() - 1)
            limit = min(int(_ROLLOUT_MOVES * scale), self.batch.max_moves)
            self._play(game.start(self.seed, invariants=True), limit)

        for _ in range(_MAX_OPENINGS):
            self._new_game(setup)
            if result.moves > end or self._guarded(play):
                return

    def _rollout(self, state: State, indexes: list[int]) -> None:
        Harness(state).set_invariants(True)
        self.indexes = indexes
        self.recorder.reset()
        limit = min(len(indexes) + _ROLLOUT_MOVES, self.batch.max_moves)
        self._stop_if_due()
        self._guarded(lambda: self._play(state, limit))

    def _guarded(self, play: Callable[[], None]) -> Failure | None:
        """Plays, and records any failure and the features reached."""
        self.reached = {}
        self.check = "play"
        failure = None
        valid_moves = None
        try:
            play()
        except _Stop:
            self._add_features(valid_moves)
            raise
        except RuleError as error:
            failure = causes.of_error(
                error, self.check, self.rules, self.recorder, len(self.indexes)
            )
        except InternalError as error:
            failure = causes.of_crash(error)
        if failure and failure.is_slow:
            failure = self._confirmed_loop(failure)
        if failure:
            self.reached.update(dict.fromkeys(self.recorder.fresh, len(self.indexes)))
            self._record(failure)
            valid_moves = len(self.indexes) - 1
        self._add_features(valid_moves)
        return failure

    def _confirmed_loop(self, failure: Failure) -> Failure | None:
        """A loop that was cut short counts only if it is known, or outlasts the full budget."""
        recorder = self.recorder
        if recorder.has_cut:
            if failure.cause in self.batch.known or failure.cause in self.result.failures:
                return failure
            recorder.cuts_loops = False
            recorder.reset()
            try:
                state = self.target.game(self.setup).start(self.seed, invariants=True)
                Harness(state).replay(self.indexes)
                return None
            except RuleError as error:
                failure = causes.of_error(error, "play", self.rules, recorder, len(self.indexes))
        self.result.full_loops += 1
        recorder.cuts_loops = True
        return failure

    def _path(self) -> GamePath:
        return GamePath(self.setup, self.seed, tuple(self.indexes))

    def _record(self, failure: Failure) -> None:
        merge_failure(self.result.failures, FailureRecord(failure, self._path()))

    def _record_disagreement(self, fault: str | None) -> None:
        if fault:
            self._record(causes.of_disagreement(fault))

    def _add_features(self, valid_moves: int | None) -> None:
        """`valid_moves` is how many of the moves can be made again, if the game failed."""
        result, depths = self.result, self.batch.depths
        result.counts.update(self.reached.keys())
        if valid_moves is not None and valid_moves < 0:  # it failed before the first move
            return
        path = None
        checkpoints = result.checkpoints
        for feature, moves in self.reached.items():
            old = checkpoints.get(feature)
            if moves < old.moves if old else is_better(moves, depths.get(feature, moves)):
                path = path or self._path()
                depth = moves if valid_moves is None else min(moves, valid_moves)
                checkpoints[feature] = Checkpoint(path, depth)

    def _play(self, state: State, limit: int, is_whole: bool = False) -> None:
        result, indexes, recorder = self.result, self.indexes, self.recorder
        fresh = recorder.fresh
        inspector = Inspector(state)
        watch = RepeatWatch(state)
        features = FeatureTracker(inspector, self.reached)
        choose = self.policies.chooser(inspector, is_whole)
        tail = limit - _TAIL_MOVES if is_whole else limit
        while True:
            moves = len(indexes)
            if fresh:
                self._note_fresh_points(moves)
            if result.moves >= self.next_check:
                self._expensive_checks(state)
            answers = inspector.answers
            if not answers:
                return
            if repeat := watch.see():
                self._confirm_repeat(state, watch, repeat)
            if moves >= limit:
                if is_whole:
                    result.unfinished += 1
                return
            self.check = "show"
            index = choose()
            self.check = "play"
            if fresh:
                recorder.discard_fresh()
            watch.answered(index)
            move_topic = topic(answers[index]) if index >= 0 else (TIME_OUT, "")
            features.note(move_topic, moves)
            if moves >= tail:
                result.stalls[move_topic[0]] += 1
            indexes.append(index)
            result.moves += 1
            if result.moves % _MOVES_PER_CLONE_CHECK == 1:
                self._stop_if_due()
                self._move_and_check_clone(state, index)
            else:
                state.apply_index(index)

    def _note_fresh_points(self, moves: int) -> None:
        """A point that is new to the run brings the expensive checks forward."""
        fresh, reached = self.recorder.fresh, self.reached
        for number in fresh:
            if number not in reached:
                reached[number] = moves
        if self.batch.counts and not self.seen.issuperset(fresh):
            self.seen.update(fresh)
            self.next_check = min(self.next_check, self.earliest_check)
        fresh.clear()

    def _expensive_checks(self, state: State) -> None:
        """Checks pieces, views and leaks: often at first, so that a short run does it too."""
        random, moves, batch = self.random, self.result.moves, self.batch
        cost = 2 + Inspector(state).size // _SLOTS_PER_MOVE
        factor = 1 + batch.number + (batch.moves_before + moves) // _MOVES_PER_GAP_FACTOR
        gap = min(_MAX_CHECK_GAP, cost * min(factor, _MAX_GAP_FACTOR))
        self.next_check = moves + 1 + int(2 * gap * random.random())
        self.earliest_check = moves + 2 * cost**2
        is_mover = random.random() < _CHECK_MOVER_ODDS
        seat = state.player if is_mover else random.randrange(state.game.players)
        deal = random.randrange(leaks.DEALS)
        self.check = "show"
        checks.count_pieces(state)
        shown = leaks.Shown(state, seat)
        self._note_fresh_points(len(self.indexes))
        checks.show_everything(state, seats=())
        if leak := shown.leak(deal):
            self._record(causes.of_leak(leak, deal))
        self.recorder.discard_fresh()
        self.check = "play"

    def _move_and_check_clone(self, state: State, index: int) -> None:
        """Makes the move, and again on a clone with the log on."""
        before = state.clone()
        state.apply_index(index)
        self.check = "log"
        self._record_disagreement(agreement.clone_fault(before, index, state))
        self.check = "play"

    def _confirm_repeat(self, state: State, watch: RepeatWatch, repeat: Repeat) -> None:
        """This is expensive, so a known cause is confirmed only for a shorter example."""
        watch.mute(repeat)
        cause = causes.repeat_cause(repeat)
        record = self.result.failures.get(cause)
        fewest = len(record.path.indexes) if record else self.batch.known.get(cause)
        if (fewest is None or len(self.indexes) < fewest) and repeat.is_endless(state):
            self._record(causes.of_repeat(repeat))
        self.recorder.discard_fresh()
