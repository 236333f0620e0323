"""Finds the values that made a condition come out as it did."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ruledeck.engine import legality
from ruledeck.engine.evaluator import Frame
from ruledeck.engine.failures import FAILURES
from ruledeck.engine.text import Reader
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t

_ARITHMETIC = ("+", "-", "bounded+", "bounded-", "*", "/", "//", "%")
_LONGEST = 200


def values(reader: Reader, condition: ir.Expr, frame: Frame) -> list[tuple[str, str]]:
    """Pairs of source text and value, in the reader's words."""
    found: dict[str, str] = {}
    with suppress(*FAILURES):
        for written, _, value in causes(reader, condition, list(frame)):
            text = reader.text(value)
            if text != written:
                found.setdefault(
                    written, text if len(text) <= _LONGEST else text[:_LONGEST] + "..."
                )
    return list(found.items())


def causes(reader: Reader, node: ir.Expr, frame: Frame) -> Iterator[tuple[str, ir.Expr, Any]]:
    """The source text, node and value of each part that decided the condition."""

    def value(of: ir.Expr) -> Any:
        return reader.program.walker.expression(of)(reader.heap, frame)

    match node:
        case ir.Const() | ir.CardDesign() | ir.Players() | legality.Waived():
            return
        case ir.MakeList() if all(isinstance(item, ir.Const) for item in node.items):
            return
        case ir.Logic(operator="and" | "or"):
            is_settled = bool(value(node.left)) == (node.operator == "or")
            deciding = node.left if is_settled else node.right
            is_culprit = node.operator == "and" and not value(node)
            if is_culprit and isinstance(deciding, ir.Primitive):
                yield " ".join(deciding.span.text.split()), deciding, False
            if is_settled or bool(value(node)) == bool(value(node.left)):
                yield from causes(reader, node.left, frame)
            if not is_settled:
                yield from causes(reader, node.right, frame)
        case ir.Conditional() if node.type is t.BOOL:
            yield from causes(reader, node.condition, frame)
            yield from causes(reader, node.then if value(node.condition) else node.otherwise, frame)
        case ir.Loop(collector="any" | "all") if value(node) == (node.collector == "any"):
            # The loop stopped at the item that settled it, which is still in the frame.
            for clause in (clause for clause in node.clauses if clause.name):
                yield clause.name, clause.value, frame[clause.slot]
            yield from causes(reader, node.item, frame)
        case ir.Primitive() if node.type is t.BOOL and node.name[0] != ".":
            for argument in node.arguments:
                yield from causes(reader, argument, frame)
        case _:
            shown = value(node)
            if isinstance(node.type, t.ZoneType) and isinstance(node, ir.ZoneOf):
                shown = reader.heap[shown.at]
            yield " ".join(node.span.text.split()), node, shown
            is_sum = isinstance(node, ir.Primitive) and node.name in _ARITHMETIC
            if is_sum or (isinstance(node, ir.CallDef) and node.type is t.BOOL):
                for argument in node.arguments:  # type: ignore[attr-defined]
                    yield from causes(reader, argument, frame)
