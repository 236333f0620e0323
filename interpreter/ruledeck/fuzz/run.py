"""`fuzz`: plays batches until the games or the time run out, then shrinks what they found."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from uuid import uuid4

from attrs import evolve

from ruledeck.bots.learning.training import nearest_cached_policy
from ruledeck.engine import Game, checked_seed
from ruledeck.errors import RuleError, UsageError
from ruledeck.fuzz import scenario_file, tells
from ruledeck.fuzz.common import causes, setups
from ruledeck.fuzz.common.causes import Failure
from ruledeck.fuzz.findings import Finding, make_finding, merged
from ruledeck.fuzz.reachability.summary import Coverage
from ruledeck.fuzz.report import Report
from ruledeck.fuzz.search.batches import play_batch
from ruledeck.fuzz.search.planner import Planner, RunSettings
from ruledeck.fuzz.search.records import Batch, FailureRecord
from ruledeck.fuzz.shrinking import rounds
from ruledeck.fuzz.shrinking.rounds import Case
from ruledeck.fuzz.shrinking.tuning import EFFORT
from ruledeck.limits import MAX_MOVES, SHRINK_SECONDS, deep_recursion, rare_collection
from ruledeck.source.text import counted
from ruledeck.testing.coverage import Points
from ruledeck.workers import Workers

DEFAULT_SECONDS = 15
DEFAULT_GAMES = 20_000
MAX_SECONDS = 1e9

_FULL_EFFORTS = 4  # with more findings than this, they share that much shrinking
_FALLBACK_EFFORT_DIVISOR = 10
_STALLS_NAMED = 3
_LENGTHS_SHOWN = 3  # findings, in a note of progress

Progress = Callable[[float, str], None]


@deep_recursion()
@rare_collection()
def fuzz(
    game: Game,
    *,
    games: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
    max_moves: int = MAX_MOVES,
    vary_players: bool = True,
    vary_options: bool = False,
    shrink: bool | Callable[[str], bool] = True,
    shrink_seconds: float = SHRINK_SECONDS,
    until: Callable[[int], bool] = lambda causes: False,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    on_progress: Progress = lambda share, note: None,
    on_failure: Callable[[Failure], None] = lambda failure: None,
) -> Report:
    """Searches for broken rules, for so many games or seconds, whichever ends first.

    With `games` alone, the report depends only on the arguments and not on `jobs`. `shrink` may be
    a function that says which causes are worth it, and each gets at most `shrink_seconds` of CPU
    time; more than the default buys more effort in proportion. `until` is told after each batch how
    many causes have been met, and may end the search.

    With `out`, each finding is written there as a test. `on_progress` is told the share done, from
    0 to 1, of the search and then of the shrinking, and a few words. `on_failure` is told of each
    cause when it is first met, long before it is shrunk.
    """
    _check_arguments(game, games, seconds, seed, max_moves, out)
    _check_seconds("shrink_seconds", shrink_seconds)
    if games is None and seconds is None:
        games, seconds = DEFAULT_GAMES, DEFAULT_SECONDS
    began = time.monotonic()
    points = Points.scored(game.rules)
    counts = tuple(setups.player_counts(game, vary_players))
    choices: dict[str, list[str]] = {}
    with suppress(RuleError):  # the first batch will report it
        if vary_options:
            choices = setups.alternatives(game, counts[0])
    deadline = None if seconds is None else began + seconds
    settings = RunSettings(uuid4().hex, seed, games, deadline, max_moves, counts, choices)
    if seconds is not None:  # a count of games fixes both the report and, roughly, its cost
        is_focused = bool(game.rules.amendments or game.options)
        settings = evolve(settings, is_focused=is_focused, guide=nearest_cached_policy(game))
    planner = Planner(game, points, settings)

    met: set[str] = set()

    def show() -> None:
        total = planner.total
        for cause in sorted(total.failures.keys() - met):
            met.add(cause)
            on_failure(total.failures[cause].failure)
        of_games = total.games / (games or math.inf)
        of_time = (time.monotonic() - began) / (seconds or math.inf)
        note = f"{counted(total.games, 'game')}, {counted(len(total.failures), 'finding')}"
        on_progress(min(1, max(of_games, of_time)), note)
        if until(len(total.failures)):
            planner.stop()

    with Workers(jobs, scheduler) as workers:
        _play(workers, game, planner, deadline or math.inf, show)
        lost = tuple(batch.number for batch in workers.lost if isinstance(batch, Batch))
        looks = tells.plan(game, points, planner.corpus, planner.total.moves)
        failures = sorted(planner.total.failures.values(), key=_cause)
        if any(causes.is_engine_fault(f.failure) or f.failure.is_slow for f in failures):
            looks = []  # they would meet the same fault, and lose the report or take minutes
        look = partial(tells.look, settings.run_id)
        told = [tell for found in workers.map(look, game, looks) for tell in found]
        cases = _cases(settings, failures, shrink, shrink_seconds)
        cases = _shrink(workers, game, cases, on_progress)
        findings = _make_findings(workers, game, cases)
    unwritten = None if out is None else scenario_file.write_all(findings, game.rules, Path(out))
    total = planner.total
    hit = {number for number in planner.corpus.counts if type(number) is int} | total.constants
    return Report(
        title=game.title,
        seed=seed,
        players=counts,
        games=total.games,
        moves=total.moves,
        unfinished=total.unfinished,
        max_moves=max_moves,
        stalled_on=tuple(name for name, _ in total.stalls.most_common(_STALLS_NAMED) if name),
        findings=tuple(findings),
        tells=tells.distinct(told),
        coverage=Coverage(game, points, hit, counts, choices),
        interrupted=workers.interrupted,
        too_slow=planner.is_too_slow,
        lost_batches=lost,
        unwritten=unwritten,
        out_of_time=sum(case.is_out_of_time for case in cases),
    )


def _check_arguments(
    game: object, games: object, seconds: object, seed: object, max_moves: object, out: object
) -> None:
    if not isinstance(game, Game):
        raise UsageError(f"{game!r} is not a game; pass what `ruledeck.load` gives")
    for name, number in (("games", 1 if games is None else games), ("max_moves", max_moves)):
        if type(number) is not int or number < 1:
            raise UsageError(f"`{name}` is a whole number from 1, not {number!r}")
    if seconds is not None:
        _check_seconds("seconds", seconds)
    if not isinstance(seed, int):
        raise UsageError("a seed is a whole number of at most 77 digits")
    checked_seed(seed)
    if isinstance(out, str | os.PathLike):
        _check_folder(Path(out))


def _check_seconds(name: str, seconds: object) -> None:
    if not (isinstance(seconds, int | float) and 0 < seconds < MAX_SECONDS):
        raise UsageError(f"`{name}` is a number above 0, not {seconds!r}")


def _check_folder(folder: Path) -> None:
    """A long run should not end in findings that cannot be written."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.exists(path))
    if not nearest.is_dir():
        raise UsageError(f"findings cannot go in `{folder}`: `{nearest}` is not a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise UsageError(f"findings cannot go in `{folder}`, which is read-only; choose another")


def _cause(record: FailureRecord) -> str:
    return record.failure.cause


def _play(
    workers: Workers, game: Game, planner: Planner, deadline: float, show: Callable[[], None]
) -> None:
    def hand_out() -> None:
        while planner.ready and workers.has_room and (left := deadline - time.monotonic()) > 0:
            workers.submit(play_batch, game, evolve(planner.ready.popleft(), seconds=left))

    show()
    hand_out()
    for batch, result in workers.results(deadline):
        planner.add_result(batch, result)
        show()
        hand_out()
    planner.finish()


def _cases(
    settings: RunSettings,
    failures: list[FailureRecord],
    shrink: bool | Callable[[str], bool],
    seconds: float,
) -> list[Case]:
    is_wanted = shrink if callable(shrink) else lambda _: shrink
    wanted = [cause for cause in map(_cause, failures) if is_wanted(cause)]
    share = _FULL_EFFORTS / max(_FULL_EFFORTS, len(wanted))
    return [
        rounds.case_of(
            settings.run_id,
            record,
            settings.counts,
            effort=int(EFFORT * share) if _cause(record) in wanted else 0,
            seconds=seconds * share,
            stretch=max(1, seconds / SHRINK_SECONDS),
        )
        for record in failures
    ]


def _shrink(workers: Workers, game: Game, cases: list[Case], on_progress: Progress) -> list[Case]:
    """Each case goes its own way, a round at a time. One whose worker dies stays as it was."""
    latest = {case.failure.cause: case for case in cases}

    def go_on(case: Case) -> None:
        latest[case.failure.cause] = case
        if case.share_done < 1 and not workers.interrupted:
            workers.submit(rounds.shrink_once, game, case)
        shown = latest.values()
        lengths = ", ".join(f"{each.found_in:,} to {len(each.indexes):,}" for each in shown)
        note = f"shrinking {counted(len(shown), 'finding')}"
        share = sum(each.share_done for each in shown) / len(shown)
        on_progress(share, f"{note}: {lengths} moves" if len(shown) <= _LENGTHS_SHOWN else note)

    for case in cases:
        go_on(case)
    for _, shrunk in workers.results():
        if shrunk:
            go_on(shrunk)
    return list(latest.values())


def _finished(game: Game, case: Case) -> Finding:
    return make_finding(game, rounds.finish(game, case))


def _make_findings(workers: Workers, game: Game, cases: list[Case]) -> list[Finding]:
    """A finding that no worker got to, after Ctrl-C or a death, is made here with less effort."""
    done = {finding.cause: finding for finding in workers.map(_finished, game, cases)}
    findings = [
        done.get(case.failure.cause)
        or _finished(game, evolve(case, effort=case.effort // _FALLBACK_EFFORT_DIVISOR))
        for case in cases
    ]
    return merged(findings, game.rules)
