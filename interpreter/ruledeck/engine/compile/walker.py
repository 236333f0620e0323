"""The tree-walking evaluator, which defines what an expression means and which error it raises.

Each node becomes a closure over its children, once. A closure takes the heap and a frame of locals.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import assert_never

from ruledeck.engine.compile.conformance import conforms
from ruledeck.engine.compile.evaluator import RuleFunctions
from ruledeck.engine.runtime.evaluation import Eval, Function, ReferenceEvaluator
from ruledeck.engine.runtime.failures import FAILURES, MISMATCHES, located
from ruledeck.engine.runtime.frames import Frame
from ruledeck.engine.runtime.primitives import charge, charge_scan, charge_steps
from ruledeck.engine.runtime.values import Heap
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.builtins import scanned_operand
from ruledeck.ir.operations import Absent, Fault, Value, check_size
from ruledeck.limits import deep_recursion
from ruledeck.source.text import quoted

# Runs the rest of a comprehension, adding to the list; true once its answer is settled.
Visit = Callable[[Heap, Frame, list[Value]], bool]


class Walker(RuleFunctions, ReferenceEvaluator):
    def function(self, expr: ir.Expr, parameters: int, size: int) -> Function:
        body = self.expression(expr)
        unset_locals = (None,) * (size - parameters)

        def function(heap: Heap, *arguments: Value) -> Value:
            try:
                return body(heap, [*arguments, *unset_locals])
            except MISMATCHES as error:
                raise self.diagnose(error, [expr], heap, [*arguments, *unset_locals]) from None

        return function

    def _definition(self, definition: model.Def) -> Function:
        """A walk takes several of Python's frames for each call."""
        function = super()._definition(definition)
        return deep_recursion()(function) if definition.nests_deeply else function

    def evaluate(self, expr: ir.Expr, heap: Heap, frame: Frame) -> Value:
        try:
            return self.expression(expr)(heap, frame)
        except MISMATCHES as error:
            raise self.diagnose(error, [expr], heap, frame) from None

    def diagnose(
        self, error: Exception, exprs: Iterable[ir.Expr], heap: Heap, frame: Frame
    ) -> Exception:
        # Expressions change nothing, so they can be evaluated again with each read checked.
        checking = _CheckingWalker(self.program, None)
        try:
            for expr in exprs:
                checking.expression(expr)(heap, list(frame))
        except _Nonconforming as found:
            return found
        except (*FAILURES, *MISMATCHES):
            pass
        return error

    def expression(self, expr: ir.Expr) -> Eval:
        evaluate = self._closure(expr)
        listen = self.tracer.value_listener(expr) if self.tracer else None
        if listen is None:
            return evaluate

        def listened(heap: Heap, frame: Frame) -> Value:
            value = evaluate(heap, frame)
            listen(value)
            return value

        return listened

    def _closure(self, expr: ir.Expr) -> Eval:
        walk, layout = self.expression, self.program.layout
        expr = ir.exact_expr(expr)
        match expr:
            case ir.Local(slot=slot):
                return lambda _, frame: frame[slot]
            case ir.Const(value=value):
                return lambda _h, _f: value
            case ir.Setting() | ir.Players() | ir.CardDesign() | ir.CardsOf():
                return self._fixed(expr)
            case ir.Read():
                offset = layout.offsets[expr.var]
                if expr.holder is None:
                    return lambda heap, _: heap[offset]
                holder = walk(expr.holder)
                return lambda heap, frame: heap[holder(heap, frame).addresses[offset]]
            case ir.ZoneOf():
                program, index = self.program, layout.zone_index[expr.zone]
                if expr.holder is None:
                    return lambda _h, _f: program.zones[index]
                holder = walk(expr.holder)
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
            case _ if isinstance(expr, ir.CallExpr):
                return self._call(expr)
            case _:
                assert_never(expr)

    def _fixed(self, expr: ir.FixedExpr) -> Eval:
        # Looked up on first use: options and cards may be worked out from one another.
        known: list[Value] = []

        def evaluate(_h: Heap, _f: Frame) -> Value:
            if not known:
                known.append(self.fixed(expr))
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

        def let(heap: Heap, frame: Frame) -> Value:
            frame[slot] = value(heap, frame)
            return body(heap, frame)

        return let

    def _call(self, expr: ir.CallExpr) -> Eval:
        function, written, takes_heap = self.as_call(expr)
        arguments, program = [self.expression(argument) for argument in written], self.program
        scanned = scanned_operand(expr) if isinstance(expr, ir.Primitive) else None

        def call(heap: Heap, frame: Frame) -> Value:
            values = []
            for argument in arguments:
                values.append(argument(heap, frame))
            try:
                if scanned is not None:
                    charge_scan(heap, values[scanned])
                return function(heap, *values) if takes_heap else function(*values)
            except Absent as fault:
                raise RuleError(f"{quoted(written[0].span)} {fault.parts[0]}", expr.span) from None
            except Fault as fault:
                raise located(program, heap, fault, expr.span) from None

        return call

    def _call_def(self, expr: ir.CallDef) -> Eval:
        definition, defs, program = expr.definition, self.defs, self.program
        arguments = [self.expression(argument) for argument in expr.arguments]

        def call(heap: Heap, frame: Frame) -> Value:
            values = []
            for argument in arguments:
                values.append(argument(heap, frame))
            try:
                charge_steps(heap, 1)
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

        def loop(heap: Heap, frame: Frame) -> Value:
            found: list[Value] = []
            try:
                settled = visit(heap, frame, found)
                check_size(len(found))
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

        def add(heap: Heap, frame: Frame, found: list[Value]) -> bool:
            found.append(item(heap, frame))
            return is_find

        return add

    def _clause(self, clause: ir.Clause, rest: Visit) -> Visit:
        value, slot = self.expression(clause.value), clause.slot

        def each(heap: Heap, frame: Frame, found: list[Value]) -> bool:
            for item in charge(heap, value(heap, frame)):
                frame[slot] = item
                if rest(heap, frame, found):
                    return True
            return False

        def let(heap: Heap, frame: Frame, found: list[Value]) -> bool:
            frame[slot] = value(heap, frame)
            return rest(heap, frame, found)

        def only_if(heap: Heap, frame: Frame, found: list[Value]) -> bool:
            return bool(value(heap, frame)) and rest(heap, frame, found)

        return {"for": each, "let": let, "if": only_if}[clause.word]


class _Nonconforming(RuleError):
    """A name holds a value that its type rules out."""


class _CheckingWalker(Walker):
    """Holds each value that is read from a name to that name's type."""

    def diagnose(
        self, error: Exception, exprs: Iterable[ir.Expr], heap: Heap, frame: Frame
    ) -> Exception:
        return error

    def expression(self, expr: ir.Expr) -> Eval:
        read = super().expression(expr)
        if not isinstance(expr, ir.Local | ir.Read | ir.FieldOf):
            return read

        def checked(heap: Heap, frame: Frame) -> Value:
            value = read(heap, frame)
            if conforms(value, expr.type):
                return value
            problem = "is not set" if value is None else "is not of its declared type"
            raise _Nonconforming(f"{quoted(expr.span)} {problem} here", expr.span)

        return checked
