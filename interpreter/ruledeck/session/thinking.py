"""A bot's turn as a job of its own, which can be done away from the session that it came from."""

from __future__ import annotations

import time

from attrs import frozen

from ruledeck import bots
from ruledeck.engine import Harness, Move, State
from ruledeck.errors import RuleError
from ruledeck.session import levels

_SEED_STRIDE = 1_000_003  # keeps the bots' seeds in one game apart from those in the next


@frozen
class Decision:
    """The text of the move chosen at that `version` of a session, or the failure met on the way.

    `reason` is a clause to follow "because", and is given only for a hint.
    """

    version: int
    move: str | RuleError
    seconds: float
    reason: str = ""


@frozen
class BotTurn:
    """`state` is a copy that nothing else uses. `newcomers` are the people yet to move."""

    version: int
    state: State
    kind: str
    game_seed: int
    budget: int | None
    newcomers: tuple[int, ...] = ()
    is_hint: bool = False

    def think(self) -> Decision:
        """The move depends only on the seed and the position, so a resumed game plays on alike."""
        started = time.monotonic()
        seed = self.game_seed * _SEED_STRIDE + self.state.moves_made
        move: str | RuleError
        reason = ""
        try:
            chosen, reason = self._choose(seed)
            move = str(chosen)
        except RuleError as error:
            move = error
        return Decision(self.version, move, time.monotonic() - started, reason)

    def _choose(self, seed: int) -> tuple[Move, str]:
        state = self.state
        # A game's own bot comes before a level of the same name.
        if self.kind not in bots.kinds_for(state.game):
            return levels.choose(levels.LEVELS[self.kind], state, seed, self.newcomers), ""
        bot = bots.make_bot(self.kind, seed, self.budget, game=state.game)
        return bot.suggest(state) if self.is_hint else (bot.choose(state), "")


def copy_for_bot(state: State) -> State:
    """Search has no use for the log or the invariants, which would slow it."""
    copy = state.clone()
    harness = Harness(copy)
    harness.set_log(False)
    harness.set_invariants(False)
    return copy
