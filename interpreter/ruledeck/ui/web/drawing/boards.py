"""Draws grids as boards: a `show` panel that is a grid, and zones that are indexed by squares.

A piece stands on a square if its zone has that square as its key, or if it lies in a `quiet` zone
and its first variable of a square's type names it. A panel gives each square's mark.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from attrs import Factory, define, frozen

from ruledeck.engine import PanelView, Player, Zone, ZoneView
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.ui.web.drawing.zones import Card, Seen, ZoneDrawer

_LONGEST_MARK = 8  # characters; a grid with longer cells is a table of text, and no board
_MOST_SQUARES = 4096
_BLANK_MARKS = (".", "·")
_SQUARE_NAME = re.compile("([a-z])([0-9]{1,2})")  # as `grids` writes them
_FACINGS = {"N": "north", "E": "east", "S": "south", "W": "west"}  # as `grids` labels them

Square = tuple[int, int]


@frozen
class Cell:
    """`seat` is whose piece stands there, if that can be told."""

    id: str
    name: str
    mark: str
    pieces: tuple[Card, ...]
    seat: int | None
    facing: str | None


@frozen
class Row:
    label: str
    cells: tuple[Cell, ...]


@frozen
class Board:
    title: str
    columns: tuple[str, ...]
    rows: tuple[Row, ...]


@define
class Grid:
    """A board before it is drawn. `names` has its squares' names, row by row from the top."""

    title: str
    columns: Sequence[str]
    rows: Sequence[str]
    names: list[list[str]]
    marks: dict[str, str] = Factory(dict)
    zones: dict[str, Zone] = Factory(dict)
    pieces: defaultdict[str, list[Seen]] = Factory(lambda: defaultdict(list))

    def has(self, name: str) -> bool:
        return any(name in row for row in self.names)


def grid_of_panel(panel: PanelView) -> Grid | None:
    """None unless its rows are of one length, with coordinates and short cells."""
    if not panel.is_grid:
        return None
    header, *rows = panel.rows
    is_regular = all(len(row) == len(header) for row in rows)
    is_short = all(len(cell) <= _LONGEST_MARK for row in panel.rows for cell in row)
    if not (rows and header[1:] and is_regular and is_short):
        return None
    names = [[column + row[0] for column in header[1:]] for row in rows]
    marks = {
        name: mark
        for named, row in zip(names, rows, strict=True)
        for name, mark in zip(named, row[1:], strict=True)
    }
    return Grid(panel.title, header[1:], [row[0] for row in rows], names, marks)


def widened(grid: Grid, wanted: Collection[str]) -> Grid:
    """A panel may draw only the part of a board that is in use. This adds the squares wanted."""
    drawn = {name for row in grid.names for name in row}
    parts = [found for name in {*drawn, *wanted} if (found := _SQUARE_NAME.fullmatch(name))]
    if len(parts) == len(drawn) or not all(map(_SQUARE_NAME.fullmatch, drawn)):
        return grid
    letters = [ord(found[1]) for found in parts]
    numbers = [int(found[2]) for found in parts]
    columns = [chr(letter) for letter in range(min(letters), max(letters) + 1)]
    rows = [str(number) for number in range(max(numbers), min(numbers) - 1, -1)]
    if int(grid.rows[0]) < int(grid.rows[-1]):
        rows.reverse()
    names = [[column + row for column in columns] for row in rows]
    return Grid(grid.title, columns, rows, names, grid.marks)


def is_square_type(type: t.Type) -> bool:
    """A record of two whole numbers, as `Square` is."""
    type = type.item if isinstance(type, t.Optional) else type
    fields = type.fields if isinstance(type, t.RecordType) else {}
    return list(fields) == ["x", "y"] and all(field.type == t.INT for field in fields.values())


def is_indexed_by_squares(zone: Zone) -> bool:
    keys = zone.declared.keys
    return bool(keys and isinstance(keys.type, t.ListType) and is_square_type(keys.type.item))


def grid_of_zones(title: str, squares: dict[Square, str]) -> Grid | None:
    """`squares` has each one's name. A square that the zones lack is a gap with no name."""
    xs = range(min(x for x, _ in squares), max(x for x, _ in squares) + 1)
    ys = range(max(y for _, y in squares), min(y for _, y in squares) - 1, -1)
    if (xs.stop - xs.start) * (ys.start - ys.stop) > _MOST_SQUARES:
        return None
    letters = {x: name.removesuffix(str(y)) for (x, y), name in squares.items()}
    columns = [letters[x] if letters.get(x, "").isalpha() else str(x) for x in xs]
    names = [[squares.get((x, y), "") for x in xs] for y in ys]
    return Grid(title, columns, list(map(str, ys)), names)


class BoardDrawer:
    """`squares` names those that some move names."""

    def __init__(self, drawer: ZoneDrawer, squares: Collection[str]) -> None:
        self._drawer = drawer
        self._game = drawer.sight.state.game
        self.grids: list[Grid] = []
        self.panels: list[PanelView] = []  # those that are not boards
        for panel in drawer.sight.view.panels:
            if grid := grid_of_panel(panel):
                self.grids.append(grid)
            else:
                self.panels.append(panel)
        if len(self.grids) == 1:
            self.grids = [widened(self.grids[0], squares)]

    def add_zones(self, title: str, zones: Sequence[Zone], views: dict[Zone, ZoneView]) -> bool:
        """Puts zones that are indexed by squares on a board. Gives False if none can hold them."""
        names = {zone: self._drawer.sight.inspector.text(zone.key) for zone in zones}
        free = (grid for grid in self.grids if not grid.zones and zones[0].holder is None)
        grid = next((each for each in free if all(map(each.has, names.values()))), None)
        if grid is None:
            grid = grid_of_zones(title, {zone.key: name for zone, name in names.items()})
            if grid is None:
                return False
            self.grids.append(grid)
        for zone, name in names.items():
            grid.zones[name] = zone
            if zone in views:
                grid.pieces[name] += self._drawer.seen(zone, views[zone])
        return True

    def add_piece(self, seen: Seen) -> bool:
        """Puts a piece on the square that it names. Gives False if it names none."""
        square = next(iter(self._values(seen, is_square_type)), "")
        grid = next((grid for grid in self.grids if square and grid.has(square)), None)
        if grid:
            grid.pieces[square].append(seen)
        return grid is not None

    def boards(self) -> tuple[Board, ...]:
        return tuple(self._board(number, grid) for number, grid in enumerate(self.grids))

    def _board(self, number: int, grid: Grid) -> Board:
        rows = []
        for y, (label, names) in enumerate(zip(grid.rows, grid.names, strict=True)):
            cells = (self._cell(f"b{number}.{x}.{y}", grid, name) for x, name in enumerate(names))
            rows.append(Row(label, tuple(cells)))
        return Board(grid.title, tuple(grid.columns), tuple(rows))

    def _cell(self, id: str, grid: Grid, name: str) -> Cell:
        if name in grid.zones:
            self._drawer.ids[grid.zones[name]] = id
        mark = grid.marks.get(name, "")
        mark = "" if mark in _BLANK_MARKS else mark
        pieces = grid.pieces[name]
        if not pieces:
            return Cell(id, name, mark, (), None, None)
        top = pieces[-1]
        facing = next(iter(self._values(top, lambda type: str(type) == "Facing")), "")
        cards = self._drawer.cards(id, pieces, within=id)
        return Cell(id, name, mark, cards, self._seat(top, mark), _FACINGS.get(facing))

    def _seat(self, seen: Seen, mark: str) -> int | None:
        """The player whose initial begins the mark; or else the first that the piece names."""
        seats = self._game.seats
        initials = [name[:1].casefold() for name in seats]
        if initials.count(mark[:1].casefold()) == 1:
            return initials.index(mark[:1].casefold())
        printed = seen.piece.printed if seen.view.name is not None else ()
        names = [value.name for value in printed if isinstance(value, Player)]
        names += self._values(seen, lambda type: t.PLAYER in t.leaves(type))
        return next((seats.index(name) for name in names if name in seats), None)

    def _values(self, seen: Seen, is_wanted: Callable[[t.Type], bool]) -> list[str]:
        """Those of the piece's visible variables that have such a type."""
        variables = (place for place in self._game.rules.places if isinstance(place, model.Var))
        names = {var.name for var in variables if is_wanted(var.type)}
        return [var.value for var in seen.view.vars if var.name in names]
