"""Finds the bundled games' advice that a variant has outdated, so that it can be left out.

Advice is a bot, a measure, or a hook on a def that only the tools read. It changes no rule, and a
release may add some, which must not stop an existing variant from loading.
"""

from __future__ import annotations

from ruledeck.check.declarations.entries import Declarations, Entry
from ruledeck.check.load.files import BUNDLED
from ruledeck.ir.analysis.usage import ASKED_DEFS
from ruledeck.syntax import nodes

# An entry's `position`, which is the same each time that the same files are checked.
Position = tuple[int, ...]


def outdated(declarations: Declarations) -> frozenset[Position]:
    """The bundled advice that has an error in it, if there is a variant to have caused that."""
    errors = [
        found.span
        for found in declarations.checker.diagnostics.values()
        if found.severity == "error" and found.span.source.name.startswith(BUNDLED)
    ]
    if not errors or not declarations.amendments():
        return frozenset()
    return frozenset(
        entry.position
        for entry in declarations.entries
        for error in errors
        if _is_advice(entry)
        and error.source.name == entry.node.span.source.name
        and entry.node.span.line <= error.line <= entry.node.span.end_line
    )


def leave_out(declarations: Declarations, positions: frozenset[Position]) -> None:
    for entry in declarations.entries:
        if entry.position in positions and _is_advice(entry):
            entry.removed = True


def _is_advice(entry: Entry) -> bool:
    if isinstance(entry.node, nodes.Hook):
        return all(target.name.text in ASKED_DEFS for target in entry.node.targets)
    return isinstance(entry.node, nodes.Bot | nodes.Measure)
