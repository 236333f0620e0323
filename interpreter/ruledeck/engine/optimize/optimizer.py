"""Gives a program its optimised evaluator, and the machine that makes use of it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ruledeck import limits
from ruledeck.engine.optimize.compiler import Compiler
from ruledeck.engine.optimize.failures import warn_unless_limit
from ruledeck.engine.optimize.machine import OptimizedMachine
from ruledeck.engine.optimize.modes import CAUTIOUS, IDLE, WALK
from ruledeck.engine.runtime.evaluation import Eval, Evaluator, Function, Key, Lazy
from ruledeck.engine.runtime.primitives import refill_steps
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import DEPTH, MODE, STEPS, Heap
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Value

# Walks before an expression is worth the time that compiling takes. Statements are compiled sooner,
# so that the expressions in them are not compiled twice.
WARM_UP = 60
_TRACED_PACE = 5  # a walk of an offer or a panel counts as so many where a long run is likely
_HALF_THE_STEPS = limits.STEPS // 2

Make = Callable[[], Function]


def install(program: Program) -> None:
    compiler = Compiler(program)
    program.evaluator = Optimizer(compiler)
    program.new_machine = partial(OptimizedMachine, compiler)


def _in_moves(walked: Make, optimized: Make, pace: int = 1) -> Function:
    """A function that is optimised once it has run often, when the heap's mode allows."""
    calls = 0
    walk: Function
    attempt: Function

    def first_walk(heap: Heap, *arguments: Value) -> Value:
        nonlocal walk
        walk = walked()
        return walk(heap, *arguments)

    def cold(heap: Heap, *arguments: Value) -> Value:
        nonlocal calls, attempt
        calls += pace
        if calls <= WARM_UP:
            return walk(heap, *arguments)
        attempt = optimized()
        return attempt(heap, *arguments)

    def function(heap: Heap, *arguments: Value) -> Value:
        mode = heap[MODE]
        if mode is not CAUTIOUS:
            return (walk if mode is IDLE or mode is WALK else attempt)(heap, *arguments)
        failure, depth = None, heap[DEPTH]
        try:
            value = attempt(heap, *arguments)
            if heap[STEPS] > _HALF_THE_STEPS:
                return value
        except Exception as error:
            failure = error
        heap[MODE] = WALK
        heap[DEPTH] = depth
        refill_steps(heap)
        value = walk(heap, *arguments)
        warn_unless_limit(failure, None)
        return value

    walk, attempt = first_walk, cold
    return function


def _anywhere(walked: Make, optimized: Make, pace: int = 1) -> Function:
    """The same for one that tools also call between moves, each time with a full step budget."""
    in_moves = _in_moves(walked, optimized, pace)

    def function(heap: Heap, *arguments: Value) -> Value:
        if heap[MODE] is not IDLE or heap[STEPS] != limits.STEPS:
            return in_moves(heap, *arguments)
        heap[MODE] = CAUTIOUS
        try:
            return in_moves(heap, *arguments)
        finally:
            heap[MODE] = IDLE
            heap[STEPS] = limits.STEPS

    return function


def _table(
    walked: Lazy[Key, Function],
    optimized: Callable[[], Lazy[Key, Function]],
    choose: Callable[[Make, Make], Function] = _in_moves,
) -> Lazy[Key, Function]:
    return Lazy(lambda key: choose(lambda: walked[key], lambda: optimized()[key]))


class Optimizer(Evaluator):
    """Chooses at each call between the walk and optimised code."""

    def __init__(self, compiler: Compiler) -> None:
        self._compiler = compiler
        self._walker = walker = compiler.program.walker
        self._pace = _TRACED_PACE if compiler.program.tracer else 1
        self.defs = _table(walker.defs, lambda: compiler.functions.calls, _anywhere)
        self.mapped_defs = _table(
            walker.mapped_defs, lambda: compiler.hint_functions.mapped_defs, _anywhere
        )
        self.hints = _table(walker.hints, lambda: compiler.masked_hint_functions.hints)
        self.panels = _table(
            walker.panels, lambda: compiler.functions.panels, partial(_anywhere, pace=self._pace)
        )
        self.completions = _table(
            walker.completions, lambda: compiler.functions.completions, _anywhere
        )
        self.guards = _table(walker.guards, lambda: compiler.functions.guards)
        self.values = _table(walker.values, lambda: compiler.functions.values)
        self.firings = _table(walker.firings, lambda: compiler.functions.firings)
        self._initials = _table(walker.initials, lambda: compiler.functions.initials)
        self.initials = Lazy(self._initial)
        self.invariants = _table(walker.invariants, lambda: compiler.functions.invariants)

    def _initial(self, place: model.Place) -> Function:
        is_constant = isinstance(place.initial, ir.Const)
        return (self._walker.initials if is_constant else self._initials)[place]

    def expression(self, expr: ir.Expr) -> Eval:
        if isinstance(expr, ir.Local | ir.Const):
            return self._walker.expression(expr)
        return _in_moves(
            partial(self._walker.expression, expr),
            lambda: self._compiler.functions.expression(expr),
        )

    def function(self, expr: ir.Expr, parameters: int, size: int) -> Function:
        return _in_moves(
            partial(self._walker.function, expr, parameters, size),
            lambda: self._compiler.functions.function(expr, parameters, size),
        )

    def offer(self, node: ir.Offer) -> Eval:
        return _in_moves(
            partial(self._walker.offer, node),
            lambda: self._compiler.functions.offers[node],
            self._pace,
        )

    def fixed(self, node: ir.FixedExpr) -> Value:
        return self._walker.fixed(node)
