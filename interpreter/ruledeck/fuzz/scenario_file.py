"""Writes a finding as a variant that holds one test, which fails until the rule is mended."""

from __future__ import annotations

import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from attrs import evolve

from ruledeck.check import location
from ruledeck.errors import CheckError, UsageError
from ruledeck.fuzz.findings import Finding
from ruledeck.fuzz.shrinking.examples import Chance, ChanceEntry
from ruledeck.ir import model
from ruledeck.source import Source
from ruledeck.source.files import relative_name, write_whole
from ruledeck.syntax import formatted, quote

_WIDTH = 100
_CHANCE_WIDTH = _WIDTH - 6  # less the indent and a comma
_ENTRY_WIDTH = _WIDTH - 12  # less the indent and `chance`
_ROW_WIDTH = _WIDTH - 8  # less two indents
_DIGEST_LENGTH = 6
_MAX_TITLE = 300
_MIN_LAPS = 4
_MAX_LAP_MOVES = 12
_BARE_MOVE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_+@.'-]*( [A-Za-z0-9+][A-Za-z0-9_+@.'-]*)*")


def write_all(findings: list[Finding], rules: model.Rules, folder: Path) -> str | None:
    """Sets each one's `test_file`. Gives the reason if one could not be written.

    It does not raise, since a full disk must not cost the user the report.
    """
    problem = None
    for index, finding in enumerate(findings):
        try:
            findings[index] = evolve(finding, test_file=write(finding, rules, folder))
        except UsageError as error:
            problem = problem or str(error)
    return problem


def write(finding: Finding, rules: model.Rules, folder: Path) -> Path:
    """One cause always has one file name, so a later run replaces the file rather than adding."""
    roots = rules.sources.roots
    digest = sha256(" ".join([finding.cause, *roots[1:]]).encode()).hexdigest()[:_DIGEST_LENGTH]
    path = folder / f"{Path(roots[0]).stem}-{finding.kind}-{digest}.rules"
    inputs = map(location, rules.sources.texts)
    write_whole(text(finding, rules, folder, digest).encode(), path, inputs, make_folder=True)
    return path


def text(finding: Finding, rules: model.Rules, folder: Path, digest: str) -> str:
    base, *variants = rules.sources.roots
    is_bundled = base.startswith("@games/")
    of = Path(base).stem.replace("-", "_") if is_bundled else _relative(base, folder)
    lines = [
        "# Written by `ruledeck fuzz`. The test fails until the rule is mended.",
        f"variant {quote(f'Finding {digest}')} of {of}",
        *(f"use {_relative(variant, folder)}" for variant in variants),
        "",
        f"test {quote(f'finding {digest} ({finding.kind}): {finding.message}'[:_MAX_TITLE])}:",
        *(f"    {step}" for step in steps(finding)),
    ]
    source = Source("finding", "\n".join(lines) + "\n")
    try:
        return formatted(source)
    except CheckError:  # a finding is worth keeping even if it must be edited to load
        return source.text


def _relative(name: str, folder: Path) -> str:
    return quote(relative_name(location(name), folder))


def steps(finding: Finding) -> Iterator[str]:
    moves = [f"{seat}: {_move(text)}" for seat, text in finding.turns]
    if finding.opening:
        yield "while legal"
        yield from finding.opening[0]
        yield from _chance(finding.chance)
        yield from finding.opening[1]
        yield from _folded(moves)
    else:
        yield from _set_up(finding)
        yield from _folded(moves) if moves else ["start"]
    if finding.check in ("leak", "repeat"):
        yield f"expect no {finding.check}"


def _set_up(finding: Finding) -> Iterator[str]:
    yield f"players {', '.join(finding.seats)}"
    yield from (f"set {name} = {value}" for name, value in finding.options.items())
    if finding.seed:
        yield f"seed {finding.seed}"
    yield "while legal"
    yield from _chance(finding.chance)


def _move(text: str) -> str:
    return text if _BARE_MOVE.fullmatch(text) else quote(text)


def _chance(entries: Chance) -> Iterator[str]:
    """A long list is broken inside its brackets."""
    line = ""
    for entry in entries:
        written = _entry(entry)
        if line and len(line) + len(written) > _CHANCE_WIDTH:
            yield line
            line = ""
        if len(written) > _ENTRY_WIDTH and type(entry) is tuple:
            yield "chance ["
            yield from (f"    {row}" for row in _rows([f"{quote(name)}," for name in entry]))
            yield "]"
        else:
            line += f", {written}" if line else f"chance {written}"
    if line:
        yield line


def _rows(words: list[str]) -> Iterator[str]:
    row: list[str] = []
    for word in words:
        if row and len(" ".join([*row, word])) > _ROW_WIDTH:
            yield " ".join(row)
            row = []
        row.append(word)
    yield " ".join(row)


def _entry(entry: ChanceEntry) -> str:
    if type(entry) is tuple:
        return f"[{', '.join(map(quote, entry))}]"
    return quote(entry) if type(entry) is str else str(entry)


def _folded(moves: list[str]) -> Iterator[str]:
    """Moves that come round often enough become a `repeat`."""
    at = 0
    while at < len(moves):
        runs = ((size, _laps(moves, at, size)) for size in range(1, _MAX_LAP_MOVES + 1))
        repeats = [(size, laps) for size, laps in runs if laps >= _MIN_LAPS]
        if repeats:
            size, laps = max(repeats, key=lambda run: run[0] * run[1])
            yield f"repeat {laps} times:"
            yield from (f"    {move}" for move in moves[at : at + size])
            at += size * laps
        else:
            yield moves[at]
            at += 1


def _laps(moves: list[str], at: int, size: int) -> int:
    laps = 1
    while moves[at + laps * size : at + (laps + 1) * size] == moves[at : at + size]:
        laps += 1
    return laps
