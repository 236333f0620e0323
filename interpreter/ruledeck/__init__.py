"""Ruledeck: card-game rules as text, to check, play and fuzz."""

TYPE_CHECKING = False  # the command must reach its Ctrl-C handler before any slow import
if TYPE_CHECKING:
    from ruledeck.engine import Game, Move, Result, State, View, load, restore
    from ruledeck.errors import (
        CheckError,
        IllegalMove,
        InternalError,
        RuledeckError,
        RuleError,
        SetupError,
        UsageError,
    )
else:

    def __getattr__(name: str) -> object:
        """Each name is imported on first use, so that a command loads only what it needs."""
        from importlib import import_module

        if name == "errors":
            return import_module("ruledeck.errors")
        if name not in __all__:
            raise AttributeError(f"module 'ruledeck' has no attribute {name!r}")
        value = getattr(import_module("ruledeck.errors"), name, None)
        globals()[name] = value or getattr(import_module("ruledeck.engine"), name)
        return globals()[name]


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
