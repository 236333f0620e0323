"""The values behind a run-time error or a stuck player, read from the game as it stopped."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from ruledeck.engine.compile.causes import Values, deciding_values
from ruledeck.engine.explain.attempts import attempts
from ruledeck.engine.explain.refusals import Refusal, refusals
from ruledeck.engine.runtime.failures import reading
from ruledeck.engine.runtime.frames import CODE, Frame, Question, parameters_of
from ruledeck.engine.runtime.machine import Machine
from ruledeck.errors import RuleError
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis.usage import own_nodes
from ruledeck.source import Span

_MOST_VALUES = 16
_LONGEST = 120  # characters of a value
_CALLS_SHOWN = 2  # the innermost, with their arguments
_VALUES_FOR_A_REFUSAL = 2


def values_behind(machine: Machine, error: RuleError) -> Values:
    """Pairs of source text and value, for an error that has none of its own."""
    found: dict[str, str] = {}
    with suppress(RuleError), reading(machine.program, machine.heap):
        for name, value in _values(machine, error) if machine.frames else ():
            if name != value and len(found) < _MOST_VALUES:
                found.setdefault(name, value if len(value) < _LONGEST else value[:_LONGEST] + "...")
    return list(found.items())


def _values(machine: Machine, error: RuleError) -> Iterator[tuple[str, str]]:
    frame = machine.frames[-1]
    rule = frame[CODE].rule
    nodes = list(own_nodes(rule)) if rule else []
    # The error's own place, or failing that the call of the def that it lies in.
    spans = (error.span, *(span for _, span in error.stack))
    span = next((span for span in spans if any(node.span == span for node in nodes)), None)
    for node in (node for node in nodes if node.span == span):
        if isinstance(node, ir.Offer) and error.kind == "stuck":
            yield from _refused(machine, node)
        else:
            for part in _telling_operands(node):
                yield from deciding_values(machine.formatter(None), part, frame)
    for outer in machine.frames[::-1][:_CALLS_SHOWN]:
        yield from _arguments(machine, outer)


def _telling_operands(node: ir.Node) -> list[ir.Expr]:
    if isinstance(node, ir.Choose):
        return [node.options]
    if isinstance(node, ir.Loop):
        return [node.clauses[0].value]
    return [child for child in ir.children(node) if isinstance(child, ir.Expr)]


def _arguments(machine: Machine, frame: Frame) -> Iterator[tuple[str, str]]:
    for parameter, value in zip(parameters_of(frame[CODE].rule), frame, strict=False):
        yield parameter.name, machine.formatter(None).text(value)


def _refused(machine: Machine, offer: ir.Offer) -> Iterator[tuple[str, str]]:
    """A move that the player might try, for each rule that refuses any."""
    asked = machine.clone()
    asked.question = Question(offer, _never, _never)
    player = machine.program.walker.evaluate(offer.player, machine.heap, machine.frames[-1])
    asked.player = player.seat
    firsts: dict[Span | None, tuple[str, Refusal]] = {}
    for text in attempts(asked):
        refusal = refusals(asked, text)[0]
        firsts.setdefault(refusal.span, (text, refusal))
    for text, refusal in firsts.values():
        yield f"`{text}`", f"refused: {refusal.reason}"
        if refusal.condition:
            values = deciding_values(machine.formatter(None), refusal.condition, refusal.locals)
            yield from values[:_VALUES_FOR_A_REFUSAL]


def _never(*_: object) -> None:
    raise AssertionError("this question is only read")
