"""What each op can change."""

from __future__ import annotations

from collections.abc import Callable

from ruledeck.engine.runtime import flow
from ruledeck.engine.runtime.program import Program
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t

WHEREABOUTS = "whereabouts"  # where pieces are and who knows them, in any zone
ANYTHING = "anything"
_ONLY_OF_THE_MACHINE = ("say", "roll", "random", "show_move", "start_clock")

Part = model.Place | str  # of a game's state
ZoneNamer = Callable[[ir.Expr], model.Zone | None]


def named_zone(node: ir.Expr) -> model.Zone | None:
    """The declaration of the zone that an expression gives, if it names one."""
    match node:
        case ir.ZoneOf(zone=zone) | ir.Primitive(name="entry", arguments=(ir.ZoneOf(zone=zone), _)):
            return zone
    return None


def written_by(
    program: Program, step: flow.Description | None, named: ZoneNamer = named_zone
) -> frozenset[Part]:
    match step:
        case None | flow.Traced():
            return frozenset([ANYTHING])
        case flow.Change(node=ir.SetVar(var=var)):
            return frozenset([var])
        case flow.Change(node=ir.Move() as node):
            sources, destinations = ends_of(program, node, named)
            return frozenset([WHEREABOUTS, *sources, *destinations])
        case flow.Change(node=ir.Effect(name="shuffle" | "slide", arguments=(zone, *_))):
            return frozenset([WHEREABOUTS, *_zones(program, named(zone), t.VOID)])
        case flow.Change(node=ir.Effect(name="reveal" | "conceal")):
            return frozenset([WHEREABOUTS])
        case flow.Change(node=ir.Effect(name=name)) if name not in _ONLY_OF_THE_MACHINE:
            return frozenset([ANYTHING])
    return frozenset()


def ends_of(
    program: Program, node: ir.Move, named: ZoneNamer = named_zone
) -> tuple[list[model.Zone], list[model.Zone]]:
    """The zones that its pieces could leave, and those that they could enter."""
    source, held = _source(node.what), node.what.type
    return _zones(program, named(source) if source else None, held), _zones(
        program, named(node.zone), held
    )


def _source(pieces: ir.Expr) -> ir.Expr | None:
    """The zone that a piece or a list of them is taken straight from."""
    match pieces:
        case ir.Primitive(name="contents", arguments=(zone,)):
            return zone
        case ir.Primitive(name=".top" | ".bottom" | "top", arguments=(items, *_)):
            return _source(items)
    return None


def _zones(program: Program, zone: model.Zone | None, held: t.Type) -> list[model.Zone]:
    """The declarations that a zone could have: this one, or any that can hold such pieces."""
    return [zone] if zone else zones_for(program, held)


def zones_for(program: Program, held: t.Type) -> list[model.Zone]:
    """Those that a piece of this type, or one in a list of this type, could be in."""
    kind = t.present(held.item if isinstance(held, t.ListType) else held)
    zones = [place for place in program.rules.places if isinstance(place, model.Zone)]
    if not isinstance(kind, t.Kind):
        return zones
    return [z for z in zones if not z.kind or z.kind in kind.lineage() or kind in z.kind.lineage()]
