"""`explore`: searches from an opening, and works out the odds from where play stops."""

from __future__ import annotations

import os
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from attrs import evolve

from ruledeck.engine import Game, Harness, Inspector, Node, Result, State
from ruledeck.errors import RuleError, UsageError
from ruledeck.explore import openings
from ruledeck.explore.findings import finding
from ruledeck.explore.report import Answer, Exploration, SeatOdds
from ruledeck.explore.search import Found, Search, failure_of
from ruledeck.fuzz import scenario_file
from ruledeck.ir import model
from ruledeck.source.text import counted

MOST_POSITIONS = 200_000
_MOST_SLOTS = 40_000_000  # in all the positions that wait their turn: about 320 MB
_LARGEST_LOOP = 20_000  # positions, beyond which exact odds would take too long
_COUNTING_STEPS = 10  # for each position, in counting information states


class _Stop(NamedTuple):
    """A position at which play stops, with each question's words and, for a number, value."""

    result: Result | None
    answers: tuple[tuple[str, int | Fraction | None], ...]


def explore(
    game: Game,
    *,
    test: model.Test | None = None,
    moves: int | None = None,
    ask: Sequence[str] = (),
    max_positions: int | None = None,
    out: str | os.PathLike[str] | None = None,
    on_progress: Callable[[float, str], None] = lambda share, note: None,
) -> Exploration:
    """Visits every position, or every one within so many moves. Ctrl-C gives what it has so far."""
    seated = game.for_test(test) if test else game
    questions = [_question(seated, text) for text in ask]
    opening = openings.lines_of(test) if test else None
    scope = "" if moves is None else f" within {counted(moves, 'move')}"
    scope += f' from the test "{test.name}"' if test else ""

    def reported(
        root: Node | None, found: Sequence[Found], positions: int, stopped: str
    ) -> Exploration:
        findings = [finding(seated, root, each, opening) for each in found]
        if out is not None and (
            problem := scenario_file.write_all(findings, game.rules, Path(out))
        ):
            warnings.warn(problem, RuntimeWarning, stacklevel=1)
        return Exploration(game.title, scope, stopped, positions, tuple(findings))

    try:
        root = openings.after_test(game, test) if test else Node.root(game, True, True)
    except RuleError as error:
        return reported(None, [Found(failure_of(error, "play", game), ())], 0, "")
    stops: dict[int, _Stop] = {}

    def at_stop(number: int, state: State) -> None:
        stops[number] = _Stop(state.result, tuple(_answer(state, each) for each in questions))

    search = Search(root, moves, at_stop)
    most = max_positions or min(MOST_POSITIONS, _MOST_SLOTS // Inspector(root.state).size)
    stopped = _searched(search, most, on_progress)
    if stopped:
        return reported(root, list(search.found.values()), search.positions, stopped)
    graph = search.graph
    components = graph.components()
    loops = [component for component in components if graph.is_loop(component)]
    search.check_repeats(loops)
    report = reported(root, list(search.found.values()), search.positions, "")
    if search.has_failed_move or any(len(loop) > _LARGEST_LOOP for loop in loops):
        return report
    chances = graph.stopping_chances(components)
    weighted = [(stop, chances[number]) for number, stop in stops.items() if chances.get(number)]
    # With perfect recall, a loop gives a seat ever more information states.
    steps = _COUNTING_STEPS * most
    counts = [None if loops else graph.information_states(s, steps) for s in range(seated.players)]
    return evolve(
        report,
        information_states=None if None in counts else tuple(n or 0 for n in counts),
        seats=_seat_odds(seated, weighted),
        answers=tuple(_odds(text, number, weighted) for number, text in enumerate(ask)),
        endless=1 - sum((chance for _, chance in weighted), Fraction()),
    )


def _searched(search: Search, most: int, on_progress: Callable[[float, str], None]) -> str:
    """Gives the reason, if it stops short."""

    def report() -> None:
        on_progress(len(search.graph.edges) / most, counted(search.positions, "position"))

    try:
        if search.run(most, report):
            return (
                "only some values of a typed number were tried" if search.has_typed_numbers else ""
            )
        cause = f"there are over {most:,} positions and draws"
    except KeyboardInterrupt:
        cause = "interrupted"
    if not search.depth:
        return f"{cause} by the first move, so start `--from` a test"
    return f"{cause}, and it got as far as move {search.depth}"


def _question(game: Game, text: str) -> model.Snippet:
    snippet = game.checked.snippet(text, game.seats)
    if snippet.value is None or not snippet.is_pure:
        raise UsageError(f"`--ask` takes a value, and `{text}` would change the game")
    return snippet


def _answer(state: State, question: model.Snippet) -> tuple[str, int | Fraction | None]:
    asked = state.clone()
    value = Harness(asked).run_snippet(question)
    is_number = type(value) in (int, bool, Fraction)
    return Inspector(asked).text(value), value if is_number else None


def _seat_odds(game: Game, weighted: list[tuple[_Stop, Fraction]]) -> tuple[SeatOdds, ...]:
    """Only where every line of play that stops has come to a result."""
    results = [(stop.result, chance) for stop, chance in weighted if stop.result]
    if not results or len(results) < len(weighted):
        return ()
    return tuple(
        SeatOdds(
            name,
            sum((chance * result.scores[seat] for result, chance in results), Fraction()),
            sum((chance for result, chance in results if seat in result.winners), Fraction()),
        )
        for seat, name in enumerate(game.seats)
    )


def _odds(question: str, number: int, weighted: list[tuple[_Stop, Fraction]]) -> Answer:
    shares: dict[str, Fraction] = defaultdict(Fraction)
    mean: Fraction | None = Fraction()
    for stop, chance in weighted:
        text, value = stop.answers[number]
        shares[text] += chance
        mean = None if mean is None or value is None else mean + chance * value
    return Answer(question, mean, dict(sorted(shares.items(), key=lambda item: -item[1])))
