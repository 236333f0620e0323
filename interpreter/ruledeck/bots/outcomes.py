"""What an ending, and a position on the way to it, is worth to each seat."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from ruledeck.engine import Game, Result


def leads(game: Game, values: Sequence[int | Fraction]) -> list[float]:
    """How far each seat's value is above the others' average. A team shares its own average."""
    numbers = [float(each) for each in values]
    total, count = sum(numbers), len(numbers)
    if game.is_cooperative:
        return [total / count] * count
    return [own - (total - own) / (count - 1) for own in numbers]


def wins(result: Result) -> list[float]:
    """1 for a win, -1 for a loss and 0 for a draw."""
    seats = range(len(result.scores))
    if not result.winners and not result.is_loss:
        return [0.0 for _ in seats]
    return [1.0 if seat in result.winners else -1.0 for seat in seats]
