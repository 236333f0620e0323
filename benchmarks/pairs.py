"""The speed of `validate`'s pairs, as a share of `simulate`'s, in moves for each CPU second.

    python benchmarks/pairs.py GAME VARIANT [BOT [PAIRS]]

Both games are timed both ways, in turns, so that the load on the machine cancels out.
"""

from __future__ import annotations

import sys
import time
from collections import Counter

import ruledeck
from ruledeck.stats import Lineup, simulate
from ruledeck.validation.baseline import parent_game
from ruledeck.validation.pairs import Mode, Pairing
from ruledeck.workers import Workers

_TURNS = 4
_MODES: tuple[Mode, ...] = ("fast", "watched")


def main(game: str, variant_file: str, bot: str = "learned", pairs: str = "100") -> None:
    variant = ruledeck.load(game, variant_file)
    base = parent_game(variant)
    with Workers() as workers:
        lineup = Lineup((bot,)).ready(base, variant, workers=workers)
    pairing = Pairing(base, variant)
    size = max(1, int(pairs) // _TURNS)
    moves, seconds = Counter[str](), dict.fromkeys(("simulate", *_MODES), 0.0)

    def play(way: Mode | None, seed: int) -> int:
        if way is None:
            return sum(simulate(each, size, lineup, seed).tally.moves for each in (base, variant))
        played = (pairing.play(lineup, seed, number, way) for number in range(size))
        return sum(pair.base.moves + pair.variant.moves for pair in played)

    for seed in range(_TURNS + 1):
        for way in (None, *_MODES):
            began = time.process_time()
            made = play(way, seed)
            if seed:  # the first turn compiles the rules
                moves[way or "simulate"] += made
                seconds[way or "simulate"] += time.process_time() - began
    speeds = {way: moves[way] / seconds[way] for way in seconds}
    for name, speed in speeds.items():
        print(f"{name:9} {speed:9,.0f} moves/s  {speed / speeds['simulate']:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
