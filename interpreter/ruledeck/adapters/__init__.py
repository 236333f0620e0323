"""Any game as an OpenSpiel game or a PettingZoo environment. Each needs the extra of its name."""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING

from ruledeck.engine import Game
from ruledeck.errors import UsageError

if TYPE_CHECKING:
    from ruledeck.adapters.openspiel import OpenSpielGame
    from ruledeck.adapters.pettingzoo import Environment

DEFAULT_MOVES = 1000


def openspiel_game(game: Game, *, max_moves: int = DEFAULT_MOVES) -> OpenSpielGame:
    """A `pyspiel.Game` with chance nodes. It ends in a draw after `max_moves`."""
    _require(game, "pyspiel", "openspiel")
    from ruledeck.adapters.openspiel import registered

    return registered(game, max_moves)


def pettingzoo_env(game: Game, *, max_moves: int = DEFAULT_MOVES) -> Environment:
    """An AEC environment with action masks. It is truncated after `max_moves`."""
    _require(game, "pettingzoo", "pettingzoo")
    from ruledeck.adapters.pettingzoo import Environment

    return Environment(game, max_moves)


def _require(game: Game, module: str, extra: str) -> None:
    if not isinstance(game, Game):
        raise UsageError(f"{game!r} is not a game; pass what `ruledeck.load` gives")
    if find_spec(module) is None:
        raise UsageError(f"this needs `{module}`; install Ruledeck with its `{extra}` extra")
