"""Draws a game's `show` panels: grids, and lists that go beside a grid or in two columns."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import chain, zip_longest

from attrs import frozen
from rich.text import Text

from ruledeck.engine import PanelView, ZoneView
from ruledeck.session import is_named_as_pile
from ruledeck.ui.terminal.layout.fitting import Lines, Loss, Part
from ruledeck.ui.terminal.layout.screen import BOLD, DIM, LABEL, Screen, joined, padded, text

_LEAST_ROOM_BESIDE = 24  # the fewest columns worth using beside a grid
_GAP = 3
_INDENT = "  "
_MOST_IN_ONE_COLUMN = 6  # lines
_TWO_COLUMN_SHARE = 0.75  # the most of one column's height at which two are worth it
_ROWS_KEPT = {Loss.LONG_PANEL: 12, Loss.HALF_A_PANEL: 7, Loss.MOST_OF_A_PANEL: 3}
_SIDE_COLOURS = ("magenta", "green", "yellow", "red")


@frozen
class Wanted:
    """The words of the moves on offer. Those that are `listed` are on the screen as well."""

    words: Collection[str] = ()
    listed: Collection[str] = ()


NOTHING_WANTED = Wanted()


class Panels:
    """A list that is cut short keeps the rows that mention one of the `wanted` words.

    One that names all the pieces of any of the `zones` stands in for that zone, and is kept longer.
    """

    def __init__(
        self,
        screen: Screen,
        panels: Sequence[PanelView],
        wanted: Wanted = NOTHING_WANTED,
        zones: Sequence[ZoneView] = (),
    ) -> None:
        self._screen = screen
        self._wanted = wanted
        self._names = {piece.name for zone in zones for piece in zone.pieces if piece.name}
        shown = [panel for panel in panels if any(map(any, panel.rows))]
        self._grids = [
            Part(partial(_grid, panel, screen.width)).or_else(Loss.GRID)
            for panel in shown
            if panel.is_grid
        ]
        self._lists: list[Part] = []
        self.stand_ins: dict[str, Part] = {}  # by the title of the zone
        for panel in (panel for panel in shown if not panel.is_grid):
            rows = [line for row in panel.rows for line in row[0].split("\n")]
            listed = list(_zones_listed("\n".join(rows), zones))
            if listed:
                part = self._stand_in(panel.title, rows, listed)
                self.stand_ins |= {zone.title: part for zone in listed}
            else:
                part = self._list(panel.title, rows)
            self._lists.append(part)
        self.parts = [*self._grids, *self._lists]
        self._drawn: dict[tuple[int, ...], Lines] = {}
        self._wrapped: dict[tuple[str, int], Lines] = {}

    def lines(self) -> Lines:
        cuts = tuple(part.cuts for part in self.parts)
        if cuts not in self._drawn:
            self._drawn[cuts] = self._draw()
        return self._drawn[cuts]

    def _draw(self) -> Lines:
        """As many lists go beside the last grid as makes the whole shortest."""
        grids = [part.lines for part in self._grids if part.lines]
        lists = [part.lines for part in self._lists if part.lines]
        if not grids:
            return self._below(lists)
        *above, grid = grids
        margin = max(line.cell_len for line in grid) + _GAP
        room = self._screen.width - margin
        counts = range(len(lists) if room >= _LEAST_ROOM_BESIDE else 0, -1, -1)
        layouts = (
            _side_by_side(grid, self._column(lists[:count], room), margin)
            + self._below(lists[count:])
            for count in counts
        )
        return [*chain(*above), *min(layouts, key=len)]

    def _stand_in(self, title: str, rows: list[str], zones: Sequence[ZoneView]) -> Part:
        part = Part(partial(self._rows, title, rows, len(rows)))
        names = {piece.name for zone in zones for piece in zone.pieces if piece.name}
        if names.issubset(self._wanted.listed):
            return part.or_else(Loss.PANEL_OF_THE_MOVES)
        part.or_else(Loss.ENDS_OF_ROWS, partial(self._clipped_rows, title, rows))
        is_unnamed = names.isdisjoint(self._wanted.words)
        return part.or_else(Loss.UNNAMED_MARKET if is_unnamed else Loss.MARKET)

    def _list(self, title: str, rows: list[str]) -> Part:
        part = Part(partial(self._rows, title, rows, len(rows)))
        for loss, most in _ROWS_KEPT.items():
            if len(rows) > most + 1:
                part.or_else(loss, partial(self._rows, title, rows, most))
        return part.or_else(Loss.PANEL)

    def _rows(self, title: str, rows: list[str], most: int) -> Lines:
        """Not yet wrapped, since their width depends on where they fall."""
        heading = text(title, BOLD)
        if len(rows) == 1:
            return [joined(heading, "   ", rows[0])]
        if len(rows) > most:
            heading = joined(heading, text(f"  ({len(rows) - most} more lines in `table`)", DIM))
            ranked = sorted(range(len(rows)), key=lambda n: not self._is_wanted(rows[n]))
            rows = [rows[number] for number in sorted(ranked[:most])]
        return [heading, *(text(_INDENT + row) for row in rows)]

    def _clipped_rows(self, title: str, rows: list[str]) -> Lines:
        """A line for each row, unless that would cut off a piece's name."""
        lines = []
        for whole in self._rows(title, rows, len(rows)):
            clipped = self._screen.clipped(whole)
            lost = (name in whole.plain and name not in clipped.plain for name in self._names)
            lines.append(whole if any(lost) else clipped)
        return lines

    def _is_wanted(self, row: str) -> bool:
        return any(name in row for name in self._wanted.words)

    def _column(self, lists: Sequence[Lines], width: int) -> Lines:
        for row in chain(*lists):
            if (row.plain, width) not in self._wrapped:
                hang = None if row.plain.startswith(" ") else len(_INDENT)
                self._wrapped[row.plain, width] = self._screen.wrapped(row, hang, width)
        return [line for row in chain(*lists) for line in self._wrapped[row.plain, width]]

    def _below(self, lists: Sequence[Lines]) -> Lines:
        """In two columns, if that is much shorter. Only a list that is alone is split."""
        single = self._column(lists, self._screen.width)
        # A panel that stands in for a zone has a card to a row, which is easier to read unbroken.
        has_stand_in = any(part.lines for part in self.stand_ins.values())
        if has_stand_in or len(single) <= _MOST_IN_ONE_COLUMN:
            return single
        width = (self._screen.width - _GAP) // 2
        blocks = lists if len(lists) > 1 else [[row] for row in lists[0]]
        doubles = (
            _side_by_side(
                self._column(blocks[:count], width),
                self._column(blocks[count:], width),
                width + _GAP,
            )
            for count in range(len(blocks) - 1, 0, -1)
        )
        double = min(doubles, key=len, default=single)
        return double if len(double) <= len(single) * _TWO_COLUMN_SHARE else single


def _side_by_side(left: Lines, right: Lines, margin: int) -> Lines:
    pairs = zip_longest(left, right, fillvalue=Text())
    return [joined(padded(one, margin), other) if other else one for one, other in pairs]


def _zones_listed(words: str, zones: Sequence[ZoneView]) -> Iterator[ZoneView]:
    """The zones whose face-up pieces are all named in these words.

    A name may be a copy's. So it counts for one zone only, never for a discard pile, and for none
    if it could be that of a piece in a `quiet` zone, or under the top of an indexed pile.
    """
    claimed = {piece.name for zone in zones if zone.quiet for piece in zone.pieces}
    piles = (zone for zone in zones if zone.key is not None and not _is_row(zone, words))
    claimed |= {piece.name for zone in piles for piece in zone.pieces[:-1]}
    for zone in zones:
        is_deck = not any(piece.name for piece in zone.pieces[:-1])
        names = {piece.name for piece in zone.pieces if piece.name}
        is_listed = _is_row(zone, words) or (is_deck and all(_has(words, n) for n in names))
        if names and is_listed and not (names & claimed or is_named_as_pile(zone)):
            claimed |= names
            yield zone


def _is_row(zone: ZoneView, words: str) -> bool:
    """Whether all its pieces are face up, and named in the words."""
    return all(piece.name and _has(words, piece.name) for piece in zone.pieces)


def _has(words: str, name: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", words) is not None


def _grid(panel: PanelView, width: int) -> Lines:
    """A grid that is too wide is cut into strips, each with the first column's coordinates."""
    cells = [
        [text(cell, LABEL if 0 in (x, y) else _cell_style(cell)) for x, cell in enumerate(row)]
        for y, row in enumerate(panel.rows)
    ]
    margin = max((row[0].cell_len for row in cells if row), default=0)
    size = max((cell.cell_len for row in cells for cell in row[1:]), default=0)
    across = max(1, (width - margin - 1) // (size + 1))
    lines = [text(panel.title, BOLD)]
    for start in range(1, max(2, *map(len, cells)), across):
        for row in filter(None, cells):
            strip = [joined(" ", _centred(cell, size)) for cell in row[start : start + across]]
            lines.append(joined(" " * (margin + 1 - row[0].cell_len), row[0], *strip))
            lines[-1].truncate(width, overflow="ellipsis")
    return lines


def _cell_style(cell: str) -> str:
    """Cells that begin with one letter share a colour, which tells a game's sides apart."""
    if not cell[:1].isalpha():
        return DIM if cell in (".", "·") else ""
    return _SIDE_COLOURS[ord(cell[0].lower()) % len(_SIDE_COLOURS)]


def _centred(cell: Text, size: int) -> Text:
    return padded(joined(" " * ((size - cell.cell_len) // 2), cell), size)
