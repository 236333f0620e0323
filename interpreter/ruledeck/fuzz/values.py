"""The values behind a run-time error or a stuck player, read from the game as it stopped."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from ruledeck import limits
from ruledeck.engine import CODE, FAILURES, STEPS, Frame, Question, Refusal, State, explain
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis.usage import own_nodes
from ruledeck.source import Span
from ruledeck.testing.attempts import attempts

Values = list[tuple[str, str]]

_MOST = 16
_LONGEST = 120


def behind(state: State, error: RuleError) -> Values:
    """Pairs of source text and value, for an error that has none of its own."""
    found: dict[str, str] = {}
    state.heap[STEPS] = limits.STEPS
    with suppress(*FAILURES):
        for name, value in _values(state, error) if state.frames else ():
            if name != value and len(found) < _MOST:
                found.setdefault(name, value if len(value) < _LONGEST else value[:_LONGEST] + "...")
    return list(found.items())


def _values(state: State, error: RuleError) -> Iterator[tuple[str, str]]:
    frame, reader = state.frames[-1], state.reader(None)
    rule = frame[CODE].rule
    nodes = list(own_nodes(rule)) if rule else []
    # The error's own place, or failing that the call of the def that it lies in.
    spans = (error.span, *(span for _, span in error.stack))
    span = next((span for span in spans if any(node.span == span for node in nodes)), None)
    for node in (node for node in nodes if node.span == span):
        if isinstance(node, ir.Offer) and error.kind == "stuck":
            yield from _refused(state, node)
        else:
            for part in _operands(node):
                yield from explain.values(reader, part, frame)
    for outer in state.frames[::-1][:2]:
        yield from _arguments(state, outer)


def _operands(node: ir.Node) -> list[ir.Expr]:
    if isinstance(node, ir.Choose):
        return [node.options]
    if isinstance(node, ir.Loop):
        return [node.clauses[0].value]
    return [child for child in ir.children(node) if isinstance(child, ir.Expr)]


def _arguments(state: State, frame: Frame) -> Iterator[tuple[str, str]]:
    rule = frame[CODE].rule
    target = rule.target if isinstance(rule, model.Hook) else rule
    for parameter, value in zip(target.parameters if target else (), frame, strict=False):
        yield parameter.name, state.reader(None).text(value)


def _refused(state: State, offer: ir.Offer) -> Iterator[tuple[str, str]]:
    """A move that the player might try, for each rule that refuses any."""
    asked = state.clone()
    asked.question = Question(offer, _never, _never)
    asked.player = state.program.walker.expression(offer.player)(state.heap, state.frames[-1]).seat
    firsts: dict[Span | None, tuple[str, Refusal]] = {}
    for text in attempts(asked):
        refusal = asked.refusals(text)[0]
        firsts.setdefault(refusal.span, (text, refusal))
    for text, refusal in firsts.values():
        yield f"`{text}`", f"refused: {refusal.reason}"
        if refusal.condition and refusal.frame is not None:
            yield from explain.values(state.reader(None), refusal.condition, refusal.frame)[:2]


def _never(*_: object) -> None:
    raise AssertionError("this question is only read")
