"""Measures Ruledeck against its peers, and prints each result as a ratio within this one run.

    python benchmarks/speed.py [MEASURE...] [--rounds N]

The two sides of a ratio take turns, and the median over the rounds is reported.
"""

from __future__ import annotations

import argparse
import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pyspiel

import ruledeck
from ruledeck.fuzz import fuzz
from ruledeck.limits import MAX_MOVES

RULEBOOKS = ("cpu", "harddrive", "terminal01", "windows93", "netwar")
# Moves a second, as a share of OpenSpiel's.
FLOORS = {
    "hearts": 0.65, "leduc": 0.35, "cpu": 0.17, "terminal01": 0.17, "harddrive": 0.14,
    "windows93": 0.13, "netwar": 0.08, "deck-builder": None, "duel": None,
}  # fmt: skip
SHORT_GAMES = 50  # of Leduc, between readings of the clock
SLICE = 0.25  # CPU seconds that one side runs before the other has its turn
FUZZ_SECONDS = 15.0  # of CPU time, as in the command's default run on an idle machine
FAR_OFF = 10**6  # seconds by the clock, so that the run is planned as a timed one
CLONES = 500  # between readings of the clock
CLONED_AT = 30  # moves into a game
WARM_UP = 3.0  # CPU seconds of play before measuring, in which the hot rules are optimized

# A process starts with its parent's peak memory, so commands are started by a small one.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""

Rate = Callable[[], float]
Row = tuple[str, float, str]  # what, the ratio, its target


def ratio(ours: Rate, theirs: Rate, rounds: int) -> float:
    return statistics.median(ours() / theirs() for _ in range(rounds))


def per_second(work: Callable[[], int], seconds: float = SLICE) -> float:
    done = 0
    start = time.process_time()
    while (elapsed := time.process_time() - start) < seconds:
        done += work()
    return done / elapsed


def our_play(game: ruledeck.Game, batch: int = 1) -> Rate:
    seeds = itertools.count()

    def play() -> int:
        moves = 0
        for _ in range(batch):
            state = game.start(seed=next(seeds))
            last = moves + MAX_MOVES
            while not state.over and moves < last:
                state.apply(random.choice(state.moves()))
                moves += 1
        return moves

    per_second(play, WARM_UP)
    return lambda: per_second(play)


def peer_step(state: pyspiel.State) -> bool:
    """One action of an OpenSpiel game, and whether it was a player's. Chance is uniform here."""
    is_decision = not state.is_chance_node()
    state.apply_action(random.choice(state.legal_actions()))
    return is_decision


def peer_play(name: str, batch: int = 1) -> Rate:
    game = pyspiel.load_game(name)

    def play() -> int:
        moves = 0
        for _ in range(batch):
            state = game.new_initial_state()
            while not state.is_terminal():
                if state.is_chance_node():
                    state.apply_action(random.choice(state.chance_outcomes())[0])
                else:
                    state.apply_action(random.choice(state.legal_actions()))
                    moves += 1
        return moves

    return lambda: per_second(play)


def play(rounds: int) -> Iterator[Row]:
    for name, floor in FLOORS.items():
        peer, batch = ("leduc_poker", SHORT_GAMES) if name == "leduc" else ("hearts", 1)
        ours, theirs = our_play(ruledeck.load(name), batch), peer_play(peer, batch)
        target = f">= {floor:.2f}" if floor else "no floor"
        yield f"{name} : OpenSpiel {peer}", ratio(ours, theirs, rounds), target


def optimizer(rounds: int) -> Iterator[Row]:
    for name in ("hearts", "cpu"):
        game = ruledeck.load(name)
        gain = ratio(our_play(game), our_play(game.configured(optimize=False)), rounds)
        yield f"{name} : the tree walk alone", gain, "no floor"


def short(rounds: int) -> Iterator[Row]:
    """Compiling must repay its time even in a short run."""
    simulate = ("--games", "200", "--jobs", "1")
    for words in (
        ("test", "cpu"),
        ("simulate", "leduc", *simulate),
        ("simulate", "hearts", *simulate),
    ):
        cost = ratio(cpu_time(*words), cpu_time(*words, walks=True), rounds)
        yield f"cost of ruledeck {' '.join(words[:4])} : on the tree walk", cost, "about 1, or less"


def after_cpu(seconds: float) -> Callable[[int], bool]:
    """By the clock, a busy machine would give a shorter run, with more of it spent starting up."""
    end = time.process_time() + seconds
    return lambda _: time.process_time() > end


def fuzzing(_rounds: int) -> Iterator[Row]:
    for name in ("hearts", *RULEBOOKS):
        game = ruledeck.load(name)
        plain = our_play(game)
        rates = [plain() for _ in range(4)]
        start = time.process_time()
        report = fuzz(game, seconds=FAR_OFF, vary_players=False, until=after_cpu(FUZZ_SECONDS))
        fuzzed = report.moves / (time.process_time() - start)
        rates += [plain() for _ in range(4)]
        yield f"fuzzing {name} : playing it", fuzzed / statistics.mean(rates), ">= 0.25"


def clones(state: ruledeck.State | pyspiel.State) -> Rate:
    return lambda: per_second(lambda: len([state.clone() and None for _ in range(CLONES)]))


def after(game: ruledeck.Game, moves: int) -> ruledeck.State:
    """A game that is still going after this many random moves."""
    for seed in itertools.count():
        state, choices = game.start(seed), random.Random(seed)
        while not state.over and state.moves_made < moves:
            state.apply(choices.choice(state.moves()))
        if not state.over:
            break
    return state


def clone(rounds: int) -> Iterator[Row]:
    peer = pyspiel.load_game("hearts").new_initial_state()
    decisions = 0
    while decisions < CLONED_AT:
        if peer_step(peer):
            decisions += 1
    ours = after(ruledeck.load("hearts"), CLONED_AT)
    yield "cost of clone, hearts : OpenSpiel", ratio(clones(peer), clones(ours), rounds), "<= 10"
    for name, first, last in (("hearts", 5, 60), ("cpu", 20, 1000)):
        early, late = (clones(after(ruledeck.load(name), moves)) for moves in (first, last))
        yield (
            f"cost of clone, {name} at move {last} : {first}",
            ratio(early, late, rounds),
            "about 1",
        )


def command(*words: str, walks: bool = False) -> tuple[float, float, float]:
    """A whole process's wall seconds, CPU seconds, and peak megabytes."""
    # As in an installed copy, Python may keep its bytecode.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    environment["RULEDECK_TREE_WALK"] = "1" if walks else "0"
    launch = [sys.executable, "-c", LAUNCHER, sys.executable, *words]
    wall, cpu, megabytes = map(float, subprocess.check_output(launch, env=environment).split())
    return wall, cpu, megabytes


def cpu_time(*words: str, walks: bool = False) -> Rate:
    return lambda: command("-m", "ruledeck", *words, walks=walks)[1]


def check(rounds: int) -> Iterator[Row]:
    def size(name: str) -> int:
        return sum(map(len, ruledeck.load(name).rules.sources.texts.values()))

    largest = max(RULEBOOKS, key=size)
    cost = ratio(
        cpu_time("check", largest),
        lambda: command("-c", "import lark, attrs, cattrs, typer, rich.console")[1],
        rounds,
    )
    yield f"ruledeck check {largest} : importing the libraries", cost, "<= 5"


def fuzz_command(name: str, games: int, jobs: int) -> tuple[float, float, float]:
    return command(
        "-m", "ruledeck", "fuzz", name, "--games", str(games), "--jobs", str(jobs), "--json"
    )


def workers(_rounds: int) -> Iterator[Row]:
    one, two = (fuzz_command("harddrive", 500, jobs)[0] for jobs in (1, 2))
    yield "fuzz speed, two workers : one", one / two, ">= 1.7"


def memory(_rounds: int) -> Iterator[Row]:
    few, many = (fuzz_command("windows93", games, 1)[2] for games in (40, 400))
    yield "peak memory, 400 games of windows93 : 40", many / few, "<= 1.5"
    yield "peak memory of that worker, MB", many, "< 300"


def with_cards(folder: str, count: int) -> Path:
    """A game of 40 cards, among `count` that each have a trigger and a continuous effect."""
    cards = "".join(
        f'card "Card {n}": {"Used" if n < 40 else "Card"}\n'
        f"    power = {n % 7}\n"
        f"    after arrive(this): this.owner.score += {n % 3}\n"
        "    while this in this.owner.field:\n"
        "        modify strength(c) if c.owner == this.owner: it + 1\n"
        for n in range(count)
    )
    path = Path(folder, f"cards-{count}.rules")
    path.write_text(Path(__file__).with_name("many-cards.rules").read_text() + cards)
    return path


def cards(rounds: int) -> Iterator[Row]:
    def load_time(path: Path) -> float:
        # A new last line each time, so that nothing is remembered from an earlier load.
        path.write_text(f"{path.read_text()}\n")
        start = time.process_time()
        ruledeck.load(path)
        return time.process_time() - start

    with tempfile.TemporaryDirectory() as folder:
        few, many = with_cards(folder, 100), with_cards(folder, 1000)
        growth = ratio(lambda: load_time(many), lambda: load_time(few), rounds)
        yield "load time, 1,000 card definitions : 100", growth, "about 10"
        slowdown = ratio(our_play(ruledeck.load(few)), our_play(ruledeck.load(many)), rounds)
        yield "time a move, 1,000 card definitions : 100", slowdown, "<= 1.5"


MEASURES = {
    each.__name__: each
    for each in (play, optimizer, short, fuzzing, clone, check, workers, memory, cards)
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Ruledeck's speed, as ratios.")
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(MEASURES))
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    if unknown := set(arguments.measures) - set(MEASURES):
        parser.error(f"there is no measure called {unknown.pop()}")
    for name in arguments.measures or MEASURES:
        for what, value, target in MEASURES[name](arguments.rounds):
            print(f"{what:64}{value:9.3f}   {target}", flush=True)


if __name__ == "__main__":
    main()
