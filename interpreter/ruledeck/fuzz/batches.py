"""Plays one batch of games with every check on, and says what it reached and what failed.

A batch's result depends only on the batch, so it is the same on any worker. Invariants and repeats
are checked at every move. The checks that cost as much as many moves are made now and then.
"""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from random import Random

from attrs import Factory, define, frozen

from ruledeck.engine.game import Game
from ruledeck.engine.state import TIME_OUT, State
from ruledeck.errors import RuleError
from ruledeck.fuzz import agreement, causes
from ruledeck.fuzz.causes import Check, Failure
from ruledeck.fuzz.corpus import Mark, Trail, is_better
from ruledeck.fuzz.footprints import Feature, Footprints
from ruledeck.fuzz.policy import Company, topic
from ruledeck.fuzz.setups import Bench, Setup, bench_for
from ruledeck.testing import checks, leaks
from ruledeck.testing.repeats import Repeat, RepeatWatch
from ruledeck.workers import stopping

_SORTIE = 40  # moves played on from a kept position
_FOLLOW_UPS = 6
_SORTIES = 6  # from each position, at least
_RAREST_LOOK = 2000  # moves between two rounds of the dear checks, in the largest games
_MOVES_A_CLONE = 101
_MOVES_A_REPLAY = 30_000
_TAIL = 200  # moves that show what an unfinished game was doing


@frozen
class Batch:
    """`counts` and `depths` are the corpus's. `known` gives the fewest moves to each cause."""

    hunt: str
    number: int
    seed: int
    games: int
    setups: tuple[Setup, ...]
    starts: tuple[Mark, ...]
    counts: dict[Feature, int]
    depths: dict[Feature, int]
    known: dict[str, int]
    moves_before: int
    max_moves: int
    deadline: float | None


@define
class Sighting:
    """A cause, the shortest way to it, and how often it was met."""

    failure: Failure
    trail: Trail
    count: int = 1


@define
class Harvest:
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
    marks: dict[Feature, Mark] = Factory(dict)
    constants: set[int] = Factory(set)
    sightings: dict[str, Sighting] = Factory(dict)


def sight(sightings: dict[str, Sighting], new: Sighting) -> None:
    old = sightings.setdefault(new.failure.cause, new)
    if old is not new:
        old.count += new.count
        if new.trail.size < old.trail.size:
            old.failure, old.trail = new.failure, new.trail


def play_batch(game: Game, batch: Batch) -> Harvest:
    return _Player(bench_for(game, batch.hunt), batch).run()


class _Stop(Exception):
    """Time is up, or playing on would only spend it on the same endless loop."""


class _Player:
    def __init__(self, bench: Bench, batch: Batch) -> None:
        self.bench, self.batch, self.rules = bench, batch, bench.rules
        self.recorder, self.harvest = bench.recorder, Harvest()
        self.random = Random(f"{batch.seed} {batch.number}")
        self.company = Company(bench.rules, self.random, batch.counts)
        self.next_look = self.soonest_look = 0
        self.next_replay = (-batch.moves_before - batch.number) % _MOVES_A_REPLAY
        self.new_points: set[int] = set()
        # The game under way.
        self.setup, self.seed = batch.setups[0], 0
        self.path: list[int] = []
        self.met: dict[Feature, int] = {}
        self.check: Check = "play"

    def run(self) -> Harvest:
        self.recorder.is_hasty = any(cause.startswith("loop at") for cause in self.batch.known)
        try:
            for number in range(self.batch.games):
                self._whole_game(self.batch.setups[number % len(self.batch.setups)])
            for mark in self.batch.starts:
                with suppress(RuleError):  # its last move was never made, or is now cut short
                    self._sorties(mark)
            self._follow_up()
            self._openings()
        except _Stop:
            pass
        self.recorder.is_hasty = False
        self.harvest.constants = set(self.recorder.ever)
        return self.harvest

    def _mind_the_time(self) -> None:
        deadline = self.batch.deadline
        is_late = deadline is not None and time.time() > deadline
        if is_late or stopping() or self.harvest.full_loops > 1:
            raise _Stop

    def _whole_game(self, setup: Setup) -> None:
        self._mind_the_time()
        harvest, before = self.harvest, self.harvest.moves
        self.setup, self.seed, self.path = setup, self.random.getrandbits(20), []
        is_replayed = harvest.moves >= self.next_replay

        def play() -> None:
            game = self.bench.game(setup)
            self.recorder.reset()
            state = game.start(self.seed, invariants=True)
            self._play(state, self.batch.max_moves, is_whole=True)
            if is_replayed:
                self.next_replay += _MOVES_A_REPLAY
                self.check = "log"
                self._disagree(agreement.replay_fault(state))

        self._guarded(play)
        harvest.games += 1
        harvest.moves_in_games += harvest.moves - before

    def _sorties(self, mark: Mark) -> None:
        """Plays on several times from one position, and from a little before it."""
        self._mind_the_time()
        trail, random = mark.trail, self.random
        self.setup, self.seed = trail.setup, trail.seed
        state = self.bench.game(trail.setup).start(trail.seed)
        backs = (0, 0, 0, 1, 2, 4, 8, 16)
        count = _SORTIES + min(mark.moves // _SORTIE, 20)
        for start in sorted(max(0, mark.moves - random.choice(backs)) for _ in range(count)):
            for index in trail.indexes[state.moves_made : start]:
                state.apply_index(index)
            if state.question:
                self._sortie(state.clone(), list(trail.indexes[:start]))

    def _follow_up(self) -> None:
        """Plays on from the newest thing that the hunt had not seen, which may lead to another."""
        counts, marks = self.batch.counts, self.harvest.marks
        for _ in range(_FOLLOW_UPS if counts else 0):
            news = (mark for feature, mark in reversed(marks.items()) if feature not in counts)
            if mark := next((mark for mark in news if mark.moves <= _SORTIE), None):
                with suppress(RuleError):
                    self._sorties(mark)

    def _openings(self) -> None:
        """The first moves of many new games. What a lucky deal allows is found here, and short."""
        harvest, random = self.harvest, self.random
        length = harvest.moves_in_games // max(1, harvest.games)
        end = harvest.moves + min(harvest.moves_in_games, 4000) // 2
        setup = min(self.batch.setups, key=lambda setup: setup.players)

        def play() -> None:
            self._mind_the_time()
            game = self.bench.game(setup)
            self.recorder.reset()
            limit = min(int(_SORTIE * 4 ** (2 * random.random() - 1)), self.batch.max_moves)
            self._play(game.start(self.seed, invariants=True), limit)

        for _ in range(100 if length > _SORTIE else 0):
            self.setup, self.seed, self.path = setup, random.getrandbits(20), []
            if harvest.moves > end or self._guarded(play):
                return

    def _sortie(self, state: State, path: list[int]) -> None:
        state.checks, state.settled, self.path = True, 0, path
        self.recorder.reset()
        limit = min(len(path) + _SORTIE, self.batch.max_moves)
        self._mind_the_time()
        self._guarded(lambda: self._play(state, limit))

    def _guarded(self, play: Callable[[], None]) -> Failure | None:
        """Turns whatever ends a game into a sighting, and files what the game reached."""
        self.met, self.check = {}, "play"
        failure, sound = None, None
        try:
            play()
        except _Stop:
            self._file(sound)
            raise
        except RuleError as error:
            failure = causes.of_error(error, self.check, self.rules, self.recorder, len(self.path))
        except Exception as error:
            failure = causes.of_crash(error)
        if failure and failure.is_slow:
            failure = self._endless(failure)
        if failure:
            self.met.update(dict.fromkeys(self.recorder.fresh, len(self.path)))
            self._sight(failure)
            sound = len(self.path) - 1
        self._file(sound)
        return failure

    def _endless(self, failure: Failure) -> Failure | None:
        """A loop that was cut short counts only if it is known, or outlasts the full budget."""
        recorder = self.recorder
        if recorder.has_cut:
            if failure.cause in self.batch.known or failure.cause in self.harvest.sightings:
                return failure
            recorder.is_hasty = False
            recorder.reset()
            try:
                state = self.bench.game(self.setup).start(self.seed, invariants=True)
                for index in self.path:
                    state.apply_index(index)
                return None
            except RuleError as error:
                failure = causes.of_error(error, "play", self.rules, recorder, len(self.path))
        self.harvest.full_loops += 1
        recorder.is_hasty = True
        return failure

    def _trail(self) -> Trail:
        return Trail(self.setup, self.seed, tuple(self.path))

    def _sight(self, failure: Failure) -> None:
        sight(self.harvest.sightings, Sighting(failure, self._trail()))

    def _disagree(self, fault: str | None) -> None:
        if fault:
            self._sight(causes.of_disagreement(fault))

    def _file(self, sound: int | None) -> None:
        """`sound` is how many of the moves can be made again, if the game failed."""
        harvest, depths, trail = self.harvest, self.batch.depths, None
        harvest.counts.update(self.met.keys())
        for feature, moves in self.met.items() if sound != -1 else ():
            mark = harvest.marks.get(feature)
            if moves < mark.moves if mark else is_better(moves, depths.get(feature, moves)):
                trail = trail or self._trail()
                harvest.marks[feature] = Mark(trail, moves if sound is None else min(moves, sound))

    def _play(self, state: State, limit: int, is_whole: bool = False) -> None:
        harvest, path, recorder, fresh = self.harvest, self.path, self.recorder, self.recorder.fresh
        watch, footprints = RepeatWatch(state.program), Footprints(state.program, self.met)
        choose = self.company.chooser(state, is_whole)
        tail = limit - _TAIL if is_whole else limit
        while True:
            moves = len(path)
            if fresh:
                self._reached(moves)
            if harvest.moves >= self.next_look:
                self._look(state)
            if state.question is None:
                return
            if repeat := watch.see(state):
                self._confirm(state, watch, repeat)
            if moves >= limit:
                harvest.unfinished += is_whole
                return
            self.check = "show"
            index = choose(state)
            self.check = "play"
            if fresh:
                recorder.disown()
            watch.answered(index)
            about = topic(state.options[index]) if index >= 0 else (TIME_OUT, "")
            footprints.note(state, about, moves)
            if moves >= tail:
                harvest.stalls[about[0]] += 1
            path.append(index)
            harvest.moves += 1
            if harvest.moves % _MOVES_A_CLONE == 1:
                self._mind_the_time()
                self._move_twice(state, index)
            else:
                state.apply_index(index)

    def _reached(self, moves: int) -> None:
        """A line that the hunt has never run before is worth a look soon."""
        counts = self.batch.counts
        for number in self.recorder.fresh:
            self.met.setdefault(number, moves)
            if counts and number not in counts and number not in self.new_points:
                self.new_points.add(number)
                self.next_look = min(self.next_look, self.soonest_look)
        self.recorder.fresh.clear()

    def _look(self, state: State) -> None:
        """The dear checks. They come thick at first, so that a short hunt makes them too."""
        random, moves = self.random, self.harvest.moves
        cost = 2 + len(state.heap) // 50
        gap = min(
            _RAREST_LOOK,
            cost * min(1 + self.batch.number + (self.batch.moves_before + moves) // 50, 250),
        )
        self.next_look = moves + 1 + int(2 * gap * random.random())
        self.soonest_look = moves + 2 * cost**2
        seat = state.player if random.random() < 0.6 else random.randrange(state.game.players)
        deal = random.randrange(leaks.DEALS)
        self.check = "show"
        checks.count_pieces(state)
        shown = leaks.Shown(state, seat)
        self._reached(len(self.path))
        checks.show_everything(state, seats=())
        if leak := shown.leak(deal):
            self._sight(causes.of_leak(leak, deal))
        self.recorder.disown()
        self.check = "play"

    def _move_twice(self, state: State, index: int) -> None:
        """Makes the move, and again on a clone with the log on."""
        before = state.clone()
        state.apply_index(index)
        self.check = "log"
        self._disagree(agreement.clone_fault(before, index, state))
        self.check = "play"

    def _confirm(self, state: State, watch: RepeatWatch, repeat: Repeat) -> None:
        """Confirming is dear, so a known cause gets it only for a shorter example."""
        watch.mute(repeat)
        cause = causes.repeat_cause(repeat)
        sighting = self.harvest.sightings.get(cause)
        fewest = len(sighting.trail.indexes) if sighting else self.batch.known.get(cause)
        if (fewest is None or len(self.path) < fewest) and repeat.is_endless(state):
            self._sight(causes.of_repeat(repeat))
        self.recorder.disown()
