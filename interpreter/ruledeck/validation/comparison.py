"""Plays enough pairs of games to say what a variant's amendments do.

Steered pairs come first. They look for each amendment at every player count, and so choose the
count to compare at. One run between bots then gives the figures.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import count, takewhile
from weakref import WeakKeyDictionary

from attrs import Factory, define, evolve, frozen

from ruledeck.engine import Game, Recipe
from ruledeck.stats import playing
from ruledeck.stats.playing import Interrupted, Lineup
from ruledeck.validation.amendments import Amendment
from ruledeck.validation.differences import is_precise, pairs_needed
from ruledeck.validation.divergence import Divergence, divergence
from ruledeck.validation.pairs import Mode, Pair, Pairing, Watch
from ruledeck.workers import Workers

# Every limit is in pairs or moves. One in seconds would make the report depend on the machine.
_WATCHED = 300  # pairs, of a run whose number is given
_WATCHED_BY_DEFAULT = 150  # at most half of a default run, since watching a rule slows it
_COMPARED = 48  # of those, to find one that parts early
_STEERED_MOVES = 60_000
_MOST_STEERED = 2_000
_PAIRS_PER_LOOK = 50  # at the intervals, to see whether they are narrow enough
_FEWEST_PAIRS = 12  # divided by the precision, so that a rule that seldom matters still shows
_BATCH = 10  # pairs; few, so that little is played after the run is complete
_FAILURES = 10  # new ones that end a run: more tell nothing, and endless loops are slow
_REORDERS_PER_DIVERGENCE = 10  # with more than this, reordering is all that a variant does

Show = Callable[[float, str], None]


@frozen
class Effect:
    """Of the watched games: in how many it applied, and how many of those ended otherwise."""

    amendment: Amendment
    is_reached: bool
    applied: int
    changed_results: int


@define
class Comparison:
    game: Game
    amendments: list[Amendment]
    pairs: list[Pair] = Factory(list)
    steered: list[Pair] = Factory(list)
    divergence: Divergence | None = None

    @property
    def watches(self) -> list[Watch]:
        """Of the pairs that give the figures."""
        return _watches(self.pairs)

    @property
    def diverged(self) -> int:
        return sum(watch.diverged_at is not None for watch in self.watches)

    @property
    def differs(self) -> bool:
        return any(watch.differs for watch in _watches(self.pairs + self.steered))

    @property
    def only_reorders(self) -> str:
        """The zone whose order is all that the variant changes, if there is one."""
        watches = _watches(self.pairs + self.steered)
        zones = Counter(w.reordered for w in watches if w.reordered and w.diverged_at is None)
        diverged = sum(watch.diverged_at is not None for watch in watches)
        is_all = zones.total() > diverged * _REORDERS_PER_DIVERGENCE
        return zones.most_common(1)[0][0] if is_all else ""

    @property
    def effects(self) -> list[Effect]:
        reached = set[int]().union(*(w.reached for w in _watches(self.pairs + self.steered)))
        found = []
        for index, amendment in enumerate(self.amendments):
            pairs = [pair for pair in self.pairs if pair.watch and index in pair.watch.applied]
            changed = sum(pair.changes_result for pair in pairs)
            found.append(
                Effect(amendment, amendment.is_no_op or index in reached, len(pairs), changed)
            )
        return found

    @property
    def is_conclusive(self) -> bool:
        is_no_op = bool(self.amendments) and all(each.is_no_op for each in self.amendments)
        return (self.differs or is_no_op) and all(effect.is_reached for effect in self.effects)


def _watches(pairs: Sequence[Pair]) -> list[Watch]:
    return [pair.watch for pair in pairs if pair.watch]


@frozen
class Plan:
    """A run of so many `games`, or else of enough for this `precision` in each change in wins."""

    base: Recipe
    lineup: Lineup
    seed: int
    games: int | None
    precision: float
    players: int = 0
    is_steered: bool = False
    is_known_to_differ: bool = False

    def mode(self, number: int) -> Mode:
        if self.is_steered:
            return "steered"
        if number >= (_WATCHED if self.games else _WATCHED_BY_DEFAULT):
            return "fast"
        return "watched" if self.is_known_to_differ and number >= _COMPARED else "compared"


def compare(
    variant: Game, counts: Sequence[int], plan: Plan, workers: Workers, show: Show
) -> Comparison:
    """`counts` are the player counts that both games allow, the preferred one first."""
    found = Comparison(variant, _pairing(variant, plan.base, counts[0]).amendments)
    steered = evolve(plan, lineup=Lineup(max_moves=plan.lineup.max_moves), is_steered=True)
    runs = []
    for players in counts:
        show(0, "looking for the amendments")
        if not (found.is_conclusive or workers.interrupted):
            run = evolve(steered, players=players)
            runs.append((run, _steer(found, run, len(counts), workers)))
    differing = [run.players for run, pairs in runs if any(w.differs for w in _watches(pairs))]
    players = differing[0] if differing and len(plan.lineup.seats) == 1 else counts[0]
    found.game = variant.configured(players)
    lineup = plan.lineup.ready(
        _pairing(variant, plan.base, players).sides[0].game,
        found.game,
        workers=workers,
        progress=lambda done, total: show(done / total / 2, "training the bots"),
    )
    plan = evolve(plan, players=players, lineup=lineup, is_known_to_differ=found.differs)

    def show_pairs(played: int, expected: float) -> None:
        show((1 + min(1, played / expected)) / 2, f"{played:,} pairs of games")

    found.pairs = play_pairs(variant, plan, workers, show_pairs)
    for run, pairs in [(plan, found.pairs), *runs]:
        if found.divergence is None:
            found.divergence = _early_divergence(variant, run, pairs)
    return found


def _steer(found: Comparison, plan: Plan, shares: int, workers: Workers) -> list[Pair]:
    """Adds steered pairs until they are conclusive, or this count's share of them is spent."""
    most = math.ceil((plan.games or _MOST_STEERED) / shares)
    first, moves = len(found.steered), 0
    is_enough = False
    numbers = takewhile(lambda _: not is_enough, range(most))
    for batch in workers.map(_play, found.game, ((plan, range(n, n + 1)) for n in numbers)):
        for pair in batch if not is_enough else ():
            found.steered.append(pair)
            moves += pair.base.moves + pair.variant.moves
            is_spent = moves * shares >= _STEERED_MOVES or _new_failures(found.steered) > 0
            is_enough = is_spent or found.is_conclusive
    return found.steered[first:]


def play_pairs(
    variant: Game, plan: Plan, workers: Workers, show: Callable[[int, float], None]
) -> list[Pair]:
    """`show` is told how many have been played, and about how many it will take."""
    pairs: list[Pair] = []
    seats = variant.rules.seats(plan.players)
    expected = plan.games or _FEWEST_PAIRS / plan.precision
    is_enough = False

    def batches() -> Iterator[range]:
        size = min(_BATCH, plan.lineup.batch_size)
        if plan.games:
            return iter(playing.batches(plan.games, workers.size, size))
        return (range(first, first + size) for first in takewhile(is_wanted, count(0, size)))

    def is_wanted(_: int) -> bool:
        return not is_enough

    for batch in workers.map(_play, variant, ((plan, numbers) for numbers in batches())):
        for pair in batch:
            if is_enough:
                break
            pairs.append(pair)
            if not plan.games and len(pairs) % _PAIRS_PER_LOOK == 0:
                expected = max(
                    _FEWEST_PAIRS / plan.precision, pairs_needed(pairs, seats, plan.precision)
                )
                is_enough = is_complete(pairs, seats, plan.precision)
            if not plan.games and pair.variant.failure:
                is_enough = is_enough or _new_failures(pairs) >= _FAILURES
        show(len(pairs), expected)
    return pairs


def is_complete(pairs: Sequence[Pair], seats: Sequence[str], precision: float) -> bool:
    """The rule that stops a run, which is tried after every `_PAIRS_PER_LOOK` pairs."""
    return len(pairs) >= round(_FEWEST_PAIRS / precision) and is_precise(pairs, seats, precision)


def _new_failures(pairs: Sequence[Pair]) -> int:
    known = {pair.base.failed_at for pair in pairs} | {""}
    return sum(pair.variant.failed_at not in known for pair in pairs)


def _early_divergence(variant: Game, plan: Plan, pairs: Sequence[Pair]) -> Divergence | None:
    diverged = [
        (pair.watch.diverged_at, pair.base.number)
        for pair in pairs
        if pair.watch and pair.watch.differs and pair.watch.diverged_at is not None
    ]
    if not diverged:
        return None
    _, number = min(diverged)
    pairing = _pairing(variant, plan.base, plan.players)
    return divergence(pairing, plan.lineup, plan.seed, number, plan.mode(number))


_pairings: WeakKeyDictionary[Game, dict[Hashable, Pairing]] = WeakKeyDictionary()


def _pairing(variant: Game, base: Recipe, players: int) -> Pairing:
    """Both games are compiled once in each worker."""
    known = _pairings.setdefault(variant, {})
    key = players, base.sources.roots, *base.sources.texts.values(), *base.options.items()
    if key not in known:
        known[key] = Pairing(base.load().configured(players), variant.configured(players))
    return known[key]


def _play(variant: Game, batch: tuple[Plan, range]) -> list[Pair]:
    plan, numbers = batch
    pairing = _pairing(variant, plan.base, plan.players)
    pairs = []
    with suppress(Interrupted):
        for number in numbers:
            pairs.append(pairing.play(plan.lineup, plan.seed, number, plan.mode(number)))
    return pairs
