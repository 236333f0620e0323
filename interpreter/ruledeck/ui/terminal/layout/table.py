"""Draws one seat's view of the table. It is given nothing else, so it can give nothing away."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, zip_longest

from rich.text import Text

from ruledeck.engine import PanelView, PieceView, VarView, View, ZoneView
from ruledeck.source.text import counted
from ruledeck.ui.terminal.layout.screen import (
    BOLD,
    DIM,
    HEADING,
    LABEL,
    Screen,
    joined,
    padded,
    text,
)

_MOST_LISTED = 8  # different cards in a pile, beyond which only its top is shown
_TOP_SHOWN = 3
_LEAST_ROOM_BESIDE = 20  # the fewest columns worth using beside a grid
_GAP_BESIDE = 3
_MOST_OVERHANG = 2  # lines by which a panel may be taller than the grid beside it
_SIDE_COLOURS = ("magenta", "green", "yellow", "red")
BLANK_VALUES = ("false", "none", "nothing", "")


def table(
    screen: Screen, view: View, title: str, seats: Sequence[str], whole: bool = False
) -> list[Text]:
    """`seats` describes who sits in each. `whole` spells out long piles and `quiet` places."""
    where = " › ".join(view.phases) or ("game over" if view.result else "")
    lines = screen.rule(joined(text(title, HEADING), f"  {where}" if where else ""), "━")
    lines += _holder(screen, "Shared", "", view.vars, view.zones, whole)
    own = view.seat if view.seat is not None else view.player or 0
    for offset in range(1, len(seats) + 1):
        seat = (own + offset) % len(seats)
        player = view.players[seat]
        lines += _holder(screen, player.name, seats[seat], player.vars, player.zones, whole)
    return lines + _panels(screen, [panel for panel in view.panels if any(map(any, panel.rows))])


def _holder(
    screen: Screen,
    name: str,
    note: str,
    variables: Sequence[VarView],
    zones: Sequence[ZoneView],
    whole: bool,
) -> list[Text]:
    """Counters and the sizes of unseen zones share the first line; each other zone has its own."""
    facts = [
        _variable(var)
        for var in variables
        if whole or not (var.quiet or (var.is_initial and var.value in BLANK_VALUES))
    ]
    listed = []
    for zone in (zone for zone in zones if zone.pieces and (whole or not zone.quiet)):
        if any(piece.name is not None or _details(piece, whole) for piece in zone.pieces):
            listed.append(zone)
        else:
            title = text(zone.title + (": " if zone.title[-1:].isdigit() else " "), LABEL)
            facts.append(joined(title, counted(len(zone.pieces), "card")))
    if not (facts or listed or note):
        return []
    head = joined(text(name, BOLD), text(f" ({note})" if note else "", DIM), "   ")
    lines = screen.flow(head, facts, "   ")
    margin = max((text(zone.title).cell_len for zone in listed), default=0)
    for zone in listed:
        head = joined("  ", padded(text(zone.title, LABEL), margin), "  ")
        lines += screen.flow(head, contents(zone, whole), ", ")
    return lines


def _variable(var: VarView) -> Text:
    name = text(var.name.replace("_", " "), LABEL)
    return name if var.value == "true" else joined(name, " ", var.value)


def contents(zone: ZoneView, whole: bool) -> list[Text]:
    """From the bottom up, with copies counted. A hand is sorted, unless it is wanted `whole`."""
    known = [piece for piece in zone.pieces if piece.name is not None]
    size, is_in_play = counted(len(zone.pieces), "card"), any(map(_is_in_play, zone.pieces))
    is_marked = any(piece.name is None and _is_in_play(piece) for piece in zone.pieces)
    if zone.visibility == "private" and zone.key is None and known and not (is_marked or whole):
        known.sort(key=lambda piece: piece.order)
        first, *rest = (_copies(piece, n, whole) for piece, n in Counter(known).items())
        some = "" if len(known) == len(zone.pieces) else f"{size}, among them "
        return [joined(some, first), *rest]
    runs = [(piece, len(list(run))) for piece, run in groupby(zone.pieces)]
    if len(known) == 1 < len(zone.pieces) and known[0] is zone.pieces[-1] and not is_in_play:
        return [joined(f"{size}, with ", piece_text(known[0], whole), " on top")]
    is_short = len(runs) <= _MOST_LISTED and len(known) == len(zone.pieces)
    if whole or is_short or is_in_play:
        return [_copies(piece, n, whole) for piece, n in runs]
    top = [_copies(PieceView(p.name, p.kind, "", (), ()), n, False) for p, n in runs[::-1]]
    top[_TOP_SHOWN:] = [text("…", DIM)] if top[_TOP_SHOWN:] else []
    return [joined(f"{size}; from the top: ", top[0]), *top[1:]]


def _is_in_play(piece: PieceView) -> bool:
    """A piece that bears marks or other pieces is not lying in a pile."""
    return any(not (v.is_initial or v.quiet) for v in piece.vars) or any(
        zone.pieces for zone in piece.zones
    )


def _copies(piece: PieceView, number: int, whole: bool) -> Text:
    if piece.name is None and not _details(piece, whole):
        return text(f"{number} unknown", DIM)
    return piece_text(piece, whole, f" ×{number}" if number > 1 else "")


def piece_text(piece: PieceView, whole: bool = False, copies: str = "") -> Text:
    details = "; ".join(_details(piece, whole))
    name = "a card" if piece.name is None else piece.name or piece.kind
    return joined(f"{name}{copies}", text(f" ({details})" if details else "", DIM))


def _details(piece: PieceView, whole: bool) -> list[str]:
    details = [piece.caption] if piece.caption else []
    shown = (var for var in piece.vars if not var.is_initial and (whole or not var.quiet))
    details += [", ".join(marks)] if (marks := [_variable(var).plain for var in shown]) else []
    for zone in (zone for zone in piece.zones if zone.pieces and (whole or not zone.quiet)):
        is_named = all(held.name and held.name in (piece.name or "") for held in zone.pieces)
        if whole or not is_named:
            details.append(f"{zone.title}: {', '.join(t.plain for t in contents(zone, whole))}")
    return details


def _panels(screen: Screen, panels: list[PanelView]) -> list[Text]:
    """Grids come last, nearest the prompt. The panel that follows one goes beside it if it fits."""
    above: list[Text] = []
    grids: list[Text] = []
    while panels:
        panel = panels.pop(0)
        if not panel.is_grid:
            above += _lines(screen, panel, screen.width)
            continue
        grid = [text(panel.title, BOLD), *_grid(panel.rows, screen.width)]
        used = max(line.cell_len for line in grid) + _GAP_BESIDE
        if panels and not panels[0].is_grid and screen.width - used >= _LEAST_ROOM_BESIDE:
            beside = _lines(screen, panels[0], screen.width - used)
            if len(beside) <= len(grid) + _MOST_OVERHANG:
                panels.pop(0)
                pairs = zip_longest(grid, beside, fillvalue=Text())
                grid = [joined(padded(left, used), right) for left, right in pairs]
        grids += grid
    return above + grids


def _lines(screen: Screen, panel: PanelView, width: int) -> list[Text]:
    rows = [line for row in panel.rows for line in row[0].split("\n")]
    title = text(panel.title, BOLD)
    if len(rows) == 1 and (line := joined(title, "   ", rows[0])).cell_len <= width:
        return [line]
    body = [part for row in rows for part in screen.wrapped(text(f"  {row}"), width=width)]
    return screen.wrapped(title, width=width) + body


def _grid(rows: Sequence[Sequence[str]], width: int) -> list[Text]:
    """A grid that is too wide is cut into strips, each with the first column's coordinates."""
    cells = [
        [text(cell, LABEL if 0 in (x, y) else _cell_style(cell)) for x, cell in enumerate(row)]
        for y, row in enumerate(rows)
    ]
    margin = max((row[0].cell_len for row in cells if row), default=0)
    size = max((cell.cell_len for row in cells for cell in row[1:]), default=0)
    across = max(1, (width - margin - 1) // (size + 1))
    lines = []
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
