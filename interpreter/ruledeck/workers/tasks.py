"""The worker's side of a task: the game loaded once from its text, and the flag that says stop."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable
from typing import Any

from ruledeck.engine.game import Game

_GAMES_KEPT = 4


class _Local(threading.local):
    """A Dask worker runs tasks on several threads, and a game compiles itself as it is played."""

    def __init__(self) -> None:
        self.games: dict[bytes, Game] = {}
        self.flag: Any = None


_local = _Local()


def stopping() -> bool:
    """Whether the running task should return at once, with what it has."""
    return _local.flag is not None and bool(_local.flag.value)


def watching(flag: Any, task: Callable[[Game, Any], Any], game: Game, item: Any) -> Any:
    """Runs a task in the caller's own process."""
    before, _local.flag = _local.flag, flag
    try:
        return task(game, item)
    finally:
        _local.flag = before


def remotely(recipe: bytes, task: Callable[[Game, Any], Any], item: Any) -> Any:
    """Runs a task in a worker. Compiled rules do not pickle, so it is sent their text."""
    games = _local.games
    if recipe not in games:
        if len(games) == _GAMES_KEPT:
            del games[next(iter(games))]
        games[recipe] = pickle.loads(recipe).load()
    return task(games[recipe], item)


def enlist(flag: Any, inherited: dict[bytes, Game]) -> None:
    """Starts a pool's process. It leaves Ctrl-C to its parent, and does not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _local.flag = flag
    _local.games.update(inherited)
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
