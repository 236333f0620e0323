"""Reports a generic rule that treats its `T` as a piece, and is called with something else."""

from __future__ import annotations

from ruledeck.check.checker import Checker
from ruledeck.check.scope import article, is_piece
from ruledeck.ir import types as t


def check_generic_calls(checker: Checker) -> None:
    """A rule that moves a `T`, reads its zone or passes it to one that does must get pieces."""
    is_growing = True
    while is_growing:
        is_growing = False
        for caller, call, parameter, bindings in checker.generic_calls:
            needed = checker.bodies[parameter].pieces if parameter in checker.bodies else set()
            for given in [t.present(bindings[name]) for name in bindings if name in needed]:
                if isinstance(given, t.Variable) and given not in caller.pieces:
                    caller.pieces.add(given)
                    is_growing = True
                elif not (is_piece(given) or isinstance(given, t.DesignType)):
                    message = f"`{call.name.text}` needs pieces, not {article(given)}"
                    checker.error("wrong-type", message, call.span)
