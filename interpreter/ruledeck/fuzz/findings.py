"""Turns a failing game into a finding: described, and ready to be written as a test."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path

from attrs import evolve, frozen

from ruledeck.engine import Game, Harness, Inspector, State
from ruledeck.errors import InternalError, RuledeckError
from ruledeck.fuzz import suspects
from ruledeck.fuzz.common.causes import Check, Kind
from ruledeck.fuzz.common.guards import optional_step
from ruledeck.fuzz.common.setups import Target, target_for
from ruledeck.fuzz.shrinking.examples import Chance, Start, new_state
from ruledeck.fuzz.shrinking.rounds import Case
from ruledeck.fuzz.suspects import Suspect
from ruledeck.ir import model
from ruledeck.source import Span
from ruledeck.testing.coverage import line_of

_LOOP_LINES = 9  # of the story, after the last move


# The lines of a test that a finding goes on from: those before its chance, and those after.
Opening = tuple[list[str], list[str]]


@frozen
class Finding:
    """One cause of failure, with the simplest game found that shows it.

    `cause` is the same for the same fault under any seed, and with or without a variant that leaves
    the rule alone. `options` are all those that were set. `turns` are the seats' names and moves.
    `others` are further ways in which the same line was found to fail.
    """

    kind: Kind
    cause: str
    message: str
    span: Span | None
    values: tuple[tuple[str, str], ...]
    stack: tuple[tuple[str, Span], ...]
    seats: tuple[str, ...]
    options: dict[str, str]
    seed: int
    chance: Chance
    turns: tuple[tuple[str, str], ...]
    story: tuple[str, ...]
    check: Check
    count: int  # how often the run met it
    shrunk_from: int  # moves
    test_file: Path | None = None
    opening: Opening | None = None
    suspects: tuple[Suspect, ...] = ()
    others: tuple[Finding, ...] = ()

    @property
    def moves(self) -> list[str]:
        return [text for _, text in self.turns]

    @property
    def players(self) -> int:
        return len(self.seats)


def make_finding(game: Game, case: Case) -> Finding:
    target = target_for(game, case.run_id)
    failure, start, indexes = case.failure, case.start, case.indexes
    target.recorder.reset()
    target.recorder.cuts_loops = failure.kind == "loop"
    state, turns, story = _replayed(target, start, indexes)
    target.recorder.cuts_loops = False
    shown = failure.values
    if state and failure.kind != "loop" and not shown:
        inspector = Inspector(state)
        if inspector.failure:
            shown = tuple(inspector.values_behind(inspector.failure))
    blamed: tuple[Suspect, ...] = ()
    with optional_step("the search for suspects"):
        blamed = suspects.find(game, start, indexes, failure)
    configured = start.setup.of(game)
    return Finding(
        kind=failure.kind,
        cause=failure.cause,
        message=failure.message,
        span=failure.span,
        values=shown,
        stack=failure.stack,
        seats=configured.seats,
        options=configured.options,
        seed=start.seed,
        chance=start.chance,
        turns=tuple(turns),
        story=tuple(story),
        check=failure.check,
        count=case.count,
        shrunk_from=case.found_in,
        suspects=blamed,
    )


def merged(findings: list[Finding], rules: model.Rules) -> list[Finding]:
    """One for each fault: those of one kind with the same first suspect in a variant are joined."""
    groups: dict[Hashable, list[Finding]] = {}
    for finding in findings:
        span = finding.suspects[0].span if finding.suspects and rules.variants else None
        is_sure = span is not None and finding.suspects[0].role not in ("ran", "set")
        key = (finding.kind, line_of(span)) if span and is_sure else finding.cause
        groups.setdefault(key, []).append(finding)
    ordered = (
        sorted(group, key=lambda each: (each.players, len(each.turns))) for group in groups.values()
    )
    return [evolve(first, others=tuple(rest)) for first, *rest in ordered]


def _story(state: State) -> list[str]:
    """The log with nothing hidden. Only the beginning of an endless loop is kept."""
    events = state.log(None)
    story = [event.text for event in events]
    moves = [at for at, event in enumerate(events) if event.kind in ("move", "decline")]
    end = max(moves, default=-1) + 1 + _LOOP_LINES
    failure = Inspector(state).failure
    is_loop = failure is not None and failure.kind == "loop"
    return [*story[:end], "and so on, without end"] if is_loop and len(story) > end else story


def _replayed(
    target: Target, start: Start, indexes: tuple[int, ...], log: bool = True
) -> tuple[State | None, list[tuple[str, str]], list[str]]:
    """The game as it stops, its moves and its story."""
    state = None
    moves: list[tuple[int, str]] = []
    with suppress(RuledeckError, InternalError):  # the failure itself
        state = new_state(target, start, log)
        Harness(state).begin()
        Harness(state).replay(indexes, moves)
    seats = target.rules.seats(start.setup.players)
    turns = [(seats[seat], text) for seat, text in moves]
    if log and len(turns) < len(indexes):  # the log failed first, for a cause of its own
        return _replayed(target, start, indexes, log=False)
    if log and state:
        return state, turns, _story(state)
    return state, turns, [f"{seat}: {text}" for seat, text in turns]
