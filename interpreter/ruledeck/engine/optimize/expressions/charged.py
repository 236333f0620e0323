"""Python forms of the built-ins that charge for their own work, for operands that cost little.

Each tests its operands, tallies the most that such operands can cost, and leaves any others to the
walker's function.
"""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from ruledeck.engine.optimize.codegen.builder import py
from ruledeck.engine.optimize.expressions import operations
from ruledeck.engine.runtime.primitives import SCANNED_IN_A_STEP
from ruledeck.engine.runtime.values import Piece
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import difference

if TYPE_CHECKING:
    from ruledeck.engine.optimize.expressions.emitter import Emitter, Names

FLAT_SCAN = 1024  # items in a list whose scan is tallied
_SHORT = 16  # items
_SHORT_STEPS = 24  # at most, for measuring and comparing short lists of pieces
_COUNTS = tuple(tuple(range(1, last + 1)) for last in range(_SHORT))

# The forms, and the operands that they measure.
_MEASURED = {
    "nested": ("a", [0]),
    "in": ("a in b", [0, 1]),
    "entry": ("a[b]", [1]),
    "get": ("a.get(b)", [1]),
    "concatenate": ("a + b", [0, 1]),
    "remove": ("difference(a, b)", [0, 1]),
}


def of_plain_values(
    emitter: Emitter, node: ir.Primitive, values: list[ast.expr]
) -> ast.expr | None:
    """In a generic rule, any value must be measured. A piece, or a short list of them, need not."""
    form, measured = _MEASURED.get(node.name, (None, []))
    types = [node.arguments[index].type for index in measured]
    if form is None or not all(map(_may_be_pieces, types)):
        return None
    atoms, constant = [*map(emitter.atom, values)], emitter.constant
    given = {"Piece": constant(Piece), "n": constant(_SHORT)}
    is_plain = constant(True)
    for index, type in zip(measured, types, strict=True):
        test = py("type(x) is Piece", x=atoms[index], **given)
        if isinstance(type, t.ListType):
            test = py("not x or len(x) < n and type(x[0]) is Piece", x=atoms[index], **given)
        is_plain = test if emitter.known(is_plain) else py("a and b", a=is_plain, b=test)
    if node.name == "remove":
        emitter.tally.steps += _SHORT_STEPS
    elif node.name == "concatenate":
        emitter.tally.steps += 1
    plain = py(form, a=atoms[0], b=atoms[-1], difference=constant(difference))
    return py("a if c else b", a=plain, c=is_plain, b=operations.applied(emitter, node, atoms))


def _may_be_pieces(type: t.Type) -> bool:
    return isinstance(type.item if isinstance(type, t.ListType) else type, t.Variable)


def of_short_lists(
    emitter: Emitter, node: ir.Primitive, values: list[ast.expr], names: Names
) -> ast.expr | None:
    """For those that measure nothing."""
    constant = emitter.constant
    match node.name:
        case "concatenate":
            most = emitter.most_items(node, names)
            if most is not None and most <= FLAT_SCAN:
                emitter.tally.steps += most // SCANNED_IN_A_STEP
                return py("a + b", a=values[0], b=values[1])
            form, limit = "a + b if len(a) + len(b) < n else c", SCANNED_IN_A_STEP
            if emitter.most_items(node.arguments[1], names) == 1:
                form, limit = "a + b if len(a) < n else c", limit - 1
        case "remove":
            emitter.tally.steps += _SHORT * _SHORT // SCANNED_IN_A_STEP
            form, limit = (
                "(difference(a, b) if a and b else a) if len(a) < n > len(b) else c",
                _SHORT,
            )
        case "range" if emitter.known(values[0]) == (1,):
            emitter.tally.steps += _SHORT
            form, limit = "counts[b] if 0 <= b < n else c", _SHORT
        case _:
            return None
    a, b = atoms = [*map(emitter.atom, values)]
    given = {"difference": constant(difference), "counts": constant(_COUNTS)}
    return py(
        form, a=a, b=b, c=operations.applied(emitter, node, atoms), n=constant(limit), **given
    )
