"""The warnings that cards were skipped or may have been misread, which every command shows."""

from __future__ import annotations

from collections.abc import Iterable

from ruledeck.source import Diagnostic

_CODES = frozenset({
    "blank-line", "empty-table", "not-utf8", "sideboard", "skipped-line", "total-row",
    "uncalculated", "unknown-column", "unnamed-column",
})  # fmt: skip


def card_warnings(warnings: Iterable[Diagnostic]) -> list[str]:
    """A line for each."""
    return [
        f"warning: {found.message} ({found.span}); {found.fix}"
        for found in warnings
        if found.code in _CODES
    ]
