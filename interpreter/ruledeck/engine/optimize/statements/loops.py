"""Python forms of `while` and `for`. A fragment can start in the middle of either."""

from __future__ import annotations

import ast
from collections.abc import Callable

from ruledeck.engine.optimize.codegen.builder import py
from ruledeck.engine.optimize.expressions import memos
from ruledeck.engine.optimize.statements import early_offers
from ruledeck.engine.optimize.statements.calls import CallWriter, OpenLoop
from ruledeck.engine.runtime import flow
from ruledeck.engine.runtime.frames import Op
from ruledeck.ir import nodes as ir

_FEW_PIECES = 500  # among which one is found by searching


def loop(writer: CallWriter, step: flow.Loop) -> Op | None:
    if isinstance(step.node, ir.While):
        return _while(writer, step, step.node)
    if step.is_start:
        _for(writer, step, step.node)
    else:
        _rest_of_for(writer, step, step.node)
    return step.following


def _laps(
    writer: CallWriter, step: flow.Loop, begin: Callable[[OpenLoop], None]
) -> tuple[OpenLoop, bool]:
    """Writes a loop's body, and says whether it can run again."""
    scope, loop = writer.scope, OpenLoop(step.head, step.following)
    outer, scope.loop = scope.loop, loop
    begin(loop)
    reaches_head = writer.ops(step.body, step.head)
    scope.loop = outer
    return loop, reaches_head or loop.is_continued


def _while(writer: CallWriter, step: flow.Loop, node: ir.While) -> Op | None:
    emitter = writer.emitter

    def begin(loop: OpenLoop) -> None:
        emitter.tally.steps += 1
        if node.condition:
            loop.is_left = True
            test = early_offers.condition(writer, node.condition, step.body, step.following)
            emitter.do("if not x: break", x=test)

    body = emitter.do("while True: pass").body
    with emitter.inside(body), emitter.tallied() as lap:
        loop, _ = _laps(writer, step, begin)
    emitter.charge_first(body, lap.steps, stops=True)
    return step.following if loop.is_left else None


def _skip_unless_wanted(writer: CallWriter, node: ir.For, loop: OpenLoop) -> None:
    if node.condition:
        loop.is_continued = True
        writer.emitter.do("if not x: continue", x=writer.value(node.condition))


def _for(writer: CallWriter, step: flow.Loop, node: ir.For) -> None:
    emitter, zero = writer.emitter, writer.emitter.constant(0)
    most = emitter.most_items(node.source, writer.scope.names)
    items = emitter.atom(writer.value(node.source))
    item = emitter.fresh() if writer.has_frame else writer.local(node.slot)
    counter = cursor = None
    if writer.scope.may_need_frame:
        if node.condition and most and most <= _FEW_PIECES and _is_of_pieces(node.source):
            cursor = py("x.index(t) + 1", x=items, t=item)  # few items pass, as a rule
        else:
            counter = cursor = emitter.store(zero)
        writer.assign(node.cursor + 1, items)
        if node.condition:
            with emitter.only_if(items):
                writer.assign(node.cursor, zero)

    def begin(loop: OpenLoop) -> None:
        if writer.has_frame:
            writer.assign(node.slot, item)
        if counter:
            emitter.do("i += 1", i=counter)
        _skip_unless_wanted(writer, node, loop)
        if cursor:
            writer.assign(node.cursor, cursor)

    is_any_wanted = _is_any_wanted(writer, node)
    with emitter.only_if(is_any_wanted) as test:
        with emitter.inside([]) as body, emitter.tallied() as lap:
            _laps(writer, step, begin)
        lap.steps += 1
        emitter.charge_loop(items, lap, most)
        head = emitter.do("for t in x: pass", t=item, x=items)
        head.body = body or head.body
    if writer.scope.may_need_frame and not emitter.known(is_any_wanted):
        with emitter.branch(test.orelse), emitter.only_if(items):
            writer.assign(node.slot, py("x[-1]", x=items))


def _is_any_wanted(writer: CallWriter, node: ir.For) -> ast.expr:
    """A kept answer, where the condition reads only what seldom changes. Otherwise just true."""
    emitter, kept = writer.emitter, None
    if node.condition and _is_of_pieces(node.source):
        kept = memos.of_loop(emitter, emitter.functions.searches[node], writer.scope.names)
    return kept or emitter.constant(True)


def _rest_of_for(writer: CallWriter, step: flow.Loop, node: ir.For) -> None:
    """Its items were charged for when it began."""
    emitter = writer.emitter
    items = emitter.store(writer.local(node.cursor + 1))
    index = emitter.store(writer.local(node.cursor))

    def begin(loop: OpenLoop) -> None:
        emitter.do("if i >= len(x): break", i=index, x=items)  # quicker than a long jump's test
        writer.assign(node.slot, py("x[i]", x=items, i=index))
        emitter.do("i += 1", i=index)
        _skip_unless_wanted(writer, node, loop)
        writer.assign(node.cursor, index)

    body = emitter.do("while True: pass").body
    with emitter.inside(body), emitter.tallied() as lap:
        _, repeats = _laps(writer, step, begin)
    if repeats:
        emitter.charge_first(body, lap.steps)
    else:
        emitter.tally.steps += lap.steps


def _is_of_pieces(source: ir.Expr) -> bool:
    """Whether it lists a zone or a kind, and so has no piece twice."""
    is_zone = isinstance(source, ir.Primitive) and source.name == "contents"
    return is_zone or isinstance(source, ir.Every)
