"""Runs lines that are not part of the rules against a game: a test's steps, or an author's."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ruledeck.engine import routines
from ruledeck.engine.evaluator import Frame
from ruledeck.engine.failures import reading
from ruledeck.engine.frames import CODE, run
from ruledeck.engine.values import Heap, Map
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir

if TYPE_CHECKING:
    from ruledeck.engine.state import State


def _stop(state: State, _h: Heap, _f: Frame) -> None:
    state.frames.pop()
    state.running = False


def _fact(state: State, name: str) -> Any:
    players, result = state.program.players, state.result
    match name:
        case "over":
            return state.over
        case "ending":
            return result.ending if result else ""
        case "winners":
            return tuple(players[seat] for seat in result.winners) if result else ()
        case "scores":
            return Map(zip(players, result.scores, strict=True) if result else ())
        case "asked":
            return players[state.player] if state.question else None
        case "prompt":
            return state.prompt
        case "offered":
            return tuple(map(str, state.moves()))
    codes = (frame[CODE] for frame in state.frames if not state.over)
    return tuple(code.rule.name for code in codes if code.is_phase)


def _read_facts(state: State, nodes: Iterable[ir.Node], locals: Frame) -> None:
    for node in ir.walk(*nodes):
        if isinstance(node, ir.Local) and node.slot < len(model.FACTS):
            locals[node.slot] = _fact(state, model.FACTS[node.slot])


def evaluate(state: State, expr: ir.Expr, locals: Frame) -> Any:
    _read_facts(state, [expr], locals)
    with reading(state.program, state.heap, expr.span):
        return state.program.walker.expression(expr)(state.heap, locals)


def _push(state: State, body: ir.Block, locals: Frame) -> Frame:
    _read_facts(state, body, locals)
    code = routines.outermost(state.program, body, len(locals), _stop)
    frame = [*locals, *code.padding(len(locals), None), code.entry, code]
    state.frames.append(frame)
    return frame


def start(state: State, body: ir.Block, locals: Frame) -> None:
    """Drops whatever is under way, and runs these lines up to the first choice."""
    state.frames.clear()
    _push(state, body, locals)
    state.origin, state.question, state.options, state.result, state.over = (
        None,
        None,
        (),
        None,
        False,
    )
    run(state)


def execute(state: State, body: ir.Block, locals: Frame) -> None:
    """Runs lines in the middle of whatever is under way. They may not ask a choice."""
    question, depth = state.question, len(state.frames)
    frame = _push(state, body, locals)
    run(state)
    locals[:] = frame[: len(locals)]
    if not state.over and any(other is frame for other in state.frames):
        assert state.question
        message = "these lines may not ask a player anything, but they reach this question"
        raise RuleError(message, state.question.node.span)
    if not all(isinstance(line, ir.SetLocal) for line in body):
        state.origin = None
        if state.question is question and len(state.frames) == depth:
            state.ask_again(settle=True)


def run_snippet(state: State, snippet: model.Snippet) -> Any:
    """Runs what `Checked.snippet` gives, and gives its value if it ends in an expression."""
    locals: Frame = [None] * snippet.size
    execute(state, snippet.body, locals)
    return evaluate(state, snippet.value, locals) if snippet.value else None
