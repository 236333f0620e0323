"""The flags, the loading of a game and the reporting of errors that every command shares."""

from __future__ import annotations

import gc
import json
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import ruledeck
from ruledeck.errors import CheckError, InternalError, RuledeckError, UsageError
from ruledeck.source import Diagnostic
from ruledeck.source.text import counted
from ruledeck.ui.cli import OUR_BUG, WRONG_CALL
from ruledeck.ui.cli import RULES_PROBLEM as RULES_PROBLEM
from ruledeck.ui.console import console, say

if TYPE_CHECKING:
    from ruledeck.check import Checked

_HEADLINES = ("error[", "warning[")

GameName = Annotated[
    str, typer.Argument(metavar="GAME", help="A .rules file or a bundled game's name.")
]
Variants = Annotated[
    list[str] | None,
    typer.Argument(metavar="[VARIANT]...", help="Variant files, applied in order."),
]
Players = Annotated[int | None, typer.Option("--players", metavar="N", help="How many play.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Set an option; repeatable.")
]
Seed = Annotated[int | None, typer.Option("--seed", metavar="N", help="The seed of all chance.")]
MaxMoves = Annotated[
    int,
    typer.Option(
        "--max-moves", metavar="N", min=1, help="Leave a game unfinished after this many."
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", metavar="N", min=1, help="Worker processes; by default, one a core."),
]
Scheduler = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Strict = Annotated[bool, typer.Option("--strict", help="Fail on warnings and changed tests too.")]


def settings(pairs: list[str] | None) -> dict[str, str]:
    found = {}
    for pair in pairs or []:
        name, equals, value = pair.partition("=")
        if not equals:
            raise UsageError(f"`--set {pair}` needs a value: write `--set {pair}=VALUE`")
        found[name.strip()] = value
    return found


def load(
    game: str,
    variants: list[str] | None,
    players: int | None = None,
    pairs: list[str] | None = None,
    optimize: bool = True,
) -> ruledeck.Game:
    return configured(checked(game, variants), players, pairs, optimize).prepare()


def checked(game: str, variants: list[str] | None) -> Checked:
    from ruledeck.check import check_files, game_file

    rules = check_files([game_file(file) for file in (game, *(variants or []))])
    _freeze_start()
    return rules


@cache
def _freeze_start() -> None:
    """The imports and the first rules last to the end, so no collection need go through them."""
    gc.freeze()


def configured(
    rules: Checked, players: int | None, pairs: list[str] | None, optimize: bool = True
) -> ruledeck.Game:
    """Every command that plays makes its game here, so that none hides a skipped card."""
    game = ruledeck.Game(rules, players, settings(pairs), optimize=optimize)
    warn_of_cards(rules.warnings)
    return game


def warn_of_cards(warnings: Iterable[Diagnostic]) -> None:
    from ruledeck.tables import card_warnings

    for line in card_warnings(warnings):
        say(line, "yellow", stderr=True)


def print_json(report: Mapping[str, object]) -> None:
    print(json.dumps(report, indent=2))


def diagnostic_fields(found: Diagnostic) -> dict[str, object]:
    return {
        "severity": found.severity,
        "code": found.code,
        "message": found.message,
        "file": found.span.source.name,
        "line": found.span.line,
        "column": found.span.column,
        "fix": found.fix,
    }


def print_diagnostics(diagnostics: Iterable[Diagnostic], stderr: bool = False) -> None:
    for found in diagnostics:
        from ruledeck.ui.colour.lexer import for_terminal  # most runs have no need of Pygments

        headline, _, rest = str(found).partition("\n")
        say(headline, "bold red" if found.severity == "error" else "bold yellow", stderr)
        for line in rest.split("\n"):
            gutter, bar, code = line.partition(" | ")
            if gutter.isdigit() and found.span.source.name.endswith(".rules"):
                console(stderr).print(for_terminal(code, gutter + bar))
            else:
                say(line, stderr=stderr)
        say(stderr=stderr)


def tally(diagnostics: Iterable[Diagnostic]) -> str:
    severities = [found.severity for found in diagnostics]
    return ", ".join(
        counted(severities.count(s), s) for s in ("error", "warning") if s in severities
    )


@contextmanager
def reporting(as_json: bool = False) -> Iterator[None]:
    """Turns an error that input caused into a message and the exit status that scripts expect."""
    try:
        yield
    except RuledeckError as error:
        diagnostics = error.diagnostics if isinstance(error, CheckError) else ()
        if as_json:
            print_json(
                {"error": str(error), "diagnostics": list(map(diagnostic_fields, diagnostics))}
            )
        print_diagnostics(diagnostics, stderr=True)
        # A mistake in a `--set` value comes already worded as a diagnostic.
        message = str(error) if str(error).startswith(_HEADLINES) else f"error: {error}"
        say(tally(diagnostics) or message, stderr=True)
        raise typer.Exit(WRONG_CALL if isinstance(error, UsageError) else RULES_PROBLEM) from None
    except InternalError as error:
        if as_json:
            print_json({"error": str(error), "diagnostics": []})
        last = traceback.extract_tb(error.__traceback__)[-1]
        say(f"error: {error}\n  raised at {Path(last.filename).name}:{last.lineno}", stderr=True)
        raise typer.Exit(OUR_BUG) from None
