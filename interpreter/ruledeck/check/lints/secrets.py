"""Finds where an action's requirements plainly read what its player cannot see.

This is a taint analysis: it follows values through defs, marking other players and the pieces of
zones closed to the chooser. To avoid false warnings, a zone that some `reveal` names is taken as
visible. The fuzzer's leak check covers the rest.
"""

from __future__ import annotations

import enum
from collections.abc import Iterator

from ruledeck.ir import builtins, model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.builtins import Trait
from ruledeck.source import Span

_DEEPEST_CALL = 12  # defs within defs


class _Mark(enum.Enum):
    """What is known of a value."""

    ME = enum.auto()  # it is the player who chooses
    OTHER = enum.auto()  # it may be another player
    UNSEEN = enum.auto()  # it may be a piece that the chooser cannot see


_Marks = dict[int, _Mark | None]  # by slot
_Call = tuple[model.Callable, tuple[_Mark | None, ...]]  # a rule, and its arguments' marks


class HiddenReads:
    def __init__(self, revealed: set[model.Zone]) -> None:
        self._revealed = revealed
        self._found: Span | None = None  # the first hidden read in the line being followed
        self._depth = 0
        self._calls: dict[_Call, tuple[_Mark | None, Span | None]] = {}  # result, and hidden read

    def of(self, action: model.Routine) -> Iterator[tuple[Span, Span]]:
        """Each requirement that reads something hidden, and the first such thing that it reads."""
        marks: _Marks = {0: _Mark.ME}
        tests: list[tuple[ir.Node, _Marks]] = []
        for slot, parameter in enumerate(action.parameters):
            if parameter.source:
                marks[slot] = self._item_mark(parameter.source, marks)
                tests += [(part, marks) for part in (parameter.source, parameter.condition) if part]
        tests += [(line, marks) for line in action.header]
        for hook in action.hooked("restrict"):
            own = {slot: mark for slot, mark in marks.items() if slot < len(action.parameters)}
            tests += [(part, own) for part in (hook.guard, hook.value) if part]
        for node, known in tests:
            self._found = None
            self._mark(node, known)
            if self._found and not isinstance(node, ir.SetLocal):
                yield node.span, self._found

    def _item_mark(self, source: ir.Expr, marks: _Marks) -> _Mark | None:
        mark = self._mark(source, marks)
        return mark or (_Mark.OTHER if t.listed(source.type) is t.PLAYER else None)

    def _mark(self, node: ir.Node, marks: _Marks) -> _Mark | None:
        match node:
            case ir.Local():
                return marks.get(node.slot)
            case ir.SetLocal() | ir.LetIn() | ir.Clause(word="let"):
                marks[node.slot] = self._mark(node.value, marks)
                return self._mark(node.body, marks) if isinstance(node, ir.LetIn) else None
            case ir.Clause(word="for"):
                marks[node.slot] = self._item_mark(node.value, marks)
                return None
            case ir.Require():
                return self._mark(node.condition, marks)
            case ir.CallDef():
                return self._call(node, node.definition, (node.definition.value,), marks)
            case ir.Cost() | ir.Allowed():
                return self._call(node, node.routine, node.routine.header, marks)
            case ir.Closed():
                return None
        inner = [self._mark(child, marks) for child in ir.children(node)]
        first = inner[0] if inner else None
        match node:
            case ir.ZoneOf():
                is_closed = self._is_closed(node.zone, first) and node.zone not in self._revealed
                return _Mark.UNSEEN if is_closed else None
            case ir.Read():
                is_hidden = self._is_closed(node.var, first)
                is_read = is_hidden or (first is _Mark.UNSEEN and node.var.visibility.level is None)
            case ir.FieldOf():
                is_read = first is _Mark.UNSEEN and isinstance(node.target.type, t.Kind)
            case _:
                reads_face = builtins.has(node, Trait.READS_FACE) and not builtins.has(
                    node, Trait.CASTS
                )
                is_read = reads_face and first is _Mark.UNSEEN
        if is_read:
            self._found = self._found or node.span
        if not isinstance(node, ir.Expr) or isinstance(node, ir.Read | ir.FieldOf):
            return None
        if isinstance(node, ir.Loop):
            return inner[-1]
        if isinstance(node, ir.Primitive) and node.name == "item" and node.type is t.PLAYER:
            return _Mark.OTHER
        return _Mark.UNSEEN if _Mark.UNSEEN in inner and t.may_hold_pieces(node.type) else None

    def _call(
        self,
        node: ir.CallDef | ir.Cost | ir.Allowed,
        rule: model.Callable,
        body: tuple[ir.Node | None, ...],
        marks: _Marks,
    ) -> _Mark | None:
        given = tuple(self._mark(argument, marks) for argument in node.arguments)
        call = rule, given
        if call not in self._calls and self._depth < _DEEPEST_CALL:
            self._calls[call] = None, None  # for a def that calls itself
            outer = self._found
            self._found = None
            self._depth += 1
            own = dict(enumerate(given))
            results = [self._mark(part, own) for part in body if part]
            self._depth -= 1
            self._calls[call] = results[-1] if results else None, self._found
            self._found = outer
        mark, found = self._calls.get(call, (None, None))
        self._found = self._found or found
        return mark

    @staticmethod
    def _is_closed(place: model.Place, holder: _Mark | None) -> bool:
        levels = place.visibility.levels
        closed = {_Mark.OTHER: {"private"}, _Mark.ME: {"outward"}}
        return levels == {"hidden"} or (holder is not None and levels == closed.get(holder))


def public_rolls_kept_secret(body: ir.Block) -> Iterator[tuple[ir.Effect, model.Var]]:
    """Each roll that everyone sees and that goes straight into a variable that some cannot."""
    rolls: dict[int | None, ir.Effect] = {}  # by the slot that holds the face
    for node in ir.walk(*body):
        match node:
            case ir.Effect(name="roll", arguments=(_,)):
                rolls[node.into] = node
            case ir.SetLocal(value=ir.Local(slot=slot)) if slot in rolls:
                rolls[node.slot] = rolls[slot]
            case ir.SetVar(var=var) if not var.visibility.levels & {None, "public"}:
                value = node.value
                parts = value.items if isinstance(value, ir.MakeList) else (value,)
                for part in parts:
                    if isinstance(part, ir.Local) and part.slot in rolls:
                        yield rolls[part.slot], var
