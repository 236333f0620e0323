"""Reports a value that must be fixed before play, but reads the game's state.

Options, printed values and zone indexes are worked out before there is a game.
"""

from __future__ import annotations

from collections.abc import Iterator

from ruledeck.check.checker import Checker, Fixed
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis.purity import nodes_of, reads_state
from ruledeck.source.text import quoted

# The fixed values that are worked out once the zones are laid out, and so may name one.
_AFTER_LAYOUT = (Fixed.STARTING_VALUE, Fixed.DOMAIN, Fixed.RECORD_TEXT)


def check_constants(checker: Checker) -> None:
    zoneless: set[model.Def] = set()
    for fixed, expr in checker.constants:
        if node := next(filter(reads_state, ir.walk(expr)), None):
            message = (
                f"{fixed.value} is fixed before play, but {quoted(node.span)} changes during it"
            )
            checker.error(
                "not-constant", message, node.span, "use options, `players` and plain values"
            )
        elif fixed not in _AFTER_LAYOUT and (named := _zone_named(ir.walk(expr), zoneless)):
            message = (
                f"{fixed.value} is fixed before there are zones, but it names `{named.zone.name}`"
            )
            fix = "use a word or a number here, and a def that picks the zone from it"
            checker.error("not-constant", message, expr.span, fix)
    checker.constants.clear()


def _zone_named(roots: Iterator[ir.Node], seen: set[model.Def]) -> ir.ZoneOf | None:
    """A zone that these nodes name, themselves or through defs that are not yet in `seen`."""
    pending = [roots]
    while pending:
        for node in pending.pop():
            if isinstance(node, ir.ZoneOf):
                seen.clear()  # some of them lead to this zone
                return node
            if isinstance(node, ir.CallDef) and node.definition not in seen:
                seen.add(node.definition)
                pending.append(nodes_of(node.definition))
    return None
