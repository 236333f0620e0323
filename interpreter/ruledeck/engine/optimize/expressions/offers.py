"""The Python form of an offer: the legal moves of all its actions, listed in one function."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from ruledeck.engine.optimize.expressions.builder import py, tuple_of
from ruledeck.engine.runtime import merging
from ruledeck.engine.runtime.values import HAS_COPIES
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t

if TYPE_CHECKING:
    from ruledeck.engine.optimize.expressions.emitter import Emitter, Names

_SMALL = 80  # nodes in an offer that is written out in each fragment that asks it


def is_small(emitter: Emitter, node: ir.Offer) -> bool:
    functions = emitter.functions
    if functions.tracer and functions.tracer.watches_searches():
        return False
    listings = (functions.move_lists[selector.action] for selector in node.selectors)
    return sum(functions.summaries[listing].size for listing in listings) <= _SMALL


def offer(emitter: Emitter, node: ir.Offer, names: Names) -> ast.expr:
    return tuple_of([*listed(emitter, node, names)])


def listed(emitter: Emitter, node: ir.Offer, names: Names) -> tuple[ast.expr, ast.expr]:
    """The offer's player, and their legal moves."""
    emitter.is_outermost = True
    player, moves = emitter.bound(node.player, names), emitter.store(py("[]"))
    with emitter.sharing(player[0], len(node.selectors) > 1):
        for selector in node.selectors:
            emitter.start_expression()
            with emitter.scratch():
                given = emitter.all_bound(selector.given, names)
                inner = dict(enumerate([player, *given.values()]))
                _list_action(emitter, selector.action, inner, moves, len(node.selectors) == 1)
    return player[0], moves


def _list_action(
    emitter: Emitter, action: model.Routine, names: Names, moves: ast.expr, is_only: bool
) -> None:
    constant = emitter.constant
    listing = emitter.functions.move_lists[action]
    merger = emitter.functions.merger.of_action(action)
    if merger is None or _has_distinct_moves(emitter, action):
        emitter.collect(listing, names, moves)
        return
    found = moves if is_only else emitter.store(py("[]"))
    emitter.collect(listing, names, found)
    test = "h[i] and len(t) > 1" if merging.is_in_sight(action) else "len(t) > 1"
    merged = py("merge(h, p, t)", merge=constant(merger), p=names[0][0], t=found)
    needs_merging = py(test, t=found, i=constant(HAS_COPIES))
    if is_only:
        emitter.do("if c: t = x", c=needs_merging, t=moves, x=merged)
    else:
        emitter.do("if b: t += a if c else b", t=moves, a=merged, c=needs_merging, b=found)


def _has_distinct_moves(emitter: Emitter, action: model.Routine) -> bool:
    """Whether each argument comes from a range, or from a constant list with no repeats."""
    for parameter in action.parameters[action.given :]:
        source = parameter.source
        if t.may_hold_pieces(parameter.type):
            return False
        if not (isinstance(source, ir.Primitive) and source.name == "range"):
            if not isinstance(source, ir.Const | ir.Players):
                return False
            items = emitter.functions.fixed(source)
            if len(set(items)) < len(items):
                return False
    return True
