"""What is known while one rule's statements are being compiled."""

from __future__ import annotations

from typing import TypeVar

from attrs import frozen

from ruledeck.engine.runtime import flow
from ruledeck.engine.runtime.evaluation import Eval
from ruledeck.engine.runtime.frames import Code, Op, Question
from ruledeck.engine.runtime.program import Program
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Span

Point = TypeVar("Point", Op, Question)


@frozen
class Context:
    """The ops are where `return`, `break` and `continue` go."""

    program: Program
    code: Code
    returning: Op
    breaking: Op | None = None
    continuing: Op | None = None

    def expression(self, expr: ir.Expr) -> Eval:
        """One that binds names gets a copy of the frame, so a paused game holds no leftovers."""
        evaluate = self.program.evaluator.expression(expr)
        if any(isinstance(node, ir.Loop | ir.LetIn) for node in ir.walk(expr)):
            return lambda heap, frame: evaluate(heap, frame[:])
        return evaluate

    def values(self, span: Span, *exprs: ir.Expr | None) -> Eval:
        """Evaluates several expressions to a tuple, with None for one left out."""
        items = tuple(expr or ir.Const(span, t.NONE, None) for expr in exprs)
        return self.expression(ir.MakeList(span, t.VOID, items))

    def at(self, span: Span, op: Op) -> Op:
        """Notes where an op that can fail comes from."""
        self.program.spans.setdefault(op, span)
        return op

    def described(self, op: Op, description: flow.Description) -> Op:
        """Notes what an op does. `runtime/flow.py` says when that is safe."""
        self.program.flow[op] = description
        return op

    def traced(self, what: ir.Statement | model.Routine | model.Hook, op: Op) -> Op:
        """The op that starts this statement or rule, by way of any tracer."""
        tracer = self.program.tracer
        if tracer is None:
            return op
        first = tracer.statement(what, op) if isinstance(what, ir.Node) else tracer.rule(what, op)
        return op if first is op else self.described(first, flow.Traced(op, what))

    def resume_point(self, point: Point) -> Point:
        """Notes an op that will be stored in a frame, or a question, so that it can be pickled."""
        self.code.resume_points.append(point)
        return point
