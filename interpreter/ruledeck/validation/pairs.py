"""Plays a game with a variant and without it, on one seed, keeping the two together while it can.

Both draw from equal streams of chance, and make the same move for as long as two fair picks can
agree. A watched pair also notes which amendments applied and where the tables first differed.
Watching changes no move, so the other pairs are the same games, played faster.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, lru_cache, partial
from math import inf
from random import Random
from typing import Literal

from attrs import frozen

from ruledeck.bots.advice import Advice
from ruledeck.engine import Game, Inspector, State, Streams
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.stats import playing
from ruledeck.stats.measures import Meter
from ruledeck.stats.playing import BotGame, Chooser, Interrupted, Lineup, Played
from ruledeck.testing.coverage import EffectRecorder, Location, Points, location_of
from ruledeck.validation import comparable
from ruledeck.validation.amendments import Evidence, amendments, own_files
from ruledeck.validation.coupling import Offer, Picks, coupled
from ruledeck.workers import stopping

# Comparing whole tables costs as much as several moves, so each mode does it only as it must.
#   fast      never; nor does it note which amendments applied
#   watched   at the end, if the two games have made the same moves throughout
#   compared  also once early on, and as their moves part
#   steered   at short gaps; it follows the game's `interest`, to reach what bots seldom do
Mode = Literal["fast", "watched", "compared", "steered"]

_STEERED_GAP = 4
_EARLY_MOVES = 16
_MAX_EXTRA_MOVES = 30
_QUESTIONS_KEPT = 256
_NAMES_KEPT = 20_000
_MOVES_PER_STOP_CHECK = 8


@frozen
class Watch:
    """`diverged_at` is the move by which the two had diverged.

    A pair `differs` if its tables, its results or its moves on offer did, and not only its bots'
    picks. `reordered` names a zone whose order differed while all else was the same. `reached` and
    `applied` hold the positions of amendments.
    """

    diverged_at: int | None
    differs: bool
    reordered: str
    reached: frozenset[int]
    applied: frozenset[int]


@frozen
class Pair:
    base: Played
    variant: Played
    watch: Watch | None = None

    @property
    def changes_result(self) -> bool:
        base, variant = self.base, self.variant
        return (base.status, base.winners) != (variant.status, variant.winners)


class Side:
    """One of the two games, and a copy of it that is watched for evidence of amendments."""

    def __init__(
        self, game: Game, wanted: set[Location], measures: Sequence[model.Measure]
    ) -> None:
        self.game = game
        self._measures = measures
        self.recorder = EffectRecorder(Points.at(game.rules, wanted))
        self._watched = game.configured(tracer=self.recorder).prepare() if wanted else game
        self._watched_meter = Meter(self._watched, measures)
        self._in_setup = self.recorder.snapshot()
        self.advice = Advice(self._watched)
        self._names: dict[Game, comparable.Names] = {}

    @cached_property
    def _meter(self) -> Meter:
        return Meter(self.game, self._measures)

    def begin(self, seed: int, mode: Mode, log: bool) -> BotGame:
        if mode == "fast":
            return BotGame.dealt(self.game, seed, self._meter, Streams(seed))
        self.recorder.restore(self._in_setup)
        return BotGame.dealt(self._watched, seed, self._watched_meter, Streams(seed), log)

    def names(self, inspector: Inspector) -> comparable.Names:
        """Most values recur from game to game, so their names are kept until there are too many."""
        game = inspector.state.game
        if game not in self._names or len(self._names[game]) > _NAMES_KEPT:
            self._names[game] = comparable.Names(inspector)
        return self._names[game]

    def steered(self, random: Random, state: State) -> int:
        return random.choices(range(state.move_count), self.advice.weights(state))[0]


class Pairing:
    """What all the pairs at one player count share."""

    def __init__(self, base: Game, variant: Game) -> None:
        self.amendments = amendments(base, variant)
        # Watching a rule slows it, and is needless for an amendment that counts in every game.
        evidence = [each.evidence for each in self.amendments if not each.evidence.always]
        measures = variant.rules.measures
        self.sides = (
            Side(base, {here for each in evidence for here in each.base_locations}, measures),
            Side(variant, {here for each in evidence for here in each.locations}, ()),
        )
        self._amends_cards = any(each.cards for each in evidence)
        self.shared = comparable.shared_places(base, variant)
        self.own_files = own_files(base, variant)

    def play(self, lineup: Lineup, seed: int, number: int, mode: Mode) -> Pair:
        paired = PairedGame(self, lineup, seed, number, mode)
        looks_for_cards = self._amends_cards and mode != "fast"
        cards = paired.cards() if looks_for_cards else set()
        paired.play_together()
        paired.finish()
        cards |= paired.cards() if looks_for_cards else set()
        watch = None if mode == "fast" else self._watch(paired, cards)
        base, variant = (game.played(number) for game in paired.games)
        return Pair(base, variant, watch)

    def _watch(self, paired: PairedGame, cards: set[str]) -> Watch:
        def showing(base_locations: set[Location], locations: set[Location]) -> frozenset[int]:
            seen = Evidence(True, frozenset(locations), frozenset(base_locations), frozenset(cards))
            return frozenset(
                i for i, each in enumerate(self.amendments) if _matches(each.evidence, seen)
            )

        base, variant = (side.recorder for side in self.sides)
        return Watch(
            paired.diverged_at,
            paired.differs,
            paired.reordered,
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
    """One pair in progress. `games` and `states` hold the plain game, then the variant.

    With `log`, the tables are compared after every move, and play stops where they first differ.
    """

    def __init__(
        self,
        pairing: Pairing,
        lineup: Lineup,
        seed: int,
        number: int,
        mode: Mode,
        log: bool = False,
    ) -> None:
        self.pairing = pairing
        self.seed = playing.game_seed(seed, number)
        self.games = [side.begin(self.seed, mode, log) for side in pairing.sides]
        self.states = [game.state for game in self.games]
        self._lineup = lineup
        self._number = number
        self._mode = mode
        self._is_logging = log
        self._names = [
            side.names(game.inspector) for side, game in zip(pairing.sides, self.games, strict=True)
        ]
        self._namers = [*map(_namer, self._names, self.games)]
        self._random = Random(self.seed).random
        self._kinds = lineup.kinds(self.states[0].game.players, number)
        # The move at which the tables are next compared
        self._next_check: float = inf
        if log or mode == "steered":
            self._next_check = 0
        elif mode == "compared":
            self._next_check = number % _EARLY_MOVES
        self.diverged_at: int | None = None
        self.differs = False
        self.reordered = ""
        self.picks: Picks | None = None  # the moves about to be made, if they differ
        # With the log on: the variant as its last extra question came, and each game before the
        # last move that was picked in both.
        self.before_extras: State | None = None
        self.before_picks: list[State | None] = [None, None]

    @cached_property
    def _choosers(self) -> list[list[Chooser]]:
        """For each game, each seat's. Both games' bots have the same seeds."""
        players = len(self._kinds)
        found: list[list[Chooser]] = []
        for side in self.pairing.sides:
            if self._mode == "steered":
                found.append([partial(side.steered, Random(f"steered {self.seed}"))] * players)
                continue
            bots = self._lineup.bots(side.game, self._number, self.seed)
            found.append([bot.choose_index for bot in bots])
            if self._mode != "fast" and not self._lineup.is_random:
                found[-1] = [partial(side.recorder.unrecorded, choose) for choose in found[-1]]
        return found

    def cards(self) -> set[str]:
        return {piece.design.name for game in self.games for piece in game.inspector.pieces()}

    def play_together(self) -> None:
        """Plays both in step, until they end, ask different seats or pick different moves."""
        base, variant = self.games
        old, new = self.states
        max_moves = self._lineup.max_moves
        while True:
            self.before_extras = None
            if self._is_extra():
                self._answer_extras()
            made = old.moves_made
            goes_on = old.move_count and new.move_count and max(made, new.moves_made) < max_moves
            if not goes_on or old.player != new.player:
                return self._note_parting(_status(base) != _status(variant))
            if made >= self._next_check and self._is_watching:
                self._compare()
                if self._is_logging and self.diverged_at is not None:
                    return None
            picks = self._pick()
            if self._is_logging:
                self.before_picks = [state.clone() for state in self.states]
            if not picks.is_same:
                self._note_picks(picks)
                return None
            base.apply(picks.base)
            variant.apply(picks.variant)
            if not made % _MOVES_PER_STOP_CHECK and stopping():
                raise Interrupted

    def make_picks(self) -> None:
        if picks := self.picks:
            self.games[0].apply(picks.base)
            self.games[1].apply(picks.variant)
        self.picks = None

    def finish(self) -> None:
        """Plays each out alone."""
        self.make_picks()
        for side, game in enumerate(self.games):
            if game.state.move_count:
                game.play_on(self._choosers[side], self._lineup.max_moves)

    # Picking

    def _pick(self) -> Picks:
        old, new = self.states
        old_name, new_name = self._namers
        if old.move_count == new.move_count == 1:
            return Picks(0, 0, old_name(0) == new_name(0))
        seat = old.player
        if self._mode == "steered" or self._kinds[seat] in ("random", "learned"):
            return coupled(self._offer(0), self._offer(1), self._random)
        first, second = (self._choosers[side][seat](self.states[side]) for side in (0, 1))
        return Picks(first, second, old_name(first) == new_name(second))

    def _offer(self, side: int) -> Offer:
        state, policy = self.states[side], self._lineup.policy
        own = self.pairing.sides[side]
        if self._mode == "steered":
            weights = own.advice.weights(state)
            total = sum(weights)
            odds = [weight / total for weight in weights]
        elif policy is None or self._kinds[state.player] == "random":
            odds = [1 / state.move_count] * state.move_count
        elif self._mode == "fast":
            odds = policy.weights(state)
        else:
            odds = own.recorder.unrecorded(policy.weights, state)
        return Offer(odds, self._namers[side])

    def _offered(self, side: int) -> set[Hashable]:
        return set(map(self._names[side].__getitem__, self.games[side].inspector.answers))

    # Questions that only the variant asks

    def _is_extra(self) -> bool:
        """Whether a variant's own rule asks something that the plain game does not."""
        base, variant = self.games
        was, now = base.inspector.question, variant.inspector.question
        if now is None:
            return False
        if was and base.state.player == variant.state.player and self._are_alike(was, now):
            return False
        calls = variant.inspector.call_stack()
        return any(call.rule.span.source.name in self.pairing.own_files for call in calls)

    def _are_alike(self, was: ir.Statement, now: ir.Statement) -> bool:
        return _is_same_line(was, now) or not self._offered(0).isdisjoint(self._offered(1))

    def _answer_extras(self) -> None:
        """Turning down a mulligan, say, is no divergence."""
        variant = self.states[1]
        self.differs = True
        self._next_check = 0
        if self._is_logging:
            self.before_extras = variant.clone()
        last = min(variant.moves_made + _MAX_EXTRA_MOVES, self._lineup.max_moves)
        while variant.moves_made < last and self._is_extra():
            self.games[1].apply(self._choosers[1][variant.player](variant))

    # Watching

    @property
    def _is_watching(self) -> bool:
        return self._mode != "fast" and self.diverged_at is None

    def _compare(self) -> None:
        """Compares the tables and the moves on offer."""
        made = self.states[0].moves_made
        gap = _STEERED_GAP if self._mode == "steered" else inf
        self._next_check = made + (1 if self._is_logging else gap)
        old, new = (
            comparable.table(game.inspector, self.pairing.shared, names)
            for game, names in zip(self.games, self._names, strict=True)
        )
        self.differs = self.differs or old != new or self._offered(0) != self._offered(1)
        if old == new:
            return
        if zone := comparable.reordered(old, new):
            self.reordered = self.reordered or zone
        else:
            self.diverged_at = made

    def _note_parting(self, is_unlike: bool) -> None:
        if not self._is_watching:
            return
        if is_unlike:
            self.differs = True
            self.diverged_at = self.states[0].moves_made
        else:
            self._compare()

    def _note_picks(self, picks: Picks) -> None:
        self.picks = picks
        if self._is_watching:
            if self._mode != "watched":
                self._compare()
            self.diverged_at = self.states[0].moves_made


def _namer(names: comparable.Names, game: BotGame) -> Callable[[int], Hashable]:
    """Names the answer at a position, of whatever question the game has come to."""
    inspector = game.inspector
    return lambda index: names[inspector.answers[index]]


@lru_cache(maxsize=_QUESTIONS_KEPT)
def _is_same_line(was: ir.Statement, now: ir.Statement) -> bool:
    return location_of(was.span) == location_of(now.span)


def _status(game: BotGame) -> object:
    """Who is asked, or how the game ended."""
    if game.failure:
        return game.failure.message
    return game.state.result or game.state.player
