"""Gives a program its optimised evaluator, and the machine that makes use of it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

from ruledeck import limits
from ruledeck.engine.optimize.expressions.functions import Functions
from ruledeck.engine.optimize.failures import warn_unless_limit
from ruledeck.engine.optimize.machine import OptimizedMachine
from ruledeck.engine.optimize.modes import CAUTIOUS, IDLE, WALK
from ruledeck.engine.optimize.moves import MovePool
from ruledeck.engine.optimize.statements.fragments import Fragments
from ruledeck.engine.runtime.evaluation import Eval, Evaluator, Function, Key, Lazy
from ruledeck.engine.runtime.primitives import refill_steps
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import DEPTH, MODE, STEPS, Heap
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Value

# Walks before an expression is worth the time that compiling takes. Statements are compiled sooner,
# so that the expressions in them are not compiled twice.
WARM_UP = 60
_HALF_THE_STEPS = limits.STEPS // 2

Make = Callable[[], Function]


def install(program: Program) -> None:
    functions = Functions(program)
    program.evaluator = Optimizer(functions)
    fragments = Fragments(functions)
    pool = MovePool(is_in_use=program.tracer is None)  # a tracer must not see replays
    program.new_machine = partial(OptimizedMachine, program, fragments, pool)


def _in_moves(walked: Make, optimized: Make) -> Function:
    """A function that is optimised once it has run often, when the heap's mode allows."""
    walked = cache(walked)
    calls = 0
    attempt: Function

    def cold(heap: Heap, *arguments: Value) -> Value:
        nonlocal calls, attempt
        calls += 1
        if calls <= WARM_UP:
            return walked()(heap, *arguments)
        attempt = optimized()
        return attempt(heap, *arguments)

    def function(heap: Heap, *arguments: Value) -> Value:
        mode = heap[MODE]
        if mode is not CAUTIOUS:
            return (walked() if mode is IDLE or mode is WALK else attempt)(heap, *arguments)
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
        value = walked()(heap, *arguments)
        warn_unless_limit(failure, None)
        return value

    attempt = cold
    return function


def _anywhere(walked: Make, optimized: Make) -> Function:
    """The same for one that tools also call between moves, each time with a full step budget."""
    in_moves = _in_moves(walked, optimized)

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
    optimized: Lazy[Key, Function],
    choose: Callable[[Make, Make], Function] = _in_moves,
) -> Lazy[Key, Function]:
    return Lazy(lambda key: choose(lambda: walked[key], lambda: optimized[key]))


class Optimizer(Evaluator):
    """Chooses at each call between the walk and optimised code."""

    def __init__(self, functions: Functions) -> None:
        self._functions = functions
        self._walker = walker = functions.program.walker
        self.defs = _table(walker.defs, functions.calls, _anywhere)
        self.mapped_defs = _table(walker.mapped_defs, functions.mapped_defs, _anywhere)
        self.panels = _table(walker.panels, functions.panels, _anywhere)
        self.completions = _table(walker.completions, functions.completions, _anywhere)
        self.guards = _table(walker.guards, functions.guards)
        self.values = _table(walker.values, functions.values)
        self.firings = _table(walker.firings, functions.firings)
        self.initials = _table(walker.initials, functions.initials)
        self.invariants = _table(walker.invariants, functions.invariants)

    def expression(self, expr: ir.Expr) -> Eval:
        if isinstance(expr, ir.Local | ir.Const):
            return self._walker.expression(expr)
        return _in_moves(
            partial(self._walker.expression, expr), partial(self._functions.expression, expr)
        )

    def function(self, expr: ir.Expr, parameters: int, size: int) -> Function:
        return _in_moves(
            partial(self._walker.function, expr, parameters, size),
            partial(self._functions.function, expr, parameters, size),
        )

    def offer(self, node: ir.Offer) -> Eval:
        return _in_moves(partial(self._walker.offer, node), lambda: self._functions.offers[node])

    def fixed(self, node: ir.FixedExpr) -> Value:
        return self._walker.fixed(node)
