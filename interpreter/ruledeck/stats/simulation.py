"""Plays a run of games on the workers, and gathers one tally."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from attrs import Factory, define, frozen

from ruledeck.engine.game import Game
from ruledeck.errors import UsageError
from ruledeck.stats import playing
from ruledeck.stats.playing import Chooser, Interrupted, Lineup, Played
from ruledeck.stats.tally import Tally
from ruledeck.stats.watching import Line, Profile, Reach, Spot
from ruledeck.workers import Workers, stopping

Progress = Callable[[int], None]


@define
class Simulation:
    """`tally` may hold fewer games than were asked for, after Ctrl-C or the death of a worker."""

    tally: Tally = Factory(Tally)
    first_failure: Played | None = None
    rows: list[Played] = Factory(list)
    reached: set[Spot] = Factory(set)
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
    lineup, whole = lineup or Lineup(), Simulation()
    lineup.kinds(game.players)
    with ExitStack() as stack:
        workers = workers or stack.enter_context(Workers(1))
        lots = playing.batches(games, workers.size, 500 if lineup.is_random else 4)
        for part in workers.map(
            _play, game, (_Batch(n, seed, lineup, rows, reach, profile) for n in lots)
        ):
            whole.merge(part)
            show(whole.tally.games)
    return whole


_traced: WeakKeyDictionary[Game, dict[type, Game]] = WeakKeyDictionary()


def _with(game: Game, sort: type[Reach | Profile]) -> Any:
    """The game under a tracer, which is compiled once in each worker."""
    known = _traced.setdefault(game, {})
    if sort not in known:
        traced = known[sort] = game.configured(tracer=sort())
        if isinstance(traced.tracer, Profile):
            traced.tracer.attach(traced.program)
    return known[sort]


def _play(game: Game, batch: _Batch) -> Simulation:
    part = Simulation()
    counted: Any = _with(game, Reach) if batch.reach else game
    with suppress(Interrupted):
        for number in batch.numbers:
            if stopping():
                break
            seed, answers = playing.game_seed(batch.seed, number), list[tuple[int, Any]]()
            bots = batch.lineup.bots(game.players, number, seed)
            choosers: list[Chooser] = [bot.choose_index for bot in bots]
            if batch.reach and not batch.lineup.is_random:
                choosers = [partial(counted.tracer.unwatched, bot) for bot in bots]
            state = playing.begin(counted, seed)
            opener = playing.play_to_opener(state, choosers, batch.lineup.max_moves, answers)
            playing.play_on(state, choosers, batch.lineup.max_moves, answers)
            one = playing.played(state, number, seed, opener)
            part.tally.add(one, batch.lineup.kinds(game.players, number))
            part.tally.add_uses(one, answers)
            part.tally.add_opener(one, game.players)
            part.first_failure = part.first_failure or (one if one.failure else None)
            if batch.rows:
                part.rows.append(one)
            if batch.profile:
                part.times.update(_timed(_with(game, Profile), seed, state.history))
    if batch.reach:
        part.reached = counted.tracer.reached
    return part


def _timed(game: Game, seed: int, history: Any) -> dict[Line, int]:
    """Plays a game again on the clock, so that no bot's thinking is timed."""
    profile, indexes = game.tracer, []
    assert isinstance(profile, Profile)
    while history:
        index, history = history
        indexes.append(index)

    def next_move(_: object) -> int:
        profile.switch(None)
        return int(indexes.pop())

    profile.times.clear()
    playing.play_on(playing.begin(game, seed), [next_move] * game.players, len(indexes))
    profile.switch(None)
    return {line: time for line, time in profile.times.items() if line}
