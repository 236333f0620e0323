"""The `ruledeck` command. Each module here is one command, and `common` holds what they share."""

from __future__ import annotations

import io
import os
import sys

import typer

from ruledeck.cli import check, games, test

app = typer.Typer(
    help="Check, play and fuzz card-game rules written as text.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(games.games)
app.command()(check.check)
app.command()(test.test)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="ruledeck")
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
