"""What a fuzzing run found, as an object, as JSON and as words."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from attrs import frozen

from ruledeck.fuzz import scenario_file
from ruledeck.fuzz.findings import Finding
from ruledeck.fuzz.reachability.summary import Coverage, Share
from ruledeck.fuzz.tells import Tell
from ruledeck.source import Span
from ruledeck.source.text import counted, for_shell
from ruledeck.testing.coverage import Point

Line = tuple[str, str | None]  # a text and its style

# How much is shown without `--verbose`.
_STORY_LINES = 24
_STACK_LINES = 6
_LISTED_POINTS = 20

_MARK = re.compile(r"  <- (\[\d\])+$")
_ROLES = {
    "failed": "is where it failed",
    "wrote": "changed what the failing rule reads",
    "applied": "was in effect",
    "differed": "came out differently in the two deals",
    "ran": "ran on the way to it",
    "set": "changes the rules",
}
_LAP_ROLES = {
    "wrote": "acts each time round",
    "applied": "is in effect each time round",
    "ran": "runs each time round",
}


@frozen
class Report:
    """`moves` includes those played on from checkpoints, which are not counted as `games`.

    `stalled_on` names the commonest actions at the end of the unfinished games.
    """

    title: str
    seed: int
    players: tuple[int, ...]
    games: int
    moves: int
    unfinished: int
    max_moves: int
    stalled_on: tuple[str, ...]
    findings: tuple[Finding, ...]
    tells: tuple[Tell, ...]
    coverage: Coverage
    interrupted: bool
    too_slow: bool  # it ended early, since game after game ran into an endless loop
    lost_batches: tuple[int, ...]
    unwritten: str | None = None  # why a finding has no file
    out_of_time: int = 0  # the failing games whose shrinking the clock cut short

    def as_json(self) -> dict[str, object]:
        coverage = self.coverage
        return {
            "game": self.title,
            "seed": self.seed,
            "players": list(self.players),
            "games": self.games,
            "moves": self.moves,
            "unfinished": self.unfinished,
            "findings": list(map(finding_json, self.findings)),
            "tells": [tell.as_json() for tell in self.tells],
            "coverage": {
                "rules": _share_json(coverage.rules),
                "statements": _share_json(coverage.statements),
                "unreached": list(map(_point_json, coverage.unreached)),
                "elsewhere": list(map(_point_json, coverage.elsewhere)),
            },
            "interrupted": self.interrupted,
            "warnings": list(self.warnings()),
        }

    def warnings(self) -> Iterator[str]:
        if self.unfinished:
            share = f"{self.unfinished:,} of {counted(self.games, 'game')}"
            actions = ", ".join(f"`{name}`" for name in self.stalled_on)
            yield f"{share} had not ended after {self.max_moves:,} moves" + (
                f"; the last moves were mostly {actions}" if actions else ""
            )
        if self.too_slow:
            yield "the hunt ended early, as endless loops took its time; mend them and run it again"
        if self.lost_batches:
            numbers = ", ".join(map(str, self.lost_batches))
            yield f"batches {numbers} of seed {self.seed} killed their workers, and were left out"
        if self.out_of_time:
            games = counted(self.out_of_time, "failing game")
            yield f"time ran out in shrinking {games}; `ruledeck fuzz --shrink-seconds` gives more"
        if self.unwritten:
            yield self.unwritten
        if self.interrupted:
            yield "interrupted; this is what was found so far"

    def lines(self, verbose: bool = False) -> Iterator[Line]:
        for finding in self.findings:
            yield from finding_lines(finding, verbose)
            yield "", None
        for tell in self.tells:
            yield f"tell: {tell.message}", "bold yellow"
            yield from ((line, None) for line in (*tell.lines(), ""))
        yield from _coverage_lines(self.coverage, verbose)
        yield from ((f"warning: {warning}", "yellow") for warning in self.warnings())
        least, most = self.players[0], self.players[-1]
        players = f"{least} to {most} players" if least < most else counted(least, "player")
        played = f"{counted(self.games, 'game')}, {counted(self.moves, 'move')}"
        found = counted(len(self.findings), "finding") if self.findings else "no findings"
        if self.tells:
            found += f" and {counted(len(self.tells), 'tell')}"
        yield f"{self.title}: {found} in {played} ({players}, seed {self.seed})", "bold"

    def __str__(self) -> str:
        return "\n".join(text for text, _ in self.lines())


def _share_json(share: Share) -> dict[str, int]:
    return {"reached": share.reached, "total": share.total}


def _place_json(span: Span | None) -> dict[str, object]:
    place = (span.source.name, span.line, span.column) if span else (None, None, None)
    return dict(zip(("file", "line", "column"), place, strict=True))


def _point_json(point: Point) -> dict[str, object]:
    return {"kind": point.kind, "name": point.name, **_place_json(point.span)}


def finding_json(finding: Finding) -> dict[str, object]:
    return {
        "kind": finding.kind,
        "message": finding.message,
        "moves": finding.moves,
        "test_file": finding.test_file and str(finding.test_file),
        "cause": finding.cause,
        **_place_json(finding.span),
        "values": dict(finding.values),
        "players": finding.players,
        "options": finding.options,
        "story": list(finding.story),
        "count": finding.count,
        "shrunk_from": finding.shrunk_from,
        "suspects": [
            {**_place_json(each.span), "role": each.role, "steps": list(each.steps)}
            for each in finding.suspects
        ],
        "also": [{"message": each.message, **_place_json(each.span)} for each in finding.others],
    }


def value_lines(finding: Finding) -> Iterator[str]:
    separator = ":" if finding.kind == "leak" else " ="
    for name, value in finding.values:
        yield f"{name} {value}" if value.startswith("refused: ") else f"{name}{separator} {value}"


def suspect_lines(finding: Finding) -> Iterator[str]:
    """Each suspect's number, place and part in the failure, and then its line."""
    for number, suspect in enumerate(finding.suspects, 1):
        span = suspect.span
        role = _LAP_ROLES.get(suspect.role) if finding.kind == "repeat" else None
        yield f"[{number}] {span} {role or _ROLES[suspect.role]}"
        yield f"    {span.source.line(span.line).strip()}"


def also_lines(finding: Finding) -> Iterator[str]:
    for other in finding.others:
        yield f"The same line also leads to: {other.message} ({other.span})"


def marked_story(finding: Finding, most: int | None, flag: str) -> list[str]:
    """The steps at which a suspect acted carry its number, and are kept if the story is cut."""
    marks: dict[int, str] = defaultdict(str)
    for number, suspect in enumerate(finding.suspects, 1):
        for step in suspect.steps:
            marks[step] += f"[{number}]"
    story = finding.story
    first = len(story) - most if most and len(story) > most + 1 else 0
    lines: list[str] = []

    def is_shown(at: int) -> bool:
        return at >= first or at in marks

    for shown, run in groupby(range(len(story)), is_shown):
        steps = list(run)
        if shown:
            lines += (f"{story[at]}  <- {marks[at]}" if at in marks else story[at] for at in steps)
        elif lines:
            lines.append(f"({counted(len(steps), 'more line')})")
        else:
            lines.append(f"({counted(len(steps), 'earlier line')}{flag})")
    return lines or ["(nothing has happened yet)"]


def finding_lines(finding: Finding, verbose: bool = False) -> Iterator[Line]:
    yield f"{finding.kind}: {finding.message}", "bold red"
    if finding.span:
        yield finding.span.excerpt(), None
    yield from ((f"  {line}", None) for line in value_lines(finding))
    for name, span in finding.stack[: None if verbose else _STACK_LINES]:
        yield f"  in {name} at {span}", None
    if finding.suspects:
        yield "\n  Suspects:", "bold"
        yield from ((f"    {line}", None) for line in suspect_lines(finding))
    yield from ((f"  {line}", None) for line in also_lines(finding))
    settings = "".join(f", {name} = {value}" for name, value in finding.options.items())
    shrunk = f" (from {finding.shrunk_from:,})" if finding.shrunk_from > len(finding.turns) else ""
    length = counted(len(finding.turns), "move")
    yield (
        f"\n  The game, in {length}{shrunk}, with {counted(finding.players, 'player')}{settings}:",
        "bold",
    )
    story = marked_story(finding, None if verbose else _STORY_LINES, "; --verbose shows them")
    yield from ((f"    {line}", "yellow" if _MARK.search(line) else None) for line in story)
    yield "\n  As a test:", "bold"
    steps = list(scenario_file.steps(finding))
    if len(steps) > 2 * _STORY_LINES and not verbose and finding.test_file:
        steps[_STORY_LINES:] = [f"({len(steps) - _STORY_LINES:,} more lines)"]
    yield from ((f"    {step}", None) for step in steps)
    if finding.test_file:
        file = for_shell(finding.test_file.as_posix())
        yield f"\n  Fails until mended:  ruledeck test {file}", None
        yield f"  Step through it:     ruledeck replay {file}", None


def _coverage_lines(coverage: Coverage, verbose: bool) -> Iterator[Line]:
    unreached, elsewhere = coverage.unreached, coverage.elsewhere
    if unreached:
        yield "Never reached:", "bold"
        yield from map(_point_line, unreached[: None if verbose else _LISTED_POINTS])
        if len(unreached) > _LISTED_POINTS and not verbose:
            yield f"  and {len(unreached) - _LISTED_POINTS:,} more; --verbose lists them", None
    apart = "that only another option, player count or test can reach"
    if elsewhere and verbose:
        yield f"Not counted, being code {apart}:", "bold"
        yield from map(_point_line, elsewhere)
    elif elsewhere:
        yield f"Not counted: {counted(len(elsewhere), 'place')} {apart}; --verbose lists them", None
    yield f"Reached {coverage.rules} rules and {coverage.statements} statements", None


def _point_line(point: Point) -> Line:
    name = (
        f"to {point.name}"
        if point.kind == "procedure" and point.name.isidentifier()
        else point.name
    )
    return f"  {point.span}: {name}", None
