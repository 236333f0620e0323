"""`ruledeck check`: every static error and warning."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import typer

from ruledeck.check import check_files, game_file
from ruledeck.engine import Game
from ruledeck.errors import CheckError, RuleError, SetupError
from ruledeck.source import Diagnostic
from ruledeck.ui.cli import common
from ruledeck.ui.cli.watch import Watch, rerun
from ruledeck.ui.console import say


def check(
    game: common.GameName,
    variants: common.Variants = None,
    players: common.Players = None,
    pairs: common.Settings = None,
    strict: common.Strict = False,
    as_json: common.Json = False,
    watch: Watch = False,
) -> None:
    """Report every static error and warning."""
    if watch:
        once = partial(check, game, variants, players, pairs, strict, as_json)
        rerun(once, [game, *(variants or [])])
        return
    with common.reporting(as_json):
        title, diagnostics = diagnose([game, *(variants or [])], players, common.settings(pairs))
    if as_json:
        common.print_json({"diagnostics": list(map(common.diagnostic_fields, diagnostics))})
    else:
        common.print_diagnostics(diagnostics)
        say(f"{title}: {common.tally(diagnostics) or 'no errors or warnings'}")
    if any(strict or found.severity == "error" for found in diagnostics):
        raise typer.Exit(common.RULES_PROBLEM)


def diagnose(
    files: list[str], players: int | None, options: dict[str, str]
) -> tuple[str, Sequence[Diagnostic]]:
    """The game's title and diagnostics, with a set-up that fails or is refused among them."""
    try:
        checked = check_files([game_file(file) for file in files])
    except CheckError as error:
        return files[-1], error.diagnostics
    game, found = Game(checked, players, options, optimize=False), checked.warnings
    try:
        game.prepare()
    except SetupError as error:
        found += error.diagnostics
    except RuleError as error:
        assert checked.rules.play
        found.append(Diagnostic("bad-setup", error.message, error.span or checked.rules.play.span))
    return game.title, found
