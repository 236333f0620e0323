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
_UNMERGED = "unmerged"  # names the list in which one action after another is listed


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
        for action in _asked_about(emitter, node):
            _list_early(emitter, action, {0: player})
        for selector in node.selectors:
            emitter.start_expression()
            with emitter.scratch():
                given = emitter.all_bound(selector.given, names)
                inner = dict(enumerate([player, *given.values()]))
                _list_action(emitter, selector.action, inner, moves)
    return player[0], moves


def _asked_about(emitter: Emitter, node: ir.Offer) -> list[model.Routine]:
    """The offer's actions that are named by a `can` in the requirements of any of them."""
    if emitter.preamble is None or emitter.program.tracer:  # which would see another order
        return []
    actions = [*dict.fromkeys(selector.action for selector in node.selectors)]
    nodes = ir.walk(*map(emitter.functions.move_lists.__getitem__, actions))
    tests = (each for each in nodes if isinstance(each, ir.MovesOf) and each.only_any)
    named = {selector.action for test in tests for selector in test.selectors}
    return [action for action in actions if action in named and action.given == 1]


def _list_early(emitter: Emitter, action: model.Routine, names: Names) -> None:
    """Its moves will be needed anyway, and then they answer the `can`."""
    found, cost = emitter.lasting(), emitter.lasting()
    emitter.do("t = []", t=found)
    emitter.do("t = 0", t=cost)
    emitter.start_expression()
    with emitter.scratch(), emitter.measured(cost) as tally:
        emitter.collect(emitter.functions.move_lists[action], names, found)
    emitter.listed[action] = found, py("c + n", c=cost, n=emitter.constant(tally.steps))


def _list_action(emitter: Emitter, action: model.Routine, names: Names, moves: ast.expr) -> None:
    listing = emitter.functions.move_lists[action]
    if action in emitter.listed:
        found, _ = emitter.listed[action]
        emitter.do("t += x", t=moves, x=_merged(emitter, action, found))
    elif _has_distinct_moves(emitter, action):
        emitter.collect(listing, names, moves)
    elif emitter.preamble is None:  # it is the only action
        emitter.collect(listing, names, moves)
        emitter.do("t = x", t=moves, x=_merged(emitter, action, moves))
    else:
        found, _ = emitter.shared(_UNMERGED, py("[]"))
        emitter.collect(listing, names, found)
        merged = _merged(emitter, action, found)
        emitter.do("if b:\n t += x\n b = []", t=moves, x=merged, b=found)


def _merged(emitter: Emitter, action: model.Routine, moves: ast.expr) -> ast.expr:
    constant, merge = emitter.constant, emitter.functions.merger.of_action(action)
    assert emitter.player
    if merge is None:
        return moves
    test = py("len(x) > 1", x=moves)
    if merging.is_in_sight(action):
        test = py("h[i] and x", i=constant(HAS_COPIES), x=test)
    return py("f(h, p, x) if c else x", f=constant(merge), p=emitter.player, x=moves, c=test)


def _has_distinct_moves(emitter: Emitter, action: model.Routine) -> bool:
    has_pieces = any(t.may_hold_pieces(each.type) for each in action.parameters[action.given :])
    return not has_pieces and emitter.functions.merger.has_no_repeats(action)
