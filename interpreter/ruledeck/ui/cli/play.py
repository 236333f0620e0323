"""`ruledeck play`: a game in the terminal."""

from __future__ import annotations

from typing import Annotated

import typer

from ruledeck.engine import Game, saves
from ruledeck.errors import RuledeckError, UsageError
from ruledeck.session import MAX_MOVES_IN_A_ROW, Auto, Session, Setup, check_save_path
from ruledeck.ui.cli.shared import common

GameOrSave = Annotated[
    str,
    typer.Argument(metavar="GAME", help="A .rules file, a bundled game's name or a saved game."),
]
Seats = Annotated[
    str | None,
    typer.Option(
        "--seats",
        metavar="KINDS",
        help="human, a level (easy, medium, hard) or a bot for each seat; the last fills the rest. "
        "Default: human,easy.",
    ),
]
Budget = Annotated[
    int | None,
    typer.Option("--budget", metavar="N", min=1, help="How many times mcts plays ahead a move."),
]
Decline = Annotated[
    Auto | None,
    typer.Option(
        "--auto",
        help="Decline response windows unasked: forced ones, or all. "
        "With off, even a terminal asks every question.",
    ),
]
Debug = Annotated[bool, typer.Option("--debug", help="See everything; add the authors' commands.")]
From = Annotated[
    str | None,
    typer.Option("--from", metavar="TEST", help="Start where the test with this in its name ends."),
]
SaveAs = Annotated[
    str | None, typer.Option("--save", metavar="FILE", help="Save the game here on leaving.")
]


def play(
    game: GameOrSave,
    variants: common.Variants = None,
    seats: Seats = None,
    players: common.Players = None,
    pairs: common.Settings = None,
    seed: common.Seed = None,
    auto: Decline = None,
    budget: Budget = None,
    max_moves: common.MaxMoves = MAX_MOVES_IN_A_ROW,
    debug: Debug = False,
    test: From = None,
    save: SaveAs = None,
) -> None:
    """Play in the terminal, against bots or at one keyboard. Reads piped input too."""
    from ruledeck.ui.terminal.keyboard import keyboard
    from ruledeck.ui.terminal.layout.screen import TROUBLE, Screen
    from ruledeck.ui.terminal.loop import Repl

    screen = Screen()
    keys = keyboard(screen)
    # An author steps through every question, unless they ask otherwise.
    skips = keys.is_terminal and auto != Auto.OFF and not (debug and auto is None)
    named = () if seats is None else seats.split(",")
    setup = Setup(named, debug, auto or Auto.OFF, budget, max_moves, skips)
    with common.reporting():
        check_save_path(save or "")
        session, failure = opened(setup, game, variants, players, pairs, seed, test)
        if failure:
            screen.verbatim(f"The test fails, so play starts there: {failure}", TROUBLE)
        train_seats(session)
        status = Repl(session, setup, screen, keys, save).run()
    raise typer.Exit(status)


def train_seats(session: Session) -> None:
    """Trains `learned` now, if it is seated, so that the game does not stop for it later."""
    from ruledeck import bots
    from ruledeck.ui.cli.shared.progress import training_progress

    game = session.state.game
    if any(bots.needs_policy(kind, game) for kind in session.seats.kinds):
        with training_progress() as show:
            bots.policy_for(game, progress=show)


def opened(
    setup: Setup,
    game: str,
    variants: list[str] | None,
    players: int | None,
    pairs: list[str] | None,
    seed: int | None,
    test: str | None,
) -> tuple[Session, RuledeckError | None]:
    """The session that these flags ask for, and why its opening test fails, if it does."""
    if game.lower().endswith((".json", ".gz")) or saves.is_saved_game(game):
        if variants or pairs or (players, seed, test) != (None, None, None):
            raise UsageError("a saved game keeps its own rules, players, options and seed")
        return setup.saved(game), None
    if test is not None:
        if (players, seed) != (None, None):
            raise UsageError("a test sets its own players and seed")
        return setup.from_test(common.load(game, variants, None, pairs), test)
    return setup.new(_seated(game, variants, players, pairs, len(setup.seats)), seed), None


def _seated(
    name: str, variants: list[str] | None, players: int | None, pairs: list[str] | None, seats: int
) -> Game:
    """Without --players, as many play as there are seats named, or the fewest that can."""
    checked = common.checked(name, variants)
    if players is None:
        players = max(seats, checked.rules.least)
    return common.configured(checked, players, pairs)
