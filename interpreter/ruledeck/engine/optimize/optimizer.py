"""The optimising evaluator: it walks an expression until it has run often, then compiles it."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Callable
from functools import cache
from types import CodeType, FunctionType

from attrs import frozen

from ruledeck.engine.compile import legality
from ruledeck.engine.compile.evaluator import RuleFunctions, depth_limited
from ruledeck.engine.optimize import inlining
from ruledeck.engine.optimize.builder import Builder, call, name
from ruledeck.engine.optimize.emitter import Emitter, Names
from ruledeck.engine.runtime.evaluation import Eval, Function, Lazy
from ruledeck.engine.runtime.primitives import refill_steps
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import Heap, Record
from ruledeck.errors import InternalWarning, RuleError
from ruledeck.ir import builtins, model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis.purity import nodes_of, reads_state
from ruledeck.ir.operations import Fault, Value
from ruledeck.source import Span

Emit = Callable[[Emitter], ast.expr]
Cache = tuple[dict[Value, Value], Function]

WARM_UP = 25  # walks before an expression is worth the time that compiling takes
_MOST_CACHED = 20_000  # results kept for one def
_CALL_WEIGHT = 10  # what a loop or a call of another rule counts for, in nodes
_LONGEST_CACHED = 500  # items or characters in a result that is kept


def _parameters(count: int) -> list[str]:
    return ["h", *(f"a{slot}" for slot in range(count))]


def _names(count: int) -> Names:
    return {slot: (name(f"a{slot}"), 0) for slot in range(count)}


def _reads_text(node: ir.Node) -> bool:
    """Such a test asks a piece in the text for its `shown as`."""
    return builtins.has(node, builtins.READS_NAMES)


@frozen
class Summary:
    slots: frozenset[int]  # the locals that it reads
    size: int
    weight: int


class Inner(RuleFunctions):
    """Optimised functions for other optimised code to call. They raise whatever Python raises."""

    def __init__(self, program: Program) -> None:
        super().__init__(program, program.tracer)
        self.requirements = Lazy(legality.allowed)
        self.move_lists = Lazy(legality.listing)
        self.caches = Lazy(self._cache)
        self._summaries = Lazy(self._summarise)
        self._keys = {(type(key), key): key for keys in program.keys.values() for key in keys}
        self._cacheable: dict[model.Def, bool] = {}
        shown = (kind.shown.value for kind in program.layout.kinds if kind.shown)
        self._names_change = any(map(reads_state, ir.walk(*shown)))

    def code(
        self,
        namespace: dict[str, Value],
        parameters: list[str],
        emit: Emit,
        fallback: Function | None,
    ) -> CodeType | None:
        """None for an expression that is nested more deeply than Python allows."""
        emitter = Emitter(self, namespace)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", SyntaxWarning)  # about literals, as in `None[0]`
                result = emit(emitter)
                if fallback is None:
                    inlining.charge_for_calls(emitter)
                return emitter.code(parameters, result, fallback and emitter.constant(fallback))
        except (RecursionError, MemoryError):
            return None
        except SyntaxError as error:
            if "nested" not in error.msg:
                raise
            return None

    def _compiled(self, count: int, emit: Emit, walked: Callable[[], Function]) -> Function:
        namespace: dict[str, Value] = {}
        code = self.code(namespace, _parameters(count), emit, None)
        return FunctionType(code, namespace) if code else walked()

    def expression(self, expr: ir.Expr) -> Eval:
        return self.program.walker.expression(expr)

    def function(self, expr: ir.Expr, parameters: int, size: int) -> Function:
        return self._compiled(
            parameters,
            lambda emitter: emitter.value(expr, _names(parameters)),
            lambda: self.program.walker.function(expr, parameters, size),
        )

    def _definition(self, definition: model.Def) -> Function:
        if self.watches(definition):
            return super()._definition(definition)
        count = len(definition.parameters)
        function = self._compiled(
            count,
            lambda emitter: inlining.def_value(emitter, definition, _names(count)),
            lambda: self.program.walker.defs[definition],
        )
        return depth_limited(definition, function) if definition.recursive else function

    def _cache(self, definition: model.Def) -> Cache:
        results: dict[Value, Value] = {}

        def work_out(heap: Heap, *arguments: Value) -> Value:
            if len(results) >= _MOST_CACHED:
                results.clear()
            value = self.defs[definition](heap, *arguments)
            if not isinstance(value, tuple | dict | str) or len(value) <= _LONGEST_CACHED:
                value = self._canonical(value)
                results[arguments[0] if len(arguments) == 1 else arguments] = value
            return value

        return results, work_out

    def _canonical(self, value: Value) -> Value:
        """Swaps records for the very ones that index zones, which are quicker to look up."""
        if isinstance(value, Record):
            return self._keys.get((type(value), value), value)
        if type(value) is tuple and value and isinstance(value[0], Record):
            return tuple(map(self._canonical, value))
        return value

    def scratch_heap(self) -> Heap:
        """For working out a constant."""
        heap = self.program.first_heap[:]
        refill_steps(heap)
        return heap

    def is_cacheable(self, definition: model.Def) -> bool:
        """Whether a result can stand for the call: nothing changes it, and nobody is watching."""
        if definition not in self._cacheable:
            self._cacheable[definition] = False  # which settles it for a recursive def
            callees = (n.definition for n in nodes_of(definition) if isinstance(n, ir.CallDef))
            self._cacheable[definition] = (
                definition.stateless
                and not (self._names_change and any(map(_reads_text, nodes_of(definition))))
                and not (self.watches(definition) or any(map(self.watches, definition.hooks)))
                and all(map(self.is_cacheable, callees))
            )
        return self._cacheable[definition]

    def weight(self, definition: model.Def) -> int:
        parts = [
            definition.value,
            *(p for h in definition.hooks if not h.bearer for p in (h.guard, h.value)),
        ]
        return sum(self.summary(part).weight for part in parts if part)

    def summary(self, node: ir.Node) -> Summary:
        return self._summaries[node]

    def _own_weight(self, node: ir.Node) -> int:
        match node:
            case ir.Const() | ir.Setting() | ir.Players() | ir.CardDesign():
                return 0
            case ir.CallDef(definition=definition) if self.is_cacheable(definition):
                return min(self.weight(definition), _CALL_WEIGHT) if node.arguments else 0
            case ir.Loop() | ir.CallDef() | ir.MovesOf() | ir.Allowed() | ir.MakeRecord():
                return _CALL_WEIGHT
            case ir.Primitive() if builtins.has(node, builtins.BUILDS_LIST):
                return _CALL_WEIGHT // 2
        return 1

    def _summarise(self, node: ir.Node) -> Summary:
        if isinstance(node, ir.Local):
            return Summary(frozenset([node.slot]), 1, 0)
        parts = [self.summary(child) for child in ir.children(node)]
        outer = parts[1:] if isinstance(node, ir.Closed) else parts
        slots = frozenset[int]().union(*(part.slots for part in outer))
        own = self._own_weight(node)
        return Summary(
            slots,
            1 + sum(part.size for part in parts),
            own + sum(part.weight for part in parts),
        )


@cache
def _cold_code(parameters: tuple[str, ...]) -> CodeType:
    result = call(name("cold"), [name(parameter) for parameter in parameters])
    return Builder({}).code(list(parameters), result, None)


def _is_limit(error: Exception) -> bool:
    """The walk uses the step budget and Python's stack differently, so it may not meet a limit."""
    if isinstance(error, Fault | RuleError):
        return error.kind == "loop"
    return isinstance(error, RecursionError)


class Optimizer(RuleFunctions):
    def __init__(self, program: Program) -> None:
        super().__init__(program, program.tracer)
        self.inner = Inner(program)

    def _warming(
        self, span: Span, parameters: list[str], emit: Emit, walked: Callable[[], Function]
    ) -> Function:
        """Callers hold the function itself, so warming up swaps its code, at no cost per call."""
        walked = cache(walked)
        calls = 0

        def fall_back(error: Exception, *arguments: Value) -> Value:
            value = walked()(*arguments)
            if not _is_limit(error):
                cause = f"optimised code raised {error!r} where the rules raise nothing"
                warnings.warn(InternalWarning(cause, span), stacklevel=1)
            return value

        def cold(*arguments: Value) -> Value:
            nonlocal calls
            calls += 1
            if calls == WARM_UP + 1 and (
                code := self.inner.code(namespace, parameters, emit, fall_back)
            ):
                function.__code__ = code
                return function(*arguments)
            return walked()(*arguments)

        namespace: dict[str, Value] = {"cold": cold}
        function = FunctionType(_cold_code(tuple(parameters)), namespace)
        return function

    def expression(self, expr: ir.Expr) -> Eval:
        walker = self.program.walker
        if isinstance(expr, ir.Local | ir.Const):
            return walker.expression(expr)
        return self._warming(
            expr.span, ["h", "f"], lambda e: e.value(expr, {}), lambda: walker.expression(expr)
        )

    def offer(self, node: ir.Offer) -> Eval:
        if self.tracer and self.tracer.watches_searches():
            return super().offer(node)
        walker = self.program.walker
        return self._warming(
            node.span, ["h", "f"], lambda e: inlining.offer(e, node), lambda: walker.offer(node)
        )

    def function(self, expr: ir.Expr, parameters: int, size: int) -> Function:
        return self._warming(
            expr.span,
            _parameters(parameters),
            lambda emitter: emitter.value(expr, _names(parameters)),
            lambda: self.program.walker.function(expr, parameters, size),
        )

    def _definition(self, definition: model.Def) -> Function:
        span, count = definition.span, len(definition.parameters)
        arguments = tuple(
            ir.Local(span, p.type, slot) for slot, p in enumerate(definition.parameters)
        )
        use = ir.CallDef(span, definition.returns, definition, arguments)
        return self._warming(
            span,
            _parameters(count),
            lambda emitter: emitter.value(use, _names(count)),
            lambda: self.program.walker.defs[definition],
        )
