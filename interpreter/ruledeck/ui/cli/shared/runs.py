"""The flags and output files that `simulate` and `validate` share."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from ruledeck.errors import UsageError
from ruledeck.source.files import File, try_writing, write_or_rescue
from ruledeck.source.text import counted
from ruledeck.ui.cli import INTERRUPTED as INTERRUPTED
from ruledeck.ui.console import say

if TYPE_CHECKING:
    from ruledeck.stats import Lineup
    from ruledeck.workers import Workers

Seats = Annotated[
    str,
    typer.Option(
        "--seats",
        metavar="BOTS",
        help="random, learned, mcts or a game's own: one for all, or one a seat with commas.",
    ),
]
Budget = Annotated[
    int | None,
    typer.Option("--budget", metavar="N", min=1, help="How often mcts plays ahead for each move."),
]
Report = Annotated[
    str | None,
    typer.Option("--report", metavar="FILE.html", help="Also write a page with charts and source."),
]
Everything = Annotated[bool, typer.Option("--all", help="Cut no list short.")]


def lineup(seats: str, budget: int | None, max_moves: int, alternate: bool = False) -> Lineup:
    from ruledeck.bots import KINDS
    from ruledeck.stats import Lineup

    named = map(str.strip, seats.split(","))
    kinds = tuple(name.lower() if name.lower() in (*KINDS, "human") else name for name in named)
    if "human" in kinds:
        raise UsageError("only bots can be seated here; `ruledeck play` seats people")
    found = Lineup(kinds, budget, alternate, max_moves)
    if budget and set(kinds) <= {"random", "learned"}:
        raise UsageError("--budget is for `mcts` seats; add `--seats mcts`")
    return found


def players(given: int | None, lineup: Lineup) -> int | None:
    """Naming a bot for each seat says how many play."""
    return len(lineup.seats) if given is None and len(lineup.seats) > 1 else given


def check_output(flag: str, path: str | None, *suffixes: str, inputs: Sequence[File] = ()) -> None:
    """Refuses now what could not be written after the games. `inputs` is `game.checked.inputs`."""
    if path is None:
        return
    if os.path.isdir(path):
        raise UsageError(f"{flag} needs a file, and `{path}` is a folder")
    if not path.lower().endswith(suffixes):
        raise UsageError(f"{flag} needs a name that ends in {suffixes[0]}, not `{path}`")
    try_writing(path, inputs)


def check_findings_folder(folder: str) -> None:
    """Only warns, since there may be no findings, and the report shows each in full."""
    try:
        try_writing(os.path.join(folder, "finding.rules"), make_folder=True)
    except UsageError as error:
        say(f"warning: {error}", "yellow", stderr=True)


def write(data: bytes, path: str, inputs: Sequence[File] = ()) -> None:
    write_or_rescue(data, path, inputs)
    say(f"Wrote {path}", stderr=True)


def warn_of_losses(workers: Workers) -> None:
    if workers.interrupted:
        say("Interrupted: this covers only the games played so far.", "bold yellow", stderr=True)
    if workers.lost:
        batches = counted(len(workers.lost), "lot")
        say(f"warning: {batches} of games killed a worker twice, and went uncounted.", stderr=True)
