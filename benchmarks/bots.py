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
from itertools import count
from statistics import median

import ruledeck
from ruledeck.bots import Bot, Policy, make_bot, policy_for
from ruledeck.engine import Game, State, ended_at_limit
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
LEAST_PROPER = 0.9  # the share of its own games that end, and not at a limit

GAMES_AT_A_TIME = 10
MOST_GAMES = 400
LONGEST_GAME = 2000
OWN_GAMES = 200
WARM_UP_MOVES = 10_000
TIMED_MOVES = 3000
TIMINGS = 25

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


def ends_properly(game: Game, task: tuple[Policy, int]) -> bool:
    policy, seed = task
    state = played(game, make_bot("learned", seed, policy=policy), seed)
    return state.result is not None and not ended_at_limit(state)


def played(game: Game, bot: Bot, seed: int) -> State:
    """A game with this bot in every seat."""
    state = game.start(seed)
    while state.move_count and state.moves_made < LONGEST_GAME:
        state.apply(bot.choose(state))
    return state


def cost(game: Game, policy: Policy) -> float:
    """The processor time of a move in games of `learned`, over that in games of `random`.

    The two take turns, so that a change in the machine's speed bears on both.
    """
    seeds = count()

    def time_of_move(kind: str, least_moves: int) -> float:
        bot, moves, started = make_bot(kind, next(seeds), policy=policy), 0, time.process_time()
        while moves < least_moves:
            moves += max(1, played(game, bot, next(seeds)).moves_made)
        return (time.process_time() - started) / moves

    def ratio(moves: int) -> float:
        return time_of_move("learned", moves) / time_of_move("random", moves)

    ratio(WARM_UP_MOVES)  # which compiles the rules
    return median(ratio(TIMED_MOVES) for _ in range(TIMINGS))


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
        print("\n| Game | Cost of `learned`, in random moves | Own games that end properly |")
        print("|---|--:|--:|")
        for name, game in games.items():
            policy = policy_for(game, workers=workers)
            ratio = cost(game, policy)
            proper = sum(workers.map(ends_properly, game, [(policy, n) for n in range(OWN_GAMES)]))
            passes &= ratio <= HIGHEST_COST and proper >= LEAST_PROPER * OWN_GAMES
            print(f"| `{name}` | {ratio:.1f} | {proper} of {OWN_GAMES} |", flush=True)
    return 0 if passes else 1


if __name__ == "__main__":
    raise SystemExit(main())
