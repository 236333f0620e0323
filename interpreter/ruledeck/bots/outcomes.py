"""What an ending, and a position on the way to it, is worth to each seat."""

from __future__ import annotations

from collections.abc import Sequence

from ruledeck.engine import Result


def leads(values: Sequence[float]) -> list[float]:
    """How far each seat's value is above the others' average. A lone player's is their own."""
    total = sum(values)
    rivals = max(1, len(values) - 1)
    return [own - (total - own) / rivals for own in values]


def wins(result: Result) -> list[float]:
    """1 for a win, -1 for a loss and 0 for a draw."""
    if not result.winners:
        return [0.0] * len(result.scores)
    return [1.0 if seat in result.winners else -1.0 for seat in range(len(result.scores))]
