"""A progress bar on standard error, drawn only on a terminal."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from ruledeck.source.text import harmless
from ruledeck.ui.console import console, say

_REDRAW_SECONDS = 0.1


@contextmanager
def progress(title: str, total: float) -> Iterator[Callable[..., None]]:
    """Gives `show(done, note="")`. It starts no thread, so that a pool can still fork."""
    if not sys.stderr.isatty():
        yield lambda done, note="": None
        return
    from rich import progress as parts

    columns = (
        parts.TextColumn("{task.description}", markup=False),
        parts.BarColumn(),
        parts.TaskProgressColumn(),
        parts.TextColumn("{task.fields[note]}", markup=False),
    )
    bar = parts.Progress(
        *columns,
        console=console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task, drawn = bar.add_task(harmless(title), total=total, note=""), 0.0

    def show(done: float, note: str = "") -> None:
        nonlocal drawn
        if time.monotonic() - drawn >= _REDRAW_SECONDS:
            drawn = time.monotonic()
            bar.update(task, completed=done, note=harmless(note), refresh=True)

    with bar:
        yield show


@contextmanager
def training_progress() -> Iterator[Callable[[int, int], None]]:
    """What `policy_for` takes as `progress`. Nothing is shown unless there is training to do."""
    with ExitStack() as stack:
        bars: list[Callable[..., None]] = []

        def show(played: int, moves: int) -> None:
            if not bars:
                say("Training the learned bot, which is kept for next time.", "dim", stderr=True)
                bars.append(stack.enter_context(progress("Training", 1)))
            bars[0](played / moves)

        yield show
