"""Plays one game between bots, from a seed that depends only on the run's seed and its number."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from hashlib import shake_128
from typing import Literal

from attrs import Factory, evolve, frozen

from ruledeck.bots import Bot, Policy, cached_policy, check_kind, make_bot, needs_policy, policy_for
from ruledeck.engine import (
    AT_LIMIT,
    Game,
    Harness,
    Inspector,
    Result,
    State,
    Streams,
)
from ruledeck.errors import RuleError, UsageError
from ruledeck.ir.operations import Value
from ruledeck.limits import MAX_MOVES
from ruledeck.source.text import counted
from ruledeck.stats.measures import Course, Figures, Meter
from ruledeck.workers import Workers, stopping

_SEED_BYTES = 6  # at most 15 digits, so that a spreadsheet keeps them all
_BOT_SEEDS_PER_GAME = 32  # more than there can be seats
_MOVES_PER_STOP_CHECK = 8
_BATCHES_PER_WORKER = 16
_BATCH_SIZES = {"random": 500, "learned": 50, "mcts": 4}

Status = Literal["finished", "unfinished", "failed"]
Chooser = Callable[[State], int]
Answers = list[tuple[int, Value]]  # each seat and the answer that it gave


class Interrupted(Exception):
    """Ctrl-C came in the middle of a game, which is then left out."""


@frozen
class Lineup:
    """Who plays, and for how long. One kind of bot stands for every seat.

    With `alternate`, the bots move one seat on after each game.
    """

    seats: tuple[str, ...] = ("random",)
    budget: int | None = None
    alternate: bool = False
    max_moves: int = MAX_MOVES
    policy: Policy | None = None

    def ready(
        self, *games: Game, workers: Workers, progress: Callable[[int, int], None] | None = None
    ) -> Lineup:
        """Checks the bots' names, and gives them one policy for all these games if they use one."""
        seated = [(check_kind(kind, game), game) for game in games for kind in self.seats]
        if self.policy or self.is_random:
            return self
        if any(needs_policy(kind, game) for kind, game in seated):
            return evolve(self, policy=policy_for(*games, workers=workers, progress=progress))
        return evolve(self, policy=cached_policy(games[0]) or Policy())

    @property
    def is_random(self) -> bool:
        return set(self.seats) == {"random"}

    @property
    def batch_size(self) -> int:
        """The most games to give a worker at once."""
        return min(_BATCH_SIZES.get(kind, _BATCH_SIZES["learned"]) for kind in self.seats)

    def kinds(self, players: int, number: int = 0) -> tuple[str, ...]:
        kinds = self.seats * players if len(self.seats) == 1 else self.seats
        if len(kinds) != players:
            raise UsageError(
                f"{counted(len(kinds), 'seat')} are named, but the game has "
                f"{counted(players, 'player')}; name a bot for each, or one for all"
            )
        shift = number % players if self.alternate else 0
        return kinds[players - shift :] + kinds[: players - shift]

    def bots(self, game: Game, number: int, seed: int) -> list[Bot]:
        players = game.players
        if self.is_random:  # seeding a bot is much of a short game's cost, so share one
            return [make_bot("random", seed)] * players
        kinds = self.kinds(players, number)
        first = seed * _BOT_SEEDS_PER_GAME
        return [
            make_bot(kind, first + seat, self.budget, self.policy, game)
            for seat, kind in enumerate(kinds)
        ]


@frozen
class Played:
    """One game. `number` counts from 0, and `Game.start(seed)` deals it again."""

    number: int
    seed: int
    opener: int | None  # the seat that acted first
    moves: int
    result: Result | None
    failure: str | None = None
    failed_at: str = ""
    figures: Figures = Factory(dict)  # of a finished game

    @property
    def status(self) -> Status:
        return "finished" if self.result else "failed" if self.failure else "unfinished"

    @property
    def is_draw(self) -> bool:
        return self.result is not None and not (self.result.winners or self.result.is_loss)

    @property
    def is_at_limit(self) -> bool:
        """Whether it was stopped, by `max_moves` or by a limit of the game's own."""
        return self.status == "unfinished" or bool(self.figures.get(AT_LIMIT))

    @property
    def winners(self) -> tuple[int, ...]:
        return self.result.winners if self.result else ()


def game_seed(seed: int, number: int) -> int:
    return int.from_bytes(shake_128(b"%d/%d" % (seed, number)).digest(_SEED_BYTES))


class BotGame:
    """One game under way. A rule that fails, even in the deal, ends it and is kept as `failure`."""

    def __init__(self, state: State, seed: int, meter: Meter) -> None:
        self.seed = seed
        self.state = state
        self.inspector = Inspector(state)
        self.failure: RuleError | None = None
        self._meter = meter
        self._course = Course()
        self._is_solo = state.game.players == 1
        self._on_turn: int | None = None

    @classmethod
    def dealt(
        cls, game: Game, seed: int, meter: Meter, streams: Streams | None = None, log: bool = False
    ) -> BotGame:
        current = cls(game.lay_table(seed, log=log), seed, meter)
        current.begin(streams)
        return current

    def begin(self, streams: Streams | None) -> None:
        """Starts play on a table that has only been laid."""
        harness = Harness(self.state)
        if streams:
            harness.draw_from(streams)
        try:
            harness.begin()
        except RuleError as error:
            self.failure = error

    def apply(self, index: int) -> None:
        state = self.state
        self._note(state.player, state.move_count)
        try:
            state.apply_index(index)
        except RuleError as error:
            self.failure = error

    def _note(self, seat: int, answers: int) -> None:
        if answers > 1:
            self._course.choices += 1
        if seat != self._on_turn and self._meter.begins_turn(self._course, self.inspector):
            self._on_turn = None if self._is_solo else seat

    def play_on(
        self, choosers: Sequence[Chooser], max_moves: int, answers: Answers | None = None
    ) -> None:
        """Plays until the game ends, fails or runs out of moves. `answers` gains each move."""
        state, inspector, note = self.state, self.inspector, self._note
        try:
            for made in range(state.moves_made + 1, max_moves + 1):
                offered = inspector.answers
                if not offered:
                    break
                seat = state.player
                note(seat, len(offered))
                index = choosers[seat](state)
                if answers is not None:
                    answers.append((seat, offered[index]))
                state.apply_index(index)
                if not made % _MOVES_PER_STOP_CHECK and stopping():
                    raise Interrupted
        except RuleError as error:
            self.failure = error

    def played(self, number: int) -> Played:
        moves, result = self.state.moves_made, self.state.result
        opener = next(iter(self._course.turns), None)
        figures: Figures = {}
        if result and not self.failure:
            try:
                figures = self._meter.figures(self._course, self.inspector, result)
            except RuleError as error:
                self.failure = error
        if failure := self.failure:
            return Played(number, self.seed, opener, moves, None, str(failure), str(failure.span))
        return Played(number, self.seed, opener, moves, result, figures=figures)


def batches(games: int, workers: int, largest: int) -> list[range]:
    """The games' numbers, in batches small enough to share out evenly and to show progress."""
    size = max(1, min(largest, games // (workers * _BATCHES_PER_WORKER)))
    return [range(first, min(games, first + size)) for first in range(0, games, size)]
