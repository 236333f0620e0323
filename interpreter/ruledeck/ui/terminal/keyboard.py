"""Reads lines: with editing, completion and history from a terminal, and plainly from a pipe."""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TextIO

from ruledeck.source.text import harmless
from ruledeck.ui.terminal.layout.screen import BOLD, Screen, joined, text

if TYPE_CHECKING:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import CompleteEvent, Completer
    from prompt_toolkit.document import Document
    from prompt_toolkit.formatted_text import StyleAndTextTuples

_LONGEST_LINE = 10_000
_MENU_LINES = 4  # kept free under the prompt for completions
Completions = Callable[[str], Iterable[str]]


class TimeUp(Exception):
    """The clock ran out before a line was entered."""


class Keyboard:
    """Reads a script. Each line is echoed after its prompt, as if it had been typed."""

    is_terminal = False

    def __init__(self, screen: Screen, file: TextIO | None) -> None:
        self.screen, self.file = screen, file

    def read(
        self,
        prompt: str,
        seat: int | None = None,
        completions: Completions | None = None,
        seconds: float | None = None,
    ) -> str:
        """Raises EOFError at the end of the input. Each `seat` has a history of its own."""
        started, line = time.monotonic(), ""
        while not line or line.startswith("#"):
            line = self.file.readline(_LONGEST_LINE) if self.file else ""
            if not line:
                raise EOFError
            line = line.lstrip("\ufeff").strip()
        self.screen.show(self.screen.wrapped(joined(text(f"{prompt}> ", BOLD), line)))
        if seconds is not None and time.monotonic() - started > seconds:
            raise TimeUp
        return line


class Terminal(Keyboard):
    is_terminal = True

    def __init__(self, screen: Screen) -> None:
        super().__init__(screen, sys.stdin)
        self._sessions: dict[tuple[int | None, bool], PromptSession[str]] = {}

    def _session(self, seat: int | None, is_timed: bool) -> PromptSession[str]:
        from prompt_toolkit import PromptSession
        from prompt_toolkit.output import create_output
        from prompt_toolkit.output.vt100 import Vt100_Output
        from prompt_toolkit.shortcuts import CompleteStyle

        # Given no output, prompt_toolkit spares a dumb terminal its escapes, but runs no clock.
        is_plain = self.screen.console.is_dumb_terminal and not is_timed
        if (seat, is_plain) not in self._sessions:
            output = create_output()
            if isinstance(output, Vt100_Output):
                # A terminal that does not report its cursor's position would cost a warning.
                output.enable_cpr = False
            self._sessions[seat, is_plain] = PromptSession(
                output=None if is_plain else output,
                complete_while_typing=False,
                complete_style=CompleteStyle.MULTI_COLUMN,
                reserve_space_for_menu=_MENU_LINES,
            )
        return self._sessions[seat, is_plain]

    def read(
        self,
        prompt: str,
        seat: int | None = None,
        completions: Completions | None = None,
        seconds: float | None = None,
    ) -> str:
        import asyncio

        session = self._session(seat, seconds is not None)
        deadline = time.monotonic() + (seconds or 0)
        style = "bold" if self.screen.console.color_system else ""

        def message() -> StyleAndTextTuples:
            left = max(0, math.ceil(deadline - time.monotonic()))
            clock = "" if seconds is None else " [{}:{:02}]".format(*divmod(left, 60))
            return [(style, f"{harmless(prompt)}{clock}> ")]

        async def count_down() -> None:
            while (left := deadline - time.monotonic()) > 0:
                await asyncio.sleep(left % 1 or 1)
                session.app.invalidate()
            if not session.app.is_done:
                session.app.exit(exception=TimeUp())

        def start_clock() -> None:
            if seconds is not None:
                session.app.create_background_task(count_down())

        line = session.prompt(
            message,
            completer=_completer(completions or (lambda _: ())),
            pre_run=start_clock,
        )
        return line[:_LONGEST_LINE].strip()


def _completer(completions: Completions) -> Completer:
    from prompt_toolkit.completion import Completer, Completion

    class Lines(Completer):
        def get_completions(self, document: Document, _: CompleteEvent) -> Iterable[Completion]:
            typed = document.text_before_cursor
            lines = [harmless(line) for line in completions(typed.lstrip())]
            done = len(typed.lstrip().rpartition(" ")[0])
            return [Completion(line, -len(typed), line[done:].strip()) for line in lines]

    return Lines()


def keyboard(screen: Screen) -> Keyboard:
    if sys.stdin is None:
        return Keyboard(screen, None)
    if sys.stdin.isatty() and sys.stdout.isatty():
        return Terminal(screen)
    if hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(encoding="utf-8", errors="replace", newline=None)
    return Keyboard(screen, sys.stdin)
