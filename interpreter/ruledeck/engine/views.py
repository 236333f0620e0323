"""What one seat knows, as plain comparable data with every value already in that seat's words."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from attrs import frozen

from ruledeck.engine import log
from ruledeck.engine.effects import Result
from ruledeck.engine.frames import CODE
from ruledeck.engine.layout import Shape
from ruledeck.engine.text import Reader
from ruledeck.engine.values import KNOWN, PIECES, Piece, Player, Zone, zones_of
from ruledeck.ir import model

if TYPE_CHECKING:
    from ruledeck.engine.state import State


@frozen
class VarView:
    name: str
    value: str
    quiet: bool
    is_initial: bool  # it still has its starting value


@frozen
class PieceView:
    """`name` and `kind` are None for a piece that the seat does not know.

    `order` sorts known cards as the rules list them.
    """

    name: str | None
    kind: str | None
    caption: str
    vars: tuple[VarView, ...]
    zones: tuple[ZoneView, ...]
    order: tuple[str, int] = ("", 0)


@frozen
class ZoneView:
    """`pieces` runs from the bottom up. `key` is set for one zone of an indexed set."""

    name: str
    key: str | None
    title: str
    visibility: model.Level | None
    quiet: bool
    pieces: tuple[PieceView, ...]


@frozen
class PlayerView:
    name: str
    vars: tuple[VarView, ...]
    zones: tuple[ZoneView, ...]


@frozen
class PanelView:
    """A `show`. Each row is one line, or with `is_grid` a row of cells."""

    title: str
    is_grid: bool
    rows: tuple[tuple[str, ...], ...]


@frozen
class View:
    """`player` is the seat that must decide; `prompt` is empty for any other."""

    seat: int | None
    player: int | None
    prompt: str
    phases: tuple[str, ...]
    vars: tuple[VarView, ...]
    zones: tuple[ZoneView, ...]
    players: tuple[PlayerView, ...]
    panels: tuple[PanelView, ...]
    result: Result | None


_UNKNOWN = PieceView(None, None, "", (), ())


def view(state: State, seat: int | None) -> View:
    reader, program = state.reader(seat), state.program
    layout, player = program.layout, state.player if state.question else None
    phases = (f for f in state.frames if f[CODE].is_phase and not state.over)
    titles = dict.fromkeys(log.phase_title(reader, f[CODE].rule, f) for f in phases)
    viewer = program.players[seat if seat is not None else player or 0]
    return View(
        seat,
        player,
        state.prompt if seat in (player, None) else "",
        tuple(titles),
        _vars(reader, layout.game, None),
        _zones(reader, zones_of(program.zones)),
        tuple(
            PlayerView(p.name, _vars(reader, layout.player, p), _zones(reader, zones_of(p.zones)))
            for p in program.players
        ),
        tuple(_panel(reader, panel, viewer) for panel in program.rules.panels),
        state.result,
    )


def _vars(reader: Reader, shape: Shape, holder: Player | Piece | None) -> tuple[VarView, ...]:
    found, origins = [], reader.program.rules.origins
    for var in shape.vars:
        if log.sees_var(reader, var, holder):
            value = reader.heap[(holder.at if holder else 0) + shape.offsets[var]]
            initial = var.initial and reader.program.walker.fixed(var.initial)
            is_initial = initial == (value,) or value in ((), {})
            # What a library module adds to every game is of no interest until it is used.
            is_unused = is_initial and origins.get(var.span.source.name) == "library"
            found.append(VarView(var.name, reader.text(value), var.quiet or is_unused, is_initial))
    return tuple(found)


def _zones(reader: Reader, zones: list[Zone]) -> tuple[ZoneView, ...]:
    return tuple(
        ZoneView(
            zone.declared.name,
            reader.text(zone.key) if zone.declared.keys else None,
            log.zone_name(reader, zone),
            zone.level,
            zone.declared.quiet,
            tuple([piece_view(reader, piece) for piece in reader.heap[zone.at]]),
        )
        for zone in zones
        if reader.heap[zone.at] or not zone.declared.keys or not zone.declared.quiet
    )


def piece_view(reader: Reader, piece: Piece) -> PieceView:
    program, shape = reader.program, piece.design.shape
    if not reader.knows(piece):
        zones = [zone for zone in zones_of(piece.zones) if zone.level is not None]
        shown = _vars(reader, shape, piece)
        return (
            PieceView(None, None, "", shown, _zones(reader, zones)) if shown or zones else _UNKNOWN
        )
    card = piece.design.card
    caption = program.rules.prelude["caption"]
    assert isinstance(caption, model.Def)
    return PieceView(
        reader.name(piece),
        str(shape.kind),
        reader.text(program.defs[caption](reader.heap, piece)),
        _vars(reader, shape, piece),
        _zones(reader, zones_of(piece.zones)),
        (card.span.source.name.rpartition("/")[2], card.span.line) if card else ("", 0),
    )


def _panel(reader: Reader, panel: model.Panel, viewer: Player) -> PanelView:
    heap = reader.heap
    if reader.seat is None:  # a panel asks `sees`, and this reader sees everything
        heap = heap[:]
        for piece in heap[PIECES]:
            heap[piece.at + KNOWN] = reader.program.everyone
    value: Any = reader.program.panels[panel](heap, viewer)
    lines = value if type(value) is tuple else (value,)
    is_grid = bool(lines) and all(type(line) is tuple for line in lines)
    rows = lines if is_grid else [(line,) for line in lines]
    return PanelView(panel.name, is_grid, tuple(tuple(map(reader.text, row)) for row in rows))
