"""Tests the items of a loop in passes, so that what does not depend on the item is tested once.

A requirement such as `empty(trick) or card.suit == led or is_void` is a list of alternatives.
Those at its start that ignore the item decide whether there is a pass at all, and those at its end
whether the pass counts. Each is worked out only if the walk would have reached it for some item.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from ruledeck.engine.optimize.codegen.builder import Block, py
from ruledeck.engine.optimize.expressions import inlining, loops
from ruledeck.ir import nodes as ir

if TYPE_CHECKING:
    from ruledeck.engine.optimize.expressions.emitter import Emitter, Names

# What tells two nodes of one sort apart, besides their operands.
_OWN_FIELD: dict[type, str] = {
    ir.CallDef: "definition",
    ir.CardDesign: "card",
    ir.FieldOf: "field",
    ir.Logic: "operator",
    ir.Primitive: "name",
    ir.Read: "var",
    ir.Setting: "option",
    ir.ZoneOf: "zone",
}


class Test(NamedTuple):
    """It passes if the condition comes out as `wanted`."""

    condition: ir.Expr
    names: Names
    wanted: bool

    def negated(self) -> Test:
        return self._replace(wanted=not self.wanted)


def all_of(emitter: Emitter, test: Test) -> list[Test]:
    """Tests that all pass exactly when this one does, in the order in which the walk tries them."""
    node, names, wanted = test
    parts: list[Test] | None = None
    match node:
        case ir.Const() if bool(node.value) == wanted:
            parts = []
        case ir.Primitive(name="not"):
            parts = [Test(node.arguments[0], names, not wanted)]
        case ir.Logic() if node.operator == ("and" if wanted else "or"):
            parts = [Test(node.left, names, wanted), Test(node.right, names, wanted)]
        case ir.AnyHook() if not wanted and not any(hook.bearer for hook in node.tests):
            inner = emitter.all_bound(node.arguments, names)
            inner[len(inner)] = emitter.constant(None), 0
            hooks = sorted(node.tests, key=lambda hook: hook.order)
            parts = [Test(node.tests[hook], inner, wanted) for hook in hooks]
        case ir.HookPart(hook=hook) if not emitter.functions.watches(hook):
            always = ir.Const(node.span, node.type, True)
            part = hook.guard if node.part == "guard" else hook.value
            parts = [Test(part or always, emitter.all_bound(node.arguments, names), wanted)]
    if parts is None:
        return [test]
    return [each for part in parts for each in all_of(emitter, part)]


def any_of(emitter: Emitter, test: Test) -> list[Test]:
    """Likewise, tests of which one passes."""
    return [each.negated() for each in all_of(emitter, test.negated())]


def if_all(emitter: Emitter, tests: Sequence[Test], then: Callable[[], object]) -> None:
    """Writes what is to run if all the tests pass, inside nested `if`s."""
    if not tests:
        then()
        return
    (node, names, wanted), rest = tests[0], tests[1:]
    if emitter.hoisting_level(node, names) is None:
        parts = all_of(emitter, tests[0])
        if len(parts) != 1 or parts[0] is not tests[0]:
            if_all(emitter, [*parts, *rest], then)
            return
        if _if_opened(emitter, tests[0], partial(if_all, emitter, rest, then)):
            return
    value = emitter.value(node, names)
    if known := emitter.known(value):
        if bool(known[0]) == wanted:
            if_all(emitter, rest, then)
        return
    with emitter.only_if(value if wanted else py("not x", x=value)):
        if_all(emitter, rest, then)


def _if_opened(emitter: Emitter, test: Test, then: Callable[[], None]) -> bool:
    """Writes a call or a rule's requirements as `if`s, with no variable for the outcome."""
    node, names, wanted = test
    if isinstance(node, ir.Loop) and node.collector == "any" and wanted:
        if any(clause.word == "for" for clause in node.clauses):
            return False
        loops.each(
            emitter,
            node.clauses,
            names,
            lambda inner: loops.given(emitter, node.item, inner, True, then),
        )
        return True
    found, outer = inlining.opened(emitter, node, names), emitter.inlined
    if found is None:
        return False

    def after_call() -> None:
        with inlining.within(emitter, outer):
            then()

    callee, condition, inner = found
    with inlining.within(emitter, (*outer, callee)):
        if_all(emitter, [Test(condition, inner, wanted)], after_call)
    return True


def is_same(one: ir.Expr, ones_names: Names, other: ir.Expr, others_names: Names) -> bool:
    """Whether two expressions that bind no names are sure to have the same value."""
    match one, other:
        case ir.Local(slot=a), ir.Local(slot=b):
            return a in ones_names and b in others_names and ones_names[a][0] is others_names[b][0]
        case ir.Const(value=a), ir.Const(value=b):
            return a is b
        case ir.Players(), ir.Players():
            return True
    if type(one) is not type(other) or type(one) not in _OWN_FIELD:
        return False
    field, parts, others = _OWN_FIELD[type(one)], [*ir.operands(one)], [*ir.operands(other)]
    if getattr(one, field) != getattr(other, field) or len(parts) != len(others):
        return False
    return all(is_same(a, ones_names, b, others_names) for a, b in zip(parts, others, strict=True))


class Filter:
    """Narrows the list in the variable `items`. `item` is the loop's variable in the tests."""

    def __init__(
        self, emitter: Emitter, clause: ir.Clause, names: Names, source: ast.expr, item: ast.expr
    ) -> None:
        self._emitter = emitter
        self._clause = clause
        self._names = names  # outside the loop
        self._item = item
        self._source = source
        self.items = source
        self._is_whole = True  # whether it has all the source's items, if it has any

    def _ignores_item(self, test: Test) -> bool:
        return self._emitter.depth(test.condition, test.names) <= len(self._emitter.loops)

    def narrow(self, tests: list[Test]) -> list[Test]:
        """Makes the passes that are worth it, and gives the tests that are left for the loop."""
        waiting: list[Test] = []
        for index, test in enumerate(tests):
            if waiting and self._emitter.loops:  # an inner list is short, and passes cost more
                return [*waiting, *tests[index:]]
            choices = any_of(self._emitter, test)
            first = [*takewhile(self._ignores_item, choices)]
            last = [*takewhile(self._ignores_item, reversed(choices[len(first) :]))][::-1]
            if not first and not last:
                waiting.append(test)
                continue
            if self.items is self._source:
                self.items = self._emitter.store(self._source)
            if waiting:
                with self._only_if(self.items):
                    self._keep(self._passing(partial(if_all, self._emitter, waiting)))
                waiting = []
            self._apply(first, choices[len(first) : len(choices) - len(last)], last)
        return waiting

    def _only_if(self, test: ast.expr) -> AbstractContextManager[Block]:
        """Not the emitter's, which may charge once for what the walk does at every item."""
        return self._emitter.inside(self._emitter.do("if x: pass", x=test).body)

    def _keep(self, items: ast.expr) -> None:
        self._emitter.do("t = x", t=self.items, x=items)

    def _apply(self, first: list[Test], middle: list[Test], last: list[Test]) -> None:
        def make_pass() -> None:
            if not middle:
                return self._keep(py("()"))
            is_if_able = self._is_whole and self._is_if_able(middle, last)
            kept = self._passing(partial(self._if_any, middle))
            if not last:
                return self._keep(kept)
            if is_if_able and self._tally_unwritten(last):
                with self._only_if(kept):
                    return self._keep(kept)
            with self._only_if(py("len(a) < len(b)", a=kept, b=self.items)):
                return self._if_none(last, lambda: self._keep(kept))

        # Inside a loop, a variable may hold a hoisted value from one lap to the next.
        scratch = nullcontext() if self._emitter.loops else self._emitter.scratch()
        with scratch, self._only_if(self.items):
            self._if_none(first, make_pass)
        self._put_safe_test_first()

    def _put_safe_test_first(self) -> None:
        """The list is seldom empty, and is tested first only to guard a test that could fail."""
        match outer := self._emitter.block[-1]:
            case ast.If(body=[ast.Pass(), ast.If(orelse=[]) as inner]):
                if self._emitter.only_reads_heap(inner.test):
                    outer.test, inner.test = inner.test, outer.test

    def _is_if_able(self, middle: list[Test], last: list[Test]) -> bool:
        """Whether they are `fits(x) or not any(fits(y) for y in xs)`, over the loop's own list."""
        match middle, last:
            case [Test(fits, names, True)], [
                Test(ir.Loop(clauses=(each,)) as search, outer, False)
            ]:
                inner = outer | {each.slot: (self._item, 0)}
                return (
                    (search.collector, each.word) == ("any", "for")
                    and is_same(each.value, outer, self._clause.value, self._names)
                    and is_same(search.item, inner, fits, names)
                )
        return False

    def _tally_unwritten(self, tests: list[Test]) -> bool:
        """Tallies the steps of tests that need not run, unless only running them can tell."""
        emitter = self._emitter
        with emitter.inside([]), emitter.tallied() as tally:
            self._any_passes(tests)
        if tally.charges or tally.calls:
            return False
        emitter.tally.steps += tally.steps
        return True

    def _if_any(self, tests: list[Test], then: Callable[[], object]) -> None:
        emitter = self._emitter
        with emitter.only_if(self._any_passes(tests)):
            then()

    def _any_passes(self, tests: list[Test]) -> ast.expr:
        emitter, passes = self._emitter, self._emitter.constant(False)
        for test in tests:
            passes = emitter.logic("or", passes, partial(self._outcome, test))
        return passes

    def _outcome(self, test: Test) -> ast.expr:
        value = self._emitter.value(test.condition, test.names)
        if known := self._emitter.known(value):
            return self._emitter.constant(bool(known[0]) == test.wanted)
        return value if test.wanted else py("not x", x=value)

    def _if_none(self, tests: list[Test], then: Callable[[], object]) -> None:
        """For tests that ignore the item. The walk would pay for them at every item."""
        emitter = self._emitter
        with emitter.repeated(self.items):
            passes = self._any_passes(tests)
            if emitter.tally.calls:
                passes = emitter.store(passes)
        known = emitter.known(passes)
        if not known:
            with self._only_if(py("not x", x=passes)):
                then()
        elif not known[0]:
            then()

    def _passing(self, if_passes: Callable[[Callable[[], object]], None]) -> ast.expr:
        emitter = self._emitter
        kept = emitter.store(py("[]"))
        keep = partial(emitter.do, "t.append(x)", t=kept, x=self._item)
        items = self._source if self._is_whole else self.items
        emitter.loop(items, self._item, lambda: if_passes(keep), has_items=True)
        self._is_whole = False
        return kept
