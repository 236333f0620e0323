"""`ruledeck simulate`: statistics from many games between bots."""

from __future__ import annotations

from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from ruledeck.errors import UsageError
from ruledeck.limits import MAX_MOVES
from ruledeck.ui.cli.shared import common, runs

if TYPE_CHECKING:
    from collections.abc import Mapping

    from ruledeck.engine import Game
    from ruledeck.ir import model
    from ruledeck.ui.reports.simulation import Run

Games = Annotated[int, typer.Option("--games", metavar="N", min=1, help="How many to play.")]
Alternate = Annotated[
    bool, typer.Option("--alternate", help="Move the bots one seat on after each game.")
]
Sweep = Annotated[
    str | None,
    typer.Option(
        "--sweep",
        metavar="NAME[=VALUES]",
        help="Play each value of an option, `players` or a card's field: size=4..8, Hag.cost=4,5",
    ),
]
Start = Annotated[
    str | None,
    typer.Option("--from", metavar="TEST", help="Start where the test with this in its name ends."),
]
Asks = Annotated[
    list[str] | None,
    typer.Option("--ask", metavar="EXPR", help="Work this out as each game ends; repeatable."),
]
Csv = Annotated[
    str | None, typer.Option("--csv", metavar="FILE.csv", help="Also write a row a game.")
]
Profile = Annotated[bool, typer.Option("--profile", help="List the lines that cost the most time.")]

_DEFAULT_GAMES = 200


def simulate(
    game: common.GameName,
    variants: common.Variants = None,
    games: Games = _DEFAULT_GAMES,
    seats: runs.Seats = "random",
    budget: runs.Budget = None,
    alternate: Alternate = False,
    sweep: Sweep = None,
    start: Start = None,
    asks: Asks = None,
    players: common.Players = None,
    pairs: common.Settings = None,
    seed: common.Seed = 0,
    max_moves: common.MaxMoves = MAX_MOVES,
    jobs: common.Jobs = None,
    scheduler: common.Scheduler = None,
    profile: Profile = False,
    csv: Csv = None,
    report: runs.Report = None,
    everything: runs.Everything = False,
    strict: common.Strict = False,
    as_json: common.Json = False,
) -> None:
    """Play many games between bots, and print statistics."""
    from ruledeck import stats
    from ruledeck.stats import measures
    from ruledeck.stats.sweeps import swept
    from ruledeck.ui.cli.shared.progress import progress, training_progress
    from ruledeck.ui.reports import blocks, simulation, simulation_data
    from ruledeck.workers import Workers

    seed = seed or 0
    with common.reporting(as_json):
        lineup = runs.lineup(seats, budget, max_moves, alternate)
        loaded = common.load(game, variants, runs.players(players, lineup), pairs)
        warned = len(loaded.checked.warnings)
        setups = {"": loaded} if sweep is None else swept(loaded, sweep)
        common.warn_of_cards(loaded.checked.warnings[warned:])
        if start and (players or (sweep or "").partition("=")[0].strip() == "players"):
            raise UsageError("a test says how many play, so `--from` takes no number of players")
        inputs = loaded.checked.inputs
        runs.check_output("--csv", csv, ".csv", inputs=inputs)
        runs.check_output("--report", report, ".html", ".htm", inputs=inputs)
        tests = _tests_named(start, setups) if start else {}
        seated = {
            label: each.for_test(tests[label], optimize=True) if tests else each
            for label, each in setups.items()
        }
        for each in seated.values():
            each.title = loaded.title  # a card's field is swept by a variant, which is not named
            lineup.kinds(each.prepare().players)  # so that no value is refused halfway
            for text in asks or ():
                measures.expression(each, text)
        done: list[Run] = []
        with Workers(jobs, scheduler) as workers, ExitStack() as stack:
            with training_progress() as training:
                # One policy for all the values, so that two trainings do not pass for a trend.
                lineups = {
                    count: lineup.ready(
                        *(each for each in seated.values() if each.players == count),
                        workers=workers, progress=training,
                    )
                    for count in sorted({each.players for each in seated.values()})
                }  # fmt: skip
            show = stack.enter_context(progress("Playing", games * len(setups)))
            for label, setup in setups.items():
                result = stats.simulate(
                    setup, games, lineups[seated[label].players], seed, workers=workers,
                    rows=bool(csv), reach=bool(report), profile=profile, start=tests.get(label),
                    asks=asks or (), show=lambda played: show(games * len(done) + played),
                )  # fmt: skip
                if result.tally.games:
                    done.append(
                        simulation.Run(label, seated[label], lineup, result, tests.get(label))
                    )
        runs.warn_of_losses(workers)
        if not done:
            raise typer.Exit(runs.INTERRUPTED if workers.interrupted else common.RULES_PROBLEM)
    try:
        if as_json:
            common.print_json(simulation_data.as_json(done, seed))
        else:
            blocks.show(simulation.blocks(done, not everything), simulation.headline(done, seed))
    finally:  # even if the reader, such as `head`, has had enough
        with common.reporting():
            if csv:
                runs.write(simulation_data.as_csv(done), csv, inputs)
            if report:
                runs.write(_page(done, seed), report, inputs)
    if any(run.result.first_failure or (strict and run.capped) for run in done):
        raise typer.Exit(common.RULES_PROBLEM)
    if workers.interrupted:
        raise typer.Exit(runs.INTERRUPTED)


def _tests_named(text: str, setups: Mapping[str, Game]) -> dict[str, model.Test]:
    from ruledeck.session.scenarios import find_test

    return {label: find_test(each, text) for label, each in setups.items()}


def _page(done: list[Run], seed: int) -> bytes:
    from ruledeck.testing.coverage import unreached_lines
    from ruledeck.ui.reports import charts, page, simulation

    game = done[0].game
    series = [charts.Series(run.label, run.game.seats, run.tally) for run in done]
    unreached = unreached_lines(game.rules, [place for run in done for place in run.result.reached])
    body = simulation.blocks(done, is_brief=False)
    return page.page(
        game.title,
        simulation.headline(done, seed),
        body,
        charts.charts(series),
        game.rules,
        unreached,
    )
