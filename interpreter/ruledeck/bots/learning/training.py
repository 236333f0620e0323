"""Gives a game's policy: from the cache, or else by rounds of self-play and improvement.

Training is counted in moves, and each round is cut into the same seeded tasks however many workers
there are. So the same rules give the same policy on any machine.
"""

from __future__ import annotations

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import count, cycle

from ruledeck.bots.learning import cache, selfplay
from ruledeck.bots.learning.stalling import StallGuard
from ruledeck.bots.policy import Policy
from ruledeck.check import check_sources, roots_needed
from ruledeck.engine import Game
from ruledeck.errors import RuledeckError, UsageError
from ruledeck.ir import model
from ruledeck.workers import Workers

MOVES_VARIABLE = "RULEDECK_TRAINING_MOVES"
DEFAULT_MOVES = 400_000

_ROUND_MOVES = 4000
_LEAST_ROUNDS = 10
_TASKS_PER_ROUND = 8
_VARIANT_SHARE = 4  # a variant gets one part in this many of its base's training
_RESUMED_AT = 0.3  # a variant's training goes as its base's did from this share on
_WORTH_SHARING = 50_000  # moves, for which it pays to start processes

Progress = Callable[[int, int], None]  # the moves played so far, and the moves in all


def policy_for(
    *games: Game,
    workers: Workers | None = None,
    progress: Progress | None = None,
    moves: int | None = None,
) -> Policy:
    """One policy for all these games, such as a game and its variant.

    A game without variants or options is trained from nothing for `moves`. Any others start from
    the first one's plain game, and share a quarter as many. If the workers are interrupted, the
    policy is as far as it had got, and is not kept.
    """
    moves = _checked_moves(moves)
    path = cache.path_for(games, moves)
    if found := cache.read(path):
        return found
    if workers is None:
        with Workers(None if moves >= _WORTH_SHARING and _can_fork() else 1) as own:
            policy = policy_for(*games, workers=own, progress=progress, moves=moves)
        if own.interrupted:
            raise KeyboardInterrupt
        return policy
    base = _plain(games[0])
    if base and cache.path_for([base], moves) != path:
        start = policy_for(base, workers=workers, progress=progress, moves=moves)
        policy = train(games, start, moves // _VARIANT_SHARE, workers, progress)
    else:
        policy = train(games, Policy(), moves, workers, progress)
    if not workers.interrupted:
        cache.write(path, policy)
    return policy


def cached_policy(game: Game) -> Policy | None:
    """What `policy_for` would give without training."""
    path = cache.path_for([game], _checked_moves(None))
    return cache.read(path)


def nearest_cached_policy(game: Game) -> Policy | None:
    """The game's own, or else that of the game without its variants and options."""
    if found := cached_policy(game):
        return found
    base = _plain(game) if cache.has_any() else None
    return cached_policy(base) if base else None


def train(
    games: Sequence[Game],
    policy: Policy,
    moves: int,
    workers: Workers,
    progress: Progress | None = None,
) -> Policy:
    """Trains on from `policy`, without the cache."""
    from ruledeck.bots.learning.pruning import Pruner  # numpy is slow to import
    from ruledeck.bots.learning.update import improved

    rounds = _Rounds(games, workers, moves)
    start = _RESUMED_AT if policy.moves else 0
    pruner = None if policy.moves else Pruner()
    played, guard = 0, StallGuard(policy, rounds.trials(policy))
    while played < moves and not workers.interrupted:
        if progress:
            progress(played, moves)
        parts = rounds.play(policy, f"{policy.moves} {played}")
        if not workers.interrupted:
            fallback = guard.fallback(policy, _episodes(parts))
            share = start + (1 - start) * played / moves
            policy = fallback or improved(policy, parts, share, guard.has_stalled, pruner)
        played += max(sum(part.moves for part in parts), rounds.least_moves)
    if progress and not workers.interrupted:
        progress(moves, moves)
    return guard.final(policy)


class _Rounds:
    """Plays the rounds of a training of so many moves."""

    def __init__(self, games: Sequence[Game], workers: Workers, moves: int) -> None:
        self._games = games
        self._workers = workers
        self._tasks = max(_TASKS_PER_ROUND, len(games))
        self._task_moves = max(1, min(_ROUND_MOVES, moves // _LEAST_ROUNDS) // _TASKS_PER_ROUND)
        # A short game counts as longer, so that small games train quickly.
        self._task_games = max(1, self._task_moves // selfplay.SHORT_GAME)
        self.least_moves = self._tasks * self._task_moves

    def play(self, policy: Policy, seed: str) -> list[selfplay.Experience]:
        tasks = [
            selfplay.Task(policy, f"{seed} {number}", self._task_moves, self._task_games)
            for number in range(self._tasks)
        ]
        for game, task in zip(cycle(self._games), tasks):
            self._workers.submit(selfplay.play, game, task)
        results = {task.seed: experience for task, experience in self._workers.results()}
        return [part for task in tasks if (part := results.get(task.seed))]

    def trials(self, policy: Policy) -> Iterator[list[selfplay.Episode]]:
        """The games of one round after another, each played when it is asked for."""
        for number in count():
            if self._workers.interrupted:
                return
            yield _episodes(self.play(policy, f"trial {number}"))


def _episodes(parts: Sequence[selfplay.Experience]) -> list[selfplay.Episode]:
    return [each for part in parts for each in part.episodes]


def _can_fork() -> bool:
    """Processes that are started in any other way would run the caller's script again."""
    is_alone = threading.active_count() == 1 and multiprocessing.parent_process() is None
    return sys.platform == "linux" and is_alone


def _checked_moves(moves: int | None) -> int:
    if moves is None:
        text = os.environ.get(MOVES_VARIABLE) or str(DEFAULT_MOVES)
        if not (text.isascii() and text.isdigit() and len(text) < 16 and int(text)):
            raise UsageError(f"{MOVES_VARIABLE} is a whole number of at least 1, not {text!r}")
        return int(text)
    if type(moves) is not int or moves < 1:
        raise UsageError(f"training takes a whole number of moves, at least 1, not {moves!r}")
    return moves


def _plain(game: Game) -> Game | None:
    """The game without variants or options, unless it then cannot seat as many players."""
    sources = game.rules.sources
    try:
        if not game.rules.variants:
            return Game(game.checked, game.players).prepare() if game.options else game
        base = roots_needed(sources.roots[0], sources)[:1]
        checked = check_sources(model.Sources(base, sources.texts, sources.semantics))
        return Game(checked, game.players).prepare()
    except RuledeckError:
        return None
