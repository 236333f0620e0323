"""What one seat knows, as plain comparable data with every value already in that seat's words."""

from __future__ import annotations

from attrs import frozen

from ruledeck.engine.knowledge.story import phase_title
from ruledeck.engine.runtime import log, places
from ruledeck.engine.runtime.formatter import Formatter
from ruledeck.engine.runtime.frames import CODE, Frame
from ruledeck.engine.runtime.machine import Machine, Result
from ruledeck.engine.runtime.places import Holder
from ruledeck.engine.runtime.values import KNOWN, PIECES, Piece, Player, Zone, zones_of
from ruledeck.ir import model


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


def view(machine: Machine, seat: int | None) -> View:
    program = machine.program
    formatter = machine.formatter(seat)
    player = machine.player if machine.question else None
    phases = (f for f in machine.frames if f[CODE].is_phase and not machine.over)
    titles = dict.fromkeys(_phase_title(formatter, frame) for frame in phases)
    viewer = program.players[seat if seat is not None else player or 0]
    game, *players = places.top_holders(program)
    return View(
        seat,
        player,
        machine.prompt if seat in (player, None) else "",
        tuple(titles),
        _vars(formatter, game),
        _zones(formatter, game.zones),
        tuple(
            PlayerView(each.name, _vars(formatter, holder), _zones(formatter, holder.zones))
            for each, holder in zip(program.players, players, strict=True)
        ),
        tuple(_panel(formatter, panel, viewer) for panel in program.rules.panels),
        machine.result,
    )


def _phase_title(formatter: Formatter, frame: Frame) -> str:
    phase = frame[CODE].rule
    return phase_title(phase.name, log.phase_arguments(formatter, phase, frame))


def _vars(formatter: Formatter, holder: Holder) -> tuple[VarView, ...]:
    program, found = formatter.program, []
    for var, address in holder.variables:
        if type(holder.owner) is Piece and log.gives_kind_away(formatter, var, holder.owner):
            continue
        if log.sees_var(formatter, var, holder.owner):
            value = formatter.heap[address]
            is_initial = log.is_initial(formatter, var, value)
            # What a library module adds to every game is of no interest until it is used.
            is_unused = is_initial and program.rules.origins.get(var.span.source.name) == "library"
            text = formatter.text(value)
            found.append(VarView(var.name, text, var.quiet or is_unused, is_initial))
    return tuple(found)


def _zones(formatter: Formatter, zones: list[Zone]) -> tuple[ZoneView, ...]:
    return tuple(
        ZoneView(
            zone.declared.name,
            formatter.text(zone.key) if zone.declared.keys else None,
            log.zone_name(formatter, zone),
            zone.level,
            zone.declared.quiet,
            tuple([piece_view(formatter, piece) for piece in formatter.heap[zone.at]]),
        )
        for zone in zones
        if formatter.heap[zone.at] or not zone.declared.keys or not zone.declared.quiet
    )


def piece_view(formatter: Formatter, piece: Piece) -> PieceView:
    program, shape = formatter.program, piece.design.shape
    if not formatter.knows(piece):
        zones = [
            zone
            for zone in zones_of(piece.zones)
            if zone.level is not None and not log.gives_kind_away(formatter, zone.declared, piece)
        ]
        shown = _vars(formatter, Holder.of(piece))
        return (
            PieceView(None, None, "", shown, _zones(formatter, zones))
            if shown or zones
            else _UNKNOWN
        )
    card = piece.design.card
    caption = program.rules.prelude["caption"]
    assert isinstance(caption, model.Def)
    return PieceView(
        formatter.name(piece),
        str(shape.kind),
        formatter.text(program.evaluator.defs[caption](formatter.heap, piece)),
        _vars(formatter, Holder.of(piece)),
        _zones(formatter, zones_of(piece.zones)),
        (card.span.source.name.rpartition("/")[2], card.span.line) if card else ("", 0),
    )


def _panel(formatter: Formatter, panel: model.Panel, viewer: Player) -> PanelView:
    heap = formatter.heap
    if formatter.seat is None:  # a panel asks `sees`, and this seat sees everything
        heap = heap[:]
        for piece in heap[PIECES]:
            heap[piece.at + KNOWN] = formatter.program.everyone
    value = formatter.program.evaluator.panels[panel](heap, viewer)
    lines = value if type(value) is tuple else (value,)
    is_grid = bool(lines) and all(type(line) is tuple for line in lines)
    rows = lines if is_grid else [(line,) for line in lines]
    return PanelView(panel.name, is_grid, tuple(tuple(map(formatter.text, row)) for row in rows))
