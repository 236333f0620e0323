"""Tests, compares and fuzzes a variant, and comes to a verdict."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Literal

from attrs import Factory, define, evolve

from ruledeck.engine import (
    Game,
)
from ruledeck.errors import RuleError, SetupError, UsageError
from ruledeck.fuzz import Report, fuzz
from ruledeck.fuzz.run import MAX_SECONDS
from ruledeck.stats import Lineup
from ruledeck.testing.coverage import Line, Points, line_of
from ruledeck.validation import findings, tests
from ruledeck.validation.amendments import amendments
from ruledeck.validation.comparison import Comparison, Effect, Plan, compare
from ruledeck.validation.differences import Difference, differences
from ruledeck.validation.pairs import plain_game
from ruledeck.workers import Workers

Verdict = Literal["sound", "broken", "no effect", "inconclusive"]
Progress = Callable[[float, str], None]

# Unless told otherwise, the fuzzer gets about this many moves of whole games, within these bounds.
# A limit in seconds would let a busy machine call a broken variant sound.
_FUZZ_MOVES = 50_000
_FEWEST_FUZZED = 40
_MOST_FUZZED = 2_000


@define
class Validation:
    """`comparison` is None for a game with no variant. `fuzzed` is None after an early Ctrl-C."""

    game: Game
    lineup: Lineup
    seed: int
    tested: tests.Tested = Factory(tests.Tested)
    comparison: Comparison | None = None
    fuzzed: findings.Fuzzed | None = None
    interrupted: bool = False
    lost: int = 0  # batches of pairs that killed a worker twice

    @cached_property
    def differences(self) -> list[Difference]:
        compared = self.comparison
        return (
            differences(compared.pairs, compared.game.seats) if compared and compared.pairs else []
        )

    @cached_property
    def effects(self) -> list[Effect]:
        """What the fuzzer reached counts too, unless the verdict would then be `no effect`."""
        compared, fuzzed = self.comparison, self.fuzzed
        if compared is None:
            return []
        if fuzzed is None or not self.changes_play:
            return compared.effects
        reached = fuzzed.report.coverage.reached

        def with_fuzzing(effect: Effect) -> Effect:
            span = effect.amendment.span
            seen = reached(span) if span and effect.amendment.evidence.locations else None
            if seen is None:  # the fuzzer cannot watch it, so with no pairs it counts as reached
                seen = not compared.pairs
            return evolve(effect, is_reached=effect.is_reached or seen)

        return list(map(with_fuzzing, compared.effects))

    @property
    def changes_play(self) -> bool:
        compared = self.comparison
        return (
            compared is None or compared.differs or bool(self.tested.changed) or not compared.pairs
        )

    @property
    def unreached_lines(self) -> set[Line]:
        """Those that the fuzzer never ran, less the amendments that a paired game did."""
        if self.fuzzed is None:
            return set()
        coverage = self.fuzzed.report.coverage
        lines: set[Line] = set()
        spans = [point.span for point in (*coverage.unreached, *coverage.elsewhere)]
        reached = [effect.amendment.span for effect in self.effects if effect.is_reached]
        runnable = {line_of(point.span) for point in Points.playable(self.game.rules).all}
        for span in (span for span in spans if span not in reached):
            last = span.end_line - 1 if span.end_column == 1 else span.end_line
            lines |= {(span.source.name, line) for line in range(span.line, last + 1)}
        return lines & runnable

    @property
    def is_cut_short(self) -> bool:
        return self.interrupted or not (self.fuzzed and self.fuzzed.report.games)

    @property
    def verdict(self) -> Verdict:
        if self.tested.failed or (self.fuzzed and (self.fuzzed.new or self.fuzzed.pair_failure)):
            return "broken"
        if self.is_cut_short or not all(effect.is_reached for effect in self.effects):
            return "inconclusive"
        return "sound" if self.changes_play else "no effect"


def validate(
    game: Game,
    *,
    base_options: Mapping[str, object] | None = None,
    lineup: Lineup | None = None,
    games: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
    vary_players: bool = True,
    jobs: int | None = 1,
    scheduler: str | None = None,
    on_progress: Progress = lambda share, note: None,
) -> Validation:
    """Judges a game's variant files and options against the plain game.

    `base_options` are set on both sides. `games` is how many pairs to play and how many games to
    fuzz, and `seconds` is how long to fuzz instead.
    """
    if games is not None and (type(games) is not int or games < 1):
        raise UsageError(f"the number of games is a whole number from 1, not {games!r}")
    if seconds is not None and not 0 < seconds < MAX_SECONDS:
        raise UsageError(f"the number of seconds is above 0, not {seconds!r}")
    plain = plain_game(game, base_options)
    has_variant = bool(game.rules.variants or game.options)
    game = Game(game.checked, game.players, plain.options | game.options)
    counts = _counts(game, vary_players)
    if not counts:
        game.prepare()
    game = game.configured(counts[0])
    base_counts = _counts(plain, vary=True) if has_variant else []
    shared = [count for count in counts if count in base_counts]
    base = plain.configured((shared or base_counts)[0]) if base_counts else None
    found = Validation(game, lineup or Lineup(), seed)
    found.lineup.kinds((shared or counts)[0])
    with Workers(jobs, scheduler) as workers:
        on_progress(0, "running the tests")
        found.tested = tests.run(game, base, lambda: workers.interrupted)
        if shared:
            plan = Plan(found.lineup, seed, plain.options)
            found.comparison = compare(
                game, shared, plan, games, workers,
                lambda share: on_progress(share / 2, "playing pairs of games"),
            )  # fmt: skip
        elif base:
            with suppress(RuleError):
                found.comparison = Comparison(game, amendments(base, game))
    found.interrupted = workers.interrupted
    found.lost = len(workers.lost)
    if found.interrupted:
        return found
    if games is None and seconds is None:
        games = _default_games(found.comparison)
    elif seconds is not None:
        games = None

    def run_fuzzer(fuzzed: Game, shrink: bool) -> Report:
        report = fuzz(
            fuzzed, games=games, seconds=seconds, seed=seed, max_moves=found.lineup.max_moves,
            vary_players=vary_players, shrink=shrink, jobs=jobs, scheduler=scheduler,
            on_progress=lambda share, note: on_progress((1 + share) / 2, f"fuzzing: {note}"),
        )  # fmt: skip
        found.interrupted |= report.interrupted
        return report

    pairs = found.comparison.pairs + found.comparison.steered if found.comparison else []
    found.fuzzed = findings.run(game, base, pairs, run_fuzzer)
    return found


def _counts(game: Game, vary: bool) -> list[int]:
    """The player counts whose set-up the rules accept, the game's own first."""
    rules = game.rules
    accepted = []
    for count in dict.fromkeys(
        [game.players, *(range(rules.least, rules.most + 1) if vary else ())]
    ):
        with suppress(SetupError):
            game.configured(count, optimize=False).prepare()
            accepted.append(count)
    return accepted


def _default_games(compared: Comparison | None) -> int:
    pairs = compared.pairs if compared else []
    moves = sum(pair.variant.moves for pair in pairs)
    games = _FUZZ_MOVES * len(pairs) // moves if moves else _MOST_FUZZED
    return max(_FEWEST_FUZZED, min(_MOST_FUZZED, round(games, -1)))
