"""Finds whether the pieces that an expression gives could have come out of a variable.

A zone gives whichever pieces lie in its places. A variable gives the same piece wherever it has
gone, so naming that piece by its place could tell a player the outcome of a shuffle.
"""

from __future__ import annotations

from collections.abc import Iterable

from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.types import may_hold_pieces


def may_come_from_a_variable(source: ir.Expr) -> bool:
    pending = [source]
    called: set[model.Def] = set()
    while pending:
        expr = pending.pop()
        if not may_hold_pieces(expr.type) or isinstance(expr, ir.ZoneOf):
            continue
        if isinstance(expr, ir.Read):
            return True
        if isinstance(expr, ir.CallDef) and expr.definition not in called:
            called.add(expr.definition)
            amended = (hook.value for hook in expr.definition.hooks)
            pending += filter(None, (expr.definition.value, *amended))
        pending += _inputs(expr)
    return False


def _inputs(expr: ir.Expr) -> Iterable[ir.Expr]:
    if isinstance(expr, ir.Loop):
        return [expr.item, *(clause.value for clause in expr.clauses)]
    return ir.operands(expr)
