"""Plays enough pairs of games to say what a variant's amendments do.

One run, at one player count, gives the figures. If it leaves an amendment unreached or shows no
difference, steered pairs at every player count look further before anything is concluded.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from weakref import WeakKeyDictionary

from attrs import Factory, define, evolve, frozen

from ruledeck.engine import (
    Game,
)
from ruledeck.stats import playing
from ruledeck.stats.playing import Interrupted, Lineup
from ruledeck.validation.amendments import Amendment
from ruledeck.validation.divergence import Divergence, divergence
from ruledeck.validation.pairs import Pair, Pairing, plain_game
from ruledeck.workers import Workers

# Unless told how many, a run ends at the first round number of pairs past so many moves. A limit
# in seconds would make the report depend on the machine.
_MOVES = 120_000
_STEERED_MOVES = 60_000
_SEARCH_COST = 40  # random moves to one by `mcts`
_ROUND = 20  # pairs
_MAX_PAIRS = 2_000
_MAX_BATCH = 20  # pairs
_BATCHES_PER_RUN = 50  # roughly, so that little is played past the budget
_FAILURES = 10  # failed pairs that end a run: more tell nothing, and endless loops are slow

Show = Callable[[float], None]


@frozen
class Effect:
    """Of the compared games: in how many it applied, and how many of those ended otherwise."""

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
    def differs(self) -> bool:
        return any(pair.differs for pair in self.pairs + self.steered)

    @property
    def effects(self) -> list[Effect]:
        reached = set[int]().union(*(pair.reached for pair in self.pairs + self.steered))
        found = []
        for index, amendment in enumerate(self.amendments):
            pairs = [pair for pair in self.pairs if index in pair.applied]
            changed = sum(pair.changes_result for pair in pairs)
            found.append(
                Effect(amendment, amendment.is_no_op or index in reached, len(pairs), changed)
            )
        return found

    @property
    def is_conclusive(self) -> bool:
        is_no_op = all(amendment.is_no_op for amendment in self.amendments) and bool(
            self.amendments
        )
        return (self.differs or is_no_op) and all(effect.is_reached for effect in self.effects)


@frozen
class Plan:
    """`options` are set in the plain game too."""

    lineup: Lineup
    seed: int
    options: dict[str, str]
    players: int = 0
    steered: bool = False


def compare(
    variant: Game,
    counts: Sequence[int],
    plan: Plan,
    games: int | None,
    workers: Workers,
    show: Show,
) -> Comparison:
    """`counts` are the player counts that both games allow, the preferred one first."""
    plan = evolve(plan, players=counts[0])
    found = Comparison(variant.configured(counts[0]), _pairing(variant, plan).amendments)
    found.pairs = _run(variant, plan, games, workers, show)
    lineup = Lineup(max_moves=plan.lineup.max_moves)
    runs = [(plan, found.pairs)]
    for players in counts:
        if found.is_conclusive or workers.interrupted:
            break
        steered = evolve(plan, lineup=lineup, players=players, steered=True)
        share = games and math.ceil(games / len(counts))
        pairs = _run(variant, steered, share, workers, show, len(counts))
        is_first_difference = not found.differs and any(pair.differs for pair in pairs)
        found.steered += pairs
        runs.append((steered, pairs))
        if is_first_difference and players != plan.players and len(plan.lineup.seats) == 1:
            plan = evolve(plan, players=players)
            found.game = variant.configured(players)
            found.pairs = _run(variant, plan, games, workers, show)
            runs.insert(0, (plan, found.pairs))
    for plan, pairs in runs:
        if diverged := [
            (pair.diverged_at, pair.base.number) for pair in pairs if pair.diverged_at is not None
        ]:
            pairing = _pairing(variant, plan)
            _, number = min(diverged)
            found.divergence = divergence(pairing, plan.lineup, plan.seed, number, plan.steered)
            break
    return found


def _run(
    variant: Game, plan: Plan, games: int | None, workers: Workers, show: Show, shares: int = 1
) -> list[Pair]:
    pairs: list[Pair] = []
    budget = (_STEERED_MOVES if plan.steered else _MOVES) // shares
    if not plan.lineup.is_random:
        budget //= _SEARCH_COST
    step = 1 if plan.steered else _ROUND
    moves = 0
    failures = 0
    is_enough = False

    def batches() -> Iterator[tuple[Plan, range]]:
        if games:
            yield from ((plan, batch) for batch in playing.batches(games, workers.size, _MAX_BATCH))
            return
        first = 0
        while not is_enough and first < _MAX_PAIRS:
            size = budget // _BATCHES_PER_RUN * len(pairs) // max(moves, 1)
            size = max(1, min(_MAX_BATCH, size))
            yield plan, range(first, first + size)
            first += size

    for batch in workers.map(_play, variant, batches()):
        for pair in batch:
            if not is_enough:
                pairs.append(pair)
                moves += pair.base.moves + pair.variant.moves
                is_spent = moves >= budget and len(pairs) % step == 0
                if pair.base.failure or pair.variant.failure:
                    failures += 1
                is_enough = not games and (
                    is_spent or len(pairs) == _MAX_PAIRS or failures == _FAILURES
                )
        show(len(pairs) / games if games else max(min(moves / budget, 1), len(pairs) / _MAX_PAIRS))
    return pairs


_pairings: WeakKeyDictionary[Game, dict[object, Pairing]] = WeakKeyDictionary()


def _pairing(variant: Game, plan: Plan) -> Pairing:
    """Both games are compiled once in each worker."""
    known = _pairings.setdefault(variant, {})
    key = plan.players, *plan.options.items()
    if key not in known:
        base = plain_game(variant, plan.options)
        known[key] = Pairing(base.configured(plan.players), variant.configured(plan.players))
    return known[key]


def _play(variant: Game, batch: tuple[Plan, range]) -> list[Pair]:
    plan, numbers = batch
    pairs = []
    with suppress(Interrupted):
        for number in numbers:
            pairs.append(_pairing(variant, plan).play(plan.lineup, plan.seed, number, plan.steered))
    return pairs
