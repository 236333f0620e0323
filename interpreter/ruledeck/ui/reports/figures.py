"""Writes estimates for people and for JSON."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ruledeck.bots import DEFAULT_BUDGET
from ruledeck.source.text import counted
from ruledeck.stats import Estimate, Lineup

_ELLIPSIS = "..."


def percent(share: float) -> str:
    return f"{share:.1%}"


def number(value: float, sign: str = "", extra: int = 0) -> str:
    """With fewer decimals the larger it is, and then `extra` more."""
    places = 0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2
    return f"{value:{sign}z,.{places + extra}f}"


def bounds(estimate: Estimate | None, write: Callable[[float], str] = number) -> str:
    if estimate is None or estimate.low is None or estimate.high is None:
        return ""
    return f"({write(estimate.low)} to {write(estimate.high)})"


def cells(estimate: Estimate | None, write: Callable[[float], str] = number) -> tuple[str, str]:
    """The value and its interval, for two columns of a table."""
    return write(estimate.value) if estimate else "-", bounds(estimate, write)


def fields(name: str, estimate: Estimate | None) -> dict[str, object]:
    has_bounds = estimate and estimate.low is not None
    return {
        name: estimate and estimate.value,
        f"{name}_interval": [estimate.low, estimate.high] if estimate and has_bounds else None,
    }


def lineup(lineup: Lineup, players: int) -> str:
    kinds = lineup.seats if len(set(lineup.seats)) > 1 else lineup.seats[:1]
    words = f"{counted(players, 'player')}, {' v '.join(kinds)} seats"
    if lineup.alternate and len(kinds) > 1:
        words += ", alternating"
    if "mcts" in lineup.seats or lineup.budget:
        words += f", budget {lineup.budget or DEFAULT_BUDGET}"
    return words


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def clipped(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - len(_ELLIPSIS)].rstrip() + _ELLIPSIS
