"""Plays enough pairs of games to say what a variant's amendments do.

One run, at one player count, gives the figures. If it leaves an amendment unreached or shows no
difference, steered pairs at every player count look further before anything is concluded.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from weakref import WeakKeyDictionary

from attrs import Factory, define, evolve, frozen

from ruledeck.engine.game import Game
from ruledeck.stats import playing
from ruledeck.stats.playing import Interrupted, Lineup
from ruledeck.validation.amendments import Amendment
from ruledeck.validation.pairs import Pair, Pairing, plain_game
from ruledeck.validation.parting import Parting, parting
from ruledeck.workers import Workers

# Unless told how many, a run ends at the first round number of pairs past so many moves. A limit
# in seconds would make the report depend on the machine.
_MOVES = 120_000
_STEERED_MOVES = 60_000
_SEARCH_COST = 40  # random moves to one by `mcts`
_ROUND, _MOST = 20, 2_000
_FAILURES = 10  # after which more would tell nothing, and an endless loop makes each one slow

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
    parting: Parting | None = None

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
                Effect(amendment, amendment.is_void or index in reached, len(pairs), changed)
            )
        return found

    @property
    def is_settled(self) -> bool:
        is_void = all(amendment.is_void for amendment in self.amendments) and bool(self.amendments)
        return (self.differs or is_void) and all(effect.is_reached for effect in self.effects)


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
    telling = [(plan, found.pairs)]
    for players in counts:
        if found.is_settled or workers.interrupted:
            break
        steered = evolve(plan, lineup=lineup, players=players, steered=True)
        pairs = _run(
            variant, steered, games and -(-games // len(counts)), workers, show, len(counts)
        )
        is_news = not found.differs and any(pair.differs for pair in pairs)
        found.steered += pairs
        telling.append((steered, pairs))
        if is_news and players != plan.players and len(plan.lineup.seats) == 1:
            plan = evolve(plan, players=players)
            found.game = variant.configured(players)
            found.pairs = _run(variant, plan, games, workers, show)
            telling.insert(0, (plan, found.pairs))
    for plan, pairs in telling:
        if parted := [(pair.parted, pair.base.number) for pair in pairs if pair.parted is not None]:
            pairing, number = _pairing(variant, plan), min(parted)[1]
            found.parting = parting(pairing, plan.lineup, plan.seed, number, plan.steered)
            break
    return found


def _run(
    variant: Game, plan: Plan, games: int | None, workers: Workers, show: Show, shares: int = 1
) -> list[Pair]:
    pairs: list[Pair] = []
    budget = (_STEERED_MOVES if plan.steered else _MOVES) // shares
    budget //= 1 if plan.lineup.is_random else _SEARCH_COST
    step, moves, failures, is_enough = 1 if plan.steered else _ROUND, 0, 0, False

    def lots() -> Iterator[tuple[Plan, range]]:
        if games:
            yield from ((plan, lot) for lot in playing.batches(games, workers.size, 20))
            return
        first = 0
        while not is_enough and first < _MOST:
            size = 1 if not pairs else max(1, min(20, budget // 50 * len(pairs) // max(moves, 1)))
            yield plan, range(first, first + size)
            first += size

    for lot in workers.map(_play, variant, lots()):
        for pair in lot:
            if not is_enough:
                pairs.append(pair)
                moves += pair.base.moves + pair.variant.moves
                is_spent = moves >= budget and len(pairs) % step == 0
                failures += bool(pair.base.failure or pair.variant.failure)
                is_enough = not games and (is_spent or len(pairs) == _MOST or failures == _FAILURES)
        show(len(pairs) / games if games else max(min(moves / budget, 1), len(pairs) / _MOST))
    return pairs


_pairings: WeakKeyDictionary[Game, dict[object, Pairing]] = WeakKeyDictionary()


def _pairing(variant: Game, plan: Plan) -> Pairing:
    """Both games are compiled once in each worker."""
    known, key = _pairings.setdefault(variant, {}), (plan.players, *plan.options.items())
    if key not in known:
        base = plain_game(variant, plan.options)
        known[key] = Pairing(base.configured(plan.players), variant.configured(plan.players))
    return known[key]


def _play(variant: Game, lot: tuple[Plan, range]) -> list[Pair]:
    (plan, numbers), pairs = lot, []
    with suppress(Interrupted):
        for number in numbers:
            pairs.append(_pairing(variant, plan).play(plan.lineup, plan.seed, number, plan.steered))
    return pairs
