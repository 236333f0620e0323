"""The `ruledeck` command. Each command is the function of its name in the module of its name.

Next to nothing is imported until `main` has made Ctrl-C safe.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from collections.abc import Sequence

    import typer

COMMANDS = (
    "games", "rules", "new", "check", "test", "fuzz", "explore", "validate", "simulate", "balance",
    "train", "play", "replay", "serve", "print", "format", "lsp",
)  # fmt: skip

# Exit statuses
RULES_PROBLEM = 1
WRONG_CALL = 2
OUR_BUG = 70  # `EX_SOFTWARE` in sysexits.h
INTERRUPTED = 130  # as a shell reports death by SIGINT
CLOSED_PIPE = 141  # and by SIGPIPE

_BRIEF_COMMANDS = ("check", "rules")  # they keep what they make to the end, so they never collect


def build_app(commands: Sequence[str] = COMMANDS) -> typer.Typer:
    from importlib import import_module

    import typer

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
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except RuntimeError as error:
        # Python 3.11 wraps a Ctrl-C that lands while a class is being made.
        if isinstance(error.__cause__, KeyboardInterrupt):
            sys.exit(INTERRUPTED)
        raise


def _run() -> None:
    import signal

    # While importing and while exiting there is nothing to lose, and nothing to catch an exception.
    def exit_at_once(*_: object) -> None:
        os._exit(INTERRUPTED)

    usual = signal.getsignal(signal.SIGINT)
    at_once = exit_at_once if usual is signal.default_int_handler else usual
    signal.signal(signal.SIGINT, at_once)

    import gc

    from ruledeck import limits
    from ruledeck.ui import streams

    gc.set_threshold(limits.GC_THRESHOLD)
    named = [name for name in sys.argv[1:2] if name in COMMANDS]
    if named and named[0] in _BRIEF_COMMANDS and "--watch" not in sys.argv:
        gc.disable()
    streams.prepare()
    app = build_app(named or COMMANDS)
    gc.freeze()  # no collection need go through what is imported
    try:
        signal.signal(signal.SIGINT, usual)
        with limits.deep_recursion():
            _call(app)
    finally:
        signal.signal(signal.SIGINT, at_once)
        gc.freeze()  # skips the garbage collection at exit


def _call(app: typer.Typer) -> None:
    import warnings

    from ruledeck.source.files import cause_of
    from ruledeck.ui import console, streams, windows

    warnings.showwarning = console.show_warning
    try:
        try:
            app(windows.expanded(sys.argv[1:]), prog_name="ruledeck")
        finally:
            sys.stdout.flush()
    except streams.OutputLost as lost:
        if lost.is_closed_pipe:  # the reader, such as `head`, has had enough
            sys.exit(CLOSED_PIPE)
        console.say(f"error: the output cannot be written: {cause_of(lost.cause)}", stderr=True)
        sys.exit(WRONG_CALL)
