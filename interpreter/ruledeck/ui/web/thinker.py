"""Runs bots' searches in other processes, so that the server goes on answering meanwhile."""

from __future__ import annotations

import asyncio
from concurrent.futures import BrokenExecutor

from ruledeck.engine import Game
from ruledeck.errors import UsageError
from ruledeck.session import BotTurn, Decision
from ruledeck.workers import Background

_PROCESSES = 2  # so that a search which an undo has made pointless does not hold up the next
_ATTEMPTS = 2


class Thinker:
    def __init__(self) -> None:
        self._background = Background(_PROCESSES)

    def prepare(self, game: Game) -> None:
        """Has a process load the game now, so that the first search does not wait for that."""
        self._background.submit(_load, game)

    async def think(self, turn: BotTurn) -> Decision:
        for _ in range(_ATTEMPTS):
            try:
                return await asyncio.wrap_future(self._background.submit(BotTurn.think, turn))
            except BrokenExecutor:
                self._background.close()
        raise UsageError("the bot's process keeps dying; is the machine short of memory?")

    def close(self) -> None:
        self._background.close()


def _load(game: Game) -> None:
    game.prepare()
