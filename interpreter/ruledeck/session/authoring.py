"""What an author can do in the middle of a game: evaluate a line, and reload the rules."""

from __future__ import annotations

from attrs import frozen

from ruledeck.check import check_files
from ruledeck.engine import Game, Harness, Inspector, Playthrough, Step, Zone
from ruledeck.errors import RuledeckError, RuleError
from ruledeck.session.history import History
from ruledeck.session.scenarios import find_test, play_test
from ruledeck.session.session import Session


def evaluate(session: Session, line: str) -> str | None:
    """An expression's value as text. A statement is run as a step of the game, and gives None.

    Raises CheckError or RuleError, changing nothing, if the line is at fault.
    """
    game = session.state.game
    snippet = game.checked.snippet(line, game.seats)
    if not snippet.is_pure:
        session.run(line)
        return None
    state = session.state.clone()
    value = Harness(state).run_snippet(snippet)
    inspector = Inspector(state)
    return inspector.text(inspector.contents(value) if isinstance(value, Zone) else value)


@frozen
class Reloaded:
    """`problem` says why the steps stop short, if they do. The session is then halted."""

    session: Session
    problem: str = ""


def reload(session: Session) -> Reloaded:
    """A new session that has taken the same steps under the rules now on the disk."""
    old = session.history.played
    checked = check_files(old.game.rules.sources.roots)
    game = Game(checked, old.game.players, old.game.options, tracer=old.game.tracer)
    steps, opening = _steps_to_replay(session.history, game)
    test = old.test.name if old.test else None
    played = Playthrough(game, old.seed, test, old.invariants, log=True)
    seats = session.seats.resized(played.state.game)
    new = Session(played, seats, session.budget, session.max_moves)
    new.history.opening = opening
    for index, step in enumerate(steps):
        try:
            played.take(step, "adapted")
        except RuledeckError as error:
            if not new.history.has_started:
                raise
            new.history.unplayed = steps[index:]
            new.is_halted = True
            return Reloaded(new, _problem(steps[: index + 1], error))
    return Reloaded(new)


def _steps_to_replay(history: History, game: Game) -> tuple[list[Step], list[Step]]:
    """All the steps, and those that are the opening test's, which may have been edited too."""
    old = history.played
    opening = history.opening
    steps = [*old.steps, *(history.unplayed or filter(None, [old.failed]))]
    if not (old.test and opening and steps[: len(opening)] == opening):
        return steps, opening
    edited, _ = play_test(game, find_test(game, old.test.name))
    later = steps[len(opening) :]
    if later == [old.failed] and len(edited.steps) > len(opening):
        later = []  # the step that failed was the test's own, and it now gets past it
    return edited.steps + later, edited.steps


def _problem(steps: list[Step], error: RuledeckError) -> str:
    """Why the last of these steps could not be taken."""
    last = steps[-1]
    moves = sum(step.kind == "move" for step in steps)
    what = f"move {moves}" if last.kind == "move" else "the step"
    verb = "fails" if isinstance(error, RuleError) else "is no longer legal"
    return f"{what}, `{last.text or last.kind}`, {verb}: {error}"
