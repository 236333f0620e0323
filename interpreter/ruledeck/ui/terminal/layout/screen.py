"""Lines of styled text, laid out to the terminal's width. Whatever a game says is made harmless."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Literal, TextIO

from rich.console import Console
from rich.text import Text

from ruledeck.source.text import harmless

DIM = "dim"
BOLD = "bold"
HEADING = "bold cyan"
LABEL = "cyan"
OWN = "bold green"
PRICE = "yellow"
RIVAL = "magenta"
TROUBLE = "yellow"
FAILURE = "bold red"

_NARROWEST = 30
_WIDEST = 110
_DEFAULT_WIDTH = 80
_SCROLLED_AWAY = 200  # blank lines, where a terminal cannot be cleared
_GAP = 2  # between columns
_HANG = 2  # how much further in a wrapped line goes on
_ITEM_HANG = 6  # the same for a numbered item, clear of its number
_HEAD_SHARE = Fraction(1, 3)  # the most of the width that a list is indented by
_TERM_SHARE = Fraction(2, 5)  # the most that a term can take and have its description beside it
_TO_TYPE = re.compile(r"`-[^`]{1,40}`")  # a flag and its value, to be copied from one line
_UNBROKEN_SPACE = "\ue000"  # a private character, since Rich breaks lines at a no-break space

Words = str | Text


def text(words: str, style: str = "") -> Text:
    line = Text()
    line.append(harmless(words.replace("\n", " ").replace("\t", " ")), style)
    return line


def joined(*parts: Words) -> Text:
    return Text().join(text(part) if isinstance(part, str) else part for part in parts)


def padded(words: Text, width: int) -> Text:
    return joined(words, " " * (width - words.cell_len))


class Screen:
    def __init__(
        self, file: TextIO | None = None, width: int | None = None, height: int | None = None
    ) -> None:
        # NO_COLOR means no styling at all, where Rich would keep bold and dim.
        colours: Literal["auto"] | None = None if os.environ.get("NO_COLOR") else "auto"
        self.console = Console(file=file, color_system=colours, soft_wrap=True)
        self._width = width
        self._height = height

    @property
    def width(self) -> int:
        columns = self._width or shutil.get_terminal_size().columns or _DEFAULT_WIDTH
        return max(_NARROWEST, min(columns, _WIDEST))

    @property
    def height(self) -> int | None:
        """None where there is no limit: in a pipe or a file, unless LINES says otherwise."""
        if self._height or not (self.console.file.isatty() or os.environ.get("LINES")):
            return self._height
        return shutil.get_terminal_size().lines or None

    def show(self, lines: Iterable[Text]) -> None:
        lines = list(lines)
        for line in lines:
            line.rstrip()
        if lines:
            self.console.print(Text("\n").join(lines))

    def say(self, words: str = "", style: str = "") -> None:
        self.show(self.paragraphs(words, style))

    def paragraphs(self, words: str, style: str = "") -> list[Text]:
        return [part for line in words.split("\n") for part in self.wrapped(text(line, style))]

    def verbatim(self, words: str, style: str = "") -> None:
        """For paths and source lines, which a break would spoil."""
        self.show(text(line, style) for line in words.split("\n"))

    def clear(self) -> None:
        """The lines that have scrolled off go too."""
        console = self.console
        if console.legacy_windows and console.file.isatty():  # it would print escape codes
            console.file.flush()
            subprocess.run("cls", shell=True, check=False)
        elif console.is_dumb_terminal:
            self._control("\n" * _SCROLLED_AWAY)
        else:
            self._control("\x1b[H\x1b[2J\x1b[3J")

    def status(self, words: str = "") -> None:
        """A status line, which the next one replaces."""
        if self.console.legacy_windows:
            self._control(f"\r{' ' * (self.width - 1)}\r{harmless(words)}")
        elif not self.console.is_dumb_terminal:
            self._control(f"\r\x1b[K{harmless(words)}")

    def _control(self, codes: str) -> None:
        if self.console.file.isatty():
            self.console.file.write(codes)
            self.console.file.flush()

    def rule(self, title: Words, mark: str = "─", note: str = "") -> list[Text]:
        """A line across the screen with a title in it. A long title takes further lines.

        The `note` goes at its end, if there is room.
        """
        title = text(title, HEADING) if isinstance(title, str) else title
        lead = text(f"{mark * 2} ", DIM)
        first, *rest = self.wrapped(joined(lead, title), len(lead))
        tail = "" if rest else f" {mark * self.width}"[: self.width - first.cell_len]
        ending = f" {note} {mark * 2}"
        if note and len(tail) > len(ending) + len(lead):
            tail = tail[: -len(ending)] + ending
        return [joined(first, text(tail, DIM)), *rest]

    def clipped(self, line: Text, width: int = 0) -> Text:
        clipped = line.copy()
        clipped.truncate(width or self.width, overflow="ellipsis")
        return clipped

    def wrapped(self, line: Text, indent: int | None = None, width: int = 0) -> list[Text]:
        """Later lines hang by `indent`; by default, a little further in than an indented first."""
        width = width or self.width
        if line.cell_len <= width:
            return [line]
        lead = len(line.plain) - len(line.plain.lstrip(" "))
        if indent is None:
            indent = lead + _HANG if lead else 0
        indent = min(indent, width // 2)
        head, rest = line[:indent], line[indent:]
        rest.plain = _TO_TYPE.sub(lambda found: found[0].replace(" ", _UNBROKEN_SPACE), rest.plain)
        parts = rest.wrap(self.console, width - indent, overflow="fold", no_wrap=False)
        for part in parts:
            part.plain = part.plain.replace(_UNBROKEN_SPACE, " ")
        lines = [joined(" " * indent if n else head, part) for n, part in enumerate(parts)]
        for each in lines:
            each.rstrip()
        return lines

    def flow(self, head: Text, items: Sequence[Text], separator: str) -> list[Text]:
        """The items after the head, breaking between them wherever that is possible."""
        indent = min(head.cell_len, int(self.width * _HEAD_SHARE))
        mark, lines = separator.rstrip(), [head]
        for number, item in enumerate(items):
            item = joined(item, mark if number < len(items) - 1 else "")
            gap = separator[len(mark) :] if number else ""
            if number and lines[-1].cell_len + len(gap) + item.cell_len > self.width:
                lines.append(text(" " * indent))
                gap = ""
            lines[-1:] = self.wrapped(joined(lines[-1], gap, item), indent)
        return lines

    def columns(self, items: Sequence[Text]) -> list[Text]:
        """As many columns as fit, read across."""
        widest = max((item.cell_len for item in items), default=0) + _GAP
        across = max(1, (self.width + _GAP) // widest)
        if across == 1:
            return [line for item in items for line in self.wrapped(item, _ITEM_HANG)]
        rows = (items[start : start + across] for start in range(0, len(items), across))
        return [joined(*(padded(item, widest) for item in row[:-1]), row[-1]) for row in rows]

    def described(self, rows: Sequence[tuple[Text, Words]]) -> list[Text]:
        """Terms with a description beside each. A long one runs on beside terms that have none."""
        widths = [term.cell_len for term, _ in rows if term.cell_len <= self.width * _TERM_SHARE]
        margin = max(widths, default=0) + _GAP
        lines: list[Text] = []
        pending: list[Text] = []
        for term, description in [*rows, (Text(), " ")]:
            if description or term.cell_len + _GAP > margin:
                lines += [joined(" " * margin, part) for part in pending]
                pending = self.wrapped(joined(description), 0, self.width - margin)
            if term.cell_len + _GAP > margin:
                lines += self.wrapped(term)
                pending = pending if description else []
            elif term:
                lines.append(joined(padded(term, margin), pending.pop(0) if pending else ""))
        return lines
