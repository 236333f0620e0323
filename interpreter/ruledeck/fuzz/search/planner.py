"""Plans each batch from the results of earlier ones, the same way for any number of workers.

Results are merged in order, and each one lets a fixed number of later batches be planned. So a
plan never depends on which worker happened to finish first. That lead grows as the run goes on,
which gives a large cluster work while the first batches still learn from one another.
"""

from __future__ import annotations

from collections import deque
from random import Random

from attrs import frozen

from ruledeck.bots.policy import Policy
from ruledeck.engine import Game
from ruledeck.fuzz.common import setups
from ruledeck.fuzz.common.setups import Setup
from ruledeck.fuzz.search.corpus import Corpus
from ruledeck.fuzz.search.records import Batch, BatchResult, merge_failure
from ruledeck.testing.coverage import Points

_BATCH_MOVES = 2000  # in the whole games of a batch
_MAX_BATCH_GAMES = 500
_FIRST_LEAD = 4  # batches planned ahead of the results
_MAX_LEAD = 256
_RESULTS_PER_LEAD = 8  # the lead grows by one for every so many results
_VARIED_GAMES_FACTOR = 3  # varied options need compiling, so their batches are larger
_VARIED_STARTS = 2  # and have few checkpoints, each of which may be of another set-up
_MOVES_PER_START = 1000  # of whole games, for each further checkpoint in a batch
_PLAYER_COUNT_DECAY = 1.3  # the nth smallest player count has the weight n ** -this
_OPENINGS = 0.5  # moves for each one in a whole game
_FOCUSED_OPENINGS = 2.0
_FOCUSED_STARTS_FACTOR = 2
_FEW_NEW = 0.06  # of the run's features, in one batch
_QUICK_SHARE = 0.9  # of play, after a batch that found so few
_MOVES_BEFORE_TRAINING = 30_000
_PLAIN_TRAINING_FACTOR = 15  # a run with no focus waits this many times as long
_LEAST_GUIDED_LENGTH = 60  # moves in a game; random play gets through a shorter one unaided
_MAX_FULL_LOOPS = 12  # each costs a whole step budget, so after this many the run ends


@frozen
class RunSettings:
    """`choices` holds other values for the options that are to be varied.

    A run that `is_focused` puts less into whole games, and more into openings and rollouts.
    """

    run_id: str
    seed: int
    games: int | None
    deadline: float | None
    max_moves: int
    counts: tuple[int, ...]
    choices: dict[str, list[str]]
    is_focused: bool = False
    guide: Policy | None = None


class Planner:
    """`ready` holds the batches that can be played now, and `total` the results merged so far."""

    def __init__(self, game: Game, points: Points, settings: RunSettings) -> None:
        self._game = game
        self._settings = settings
        self.corpus = Corpus(points)
        self.total = BatchResult()
        self.ready: deque[Batch] = deque()
        self._random = Random(f"{settings.seed} plans")
        self._waiting: dict[int, tuple[Batch, BatchResult | None]] = {}
        self._planned = 0  # batches
        self._merged = 0  # batches
        self._games_planned = 0
        self._is_stopped = False
        self._is_saturated = False
        self._guide = settings.guide
        self._has_asked_for_guide = settings.guide is not None
        self._plan()

    @property
    def is_too_slow(self) -> bool:
        return self.total.full_loops >= _MAX_FULL_LOOPS

    def add_result(self, batch: Batch, result: BatchResult | None) -> None:
        """`result` is None for a batch that was lost."""
        self._waiting[batch.number] = batch, result
        while self._merged in self._waiting:
            self._merge(*self._waiting.pop(self._merged))
            self._merged += 1
            self._plan()

    def stop(self) -> None:
        """Plans no more batches."""
        self._is_stopped = True
        self.ready.clear()

    def finish(self) -> None:
        """Merges the results that came in after a gap, when a run is cut short."""
        for number in sorted(self._waiting):
            self._merge(*self._waiting.pop(number))

    def _merge(self, batch: Batch, result: BatchResult | None) -> None:
        if result is None:
            return
        total = self.total
        total.games += result.games
        total.moves += result.moves
        total.moves_in_games += result.moves_in_games
        total.unfinished += result.unfinished
        total.full_loops += result.full_loops
        total.stalls += result.stalls
        self._guide = result.guide or self._guide
        total.constants |= result.constants
        before = len(self.corpus.counts)
        self.corpus.add(result.counts, result.checkpoints)
        self._is_saturated = len(self.corpus.counts) - before < _FEW_NEW * before
        for record in result.failures.values():
            merge_failure(total.failures, record)
        self._games_planned -= batch.games - result.games

    def _plan(self) -> None:
        settings, total = self._settings, self.total
        lead = min(_FIRST_LEAD + self._merged // _RESULTS_PER_LEAD, _MAX_LEAD)
        while self._planned < self._merged + lead and not (self.is_too_slow or self._is_stopped):
            length = max(1, total.moves_in_games // total.games) if total.games else _BATCH_MOVES
            games = min(max(1, _BATCH_MOVES // length), _MAX_BATCH_GAMES, 2 * total.games + 1)
            if settings.choices and total.games:
                games *= _VARIED_GAMES_FACTOR
            if settings.games is not None:
                games = min(games, settings.games - self._games_planned)
            if games < 1:
                return
            self.ready.append(self._batch(games, games * length if total.games else 0))
            self._planned += 1
            self._games_planned += games

    def _batch(self, games: int, moves: int) -> Batch:
        settings, random = self._settings, self._random
        # Each player count is played once. After that, small counts are favoured: they are quicker.
        odds = [(1 + rank) ** -_PLAYER_COUNT_DECAY for rank in range(len(settings.counts))]
        unplayed = settings.counts[self._games_planned :]
        counts = [*unplayed, *random.choices(settings.counts, odds, k=games)][:games]
        chosen = [Setup(count) for count in counts]
        if settings.choices and self._planned:
            chosen = [setups.varied(self._game, counts[0], settings.choices, random)]
        start_count = 1 + min(moves, 2 * _BATCH_MOVES) // _MOVES_PER_START if moves else 0
        if settings.is_focused:
            start_count *= _FOCUSED_STARTS_FACTOR
        starts = self.corpus.starts(random, start_count)
        failures = self.total.failures
        return Batch(
            run_id=settings.run_id,
            number=self._planned,
            seed=settings.seed,
            games=games,
            setups=tuple(chosen),
            starts=tuple(starts[:_VARIED_STARTS] if settings.choices else starts),
            counts=dict(self.corpus.counts),
            depths=self.corpus.depths(),
            known={cause: len(record.path.indexes) for cause, record in failures.items()},
            moves_before=self.total.moves + moves * (self._planned - self._merged),
            max_moves=settings.max_moves,
            openings=_FOCUSED_OPENINGS if settings.is_focused else _OPENINGS,
            quick_share=self._quick_share(),
            guide=self._guide,
            trains_guide=self._asks_for_guide(),
        )

    def _quick_share(self) -> float:
        """Steering costs more than the move itself, so there is less of it while it finds little.

        A run with a variant or an option steers throughout, as that is what leads to its faults.
        """
        game = self._game
        is_plain = not (game.rules.amendments or game.options)
        return _QUICK_SHARE if is_plain and self._is_saturated else 0.0

    def _asks_for_guide(self) -> bool:
        """Once, when a run has gone on long enough to repay it and has something left to reach."""
        total = self.total
        factor = 1 if self._settings.is_focused else _PLAIN_TRAINING_FACTOR
        if self._has_asked_for_guide or total.moves < factor * _MOVES_BEFORE_TRAINING:
            return False
        is_long = total.moves_in_games >= _LEAST_GUIDED_LENGTH * total.games
        has_goal = self._settings.is_focused or self.corpus.has_unreached_points
        self._has_asked_for_guide = is_long and has_goal and self._settings.deadline is not None
        return self._has_asked_for_guide
