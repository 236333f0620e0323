"""Python forms of the statements that change the game. They call the same functions as the ops."""

from __future__ import annotations

from operator import itemgetter

from ruledeck.engine.compile import effects, state_triggers
from ruledeck.engine.optimize.codegen.builder import call, name, py
from ruledeck.engine.optimize.expressions import memos
from ruledeck.engine.optimize.statements import moving
from ruledeck.engine.optimize.statements.calls import CallWriter
from ruledeck.engine.optimize.writes import Part, written_by
from ruledeck.engine.runtime import chance, flow, log, pieces
from ruledeck.engine.runtime.evaluation import Function
from ruledeck.engine.runtime.frames import Op
from ruledeck.engine.runtime.machine import Machine, Result
from ruledeck.engine.runtime.primitives import SCANNED_IN_A_STEP
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import KNOWN, SHUFFLED_IN, STEPS, Zone
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Map, Value

_MOST_RESULTS = 2000  # that are kept for one `finish`
_REVEAL = """
for piece in shown:
    if not piece.zones:
        h[piece.addresses[known]] |= seats
    elif seats & ~h[piece.addresses[known]]:
        learn(h, piece, seats)
"""


def change(writer: CallWriter, op: Op, step: flow.Change) -> None:
    emitter, node = writer.emitter, step.node
    if isinstance(node, ir.Move):
        moving.move(writer, node)
        _note_change(writer)
        return
    if isinstance(node, ir.SetVar):
        _set_var(writer, node)
        return
    if node.name == "say":
        _say(writer, op, node)
    elif node.name == "reveal":
        _reveal(writer, node)
    else:
        _effect(writer, node)
    memos.outdate(emitter, written_by(emitter.program, step, writer.named_zone))


def _note_change(writer: CallWriter, still_true: int = 0) -> None:
    """`still_true` has the bits of `machine.up_to_date` that the change leaves alone."""
    emitter, program = writer.emitter, writer.emitter.program
    in_use = state_triggers.bits_in_use(program)
    if in_use & still_true == in_use:
        return
    if in_use & still_true:
        emitter.do("m.up_to_date &= x", x=emitter.constant(still_true))
    else:
        emitter.do("m.up_to_date = 0")


def _set_var(writer: CallWriter, node: ir.SetVar) -> None:
    emitter, program = writer.emitter, writer.emitter.program
    new, offset = writer.value(node.value), emitter.constant(program.layout.offsets[node.var])
    if node.var.domain:
        new, domain = emitter.atom(new), emitter.constant(program.domains[node.var])
        emitter.do("if x not in d and x is not None: raise ValueError", x=new, d=domain)
    if node.holder:
        holder = emitter.subject(node.holder, writer.scope.names)
        offset = py("x.addresses[i]", x=holder, i=offset)
    written = frozenset[Part]([node.var])
    if emitter.functions.memos.is_read(written):  # often a rule sets what is already so
        new, offset = emitter.atom(new), emitter.atom(offset)
        with emitter.only_if(py("h[i] is not x", i=offset, x=new)):
            emitter.do("h[i] = x", i=offset, x=new)
            memos.outdate(emitter, written)
    else:
        emitter.do("h[i] = x", i=offset, x=new)
        memos.outdate(emitter, written)
    _note_change(writer, state_triggers.unaffected_by(program, node.var))


def _say(writer: CallWriter, op: Op, node: ir.Effect) -> None:
    """With the log off, its words are worked out only to see that they can be.

    That is seldom wanted but under a tracer, so only there is it worth compiling.
    """
    emitter = writer.emitter
    with emitter.only_if(py("m.checks_invariants")):
        if emitter.program.tracer:
            for argument in node.arguments:
                emitter.store(writer.value(argument))
        else:
            emitter.do("op(m, h, x)", op=emitter.constant(op), x=writer.locals(node))


def _reveal(writer: CallWriter, node: ir.Effect) -> None:
    emitter = writer.emitter
    shown, viewers = (emitter.atom(writer.value(each)) for each in node.arguments)
    if known := emitter.known(viewers):
        seats = emitter.constant(log.seats_of(known[0]))
    else:
        seats = emitter.store(py("f(x)", f=emitter.constant(log.seats_of), x=viewers))
    given = {"known": emitter.constant(KNOWN), "learn": emitter.constant(pieces.learn)}
    emitter.do(_REVEAL, piece=emitter.fresh(), shown=shown, seats=seats, **given)
    _note_change(writer)


def _effect(writer: CallWriter, node: ir.Effect) -> None:
    emitter = writer.emitter
    arguments = [name("m"), *map(writer.value, node.arguments)]
    effect = effects.EFFECTS[node.name]
    if node.name == "shuffle" and (zone := emitter.known(arguments[1])):
        effect = _first_shuffle(emitter.program, zone[0]) or effect
    elif node.name == "create":
        effect = emitter.functions.maker.create
    value = emitter.store(call(emitter.constant(effect), arguments))
    if node.into is not None:
        writer.assign(node.into, value)
    _note_change(writer)


def _first_shuffle(program: Program, zone: Zone) -> Function | None:
    """A deck as it was made lies in one stretch of the heap, so a slice can mark all its cards."""
    deck = program.first_heap[zone.at]
    if len(deck) < 2 or zone.sight is None or any(piece.zones for piece in deck):
        return None
    addresses = range(deck[0].at, deck[-1].at + 1, deck[0].design.shape.width)
    if [piece.at for piece in deck] != [*addresses]:
        return None
    known, shuffled_in = (
        slice(addresses.start + slot, addresses.stop + slot, addresses.step)
        for slot in (KNOWN, SHUFFLED_IN)
    )
    sights, zones = [zone.sight] * len(deck), [zone] * len(deck)

    def shuffle(machine: Machine, _: Zone) -> None:
        heap = machine.heap
        if heap[zone.at] is not deck:
            effects.EFFECTS["shuffle"](machine, zone)
            return
        is_steered = machine.observer or machine.script or machine.streams
        if is_steered or machine.drawn_chance is not None:
            order = chance.order(machine, zone, deck)
        else:
            machine.chance_counter += 1
            order = chance.permutation(machine.chance_counter, len(deck))
            machine.draws = order, machine.draws
        heap[STEPS] -= len(deck)
        heap[zone.at] = itemgetter(*order)(deck)
        heap[known] = sights
        heap[shuffled_in] = zones

    return shuffle


def finish(writer: CallWriter, node: ir.Finish) -> None:
    emitter = writer.emitter
    is_whole = node.scores is None or node.scores.type == t.MapType(t.PLAYER, t.INT)
    pairs = _written_pairs(node.scores) if is_whole else None
    parts = (node.ending, pairs or node.scores, node.winners)
    values = [emitter.atom(writer.value(part)) if part else py("None") for part in parts]
    writer.make_frames()
    function = _finish_keeping_results() if is_whole else effects.finish
    emitter.do("return x", x=call(emitter.constant(function), [name("m"), *values]))


def _written_pairs(scores: ir.Expr | None) -> ir.Expr | None:
    """Those of a short map that is written out, which costs no step to make."""
    match scores:
        case ir.Primitive(name="map", arguments=(ir.MakeList(items=items) as pairs,)):
            return pairs if len(items) < SCANNED_IN_A_STEP else None
    return None


def _finish_keeping_results() -> Function:
    """Short games end in few ways. The scores must be whole numbers, which are alike if equal.

    They are a map, or its pairs.
    """
    results: dict[Value, Result] = {}

    def finish(machine: Machine, ending: Value, scores: Value, winners: Value) -> None:
        key = ending, winners, tuple(scores.items()) if type(scores) is Map else scores
        if result := results.get(key):
            effects.end_game(machine, result)
            return
        effects.finish(machine, ending, None if scores is None else Map(scores), winners)
        if machine.result and type(ending) is str and len(results) < _MOST_RESULTS:
            results[key] = machine.result

    return finish
