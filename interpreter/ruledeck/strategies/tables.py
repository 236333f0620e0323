"""Draws the table that a game is played at: its house rules, its player count and its options."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple, TypedDict, TypeVar

from hypothesis import assume
from hypothesis import strategies as st

from ruledeck.check import check_files, game_file
from ruledeck.engine import Game, load
from ruledeck.errors import CheckError, UsageError
from ruledeck.fuzz.common.setups import Setup, alternatives, player_counts, refusal
from ruledeck.source import did_you_mean
from ruledeck.source.files import File

Item = TypeVar("Item")

_MOST_CHANGED = 4  # options in one set-up
_MOST_STACKED = 3  # house rules in one set-up
_GAMES_KEPT = 8
_STACKS_KEPT = 32


class Table(TypedDict):
    """One set-up, as plain data that a failing example can print."""

    house_rules: list[str]
    players: int
    options: dict[str, str]


class _Stack(NamedTuple):
    """The game under some house rules, and what can be varied in it."""

    game: Game
    counts: list[int]
    settings: list[tuple[str, str]]


def setups(
    game: Game | File,
    *,
    players: bool = True,
    options: bool | Collection[str] = True,
    house_rules: Iterable[File] = (),
) -> st.SearchStrategy[Game]:
    """The game with other player counts, options and house rules, of those that its rules accept.

    `options` may name the ones to vary. It shrinks to no house rules, the fewest players and the
    default options.
    """
    tables = Tables(game, players, options, house_rules)
    return tables.strategy.map(tables.game)


def loaded(game: Game | File) -> Game:
    return game if isinstance(game, Game) else load(game)


class Tables:
    """The set-ups of one game. It keeps the latest few checked and compiled."""

    def __init__(
        self,
        game: Game | File,
        players: bool,
        options: bool | Collection[str],
        house_rules: Iterable[File],
    ) -> None:
        self._base = loaded(game)
        self._varies_players = players
        self._options = [options] if isinstance(options, str) else options
        files = [house_rules] if isinstance(house_rules, str | os.PathLike) else house_rules
        self._house_rules = list(dict.fromkeys(map(game_file, files)))
        self._stack = lru_cache(_STACKS_KEPT)(self._new_stack)
        self._configured = lru_cache(_GAMES_KEPT)(self._new_game)
        self._check_option_names()

    @cached_property
    def strategy(self) -> st.SearchStrategy[Table]:
        @st.composite
        def table(draw: st.DrawFn) -> Table:
            files = draw(_some_of(self._house_rules, _MOST_STACKED))
            stack = self._stack(tuple(files))
            assume(stack)
            assert stack
            players = draw(st.sampled_from(stack.counts))
            changes = sorted(dict(draw(_some_of(stack.settings, _MOST_CHANGED))).items())
            assume(not changes or refusal(stack.game, Setup(players, tuple(changes))) is None)
            return Table(house_rules=files, players=players, options=dict(changes))

        return table()

    def game(self, table: Table) -> Game:
        setup = Setup(table["players"], tuple(table["options"].items()))
        return self._configured(tuple(table["house_rules"]), setup)

    def _new_game(self, files: tuple[str, ...], setup: Setup) -> Game:
        stack = self._stack(files)
        if stack is None:
            raise UsageError(f"these house rules cannot be played together: {', '.join(files)}")
        # Changed rules seldom come up twice, so they get the evaluator that starts sooner.
        is_plain = not (files or setup.options)
        return setup.of(stack.game.configured(optimize=self._base.optimize and is_plain))

    def _new_stack(self, files: tuple[str, ...]) -> _Stack | None:
        """None if the house rules clash. One that cannot be played even alone is an error."""
        try:
            game = self._under(files)
            counts = player_counts(game, self._varies_players)
        except (CheckError, UsageError):
            if len(files) <= 1:
                raise
            return None
        settings = [
            (name, value)
            for name, values in alternatives(game, counts[0]).items()
            for value in values
            if self._options is True or name in (self._options or ())
        ]
        return _Stack(game, counts, settings)

    def _under(self, files: tuple[str, ...]) -> Game:
        base = self._base
        if not files:
            return base
        checked = check_files([*base.rules.sources.roots, *files])
        return Game(checked, None if self._varies_players else base.players, base.options)

    def _check_option_names(self) -> None:
        plain = self._stack(())
        assert plain
        if isinstance(self._options, bool):
            return
        stacks = filter(None, [plain, *(self._stack((file,)) for file in self._house_rules)])
        known = [name for stack in stacks for name in alternatives(stack.game, stack.counts[0])]
        for name in (name for name in self._options if name not in known):
            listed = ", ".join(dict.fromkeys(known)) or "none"
            hint = did_you_mean(name, known) or f"those are {listed}"
            raise UsageError(f"`{name}` is not an option that can be varied; {hint}")


def _some_of(items: list[Item], most: int) -> st.SearchStrategy[list[Item]]:
    if not items:
        return st.builds(list)
    # With `unique`, deleting one item would change the next.
    return st.lists(st.sampled_from(items), max_size=most).map(
        lambda drawn: [*dict.fromkeys(drawn)]
    )
