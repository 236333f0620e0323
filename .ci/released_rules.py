"""Holds the promise that rules written for the release keep working.

It takes the release's games and examples from git history, and runs today's `ruledeck` on them.
Their tests must pass, and the release's house rules must load over today's bundled games.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

RELEASE = "cb3108a"
FOLDERS = ("games", "stdlib", "examples")
REPOSITORY = Path(__file__).resolve().parent.parent

# A module to run with `python -m`, then its arguments. Paths are relative to the release's files.
Command = tuple[str, ...]


class MissingFiles(Exception):
    """There is nothing to check, which must not pass for success."""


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


def failure(command: Command, folder: Path) -> str | None:
    """The command and its output, if it fails."""
    done = subprocess.run(
        [sys.executable, "-m", *command], cwd=folder, capture_output=True, text=True
    )
    if done.returncode == 0:
        return None
    return f"FAILED: {' '.join(command)}\n{done.stdout}{done.stderr}"


def check(folder: Path) -> int:
    """Prints what fails among the release's files in `folder`, and returns an exit status."""
    planned = list(commands(folder))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda command: failure(command, folder), planned)
        failures = [report for report in results if report]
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
