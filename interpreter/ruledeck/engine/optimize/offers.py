"""The Python form of an offer: the legal moves of all its actions, listed in one function."""

from __future__ import annotations

import ast
from functools import partial
from typing import TYPE_CHECKING

from ruledeck.engine.optimize.builder import py, tuple_of
from ruledeck.engine.runtime import merging
from ruledeck.engine.runtime.values import HAS_COPIES
from ruledeck.ir import nodes as ir

if TYPE_CHECKING:
    from ruledeck.engine.optimize.emitter import Emitter, Names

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
    player, moves = emitter.bound(node.player, names), emitter.store(py("[]"))
    with emitter.sharing(len(node.selectors) > 1):
        for selector in node.selectors:
            emitter.emitted = 0
            given = emitter.all_bound(selector.given, names)
            _list_action(emitter, selector, dict(enumerate([player, *given.values()])), moves)
    return player[0], moves


def _list_action(emitter: Emitter, selector: ir.Selector, names: Names, moves: ast.expr) -> None:
    action, constant = selector.action, emitter.constant
    listing = emitter.functions.move_lists[action]
    merger = merging.merger(emitter.program, action)
    if merger is None:
        emitter.each(listing.clauses, names, partial(_append, emitter, moves, listing.item))
        return
    found = emitter.collected(listing, names)
    test = "h[i] and len(t) > 1" if merging.is_in_sight(action) else "len(t) > 1"
    with emitter.only_if(py(test, t=found, i=constant(HAS_COPIES))):
        emitter.do("t = merge(h, p, t)", t=found, merge=constant(merger), p=names[0][0])
    emitter.do("t += x", t=moves, x=found)


def _append(emitter: Emitter, moves: ast.expr, move: ir.Expr, names: Names) -> None:
    emitter.do("t.append(x)", t=moves, x=emitter.value(move, names))
