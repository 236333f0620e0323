"""The Python form of an offer: the legal moves of all its actions, listed in one function."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from itertools import product, takewhile
from typing import TYPE_CHECKING

from attrs import evolve

from ruledeck.engine.compile import legality
from ruledeck.engine.optimize.codegen.builder import Block, py, tuple_of
from ruledeck.engine.optimize.expressions import loops
from ruledeck.engine.optimize.expressions.item_slots import ItemSlots
from ruledeck.engine.runtime.formatter import WITH_PROGRAM
from ruledeck.engine.runtime.values import HAS_COPIES, PIECES
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis.purity import reads_state
from ruledeck.ir.operations import Value

if TYPE_CHECKING:
    from ruledeck.engine.optimize.expressions.emitter import Emitter, Names

_SMALL = 80  # nodes in an offer that is written out in each fragment that asks it
_FEW_PIECES = 500  # for each of which an action's move can be made beforehand
_UNMERGED = "unmerged"  # names the list in which one action after another is listed


def is_small(emitter: Emitter, node: ir.Offer) -> bool:
    functions = emitter.functions
    if functions.tracer and functions.tracer.watches_searches():
        return False
    listings = (functions.move_lists[selector.action] for selector in node.selectors)
    return sum(functions.summaries[listing].size for listing in listings) <= _SMALL


def offer(emitter: Emitter, node: ir.Offer, names: Names) -> ast.expr:
    emitter.checks_on_entry = False  # no expression calls it
    return tuple_of([*listed(emitter, node, names)])


def listed(emitter: Emitter, node: ir.Offer, names: Names) -> tuple[ast.expr, ast.expr]:
    """The offer's player, and their legal moves."""
    emitter.is_outermost = True
    player, moves = emitter.bound(node.player, names), emitter.store(py("[]"))
    with emitter.sharing(player[0], len(node.selectors) > 1):
        _list_early(emitter, node, {0: player})
        for selector in node.selectors:
            emitter.start_expression()
            with emitter.scratch():
                given = emitter.all_bound(selector.given, names)
                inner = dict(enumerate([player, *given.values()]))
                _list_action(emitter, selector.action, inner, moves)
    return player[0], moves


def any_possible(emitter: Emitter, actions: Sequence[model.Routine], names: Names) -> ast.expr:
    """Whether the player has a legal move among these actions, which share results likewise."""
    with emitter.sharing(names[0][0], is_on=True):
        for action in actions:
            emitter.start_expression()
            with emitter.scratch():
                emitter.do("if x: return True", x=emitter.value(legality.possible(action), names))
    return emitter.constant(False)


def _list_early(emitter: Emitter, node: ir.Offer, names: Names) -> None:
    """Lists groups of actions that go through the same def's list, and any that a `can` names."""
    tracer = emitter.program.tracer
    if emitter.preamble is None or (tracer and tracer.watches_order()):
        return
    listings = {each.action: emitter.functions.move_lists[each.action] for each in node.selectors}
    tests = (n for n in ir.walk(*listings.values()) if isinstance(n, ir.MovesOf) and n.only_any)
    named = {selector.action for test in tests for selector in test.selectors}
    groups: dict[object, list[model.Routine]] = {}
    for action, listing in listings.items():
        if action.given == 1:
            groups.setdefault(_first_source(listing) or action, []).append(action)
    for group in groups.values():
        is_named = not named.isdisjoint(group)
        if is_named or len(group) > 1:
            _list_together(emitter, group, names, is_named)


def _first_source(listing: ir.Loop) -> model.Def | None:
    """The def whose list for the player it begins by going through, if it does."""
    match listing.clauses:
        case ir.Clause(word="for", value=ir.CallDef(arguments=(ir.Local(slot=0),)) as source), *_:
            return source.definition
    return None


def _list_together(
    emitter: Emitter, actions: list[model.Routine], names: Names, is_named: bool
) -> None:
    """Each gets a list of its own, or None if it has no move. These answer a later `can` too."""
    listings = [emitter.functions.move_lists[action] for action in actions]
    lists = [emitter.store_lasting(emitter.constant(None)) for _ in actions]
    cost = emitter.lasting()
    emitter.start_expression()
    with emitter.scratch(), emitter.measured(cost) if is_named else nullcontext() as tally:
        if len(actions) == 1:
            loops.each_item(emitter, listings[0], names, partial(_add, emitter, lists[0]))
        else:
            _in_one_loop(emitter, listings, lists, names)
    emitter.listed |= zip(actions, lists, strict=True)
    if tally:
        steps = emitter.constant(tally.steps)
        if tally.charges or tally.calls:
            steps = py("c + n", c=cost, n=steps)
        emitter.listing_steps |= dict.fromkeys(actions, steps)


def _add(emitter: Emitter, found: ast.expr, move: ast.expr) -> None:
    """Most actions have no move, so a list is made only for the first."""
    emitter.do("if t is None: t = [x]\nelse: t.append(x)", t=found, x=move)


def _in_one_loop(
    emitter: Emitter, listings: list[ir.Loop], lists: list[ast.expr], names: Names
) -> None:
    """The walk works the list out, and goes through it, once for each."""
    source = listings[0].clauses[0].value
    with emitter.multiplied(emitter.constant(len(listings))) as tally:
        items = emitter.store(emitter.value(source, names))
    emitter.tally.steps += tally.steps * (len(listings) - 1)
    item = emitter.fresh()

    def lap() -> None:
        emitter.lap_results = {}
        if isinstance(source.type, t.ListType) and isinstance(source.type.item, t.RecordType):
            emitter.item_slots = ItemSlots(emitter, names[0][0], item)
        parts: list[Block] = []
        for listing, found in zip(listings, lists, strict=True):
            first, *rest = listing.clauses
            emitter.start_expression()
            emitter.tally.steps += 1
            start = len(emitter.block)
            with emitter.scratch():
                inner = names | {first.slot: (item, 1)}
                add = partial(_add, emitter, found)
                loops.each_item(
                    emitter, evolve(listing, clauses=tuple(rest)), inner, add, is_nested=True
                )
            parts.append(emitter.block[start:])
        for (definition, _), shared in emitter.lap_results.items():
            if definition.value and isinstance(definition.value.type, t.ListType):
                _gather_searches(emitter, parts, shared.value)
        if emitter.item_slots:
            emitter.item_slots.begin_each_lap(emitter.loops[-1].before, emitter.block)
        emitter.lap_results = emitter.item_slots = None

    with emitter.for_each(items, None):
        emitter.loop(items, item, lap)


def _gather_searches(emitter: Emitter, parts: list[Block], items: ast.expr) -> None:
    """Puts the actions that each need something in one list, such as a keyword, under one test.

    The list is often empty. Each action collects its own moves, so their order does not matter.
    """
    searches: Block = []
    for part in parts:
        match part:
            case [ast.If(ast.Compare(sought, [ast.In()], [searched]), orelse=[])]:
                if searched is items and emitter.known(sought):
                    searches += part
    if len(searches) > 1:
        emitter.block[:] = [each for each in emitter.block if each not in searches]
        emitter.do("if x: pass", x=items).body = searches


def _list_action(emitter: Emitter, action: model.Routine, names: Names, moves: ast.expr) -> None:
    if action in emitter.listed:
        found = emitter.listed[action]
        emitter.do("if b is not None: t += x", t=moves, x=_merged(emitter, action, found), b=found)
    elif _has_distinct_moves(emitter, action):
        _collect(emitter, action, names, moves)
    elif emitter.preamble is None:  # it is the only action
        clauses = emitter.functions.move_lists[action].clauses
        emitter.sole_listing = next((each for each in clauses if each.word == "for"), None)
        collect = _collect_ready_made if _takes_one_piece(emitter, action) else _collect
        collect(emitter, action, names, moves)
        if isinstance(merged := _merged(emitter, action, moves), ast.IfExp):
            emitter.do("if c: t = x", c=merged.test, t=moves, x=merged.body)
    else:
        found, _ = emitter.shared(_UNMERGED, py("[]"))
        _collect(emitter, action, names, found)
        merged = _merged(emitter, action, found)
        emitter.do("if b:\n t += x\n b = []", t=moves, x=merged, b=found)


def _collect(emitter: Emitter, action: model.Routine, names: Names, found: ast.expr) -> None:
    """Where only the player decides an action's arguments, its moves are listed beforehand."""
    listing = emitter.functions.move_lists[action]
    opening = tuple(takewhile(lambda clause: clause.word != "for", listing.clauses))
    rest = evolve(listing, clauses=listing.clauses[len(opening) :])
    table = None
    if rest.clauses and action.given == 1 and _is_fixed(emitter, rest):
        table = emitter.folded_by_player(emitter.program.walker.function(rest, 1, action.size))
    if table is None:
        loops.collect(emitter, listing, names, found)
    else:
        add = partial(emitter.do, "t += x[p.seat]", t=found, x=table, p=names[0][0])
        loops.each(emitter, opening, names, lambda _: add())


def _takes_one_piece(emitter: Emitter, action: model.Routine) -> bool:
    """Whether its one choice is a piece, and the game is likely to keep the few that it has."""
    profile, chosen = emitter.functions.memos.profile, action.parameters[1:]
    if not profile or profile.makes_pieces or profile.likely_pieces > _FEW_PIECES:
        return False
    if any(shape.printed_references for shape in emitter.program.layout.kinds.values()):
        return False  # `resample` may put another piece at the same address
    return action.given == len(chosen) == 1 and isinstance(chosen[0].type, t.Kind)


def _collect_ready_made(
    emitter: Emitter, action: model.Routine, names: Names, found: ast.expr
) -> None:
    """Looking a move up by its piece's address costs less than making it and freeing it."""
    program, listing = emitter.program, emitter.functions.move_lists[action]
    heap, player = program.first_heap, names[0][0]
    by_seat: list[list[Value]] = [[None] * len(heap) for _ in program.players]
    for each, piece in product(program.players, heap[PIECES]):
        by_seat[each.seat][piece.at] = action, each, piece
    made = emitter.store(py("x[p.seat]", x=emitter.constant(by_seat), p=player))

    def add(piece: ast.expr) -> None:
        form = "try: t.append(made[x.at])\nexcept IndexError: t.append((a, p, x))"
        emitter.do(form, t=found, made=made, a=emitter.constant(action), p=player, x=piece)

    assert isinstance(listing.item, ir.MakeList)
    loops.each_item(emitter, evolve(listing, item=listing.item.items[-1]), names, add)


def _is_fixed(emitter: Emitter, listing: ir.Loop) -> bool:
    """Whether it reads nothing but the player and its own names."""
    own = {0, *(clause.slot for clause in listing.clauses if clause.word != "if")}
    for node in ir.walk(listing):
        if reads_state(node) or isinstance(node, ir.AnyHook | ir.HookPart):
            return False
        if isinstance(node, ir.CallDef) and not emitter.summaries.is_cacheable(node.definition):
            return False
        if isinstance(node, ir.Primitive) and node.name in WITH_PROGRAM:
            return False
    return emitter.summaries[listing].slots <= own


def _merged(emitter: Emitter, action: model.Routine, moves: ast.expr) -> ast.expr:
    constant, merge = emitter.constant, emitter.functions.merger.of_action(action)
    assert emitter.player
    if merge is None:
        return moves
    test = py("len(x) > 1", x=moves)
    if not _has_pieces(action):
        return py("[*dict.fromkeys(x)] if c and len({*x}) < len(x) else x", x=moves, c=test)
    if emitter.functions.merger.needs_copies(action):
        test = py("h[i] and x", i=constant(HAS_COPIES), x=test)
    return py("f(h, p, x) if c else x", f=constant(merge), p=emitter.player, x=moves, c=test)


def _has_distinct_moves(emitter: Emitter, action: model.Routine) -> bool:
    return not _has_pieces(action) and emitter.functions.merger.has_no_repeats(action)


def _has_pieces(action: model.Routine) -> bool:
    return any(t.may_hold_pieces(each.type) for each in action.parameters[action.given :])
