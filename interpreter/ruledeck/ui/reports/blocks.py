"""The parts of a report, which hold only plain text, and their printing in the terminal."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Literal

from attrs import frozen
from rich.cells import cell_len

from ruledeck.source.text import harmless
from ruledeck.ui.console import console

Tone = Literal["plain", "good", "doubt", "bad", "aside"]

_STYLES: dict[Tone, str | None] = {
    "plain": None,
    "good": "bold green",
    "doubt": "bold yellow",
    "bad": "bold red",
    "aside": "dim",
}
_NARROWEST = 40
_WIDEST = 100
_LINES_INDENT = "  "
_GAP = 2  # between columns
_NAME_SHARE = Fraction(1, 3)  # the most of the width that a glossary's names take


@frozen
class Heading:
    text: str


@frozen
class Paragraph:
    text: str
    tone: Tone = "plain"


@frozen
class Lines:
    """Text whose line breaks and spaces matter: source, or the log of a game."""

    text: str
    is_rules: bool = False  # source, which is coloured


@frozen
class Table:
    """`align` has `<` or `>` for each column. The rows at the positions in `marked` stand out."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str
    marked: frozenset[int] = frozenset()


@frozen
class Glossary:
    """Names, each with a line about it."""

    entries: Sequence[tuple[str, str]]


@frozen
class Charts:
    """Where a page puts its charts. The terminal leaves them out."""


Block = Heading | Paragraph | Lines | Table | Glossary | Charts


def show(blocks: Iterable[Block], headline: Paragraph | None = None) -> None:
    """The headline is never wrapped, so that a script can read it as the first line."""
    screen, width = console(), min(_WIDEST, shutil.get_terminal_size((_WIDEST, 0)).columns)
    if headline:
        screen.print(
            harmless(" ".join(headline.text.split())), style=_STYLES[headline.tone] or "bold"
        )
    indent = ""
    for block in blocks:
        if isinstance(block, Heading):
            screen.print(harmless(f"\n{block.text}"), style="bold")
            indent = "  "
        for line, style in _lines(block, max(_NARROWEST, width - len(indent))):
            if isinstance(block, Lines) and block.is_rules and line.strip():
                from ruledeck.ui.colour.lexer import for_terminal  # it imports Pygments

                screen.print(
                    for_terminal(line[len(_LINES_INDENT) :].rstrip(), indent + _LINES_INDENT)
                )
            else:
                screen.print(harmless(f"{indent}{line}".rstrip()), style=style)


def _lines(block: Block, width: int) -> Iterator[tuple[str, str | None]]:
    match block:
        case Paragraph():
            yield from ((line, _STYLES[block.tone]) for line in _wrapped(block.text, width))
        case Lines():
            yield from ((_LINES_INDENT + line, None) for line in block.text.split("\n"))
        case Table():
            yield from _table(block)
        case Glossary():
            longest = max(cell_len(name) for name, _ in block.entries)
            column = min(int(width * _NAME_SHARE), longest) + _GAP
            for name, about in block.entries:
                lines = _wrapped(about, width - column)
                fits = lines and cell_len(name) <= column - _GAP
                yield (_padded(name, column, "<") + lines.pop(0) if fits else name), None
                yield from ((" " * column + line, None) for line in lines)


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)


def _table(table: Table) -> Iterator[tuple[str, str | None]]:
    rows = [[" ".join(cell.split("\n")) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for index, row in enumerate(rows, -1):
        style = "dim" if index < 0 else "bold" if index in table.marked else None
        if any(row):
            yield (" " * _GAP).join(map(_padded, row, widths, table.align)), style


def _padded(text: str, width: int, align: str) -> str:
    padding = " " * (width - cell_len(text))
    return text + padding if align == "<" else padding + text
