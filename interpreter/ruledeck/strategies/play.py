"""Strategies for positions and whole games. Hypothesis draws each move, and so can shrink them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from typing import Protocol

from attrs import frozen
from hypothesis import assume, note
from hypothesis import strategies as st

from ruledeck.engine import Game, Inspector, State
from ruledeck.errors import InternalError, RuleError, UsageError
from ruledeck.limits import MAX_MOVES
from ruledeck.source.files import File
from ruledeck.strategies.moves import KEY_COUNT, KEYS, SEEDS, drawn_keys, pick
from ruledeck.strategies.tables import loaded

# A loaded game, its path or bundled name, or what `setups` gives.
Source = Game | File | st.SearchStrategy[Game]

_POSITION_MOVES = 200  # by default, how far into a game a position may be
_POSITION_LENGTHS = (8, 32, 128)  # as for `drawn_keys`
# Hypothesis bounds the size of an example, so later moves follow from the game's seed.
_DRAWN_MOVES = 300


class _Printer(Protocol):
    def text(self, text: str, /) -> None: ...


@frozen(repr=False)
class Playthrough:
    """One game from its start. `final` is over, unless the game reached `max_moves`."""

    game: Game
    seed: int
    indexes: tuple[int, ...]
    final: State

    @property
    def moves(self) -> list[str]:
        return [text for _, text in self.final.transcript().moves]

    def states(self) -> Iterator[State]:
        """Each position in turn, the first and last included. Each is a copy of its own."""
        state = self.game.start(self.seed, log=Inspector(self.final).is_logging)
        for index in self.indexes:
            yield state.clone()
            state.apply_index(index)
        yield state

    def _repr_pretty_(self, printer: _Printer, _cycle: bool) -> None:
        printer.text(repr(self))  # Hypothesis would otherwise list the fields

    def __repr__(self) -> str:
        game = self.game
        moves = "; ".join(f"{game.seats[s]}: {text}" for s, text in self.final.transcript().moves)
        settings = "".join(f", {name} = {value}" for name, value in game.options.items())
        setup = f"{game.title}, {game.players} players{settings}, seed {self.seed}"
        return f"<{setup}: {moves or 'no moves'}>"


def games(
    game: Source, *, max_moves: int = MAX_MOVES, log: bool = False
) -> st.SearchStrategy[Playthrough]:
    """Whole games, with the invariants checked. A rule that fails raises its RuleError."""
    starts = _starts(game, max_moves, log)

    @st.composite
    def whole_game(draw: st.DrawFn) -> Playthrough:
        state, seed = draw(starts)
        keys = _game_keys(draw, seed)
        with _noting_failure(state, seed):
            while state.move_count and state.moves_made < max_moves:
                state.apply_index(pick(state, next(keys)))
        return _playthrough(state, seed)

    return whole_game()


def _game_keys(draw: st.DrawFn, seed: int) -> Iterator[int]:
    drawn = []
    for _ in range(_DRAWN_MOVES):
        drawn.append(draw(KEYS))
        yield drawn[-1]
    # Hypothesis begins with zeros. If those stall a short game, no shrinking could shorten it.
    assume(any(drawn[_DRAWN_MOVES // 2 :]))
    later = Random(seed)
    while True:
        yield later.randrange(KEY_COUNT)


def positions(
    game: Source, *, max_moves: int = _POSITION_MOVES, log: bool = False
) -> st.SearchStrategy[State]:
    """Games in progress, with a player to move. A failure shrinks to the moves that matter."""
    starts = _starts(game, max_moves, log)

    @st.composite
    def position(draw: st.DrawFn) -> State:
        state, seed = draw(starts)
        assume(state.move_count)
        for key in drawn_keys(draw, _POSITION_LENGTHS, max_moves):
            after = state.clone()
            with _noting_failure(after, seed):
                after.apply_index(pick(state, key))
            if not after.move_count:
                break
            state = after
        note(_playthrough(state, seed))
        return state.clone()

    return position()


def _starts(game: Source, max_moves: object, log: bool) -> st.SearchStrategy[tuple[State, int]]:
    """New games, each with its seed. Wrong arguments are refused now, and not at the first draw."""
    if type(max_moves) is not int or max_moves < 0:
        raise UsageError(f"`max_moves` is a whole number, not {max_moves!r}")
    sources = game if isinstance(game, st.SearchStrategy) else st.just(loaded(game))

    @st.composite
    def start(draw: st.DrawFn) -> tuple[State, int]:
        chosen, seed = draw(sources), draw(SEEDS)
        return chosen.start(seed, log=log, invariants=True), seed

    return start()


def _playthrough(state: State, seed: int) -> Playthrough:
    return Playthrough(state.game, seed, tuple(Inspector(state).past_answers()), state)


@contextmanager
def _noting_failure(state: State, seed: int) -> Iterator[None]:
    """Hypothesis prints no example that failed while it was being drawn."""
    try:
        yield
    except (RuleError, InternalError):
        note(_playthrough(state, seed))
        raise
