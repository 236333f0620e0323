"""Makes a failure that the search met into a finding, like those of the fuzzer."""

from __future__ import annotations

from contextlib import suppress

from ruledeck.engine import TIME_OUT, Game, Inspector, Node, Outcome
from ruledeck.errors import RuleError
from ruledeck.explore.search import Found, options
from ruledeck.fuzz import Finding
from ruledeck.fuzz.findings import Opening
from ruledeck.fuzz.shrinking.examples import ChanceEntry


def finding(game: Game, root: Node | None, found: Found, opening: Opening | None) -> Finding:
    """`root` is None if the rules fail before anything is drawn or asked."""
    turns: list[tuple[str, str]] = []
    chance: list[ChanceEntry] = []
    story: list[str] = []
    node = root
    if root:
        chance += map(_entry, root.drawn)
        story += (event.text for event in root.state.log(None))
    for option in found.path:
        assert node
        before, state = node, node.state
        if not node.is_chance:
            is_move = option < state.move_count
            text = Inspector(state).answer_text(option) if is_move else TIME_OUT
            turns.append((game.seats[state.player], text))
        node = None
        with suppress(RuleError):  # the failure itself
            node = list(options(before))[option][0]()
        if node is None and before.is_chance:
            chance.append(_entry(before.outcome(before.branches[option])))
        elif node is None:
            story.append(": ".join(turns[-1]))
        elif not node.dealt:
            chance += map(_entry, node.drawn)
            story += (event.text for event in node.state.log(None))
    failure = found.failure
    return Finding(
        kind=failure.kind,
        cause=failure.cause,
        message=failure.message,
        span=failure.span,
        values=failure.values,
        stack=failure.stack,
        seats=game.seats,
        options=game.options,
        seed=0,
        chance=tuple(chance),
        turns=tuple(turns),
        story=tuple(story),
        check=failure.check,
        count=1,
        shrunk_from=len(turns),
        opening=opening,
    )


def _entry(outcome: Outcome) -> ChanceEntry:
    if outcome.kind == "shuffle":
        return outcome.names
    return outcome.drawn[0] if outcome.kind == "roll" else outcome.names[0]
