"""The speed of `validate`'s pairs, as a share of `simulate`'s, in moves for each CPU second.

    python benchmarks/pairs.py [VARIANT...] [--seats BOT] [--precision POINTS]

Each row times a whole run of pairs, with its watching, compiling and looks at the intervals. After
every few pairs `simulate` plays as many games of both kinds, so the machine's load cancels out.
"""

from __future__ import annotations

import argparse
import time
from pathlib import Path

from attrs import evolve

import ruledeck
from ruledeck.limits import rare_collection
from ruledeck.stats import Lineup, simulate
from ruledeck.validation.baseline import parent_game
from ruledeck.validation.comparison import Plan, play_pairs
from ruledeck.validation.verdict import DEFAULT_PRECISION
from ruledeck.workers import Workers

EXAMPLES = Path(__file__).resolve().parent.parent / "examples" / "house-rules"
# One rule that parts nearly every pair at once, and one that leaves many together.
VARIANTS = (
    EXAMPLES / "harddrive" / "three-actions.rules",
    EXAMPLES / "netwar" / "reinforcements.rules",
)
FLOOR = 0.8
TURN = 20  # pairs


def measure(file: Path, bot: str, precision: float, workers: Workers) -> tuple[int, float]:
    """The number of pairs, and the ratio of the speeds."""
    variant = ruledeck.load(file)
    base = parent_game(variant)
    # Training compiles a game's rules, so it has copies of its own.
    lineup = Lineup((bot,)).ready(base.recipe.load(), variant.recipe.load(), workers=workers)
    games, moves, seconds = 0, 0, 0.0
    for game in (base, variant):
        simulate(game, 1, lineup, workers=workers)

    def catch_up(pairs: int, _expected: float) -> None:
        nonlocal games, moves, seconds
        if pairs - games >= TURN:
            began = time.process_time()
            for game in (base, variant):
                moves += simulate(game, pairs - games, lineup, pairs, workers=workers).tally.moves
            seconds += time.process_time() - began
            games = pairs

    plan = Plan(
        base.recipe, lineup, 0, None, precision / 100, variant.players, is_known_to_differ=True
    )
    # The first pair loads the plain game, which is not to be timed.
    play_pairs(variant, evolve(plan, games=1), workers, lambda *_: None)
    began = time.process_time()
    pairs = play_pairs(variant, plan, workers, catch_up)
    paired_seconds = time.process_time() - began - seconds
    paired_moves = sum(pair.base.moves + pair.variant.moves for pair in pairs)
    return len(pairs), (paired_moves / paired_seconds) / (moves / seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description="The speed of pairs against `simulate`'s.")
    parser.add_argument("variants", nargs="*", type=Path, default=VARIANTS, metavar="VARIANT")
    parser.add_argument("--seats", default="learned", metavar="BOT")
    parser.add_argument("--precision", type=float, default=DEFAULT_PRECISION, metavar="POINTS")
    arguments = parser.parse_args()
    with Workers(1) as workers, rare_collection():
        for file in arguments.variants:
            pairs, ratio = measure(file, arguments.seats, arguments.precision, workers)
            what = f"{file.parent.name}/{file.name}, {pairs:,} pairs : simulate"
            print(f"{what:64}{ratio:9.3f}   >= {FLOOR}", flush=True)


if __name__ == "__main__":
    main()
