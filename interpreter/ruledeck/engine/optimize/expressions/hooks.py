"""Python forms of the search for the hooks that apply, among those that pieces bring and take."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from attrs import evolve

from ruledeck.engine.compile import legality
from ruledeck.engine.optimize.codegen.builder import call, name, py, tuple_of
from ruledeck.engine.optimize.expressions import memos
from ruledeck.engine.runtime.evaluation import Function, Lazy
from ruledeck.engine.runtime.frames import parameters_of
from ruledeck.engine.runtime.layout import Entries, HookTable, with_hook
from ruledeck.engine.runtime.values import Piece
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t

if TYPE_CHECKING:
    from ruledeck.engine.optimize.expressions.emitter import Emitter

_SMALL_TRIGGER = 24  # nodes in conditions that are as quick to test as to recall


def entries(emitter: Emitter, table: HookTable, arguments: list[ast.expr]) -> ast.expr:
    """The hooks in force for a call. Few arguments bear any of their own."""
    constant, parameters = emitter.constant, parameters_of(table.hooks[0])
    found = py("h[i]", i=constant(table.slot))
    for index, key in table.arguments:
        argument, type = arguments[index], parameters[index].type
        if emitter.known(argument) == (None,):
            continue
        searched = py("entries(h, x)", entries=constant(table.entries), x=tuple_of(arguments))
        if not isinstance(t.present(type), t.Kind):
            return searched
        if len(table.arguments) == 1:
            searched = py("f(a, x, k)", f=constant(_with_own), a=found, x=argument, k=constant(key))
        bears = py(
            "x.design.argument_hooks and k in x.design.argument_hooks", x=argument, k=constant(key)
        )
        found = py("a if x is not None and c else b", a=searched, b=found, c=bears, x=argument)
    return found


def _with_own(listed: Entries, piece: Piece, key: tuple[int, int]) -> Entries:
    """`HookTable.entries`, where just one argument can bear hooks, and does."""
    for hook in piece.design.argument_hooks[key]:
        listed = with_hook(listed, hook, piece) if listed else ((hook, piece),)
    return listed


@contextmanager
def each(emitter: Emitter, listed: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
    """For the statements that run for each hook listed, which are given it and its bearer."""
    hook, this = emitter.fresh(), emitter.fresh()
    if not isinstance(listed, ast.Subscript):  # a slot of the heap is as quick to read again
        listed = emitter.atom(listed)
    (loop,) = emitter.do("if x:\n for a, b in x: pass", a=hook, b=this, x=listed).body
    emitter.note_call()
    loop.body = []
    with emitter.inside(loop.body):
        yield hook, this


def called(
    emitter: Emitter,
    functions: Lazy[model.Hook, Function],
    table: HookTable,
    hook: ast.expr,
    arguments: list[ast.expr],
) -> ast.expr:
    plain = emitter.constant(emitter.functions.plain_table(functions, table))
    return call(py("table[hook]", table=plain, hook=hook), [name("h"), *arguments])


@contextmanager
def if_any_applies(
    emitter: Emitter, table: HookTable, listed: ast.expr, arguments: list[ast.expr], it: ast.expr
) -> Iterator[None]:
    """For statements that end with a `return`."""
    with each(emitter, listed) as (hook, this):
        guard = called(emitter, emitter.functions.guards, table, hook, [*arguments, this, it])
        with emitter.only_if(guard):
            yield


def any_is_due(emitter: Emitter) -> ast.expr:
    """Whether the conditions of some `whenever` hold."""
    table, tracer = emitter.program.layout.hook_tables[None, "whenever"], emitter.program.tracer
    permanent = [hook for hook in table.hooks if hook.bearer is None]

    def any_listed() -> ast.expr:
        due = emitter.store(emitter.constant(False))
        with each(emitter, entries(emitter, table, [])) as (listed, this):
            firings = called(emitter, emitter.functions.firings, table, listed, [this])
            emitter.do("if x:\n t = True\n break", x=firings, t=due)
        return due

    def any_permanent() -> ast.expr:
        due = emitter.constant(False)
        for hook in permanent:
            due = emitter.logic("or", due, partial(_is_due, emitter, hook))
        return due

    if tracer and tracer.watches_searches():
        return any_listed()
    if not table.has_bearers:
        return any_permanent()
    count, slot = emitter.constant(len(permanent)), emitter.constant(table.slot)
    return emitter.either(py("len(h[i]) > n", i=slot, n=count), any_listed, any_permanent)


def _is_due(emitter: Emitter, hook: model.Hook) -> ast.expr:
    """Its value is true or false as a condition is."""
    firings = legality.firings(hook)
    if emitter.summaries[firings].weight <= _SMALL_TRIGGER or not memos.can_keep(emitter, hook):
        return is_due_now(emitter, hook)
    function = emitter.later(lambda: emitter.functions.costed_firings[hook])
    return memos.recall(emitter, hook, function, [])


def is_due_now(emitter: Emitter, hook: model.Hook) -> ast.expr:
    holds = evolve(legality.firings(hook), collector="any", item=ir.Const(hook.span, t.BOOL, True))
    return emitter.value(holds, {0: (emitter.constant(None), 0)})
