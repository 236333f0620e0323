"""Python forms of `move`. Where the types and zones rule out all else, it is a few assignments."""

from __future__ import annotations

import ast

from ruledeck.engine.compile import effects
from ruledeck.engine.optimize.codegen.builder import Block, call, name, py
from ruledeck.engine.optimize.expressions import memos
from ruledeck.engine.optimize.expressions.emitter import Emitter
from ruledeck.engine.optimize.statements.calls import CallWriter
from ruledeck.engine.optimize.writes import ends_of
from ruledeck.engine.runtime import pieces
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import KNOWN, PIECES, Piece, Zone, seats_seeing
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t

_PLACE = """
source = h[piece.at]
left = [*h[source.at]]
left.remove(piece)
h[source.at] = tuple(left)
h[address] = h[address] + (piece,)
h[piece.at] = zone
"""
_LOSE_TRACK = """
if left and source.level == "private":
    sight = source.sight or seeing(h, source)
    seats = everyone & ~zone.sight & ~sight
    for other in (piece, *left):
        if h[other.addresses[known]] != sight and h[other.addresses[known]] & seats:
            forget(h, other, seats)
"""
_DEAL = """
if moving and len(moving) < large:
    source = h[moving[0].at].at
    h[source] = left
    h[zone.at] += moving
    for piece in moving:
        h[piece.at] = zone
elif moving:
    in_general
"""


def move(writer: CallWriter, node: ir.Move) -> None:
    emitter, program, constant = writer.emitter, writer.emitter.program, writer.emitter.constant
    what, zone = (emitter.atom(writer.value(part)) for part in (node.what, node.zone))
    to_bottom, taken_from = constant(node.to_bottom), _contents_taken(node.what)
    is_list = isinstance(node.what.type, t.ListType)
    sources, destinations = ends_of(program, node, writer.named_zone)
    memos.outdate_moving(emitter, what, is_list, sources, destinations)
    if is_list and taken_from and not node.to_bottom:
        in_general = call(constant(_move_top), [name("m"), what, zone])
    elif is_list:
        in_general = call(constant(_move_all), [name("m"), what, zone, to_bottom])
    else:
        arguments = [name("h"), what, zone, constant(program.everyone), to_bottom]
        in_general = call(constant(pieces.place), arguments)
    source = writer.named_zone(taken_from) if taken_from else None
    destination = writer.named_zone(node.zone)
    if node.to_bottom or not destination or isinstance(destination.holder, t.Kind):
        emitter.do("x", x=in_general)
    elif source and _is_plain_deal(program, source, destination):
        piece = emitter.fresh() if is_list else what
        if is_list:
            is_all = isinstance(node.what, ir.Primitive) and node.what.name == "contents"
            each_piece = _deal(emitter, what, is_all, piece, zone, in_general)
        else:
            each_piece = _deal_one(emitter, piece, zone)
        if program.levels[source] != "public":  # or every seat knows them already
            with emitter.inside(each_piece):
                emitter.do("h[x.addresses[i]] |= z.sight", x=piece, i=constant(KNOWN), z=zone)
    elif _has_fixed_sight(program, destination) and _fits(node.what.type, destination):
        with emitter.only_if(_are_zones_small(emitter)) as test:
            _place(emitter, what, zone, is_public=program.levels[destination] == "public")
        with emitter.inside(test.orelse):
            emitter.do("x", x=in_general)
    else:
        emitter.do("x", x=in_general)


def _contents_taken(what: ir.Expr) -> ir.Expr | None:
    """The zone of which these are the top piece, the top few, or all."""
    if isinstance(what, ir.Primitive) and what.name in (".top", "top"):
        what = what.arguments[0]
    if isinstance(what, ir.Primitive) and what.name == "contents":
        return what.arguments[0]
    return None


def _fits(held: t.Type | None, zone: model.Zone) -> bool:
    return isinstance(held, t.Kind) and zone.kind in held.lineage()


def _has_fixed_sight(program: Program, zone: model.Zone) -> bool:
    level = program.levels[zone]
    return level in ("public", "hidden") or (level is not None and zone.holder == "player")


def _are_zones_small(emitter: Emitter) -> ast.expr:
    """Whether moving one piece is sure not to be charged for the lengths of its zones."""
    most, few = emitter.roughness.most_pieces, pieces.LARGE_ZONES // 2
    if most is not None and most <= few:
        return emitter.constant(True)
    return py("len(h[i]) <= n", i=emitter.constant(PIECES), n=emitter.constant(few))


def _is_plain_deal(program: Program, source: model.Zone, destination: model.Zone) -> bool:
    """Whether nobody can lose track of a piece, and nothing else changes as one arrives."""
    levels, rules = program.levels, program.rules
    shapes = (shape for shape in program.layout.kinds.values() if source.kind in shape.kinds)
    return (
        source is not destination
        and levels[source] != "private"
        and _has_fixed_sight(program, destination)
        and _fits(source.kind, destination)
        and not any(shape.has_inherited_sight for shape in shapes)
        and not any(hook.zone in (source, destination) for hook in rules.hooks)
        and not any(
            source in (*var.resets_as_holder_leaves, *var.resets_as_value_leaves)
            for var in program.resetting
        )
    )


def _deal(
    emitter: Emitter,
    moving: ast.expr,
    is_all: bool,
    piece: ast.expr,
    zone: ast.expr,
    in_general: ast.expr,
) -> Block:
    """Gives the block that runs for each piece."""
    large, source = emitter.constant(pieces.LARGE_DEAL), emitter.fresh()
    given = {"moving": moving, "piece": piece, "zone": zone, "in_general": in_general}
    left = py("()" if is_all else "h[source][:-len(moving)]", source=source, moving=moving)
    loop: ast.For = emitter.do(_DEAL, large=large, source=source, left=left, **given).body[-1]
    return loop.body


def _deal_one(emitter: Emitter, piece: ast.expr, zone: ast.expr) -> Block:
    source = emitter.store(py("h[piece.at].at", piece=piece))
    emitter.do("h[source] = h[source][:-1]", source=source)
    emitter.do("h[zone.at] += (piece,)", zone=zone, piece=piece)
    emitter.do("h[piece.at] = zone", zone=zone, piece=piece)
    return emitter.block


def _place(emitter: Emitter, piece: ast.expr, zone: ast.expr, is_public: bool) -> None:
    """What `pieces.place` does, for a zone that is sure to take the piece."""
    constant, fixed = emitter.constant, emitter.known(zone)
    given = {"piece": piece, "zone": zone, "known": constant(KNOWN)}
    given |= {"source": emitter.fresh(), "left": emitter.fresh()}
    everyone = constant(emitter.program.everyone)
    address = constant(fixed[0].at) if fixed else py("zone.at", zone=zone)
    emitter.do_all(_PLACE, address=address, **given)
    if is_public:
        emitter.do("h[piece.addresses[known]] = x", x=everyone, **given)
    else:
        helpers = {"seeing": constant(seats_seeing), "forget": constant(pieces.forget)}
        variables = {each: emitter.fresh() for each in ("sight", "seats", "other")}
        emitter.do(_LOSE_TRACK, everyone=everyone, **helpers, **variables, **given)
        emitter.do("h[piece.addresses[known]] |= zone.sight", **given)
    if _may_have_move_effects(emitter.program):
        form = "if piece.design.has_move_effects: arrive(h, piece, source, zone, zone.sight)"
        emitter.do(form, arrive=constant(pieces.arrive), **given)


def _may_have_move_effects(program: Program) -> bool:
    """Whether any design can have them."""
    return (
        bool(program.resetting)
        or any(hook.zone for hook in program.rules.hooks)
        or any(shape.has_inherited_sight for shape in program.layout.kinds.values())
    )


def _move_all(machine: Machine, moving: tuple[Piece, ...], zone: Zone, to_bottom: bool) -> None:
    """Only pieces from a private zone call for more than their placing."""
    heap = machine.heap
    if not moving:
        return
    source = heap[moving[0].at]
    if source and source.level != "private":
        pieces.place_all(heap, moving, zone, zone.everyone, to_bottom)
    else:
        effects.move_all(machine, moving, zone, to_bottom)


def _move_top(machine: Machine, moving: tuple[Piece, ...], zone: Zone) -> None:
    """For the top pieces of one zone. Usually nobody can lose track of them."""
    if not moving:
        return
    heap, sight, count = machine.heap, zone.sight, len(moving)
    source = heap[moving[0].at]
    left = heap[source.at][:-count]
    is_unseen = left and source.level == "private" and sight != zone.everyone
    if is_unseen or sight is None or zone.is_nested or source is zone or count >= pieces.LARGE_DEAL:
        effects.move_all(machine, moving, zone, to_bottom=False)
        return
    heap[source.at] = left
    heap[zone.at] += moving
    for piece in moving:
        design = piece.design
        if zone.kind not in design.kinds:
            raise ValueError
        heap[piece.at] = zone
        heap[piece.addresses[KNOWN]] |= sight
        if design.has_move_effects:
            pieces.arrive(heap, piece, source, zone, sight)
