"""Where a session begins: a new game, a saved one, or the end of a test."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import frozen

from ruledeck.engine import CallLog, Game, Playthrough, checked_seed, resume, saves
from ruledeck.errors import RuledeckError, UsageError
from ruledeck.session.clock import LONGEST_SECONDS
from ruledeck.session.saving import MS_PER_SECOND, find_save
from ruledeck.session.scenarios import find_test, play_test
from ruledeck.session.seats import HUMAN, Auto, Seats
from ruledeck.session.session import MAX_MOVES_IN_A_ROW, Session

_FIRST_OPPONENT = "easy"


@frozen
class Setup:
    """How the user asked to play. With no `seats`, a saved game keeps its own.

    With `skips`, a question that has one answer is played for a person: see `skipping.py`.
    """

    seats: Sequence[str] = ()
    debug: bool = False
    auto: Auto = Auto.OFF
    budget: int | None = None
    max_moves: int = MAX_MOVES_IN_A_ROW
    skips: bool = False

    def new(self, game: Game, seed: int | None) -> Session:
        seed = checked_seed(seed)
        played = Playthrough(self._traced(game), seed, invariants=self.debug, log=True)
        opponent = _FIRST_OPPONENT if self.budget is None else "mcts"  # a level has its own budget
        return self._session(played, (HUMAN, opponent)[: game.players])

    def saved(self, path: str) -> Session:
        record = saves.read(find_save(path))
        played = resume(record, path, log=True, tracer=CallLog() if self.debug else None)
        try:
            session = self._session(played, record.host.seats or (HUMAN,))
        except UsageError as error:
            raise error if self.seats else UsageError(f"in `{path}`, {error}") from None
        used_ms = min(max(0, record.host.clock_used_ms), LONGEST_SECONDS * MS_PER_SECOND)
        session.spend(used_ms / MS_PER_SECOND)
        session.history.mark_saved()
        return session

    def from_test(self, game: Game, name: str) -> tuple[Session, RuledeckError | None]:
        """The game as the test leaves it, and why the test fails, if it does."""
        played, failure = play_test(self._traced(game), find_test(game, name))
        session = self._session(played, (HUMAN,))
        session.history.opening = played.steps
        asked = [n for n, position in enumerate(played.positions) if position.state.move_count]
        if asked and not (played.state.move_count or played.state.over):
            # The call that the test started has returned, so go back to its last question.
            session.history.rewind(asked[-1] + 1)
        return session, failure

    def _traced(self, game: Game) -> Game:
        return game.configured(tracer=CallLog()) if self.debug else game

    def _session(self, played: Playthrough, default_seats: Sequence[str]) -> Session:
        seats = Seats(self.seats or default_seats, played.state.game, self.auto, self.skips)
        return Session(played, seats, self.budget, self.max_moves)
