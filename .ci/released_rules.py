"""Holds the promise that rules written for the release keep working.

It takes the release's games and examples from git history, and runs today's `ruledeck` on them.
Their tests must pass, and the release's house rules must load over today's bundled games.
"""

from __future__ import annotations

import gc
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from functools import partial
from pathlib import Path
from traceback import format_exception
from typing import TypeVar

from typer.testing import CliRunner

from ruledeck.ui.cli import build_app

RELEASE = "cb3108a"
FOLDERS = ("games", "stdlib", "examples")
REPOSITORY = Path(__file__).resolve().parent.parent
ALLOCATIONS_PER_COLLECTION = 200_000  # the default would take much of the time

# `ruledeck` or `pytest`, then its arguments. Paths are relative to the release's files.
Command = tuple[str, ...]
Task = TypeVar("Task")
Result = TypeVar("Result")


class MissingFiles(Exception):
    """There is nothing to check, which must not pass for success."""


def in_parallel(
    work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int | None = None
) -> list[Result]:
    """The results, in order. There is a process for each core, unless `jobs` says otherwise."""
    if jobs == 1:
        return list(map(work, tasks))
    with ProcessPoolExecutor(jobs, initializer=collect_seldom) as pool:
        return list(pool.map(work, tasks))


def collect_seldom() -> None:
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)


def extract(commit: str, folder: Path) -> None:
    archive = folder / "release.zip"
    command = ["git", "archive", "--output", str(archive), commit, *FOLDERS]
    done = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)
    if done.returncode != 0:
        raise MissingFiles(
            f"cannot read commit {commit}: {done.stderr.strip()}\n"
            "In a shallow clone, run `git fetch --unshallow` first."
        )
    with zipfile.ZipFile(archive) as files:
        files.extractall(folder)


def commands(folder: Path) -> Iterator[Command]:
    def files(pattern: str) -> list[Path]:
        found = sorted(path.relative_to(folder) for path in folder.glob(pattern))
        if not found:
            raise MissingFiles(f"the release has no {pattern}")
        return found

    rulebooks = {
        path.stem: path for path in files("games/*/*.rules") if path.stem == path.parent.name
    }
    games = [*rulebooks.values(), *files("games/classics/*.rules"), *files("examples/*/*.rules")]
    for game in games:
        yield "ruledeck", "test", str(game)
    for house_rule in files("examples/house-rules/*/*.rules"):
        # Its tests run over the game that they were written for, since a game may be corrected.
        yield "ruledeck", "test", str(rulebooks[house_rule.parent.name]), str(house_rule)
        # Alone, it loads over today's bundled game.
        yield "ruledeck", "check", str(house_rule)
    for python_tests in files("examples/*/test_*.py"):
        yield "pytest", "--quiet", str(python_tests)


def run(command: Command) -> tuple[int, str]:
    """Its exit status and output. `ruledeck` runs in this process, to parse each file once."""
    program, *arguments = command
    if program != "ruledeck":
        done = subprocess.run([sys.executable, "-m", *command], capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr
    result = CliRunner().invoke(build_app(arguments[:1]), arguments)
    has_crashed = isinstance(result.exception, Exception)
    crash = format_exception(result.exception) if has_crashed else []
    return result.exit_code, "".join([result.output, *crash])


def failure(folder: Path, command: Command) -> str | None:
    """The command and its output, if it fails."""
    with chdir(folder):
        status, output = run(command)
    return f"FAILED: {' '.join(command)}\n{output}" if status else None


def check(folder: Path, jobs: int | None = None) -> int:
    """Prints what fails among the release's files in `folder`, and returns an exit status."""
    planned = list(commands(folder))
    failures = [each for each in in_parallel(partial(failure, folder), planned, jobs) if each]
    for report in failures:
        print(report)
    print(f"The release's rules on today's code: {len(planned)} checks, {len(failures)} failed")
    return 1 if failures else 0


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        try:
            extract(RELEASE, Path(folder))
            return check(Path(folder))
        except MissingFiles as error:
            print(f"error: {error}", file=sys.stderr)
            return 2


if __name__ == "__main__":
    sys.exit(main())
