"""Makes a program: checks the set-up, lays the table, and attaches the code."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from ruledeck import limits
from ruledeck.engine.compile import routines
from ruledeck.engine.compile.walker import Walker
from ruledeck.engine.runtime import merging, pieces, places
from ruledeck.engine.runtime.evaluation import Lazy, Tracer
from ruledeck.engine.runtime.failures import reading
from ruledeck.engine.runtime.frames import Code, Frame
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import Heap
from ruledeck.errors import SetupError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Fault
from ruledeck.source import Diagnostic


@limits.deep_recursion()
def build_program(
    rules: model.Rules,
    settings: Mapping[str, ir.Expr],
    seats: tuple[str, ...],
    tracer: Tracer | None,
    optimize: Callable[[Program], None] | None,
) -> Program:
    """Raises SetupError if the rules refuse these options or seats."""
    program = Program(rules, settings, seats, tracer)
    program.walker = Walker(program, tracer)
    program.evaluator = program.walker
    program.codes = Lazy(partial(routines.code_for, program))
    _check_setup(program)
    program.secret_kinds = merging.kinds_with_secrets(program)
    program.first_heap = _lay_table(program)
    program.new_machine = partial(Machine, program)
    if optimize:
        optimize(program)
    program.root = _call_of_play(program)
    program.first_frame = program.root.new_frame([], None)
    return program


def _check_setup(program: Program) -> None:
    for option in program.rules.options.values():
        program.options[option]  # working it out checks it
    reasons: list[Diagnostic] = []
    for requirement in program.rules.requirements:
        span = requirement.span
        fails = ir.Primitive(span, t.BOOL, "not", (requirement.condition,))
        clauses = (*requirement.clauses, ir.Clause(span, "if", fails))
        loop = ir.Loop(span, t.VOID, "list", clauses, requirement.reason)
        for reason in program.constant(ir.Closed(span, t.VOID, loop, requirement.size)):
            reasons.append(Diagnostic("bad-setup", program.constant_text(reason, span), span))
    if reasons:
        raise SetupError(reasons)


def _lay_table(program: Program) -> Heap:
    layout = program.layout
    heap = program.bare_heap[:]
    heap += [None] * (layout.game.width + len(program.players) * layout.player.width - len(heap))
    assert program.rules.play
    with reading(program, heap, program.rules.play.span):
        program.zones = pieces.lay_out_zones(program, heap, layout.game, None)
        for player in program.players:
            player.zones = pieces.lay_out_zones(program, heap, layout.player, player)
        holders = places.top_holders(program)
        for holder in holders:
            pieces.fill_vars(program, heap, holder.shape, holder.owner)
        for holder in holders:  # last, since a new piece may read any variable
            pieces.fill_zones(program, heap, holder.zones)
    return heap


def _call_of_play(program: Program) -> Code:
    play = program.rules.play
    assert play

    def ran_out(_m: Machine, _h: Heap, _f: Frame) -> None:
        raise Fault("`play` came to its end without a `finish`")

    program.spans[ran_out] = play.span
    return routines.outermost(program, (ir.Call(play.span, play, (), None),), 0, ran_out)
