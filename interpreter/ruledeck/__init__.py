"""Ruledeck: card-game rules as text, to check, play and fuzz."""

from importlib import import_module
from typing import TYPE_CHECKING

from ruledeck.errors import (
    CheckError,
    IllegalMove,
    InternalError,
    RuledeckError,
    RuleError,
    SetupError,
    UsageError,
)

if TYPE_CHECKING:
    from ruledeck.engine import Game, Move, Result, State, View, events, load, restore
else:

    def __getattr__(name: str) -> object:
        """The engine is imported on first use, so that each command loads only what it needs."""
        if name not in __all__:
            raise AttributeError(f"module 'ruledeck' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module("ruledeck.engine"), name)
        return value


__all__ = [
    "CheckError",
    "Game",
    "IllegalMove",
    "InternalError",
    "Move",
    "Result",
    "RuleError",
    "RuledeckError",
    "SetupError",
    "State",
    "UsageError",
    "View",
    "events",
    "load",
    "restore",
]
