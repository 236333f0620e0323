"""Finds the values that made a condition come out as it did."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from ruledeck.engine.runtime.evaluation import ReferenceEvaluator
from ruledeck.engine.runtime.failures import FAILURES
from ruledeck.engine.runtime.formatter import Formatter
from ruledeck.engine.runtime.frames import Frame
from ruledeck.engine.runtime.values import Heap
from ruledeck.ir import builtins
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value

_LONGEST = 200  # characters of a value

Values = list[tuple[str, str]]


def deciding_values(
    formatter: Formatter, condition: ir.Expr, frame: Frame, walker: ReferenceEvaluator | None = None
) -> Values:
    """Pairs of source text and value, in the formatter's words."""
    found: dict[str, str] = {}
    walker = walker or formatter.program.walker
    with suppress(*FAILURES):
        for written, value in _causes(walker, formatter.heap, condition, list(frame)):
            text = formatter.text(value)
            if text != written:
                shortened = text if len(text) <= _LONGEST else text[:_LONGEST] + "..."
                found.setdefault(written, shortened)
    return list(found.items())


def _causes(
    walker: ReferenceEvaluator, heap: Heap, node: ir.Expr, frame: Frame
) -> Iterator[tuple[str, Value]]:
    """The source text and value of each part that decided the condition."""

    def value(of: ir.Expr) -> Value:
        return walker.evaluate(of, heap, frame)

    def causes(of: ir.Expr) -> Iterator[tuple[str, Value]]:
        return _causes(walker, heap, of, frame)

    match node:
        case ir.Const() | ir.CardDesign() | ir.Players() | ir.AnyHook():
            return
        case ir.MakeList() if all(isinstance(item, ir.Const) for item in node.items):
            return
        case ir.Logic(operator="and" | "or"):
            is_settled = bool(value(node.left)) == (node.operator == "or")
            deciding = node.left if is_settled else node.right
            is_culprit = node.operator == "and" and not value(node)
            if is_culprit and isinstance(deciding, ir.Primitive):
                yield " ".join(deciding.span.text.split()), False
            if is_settled or bool(value(node)) == bool(value(node.left)):
                yield from causes(node.left)
            if not is_settled:
                yield from causes(node.right)
        case ir.Conditional() if node.type is t.BOOL:
            yield from causes(node.condition)
            yield from causes(node.then if value(node.condition) else node.otherwise)
        case ir.Loop(collector="any" | "all") if value(node) == (node.collector == "any"):
            # The loop stopped at the item that settled it, which is still in the frame.
            for clause in (clause for clause in node.clauses if clause.name):
                yield clause.name, frame[clause.slot]
            yield from causes(node.item)
        case ir.Primitive() if node.type is t.BOOL and node.name[0] != ".":
            for argument in node.arguments:
                yield from causes(argument)
        case _:
            shown = value(node)
            if isinstance(node.type, t.ZoneType) and isinstance(node, ir.ZoneOf):
                shown = heap[shown.at]
            yield " ".join(node.span.text.split()), shown
            is_test = isinstance(node, ir.CallDef) and node.type is t.BOOL
            if is_test or builtins.has(node, builtins.ARITHMETIC):
                for argument in ir.operands(node):
                    yield from causes(argument)
