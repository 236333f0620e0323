"""Plays a run of games on the workers, and gathers one tally."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import lru_cache, partial
from weakref import WeakKeyDictionary

from attrs import Factory, define, frozen

from ruledeck.engine import (
    Game,
    Harness,
)
from ruledeck.errors import RuleError, UsageError
from ruledeck.ir import model
from ruledeck.stats import measures, playing
from ruledeck.stats.measures import Figure, Meter
from ruledeck.stats.playing import Answers, BotGame, Chooser, Interrupted, Lineup, Played
from ruledeck.stats.starts import TestStart
from ruledeck.stats.tally import Tally
from ruledeck.testing.coverage import EffectRecorder, Line, Location, Points
from ruledeck.testing.profile import Profiler
from ruledeck.workers import Workers, stopping

Progress = Callable[[int], None]

_SETUPS_KEPT = 4


@define
class Simulation:
    """`tally` may hold fewer games than were asked for, after Ctrl-C or the death of a worker."""

    tally: Tally = Factory(Tally)
    first_failure: Played | None = None
    rows: list[Played] = Factory(list)
    reached: set[Location] = Factory(set)
    times: Counter[Line] = Factory(Counter)
    stopped: int = 0  # unfinished games in which a test's `start at` ran to its end
    is_dealt_anew: bool = True  # false if every game began with a test's own deal

    def merge(self, later: Simulation) -> None:
        self.tally.merge(later.tally)
        self.first_failure = self.first_failure or later.first_failure
        self.rows += later.rows
        self.reached |= later.reached
        self.times.update(later.times)
        self.stopped += later.stopped


@frozen
class _Batch:
    numbers: range
    seed: int
    lineup: Lineup
    rows: bool
    reach: bool
    profile: bool
    test: int | None  # the number of the one to start from
    asks: tuple[str, ...]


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
    start: model.Test | None = None,
    asks: Sequence[str] = (),
    show: Progress = lambda done: None,
) -> Simulation:
    """Plays in this process unless given `workers`, whose number changes no result.

    `rows` keeps each game, `reach` notes the rules that ran, and `profile` times them. Games
    begin where the test `start` ends, and each of the `asks` is worked out where they stop.
    """
    if type(games) is not int or games < 1:
        raise UsageError(f"the number of games is a whole number from 1, not {games!r}")
    lineup = lineup or Lineup()
    if start and profile:
        raise UsageError(
            "games that start from a test cannot be profiled; leave out one of the two"
        )
    test = game.rules.tests.index(start) if start else None
    setup = _setup(game, test, tuple(asks), False)
    whole = Simulation(is_dealt_anew=setup.start is None or setup.start.is_dealt_anew)
    lineup.kinds(setup.game.players)
    with ExitStack() as stack:
        workers = workers or stack.enter_context(Workers(1))
        lineup = lineup.ready(setup.game, workers=workers)
        batches = (
            _Batch(numbers, seed, lineup, rows, reach, profile, test, tuple(asks))
            for numbers in playing.batches(games, workers.size, lineup.batch_size)
        )
        for part in workers.map(_play, game, batches):
            whole.merge(part)
            show(whole.tally.games)
    return whole


class _Setup:
    """What the games of a run share, so that a worker prepares it only once."""

    def __init__(self, game: Game, test: int | None, asks: Sequence[str], reach: bool) -> None:
        self.recorder = EffectRecorder(Points.playable(game.rules)) if reach else None
        if self.recorder:
            game = game.configured(tracer=self.recorder)
        self.start = None if test is None else TestStart(game, game.rules.tests[test])
        self.game = self.start.game if self.start else game
        self.meter = Meter(self.game)
        self.asks = {text: measures.expression(self.game, text) for text in asks}

    def begin(self, seed: int) -> BotGame:
        if self.start:
            return BotGame(self.start.state(seed), seed, self.meter)
        return BotGame.dealt(self.game, seed, self.meter)

    def answers(self, current: BotGame) -> list[tuple[str, Figure | str]]:
        """None for a game that failed or was cut short. A question that fails, fails the game."""
        if current.failure or current.state.move_count:
            return []
        try:
            return [(text, ask.answer(current.inspector)) for text, ask in self.asks.items()]
        except RuleError as error:
            current.failure = error
            return []


_setup = lru_cache(maxsize=_SETUPS_KEPT)(_Setup)
_profiled: WeakKeyDictionary[Game, tuple[Game, Profiler]] = WeakKeyDictionary()


def _with_profiler(game: Game) -> tuple[Game, Profiler]:
    if game not in _profiled:
        profiler = Profiler()
        _profiled[game] = game.configured(tracer=profiler), profiler
    return _profiled[game]


def _play(game: Game, batch: _Batch) -> Simulation:
    part = Simulation()
    setup = _setup(game, batch.test, batch.asks, batch.reach)
    game, recorder = setup.game, setup.recorder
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
            current = setup.begin(seed)
            current.play_on(choosers, batch.lineup.max_moves, answers)
            if setup.asks:
                part.tally.answers.update(setup.answers(current))
            one = current.played(number)
            if one.status == "unfinished" and not current.state.move_count:
                part.stopped += 1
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
