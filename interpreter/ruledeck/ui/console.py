"""Writes to the terminal so that users' text stays text: no markup, no emoji codes, no escapes."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from ruledeck.source.text import harmless

if TYPE_CHECKING:
    from rich.console import Console


def console(stderr: bool = False) -> Console:
    """It honours NO_COLOR, and leaves long lines for the terminal to wrap."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def show_warning(message: Warning | str, *_: object, **__: object) -> None:
    """For `warnings.showwarning`. A line of Python's source would tell a designer nothing."""
    say(f"warning: {message}", "yellow", stderr=True)


def say(text: str = "", style: str | None = None, stderr: bool = False) -> None:
    if style is None:  # importing Rich would take a twentieth of a short command's time
        print(harmless(text).expandtabs(), file=sys.stderr if stderr else sys.stdout, flush=True)
    else:
        console(stderr).print(harmless(text), style=style)
