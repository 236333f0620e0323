"""Plays a game with a variant and without it, on one seed, keeping the two together while it can.

Both get the same deal and dice. Where their moves on offer differ, the random picks are coupled:
each side's pick is still fair, and they agree as often as two fair picks can.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from random import Random

from attrs import frozen

from ruledeck.bots.advice import Advice
from ruledeck.check import check_sources
from ruledeck.engine import CODE, PIECES, Game, State
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.stats import playing
from ruledeck.stats.playing import Chooser, Interrupted, Lineup, Played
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
        self.game = game.configured(tracer=self.recorder)
        self.advice = Advice(self.game.program)
        self.in_setup = self.recorder.snapshot()

    def begin(self, seed: int, log: bool) -> State:
        self.recorder.restore(self.in_setup)
        return playing.begin(self.game, seed, log)

    def steered(self, random: Random, state: State) -> int:
        return random.choices(range(len(state.options)), self.advice.weights(state))[0]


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

        ends = zip(paired.states, paired.openers, strict=True)
        old, new = (playing.played(state, number, paired.seed, first) for state, first in ends)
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
    """One pair in progress. `states` is the plain game's, then the variant's."""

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
        self.states = [side.begin(seed, log) for side in pairing.sides]
        self.names = comparable.Names(), comparable.Names()
        self.random = Random(f"pair {seed}")
        players = pairing.sides[0].game.players
        self.kinds = lineup.kinds(players, number)
        self.choosers: list[list[Chooser]] = []
        for side in pairing.sides:
            bots = lineup.bots(players, number, seed)
            own: list[Chooser] = [bot.choose_index for bot in bots]
            if steered:
                own = [partial(side.steered, Random(seed))] * players
            elif not lineup.is_random:
                own = [partial(side.recorder.unrecorded, bot.choose_index) for bot in bots]
            self.choosers.append(own)
        self.offers_differed = False
        self.openers: list[int | None] = [None, None]
        self.before_extras: State | None = None  # the variant, as its last extra question came
        self.logged: list[object] = [(), ()]  # each log, before the last move made in both
        self.picks: tuple[int, int] | None = None  # the moves about to be made, if they differ

    def cards(self) -> set[str]:
        return {piece.design.name for state in self.states for piece in state.heap[PIECES]}

    def play_together(self, table_checks: int) -> int | None:
        """Plays both in step. Gives the number of moves made if they diverge."""
        base, variant = self.states
        while True:
            made = base.moves_made
            offers = self._offers()
            self.before_extras = None
            if self._is_extra(offers):
                offers = self._answer_extras(offers)
            goes_on = all(s.options and s.moves_made < self.lineup.max_moves for s in self.states)
            is_due = not goes_on or made % table_checks == 0 or self.before_extras
            if _status(base) != _status(variant) or (is_due and not self._tables_agree()):
                return made
            if not goes_on:
                return None
            if None in self.openers:
                self.openers = [playing.opener(state) for state in self.states]
            if not self._step(*offers):
                return made
            if stopping():
                raise Interrupted

    def _offers(self) -> Offers:
        (base, variant), (old, new) = self.states, self.names
        return [old[answer] for answer in base.options], [new[answer] for answer in variant.options]

    def _is_extra(self, offers: Offers) -> bool:
        """Whether a variant's own rule asks something that the plain game does not."""
        (base, variant), (old, new) = self.states, offers
        if not new or (base.player == variant.player and not set(old).isdisjoint(new)):
            return False
        origins = variant.program.rules.origins
        under_way = (frame[CODE].rule for frame in variant.frames)
        return any(rule and origins[rule.span.source.name] == "variant" for rule in under_way)

    def _answer_extras(self, offers: Offers) -> Offers:
        """Answers the extra questions. Turning down a mulligan, say, is no divergence."""
        variant = self.states[1]
        self.offers_differed = True
        self.before_extras = variant.clone()
        last = min(variant.moves_made + _MAX_EXTRA_MOVES, self.lineup.max_moves)
        while variant.moves_made < last and self._is_extra(offers):
            _apply(variant, self._pick(1))
            offers = self._offers()
        return offers

    def _pick(self, side: int) -> int:
        state = self.states[side]
        if self.steered or self.kinds[state.player] != "random":
            return self.choosers[side][state.player](state)
        return self.random.randrange(len(state.options))

    def _tables_agree(self) -> bool:
        old, new = (
            comparable.table(state, self.pairing.shared, names)
            for state, names in zip(self.states, self.names, strict=True)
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
        self.logged = [state.events for state in self.states]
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
        for state, index in zip(self.states, self.picks or (), strict=False):
            _apply(state, index)
        self.picks = None

    def finish(self) -> None:
        """Plays each out. They share their seeds, so they match while their offers do."""
        self.make_picks()
        for side, (state, choosers) in enumerate(zip(self.states, self.choosers, strict=True)):
            if self.openers[side] is None:
                self.openers[side] = playing.play_to_opener(state, choosers, self.lineup.max_moves)
            playing.play_on(state, choosers, self.lineup.max_moves)


def _apply(state: State, index: int) -> None:
    with suppress(RuleError):  # it is kept as `state.failure`
        state.apply_index(index)


def _status(state: State) -> object:
    """Who is asked, or how the game ended."""
    if state.failure:
        return state.failure.message
    return state.result or state.player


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
