"""`ruledeck check`: every static error and warning."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import typer

from ruledeck.check import check_files, game_file
from ruledeck.errors import CheckError
from ruledeck.source import Diagnostic
from ruledeck.source.text import harmless
from ruledeck.ui.cli.shared import common
from ruledeck.ui.cli.shared.watch import Watch, rerun
from ruledeck.ui.diagnosis import diagnose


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
        title, diagnostics = _findings([game, *(variants or [])], players, common.settings(pairs))
    if as_json:
        common.print_json({"diagnostics": list(map(common.diagnostic_fields, diagnostics))})
    else:
        common.print_diagnostics(diagnostics)
        # Not `say`, so that a sound game is checked without importing Rich.
        print(harmless(f"{title}: {common.tally(diagnostics) or 'no errors or warnings'}"))
    if any(strict or found.severity == "error" for found in diagnostics):
        raise typer.Exit(common.RULES_PROBLEM)


def _findings(
    files: list[str], players: int | None, options: dict[str, str]
) -> tuple[str, Sequence[Diagnostic]]:
    """The game's title and diagnostics, with a set-up that fails or is refused among them."""
    try:
        checked = check_files([game_file(file) for file in files])
    except CheckError as error:
        return files[-1], error.diagnostics
    game, found = diagnose(checked, players, options)
    return game.title, found
