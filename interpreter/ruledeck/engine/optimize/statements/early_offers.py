"""Answers a `can` from the moves of the offer that it guards, so that they are looked for once.

In `if can(p, block): offer p: block, pass`, nothing changes between the two. So the offer is listed
first, and the `can` holds if it has a move besides `pass`.
"""

from __future__ import annotations

import ast
from functools import partial

from ruledeck.engine.compile import state_triggers
from ruledeck.engine.optimize.codegen.builder import name, py
from ruledeck.engine.optimize.expressions import filters, offers
from ruledeck.engine.optimize.expressions.emitter import Emitter
from ruledeck.engine.optimize.statements.calls import CallWriter
from ruledeck.engine.runtime import flow
from ruledeck.engine.runtime.frames import Op
from ruledeck.ir import nodes as ir

_OFTEN = 0.2  # how often the offer must follow the test, for listing it first to be worth it


def condition(writer: CallWriter, node: ir.Expr, then: Op, otherwise: Op) -> ast.expr:
    """The value of a statement's condition. It goes on at one of these ops."""
    emitter = writer.emitter
    found = None if emitter.program.tracer else _last_can(node)
    if found is None:
        return writer.value(node)
    can, outcome = found
    op, passes_triggers = _past_settling(emitter, then if outcome else otherwise)
    step = emitter.program.flow.get(op)
    if not isinstance(step, flow.Ask) or offers.is_small(emitter, step.node):
        return writer.value(node)
    others = _count_others(emitter, can, step.node)
    if others is None or writer.fragments.profile.frequency(op) < _OFTEN * emitter.frequency:
        return writer.value(node)
    write_can = partial(_can, writer, can, step.node, others, passes_triggers)
    return _ending_with(writer, node, write_can)


def _last_can(node: ir.Expr) -> tuple[ir.MovesOf, bool] | None:
    """The `can` with which a condition ends, and the condition's value if that holds."""
    match node:
        case ir.MovesOf(only_any=True):
            return node, True
        case ir.Primitive(name="not") if found := _last_can(node.arguments[0]):
            return found[0], not found[1]
        case ir.Logic(operator="and" | "or"):
            return _last_can(node.right)
    return None


def _ending_with(writer: CallWriter, node: ir.Expr, write_can: partial[ast.expr]) -> ast.expr:
    match node:
        case ir.Primitive(name="not"):
            return py("not x", x=_ending_with(writer, node.arguments[0], write_can))
        case ir.Logic():
            right = partial(_ending_with, writer, node.right, write_can)
            return writer.emitter.logic(node.operator, writer.value(node.left), right)
    return write_can()


def _past_settling(emitter: Emitter, op: Op) -> tuple[Op, bool]:
    """The next op that is not a check, and whether a `whenever` could fire before it."""
    passes_triggers = False
    while isinstance(step := emitter.program.flow.get(op), flow.Verify | flow.FireTriggers):
        passes_triggers |= isinstance(step, flow.FireTriggers)
        op = step.following
    return op, passes_triggers


def _count_others(emitter: Emitter, can: ir.MovesOf, offer: ir.Offer) -> int | None:
    """The offer's moves besides the `can`'s. None unless it has all those, and these are fixed."""
    names = {slot: (name(f"a{slot}"), 0) for slot in emitter.summaries[can].slots}

    def are_same(ones: tuple[ir.Expr, ...], others: tuple[ir.Expr, ...]) -> bool:
        pairs = zip(ones, others, strict=True)
        return all(filters.is_same(one, names, other, names) for one, other in pairs)

    left = [*offer.selectors]
    for asked in can.selectors:
        alike = [s for s in left if s.action is asked.action and are_same(s.given, asked.given)]
        if not alike:
            return None
        left.remove(alike[0])
    has_terms = any(s.given or emitter.functions.move_lists[s.action].clauses for s in left)
    return None if has_terms or not are_same((can.player,), (offer.player,)) else len(left)


def _can(
    writer: CallWriter, can: ir.MovesOf, offer: ir.Offer, others: int, passes_triggers: bool
) -> ast.expr:
    """Where it holds, the offer's player and moves are left for `questions.offer`."""
    emitter = writer.emitter
    if offer not in writer.listed_early:
        writer.listed_early[offer] = emitter.unset_on_entry()
    listed = writer.listed_early[offer]

    def by_listing() -> ast.expr:
        listing = emitter.later(lambda: emitter.functions.offers[offer])
        with emitter.multiplied(emitter.constant(1)):  # the walk also pays for the `can`
            emitter.note_call()
            emitter.do("t = f(h, x)", t=listed, f=listing, x=writer.locals(offer))
        emitter.do("if len(t[1]) == n: t = None", t=listed, n=emitter.constant(others))
        return py("t is not None", t=listed)

    if not passes_triggers:
        return by_listing()
    is_settled = py("m.up_to_date & bit", bit=emitter.constant(state_triggers.NO_TRIGGER_DUE))
    return emitter.either(is_settled, by_listing, partial(writer.value, can))
