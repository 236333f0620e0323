"""The points at which a tool can watch rules run, for coverage, profiles and traces.

Each method is handed a piece of compiled code once, and gives back what is to run in its place. A
game without a tracer pays nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ruledeck.ir import model
from ruledeck.ir import nodes as ir

if TYPE_CHECKING:
    from ruledeck.engine.frames import Op

Function = Callable[..., Any]


class Tracer:
    def statement(self, node: ir.Statement, op: Op) -> Op:
        """`op(state, heap, frame)` starts the statement, and gives the next op."""
        return op

    def rule(self, rule: model.Routine | model.Hook, op: Op) -> Op:
        """`op` starts the body of a routine, trigger, replacement or `whenever`."""
        return op

    def watches(self, rule: model.Def | model.Hook) -> bool:
        """Whether `function` must see every use of this def or hook, which forbids inlining it."""
        return False

    def function(self, rule: model.Def | model.Hook, function: Function) -> Function:
        """`function(heap, *arguments)` gives a def's own value, before any `modify`.

        For a hook the arguments end with `this` and `it`, and it gives the new value of a `modify`
        whose guard has held, the condition of a `restrict`, or whether a `waive` applies.
        """
        return function
