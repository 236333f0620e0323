"""`ruledeck train`: trains the learned bot, and says what it has come to prefer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from ruledeck.ui.cli.shared import common, runs
from ruledeck.ui.console import say

if TYPE_CHECKING:
    from ruledeck.bots import Policy
    from ruledeck.engine import Game
    from ruledeck.stats import Simulation
    from ruledeck.workers import Workers

# A trial of strength is about so many moves, within these numbers of games.
_TRIAL_MOVES = 12_000
_FEWEST_GAMES = 20
_MOST_GAMES = 400
_LONGEST_GAME = 2000

Moves = Annotated[
    int | None,
    typer.Option(
        "--moves",
        metavar="N",
        min=1,
        help="Train on this many, to compare; `learned` keeps the usual.",
    ),
]


def train(
    game: common.GameName,
    variants: common.Variants = None,
    players: common.Players = None,
    pairs: common.Settings = None,
    moves: Moves = None,
    jobs: common.Jobs = None,
    scheduler: common.Scheduler = None,
    everything: runs.Everything = False,
    as_json: common.Json = False,
) -> None:
    """Train the learned bot, and say what it prefers."""
    from ruledeck import bots
    from ruledeck.ui.cli.shared.progress import training_progress
    from ruledeck.ui.reports import blocks, training
    from ruledeck.workers import Workers

    with common.reporting(as_json):
        loaded = common.load(game, variants, players, pairs)
        with Workers(jobs, scheduler) as workers:
            with training_progress() as show:
                policy = bots.policy_for(loaded, workers=workers, progress=show, moves=moves)
            habits = bots.habits(loaded, policy, workers)
            own = _trial(loaded, ("learned",), policy, workers)
            rivals = ("random",) * (loaded.players - 1)
            seats = ("random",) if loaded.is_cooperative else ("learned", *rivals)
            rival = _trial(loaded, seats, policy, workers)
        if workers.interrupted:
            say("Interrupted.", "bold yellow", stderr=True)
            raise typer.Exit(runs.INTERRUPTED)
    trained = training.Trained(loaded, policy, habits, own.tally, rival.tally)
    if as_json:
        common.print_json(training.as_json(trained))
    else:
        blocks.show(training.blocks(trained, not everything), training.headline(trained))
    if failed := own.first_failure or rival.first_failure:
        say(f"error: the rules failed in some games, as here:\n{failed.failure}", stderr=True)
        raise typer.Exit(common.RULES_PROBLEM)


def _trial(game: Game, seats: tuple[str, ...], policy: Policy, workers: Workers) -> Simulation:
    """The first games show how long a game is, and so how many more can be afforded."""
    from ruledeck.stats import Lineup, simulate

    lineup = Lineup(seats, alternate=True, max_moves=_LONGEST_GAME, policy=policy)
    trial = simulate(game, _FEWEST_GAMES, lineup, workers=workers)
    affordable = _TRIAL_MOVES * _FEWEST_GAMES // max(1, trial.tally.moves)
    if (more := min(affordable, _MOST_GAMES) - _FEWEST_GAMES) > 0:
        trial.merge(simulate(game, more, lineup, seed=1, workers=workers))
    return trial
