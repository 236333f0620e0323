"""Plays a game with a variant and without it, on one seed, keeping the two together while it can.

Both get the same deal and dice. Where their moves on offer differ, the random picks are coupled:
each side's pick is still fair, and they agree as often as two fair picks can.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from random import Random

from attrs import frozen

from ruledeck.bots.advice import Advice
from ruledeck.check import check_sources
from ruledeck.engine import (
    Game,
    State,
)
from ruledeck.ir import model
from ruledeck.stats import playing
from ruledeck.stats.playing import BotGame, Chooser, Interrupted, Lineup, Played
from ruledeck.testing.coverage import EffectRecorder, Location, Points
from ruledeck.validation import comparable as comparable
from ruledeck.validation.amendments import Amendment, Evidence, amendments
from ruledeck.workers import stopping

_TABLE_CHECKS = 8  # moves between comparisons of the whole table, which costs as much as several
_MAX_EXTRA_MOVES = 30

Offers = tuple[list[Hashable], list[Hashable]]


@frozen
class Pair:
    """`diverged_at` is the move by which the two had diverged. A pair also `differs` if only the
    moves on offer did.

    `reached` and `applied` hold the positions of amendments.
    """

    base: Played
    variant: Played
    diverged_at: int | None
    differs: bool
    reached: frozenset[int]
    applied: frozenset[int]

    @property
    def changes_result(self) -> bool:
        base, variant = self.base, self.variant
        return (base.status, base.winners) != (variant.status, variant.winners)


def plain_game(variant: Game, options: Mapping[str, object] | None = None) -> Game:
    """The game under a variant, with none of its files and only these options."""
    sources = variant.rules.sources
    checked = variant.checked
    if len(sources.roots) > 1:
        checked = check_sources(model.Sources(sources.roots[:1], sources.texts))
    return Game(checked, None, options)


class Side:
    """One of the two games, watched for evidence of amendments."""

    def __init__(self, game: Game, wanted: set[Location]) -> None:
        self.recorder = EffectRecorder(Points.at(game.rules, wanted))
        self.game = game.configured(tracer=self.recorder).prepare()
        self.advice = Advice(self.game)
        self.in_setup = self.recorder.snapshot()

    def begin(self, seed: int, log: bool) -> BotGame:
        self.recorder.restore(self.in_setup)
        return BotGame(self.game, seed, log)

    def steered(self, random: Random, state: State) -> int:
        return random.choices(range(state.move_count), self.advice.weights(state))[0]


class Pairing:
    """What all the pairs at one player count share."""

    def __init__(self, base: Game, variant: Game) -> None:
        self.amendments: list[Amendment] = amendments(base, variant)
        evidence = [amendment.evidence for amendment in self.amendments]
        self.sides = (
            Side(base, {here for each in evidence for here in each.base_locations}),
            Side(variant, {here for each in evidence for here in each.locations}),
        )
        self.shared = comparable.shared_places(base, variant)

    def play(self, lineup: Lineup, seed: int, number: int, steered: bool) -> Pair:
        """`steered` picks follow the game's `interest`, to reach what fair picks seldom do."""
        paired = PairedGame(self, lineup, seed, number, steered)
        cards = paired.cards()
        diverged_at = paired.play_together(_TABLE_CHECKS)
        paired.finish()
        cards |= paired.cards()
        base, variant = (side.recorder for side in self.sides)

        def showing(base_locations: set[Location], locations: set[Location]) -> frozenset[int]:
            seen = Evidence(True, frozenset(locations), frozenset(base_locations), frozenset(cards))
            return frozenset(
                i for i, each in enumerate(self.amendments) if _matches(each.evidence, seen)
            )

        ends = zip(paired.games, paired.openers, strict=True)
        old, new = (game.played(number, opener) for game, opener in ends)
        return Pair(
            old,
            new,
            diverged_at,
            paired.offers_differed or diverged_at is not None,
            showing(base.reached, variant.reached),
            showing(base.applied, variant.applied),
        )


def _matches(evidence: Evidence, seen: Evidence) -> bool:
    return bool(
        evidence.always
        or evidence.locations & seen.locations
        or evidence.base_locations & seen.base_locations
        or evidence.cards & seen.cards
    )


class PairedGame:
    """One pair in progress. `games` and `states` hold the plain game, then the variant."""

    def __init__(
        self,
        pairing: Pairing,
        lineup: Lineup,
        seed: int,
        number: int,
        steered: bool,
        log: bool = False,
    ) -> None:
        self.pairing = pairing
        self.lineup = lineup
        self.steered = steered
        self.seed = seed = playing.game_seed(seed, number)
        self.games = [side.begin(seed, log) for side in pairing.sides]
        self.states = [game.state for game in self.games]
        self.is_logging = log
        self.names = [comparable.Names(game.inspector) for game in self.games]
        self.random = Random(f"pair {seed}")
        players = pairing.sides[0].game.players
        self.kinds = lineup.kinds(players, number)
        self.choosers: list[list[Chooser]] = []
        for side in pairing.sides:
            bots = lineup.bots(side.game, number, seed)
            own: list[Chooser] = [bot.choose_index for bot in bots]
            if steered:
                own = [partial(side.steered, Random(seed))] * players
            elif not lineup.is_random:
                own = [partial(side.recorder.unrecorded, bot.choose_index) for bot in bots]
            self.choosers.append(own)
        self.offers_differed = False
        self.openers: list[int | None] = [None, None]
        self.before_extras: State | None = None  # the variant, as its last extra question came
        # With the log on, each game before the last move that was picked in both.
        self.before_picks: list[State | None] = [None, None]
        self.picks: tuple[int, int] | None = None  # the moves about to be made, if they differ

    def cards(self) -> set[str]:
        return {piece.design.name for game in self.games for piece in game.inspector.pieces()}

    def play_together(self, table_checks: int) -> int | None:
        """Plays both in step. Gives the number of moves made if they diverge."""
        base, variant = self.games
        while True:
            made = base.state.moves_made
            offers = self._offers()
            self.before_extras = None
            if self._is_extra(offers):
                offers = self._answer_extras(offers)
            goes_on = all(offers) and max(made, variant.state.moves_made) < self.lineup.max_moves
            is_due = not goes_on or made % table_checks == 0 or self.before_extras
            if _status(base) != _status(variant) or (is_due and not self._tables_agree()):
                return made
            if not goes_on:
                return None
            if None in self.openers:
                self.openers = [game.opener() for game in self.games]
            if not self._step(*offers):
                return made
            if stopping():
                raise Interrupted

    def _offers(self) -> Offers:
        base, variant = self.games
        old, new = self.names
        return (
            [*map(old.__getitem__, base.inspector.answers)],
            [*map(new.__getitem__, variant.inspector.answers)],
        )

    def _is_extra(self, offers: Offers) -> bool:
        """Whether a variant's own rule asks something that the plain game does not."""
        base, variant = self.states
        old, new = offers
        if not new or (base.player == variant.player and not set(old).isdisjoint(new)):
            return False
        origins = variant.game.rules.origins
        calls = self.games[1].inspector.call_stack()
        return any(origins[call.rule.span.source.name] == "variant" for call in calls)

    def _answer_extras(self, offers: Offers) -> Offers:
        """Answers the extra questions. Turning down a mulligan, say, is no divergence."""
        variant = self.states[1]
        self.offers_differed = True
        self.before_extras = variant.clone()
        last = min(variant.moves_made + _MAX_EXTRA_MOVES, self.lineup.max_moves)
        while variant.moves_made < last and self._is_extra(offers):
            self.games[1].apply(self._pick(1))
            offers = self._offers()
        return offers

    def _pick(self, side: int) -> int:
        state = self.states[side]
        if self.steered or self.kinds[state.player] != "random":
            return self.choosers[side][state.player](state)
        return self.random.randrange(state.move_count)

    def _tables_agree(self) -> bool:
        old, new = (
            comparable.table(game.inspector, self.pairing.shared, names)
            for game, names in zip(self.games, self.names, strict=True)
        )
        return old == new

    def _step(self, old: list[Hashable], new: list[Hashable]) -> bool:
        """Makes the same move in both games, or else leaves their different moves in `picks`."""
        is_alike = old == new
        if not is_alike:
            old, new = comparable.distinct(old), comparable.distinct(new)
            self.offers_differed |= set(old) != set(new)
        if not self.steered and self.kinds[self.states[0].player] != "random":
            first, second = self._pick(0), self._pick(1)
        elif is_alike:
            first = second = self._pick(0)
        else:
            first, second = coupled(self._odds(0, old), self._odds(1, new), self.random)
        self.picks = first, second
        if self.is_logging:
            self.before_picks = [state.clone() for state in self.states]
        is_same = first == second if is_alike else old[first] == new[second]
        if is_same:
            self.make_picks()
        return is_same

    def _odds(self, side: int, names: Sequence[Hashable]) -> dict[Hashable, float]:
        advice = self.pairing.sides[side].advice
        weights = advice.weights(self.states[side]) if self.steered else [1.0] * len(names)
        total = sum(weights)
        return {name: weight / total for name, weight in zip(names, weights, strict=True)}

    def make_picks(self) -> None:
        for game, index in zip(self.games, self.picks or (), strict=False):
            game.apply(index)
        self.picks = None

    def finish(self) -> None:
        """Plays each out. They share their seeds, so they match while their offers do."""
        self.make_picks()
        for side, (game, choosers) in enumerate(zip(self.games, self.choosers, strict=True)):
            if self.openers[side] is None:
                self.openers[side] = game.play_to_opener(choosers, self.lineup.max_moves)
            game.play_on(choosers, self.lineup.max_moves)


def _status(game: BotGame) -> object:
    """Who is asked, or how the game ended."""
    if game.failure:
        return game.failure.message
    return game.state.result or game.state.player


def coupled(
    old: dict[Hashable, float], new: dict[Hashable, float], random: Random
) -> tuple[int, int]:
    """The position of one draw from each set of odds, the same move whenever it can be."""
    (first,) = random.choices(list(old), list(old.values()))
    second = first
    if random.random() * old[first] >= new.get(first, 0.0):
        surplus = [max(0.0, odds - old.get(name, 0.0)) for name, odds in new.items()]
        if sum(surplus):
            (second,) = random.choices(list(new), surplus)
    return list(old).index(first), list(new).index(second)
