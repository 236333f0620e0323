"""Draws a game's `show` panels: grids, and lists that go beside a grid or in two columns."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from itertools import zip_longest

from rich.text import Text

from ruledeck.engine import PanelView
from ruledeck.ui.terminal.layout.fitting import Lines, Loss, Part
from ruledeck.ui.terminal.layout.screen import BOLD, DIM, LABEL, Screen, joined, padded, text

_LEAST_ROOM_BESIDE = 24  # the fewest columns worth using beside a grid
_GAP = 3
_ROWS_KEPT = {Loss.LONG_PANEL: 12, Loss.HALF_A_PANEL: 7, Loss.MOST_OF_A_PANEL: 3}
_SIDE_COLOURS = ("magenta", "green", "yellow", "red")


class Panels:
    """A list that is cut short keeps the rows that mention one of the `wanted` names."""

    def __init__(
        self, screen: Screen, panels: Sequence[PanelView], wanted: Collection[str] = ()
    ) -> None:
        self._screen = screen
        self._wanted = wanted
        shown = [panel for panel in panels if any(map(any, panel.rows))]
        self._grids = [
            Part(partial(_grid, panel, screen.width)).or_else(Loss.GRID)
            for panel in shown
            if panel.is_grid
        ]
        self._lists = [self._list(panel) for panel in shown if not panel.is_grid]
        self.parts = [*self._grids, *self._lists]

    def lines(self) -> Lines:
        """The lists start beside the last grid, if there is room, and go on below it."""
        grids = [part.lines for part in self._grids if part.lines]
        rows = [row for part in self._lists for row in part.lines]
        if grids:
            grids[-1], rows = self._beside(grids[-1], rows)
        return [*(line for grid in grids for line in grid), *self._below(rows)]

    def _list(self, panel: PanelView) -> Part:
        rows = panel_rows(panel)
        part = Part(partial(self._rows, panel.title, rows, len(rows)))
        for loss, most in _ROWS_KEPT.items():
            if len(rows) > most:
                part.or_else(loss, partial(self._rows, panel.title, rows, most))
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
        return [heading, *(text(f"  {row}") for row in rows)]

    def _is_wanted(self, row: str) -> bool:
        return any(name in row for name in self._wanted)

    def _beside(self, grid: Lines, rows: Lines) -> tuple[Lines, Lines]:
        """The grid with the first rows beside it, and the rows that are left."""
        margin = max(line.cell_len for line in grid) + _GAP
        room = self._screen.width - margin
        beside: Lines = []
        while rows and room >= _LEAST_ROOM_BESIDE:
            wrapped = self._screen.wrapped(rows[0], width=room)
            if len(beside) + len(wrapped) > len(grid):
                break
            beside += wrapped
            rows = rows[1:]
        pairs = zip_longest(grid, beside, fillvalue=Text())
        return [joined(padded(left, margin), right) for left, right in pairs], rows

    def _below(self, rows: Lines) -> Lines:
        """In two columns, read down, if that is shorter and breaks no row."""
        screen = self._screen
        single = [line for row in rows for line in screen.wrapped(row)]
        half = (len(rows) + 1) // 2
        # The second column starts with a heading, if there is one near the middle.
        starts = [n for n in (half, half + 1, half - 1) if 0 < n < len(rows) and rows[n].spans]
        middle = starts[0] if starts else half
        left, right = rows[:middle], rows[middle:]
        margin = max((row.cell_len for row in left), default=0) + _GAP
        is_worthwhile = right and (starts or len(rows) > _ROWS_KEPT[Loss.HALF_A_PANEL])
        if not is_worthwhile or margin + max(row.cell_len for row in right) > screen.width:
            return single
        return [joined(padded(a, margin), b) for a, b in zip_longest(left, right, fillvalue=Text())]


def panel_rows(panel: PanelView) -> list[str]:
    return [] if panel.is_grid else [line for row in panel.rows for line in row[0].split("\n")]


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
