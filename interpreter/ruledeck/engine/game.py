"""A game ready to start: checked rules, with a player count and options."""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterable, Mapping
from functools import cached_property

from attrs import frozen

from ruledeck.check import Checked, check_files, check_sources, game_file
from ruledeck.engine.chance import Outcome, Script
from ruledeck.engine.program import Program
from ruledeck.engine.state import State
from ruledeck.engine.tracing import Tracer
from ruledeck.errors import UsageError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir

File = str | os.PathLike[str]


def named(file: File) -> File:
    if not isinstance(file, str | os.PathLike):
        raise UsageError(f"{file!r} is not the name of a file; give one text or path")
    return file


@frozen
class Recipe:
    """A game as plain text, for another process or a saved file."""

    sources: model.Sources
    players: int
    options: dict[str, str]

    def load(self) -> Game:
        return Game(check_sources(self.sources), self.players, self.options)


class Game:
    """`options` holds those that were set from outside the rules, as a `set` line would write them.

    `fused=False` runs the plain tree walk, which starts sooner and plays slower.
    """

    def __init__(
        self,
        checked: Checked,
        players: int | None = None,
        options: Mapping[str, object] | None = None,
        *,
        fused: bool = True,
        tracer: Tracer | None = None,
    ) -> None:
        self.checked, self.fused, self.tracer = checked, fused, tracer
        self.rules = rules = checked.rules
        self.title = rules.title + "".join(f" + {variant}" for variant in rules.variants)
        self.players = rules.least if players is None else players
        if type(self.players) is not int or not rules.least <= self.players <= rules.most:
            counts = f"{rules.least} to {rules.most}" if rules.least < rules.most else rules.least
            raise UsageError(f"{rules.title} is for {counts} players, not {players!r}")
        self.seats = rules.seats(self.players)
        if not isinstance(options, Mapping | None):
            raise UsageError('`options` gives a value for each name, as in {"hand_size": 7}')
        self.options: dict[str, str] = {}
        self.settings: dict[str, ir.Expr] = {}
        for given, value in (options or {}).items():
            name, self.options[name], self.settings[name] = checked.setting(given, value)

    @cached_property
    def program(self) -> Program:
        """Raises SetupError if the rules refuse these options."""
        return Program(self.rules, self.settings, self.seats, self.fused, self.tracer)

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.rules.sources, self.players, self.options)

    def configured(
        self,
        players: int | None = None,
        options: Mapping[str, object] | None = None,
        *,
        fused: bool | None = None,
        tracer: Tracer | None = None,
    ) -> Game:
        """The same rules with another player count or further options, not checked again."""
        return Game(
            self.checked,
            players or self.players,
            {**self.options, **(options or {})},
            fused=self.fused if fused is None else fused,
            tracer=tracer or self.tracer,
        )

    def for_test(self, test: model.Test, fused: bool = False) -> Game:
        """The same rules with a test's seats and options."""
        configured = self.configured(len(test.seats), fused=fused)
        configured.seats = test.seats
        configured.settings |= test.options
        configured.options |= {name: expr.span.text for name, expr in test.options.items()}
        return configured

    def start(
        self,
        seed: int | None = None,
        *,
        log: bool = False,
        invariants: bool = False,
        chance: Iterable[Outcome] | None = None,
    ) -> State:
        """Plays up to the first choice. `chance` fixes the first draws, as in a transcript."""
        if seed is None:
            seed = secrets.randbelow(1_000_000_000)
        elif type(seed) is not int or seed.bit_length() > 256:
            raise UsageError("a seed is a whole number of at most 77 digits")
        script = None if chance is None else Script().followed_by(chance)
        state = State(self, seed, script, log, invariants)
        state.begin()
        return state


def load(
    game: File,
    *variants: File,
    players: int | None = None,
    options: Mapping[str, object] | None = None,
) -> Game:
    """Checks a game, by path or bundled name, with these variants applied in order."""
    checked = check_files([game_file(named(file)) for file in (game, *variants)])
    loaded = Game(checked, players, options)
    loaded.program  # noqa: B018 - a refused set-up is reported now, not at the first `start`
    return loaded
