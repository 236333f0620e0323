"""The most items that a list can have, so that going through it can be charged at a flat rate.

Most lists come from zones, and no zone holds more than all the pieces.
"""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING

from ruledeck.ir import nodes as ir

if TYPE_CHECKING:
    from ruledeck.engine.optimize.expressions.emitter import Emitter, Names

_NO_LONGER_THAN_FIRST = frozenset(["drop", "remove", "reversed", "sorted", "take", "top", "unique"])
_DEEPEST = 4  # defs that are looked through


def most_items(emitter: Emitter, node: ir.Expr, names: Names, depth: int = 0) -> int | None:
    """None if there is no telling."""

    def of(*parts: ir.Expr) -> list[int] | None:
        found = [most_items(emitter, part, names, depth) for part in parts]
        return None if None in found else [each for each in found if each is not None]

    match node:
        case ir.Local(slot=slot) if slot in names:
            return emitter.lengths.get(names[slot][0])
        case ir.Const(value=tuple(items)):
            return len(items)
        case ir.MakeList():
            return len(node.items)
        case ir.Players():
            return len(emitter.program.players)
        case ir.Every() | ir.Primitive(name="contents"):
            return emitter.roughness.most_pieces
        case ir.Primitive(name="take" | "top", arguments=(_, ir.Const(value=int(count)))):
            return max(count, 0)
        case ir.Primitive(name=word) if word in _NO_LONGER_THAN_FIRST:
            return most_items(emitter, node.arguments[0], names, depth)
        case ir.Primitive(name="concatenate") if parts := of(*node.arguments):
            return sum(parts)
        case ir.Conditional() if parts := of(node.then, node.otherwise):
            return max(parts)
        case ir.Loop(collector="list"):
            bound = {clause.slot for clause in node.clauses if clause.word != "if"}
            outer = {slot: name for slot, name in names.items() if slot not in bound}
            sources = (clause.value for clause in node.clauses if clause.word == "for")
            lengths = [most_items(emitter, source, outer, depth) for source in sources]
            return None if None in lengths else prod(each or 0 for each in lengths)
        case ir.CallDef(definition=called) if called.value and not called.hooks:
            return most_items(emitter, called.value, {}, depth + 1) if depth < _DEEPEST else None
    return None
