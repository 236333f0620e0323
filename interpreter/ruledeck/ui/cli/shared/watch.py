"""The `--watch` flag: a command that runs again whenever one of the game's files is saved."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Annotated

import typer

from ruledeck.ui.cli.shared import common
from ruledeck.ui.console import say
from ruledeck.ui.watching import Watcher

Watch = Annotated[
    bool, typer.Option("--watch", help="Start again whenever one of the game's files is saved.")
]


def rerun(command: Callable[[], None], files: Sequence[str]) -> None:
    """Runs until Ctrl-C. Its own lines go to standard error, to keep `--json` output whole."""
    with common.reporting(), suppress(KeyboardInterrupt):
        watcher = Watcher(files)
        while True:
            with suppress(typer.Exit):
                command()
            say("Watching for changes; Ctrl-C stops.", "dim", stderr=True)
            say(f"\nChanged: {', '.join(watcher.wait())}", "bold", stderr=True)
