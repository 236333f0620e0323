"""Prints how strong the bots are in each rulebook, with two players and seats alternated.

    python benchmarks/bots.py [--match A,B]... [--points 10] [--jobs N] [GAME...]

Each match goes on until its 95% interval is within `--points` either way. The seeds are fixed, so
every machine gets the same win rates. It fails if a rate is under its bar, or a cost is over.
`plain-mcts` is `mcts` without the learned policy.
"""

from __future__ import annotations

import argparse
import time
from collections import Counter

import ruledeck
from ruledeck.bots import Policy, make_bot, policy_for
from ruledeck.engine import Game
from ruledeck.stats.intervals import Estimate, proportion
from ruledeck.workers import Workers

RULEBOOKS = ("cpu", "harddrive", "netwar", "terminal01", "windows93")
PLAIN_SEARCH = "plain-mcts"
# The least share of decided games that the first bot should win.
BARS = {
    ("learned", "random"): 0.9,
    ("learned", PLAIN_SEARCH): 1 / 3,
    ("mcts", "random"): 0.75,
}
HIGHEST_COST = 3  # of a move of `learned`, in moves of `random`

GAMES_AT_A_TIME = 10
MOST_GAMES = 400
LONGEST_GAME = 2000
TIMED_MOVES = 5000

Match = tuple[str, str]


def play(game: Game, task: tuple[Match, Policy, int]) -> int:
    """1 if the first bot wins this game, -1 if the second does, and 0 if it is undecided."""
    kinds, policy, seed = task
    bots = [
        make_bot("mcts", seed, policy=Policy())
        if kind == PLAIN_SEARCH
        else make_bot(kind, seed, policy=policy, game=game)
        for kind in kinds
    ]
    first = seed % 2  # the first bot's seat
    state = game.start(seed)
    while state.move_count and state.moves_made < LONGEST_GAME:
        state.apply(bots[state.player != first].choose(state))
    winners = state.result.winners if state.result else ()
    return (first in winners) - (1 - first in winners)


def results(game: Game, kinds: Match, points: float, workers: Workers) -> Counter[int]:
    policy = policy_for(game, workers=workers)
    found = Counter[int]()
    for start in range(0, MOST_GAMES, GAMES_AT_A_TIME):
        tasks = [(kinds, policy, start + number) for number in range(GAMES_AT_A_TIME)]
        found.update(workers.map(play, game, tasks))
        rate = win_rate(found)
        if rate and all(
            abs(end - rate.value) <= points / 100 for end in (rate.low or 0, rate.high or 1)
        ):
            break
    return found


def win_rate(found: Counter[int]) -> Estimate | None:
    decided = found[1] + found[-1]
    return proportion(found[1], decided) if decided else None


def cost(game: Game, policy: Policy) -> float:
    """The processor time of a move in games of `learned`, over that in games of `random`."""
    times = {}
    for kind in ("learned", "random") * 2:  # the first of each compiles the rules
        bot, moves, started = make_bot(kind, 0, policy=policy), 0, time.process_time()
        while moves < TIMED_MOVES:
            state = game.start(moves)
            while state.move_count and state.moves_made < LONGEST_GAME:
                state.apply(bot.choose(state))
            moves += max(1, state.moves_made)
        times[kind] = (time.process_time() - started) / moves
    return times["learned"] / times["random"]


def pair(text: str) -> Match:
    first, second = text.split(",")
    return first, second


def main() -> int:
    parser = argparse.ArgumentParser(description="Plays the bots against each other.")
    parser.add_argument("names", nargs="*", default=RULEBOOKS, metavar="GAME")
    parser.add_argument("--match", type=pair, action="append", metavar="A,B")
    parser.add_argument("--points", type=float, default=10)
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    games = {name: ruledeck.load(name, players=2) for name in given.names}
    passes = True
    print("| Game | Match | Games | Decided | The first won | 95% interval |")
    print("|---|---|--:|--:|--:|---|")
    with Workers(given.jobs) as workers:
        for seats in given.match or BARS:
            for name, game in games.items():
                found = results(game, seats, given.points, workers)
                rate = win_rate(found)
                passes &= (rate.value if rate else 0) >= BARS.get(seats, 0)
                won = f"{rate.value:.0%} | {rate.low:.0%} to {rate.high:.0%}" if rate else "- | -"
                counts = f"{found.total()} | {found[1] + found[-1]}"
                print(f"| `{name}` | {' v '.join(seats)} | {counts} | {won} |", flush=True)
        print("\n| Game | Cost of a learned move, in random moves |\n|---|--:|")
        for name, game in games.items():
            ratio = cost(game, policy_for(game, workers=workers))
            passes &= ratio <= HIGHEST_COST
            print(f"| `{name}` | {ratio:.1f} |", flush=True)
    return 0 if passes else 1


if __name__ == "__main__":
    raise SystemExit(main())
