"""How the runtime calls the rules' expressions, and how a tool watches them run.

`compile/` implements `Evaluator`, and `optimize/` implements it again for speed.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from ruledeck.engine.runtime.frames import Frame, Op
from ruledeck.engine.runtime.values import Heap
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Value
from ruledeck.limits import deep_recursion

Function = Callable[..., Value]  # called as `function(heap, *arguments)`
Eval = Callable[[Heap, Frame], Value]

Key = TypeVar("Key")
Made = TypeVar("Made")


class Lazy(dict[Key, Made]):
    """A table that makes each entry when it is first asked for."""

    def __init__(self, make: Callable[[Key], Made]) -> None:
        self._make = make

    def __missing__(self, key: Key) -> Made:
        with deep_recursion():
            value = self[key] = self._make(key)
        return value


class Evaluator(ABC):
    """Turns expressions into functions. Each table's comment gives the arguments after the heap."""

    defs: Lazy[model.Def, Function]  # its parameters; every `modify` is applied
    # The same for many calls: a list for each parameter. Each call has a step budget of its own.
    mapped_defs: Lazy[model.Def, Function]
    # The def for each of a list of last arguments, on a `MaskedHeap`.
    hints: Lazy[model.Def, Function]
    guards: Lazy[model.Hook, Function]  # its target's parameters, `this` and `it`
    values: Lazy[model.Hook, Function]  # the same
    completions: Lazy[model.Routine, Function]  # a move's; gives the move with its `let`s
    firings: Lazy[model.Hook, Function]  # `this`; gives each binding for which a `whenever` holds
    initials: Lazy[model.Place, Function]  # the holder
    panels: Lazy[model.Panel, Function]  # the viewer
    invariants: Lazy[model.Invariant, Function]  # none

    @abstractmethod
    def expression(self, expr: ir.Expr) -> Eval:
        """Evaluates an expression of a statement, in that statement's frame."""

    @abstractmethod
    def function(self, expr: ir.Expr, parameters: int, size: int) -> Function:
        """Evaluates an expression in a frame of its own, whose first slots are the arguments."""

    @abstractmethod
    def offer(self, node: ir.Offer) -> Eval:
        """Gives the player of an offer, and their legal moves."""

    @abstractmethod
    def fixed(self, node: ir.FixedExpr) -> Value:
        """The value of a node that is the same throughout a game."""


class ReferenceEvaluator(Evaluator):
    """The tree walk, which also serves for what is evaluated once and for explaining errors."""

    @abstractmethod
    def evaluate(self, expr: ir.Expr, heap: Heap, frame: Frame) -> Value: ...

    @abstractmethod
    def diagnose(
        self, error: Exception, exprs: Iterable[ir.Expr], heap: Heap, frame: Frame
    ) -> Exception:
        """A RuleError if one of these reads a value that belies its type, and otherwise `error`."""


class FirstHit(NamedTuple):
    """If `hits[number]` is 0, it is set to 1 and the number is added to `fresh`."""

    hits: list[int]
    number: int
    fresh: list[int]


class Tracer:
    """The points at which a tool can watch rules run, for coverage, profiles and traces.

    Each method is handed a piece of compiled code once, and gives back what is to run in its
    place. So a game without a tracer pays nothing. Only the engine's own tracers handle ops.
    """

    def statement(self, node: ir.Statement, op: Op) -> Op:
        """`op` starts the statement."""
        return op

    def rule(self, rule: model.Routine | model.Hook, op: Op) -> Op:
        """`op` starts the body of a routine, trigger, replacement or `whenever`."""
        return op

    def first_hit(self, what: ir.Statement | model.Routine | model.Hook) -> FirstHit | None:
        """What optimised code may do in place of running the tracer's op."""
        return None

    def needs_ops(self) -> bool:
        """Whether its ops must all run for now. Expressions may still be optimised."""
        return False

    def value_listener(self, expr: ir.Expr) -> Callable[[Value], object] | None:
        """What is to be told each value that the expression gives. Only the tree walk tells it."""
        return None

    def watches(self, rule: model.Def | model.Hook) -> bool:
        """Whether `function` must see every use of this def or hook, which forbids inlining it."""
        return False

    def function(self, rule: model.Def | model.Hook, function: Function) -> Function:
        """`function` gives a def's own value, before any `modify`.

        For a hook the arguments end with `this` and `it`, and it gives the new value of a `modify`
        whose guard has held, the condition of a `restrict`, or whether a `waive` applies.
        """
        return function

    def first_use(self, hook: model.Hook) -> FirstHit | None:
        """What optimised code may do in place of calling `function` for a watched hook.

        It may then also keep a result that the hook went into, for the rest of that game.
        """
        return None

    def modified_def(self, definition: model.Def, function: Function) -> Function:
        """`function` gives a watched def's value after every `modify`."""
        return function

    def watches_order(self) -> bool:
        """Whether it matters in which order, or how often, an offer's actions use their defs."""
        return True

    def watches_searches(self) -> bool:
        """Whether `search` must see every use, which forbids inlining an offer's actions."""
        return False

    def search(self, rule: model.Routine | model.Hook, function: Function) -> Function:
        """`function` lists an action's legal moves, or tests a `whenever`."""
        return function
