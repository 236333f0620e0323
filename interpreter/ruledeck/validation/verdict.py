"""Tests, compares and fuzzes a variant, and comes to a verdict."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Literal

from attrs import Factory, define, evolve

from ruledeck.bots import check_kind
from ruledeck.engine import (
    Game,
)
from ruledeck.errors import RuleError, SetupError, UsageError
from ruledeck.fuzz import Failure, Finding, Report, fuzz
from ruledeck.fuzz.run import MAX_SECONDS
from ruledeck.stats import Lineup, simulate
from ruledeck.testing.coverage import Line, Points, line_of
from ruledeck.validation import findings, tests
from ruledeck.validation.amendments import amendments, own_files
from ruledeck.validation.baseline import parent_game
from ruledeck.validation.comparison import Comparison, Effect, Plan, compare
from ruledeck.validation.differences import Difference, differences
from ruledeck.validation.overruling import Overruled, overruled_by
from ruledeck.workers import Workers

Verdict = Literal["sound", "broken", "no effect", "inconclusive"]
Progress = Callable[[float, str], None]

# Unless told otherwise, the fuzzer gets about this many moves of whole games, within these bounds.
# A limit in seconds would let a busy machine call a broken variant sound.
_FUZZ_MOVES = 50_000
_FEWEST_FUZZED = 40
_MOST_FUZZED = 2_000
_TRIAL_GAMES = 3
_FUZZ_SHARE = 0.2  # of the progress bar

# In percentage points
DEFAULT_PRECISION = 4
_FINEST = 0.25
_COARSEST = 50


@define
class Validation:
    """`base` and `comparison` are None for a game with no variant.

    `fuzzed` is None if a test has already shown it broken, or after an early Ctrl-C.
    """

    game: Game
    base: Game | None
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
            compared is None
            or compared.differs
            or bool(self.tested.changed or self.tested.unusable)
            or not compared.pairs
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
    def is_broken(self) -> bool:
        fuzzed = self.fuzzed
        return bool(self.tested.failed or (fuzzed and (fuzzed.new or fuzzed.pair_failure)))

    def is_surely_new(self, failure: Failure | Finding) -> bool:
        """Whether it lies in the variant's own lines, or is a check that its tests overrule too."""
        if self.base is None or self.overruled_in(failure) in self.tested.overruled:
            return True
        span, own = failure.span, own_files(self.base, self.game)
        return bool(span and span.source.name in own and failure.kind != "invariant")

    def overruled_in(self, finding: Failure | Finding) -> Overruled | None:
        """The plain game's check, if that is all that fails in this finding."""
        has_file = self.game.rules.variants
        return overruled_by(finding.span, self.base.rules) if self.base and has_file else None

    @property
    def overruled(self) -> list[Overruled]:
        """The plain game's checks that fail under the variant, in fuzzing or in tests."""
        in_fuzzing = map(self.overruled_in, self.fuzzed.new if self.fuzzed else ())
        return list(dict.fromkeys([*filter(None, in_fuzzing), *self.tested.overruled]))

    @property
    def verdict(self) -> Verdict:
        if self.is_broken:
            return "broken"
        if self.is_cut_short or not all(effect.is_reached for effect in self.effects):
            return "inconclusive"
        return "sound" if self.changes_play else "no effect"


def validate(
    game: Game,
    *,
    against: Game | None = None,
    base_options: Mapping[str, object] | None = None,
    lineup: Lineup | None = None,
    precision: float | None = None,
    games: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
    vary_players: bool = True,
    jobs: int | None = 1,
    scheduler: str | None = None,
    on_progress: Progress = lambda share, note: None,
    on_fault: Callable[[Failure, bool], None] = lambda failure, is_sure: None,
) -> Validation:
    """Judges a game's variant files and options against its parent, or `against` another game.

    It tests, then fuzzes, then plays pairs, and stops at the first of these that shows it broken.
    `base_options` are set on both sides. Pairs are played until each change in wins is known to
    within `precision` points. `games` instead says how many pairs to play and how many games to
    fuzz, and `seconds` is how long to fuzz instead. `on_fault` is told of each fault as the
    fuzzer meets it, and whether it is sure to make the verdict `broken`.
    """
    _check_arguments(precision, games, seconds)
    has_variant = bool(game.rules.variants or game.options or against)
    plain = against.configured(options=base_options) if against else parent_game(game, base_options)
    game = Game(game.checked, game.players, {**(base_options or {}), **game.options})
    counts = _counts(game, vary_players)
    if not counts:
        game.prepare()
    game = game.configured(counts[0])
    base_counts = _counts(plain, vary=True) if has_variant else []
    shared = [count for count in counts if count in base_counts]
    base = plain.configured((shared or base_counts)[0]) if base_counts else None
    found = Validation(game, base, lineup or Lineup(("learned",)), seed)
    found.lineup.kinds((shared or counts)[0])
    for kind in found.lineup.seats:
        check_kind(kind, base or game)
    if base:
        with suppress(RuleError):
            found.comparison = Comparison(game, amendments(base, game))

    with Workers(1) as workers:
        on_progress(0, "running the tests")
        found.tested = tests.run(game, base, lambda: workers.interrupted)
    found.interrupted = workers.interrupted
    if found.interrupted or found.is_broken:
        return found

    fuzzed_games = None if seconds else games or _default_games(game)

    def run_fuzzer(fuzzed: Game, shrink: bool) -> Report:
        def tell(failure: Failure) -> None:
            if fuzzed is game:
                on_fault(failure, found.is_surely_new(failure))

        report = fuzz(
            fuzzed, games=fuzzed_games, seconds=seconds, seed=seed,
            max_moves=found.lineup.max_moves, vary_players=vary_players, shrink=shrink, jobs=jobs,
            scheduler=scheduler, on_failure=tell,
            on_progress=lambda share, note: on_progress(share * _FUZZ_SHARE, f"fuzzing: {note}"),
        )  # fmt: skip
        found.interrupted |= report.interrupted
        return report

    found.fuzzed = findings.run(game, base, run_fuzzer, found.is_surely_new)
    if not found.is_cut_short:
        found.tested.blame_set_ups([*map(found.overruled_in, found.fuzzed.report.findings)])
    if found.interrupted or found.is_broken or not shared:
        return found

    def show(share: float, note: str) -> None:
        on_progress(_FUZZ_SHARE + share * (1 - _FUZZ_SHARE), note)

    plan = Plan(plain.recipe, found.lineup, seed, games, (precision or DEFAULT_PRECISION) / 100)
    with Workers(jobs, scheduler) as workers:
        found.comparison = compare(game, shared, plan, workers, show)
    found.fuzzed.add_pairs(found.comparison.pairs + found.comparison.steered)
    found.interrupted = workers.interrupted
    found.lost = len(workers.lost)
    return found


def _check_arguments(precision: float | None, games: int | None, seconds: float | None) -> None:
    if games is not None and (type(games) is not int or games < 1):
        raise UsageError(f"the number of games is a whole number from 1, not {games!r}")
    if seconds is not None and not 0 < seconds < MAX_SECONDS:
        raise UsageError(f"the number of seconds is above 0, not {seconds!r}")
    if precision is not None and games is not None:
        raise UsageError("the precision decides the number of games; give only one of the two")
    if precision is not None and not _FINEST <= precision <= _COARSEST:
        raise UsageError(
            f"the precision is in points, from {_FINEST} to {_COARSEST}, not {precision!r}"
        )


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


def _default_games(game: Game) -> int:
    """About `_FUZZ_MOVES` moves' worth, going by the length of a few random games."""
    longest = _FUZZ_MOVES // _FEWEST_FUZZED
    trial = simulate(game, _TRIAL_GAMES, Lineup(max_moves=longest)).tally
    games = _FUZZ_MOVES * trial.games // max(1, trial.moves)
    return max(_FEWEST_FUZZED, min(_MOST_FUZZED, round(games, -1)))
