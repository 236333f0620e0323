"""Plays `learned` against the first release's `mcts`, with two players and seats alternated.

    python benchmarks/released_mcts.py [--games 100] [GAME...]

The release is taken from git history, and runs in a process of its own. It deals the same game from
the same seed, and is told each move. It fails if `learned` wins under a third of the decided games.

Terminal 01's powers have since been corrected, so its two versions soon offer different moves. Both
bots play the released rules of that book, and `learned` brings today's hints and policy to them.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import ruledeck
from bots import BARS, PLAIN_SEARCH, RULEBOOKS, win_rate
from ruledeck.bots import Policy, make_bot, policy_for
from ruledeck.engine import Game

RELEASE = "cb3108a"
REPOSITORY = Path(__file__).resolve().parent.parent
CORRECTED = ("terminal01",)
OPTIONS = {"harddrive": {"first_lead": "by_lot"}}  # as the release played
LONGEST_GAME = 800  # moves; in CPU a beaten player can stay shut down for ever
PARTED = 2  # the result of a game in which the two versions of the book offered different moves

# Each line in is a game's name, its seed, and the moves since the last line about that game.
# Each line out is the legal moves and the search's pick, or null if a move was refused.
OPPONENT = """
import functools, json, sys
import ruledeck
from ruledeck.bots import make_bot

@functools.cache
def load(name):
    return ruledeck.load(name, players=2)

@functools.lru_cache(1)
def start(name, seed):
    return load(name).start(seed), make_bot("mcts", seed)

for line in sys.stdin:
    name, seed, moves = json.loads(line)
    state, bot = start(name, seed)
    try:
        for move in moves:
            state.apply(move)
    except ruledeck.IllegalMove:
        print("null", flush=True)
        continue
    legal = [str(move) for move in state.moves()]
    print(json.dumps([legal, str(bot.choose(state))] if legal else None), flush=True)
"""


@contextmanager
def release() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        archive = Path(name, "release.zip")
        subprocess.run(["git", "archive", "-o", str(archive), RELEASE], cwd=REPOSITORY, check=True)
        with zipfile.ZipFile(archive) as files:
            files.extractall(name)
        yield Path(name)


def opponent(folder: Path) -> subprocess.Popen[str]:
    environment = os.environ | {"PYTHONPATH": str(folder / "interpreter")}
    command, pipe = [sys.executable, "-c", OPPONENT], subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment)


def playable(name: str, folder: Path) -> Game:
    """The book as both bots can play it."""
    if name not in CORRECTED:
        return ruledeck.load(name, players=2, options=OPTIONS.get(name))
    copy = shutil.copytree(folder / "games" / name, folder / "with-hints" / name)
    shutil.copy(REPOSITORY / "games" / name / "hints.rules", copy)
    return ruledeck.load(copy / f"{name}.rules", players=2)


def play(name: str, game: Game, policy: Policy, seed: int, rival: subprocess.Popen[str]) -> int:
    """1 if `learned` wins, -1 if it loses, 0 if the game is undecided, or else `PARTED`."""
    assert rival.stdin and rival.stdout
    state, bot, seat = game.start(seed), make_bot("learned", seed, policy=policy), seed % 2
    untold: list[str] = []
    while state.move_count and state.moves_made < LONGEST_GAME:
        if state.player == seat:
            move = str(bot.choose(state))
        else:
            print(json.dumps([name, seed, untold]), file=rival.stdin, flush=True)
            legal, move = json.loads(rival.stdout.readline()) or ([], "")
            if sorted(legal) != sorted(map(str, state.moves())):
                return PARTED
            untold = []
        state.apply(move)
        untold.append(move)
    winners = state.result.winners if state.result else ()
    return (seat in winners) - (1 - seat in winners)


def main() -> int:
    parser = argparse.ArgumentParser(description="Plays `learned` against the released `mcts`.")
    parser.add_argument("names", nargs="*", default=RULEBOOKS, metavar="GAME")
    parser.add_argument("--games", type=int, default=100)
    given = parser.parse_args()
    passes = True
    print("| Game | Games | Parted | Decided | `learned` won | 95% interval |")
    print("|---|--:|--:|--:|--:|---|")
    with release() as folder, opponent(folder) as rival:
        for name in given.names:
            game, policy = playable(name, folder), policy_for(ruledeck.load(name, players=2))
            found = Counter(play(name, game, policy, seed, rival) for seed in range(given.games))
            rate = win_rate(found)
            passes &= (rate.value if rate else 0) >= BARS["learned", PLAIN_SEARCH]
            won = f"{rate.value:.0%} | {rate.low:.0%} to {rate.high:.0%}" if rate else "- | -"
            counts = f"{found.total()} | {found[PARTED]} | {found[1] + found[-1]}"
            print(f"| `{name}` | {counts} | {won} |", flush=True)
    return 0 if passes else 1


if __name__ == "__main__":
    raise SystemExit(main())
