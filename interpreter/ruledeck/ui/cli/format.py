"""`ruledeck format`: rules files in the one layout."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from ruledeck.errors import CheckError, UsageError
from ruledeck.source import read_source
from ruledeck.source.files import write_whole
from ruledeck.source.text import counted
from ruledeck.syntax import formatted
from ruledeck.ui.cli.shared import common
from ruledeck.ui.console import say

Paths = Annotated[
    list[str], typer.Argument(metavar="PATH...", help="Rules files, or folders to search for them.")
]
Check = Annotated[
    bool, typer.Option("--check", help="Change nothing, and fail if a file would change.")
]
_Outcome = Literal["changed", "unchanged", "left alone"]


def format(paths: Paths, check: Check = False) -> None:
    """Lay out .rules files."""
    with common.reporting():
        files = dict.fromkeys(_rules_files(paths))
        outcomes = Counter(_format_file(file, check) for file in files)
    tally = f"{outcomes['changed']} {'would change' if check else 'changed'}"
    if outcomes["left alone"]:
        tally += f", {outcomes['left alone']} left alone because of errors"
    say(f"{counted(len(files), 'file')}, {tally}")
    if outcomes["left alone"] or (check and outcomes["changed"]):
        raise typer.Exit(common.RULES_PROBLEM)


def _rules_files(names: Sequence[str]) -> Iterator[Path]:
    for name in names:
        path = Path(name)
        if os.path.isdir(path):
            for found in sorted(path.rglob("*.rules")):
                is_hidden = any(part.startswith(".") for part in found.relative_to(path).parts)
                if found.is_file() and not is_hidden:
                    yield found
        elif not os.path.exists(path):
            raise UsageError(f"there is no file or folder {name}")
        elif path.suffix.lower() != ".rules":
            raise UsageError(f"{name} is not a .rules file, and only those are laid out")
        else:
            yield path


def _format_file(path: Path, check: bool) -> _Outcome:
    try:
        source, warnings = read_source(path, str(path))
        text = formatted(source)
        if text == source.original:
            return "unchanged"
        if not check:
            # Windows-1252 is a guess, so such a file keeps its bytes, whatever they stand for.
            is_guess = any(warning.code == "not-utf8" for warning in warnings)
            write_whole(text.encode("cp1252" if is_guess else "utf-8"), path)
    except CheckError as error:
        common.print_diagnostics(error.diagnostics, stderr=True)
        return "left alone"
    except UsageError as error:
        say(f"error: {error}", stderr=True)
        return "left alone"
    say(f"{'would change' if check else 'changed'} {path}")
    return "changed"
