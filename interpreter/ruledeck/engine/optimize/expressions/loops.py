"""Python forms of comprehensions: lists, and the searches `any`, `all` and `find`."""

from __future__ import annotations

import ast
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING

from ruledeck import limits
from ruledeck.engine.optimize.codegen.builder import py
from ruledeck.engine.optimize.codegen.steps import LAP_STEPS, Tally
from ruledeck.engine.optimize.expressions import filters, inlining, memos, operations
from ruledeck.ir import nodes as ir

if TYPE_CHECKING:
    from ruledeck.engine.optimize.expressions.emitter import Emitter, Names

    Visit = Callable[[Names], None]

# Charged for each item of nested loops, so that a list too long to allow uses up the step budget.
_ITEM_STEPS = limits.STEPS // limits.ITEMS
_WORTH_KEEPING = 24  # the weight of a comprehension whose value is kept


def value(emitter: Emitter, node: ir.Loop, names: Names) -> ast.expr:
    is_heavy = emitter.summaries[node].weight >= _WORTH_KEEPING
    if is_heavy and (kept := memos.of_loop(emitter, node, names)):
        return kept
    if node.collector == "list":
        return py("tuple(x)", x=collected(emitter, node, names))
    return _search(emitter, node, names)


def collected(emitter: Emitter, node: ir.Loop, names: Names) -> ast.expr:
    """A comprehension's items, as a Python list."""
    found = emitter.store(py("[]"))
    collect(emitter, node, names, found)
    return found


def collect(
    emitter: Emitter, node: ir.Loop, names: Names, found: ast.expr, is_nested: bool = False
) -> None:
    """Adds its items to the list. A last `for` that only passes its items on needs no loop."""
    last = node.clauses[-1] if node.clauses else None
    is_last_item = last and isinstance(node.item, ir.Local) and node.item.slot == last.slot
    if not (last and last.word == "for" and is_last_item):
        each_item(
            emitter, node, names, lambda item: emitter.do("t.append(x)", t=found, x=item), is_nested
        )
        return

    def extend(inner: Names) -> None:
        items = emitter.atom(operations.items(emitter, last.value, inner))
        emitter.do("t += x", t=found, x=items)
        emitter.charge_loop(
            items, Tally(LAP_STEPS + _ITEM_STEPS), emitter.most_items(last.value, inner)
        )

    each(emitter, node.clauses[:-1], names, extend)


def each_item(
    emitter: Emitter,
    node: ir.Loop,
    names: Names,
    visit: Callable[[ast.expr], object],
    is_nested: bool = False,
) -> None:
    """Runs `visit` for each item of a comprehension, without making the list."""
    is_nested |= sum(clause.word == "for" for clause in node.clauses) > 1

    def with_item(inner: Names) -> None:
        if is_nested:
            emitter.tally.steps += _ITEM_STEPS
        visit(emitter.value(node.item, inner))

    each(emitter, node.clauses, names, with_item)


def _search(emitter: Emitter, node: ir.Loop, names: Names) -> ast.expr:
    is_loop = any(clause.word == "for" for clause in node.clauses)
    if node.collector == "any" and not is_loop:
        return _all_hold(emitter, node.clauses, node.item, names)
    starts = {"any": False, "all": True, "find": None}
    result = emitter.store(emitter.constant(starts[node.collector]))

    def settle(answer: ast.expr) -> None:
        emitter.do("t = x", t=result, x=answer)
        if is_loop:
            emitter.do("break")

    def test(inner: Names) -> None:
        if node.collector == "find":
            settle(emitter.value(node.item, inner))
            return
        whole = filters.Test(node.item, inner, wanted=node.collector == "any")
        has_parts = is_loop and emitter.hoisting_level(node.item, inner) is None
        for part in filters.any_of(emitter, whole) if has_parts else [whole]:
            filters.if_all(emitter, [part], partial(settle, emitter.constant(whole.wanted)))

    each(emitter, node.clauses, names, test, breaks=True)
    return emitter.result(result)


def _all_hold(
    emitter: Emitter, clauses: tuple[ir.Clause, ...], last: ir.Expr, names: Names
) -> ast.expr:
    """For clauses with no `for` among them."""
    if not clauses:
        return emitter.value(last, names)
    clause, rest = clauses[0], clauses[1:]
    if clause.word == "let":
        return _all_hold(
            emitter, rest, last, names | {clause.slot: emitter.bound(clause.value, names)}
        )
    test = emitter.value(clause.value, names)
    if not rest and isinstance(last, ir.Const) and last.value is True:
        return test
    return emitter.logic("and", test, lambda: _all_hold(emitter, rest, last, names))


def given(
    emitter: Emitter, node: ir.Expr, names: Names, wanted: bool, then: Callable[[], None]
) -> None:
    """Writes what is to run if the condition comes out as wanted."""
    filters.if_all(emitter, [filters.Test(node, names, wanted)], then)


def each(
    emitter: Emitter,
    clauses: tuple[ir.Clause, ...],
    names: Names,
    visit: Visit,
    breaks: bool = False,
    nested: bool = False,
) -> None:
    """Runs `visit` for each binding of the clauses. If it `breaks`, all their loops end."""
    if not clauses:
        return visit(names)
    clause, rest = clauses[0], clauses[1:]
    if clause.word == "let":
        inner = names | {clause.slot: emitter.bound(clause.value, names)}
        return each(emitter, rest, inner, visit, breaks, nested)
    if clause.word == "if":
        go_on = partial(each, emitter, rest, names, visit, breaks, nested)
        return given(emitter, clause.value, names, True, go_on)
    if breaks:
        return _search_loop(emitter, clauses, names, visit, nested)
    # A search could not take its items as they are made, since a later one may fail.
    if source := inlining.comprehension(emitter, clause.value, names):

        def lap(item: ast.expr) -> None:
            emitter.tally.steps += LAP_STEPS
            inner = names | {clause.slot: (emitter.atom(item), len(emitter.loops))}
            each(emitter, rest, inner, visit)

        return each_item(emitter, *source, lap)
    return _filtered_loop(emitter, clauses, names, visit)


def _start_loop(
    emitter: Emitter, clause: ir.Clause, names: Names
) -> tuple[ast.expr, ast.expr, Names]:
    """The list, the variable for its item, and the names inside the loop."""
    source, item = emitter.atom(operations.items(emitter, clause.value, names)), emitter.fresh()
    return source, item, names | {clause.slot: (item, len(emitter.loops) + 1)}


def _search_loop(
    emitter: Emitter, clauses: tuple[ir.Clause, ...], names: Names, visit: Visit, nested: bool
) -> None:
    source, item, inner = _start_loop(emitter, clauses[0], names)
    most = emitter.most_items(clauses[0].value, names)
    lap = partial(each, emitter, clauses[1:], inner, visit, breaks=True, nested=True)
    is_often_empty = _is_filtered(clauses[0].value) and source not in emitter.tables
    guard = emitter.only_if(source) if is_often_empty and not nested else nullcontext()
    with guard, emitter.for_each(source, most):
        loop = emitter.loop(source, item, lap)
    if nested:
        with emitter.inside(loop.orelse):
            emitter.do("continue")
        emitter.do("break")


def _is_filtered(node: ir.Expr) -> bool:
    if isinstance(node, ir.CallDef) and node.definition.value:
        node = node.definition.value
    return isinstance(node, ir.Loop) and any(clause.word == "if" for clause in node.clauses)


def _filtered_loop(
    emitter: Emitter, clauses: tuple[ir.Clause, ...], names: Names, visit: Visit
) -> None:
    source, item, inner = _start_loop(emitter, clauses[0], names)
    conditions = [*takewhile(lambda clause: clause.word == "if", clauses[1:])]
    go_on = partial(each, emitter, clauses[1 + len(conditions) :], inner, visit)
    is_once = clauses[0] is emitter.sole_listing
    with emitter.for_each(source, emitter.most_items(clauses[0].value, names), is_once):
        whole = (filters.Test(clause.value, inner, True) for clause in conditions)
        tests = [part for test in whole for part in filters.all_of(emitter, test)]
        passes = filters.Filter(emitter, clauses[0], names, source, item)
        tests = passes.narrow(tests)
        emitter.loop(passes.items, item, lambda: filters.if_all(emitter, tests, go_on))
