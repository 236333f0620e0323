"""`ruledeck simulate`: statistics from many games between bots."""

from __future__ import annotations

import re
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from ruledeck.check import find_option
from ruledeck.engine import Game
from ruledeck.errors import UsageError
from ruledeck.ir import types as t
from ruledeck.limits import MAX_MOVES
from ruledeck.ui.cli import common, runs

if TYPE_CHECKING:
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
        help="Play for each value of an option or of `players`: steal, size=4,6,8, size=4..8.",
    ),
]
Csv = Annotated[
    str | None, typer.Option("--csv", metavar="FILE.csv", help="Also write a row a game.")
]
Profile = Annotated[bool, typer.Option("--profile", help="List the lines that cost the most time.")]

_DEFAULT_GAMES = 200
_MOST_VALUES = 50


def simulate(
    game: common.GameName,
    variants: common.Variants = None,
    games: Games = _DEFAULT_GAMES,
    seats: runs.Seats = "random",
    budget: runs.Budget = None,
    alternate: Alternate = False,
    sweep: Sweep = None,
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
    from ruledeck.ui.cli.progress import progress, training_progress
    from ruledeck.ui.reports import blocks, simulation
    from ruledeck.workers import Workers

    seed = seed or 0
    with common.reporting(as_json):
        lineup = runs.lineup(seats, budget, max_moves, alternate)
        loaded = common.load(game, variants, runs.players(players, lineup), pairs)
        warned = len(loaded.checked.warnings)
        setups = {"": loaded} if sweep is None else _swept(loaded, sweep)
        common.warn_of_cards(loaded.checked.warnings[warned:])
        inputs = loaded.checked.inputs
        runs.check_output("--csv", csv, ".csv", inputs=inputs)
        runs.check_output("--report", report, ".html", ".htm", inputs=inputs)
        for setup in setups.values():
            lineup.kinds(setup.prepare().players)  # so that no value is refused halfway
        done: list[Run] = []
        with Workers(jobs, scheduler) as workers, ExitStack() as stack:
            with training_progress() as training:
                for setup in setups.values():
                    lineup.ready(setup, workers=workers, progress=training)
            show = stack.enter_context(progress("Playing", games * len(setups)))
            for label, setup in setups.items():
                result = stats.simulate(
                    setup, games, lineup, seed, workers=workers, rows=bool(csv), reach=bool(report),
                    profile=profile, show=lambda played: show(games * len(done) + played),
                )  # fmt: skip
                if result.tally.games:
                    done.append(simulation.Run(label, setup, lineup, result))
        runs.warn_of_losses(workers)
        if not done:
            raise typer.Exit(runs.INTERRUPTED if workers.interrupted else common.RULES_PROBLEM)
    try:
        if as_json:
            common.print_json(simulation.as_json(done, seed))
        else:
            blocks.show(simulation.blocks(done, not everything), simulation.headline(done, seed))
    finally:  # even if the reader, such as `head`, has had enough
        with common.reporting():
            if csv:
                runs.write(simulation.as_csv(done), csv, inputs)
            if report:
                runs.write(_page(done, seed), report, inputs)
    if any(
        run.result.first_failure or (strict and run.tally.statuses["unfinished"]) for run in done
    ):
        raise typer.Exit(common.RULES_PROBLEM)
    if workers.interrupted:
        raise typer.Exit(runs.INTERRUPTED)


def _swept(game: Game, sweep: str) -> dict[str, Game]:
    """The game under each value, by its label."""
    name, _, given = (part.strip() for part in sweep.partition("="))
    rules = game.rules
    if name == "players" and name not in rules.options:
        counts = _values(given or f"{rules.least}..{rules.most}")
        if wrong := [count for count in counts if not re.fullmatch("[0-9]{1,3}", count)]:
            raise UsageError(f"`{wrong[0]}` is not a number of players")
        return {f"players={n}": Game(game.checked, int(n), game.options) for n in counts}
    option = find_option(rules, name)
    listed = [
        str(value).lower() if isinstance(value, bool) else str(value) for value in option.listed
    ]
    if isinstance(option.type, t.EnumType):
        listed = listed or list(option.type.members)
    elif option.type is t.BOOL:
        listed = listed or ["false", "true"]
    values = _values(given) or listed
    if not values:
        raise UsageError(
            f"say which values to try, such as `--sweep {option.name}=4,6,8` or `=4..8`"
        )
    return {f"{option.name}={v}": game.configured(options={option.name: v}) for v in values}


def _values(text: str) -> list[str]:
    values: list[str] = []
    for part in filter(None, map(str.strip, text.split(","))):
        if ends := re.fullmatch(r"(-?[0-9]{1,18}) *\.\. *(-?[0-9]{1,18})", part):
            first, last = sorted(map(int, ends.groups()))
            values += map(str, range(first, last + 1)[: _MOST_VALUES + 1])
        else:
            values.append(part)
    if len(values) > _MOST_VALUES:
        raise UsageError(f"a sweep has at most {_MOST_VALUES} values; list fewer, with commas")
    return values


def _page(done: list[Run], seed: int) -> bytes:
    from ruledeck.testing.coverage import unreached_lines
    from ruledeck.ui.reports import charts, page, simulation

    game = done[0].game
    series = [charts.Series(run.label, run.game.seats, run.tally) for run in done]
    unreached = unreached_lines(game.rules, [place for run in done for place in run.result.reached])
    body = simulation.blocks(done, is_brief=False)
    return page.page(
        game.title, simulation.headline(done, seed), body, series, game.rules, unreached
    )
