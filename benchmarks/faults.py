"""Measures how well the fuzzer finds, shrinks and blames the faults in `faults/`.

    python benchmarks/faults.py [NAME...] [--seconds 40] [--seed 0] [--no-shrink] [--proofs]

Each file is a house rule with one mistake, and one test that plays up to the failure. That test is
the proof that the fault can be reached, its name begins with the kind of finding, and its length
is what shrinking is held against. A finding of a repeat plays one whole lap, so a proof's length
includes any of that lap which it leaves to `expect no repeat`. The fuzzer was tuned on `tuning/`,
and `held-out/` was written afterwards. A NAME chooses the files whose paths contain it.

A run uses one process, and stops at its first finding or after so many CPU seconds.
"""

from __future__ import annotations

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import ruledeck
from ruledeck.fuzz import fuzz
from ruledeck.testing import Scenario, repeats

FAULTS = Path(__file__).parent / "faults"
CPU_SECONDS = 40.0  # 20 seconds on two cores
SHORT_ENOUGH = 1.5  # times the proof's length
FAR_OFF = 10**6  # seconds by the clock, so that the run is planned as a timed one


class Proof(NamedTuple):
    kind: str
    moves: int


class Result(NamedTuple):
    """`moves` is None if the fault was missed."""

    proof: Proof
    seconds: float
    moves: int | None = None
    shrunk_from: int = 0
    shrink_seconds: float = 0
    findings: int = 0
    is_blamed: bool = False

    @property
    def is_short(self) -> bool:
        return self.moves is not None and self.moves <= SHORT_ENOUGH * self.proof.moves


def proof_of(game: ruledeck.Game) -> Proof:
    """Raises ValueError unless the file's test fails at its last step, in the way that it says."""
    test = game.rules.tests[-1]
    kind = test.name.partition(":")[0]
    played: list[tuple[ruledeck.State, int]] = []
    scenario = Scenario(game, test, on_move=lambda state, at: played.append((state.clone(), at)))
    try:
        scenario.run()
    except ruledeck.RuleError as error:
        last = test.steps[-1]
        found = last.texts[0] if last.word == "no" else error.kind
        is_refused = "is refused" in error.message or "is not asked" in error.message
        if found == kind and scenario.step is last and not is_refused:
            left = lap_left(played, scenario.state) if kind == "repeat" else 0
            return Proof(kind, scenario.state.moves_made + left)
        raise ValueError(f"the proof fails in another way: {error}") from None
    raise ValueError("the proof does not fail")


def lap_left(played: list[tuple[ruledeck.State, int]], state: ruledeck.State) -> int:
    """The moves that would close the first lap of a repeat, after those that were played."""
    walker = played[0][0] if played else state.clone()
    watch = repeats.RepeatWatch(walker)

    def closes_lap(index: int) -> bool:
        watch.answered(index)
        walker.apply_index(index)
        lap = watch.see()
        return lap is not None and lap.is_endless(walker)

    watch.see()
    if any(closes_lap(index) for _, index in played):
        return 0
    ahead = repeats.search(state)
    assert ahead
    for made, turn in enumerate(ahead.turns, 1):
        index = walker.index_of(turn.text)
        if index is None:  # the lap begins later
            break
        if closes_lap(index):
            return made
    return len(ahead.turns)


def measure(path: Path, seconds: float, seed: int, shrink: bool) -> Result:
    game = ruledeck.load(path)
    proof = proof_of(game)
    began = time.process_time()
    ended: list[float] = []

    def is_done(causes: int) -> bool:
        spent = time.process_time() - began
        if not ended and (causes or spent > seconds):
            ended.append(spent)
        return bool(ended)

    report = fuzz(game, seconds=FAR_OFF, seed=seed, shrink=shrink, until=is_done)
    found = [finding for finding in report.findings if finding.kind == proof.kind]
    if not found or ended[0] > seconds:
        return Result(proof, ended[0], findings=len(report.findings))
    finding = found[0]
    return Result(
        proof,
        ended[0],
        moves=len(finding.turns),
        shrunk_from=finding.shrunk_from,
        shrink_seconds=time.process_time() - began - ended[0],
        findings=len(report.findings),
        is_blamed=any(Path(each.span.source.name).name == path.name for each in finding.suspects),
    )


def row(name: str, result: Result) -> str:
    start = f"{name:42} {result.proof.kind:9}"
    if result.moves is None:
        return f"{start} missed in {result.seconds:.1f} s, with {result.findings} other findings"
    return (
        f"{start} {result.seconds:5.1f} s  {result.shrunk_from:4} -> {result.moves:3} moves "
        f"in {result.shrink_seconds:4.1f} s, proof {result.proof.moves:3}"
        f"{'' if result.is_short else ', long'}{'' if result.is_blamed else ', no suspect'}"
        f"{'' if result.findings == 1 else f', {result.findings} findings'}"
    )


def summary(half: str, results: list[Result]) -> str:
    found = [result for result in results if result.moves is not None]
    median = statistics.median(result.seconds for result in results)
    return (
        f"{half}: found {len(found)} of {len(results)}, median {median:.1f} CPU s; "
        f"{sum(result.is_short for result in found)} within {SHORT_ENOUGH} times the proof; "
        f"{sum(result.is_blamed for result in found)} with a suspect in the house rule; "
        f"{sum(result.findings == 1 for result in found)} as one finding"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="How well the fuzzer finds planted faults.")
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--seconds", type=float, default=CPU_SECONDS, help="CPU seconds for each")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-shrink", action="store_true")
    parser.add_argument("--proofs", action="store_true", help="only replay the proofs")
    arguments = parser.parse_args()
    names = {f"{path.parent.name}/{path.stem}": path for path in sorted(FAULTS.glob("*/*.rules"))}
    chosen = [name for name in names if any(part in name for part in arguments.names or [""])]
    if not chosen:
        sys.exit(f"no fault has such a name; they are in {FAULTS}")
    halves: dict[str, list[Result]] = {}
    with tempfile.TemporaryDirectory() as empty:
        os.environ["RULEDECK_CACHE"] = empty  # so that no trained policy helps
        for name in chosen:
            path = names[name]
            if arguments.proofs:
                print(f"{name:42}", *proof_of(ruledeck.load(path)), flush=True)
                continue
            result = measure(path, arguments.seconds, arguments.seed, not arguments.no_shrink)
            halves.setdefault(path.parent.name, []).append(result)
            print(row(name, result), flush=True)
    for half, results in halves.items():
        print(summary(half, results))


if __name__ == "__main__":
    main()
