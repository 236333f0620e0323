"""The most items that a list can have, so that going through it can be charged at a flat rate.

Most lists come from zones, and no zone holds more than all the pieces.
"""

from __future__ import annotations

from collections.abc import Mapping
from math import prod

from attrs import evolve, frozen

from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t

_NO_LONGER_THAN_FIRST = frozenset(["drop", "remove", "reversed", "sorted", "take", "top", "unique"])

Known = Mapping[int, int | None]  # the most items in the lists that locals hold, by slot


@frozen
class Lengths:
    players: int
    most_pieces: int | None
    depth: int = 5  # defs that may yet be looked through

    def of(self, node: ir.Expr, known: Known) -> int | None:
        """None if there is no telling."""
        match node:
            case ir.Local(slot=slot):
                return known.get(slot)
            case ir.Const(value=tuple(items)) | ir.MakeList(items=items):
                return len(items)
            case ir.Players():
                return self.players
            case ir.Every() | ir.Primitive(name="contents"):
                return self.most_pieces
            case ir.Primitive(name="take" | "top", arguments=(_, ir.Const(value=int(count)))):
                return max(count, 0)
            case ir.Primitive(name=word) if word in _NO_LONGER_THAN_FIRST:
                return self.of(node.arguments[0], known)
            case ir.Primitive(name="concatenate") if parts := self._of_all(node.arguments, known):
                return sum(parts)
            case ir.Conditional() if parts := self._of_all((node.then, node.otherwise), known):
                return max(parts)
            case ir.Loop(collector="list"):
                return self._of_comprehension(node, known)
            case ir.CallDef(definition=called, arguments=arguments) if _is_list(node):
                given = {slot: self.of(each, known) for slot, each in enumerate(arguments)}
                return self.of_def(called, given)
        return None

    def of_def(self, definition: model.Def, given: Known) -> int | None:
        if definition.hooks or not (definition.value and self.depth):
            return None
        return evolve(self, depth=self.depth - 1).of(definition.value, given)

    def _of_all(self, nodes: tuple[ir.Expr, ...], known: Known) -> list[int] | None:
        found = [self.of(node, known) for node in nodes]
        return None if None in found else [each for each in found if each is not None]

    def _of_comprehension(self, node: ir.Loop, known: Known) -> int | None:
        own = {clause.slot: None for clause in node.clauses if clause.word != "if"}
        sources = tuple(clause.value for clause in node.clauses if clause.word == "for")
        lengths = self._of_all(sources, {**known, **own})
        return None if lengths is None else prod(lengths)


def _is_list(node: ir.Expr) -> bool:
    return isinstance(node.type, t.ListType)
