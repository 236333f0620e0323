"""Plays the games of an experiment, in which one seat, a different one each game, is restricted."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from random import Random

from attrs import frozen

from ruledeck.engine import Game, State
from ruledeck.stats import playing
from ruledeck.stats.balance.draws import Dealer, Luck
from ruledeck.stats.balance.restrictions import Restricted
from ruledeck.stats.measures import Meter
from ruledeck.stats.playing import BotGame, Chooser, Interrupted, Lineup, Played
from ruledeck.stats.tally import UseKey


@frozen
class Experiment:
    """In each game, each of the `bannable` is banned with this `chance`.

    Or else one of the `forcible`, or none, is forced.
    """

    lineup: Lineup
    seed: int
    bannable: tuple[UseKey, ...] = ()
    chance: float = 0.0
    forcible: tuple[UseKey, ...] = ()


@frozen
class Trial:
    game: Played
    has_won: bool  # the restricted seat
    restricted: frozenset[UseKey]
    offered: frozenset[UseKey]
    wanted: frozenset[UseKey]
    luck: Luck


_meter = lru_cache(maxsize=2)(Meter)


def play(game: Game, batch: tuple[Experiment, range]) -> list[Trial]:
    experiment, numbers = batch
    trials = []
    with suppress(Interrupted):
        for number in numbers:
            trials.append(_trial(game, experiment, number))
    return trials


def _trial(game: Game, experiment: Experiment, number: int) -> Trial:
    lineup, seed = experiment.lineup, playing.game_seed(experiment.seed, number)
    random = Random(seed)
    seat = number % game.players
    banned = {key for key in experiment.bannable if random.random() < experiment.chance}
    forced = random.choice([None, *experiment.forcible]) if experiment.forcible else None

    current = BotGame(game.lay_table(seed), seed, _meter(game))
    dealer = Dealer(seed, current.inspector)
    current.begin(dealer)
    choosers: list[Chooser] = [bot.choose_index for bot in lineup.bots(game, number, seed)]
    policy = None if lineup.kinds(game.players, number)[seat] == "random" else lineup.policy
    own = Restricted(
        choosers[seat], policy, current.inspector, dealer.dealt, random, banned, forced
    )
    choosers[seat] = own

    def choose(state: State) -> int:
        dealer.look()
        return choosers[state.player](state)

    current.play_on([choose] * game.players, lineup.max_moves)
    dealer.look()
    played = current.played(number)
    restricted = frozenset([forced] if forced else banned)
    return Trial(
        played, seat in played.winners, restricted, frozenset(own.offered), frozenset(own.wanted),
        dealer.luck,
    )  # fmt: skip
