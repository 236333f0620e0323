"""Ruledeck: card-game rules as text, to check, play and fuzz."""

from ruledeck.engine.effects import Result
from ruledeck.engine.game import Game, load
from ruledeck.engine.menu import Move
from ruledeck.engine.saves import restore
from ruledeck.engine.state import State
from ruledeck.engine.views import View
from ruledeck.errors import (
    CheckError,
    IllegalMove,
    RuledeckError,
    RuleError,
    SetupError,
    UsageError,
)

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
