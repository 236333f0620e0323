"""Prints how often `mcts` beats `random` in each rulebook, with two players and seats alternated.

    python benchmarks/bots.py [--games 20] [--budget 40] [--jobs N] [GAME...]

It fails if any rate is under the bar. The seeds are fixed, so every machine gets the same table.
"""

from __future__ import annotations

import argparse

import ruledeck
from ruledeck.bots import DEFAULT_BUDGET
from ruledeck.stats import Lineup, simulate
from ruledeck.workers import Workers

RULEBOOKS = ("cpu", "harddrive", "netwar", "terminal01", "windows93")
BAR = 0.75


def main() -> int:
    parser = argparse.ArgumentParser(description="Plays mcts against random.")
    parser.add_argument("names", nargs="*", default=RULEBOOKS, metavar="GAME")
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--budget", type=int, default=DEFAULT_BUDGET)
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    lineup = Lineup(("mcts", "random"), given.budget, alternate=True)
    rates = []
    print("| Game | Games | Decided | `mcts` won | 95% interval |\n|---|--:|--:|--:|---|")
    with Workers(given.jobs) as workers:
        for name in given.names:
            game = ruledeck.load(name, players=2)
            tally = simulate(game, given.games, lineup, workers=workers).tally
            rate = tally.bot_win_rate("mcts")
            rates.append(rate.value if rate else 0)
            won = f"{rate.value:.0%} | {rate.low:.0%} to {rate.high:.0%}" if rate else "- | -"
            print(f"| `{name}` | {tally.games} | {tally.bot_wins.total()} | {won} |", flush=True)
    return 1 if min(rates) < BAR else 0


if __name__ == "__main__":
    raise SystemExit(main())
