"""Plays a run of games on the workers, and gathers one tally."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from weakref import WeakKeyDictionary

from attrs import Factory, define, frozen

from ruledeck.engine import (
    Game,
    Harness,
)
from ruledeck.errors import RuleError, UsageError
from ruledeck.stats import playing
from ruledeck.stats.playing import Answers, BotGame, Chooser, Interrupted, Lineup, Played
from ruledeck.stats.tally import Tally
from ruledeck.testing.coverage import EffectRecorder, Line, Location, Points
from ruledeck.testing.profile import Profiler
from ruledeck.workers import Workers, stopping

Progress = Callable[[int], None]

_RANDOM_BATCH = 500  # games, at most
_SEARCH_BATCH = 4


@define
class Simulation:
    """`tally` may hold fewer games than were asked for, after Ctrl-C or the death of a worker."""

    tally: Tally = Factory(Tally)
    first_failure: Played | None = None
    rows: list[Played] = Factory(list)
    reached: set[Location] = Factory(set)
    times: Counter[Line] = Factory(Counter)

    def merge(self, later: Simulation) -> None:
        self.tally.merge(later.tally)
        self.first_failure = self.first_failure or later.first_failure
        self.rows += later.rows
        self.reached |= later.reached
        self.times.update(later.times)


@frozen
class _Batch:
    numbers: range
    seed: int
    lineup: Lineup
    rows: bool
    reach: bool
    profile: bool


def simulate(
    game: Game,
    games: int,
    lineup: Lineup | None = None,
    seed: int = 0,
    *,
    workers: Workers | None = None,
    rows: bool = False,
    reach: bool = False,
    profile: bool = False,
    show: Progress = lambda done: None,
) -> Simulation:
    """Plays in this process unless given `workers`, whose number changes no result.

    `rows` keeps each game, `reach` notes the rules that ran, and `profile` times them.
    """
    if type(games) is not int or games < 1:
        raise UsageError(f"the number of games is a whole number from 1, not {games!r}")
    lineup = lineup or Lineup()
    whole = Simulation()
    lineup.kinds(game.players)
    with ExitStack() as stack:
        workers = workers or stack.enter_context(Workers(1))
        lineup = lineup.ready(game, workers=workers)
        largest = _RANDOM_BATCH if lineup.is_random else _SEARCH_BATCH
        batches = (
            _Batch(numbers, seed, lineup, rows, reach, profile)
            for numbers in playing.batches(games, workers.size, largest)
        )
        for part in workers.map(_play, game, batches):
            whole.merge(part)
            show(whole.tally.games)
    return whole


# Each game under each tracer, so that a worker compiles it only once.
_recorded: WeakKeyDictionary[Game, tuple[Game, EffectRecorder]] = WeakKeyDictionary()
_profiled: WeakKeyDictionary[Game, tuple[Game, Profiler]] = WeakKeyDictionary()


def _with_recorder(game: Game) -> tuple[Game, EffectRecorder]:
    if game not in _recorded:
        recorder = EffectRecorder(Points.playable(game.rules))
        _recorded[game] = game.configured(tracer=recorder), recorder
    return _recorded[game]


def _with_profiler(game: Game) -> tuple[Game, Profiler]:
    if game not in _profiled:
        profiler = Profiler()
        _profiled[game] = game.configured(tracer=profiler), profiler
    return _profiled[game]


def _play(game: Game, batch: _Batch) -> Simulation:
    part = Simulation()
    traced, recorder = _with_recorder(game) if batch.reach else (game, None)
    with suppress(Interrupted):
        for number in batch.numbers:
            if stopping():
                break
            seed = playing.game_seed(batch.seed, number)
            answers: Answers = []
            bots = batch.lineup.bots(game, number, seed)
            choosers: list[Chooser] = [bot.choose_index for bot in bots]
            if recorder and not batch.lineup.is_random:
                choosers = [partial(recorder.unrecorded, choose) for choose in choosers]
            current = BotGame(traced, seed)
            opener = current.play_to_opener(choosers, batch.lineup.max_moves, answers)
            current.play_on(choosers, batch.lineup.max_moves, answers)
            one = current.played(number, opener)
            part.tally.add(one, batch.lineup.kinds(game.players, number))
            part.tally.add_uses(one, answers)
            part.tally.add_opener(one, game.players)
            part.first_failure = part.first_failure or (one if one.failure else None)
            if batch.rows:
                part.rows.append(one)
            if batch.profile:
                part.times.update(_timed(game, seed, current.inspector.past_answers()))
    if recorder:
        part.reached = recorder.reached
    return part


def _timed(game: Game, seed: int, indexes: list[int]) -> dict[Line, int]:
    """Plays a game again under the profiler, so that no bot's search is timed."""
    game, profiler = _with_profiler(game)

    def untimed_between_moves() -> Iterator[int]:
        for index in indexes:
            profiler.switch(None)
            yield index

    profiler.times.clear()
    with suppress(RuleError):
        Harness(game.start(seed)).replay(untimed_between_moves())
    profiler.switch(None)
    return {line: time for line, time in profiler.times.items() if line}
