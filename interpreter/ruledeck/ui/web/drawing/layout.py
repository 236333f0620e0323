"""Lays out one viewer's table: the shared zones, a mat for each player, boards and panels."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterator, Sequence
from itertools import groupby

from attrs import frozen

from ruledeck.engine import PanelView, Piece, Player, VarView, Zone, ZoneView, zones_of
from ruledeck.ui.web.drawing.boards import Board, BoardDrawer, is_indexed_by_squares
from ruledeck.ui.web.drawing.sight import Sight
from ruledeck.ui.web.drawing.zones import Seen, ShownZone, ZoneDrawer, is_worth_showing


@frozen
class Counter:
    name: str
    value: str


@frozen
class Mat:
    """What lies before one player, or with no `seat` in the middle."""

    id: str
    name: str
    seat: int | None
    counters: tuple[Counter, ...]
    zones: tuple[ShownZone, ...]


@frozen
class Panel:
    title: str
    lines: tuple[str, ...]


@frozen
class Table:
    phases: tuple[str, ...] = ()
    to_move: int | None = None
    shared: Mat = Mat("shared", "", None, (), ())
    players: tuple[Mat, ...] = ()
    boards: tuple[Board, ...] = ()
    panels: tuple[Panel, ...] = ()


@frozen
class Layout:
    """`ids` says what to click for each piece, zone and player. It stays on the server."""

    table: Table
    ids: dict[Piece | Zone | Player, str]

    def squares(self) -> Iterator[tuple[str, str]]:
        """The id and name of each."""
        for board in self.table.boards:
            for row in board.rows:
                yield from ((cell.id, cell.name) for cell in row.cells if cell.name)


def lay_out(sight: Sight, pieces: Container[Piece], squares: Collection[str]) -> Layout:
    """The pieces and squares that the viewer's moves name are drawn, even if they are quiet.

    Raises RuleError as views do.
    """
    view, inspector = sight.view, sight.inspector
    drawer = ZoneDrawer(sight, pieces)
    boards = BoardDrawer(drawer, squares)
    own_zones = [zone for zone in inspector.zones() if zone.holder is None]
    zones = _zones(drawer, boards, "shared", own_zones, view.zones)
    shared = Mat("shared", "", None, _counters(view.vars), zones)
    mats = []
    for player, shown in zip(inspector.players, view.players, strict=True):
        id = f"p{player.seat}"
        zones = _zones(drawer, boards, id, zones_of(player.zones), shown.zones)
        mats.append(Mat(id, player.name, player.seat, _counters(shown.vars), zones))
    panels = tuple(panel for panel in map(_panel, boards.panels) if any(panel.lines))
    table = Table(view.phases, view.player, shared, tuple(mats), boards.boards(), panels)
    player_ids = {player: mats[player.seat].id for player in inspector.players}
    return Layout(table, dict([*drawer.ids.items(), *player_ids.items()]))


def _counters(variables: Sequence[VarView]) -> tuple[Counter, ...]:
    return tuple(
        Counter(var.name.replace("_", " "), "" if var.value == "true" else var.value)
        for var in variables
        if is_worth_showing(var)
    )


def _panel(panel: PanelView) -> Panel:
    return Panel(panel.title, tuple(" · ".join(filter(None, row)) for row in panel.rows))


def _zones(
    drawer: ZoneDrawer, boards: BoardDrawer, id: str, zones: list[Zone], shown: Sequence[ZoneView]
) -> tuple[ShownZone, ...]:
    """One holder's zones, less those that go on a board."""
    views = dict(drawer.paired(zones, shown))
    drawn: list[ShownZone] = []
    for declared, members in groupby(zones, lambda zone: zone.declared):
        family = list(members)
        holder = family[0].holder
        title = f"{holder.name}'s {declared.name}" if isinstance(holder, Player) else declared.name
        if is_indexed_by_squares(family[0]) and boards.add_zones(title, family, views):
            continue
        contents = {zone: drawer.seen(zone, views[zone]) for zone in family if zone in views}
        if declared.quiet:
            for pieces in contents.values():
                pieces[:] = [seen for seen in pieces if not boards.add_piece(seen)]
        # A supply is shown whole, so that its piles keep their places as the money changes.
        is_named = any(seen.piece in drawer.named for held in contents.values() for seen in held)
        for zone, pieces in contents.items():
            if (is_named and pieces) or _is_drawn(drawer, zone, pieces):
                drawn.append(drawer.zone(f"{id}.{len(drawn)}", zone, views[zone], pieces))
    return tuple(drawn)


def _is_drawn(drawer: ZoneDrawer, zone: Zone, pieces: list[Seen]) -> bool:
    if zone.declared.quiet:
        return zone.level == "private" and any(seen.view.name for seen in pieces)
    # What a library module adds to every game is of no interest until it is used.
    origin = drawer.sight.state.game.rules.origins.get(zone.declared.span.source.name)
    return bool(pieces) or origin != "library"
