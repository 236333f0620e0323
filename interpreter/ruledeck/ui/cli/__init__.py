"""The `ruledeck` command. Each command is the function of its name in the module of its name."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import typer

COMMANDS = (
    "games", "rules", "new", "check", "test", "fuzz", "validate", "simulate", "train", "play",
    "replay", "serve", "print", "format", "lsp",
)  # fmt: skip
# Loading and playing make many small objects and few cycles, so collect seldom.
_GC_THRESHOLD = 100_000


def build_app(commands: Sequence[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        help="Check, play and fuzz card-game rules written as text.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(lambda: None)  # so that a lone command still needs its name
    for name in commands:
        app.command(name)(getattr(import_module(f"ruledeck.ui.cli.{name}"), name))
    return app


def main() -> None:
    gc.set_threshold(_GC_THRESHOLD)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    called = [name for name in sys.argv[1:2] if name in COMMANDS]
    try:
        build_app(called or COMMANDS)(prog_name="ruledeck")
    except BrokenPipeError:  # the reader, such as `head`, has closed the pipe
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    finally:
        gc.freeze()  # skips the garbage collection at exit
