"""Writes to the terminal so that users' text stays text: no markup, no emoji codes, no escapes."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def console(stderr: bool = False) -> Console:
    """It honours NO_COLOR, and leaves long lines for the terminal to wrap."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def say(text: str = "", style: str | None = None, stderr: bool = False) -> None:
    console(stderr).print(harmless(text), style=style)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
