"""The player counts and options that a run tries, and the compiled games kept for them."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Hashable
from contextlib import suppress
from random import Random
from weakref import WeakKeyDictionary

from attrs import frozen

from ruledeck.engine import (
    Game,
    Harness,
    Inspector,
    Outcome,
)
from ruledeck.errors import RuleError, SetupError
from ruledeck.fuzz.common.recorder import SearchRecorder
from ruledeck.fuzz.focus.dependencies import focus_of
from ruledeck.fuzz.focus.distances import probes_of
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.testing.coverage import Points

SEED_BITS = 20  # a short seed reads well in a test

_GAMES_KEPT = 6
_REDRAWS = 20
_FEW_OPTIONS = (1, 2, 3, 5)  # how many to change at once
_SAMPLE_NUMBERS = (1, 10)  # for an option that takes any number and whose default is not one


@frozen
class Setup:
    """`options` are those that the fuzzer changed, on top of any that the user set."""

    players: int
    options: tuple[tuple[str, str], ...] = ()

    def of(self, game: Game) -> Game:
        return game.configured(self.players, dict(self.options))


def refusal(game: Game, setup: Setup) -> SetupError | None:
    try:
        with suppress(RuleError):  # a fault in the rules, which playing will report
            setup.of(game.configured(optimize=False)).prepare()
    except SetupError as error:
        return error
    return None


def player_counts(game: Game, vary: bool) -> list[int]:
    """Those that the rules accept. Raises SetupError if there is none."""
    counts = range(game.rules.least, game.rules.most + 1) if vary else [game.players]
    refusals = {count: refusal(game, Setup(count)) for count in counts}
    accepted = [count for count in counts if refusals[count] is None]
    if not accepted and (error := refusals[counts[0]]):
        raise error
    return accepted


def alternatives(game: Game, players: int) -> dict[str, list[str]]:
    """Other values for each option that the user did not set. Deck lists and texts have none."""
    inspector = Inspector.of_setup(game.configured(players, optimize=False))
    found = {}
    for name, option in game.rules.options.items():
        default = inspector.option(option)
        default = default.name if isinstance(default, t.Member) else default
        others = [value for value in _values(option, default) if value != default]
        if others and name not in game.options:
            words = (str(v).lower() if isinstance(v, bool) else str(v) for v in others)
            found[name] = list(dict.fromkeys(words))
    return found


def _values(option: model.Option, default: object) -> list[object]:
    if option.listed and not option.any_number:
        return [*option.listed]
    if isinstance(option.type, t.EnumType):
        return [*option.type.members]
    if type(default) is bool:
        return [False, True]
    if type(default) is int:
        near = (default - 1, default + 1, default // 2, default * 2)
        return [*option.listed, *(number for number in near if number > 0 or default < 0)]
    return [*option.listed, *(_SAMPLE_NUMBERS if option.any_number else ())]


def varied(game: Game, players: int, choices: dict[str, list[str]], random: Random) -> Setup:
    """A set-up that the rules accept. Mostly a few options change, and now and then many."""
    for _ in range(_REDRAWS):
        count = min(len(choices), random.choice((*_FEW_OPTIONS, len(choices) // 2 + 1)))
        names = sorted(random.sample(list(choices), count))
        setup = Setup(players, tuple((name, random.choice(choices[name])) for name in names))
        if refusal(game, setup) is None:
            return setup
    return Setup(players)


class Target:
    """The game under coverage, compiled for each set-up. A worker keeps it for a whole run."""

    def __init__(self, game: Game, run_id: str) -> None:
        self.run_id = run_id
        self.rules = game.rules
        self.points = Points.scored(game.rules)
        self.focus = focus_of(game)
        self.probes = probes_of(game.rules, self.focus)
        self.recorder = SearchRecorder(game.rules, self.points, self.probes)
        self.recorder.cuts_retries = True
        self.loops: set[str] = set()  # the causes that have outlasted the whole step budget here
        self._openings: dict[Setup, tuple[Outcome, ...]] = {}
        self._base = game.configured(tracer=self.recorder)
        self._games: OrderedDict[Hashable, Game] = OrderedDict()

    def game(self, setup: Setup) -> Game:
        """Raises RuleError if the table cannot even be set.

        While loops are being cut it is another copy, which never compiles its statements.
        """
        games, recorder = self._games, self.recorder
        key = setup, recorder.cuts_loops
        if key not in games:
            game = setup.of(self._base)
            recorder.reset()
            game.prepare()  # starting values are evaluated only here
            recorder.ever.update(recorder.fresh)
            games[key] = game
            if len(games) > _GAMES_KEPT:
                games.popitem(last=False)
        games.move_to_end(key)
        return games[key]

    def opening(self, setup: Setup) -> tuple[Outcome, ...]:
        """A sample of the chance that is drawn before the first move."""
        if setup not in self._openings:
            harness = Harness(self.game(setup).lay_table(0))
            drawn = harness.record_chance()
            with suppress(RuleError):  # which playing will report
                harness.begin()
            if len(self._openings) > _GAMES_KEPT:
                self._openings.clear()
            self._openings[setup] = tuple(drawn)
        return self._openings[setup]


_targets: WeakKeyDictionary[Game, Target] = WeakKeyDictionary()


def target_for(game: Game, run_id: str) -> Target:
    target = _targets.get(game)
    if target is None or target.run_id != run_id:
        target = _targets[game] = Target(game, run_id)
    return target
