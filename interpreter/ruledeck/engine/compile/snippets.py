"""Runs lines that are not part of the rules against a game: a test's steps, or an author's."""

from __future__ import annotations

from collections.abc import Iterable

from ruledeck.engine.compile import routines
from ruledeck.engine.runtime.evaluation import ReferenceEvaluator
from ruledeck.engine.runtime.failures import reading
from ruledeck.engine.runtime.frames import CODE, Code, Frame
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import Heap
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Map, Value


def _stop(machine: Machine, _h: Heap, _f: Frame) -> None:
    machine.frames.pop()
    machine.running = False


def code_of_lines(program: Program, body: ir.Block, size: int) -> Code:
    return routines.outermost(program, body, size, _stop)


def _fact(machine: Machine, name: str) -> Value:
    players, result = machine.program.players, machine.result
    match name:
        case "over":
            return machine.over
        case "ending":
            return result.ending if result else ""
        case "winners":
            return tuple(players[seat] for seat in result.winners) if result else ()
        case "scores":
            return Map(zip(players, result.scores, strict=True) if result else ())
        case "asked":
            return players[machine.player] if machine.question else None
        case "prompt":
            return machine.prompt
        case "offered":
            return tuple(map(machine.answer_text, range(len(machine.answers))))
    assert name == "phases", name
    codes = (frame[CODE] for frame in machine.frames if not machine.over)
    return tuple(code.rule.name for code in codes if code.is_phase)


def _read_facts(machine: Machine, nodes: Iterable[ir.Node], locals: Frame) -> None:
    for node in ir.walk(*nodes):
        if isinstance(node, ir.Local) and node.slot < len(model.FACTS):
            locals[node.slot] = _fact(machine, model.FACTS[node.slot])


def evaluate(
    machine: Machine, expr: ir.Expr, locals: Frame, walker: ReferenceEvaluator | None = None
) -> Value:
    _read_facts(machine, [expr], locals)
    with reading(machine.program, machine.heap, expr.span):
        return (walker or machine.program.walker).evaluate(expr, machine.heap, locals)


def _push(machine: Machine, body: ir.Block, locals: Frame) -> Frame:
    _read_facts(machine, body, locals)
    frame = code_of_lines(machine.program, body, len(locals)).new_frame(locals, None)
    machine.frames.append(frame)
    return frame


def start(machine: Machine, body: ir.Block, locals: Frame) -> None:
    """Drops whatever is under way, and runs these lines up to the first choice."""
    machine.frames.clear()
    _push(machine, body, locals)
    machine.question = None
    machine.answers = ()
    machine.result = None
    machine.over = False
    machine.run()


def changes_game(body: ir.Block) -> bool:
    return not all(isinstance(line, ir.SetLocal) for line in body)


def execute(machine: Machine, body: ir.Block, locals: Frame) -> None:
    """Runs lines in the middle of whatever is under way. They may not ask a choice."""
    question, depth = machine.question, len(machine.frames)
    frame = _push(machine, body, locals)
    machine.run()
    locals[:] = frame[: len(locals)]
    if not machine.over and any(other is frame for other in machine.frames):
        assert machine.question
        message = "these lines may not ask a player anything, but they reach this question"
        raise RuleError(message, machine.question.node.span)
    if changes_game(body) and machine.question is question and len(machine.frames) == depth:
        machine.ask_again(with_triggers=True)
