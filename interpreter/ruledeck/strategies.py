"""Hypothesis strategies for set-ups, positions and whole games, to state properties in pytest.

Hypothesis draws the set-up, the seeds and the length, and shrinks those. The moves come from the
fuzzer's own players, since drawing each one would be many times slower and cut long games short.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import lru_cache
from random import Random
from typing import Protocol

from attrs import frozen
from hypothesis import assume, note
from hypothesis import strategies as st

from ruledeck.engine import (
    Game,
    Harness,
    Inspector,
    State,
    load,
)
from ruledeck.errors import InternalError, RuleError, UsageError
from ruledeck.fuzz.common.setups import Setup, alternatives, player_counts, refusal
from ruledeck.fuzz.search.policy import PolicyMix
from ruledeck.limits import MAX_MOVES
from ruledeck.source import did_you_mean

__all__ = ["Playthrough", "games", "positions", "setups"]

# A loaded game, its path or bundled name, or what `setups` gives.
Source = Game | str | st.SearchStrategy[Game]

_SEEDS = st.integers(0, 2**32 - 1)
_MOST_CHANGED = 4  # options in one set-up
_POSITION_MOVES = 200  # by default, how far into a game a position may be
_GAMES_KEPT = 8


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
        settings = "".join(f", {name} = {value}" for name, value in game.options.items())
        moves = "; ".join(f"{game.seats[s]}: {text}" for s, text in self.final.transcript().moves)
        setup = f"{game.title}, {game.players} players{settings}, seed {self.seed}"
        return f"<{setup}: {moves or 'no moves'}>"


def setups(
    game: Game | str, *, players: bool = True, options: bool | Collection[str] = True
) -> st.SearchStrategy[Game]:
    """The game with other player counts and options, of those that its rules accept.

    `options` may name the ones to vary. It shrinks to the fewest players and the default options.
    """
    base = _loaded(game)
    counts = player_counts(base, players)
    choices = alternatives(base, counts[0])
    if not isinstance(options, bool):
        names = [options] if isinstance(options, str) else list(options)
        for name in (name for name in names if name not in choices):
            hint = did_you_mean(name, choices) or f"those are {', '.join(choices) or 'none'}"
            raise UsageError(f"`{name}` is not an option that can be varied; {hint}")
        choices = {name: choices[name] for name in names}
    settings = [(name, value) for name in (choices if options else ()) for value in choices[name]]
    changes: st.SearchStrategy[list[tuple[str, str]]] = st.just([])
    if settings:
        changes = st.lists(
            st.sampled_from(settings), max_size=_MOST_CHANGED, unique_by=lambda pair: pair[0]
        )

    @lru_cache(maxsize=_GAMES_KEPT)
    def configured(setup: Setup) -> Game:
        # Changed options seldom come up twice, so they get the evaluator that starts sooner.
        return setup.of(base.configured(optimize=base.optimize and not setup.options))

    drawn = st.builds(Setup, st.sampled_from(counts), changes.map(lambda c: tuple(sorted(c))))
    return drawn.filter(lambda setup: refusal(base, setup) is None).map(configured)


def games(
    game: Source, *, max_moves: int = MAX_MOVES, log: bool = False
) -> st.SearchStrategy[Playthrough]:
    """Whole games, with the invariants checked. A rule that fails raises its RuleError."""
    _check_length(max_moves)
    return st.builds(_played, _games_of(game), _SEEDS, _SEEDS, st.just(max_moves), st.just(log))


def positions(
    game: Source, *, max_moves: int = _POSITION_MOVES, log: bool = False
) -> st.SearchStrategy[State]:
    """Games in progress, with a player to move. A failure shrinks to an early one."""
    _check_length(max_moves)
    sources = _games_of(game)

    @st.composite
    def position(draw: st.DrawFn) -> State:
        length = draw(st.integers(0, max_moves))
        played = _played(draw(sources), draw(_SEEDS), draw(_SEEDS), length, log)
        if played.final.over:  # so that short games are not all drawn at their last move
            assume(played.indexes)
            indexes = played.indexes[: length % len(played.indexes)]
            state = played.game.start(played.seed, log=log, invariants=True)
            Harness(state).replay(indexes)
            played = Playthrough(played.game, played.seed, indexes, state)
        note(played)
        return played.final.clone()

    return position()


def _check_length(max_moves: object) -> None:
    if type(max_moves) is not int or max_moves < 0:
        raise UsageError(f"`max_moves` is a whole number, not {max_moves!r}")


def _loaded(game: Game | str) -> Game:
    return game if isinstance(game, Game) else load(game)


def _games_of(game: Source) -> st.SearchStrategy[Game]:
    return game if isinstance(game, st.SearchStrategy) else st.just(_loaded(game))


def _played(game: Game, seed: int, style: int, most: int, log: bool) -> Playthrough:
    state = game.start(seed, log=log, invariants=True)
    indexes: list[int] = []
    choose = PolicyMix(game.rules, Random(style), {}).chooser(Inspector(state), is_whole=True)
    try:
        while state.move_count and len(indexes) < most:
            indexes.append(choose())
            state.apply_index(indexes[-1])
    except (RuleError, InternalError):
        note(Playthrough(game, seed, tuple(indexes), state))
        raise
    return Playthrough(game, seed, tuple(indexes), state)
