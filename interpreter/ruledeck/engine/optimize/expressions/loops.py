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
_FEW_ITEMS = 4  # in a constant list, for each of which a light comprehension is written out
_LIGHT = 50  # the weight of such a comprehension


def value(emitter: Emitter, node: ir.Loop, names: Names) -> ast.expr:
    is_heavy = emitter.summaries[node].weight >= _WORTH_KEEPING
    if is_heavy and (kept := memos.of_loop(emitter, node, names)):
        return kept
    if source := _copied(node):
        items = emitter.atom(emitter.value(source, names))
        emitter.charge_loop(items, Tally(LAP_STEPS), emitter.most_items(source, names))
        return items
    if node.collector == "list":
        return py("tuple(x)", x=collected(emitter, node, names))
    return _search(emitter, node, names)


def _copied(node: ir.Loop) -> ir.Expr | None:
    """The list, if the comprehension only passes on its items."""
    match node:
        case ir.Loop(collector="list", clauses=(clause,), item=ir.Local(slot=slot)):
            if (clause.word, clause.slot, clause.value.type) == ("for", slot, node.type):
                return clause.value
    return None


def _few_items(emitter: Emitter, clause: ir.Clause, names: Names) -> list[Names] | None:
    """The names for each lap, if the clause goes through a short constant list."""
    source = clause.value
    is_range = isinstance(source, ir.Primitive) and source.name == "range"
    parts = (emitter.summaries[part] for part in (ir.operands(source) if is_range else [source]))
    if clause.word != "for" or any(part.slots or part.weight for part in parts):
        return None
    known = emitter.known(emitter.value(source, names))
    if not known or type(known[0]) is not tuple or len(known[0]) > _FEW_ITEMS:
        return None
    emitter.tally.steps += LAP_STEPS * len(known[0])
    return [names | {clause.slot: (emitter.constant(item), 0)} for item in known[0]]


def is_light(emitter: Emitter, node: ir.Loop) -> bool:
    return emitter.summaries[node].weight <= _LIGHT


def collected(emitter: Emitter, node: ir.Loop, names: Names) -> ast.expr:
    """A comprehension's items, as a Python list."""
    found = emitter.store(py("[]"))
    collect(emitter, node, names, found)
    return found


def collect(emitter: Emitter, node: ir.Loop, names: Names, found: ast.expr) -> None:
    """Adds its items to the list. A last `for` that only passes its items on needs no loop."""
    last = node.clauses[-1] if node.clauses else None
    is_last_item = last and isinstance(node.item, ir.Local) and node.item.slot == last.slot
    if not (last and last.word == "for" and is_last_item):
        each_item(emitter, node, names, lambda item: emitter.do("t.append(x)", t=found, x=item))
        return

    def extend(inner: Names) -> None:
        items = emitter.atom(operations.items(emitter, last.value, inner))
        emitter.do("t += x", t=found, x=items)
        emitter.charge_loop(
            items, Tally(LAP_STEPS + _ITEM_STEPS), emitter.most_items(last.value, inner)
        )

    each(emitter, node.clauses[:-1], names, extend, unrolls=is_light(emitter, node))


def each_item(
    emitter: Emitter,
    node: ir.Loop,
    names: Names,
    visit: Callable[[ast.expr], object],
    is_nested: bool = False,
    is_visit_short: bool = True,
) -> None:
    """Runs `visit` for each item of a comprehension, without making the list."""
    is_nested |= sum(clause.word == "for" for clause in node.clauses) > 1

    def with_item(inner: Names) -> None:
        if is_nested:
            emitter.tally.steps += _ITEM_STEPS
        visit(emitter.value(node.item, inner))

    unrolls = is_visit_short and is_light(emitter, node)
    each(emitter, node.clauses, names, with_item, unrolls=unrolls)


def _search(emitter: Emitter, node: ir.Loop, names: Names) -> ast.expr:
    is_loop = any(clause.word == "for" for clause in node.clauses)
    if node.collector == "any" and not is_loop:
        return _all_hold(emitter, node.clauses, node.item, names)
    if chain := _search_written_out(emitter, node, names):
        return chain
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


def _search_written_out(emitter: Emitter, node: ir.Loop, names: Names) -> ast.expr | None:
    """`any` or `all` over a short constant list, as a chain of `or` or `and`."""
    if node.collector == "find" or not (node.clauses and is_light(emitter, node)):
        return None
    first, *rest = node.clauses
    is_any = node.collector == "any"
    if any(clause.word == "for" or not is_any for clause in rest):
        return None
    if (laps := _few_items(emitter, first, names)) is None:
        return None
    result = emitter.constant(not is_any)
    for inner in laps:
        holds = partial(_all_hold, emitter, tuple(rest), node.item, inner)
        result = emitter.logic("or" if is_any else "and", result, holds)
    return result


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
    unrolls: bool = False,
) -> None:
    """Runs `visit` for each binding of the clauses.

    If it `breaks`, all their loops end. With `unrolls`, it may be written out a few times.
    """
    if not clauses:
        return visit(names)
    clause, rest = clauses[0], clauses[1:]
    if clause.word == "let":
        inner = names | {clause.slot: emitter.bound(clause.value, names)}
        return each(emitter, rest, inner, visit, breaks, nested, unrolls)
    if clause.word == "if":
        go_on = partial(each, emitter, rest, names, visit, breaks, nested, unrolls)
        return given(emitter, clause.value, names, True, go_on)
    if breaks:
        return _search_loop(emitter, clauses, names, visit, nested)
    if unrolls and (laps := _few_items(emitter, clause, names)) is not None:
        for inner in laps:
            each(emitter, rest, inner, visit)
        return None
    # A search could not take its items as they are made, since a later one may fail.
    if source := inlining.comprehension(emitter, clause.value, names):

        def lap(item: ast.expr) -> None:
            emitter.tally.steps += LAP_STEPS
            inner = names | {clause.slot: (emitter.atom(item), len(emitter.loops))}
            each(emitter, rest, inner, visit)

        return each_item(emitter, *source, lap, is_visit_short=False)
    return _filtered_loop(emitter, clauses, names, visit, unrolls)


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
    emitter: Emitter, clauses: tuple[ir.Clause, ...], names: Names, visit: Visit, unrolls: bool
) -> None:
    source, item, inner = _start_loop(emitter, clauses[0], names)
    conditions = [*takewhile(lambda clause: clause.word == "if", clauses[1:])]
    go_on = partial(each, emitter, clauses[1 + len(conditions) :], inner, visit, unrolls=unrolls)
    is_last = emitter.is_pausing and clauses[0] is emitter.sole_listing
    with emitter.for_each(source, emitter.most_items(clauses[0].value, names), is_last):
        whole = (filters.Test(clause.value, inner, True) for clause in conditions)
        tests = [part for test in whole for part in filters.all_of(emitter, test)]
        passes = filters.Filter(emitter, clauses[0], names, source, item)
        tests = passes.narrow(tests)
        emitter.loop(passes.items, item, lambda: filters.if_all(emitter, tests, go_on))
