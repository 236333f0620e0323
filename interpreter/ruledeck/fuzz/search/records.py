"""What a worker is told about a batch, and what it reports back."""

from __future__ import annotations

import math
from collections import Counter

from attrs import Factory, define, frozen

from ruledeck.bots.policy import Policy
from ruledeck.fuzz.common.causes import Failure
from ruledeck.fuzz.common.setups import Setup
from ruledeck.fuzz.search.corpus import Checkpoint, GamePath
from ruledeck.fuzz.search.features import Feature


@frozen
class Batch:
    """`counts` and `depths` are the corpus's. `known` gives the fewest moves to each cause.

    `openings` is how many moves of openings to play for each one in a whole game. A `quick_share`
    of play has every check and coverage, but no other features and only cheap policies.
    """

    run_id: str
    number: int
    seed: int
    games: int
    setups: tuple[Setup, ...]
    starts: tuple[Checkpoint, ...]
    counts: dict[Feature, int]
    depths: dict[Feature, int]
    known: dict[str, int]
    moves_before: int
    max_moves: int
    openings: float
    quick_share: float = 0.0
    guide: Policy | None = None
    trains_guide: bool = False
    seconds: float = math.inf  # a length of time, since a worker's clock may say anything


@define
class FailureRecord:
    """A cause, the shortest way to it, and how often it occurred."""

    failure: Failure
    path: GamePath
    count: int = 1


@define
class BatchResult:
    """`stalls` counts the actions in the last moves of the unfinished games.

    `full_loops` counts the games that used up the whole step budget.
    """

    games: int = 0
    moves: int = 0
    moves_in_games: int = 0
    unfinished: int = 0
    full_loops: int = 0
    stalls: Counter[str] = Factory(Counter)
    counts: Counter[Feature] = Factory(Counter)
    checkpoints: dict[Feature, Checkpoint] = Factory(dict)
    constants: set[int] = Factory(set)
    failures: dict[str, FailureRecord] = Factory(dict)
    guide: Policy | None = None


def merge_failure(failures: dict[str, FailureRecord], new: FailureRecord) -> None:
    old = failures.setdefault(new.failure.cause, new)
    if old is not new:
        old.count += new.count
        if new.path.size < old.path.size:
            old.failure = new.failure
            old.path = new.path
