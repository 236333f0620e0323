"""A game ready to start: checked rules, with a player count and options."""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from importlib.util import find_spec

from attrs import frozen

from ruledeck.check import Checked, check_files, check_sources, game_file
from ruledeck.engine.compile.build import build_program
from ruledeck.engine.observe.observer import Observer, by_seat
from ruledeck.engine.observe.scripts import Scripts
from ruledeck.engine.observe.viewpoint import Traits, listed
from ruledeck.engine.records import saves
from ruledeck.engine.records.steps import Origin, Record
from ruledeck.engine.runtime.chance import Outcome, Script
from ruledeck.engine.runtime.evaluation import Tracer
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.state import State
from ruledeck.errors import UsageError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.source.files import File, named

TREE_WALK = "RULEDECK_TREE_WALK"  # the environment variable that turns the optimiser off
_RANDOM_SEEDS = 1_000_000_000  # short enough to read out


@frozen
class Recipe:
    """A game as plain text, for another process. `test` is the number of the test that seats it."""

    sources: model.Sources
    players: int
    options: dict[str, str]
    test: int | None = None
    optimize: bool = True

    def load(self) -> Game:
        sources = self.sources
        checked = _checked(sources.roots, tuple(sources.texts.items()), sources.semantics)
        game = Game(checked, self.players, self.options, optimize=self.optimize)
        if self.test is None:
            return game
        return game.for_test(checked.rules.tests[self.test], self.optimize)


@lru_cache(maxsize=2)
def _checked(roots: tuple[str, ...], texts: tuple[tuple[str, str], ...], semantics: int) -> Checked:
    return check_sources(model.Sources(roots, dict(texts), semantics))


class Game:
    """`options` holds those that were set from outside the rules, as a `set` line would write them.

    `optimize=False` runs the plain tree walk, which starts sooner and plays slower. So does every
    game while `RULEDECK_TREE_WALK` is set.
    """

    def __init__(
        self,
        checked: Checked,
        players: int | None = None,
        options: Mapping[str, object] | None = None,
        *,
        optimize: bool = True,
        tracer: Tracer | None = None,
    ) -> None:
        self.checked = checked
        self.optimize = optimize and os.environ.get(TREE_WALK, "0") in ("", "0")
        self.tracer = tracer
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
        self._for_test: Recipe | None = None

    @cached_property
    def _program(self) -> Program:
        optimizer = _optimize if self.optimize else None
        return build_program(self.rules, self.settings, self.seats, self.tracer, optimizer)

    @cached_property
    def _observers(self) -> Mapping[int, Observer[Traits]]:
        return by_seat(self._program, listed)

    @cached_property
    def _scripts(self) -> list[Scripts]:
        return [Scripts(self._program, seat) for seat in range(self.players)]

    @property
    def is_cooperative(self) -> bool:
        """Whether the players win or lose together, as a lone player does."""
        return self._program.is_cooperative

    def prepare(self) -> Game:
        """Lays the table now, and not at the first `start`. Raises SetupError if it is refused."""
        _ = self._program
        return self

    @property
    def recipe(self) -> Recipe:
        plain = Recipe(self.rules.sources, self.players, self.options, None, self.optimize)
        return self._for_test or plain

    def configured(
        self,
        players: int | None = None,
        options: Mapping[str, object] | None = None,
        *,
        optimize: bool | None = None,
        tracer: Tracer | None = None,
    ) -> Game:
        """The same rules with another player count or further options, not checked again."""
        return Game(
            self.checked,
            players or self.players,
            {**self.options, **(options or {})},
            optimize=self.optimize if optimize is None else optimize,
            tracer=tracer or self.tracer,
        )

    def for_test(self, test: model.Test, optimize: bool = False) -> Game:
        """The same rules with a test's seats and options."""
        game = self.configured(len(test.seats), optimize=optimize)
        number = self.rules.tests.index(test)
        game._for_test = Recipe(self.rules.sources, game.players, self.options, number, optimize)
        game.seats = test.seats
        game.settings |= test.options
        game.options |= {name: expr.span.text for name, expr in test.options.items()}
        return game

    def start(
        self,
        seed: int | None = None,
        *,
        log: bool = False,
        invariants: bool = False,
        chance: Iterable[Outcome] | None = None,
    ) -> State:
        """Plays up to the first choice. `chance` fixes the first draws, as in a transcript."""
        script = None if chance is None else Script().followed_by(chance)
        state = self.lay_table(checked_seed(seed), script, log, invariants)
        state._machine.begin()
        return state

    def lay_table(
        self, seed: int, script: Script | None = None, log: bool = False, invariants: bool = False
    ) -> State:
        """The table as it is declared, with nothing under way until `Harness.begin`."""
        machine = self._program.new_machine(seed)
        machine.script = script
        machine.events = () if log else None
        machine.checks_invariants = invariants
        return State(self, machine, Origin(seed, script))

    def saved(self, record: Record, host: saves.Host | None = None) -> saves.SavedGame:
        return saves.SavedGame(
            format=saves.FORMAT,
            version=saves.VERSION,
            semantics=int(self.rules.sources.semantics),
            title=self.title,
            players=self.players,
            options=self.options,
            seed=record.seed,
            test=record.test,
            invariants=record.invariants,
            host=host or saves.Host(),
            steps=record.steps,
            failed=record.failed,
            roots=self.rules.sources.roots,
            files=self.rules.sources.texts,
        )

    def __reduce__(self) -> tuple[object, ...]:
        """A tracer is left behind."""
        return Recipe.load, (self.recipe,)


def _optimize(program: Program) -> None:
    """The engine is whole without the optimiser, so that folder may be missing."""
    if find_spec("ruledeck.engine.optimize"):
        from ruledeck.engine.optimize import install

        install(program)


def checked_seed(seed: int | None) -> int:
    """With None, a random one."""
    if seed is None:
        return secrets.randbelow(_RANDOM_SEEDS)
    if type(seed) is not int or seed.bit_length() > saves.SEED_BITS:
        raise UsageError("a seed is a whole number of at most 77 digits")
    return seed


def load(
    game: File,
    *variants: File,
    players: int | None = None,
    options: Mapping[str, object] | None = None,
) -> Game:
    """Checks a game, by path or bundled name, with these variants applied in order."""
    checked = check_files([game_file(named(file)) for file in (game, *variants)])
    return Game(checked, players, options).prepare()
