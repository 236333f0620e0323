"""The worker's side of a task: the game loaded once from its text, and the flag that says stop."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable
from typing import Protocol, TypeVar

from ruledeck.engine import Game
from ruledeck.limits import deep_recursion

Item = TypeVar("Item")
Result = TypeVar("Result")

_GAMES_KEPT = 4


class StopFlag(Protocol):
    """Set to ask running tasks to return. In a process pool it is shared memory."""

    value: bool


class _Local(threading.local):
    """Dask runs tasks on several threads, which cannot share a game that compiles lazily."""

    def __init__(self) -> None:
        self.games: dict[bytes, Game] = {}
        self.flag: StopFlag | None = None


_local = _Local()


def stopping() -> bool:
    """Whether the running task should return at once, with what it has."""
    return _local.flag is not None and _local.flag.value


def run_locally(
    flag: StopFlag, task: Callable[[Game, Item], Result], game: Game, item: Item
) -> Result:
    """Runs a task in the caller's own process."""
    before = _local.flag
    _local.flag = flag
    try:
        with deep_recursion():
            return task(game, item)
    finally:
        _local.flag = before


def run_remotely(recipe: bytes, task: Callable[[Game, Item], Result], item: Item) -> Result:
    """Runs a task in a worker. Compiled rules do not pickle, so it is sent their text."""
    games = _local.games
    if recipe not in games:
        if len(games) == _GAMES_KEPT:
            del games[next(iter(games))]
        games[recipe] = pickle.loads(recipe).load()
    with deep_recursion():
        return task(games[recipe], item)


def init_worker(flag: StopFlag, inherited: dict[bytes, Game]) -> None:
    """Starts a pool's process. It leaves Ctrl-C to its parent, and does not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _local.flag = flag
    _local.games.update(inherited)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
