"""Plans each batch from the results of earlier ones, the same way for any number of workers.

Results are taken in order, and each one taken lets a fixed number of later batches be planned. So a
plan never depends on which worker happened to finish first. That lead grows as the hunt goes on,
which gives a large cluster work while the first batches still learn from one another.
"""

from __future__ import annotations

from collections import deque
from random import Random

from attrs import frozen

from ruledeck.engine.game import Game
from ruledeck.fuzz import setups
from ruledeck.fuzz.batches import Batch, Harvest, sight
from ruledeck.fuzz.corpus import Corpus
from ruledeck.fuzz.points import Points
from ruledeck.fuzz.setups import Setup

_MOVES = 2000  # in the whole games of a batch
_MOST_GAMES = 500
_LEAD, _LONGEST_LEAD = 4, 256
_FULL_LOOPS = 12  # each costs a whole step budget, so after this many the hunt ends


@frozen
class Aims:
    """`choices` holds other values for the options that are to be varied."""

    hunt: str
    seed: int
    games: int | None
    deadline: float | None
    max_moves: int
    counts: tuple[int, ...]
    choices: dict[str, list[str]]


class Planner:
    """`ready` holds the batches that can be played now, and `total` the results taken so far."""

    def __init__(self, game: Game, points: Points, aims: Aims) -> None:
        self._game, self._aims = game, aims
        self.corpus, self.total = Corpus(points), Harvest()
        self.ready: deque[Batch] = deque()
        self._random = Random(f"{aims.seed} plans")
        self._waiting: dict[int, tuple[Batch, Harvest | None]] = {}
        self._planned = self._taken = self._games_planned = 0
        self._plan()

    @property
    def is_bogged_down(self) -> bool:
        return self.total.full_loops >= _FULL_LOOPS

    def give(self, batch: Batch, harvest: Harvest | None) -> None:
        """`harvest` is None for a batch that was lost."""
        self._waiting[batch.number] = batch, harvest
        while self._taken in self._waiting:
            self._take(*self._waiting.pop(self._taken))
            self._taken += 1
            self._plan()

    def finish(self) -> None:
        """Takes the results that came in after a gap, when a hunt is cut short."""
        for number in sorted(self._waiting):
            self._take(*self._waiting.pop(number))

    def _take(self, batch: Batch, harvest: Harvest | None) -> None:
        if harvest is None:
            return
        total = self.total
        total.games += harvest.games
        total.moves += harvest.moves
        total.moves_in_games += harvest.moves_in_games
        total.unfinished += harvest.unfinished
        total.full_loops += harvest.full_loops
        total.stalls += harvest.stalls
        total.constants |= harvest.constants
        self.corpus.add(harvest.counts, harvest.marks)
        for sighting in harvest.sightings.values():
            sight(total.sightings, sighting)
        self._games_planned -= batch.games - harvest.games

    def _plan(self) -> None:
        aims, total = self._aims, self.total
        lead = min(_LEAD + self._taken // 8, _LONGEST_LEAD)
        while self._planned < self._taken + lead and not self.is_bogged_down:
            length = max(1, total.moves_in_games // total.games) if total.games else _MOVES
            games = min(max(1, _MOVES // length), _MOST_GAMES, 2 * total.games + 1)
            games *= 3 if aims.choices and total.games else 1  # to be worth compiling a set-up
            if aims.games is not None:
                games = min(games, aims.games - self._games_planned)
            if games < 1:
                return
            self.ready.append(self._batch(games, games * length if total.games else 0))
            self._planned += 1
            self._games_planned += games

    def _batch(self, games: int, moves: int) -> Batch:
        aims, random = self._aims, self._random
        # Each player count has its turn, and then the fewest, whose games are shortest, have more.
        odds = [(1 + rank) ** -1.3 for rank in range(len(aims.counts))]
        unplayed = aims.counts[self._games_planned :]
        counts = [*unplayed, *random.choices(aims.counts, odds, k=games)][:games]
        chosen = [Setup(count) for count in counts]
        if aims.choices and self._planned:
            chosen = [setups.varied(self._game, counts[0], aims.choices, random)]
        starts = self.corpus.starts(random, 0 if not moves else 1 + min(moves, 2 * _MOVES) // 1000)
        return Batch(
            aims.hunt,
            self._planned,
            aims.seed,
            games,
            tuple(chosen),
            tuple(starts[:2] if aims.choices else starts),
            dict(self.corpus.counts),
            self.corpus.depths(),
            {cause: len(s.trail.indexes) for cause, s in self.total.sightings.items()},
            self.total.moves + moves * (self._planned - self._taken),
            aims.max_moves,
            aims.deadline,
        )
