"""The evaluator that fuses: it walks an expression until it has run often, then compiles it."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Callable
from functools import cache
from types import CodeType, FunctionType
from typing import TYPE_CHECKING, Any

from attrs import frozen

from ruledeck.engine import legality
from ruledeck.engine.evaluator import TEXT_TESTS, Eval, Evaluator, Lazy, depth_limited
from ruledeck.engine.fusing import inlining
from ruledeck.engine.fusing.builder import Builder, call, name
from ruledeck.engine.fusing.emitter import Emitter, Names
from ruledeck.engine.tracing import Function
from ruledeck.engine.values import Heap, Record
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis.purity import nodes_of, reads_state

if TYPE_CHECKING:
    from ruledeck.engine.program import Program

Emit = Callable[[Emitter], ast.expr]
Memory = tuple[dict[Any, Any], Function]

WARM_UP = 25  # walks before an expression is worth the time that fusing takes
_REMEMBERED = 20_000  # results kept for one def
_CALL_WEIGHT = 10  # what a loop or a call of another rule counts for, in nodes
_BUILD_LISTS = ("take", "drop", "top", "range", "repeat", "remove", "concatenate", "phrase", "join")


def _parameters(count: int) -> list[str]:
    return ["h", *(f"a{slot}" for slot in range(count))]


def _names(count: int) -> Names:
    return {slot: (name(f"a{slot}"), 0) for slot in range(count)}


def _reads_text(node: ir.Node) -> bool:
    """Such a test asks a piece in the text for its `shown as`."""
    return isinstance(node, ir.Primitive) and node.name in TEXT_TESTS


@frozen
class Summary:
    slots: frozenset[int]  # the locals that it reads
    size: int
    weight: int


class Inner(Evaluator):
    """Fused functions for other fused code to call. They raise whatever Python raises."""

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.requirements: Lazy[model.Routine, ir.Expr] = Lazy(
            lambda routine: legality.test(routine, False, True)
        )
        self.move_lists = Lazy(legality.listing)
        self.memories = Lazy(self._memory)
        self._summaries = Lazy(self._summarise)
        self._keys = {(type(key), key): key for keys in program.keys.values() for key in keys}
        self._repeatable: dict[model.Def, bool] = {}
        shown = (kind.shown.value for kind in program.layout.kinds if kind.shown)
        self._names_change = any(map(reads_state, ir.walk(*shown)))

    def code(
        self,
        namespace: dict[str, Any],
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
        except (SyntaxError, RecursionError, MemoryError):
            return None

    def _fused(self, count: int, emit: Emit, walked: Callable[[], Function]) -> Function:
        namespace: dict[str, Any] = {}
        code = self.code(namespace, _parameters(count), emit, None)
        return FunctionType(code, namespace) if code else walked()

    def expression(self, expr: ir.Expr) -> Eval:
        return self.program.walker.expression(expr)

    def function(self, expr: ir.Expr, parameters: int, size: int) -> Function:
        return self._fused(
            parameters,
            lambda emitter: emitter.value(expr, _names(parameters)),
            lambda: self.program.walker.function(expr, parameters, size),
        )

    def _definition(self, definition: model.Def) -> Function:
        if self.watches(definition):
            return super()._definition(definition)
        count = len(definition.parameters)
        function = self._fused(
            count,
            lambda emitter: inlining.def_value(emitter, definition, _names(count)),
            lambda: self.program.walker.defs[definition],
        )
        return depth_limited(definition, function) if definition.recursive else function

    def _memory(self, definition: model.Def) -> Memory:
        results: dict[Any, Any] = {}

        def work_out(heap: Heap, *arguments: Any) -> Any:
            if len(results) >= _REMEMBERED:
                results.clear()
            value = self.defs[definition](heap, *arguments)
            if not isinstance(value, tuple | dict | str) or len(value) <= 500:
                value = self._canonical(value)
                results[arguments[0] if len(arguments) == 1 else arguments] = value
            return value

        return results, work_out

    def _canonical(self, value: Any) -> Any:
        """Swaps records for the very ones that index zones, which are quicker to look up."""
        if isinstance(value, Record):
            return self._keys.get((type(value), value), value)
        if type(value) is tuple and value and isinstance(value[0], Record):
            return tuple(map(self._canonical, value))
        return value

    def watches(self, rule: model.Def | model.Hook) -> bool:
        return self.program.tracer is not None and self.program.tracer.watches(rule)

    def is_repeatable(self, definition: model.Def) -> bool:
        """Whether a result can stand for the call: nothing changes it, and nobody is watching."""
        if definition not in self._repeatable:
            self._repeatable[definition] = False  # which settles it for a recursive def
            callees = (n.definition for n in nodes_of(definition) if isinstance(n, ir.CallDef))
            self._repeatable[definition] = (
                definition.stateless
                and not (self._names_change and any(map(_reads_text, nodes_of(definition))))
                and not (self.watches(definition) or any(map(self.watches, definition.hooks)))
                and all(map(self.is_repeatable, callees))
            )
        return self._repeatable[definition]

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
            case ir.CallDef(definition=definition) if self.is_repeatable(definition):
                return min(self.weight(definition), _CALL_WEIGHT) if node.arguments else 0
            case ir.Loop() | ir.CallDef() | ir.MovesOf() | ir.Allowed() | ir.MakeRecord():
                return _CALL_WEIGHT
            case ir.Primitive() if node.name in _BUILD_LISTS:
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


class Fuser(Evaluator):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.inner = Inner(program)

    def _warming(
        self, parameters: list[str], emit: Emit, walked: Callable[[], Function]
    ) -> Function:
        """Callers hold the function itself, so warming up swaps its code, at no cost per call."""
        walked, calls = cache(walked), 0

        def walk(*arguments: Any) -> Any:
            return walked()(*arguments)

        def cold(*arguments: Any) -> Any:
            nonlocal calls
            calls += 1
            if calls == WARM_UP + 1 and (
                code := self.inner.code(namespace, parameters, emit, walk)
            ):
                function.__code__ = code
                return function(*arguments)
            return walked()(*arguments)

        namespace: dict[str, Any] = {"cold": cold}
        function = FunctionType(_cold_code(tuple(parameters)), namespace)
        return function

    def expression(self, expr: ir.Expr) -> Eval:
        walker = self.program.walker
        if isinstance(expr, ir.Local | ir.Const):
            return walker.expression(expr)
        return self._warming(
            ["h", "f"], lambda e: e.value(expr, {}), lambda: walker.expression(expr)
        )

    def offer(self, node: ir.Offer) -> Eval:
        walker = self.program.walker
        return self._warming(
            ["h", "f"], lambda e: inlining.offer(e, node), lambda: walker.offer(node)
        )

    def function(self, expr: ir.Expr, parameters: int, size: int) -> Function:
        return self._warming(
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
            _parameters(count),
            lambda emitter: emitter.value(use, _names(count)),
            lambda: self.program.walker.defs[definition],
        )
