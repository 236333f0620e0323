"""One mistake, one message: merges the messages that share a likely cause.

An expression that has an error causes no other, since its type fits everywhere. But a mistake in a
declaration or a table shows wherever that is used. Each step below knows one such cause, and keeps
one message for it, which lists the places of the rest. The more specific causes go first.
"""

from __future__ import annotations

from collections.abc import Sequence

from ruledeck.check.blame import declarations, missing, tables, within
from ruledeck.check.blame.messages import Messages
from ruledeck.check.checker import Checker
from ruledeck.check.load.layers import Layer
from ruledeck.source import Diagnostic


def merged(
    diagnostics: list[Diagnostic], checker: Checker, layers: Sequence[Layer]
) -> list[Diagnostic]:
    """`diagnostics` are in the order of their places."""
    if len(diagnostics) < 2 or not checker.has_errors:
        return diagnostics
    messages = Messages(diagnostics, layers)
    for read_table in checker.tables:
        tables.blame(messages, read_table())
    missing.blame_parameters(messages)
    missing.blame_modules(messages)
    declarations.blame(messages, checker, layers)
    missing.blame_names(messages)
    missing.blame_enums(messages)
    missing.blame_first_lines(messages)
    within.blame_openings(messages)
    within.blame_targets(messages)
    within.blame_indents(messages)
    within.blame_outermost(messages)
    return list(messages)
