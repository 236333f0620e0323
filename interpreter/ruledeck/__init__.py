"""Ruledeck: card-game rules as text, to check, play and fuzz."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ruledeck.errors import (
    CheckError,
    IllegalMove,
    RuledeckError,
    RuleError,
    SetupError,
    UsageError,
)

if TYPE_CHECKING:
    from ruledeck.engine.effects import Result
    from ruledeck.engine.game import Game, load
    from ruledeck.engine.menu import Move
    from ruledeck.engine.saves import restore
    from ruledeck.engine.state import State
    from ruledeck.engine.views import View
else:
    # Imported on first use, so that each command loads only what it needs.
    _MODULES = {
        "Game": "game", "Move": "menu", "Result": "effects", "State": "state", "View": "views",
        "load": "game", "restore": "saves",
    }  # fmt: skip

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'ruledeck' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"ruledeck.engine.{_MODULES[name]}"), name)
        return value


__all__ = [
    "CheckError",
    "Game",
    "IllegalMove",
    "Move",
    "Result",
    "RuleError",
    "RuledeckError",
    "SetupError",
    "State",
    "UsageError",
    "View",
    "load",
    "restore",
]
