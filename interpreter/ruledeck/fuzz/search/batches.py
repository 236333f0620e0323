"""Plays one batch of games with every check on, and says what it reached and what failed.

A batch's result depends only on the batch, so it is the same on any worker. Invariants and repeats
are checked at every move. The checks that cost as much as many moves are made now and then.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from random import Random

from attrs import evolve

from ruledeck.engine import Game, Harness, Inspector, State
from ruledeck.errors import InternalError, RuleError
from ruledeck.fuzz.common import causes
from ruledeck.fuzz.common.causes import Check, Failure
from ruledeck.fuzz.common.setups import SEED_BITS, Setup, Target, target_for
from ruledeck.fuzz.search import agreement, guide
from ruledeck.fuzz.search.aims import Aim
from ruledeck.fuzz.search.check_times import CheckTimes
from ruledeck.fuzz.search.corpus import Checkpoint, GamePath
from ruledeck.fuzz.search.features import IN_FOCUS, Feature, FeatureTracker, group_of
from ruledeck.fuzz.search.policy import PolicyMix, topic_at
from ruledeck.fuzz.search.records import Batch, BatchResult, FailureRecord, merge_failure
from ruledeck.testing import checks, leaks
from ruledeck.testing.coverage import Recorder
from ruledeck.testing.repeats import Repeat, RepeatWatch
from ruledeck.workers import stopping

# A rollout is a short stretch of play from a checkpoint.
_ROLLOUT_MOVES = 40
_MIN_ROLLOUTS = 6  # from each checkpoint
_MAX_EXTRA_ROLLOUTS = 20  # from a deep one, to repay the cost of reaching it
_REWINDS = (0, 0, 0, 1, 2, 4, 8, 16)  # moves before the checkpoint at which one may start
_MOVES_TRIED = 16  # at most, one by one, at a checkpoint in a run with a focus
_TRIAL_MOVES = 3  # in each such rollout
_FOLLOW_UPS = 6
_DEEPEST_FOLLOW_UP = 300  # moves, for a feature in focus

_AIMED_GAME_ODDS = 0.6
_AIMED_ODDS = 0.85  # for an opening or a rollout
_AIMED_SPREAD = 6  # an aimed opening is up to this many times longer than a rollout
_FEWEST_PLAYERS_ODDS = 0.8  # for an aimed opening
_GUIDED_ODDS = 0.25  # that the `learned` policy plays the first part of a whole game
_GUIDED_MOVES = 600  # at most

_MAX_OPENINGS = 100
_MAX_GAME_MOVES = 4000  # of a batch's whole games, that earn it openings
_OPENING_SPREAD = 4  # an opening is up to this many times shorter or longer than a rollout

_RARE = 5  # a feature that has come up in fewer games than this
_CHECK_MOVER_ODDS = 0.6  # that the leak check takes the seat to move rather than any seat

_MOVES_PER_CLOCK_CHECK = 101
_TAIL_MOVES = 200  # that show what an unfinished game was doing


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
        self.check_times = CheckTimes(batch.number, batch.moves_before, self.random)
        # The most moves in which reaching each feature earns a checkpoint.
        self.depth_limits = dict(batch.depths)
        self.seen = set(batch.counts)  # the features of the run, and points new in this batch
        # The game under way.
        self.origin = GamePath(batch.setups[0], 0, ())
        self.aim: Aim | None = None
        self.indexes: list[int] = []
        self.reached: dict[Feature, int] = {}
        self.check: Check = "play"

    def run(self) -> BatchResult:
        self.recorder.cuts_loops = any(cause.startswith("loop at") for cause in self.batch.known)
        self.recorder.is_probing = True
        with suppress(_Stop):
            self._play_all()
        self.recorder.cuts_loops = False
        self.recorder.is_probing = False
        self.result.constants = set(self.recorder.ever)
        return self.result

    def _play_all(self) -> None:
        for number in range(self.batch.games):
            self._whole_game(self.batch.setups[number % len(self.batch.setups)])
        for checkpoint in self.batch.starts:
            with suppress(RuleError):  # its last move was never made, or is now cut short
                self._rollouts(checkpoint)
        self._openings()
        self._follow_up()
        if self.batch.trains_guide:
            self._train_guide()

    def _stop_if_due(self) -> None:
        is_late = time.monotonic() > self.deadline
        if is_late or stopping() or self.result.full_loops > 1:
            raise _Stop

    def _new_game(self, setup: Setup) -> None:
        self.origin = GamePath(setup, self.random.getrandbits(SEED_BITS), ())
        self.indexes = []

    def _take_aim(self, odds: float) -> None:
        focus = self.target.focus
        self.aim = Aim(focus, self.random) if focus and self.random.random() < odds else None

    def _dealt(self) -> State:
        """Starts the new game, with any aimed cards near the top."""
        setup = self.origin.setup
        game = self.target.game(setup)
        if self.aim and self.aim.cards:
            chance = self.aim.deal(self.target.opening(setup), setup.players)
            self.origin = evolve(self.origin, chance=chance)
        self.recorder.reset()
        return self.origin.start(game, invariants=True)

    def _train_guide(self) -> None:
        self.recorder.is_probing = False
        with suppress(RuleError, InternalError):  # which playing reports
            self.result.guide = guide.briefly_trained(self.target.game(self.batch.setups[0]))

    def _whole_game(self, setup: Setup) -> None:
        self._stop_if_due()
        result = self.result
        before = result.moves
        self._new_game(setup)
        self._take_aim(_AIMED_GAME_ODDS)
        is_replayed = result.moves >= self.check_times.next_replay
        is_guided = self.batch.guide is not None and self.random.random() < _GUIDED_ODDS
        guided_moves = self.random.randrange(_GUIDED_MOVES) if is_guided else 0

        def play() -> None:
            state = self._dealt()
            self._play(state, self.batch.max_moves, is_whole=True, guided_moves=guided_moves)
            if is_replayed and not self.recorder.cuts_loops:  # a long move might be cut short
                self.check_times.replayed()
                self.check = "log"
                self._record_disagreement(agreement.replay_fault(state))

        self._guarded(play)
        result.games += 1
        result.moves_in_games += result.moves - before

    def _rollouts(self, checkpoint: Checkpoint) -> None:
        """Plays on several times from one position, and from a little before it."""
        self._stop_if_due()
        path, random = checkpoint.path, self.random
        self.origin = path
        state = path.start(self.target.game(path.setup))
        times = _MIN_ROLLOUTS + min(checkpoint.moves // _ROLLOUT_MOVES, _MAX_EXTRA_ROLLOUTS)
        starts = [max(0, checkpoint.moves - random.choice(_REWINDS)) for _ in range(times)]
        for start in sorted(starts):
            Harness(state).replay(path.indexes[state.moves_made : start])
            if state.move_count:
                self._rollout(state.clone(), list(path.indexes[:start]))
        if self.target.focus:
            Harness(state).replay(path.indexes[state.moves_made : checkpoint.moves])
            self._try_each_move(state, path.indexes[: checkpoint.moves])

    def _try_each_move(self, state: State, indexes: tuple[int, ...]) -> None:
        """The next step may be a move that the hints and the weights all but rule out."""
        count = state.move_count
        for first in self.random.sample(range(count), min(count, _MOVES_TRIED)):
            self._rollout(state.clone(), list(indexes), first)

    def _follow_up(self) -> None:
        """Plays on from the latest feature that is new to the run, which may lead to another."""
        counts = self.batch.counts
        if not counts:
            return
        followed: list[Checkpoint] = []
        for _ in range(_FOLLOW_UPS):
            for feature, checkpoint in reversed(self.result.checkpoints.items()):
                is_in_focus = group_of(feature) in IN_FOCUS and checkpoint not in followed
                deepest = _DEEPEST_FOLLOW_UP if is_in_focus else _ROLLOUT_MOVES
                if feature not in counts and checkpoint.moves <= deepest:
                    followed.append(checkpoint)
                    with suppress(RuleError):
                        self._rollouts(checkpoint)
                    break

    def _openings(self) -> None:
        """Plays the first moves of many new games, to find short failures that need a rare deal."""
        result, random = self.result, self.random
        length = result.moves_in_games // max(1, result.games)
        if length <= _ROLLOUT_MOVES:
            return
        end = result.moves + self.batch.openings * min(result.moves_in_games, _MAX_GAME_MOVES)
        fewest = min(self.batch.setups, key=lambda setup: setup.players)

        def play() -> None:
            self._stop_if_due()
            scale = _OPENING_SPREAD ** (2 * random.random() - 1)
            if self.aim:
                scale = _AIMED_SPREAD ** random.random()
            self._play(self._dealt(), min(int(_ROLLOUT_MOVES * scale), self.batch.max_moves))

        for _ in range(_MAX_OPENINGS):
            self._take_aim(_AIMED_ODDS)
            is_any = self.aim and random.random() > _FEWEST_PLAYERS_ODDS
            self._new_game(random.choice(self.batch.setups) if is_any else fewest)
            if result.moves > end or self._guarded(play):
                return

    def _rollout(self, state: State, indexes: list[int], first: int | None = None) -> None:
        Harness(state).set_invariants(True)
        self.indexes = indexes
        self._take_aim(_AIMED_ODDS)
        self.recorder.reset()
        length = _ROLLOUT_MOVES if first is None else _TRIAL_MOVES
        limit = min(len(indexes) + length, self.batch.max_moves)
        self._stop_if_due()
        self._guarded(lambda: self._play(state, limit, first=first))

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
            self.reached.update(dict.fromkeys(sorted(self.recorder.fresh), len(self.indexes)))
            self._record(failure)
            valid_moves = len(self.indexes) - 1
        self._add_features(valid_moves)
        return failure

    def _confirmed_loop(self, failure: Failure) -> Failure | None:
        """A loop that was cut short counts only if it is known, or outlasts the full budget."""
        recorder, result = self.recorder, self.result
        is_known = failure.cause in self.batch.known or failure.cause in result.failures
        if not is_known and recorder.has_cut and failure.cause not in self.target.loops:
            outcome = self._played_in_full()
            if outcome is None or outcome.cause != failure.cause:
                return outcome
            self.target.loops.add(failure.cause)
        if not (is_known and recorder.has_cut):
            result.full_loops += 1
        recorder.cuts_loops = True
        return failure

    def _played_in_full(self) -> Failure | None:
        """The game under way, on the tree walk and with no loop cut short."""
        counter = Recorder(self.target.points)
        game = self.target.game(self.origin.setup).configured(optimize=False, tracer=counter)
        try:
            Harness(self.origin.start(game, invariants=True)).replay(self.indexes)
        except RuleError as error:
            return causes.of_error(error, "play", self.rules, counter, len(self.indexes))
        return None

    def _path(self) -> GamePath:
        origin = self.origin
        return GamePath(origin.setup, origin.seed, tuple(self.indexes), origin.chance)

    def _record(self, failure: Failure) -> None:
        merge_failure(self.result.failures, FailureRecord(failure, self._path()))

    def _record_disagreement(self, fault: str | None) -> None:
        if fault:
            self._record(causes.of_disagreement(fault))

    def _add_features(self, valid_moves: int | None) -> None:
        """`valid_moves` is how many of the moves can be made again, if the game failed."""
        reached, limits = self.reached, self.depth_limits
        self.result.counts.update(reached.keys())
        if valid_moves is not None and valid_moves < 0:  # it failed before the first move
            return
        better = [each for each, moves in reached.items() if moves <= limits.get(each, moves)]
        if not better:
            return
        path = self._path()
        for feature in better:
            depth = reached[feature] if valid_moves is None else min(reached[feature], valid_moves)
            self.result.checkpoints[feature] = Checkpoint(path, depth)
            limits[feature] = depth - 1

    def _play(
        self,
        state: State,
        limit: int,
        is_whole: bool = False,
        guided_moves: int = 0,
        first: int | None = None,
    ) -> None:
        """Checks each position and then moves, until the game ends or has `limit` moves.

        `first` is the position of the first move, if that is not left to the policy.
        """
        result, indexes, recorder = self.result, self.indexes, self.recorder
        fresh, check_times, has_variant = recorder.fresh, self.check_times, bool(recorder.own)
        inspector = Inspector(state)
        watch = RepeatWatch(state)
        is_quick = self.random.random() < self.batch.quick_share
        features = None if is_quick else FeatureTracker(self.target, inspector, self.reached)
        choose = self.policies.chooser(inspector, is_whole, self.aim, is_quick)
        if self.batch.guide and guided_moves and not is_quick:
            choose = guide.leading(self.batch.guide, state, guided_moves, self.random, choose)
        tail = limit - _TAIL_MOVES if is_whole else limit
        for moves in count(len(indexes)):
            if features and has_variant:
                self._note_variant(features, state)
            elif fresh:
                self._note_fresh_points(moves)
            if result.moves >= check_times.next:
                self._expensive_checks(state)
            answers = inspector.answers
            if not answers:
                return
            if features:
                features.note_position(answers, moves)
            if repeat := watch.see():
                self._confirm_repeat(state, watch, repeat)
            if moves >= limit:
                if is_whole:
                    result.unfinished += 1
                return
            self.check = "show"
            index = choose(answers) if first is None else first
            first = None
            self.check = "play"
            if fresh or has_variant:
                recorder.discard_fresh()
                recorder.forget_values()
            watch.answered(index)
            if features:
                features.note_move(topic_at(answers, index), moves)
            if moves >= tail:
                result.stalls[topic_at(answers, index)[0]] += 1
            indexes.append(index)
            result.moves += 1
            if result.moves % _MOVES_PER_CLOCK_CHECK == 1:
                self._stop_if_due()
            if result.moves % check_times.clone_gap == check_times.clone_offset:
                self._move_and_check_clone(state, index)
            else:
                state.apply_index(index)

    def _note_variant(self, features: FeatureTracker, state: State) -> None:
        """Where a variant's lines have just run is where it may leak, and most so in a new way."""
        recorder, counts = self.recorder, self.batch.counts
        has_run = features.note_variant(len(self.indexes))
        ran = recorder.fresh[:]
        self._note_fresh_points(len(self.indexes))
        for number in ran:  # so that the next move's points are fresh again
            recorder.hits[number] = 0
        is_rare = any(counts.get(feature, 0) < _RARE for feature in features.latest)
        features.latest.clear()
        if (
            has_run
            and state.move_count
            and self.check_times.allows_extra(self.result.moves, is_rare)
        ):
            self._check_for_leak(state, with_refusals=False)

    def _note_fresh_points(self, moves: int) -> None:
        """A point that is new to the run brings the expensive checks forward."""
        fresh, reached = self.recorder.fresh, self.reached
        for number in sorted(fresh):
            if number not in reached:
                reached[number] = moves
        if self.batch.counts and not self.seen.issuperset(fresh):
            self.seen.update(fresh)
            self.check_times.bring_forward()
        fresh.clear()

    def _expensive_checks(self, state: State) -> None:
        self.check_times.checked(self.result.moves, Inspector(state).size)
        self.check = "show"
        checks.count_pieces(state)
        checks.show_everything(state, seats=())
        self.recorder.discard_fresh()
        self._check_for_leak(state, with_refusals=True)

    def _check_for_leak(self, state: State, with_refusals: bool) -> None:
        random = self.random
        is_mover = random.random() < _CHECK_MOVER_ODDS
        seat = state.player if is_mover else random.randrange(state.game.players)
        deal = random.randrange(leaks.DEALS)
        self.check = "show"
        shown = leaks.Shown(state, seat, with_refusals)
        self._note_fresh_points(len(self.indexes))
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
