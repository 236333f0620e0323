"""Writes the locals and the calls of a fragment.

The fragment's own frame is the list `f`. A small callee is written out in place, with its locals
in Python variables, and gets a frame only on a path that pauses or hands over to an op. Any other
callee gets its frame at once, and its fragment is called directly.
"""

from __future__ import annotations

import ast
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Protocol

from attrs import Factory, define

from ruledeck import limits
from ruledeck.engine.optimize.codegen.builder import list_of, name
from ruledeck.engine.optimize.expressions import memos
from ruledeck.engine.optimize.expressions.emitter import Emitter, Names
from ruledeck.engine.optimize.profile import Profile
from ruledeck.engine.optimize.statements.outlines import MOST_NESTED, Outline
from ruledeck.engine.optimize.writes import named_zone, written_by
from ruledeck.engine.runtime import flow
from ruledeck.engine.runtime.frames import (
    BOOKKEEPING,
    CODE,
    ON_END,
    PENDING_HOOKS,
    RESULT,
    RESUME,
    Code,
    Frame,
    Op,
)
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.values import Heap
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.source import Span

# No fragment starts on a deeper stack, since the calls written out in it have no frames to count.
DEEPEST = limits.CALL_DEPTH - MOST_NESTED

Fragment = Callable[[Machine, Heap, Frame], bool | None]


class Tables(Protocol):
    """Where one fragment finds others."""

    profile: Profile
    table: dict[Op, Fragment]

    def at(self, op: Op) -> Fragment: ...

    def performers(self, op: Op, step: flow.Perform) -> dict[model.Routine, Fragment]: ...


@define
class OpenLoop:
    """A loop whose body is being written."""

    head: Op
    following: Op
    is_left: bool = False  # whether anything breaks out of it
    is_continued: bool = False


@define
class Scope:
    """One call in a fragment. All but the outermost are written out in place."""

    names: Names = Factory(dict)
    code: Code | None = None
    resume: Op | None = None  # where its caller goes on
    may_need_frame: bool = True
    loop: OpenLoop | None = None
    returns: int = 0  # places where it returns, so far
    has_returned: ast.expr | None = None  # the variable that says so, inside a loop
    written_ops: Counter[Op] = Factory(Counter)


class CallWriter(ABC):
    def __init__(self, emitter: Emitter, fragments: Tables) -> None:
        self.emitter = emitter
        emitter.is_outermost = True
        emitter.checks_on_entry = False
        self.scopes = [Scope()]
        self.fragments = fragments
        self.listed_early: dict[ir.Offer, ast.expr] = {}  # see `early_offers.py`
        self._zones: dict[ast.expr, model.Zone] = {}

    @abstractmethod
    def ops(self, op: Op | None, until: Op | None) -> bool:
        """Writes from this op on, and says whether `until` can be reached."""

    @property
    def scope(self) -> Scope:
        return self.scopes[-1]

    @property
    def has_frame(self) -> bool:
        return len(self.scopes) == 1

    def value(self, expr: ir.Expr) -> ast.expr:
        self.emitter.start_expression()
        return self.emitter.value(expr, self.scope.names)

    def argument(self, expr: ir.Expr) -> ast.expr:
        """A callee that is written out can make use of knowing which zone it is given."""
        if zone := self.named_zone(expr):
            atom = self.emitter.atom(self.value(expr))
            self._zones[atom] = zone
            return atom
        return self.value(expr)

    def named_zone(self, expr: ir.Expr) -> model.Zone | None:
        if isinstance(expr, ir.Local) and expr.slot in self.scope.names:
            return self._zones.get(self.local(expr.slot))
        return named_zone(expr)

    def local(self, slot: int) -> ast.expr:
        return self.emitter.local(slot, self.scope.names)

    def assign(self, slot: int, value: ast.expr) -> None:
        if self.has_frame:
            self.emitter.do("f[i] = x", i=self.emitter.frame_index(slot), x=value)
        elif slot not in (ON_END, PENDING_HOOKS) or self.scope.may_need_frame:
            self.emitter.do("t = x", t=self.local(slot), x=value)

    def locals(self, node: ir.Node) -> ast.expr:
        """A frame for an op that only reads this node's locals. Others may have no value yet."""
        if self.has_frame:
            return name("f")
        assert self.scope.code
        read = {each.slot for each in ir.walk(node) if isinstance(each, ir.Local)}
        unread = self.emitter.constant(None)
        slots = range(self.scope.code.size)
        return list_of([self.local(slot) if slot in read else unread for slot in slots])

    def _frame_of(self, scope: Scope, resume: Op | None) -> ast.expr:
        assert scope.code
        slots = [*range(scope.code.size), *range(-BOOKKEEPING, RESUME)]
        ending = map(self.emitter.constant, (resume, scope.code))
        return list_of([*(scope.names[slot][0] for slot in slots), *ending])

    def make_frames(self, resume: Op | None = None) -> None:
        """Puts every call under way on the stack, with the innermost as `f`. No code can follow."""
        emitter = self.emitter
        if self.has_frame:
            if resume:
                self._set_resume(resume)
            return
        self._set_resume(self.scopes[1].resume)
        for scope, callee in pairwise(self.scopes[1:]):
            emitter.do("m.frames.append(x)", x=self._frame_of(scope, callee.resume))
        emitter.do("t = x", t=name("f"), x=self._frame_of(self.scope, resume))
        emitter.do("m.frames.append(f)")
        self._check_depth()

    def _set_resume(self, op: Op | None) -> None:
        emitter = self.emitter
        emitter.do("f[i] = x", i=emitter.frame_index(RESUME), x=emitter.constant(op))

    def hand_over(self, op: Op) -> None:
        """Runs one op as it is, and goes back to the machine."""
        constant = self.emitter.constant
        self.make_frames()
        self.emitter.do("f[i] = op(m, h, f) or f[i]", i=constant(RESUME), op=constant(op))
        self._check_depth()
        self.emitter.check_budget()
        program = self.emitter.program
        memos.outdate(self.emitter, written_by(program, program.flow.get(op)))
        self.emitter.do("return")

    def go_to(self, op: Op) -> None:
        """Leaves the rest to that op's own fragment."""
        self._set_resume(op)
        self.emitter.do("return")

    def call(
        self, code: Code, entry: Op, arguments: Sequence[ast.expr], site: Span, resume: Op
    ) -> None:
        """Calls the callee's fragment, and goes on only if it returns."""
        emitter, constant = self.emitter, self.emitter.constant
        rest = (*code.padding(len(arguments), site), entry, code)
        frame = emitter.store(list_of([*arguments, *map(constant, rest)]))
        self._set_resume(resume)
        emitter.do("m.frames.append(x)", x=frame)
        self._check_depth()
        emitter.check_budget()
        self.fragments.at(entry)
        self.run_fragment(self.fragments.table, constant(entry), frame)

    def run_fragment(self, table: object, key: ast.expr, frame: ast.expr) -> None:
        """Goes on only if the fragment gives True."""
        form = "if not table[key](m, h, x): return"
        self.emitter.do(form, table=self.emitter.constant(table), key=key, x=frame)

    @contextmanager
    def written_out(
        self, code: Code, outline: Outline, arguments: Sequence[ast.expr], site: Span, resume: Op
    ) -> Iterator[Scope]:
        """For the callee's statements."""
        emitter = self.emitter
        values = [*arguments, *map(emitter.constant, code.padding(len(arguments), site))]
        names: Names = {}
        for slot, value in zip(
            [*range(code.size), *range(-BOOKKEEPING, RESUME)], values, strict=True
        ):
            if slot not in outline.written:
                names[slot] = emitter.atom(value), 0
            elif outline.is_read_whole or slot == RESULT or 0 <= slot < len(arguments):
                names[slot] = emitter.store(value), 0
            else:
                names[slot] = emitter.fresh(), 0
        self.scopes.append(Scope(names, code, resume, outline.may_need_frame))
        yield self.scope
        self.scopes.pop()

    @property
    def is_mid_action(self) -> bool:
        """Whether an action or a hook is half done, though the stack does not show it."""
        return any(scope.code and scope.code.is_action_or_hook for scope in self.scopes)

    def _check_depth(self) -> None:
        deepest = self.emitter.constant(DEEPEST)
        self.emitter.do("if len(m.frames) > n: raise RecursionError", n=deepest)


assert (RESUME, CODE) == (-2, -1), "they end each frame"
