"""Finds where an action's requirements plainly read what its player cannot see.

It follows values through defs, marking other players and the pieces of zones closed to the chooser.
It errs towards silence: a zone that some `reveal` names is taken as visible. The fuzzer's leak
check covers the rest.
"""

from __future__ import annotations

from collections.abc import Iterator

from ruledeck.check.scope import Checker
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Span

# What is known of a value: it is the chooser, may be another player, or may be an unseen piece.
ME, OTHER, UNSEEN = "me", "other", "unseen"
Marks = dict[int, str | None]

_READ_THE_FACE = ("is_kind", "is_card", ".name", ".text", ".design")
_DEEPEST = 12  # defs within defs


def hidden_reads(checker: Checker, action: model.Routine) -> Iterator[tuple[Span, Span]]:
    """Each requirement that does so, and the first hidden thing that it reads."""
    follower = _Follower(checker)
    marks: Marks = {0: ME}
    tests: list[tuple[ir.Node, Marks]] = []
    for slot, parameter in enumerate(action.parameters):
        if parameter.source:
            marks[slot] = follower.item(parameter.source, marks)
            tests += [(part, marks) for part in (parameter.source, parameter.condition) if part]
    tests += [(line, marks) for line in action.header]
    for hook in action.hooked("restrict"):
        own = {slot: mark for slot, mark in marks.items() if slot < len(action.parameters)}
        tests += [(part, own) for part in (hook.guard, hook.value) if part]
    for node, known in tests:
        follower.found = None
        follower.mark(node, known)
        if follower.found and not isinstance(node, ir.SetLocal):
            yield node.span, follower.found


class _Follower:
    def __init__(self, checker: Checker) -> None:
        self.checker = checker
        self.found: Span | None = None
        self.depth = 0

    def item(self, source: ir.Expr, marks: Marks) -> str | None:
        mark = self.mark(source, marks)
        return mark or (OTHER if t.listed(source.type) is t.PLAYER else None)

    def mark(self, node: ir.Node, marks: Marks) -> str | None:
        match node:
            case ir.Local():
                return marks.get(node.slot)
            case ir.SetLocal() | ir.LetIn() | ir.Clause(word="let"):
                marks[node.slot] = self.mark(node.value, marks)
                return self.mark(node.body, marks) if isinstance(node, ir.LetIn) else None
            case ir.Clause(word="for"):
                marks[node.slot] = self.item(node.value, marks)
                return None
            case ir.Require():
                return self.mark(node.condition, marks)
            case ir.CallDef():
                return self._call(node, node.definition, (node.definition.value,), marks)
            case ir.Cost() | ir.Allowed():
                return self._call(node, node.routine, node.routine.header, marks)
            case ir.Closed():
                return None
        inner = [self.mark(child, marks) for child in ir.children(node)]
        first = inner[0] if inner else None
        match node:
            case ir.ZoneOf():
                is_closed = (
                    self._is_closed(node.zone, first) and node.zone not in self.checker.revealed
                )
                return UNSEEN if is_closed else None
            case ir.Read():
                is_hidden = self._is_closed(node.var, first)
                is_read = is_hidden or (first == UNSEEN and node.var.visibility.level is None)
            case ir.FieldOf():
                is_read = first == UNSEEN and isinstance(node.target.type, t.Kind)
            case _:
                is_read = (
                    isinstance(node, ir.Primitive)
                    and node.name in _READ_THE_FACE
                    and first == UNSEEN
                )
        if is_read:
            self.found = self.found or node.span
        if not isinstance(node, ir.Expr) or isinstance(node, ir.Read | ir.FieldOf):
            return None
        if isinstance(node, ir.Loop):
            return inner[-1]
        if isinstance(node, ir.Primitive) and node.name == "item" and node.type is t.PLAYER:
            return OTHER
        return UNSEEN if UNSEEN in inner and t.may_hold_pieces(node.type) else None

    def _call(
        self,
        node: ir.CallDef | ir.Cost | ir.Allowed,
        rule: model.Callable,
        body: tuple[ir.Node | None, ...],
        marks: Marks,
    ) -> str | None:
        given = tuple(self.mark(argument, marks) for argument in node.arguments)
        results = self.checker.followed
        if (rule, given) not in results and self.depth < _DEEPEST:
            results[rule, given] = None, None
            outer, self.found, own = self.found, None, dict(enumerate(given))
            self.depth += 1
            mark = [None, *(self.mark(part, own) for part in body if part)][-1]
            self.depth -= 1
            results[rule, given], self.found = (mark, self.found), outer
        mark, found = results.get((rule, given), (None, None))
        self.found = self.found or found
        return mark

    @staticmethod
    def _is_closed(place: model.Place, holder: str | None) -> bool:
        levels = place.visibility.levels
        return levels == {"hidden"} or (holder == OTHER and levels == {"private"})
