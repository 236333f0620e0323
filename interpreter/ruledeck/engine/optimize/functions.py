"""Optimised functions for other optimised code to call. They raise whatever Python raises."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Callable

from ruledeck.engine.compile import legality
from ruledeck.engine.compile.evaluator import RuleFunctions, depth_limited
from ruledeck.engine.optimize import inlining, offers
from ruledeck.engine.optimize.builder import name
from ruledeck.engine.optimize.caches import Cache
from ruledeck.engine.optimize.emitter import Emitter, Names, UnknownNode
from ruledeck.engine.optimize.summaries import Summaries
from ruledeck.engine.runtime.evaluation import Eval, Function, Lazy
from ruledeck.engine.runtime.program import Program
from ruledeck.ir import model
from ruledeck.ir import nodes as ir

Emit = Callable[[Emitter], ast.expr]


def _parameters(count: int) -> list[str]:
    return ["h", *(f"a{slot}" for slot in range(count))]


def _names(count: int) -> Names:
    return {slot: (name(f"a{slot}"), 0) for slot in range(count)}


class Functions(RuleFunctions):
    """Each is compiled when it is first asked for."""

    def __init__(self, program: Program) -> None:
        super().__init__(program, program.tracer)
        self.summaries = Summaries(program)
        self.requirements = Lazy(legality.allowed)
        self.move_lists = Lazy(legality.listing)
        self.offers = Lazy(self.offer)
        self.caches = Lazy(self._cache)

    def compiled(self, parameters: list[str], emit: Emit) -> Function | None:
        """None for code with an unknown kind of node, or nested more deeply than Python allows."""
        emitter = Emitter(self)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", SyntaxWarning)  # about literals, as in `None[0]`
                emitter.do("return x", x=emit(emitter))
                # Rules that call rules can take exponential time with no loop at all.
                emitter.charge_first(emitter.block, emitter.tally.steps, stops=emitter.makes_calls)
                return emitter.function(parameters)
        except (UnknownNode, RecursionError, MemoryError):
            return None
        except SyntaxError as error:
            if "nested" not in error.msg:
                raise
            return None

    def expression(self, expr: ir.Expr) -> Eval:
        function = self.compiled(["h", "f"], lambda emitter: emitter.value(expr, {}))
        return function or self.program.walker.expression(expr)

    def offer(self, node: ir.Offer) -> Eval:
        if self.tracer and self.tracer.watches_searches():
            return super().offer(node)
        function = self.compiled(["h", "f"], lambda emitter: offers.offer(emitter, node, {}))
        return function or self.program.walker.offer(node)

    def function(self, expr: ir.Expr, parameters: int, size: int) -> Function:
        function = self.compiled(
            _parameters(parameters), lambda emitter: emitter.value(expr, _names(parameters))
        )
        return function or self.program.walker.function(expr, parameters, size)

    def _definition(self, definition: model.Def) -> Function:
        if self.watches(definition):
            return super()._definition(definition)
        count = len(definition.parameters)
        function = self.compiled(
            _parameters(count),
            lambda emitter: inlining.def_value(emitter, definition, _names(count)),
        )
        if function is None:
            return self.program.walker.defs[definition]
        return depth_limited(definition, function) if definition.recursive else function

    def _cache(self, definition: model.Def) -> Cache:
        return Cache(self.program, definition, self.defs)
