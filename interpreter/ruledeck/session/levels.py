"""Levels of opponent. Each is the search bot, with less or more search and some slips."""

from __future__ import annotations

from contextlib import suppress
from random import Random

from attrs import frozen

from ruledeck import bots
from ruledeck.engine import Hints, Inspector, Move, State
from ruledeck.errors import RuleError, UsageError

_MOST_TRIED = 20  # moves, in looking for a harmless one


@frozen
class Level:
    """`slips` is the share of its moves made without thought.

    A level that `is_gentle` leaves each person alone until they have had a turn.
    """

    budget: int
    slips: float = 0
    is_gentle: bool = False


LEVELS = {
    "easy": Level(bots.DEFAULT_BUDGET // 4, slips=0.3, is_gentle=True),
    "medium": Level(bots.DEFAULT_BUDGET // 2, slips=0.1, is_gentle=True),
    "hard": Level(bots.DEFAULT_BUDGET * 2),
}


def choose(level: Level, state: State, seed: int, newcomers: tuple[int, ...]) -> Move:
    """`newcomers` are the people who have yet to move."""
    random = Random(f"level {seed}")
    moves = state.moves()
    if len(moves) == 1:
        return moves[0]
    # Moves are weighed and tried in an imagined deal, so that the bot sees no secret.
    try:
        imagined = Inspector(state).sampler(state.player, seed)()
    except UsageError:  # no deal could be imagined
        return random.choice(moves)
    likely = _likeliest_first(imagined, random)
    if random.random() >= level.slips:
        likely.insert(0, moves.index(bots.make_bot("mcts", seed, level.budget).choose(state)))
    spared = newcomers if level.is_gentle else ()
    harmless = (index for index in likely[:_MOST_TRIED] if not _harms(imagined, index, spared))
    return moves[next(harmless, likely[0])]


def _likeliest_first(state: State, random: Random) -> list[int]:
    """The moves' positions, drawn without replacement by the game's `interest` in each."""
    indexes = range(state.move_count)
    weights = [1] * state.move_count
    with suppress(RuleError):
        weights = Hints(state.game).interests(state, indexes)
    return sorted(indexes, key=lambda index: random.expovariate(max(weights[index], 1)))


def _harms(state: State, index: int, seats: tuple[int, ...]) -> bool:
    """Whether the move ends the game, or lowers the `standing` of one of these seats."""
    if not seats:
        return False
    hints = Hints(state.game)
    after = state.clone()
    try:
        after.apply_index(index)
        old, new = hints.standings(state), hints.standings(after)
    except RuleError:
        return False
    return after.over or any(new[seat] < old[seat] for seat in seats)
