"""Writes the game so far as a scenario test, in a variant file for `ruledeck test`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent, indent

from ruledeck.check import BUNDLED, beside, check_sources
from ruledeck.engine import Game, Outcome, Playthrough, Step, test_lines
from ruledeck.errors import RuledeckError, UsageError
from ruledeck.ir import model
from ruledeck.session.scenarios import play_test
from ruledeck.session.session import Session
from ruledeck.source.files import relative_name, write_whole
from ruledeck.syntax import quote

_PLAIN_MOVE = re.compile(r"[A-Za-z0-9+][A-Za-z0-9_ +@.-]*")
_HEADER = "# Recorded by `ruledeck play --debug`.\n"
_NAMES_PER_LINE = 5


def save_test(session: Session, path: str) -> bool:
    """Gives whether the test was seen to reach the same position."""
    played = session.history.played
    if os.path.exists(path) and os.path.getsize(path):
        raise UsageError(f"`{path}` exists already; choose another name")
    name = Path(path).stem
    while any(test.name == name for test in played.game.rules.tests):
        name += " again"
    # Cards drawn by name survive edits to the rules, but cannot tell two copies apart; a seed can.
    texts = [_file(played, path, name, by_name) for by_name in (True, False)]
    verified = next((text for text in texts if _reaches_same_position(played, path, text)), None)
    write_whole((verified or texts[0]).encode(errors="replace"), path)
    return verified is not None


def _file(played: Playthrough, path: str, name: str, by_name: bool) -> str:
    base, *variants = played.game.rules.sources.roots

    def reference(root: str) -> str:
        return Path(root).stem if root.startswith(BUNDLED) else quote(_relative(root, path))

    lines = [f"variant {quote(name)} of {reference(base)}"]
    lines += [f"use {reference(variant)}" for variant in variants]
    body = indent("\n".join(_steps(played, by_name)), "    ")
    return _HEADER + "\n".join([*lines, "", f"test {quote(name)}:", body, ""])


def _relative(name: str, path: str) -> str:
    return relative_name(name, os.path.dirname(path))


def _steps(played: Playthrough, by_name: bool) -> Iterator[str]:
    state, seats = played.state, played.state.game.seats
    yield f"players {', '.join(seats)}"
    yield from (f"set {name} = {value}" for name, value in state.game.options.items())
    yield f"seed {played.seed}" if played.seed >= 0 else "# The seed was negative."
    if played.test and played.test.unchecked:
        yield "unchecked"
    for step in [*played.steps, *filter(None, [played.failed])]:
        if by_name:
            yield from (f"chance {_outcome(outcome)}" for outcome in step.chance)
        yield from _step(played, step)
    if played.failed:
        return
    if state.result:
        yield f"expect ending == {quote(state.result.ending)}"
        yield f"expect winners == [{', '.join(seats[seat] for seat in state.result.winners)}]"
    else:
        yield f"expect asked == {seats[state.player] if state.move_count else 'none'}"


def _step(played: Playthrough, step: Step) -> Iterator[str]:
    if step.kind == "start":
        yield "start"
    elif step.kind == "move":
        text = step.text if _PLAIN_MOVE.fullmatch(step.text) else quote(step.text)
        yield f"{played.state.game.seats[step.seat or 0]}: {text}"
    elif step.kind == "run":
        yield "given:\n" + indent(step.text, "    ")
    elif played.test and step.index:  # the first only names the seats
        span = test_lines(played.test)[step.index].span
        yield dedent(span.source.line(span.line)[: span.column - 1] + span.text).rstrip()


def _outcome(outcome: Outcome) -> str:
    if outcome.kind == "roll":
        return str(outcome.drawn[0])
    names = [quote(name) for name in outcome.names]
    if outcome.kind == "pick":
        return names[0]
    starts = range(0, len(names), _NAMES_PER_LINE)
    rows = [", ".join(names[start : start + _NAMES_PER_LINE]) for start in starts]
    return "[" + ",\n    ".join(rows) + "]"


def _reaches_same_position(played: Playthrough, path: str, text: str) -> bool:
    def renamed(name: str) -> str:
        """The new file reaches the others by paths of its own."""
        return name if name.startswith(BUNDLED) else beside(path, _relative(name, path))

    sources = played.game.rules.sources
    texts = {renamed(name): source for name, source in sources.texts.items()} | {path: text}
    try:
        checked = check_sources(model.Sources((*map(renamed, sources.roots), path), texts))
        game = Game(checked, optimize=False)
        again, failure = play_test(game, game.rules.tests[-1])
        is_same = again.state.view(None) == played.state.view(None)
    except RuledeckError:
        return False
    return is_same and bool(failure) == bool(played.failed)
