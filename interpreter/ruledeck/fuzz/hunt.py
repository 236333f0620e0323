"""`fuzz`: plays batches until the games or the time run out, then shrinks what they found."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from attrs import evolve

from ruledeck.engine.game import Game
from ruledeck.errors import RuleError, UsageError
from ruledeck.fuzz import scenario_file, setups
from ruledeck.fuzz.batches import Batch, Sighting, play_batch
from ruledeck.fuzz.coverage import Coverage
from ruledeck.fuzz.findings import Case, Finding, investigate
from ruledeck.fuzz.planner import Aims, Planner
from ruledeck.fuzz.points import Points
from ruledeck.fuzz.report import Report
from ruledeck.fuzz.shrinker import EFFORT
from ruledeck.limits import MAX_MOVES
from ruledeck.source.text import counted
from ruledeck.workers import Workers

USUAL_SECONDS, USUAL_GAMES = 15, 20_000

_SHRINK_SECONDS = 8  # for a finding, in a hunt that goes by the clock
_FULL_EFFORTS = 4  # with more findings than this, they share that much shrinking

Progress = Callable[[float, str], None]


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
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    on_progress: Progress = lambda share, note: None,
) -> Report:
    """Hunts for broken rules, for so many games or seconds, whichever ends first.

    With `games` alone, the report depends only on the arguments and not on `jobs`. `shrink` may be
    a function that says which causes are worth it. With `out`, each finding is written there as a
    test. `on_progress` is told the share done, from 0 to 1, and a few words.
    """
    _check_arguments(game, games, seconds, seed, max_moves, out)
    if games is None and seconds is None:
        games, seconds = USUAL_GAMES, USUAL_SECONDS
    began, points = time.time(), Points(game.rules)
    counts = tuple(setups.player_counts(game, vary_players))
    choices: dict[str, list[str]] = {}
    with suppress(RuleError):  # the first batch will report it
        if vary_options:
            choices = setups.alternatives(game, game.configured(counts[0], fused=False).program)
    deadline = None if seconds is None else began + seconds
    aims = Aims(uuid4().hex, seed, games, deadline, max_moves, counts, choices)
    planner = Planner(game, points, aims)

    def show() -> None:
        total = planner.total
        shares = total.games / (games or math.inf), (time.time() - began) / (seconds or math.inf)
        note = f"{counted(total.games, 'game')}, {counted(len(total.sightings), 'finding')}"
        on_progress(min(1, max(shares)), note)

    with Workers(jobs, scheduler) as workers:
        _play(workers, game, planner, deadline, show)
        lost = tuple(batch.number for batch in workers.lost if isinstance(batch, Batch))
        sightings = sorted(planner.total.sightings.values(), key=_order)
        if sightings:
            on_progress(1, f"shrinking {counted(len(sightings), 'finding')}")
        findings = _investigate(workers, game, aims, sightings, shrink)
    if out is not None:
        findings = [
            evolve(f, test_file=scenario_file.write(f, game.rules, Path(out))) for f in findings
        ]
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
        stalled_on=tuple(name for name, _ in total.stalls.most_common(3) if name),
        findings=tuple(findings),
        coverage=Coverage(game, points, hit, counts, choices),
        interrupted=workers.interrupted,
        bogged_down=planner.is_bogged_down,
        lost_batches=lost,
    )


def _check_arguments(
    game: object, games: object, seconds: object, seed: object, max_moves: object, out: object
) -> None:
    if not isinstance(game, Game):
        raise UsageError(f"{game!r} is not a game; pass what `ruledeck.load` gives")
    for name, number in (("games", 1 if games is None else games), ("max_moves", max_moves)):
        if type(number) is not int or number < 1:
            raise UsageError(f"`{name}` is a whole number from 1, not {number!r}")
    if seconds is not None and not (isinstance(seconds, int | float) and 0 < seconds < 1e9):
        raise UsageError(f"`seconds` is a number above 0, not {seconds!r}")
    if type(seed) is not int or seed.bit_length() > 256:
        raise UsageError("a seed is a whole number of at most 77 digits")
    if isinstance(out, str | os.PathLike):
        _check_folder(Path(out))


def _check_folder(folder: Path) -> None:
    """A long hunt should not end in findings that cannot be written."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.exists(path))
    if not nearest.is_dir():
        raise UsageError(f"findings cannot go in `{folder}`: `{nearest}` is not a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise UsageError(f"findings cannot go in `{folder}`, which is read-only; choose another")


def _order(sighting: Sighting) -> str:
    return sighting.failure.cause


def _play(
    workers: Workers, game: Game, planner: Planner, deadline: float | None, show: Callable[[], None]
) -> None:
    def hand_out() -> None:
        while planner.ready and workers.has_room and (deadline is None or time.time() < deadline):
            workers.submit(play_batch, game, planner.ready.popleft())

    show()
    hand_out()
    for batch, harvest in workers.results():
        planner.give(batch, harvest)
        hand_out()
        show()
    planner.finish()


def _investigate(
    workers: Workers,
    game: Game,
    aims: Aims,
    sightings: list[Sighting],
    shrink: bool | Callable[[str], bool],
) -> list[Finding]:
    """A finding that no worker got to, after Ctrl-C or a death, is shrunk a little here."""
    wanted = [s for s in sightings if (shrink(s.failure.cause) if callable(shrink) else shrink)]
    effort = EFFORT * _FULL_EFFORTS // max(_FULL_EFFORTS, len(wanted))
    seconds = math.inf if aims.deadline is None else _SHRINK_SECONDS * effort / EFFORT
    cases = [
        Case(aims.hunt, s, aims.counts, effort if s in wanted else 0, seconds) for s in sightings
    ]
    done = {finding.cause: finding for finding in workers.map(investigate, game, cases)}
    return [
        done.get(case.sighting.failure.cause)
        or investigate(game, evolve(case, effort=case.effort // 10))
        for case in cases
    ]
