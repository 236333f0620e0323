"""A saved game or a finding, opened to be looked through and not played on."""

from __future__ import annotations

from ruledeck.check import check_files, game_file, identity
from ruledeck.engine import (
    CallLog,
    Event,
    Game,
    Inspector,
    Playthrough,
    State,
    folded,
    resume,
    saves,
)
from ruledeck.errors import RuledeckError, UsageError
from ruledeck.session.saving import find_save
from ruledeck.session.scenarios import find_test, play_test


class Replay:
    """`states` has the game before the first move and after each. A test's set-up is not a move.

    If it ends in a `failure`, `failed_step` is the step that failed and `failed_state` is as far as
    that step got. A test's unmet `expect` has neither.
    """

    def __init__(self, played: Playthrough, failure: RuledeckError | None) -> None:
        last_by_move = {p.state.moves_made: p.state for p in played.positions}
        self.states = list(last_by_move.values())
        self.failure = failure
        self.failed_step = played.failed
        self.failed_state = played.failed_state

    @property
    def state(self) -> State:
        """The last position."""
        return self.states[-1]

    def seat_named(self, name: str) -> int:
        seats = self.state.game.seats
        names = [folded(seat) for seat in seats]
        if folded(name) not in names:
            raise UsageError(f"nobody is called `{name}`; the seats are {', '.join(seats)}")
        return names.index(folded(name))

    def events_of_move(self, number: int, seat: int | None) -> list[Event]:
        """What the seat saw of that move. Move 0 is the set-up."""
        earlier = self.states[number - 1] if number else None
        return Inspector(self.states[number]).log_since(earlier, seat)

    def events_of_failure(self, seat: int | None) -> list[Event]:
        """What the seat saw of the step that failed."""
        if self.failed_state is None:
            return []
        return Inspector(self.failed_state).log_since(self.state, seat)


def open_replay(path: str, test: str | None = None, trace: bool = False) -> Replay:
    """A saved game, or a test in a .rules file: by default, the file's last."""
    tracer = CallLog() if trace else None
    if path.lower().endswith(".rules") and not saves.is_saved_game(path):
        game = Game(check_files([game_file(path)]), optimize=False, tracer=tracer)
        own = [t for t in game.rules.tests if identity(t.span.source.name) == identity(path)]
        if not (own or test):
            raise UsageError(f"`{path}` has no test of its own; name one with --test")
        return Replay(*play_test(game, find_test(game, test) if test else own[-1]))
    if test:
        raise UsageError("--test is for a .rules file, and this is a saved game")
    played = resume(saves.read(find_save(path)), path, log=True, optimize=False, tracer=tracer)
    if played.failed:
        try:
            played.take(played.failed, "adapted")
        except RuledeckError as error:
            return Replay(played, error)
    return Replay(played, None)
