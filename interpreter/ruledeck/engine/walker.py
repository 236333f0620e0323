"""The tree-walking evaluator, which defines what an expression means and which error it raises.

Each node becomes a closure over its children, once. A closure takes the heap and a frame of locals.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ruledeck.engine.evaluator import Eval, Evaluator, Frame
from ruledeck.engine.failures import located
from ruledeck.engine.primitives import (
    Absent,
    room_for,
    scanned_operand,
    spend,
    spend_scanning,
)
from ruledeck.engine.tracing import Function
from ruledeck.engine.values import Fault, Heap
from ruledeck.errors import RuleError
from ruledeck.ir import nodes as ir
from ruledeck.source.text import quoted

# Runs the rest of a comprehension, adding to the list; true once its answer is settled.
Visit = Callable[[Heap, Frame, list[Any]], bool]


class Walker(Evaluator):
    def function(self, expr: ir.Expr, parameters: int, size: int) -> Function:
        body, padding = self.expression(expr), (None,) * (size - parameters)
        return lambda heap, *arguments: body(heap, [*arguments, *padding])

    def expression(self, expr: ir.Expr) -> Eval:
        walk, layout = self.expression, self.program.layout
        match expr:
            case ir.Local(slot=slot):
                return lambda _, frame: frame[slot]
            case ir.Const(value=value):
                return lambda _h, _f: value
            case ir.Setting() | ir.Players() | ir.CardDesign() | ir.CardsOf():
                return self._fixed(expr)
            case ir.Read(holder=None):
                address = layout.offsets[expr.var]
                return lambda heap, _: heap[address]
            case ir.Read(holder=ir.Expr() as written):
                holder, offset = walk(written), layout.offsets[expr.var]
                return lambda heap, frame: heap[holder(heap, frame).at + offset]
            case ir.ZoneOf(holder=None):
                program, index = self.program, layout.zone_index[expr.zone]
                return lambda _h, _f: program.zones[index]
            case ir.ZoneOf(holder=ir.Expr() as written):
                holder, index = walk(written), layout.zone_index[expr.zone]
                return lambda heap, frame: holder(heap, frame).zones[index]
            case ir.FieldOf():
                target, index = walk(expr.target), expr.field.index
                if expr.target.type in self.program.records:
                    return lambda heap, frame: target(heap, frame)[index]
                return lambda heap, frame: target(heap, frame).printed[index]
            case ir.Logic():
                return self._logic(expr)
            case ir.Conditional():
                test, then, otherwise = walk(expr.condition), walk(expr.then), walk(expr.otherwise)
                return lambda h, f: then(h, f) if test(h, f) else otherwise(h, f)
            case ir.LetIn():
                return self._let(expr)
            case ir.Closed():
                items = [walk(argument) for argument in expr.arguments]
                closed = self.function(expr.body, len(items), expr.size)
                return lambda heap, frame: closed(heap, *[item(heap, frame) for item in items])
            case ir.MakeList():
                items = [walk(item) for item in expr.items]
                return lambda heap, frame: tuple([item(heap, frame) for item in items])
            case ir.MakeRecord():
                record, items = self.program.records[expr.record], [walk(v) for v in expr.values]
                return lambda heap, frame: record([item(heap, frame) for item in items])
            case ir.Loop():
                return self._loop(expr)
            case ir.CallDef():
                return self._call_def(expr)
        return self._call(expr)

    def _fixed(self, expr: ir.Expr) -> Eval:
        # Looked up on first use: options and cards may be worked out from one another.
        known: list[Any] = []

        def evaluate(_h: Heap, _f: Frame) -> Any:
            if not known:
                known.extend(self.fixed(expr) or ())
            return known[0]

        return evaluate

    def _logic(self, expr: ir.Logic) -> Eval:
        left, right = self.expression(expr.left), self.expression(expr.right)
        if expr.operator == "and":
            return lambda h, f: left(h, f) and right(h, f)
        if expr.operator == "or":
            return lambda h, f: left(h, f) or right(h, f)
        return lambda h, f: right(h, f) if (value := left(h, f)) is None else value

    def _let(self, expr: ir.LetIn) -> Eval:
        slot, value, body = expr.slot, self.expression(expr.value), self.expression(expr.body)

        def let(heap: Heap, frame: Frame) -> Any:
            frame[slot] = value(heap, frame)
            return body(heap, frame)

        return let

    def _call(self, expr: ir.Expr) -> Eval:
        function, written, takes_heap = self.as_call(expr)
        arguments, program = [self.expression(argument) for argument in written], self.program
        scanned = scanned_operand(expr) if isinstance(expr, ir.Primitive) else None

        def call(heap: Heap, frame: Frame) -> Any:
            values = [argument(heap, frame) for argument in arguments]
            try:
                if scanned is not None:
                    spend_scanning(heap, values[scanned])
                return function(heap, *values) if takes_heap else function(*values)
            except Absent as fault:
                raise RuleError(f"{quoted(written[0].span)} {fault.parts[0]}", expr.span) from None
            except Fault as fault:
                raise located(program, heap, fault, expr.span) from None

        return call

    def _call_def(self, expr: ir.CallDef) -> Eval:
        definition, defs, program = expr.definition, self.defs, self.program
        arguments = [self.expression(argument) for argument in expr.arguments]

        def call(heap: Heap, frame: Frame) -> Any:
            values = [argument(heap, frame) for argument in arguments]
            try:
                spend(heap, (definition,))
                return defs[definition](heap, *values)
            except Fault as fault:
                raise located(program, heap, fault, expr.span) from None
            except RuleError as error:
                error.called_from(f"def {definition.name}", expr.span)
                raise

        return call

    def _loop(self, expr: ir.Loop) -> Eval:
        visit, collector, program = self._item(expr), expr.collector, self.program
        for clause in reversed(expr.clauses):
            visit = self._clause(clause, visit)

        def loop(heap: Heap, frame: Frame) -> Any:
            found: list[Any] = []
            try:
                settled = visit(heap, frame, found)
                room_for(len(found))
            except Fault as fault:
                raise located(program, heap, fault, expr.span) from None
            if collector == "list":
                return tuple(found)
            if collector == "find":
                return found[0] if found else None
            return settled == (collector == "any")

        return loop

    def _item(self, expr: ir.Loop) -> Visit:
        item, is_find = self.expression(expr.item), expr.collector == "find"
        if expr.collector == "any":
            return lambda heap, frame, _: bool(item(heap, frame))
        if expr.collector == "all":
            return lambda heap, frame, _: not item(heap, frame)

        def add(heap: Heap, frame: Frame, found: list[Any]) -> bool:
            found.append(item(heap, frame))
            return is_find

        return add

    def _clause(self, clause: ir.Clause, rest: Visit) -> Visit:
        value, slot = self.expression(clause.value), clause.slot

        def each(heap: Heap, frame: Frame, found: list[Any]) -> bool:
            for item in spend(heap, value(heap, frame)):
                frame[slot] = item
                if rest(heap, frame, found):
                    return True
            return False

        def let(heap: Heap, frame: Frame, found: list[Any]) -> bool:
            frame[slot] = value(heap, frame)
            return rest(heap, frame, found)

        def only_if(heap: Heap, frame: Frame, found: list[Any]) -> bool:
            return bool(value(heap, frame)) and rest(heap, frame, found)

        return {"for": each, "let": let, "if": only_if}[clause.word]
