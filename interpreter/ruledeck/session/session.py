"""One game being played: the turn loop, people's moves, undo and the clock."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from itertools import takewhile

from attrs import evolve

from ruledeck.engine import TIME_OUT, Event, Inspector, Move, Playthrough, State, Step
from ruledeck.errors import IllegalMove, RuledeckError, RuleError, UsageError
from ruledeck.session.clock import Timer
from ruledeck.session.history import History, PastStep
from ruledeck.session.recap import Recap, recap
from ruledeck.session.seats import Seats, decline_move
from ruledeck.session.skipping import Skipper
from ruledeck.session.thinking import BotTurn, Decision, copy_for_bot

MAX_MOVES_IN_A_ROW = 10_000
_HINT_BOT = "mcts"


class Stop(Enum):
    """Why the game can go no further by itself."""

    WAITING = auto()  # for a person's move
    FINISHED = auto()  # the game is over, or the scenario asks nothing more
    MOVE_LIMIT = auto()  # `max_moves` were made in a row with nobody asked; it is halted from now
    HALTED = auto()  # until a person moves, undoes or redoes


class StaleMove(IllegalMove):
    """The move was chosen for a position that the game has since left."""


class Session:
    """A step that raises RuleError leaves the game as it stood.

    If nobody chose that step it would only fail again, so the session halts.
    """

    def __init__(
        self,
        played: Playthrough,
        seats: Seats,
        budget: int | None = None,
        max_moves: int = MAX_MOVES_IN_A_ROW,
    ) -> None:
        self.history = History(played)
        self.seats = seats
        self.budget = budget
        self.max_moves = max_moves
        self.is_halted = False
        self._skipper = Skipper(self.history, seats)
        self._timer = Timer()
        self._moves_in_a_row = 0
        self._unseen: set[State] = set()

    @property
    def state(self) -> State:
        """To read from. It never changes, since each step makes a new one."""
        return self.history.played.state

    @property
    def version(self) -> int:
        """Differs after every change of position."""
        return self.history.version

    # The turn loop

    def advance(self) -> BotTurn | Stop:
        """Starts the game and makes automatic moves, until a bot must think or it has to stop."""
        outcome = self._advance()
        if isinstance(outcome, Stop):
            self._moves_in_a_row = 0
        return outcome

    def _advance(self) -> BotTurn | Stop:
        if self.is_halted:
            return Stop.HALTED
        with self._halting_on_failure():
            if not self.history.has_started:
                self.history.take(Step("start"))
            while self.state.move_count:
                state = self.state
                move = self._skipper.move(state)
                if move is None and state.player in self.seats.humans:
                    return Stop.WAITING
                if self._moves_in_a_row == self.max_moves:
                    self.is_halted = True
                    return Stop.MOVE_LIMIT
                if move is None:
                    return self._bot_turn(self.seats.kinds[state.player])
                self._move(move)
                self._skipper.note_unasked(state)
                self._moves_in_a_row += 1
        return Stop.FINISHED

    def accept(self, decision: Decision) -> str | None:
        """Makes a bot's move, or times it out, and gives what was played.

        Gives None, and plays nothing, if the game has moved on while the bot was thinking.
        """
        if decision.version != self.version:
            return None
        with self._halting_on_failure():
            if isinstance(decision.move, RuleError):
                raise decision.move
            move = decision.move
            if (left := self.seconds_left) is not None:
                self.spend(decision.seconds)
                move = TIME_OUT if decision.seconds > left else move
            self._move(move)
        self._moves_in_a_row += 1
        return move

    def _bot_turn(self, kind: str) -> BotTurn:
        seed = self.history.played.seed
        newcomers = tuple(seat for seat in self.seats.humans if not self._has_had_a_turn(seat))
        return BotTurn(self.version, copy_for_bot(self.state), kind, seed, self.budget, newcomers)

    def _has_had_a_turn(self, seat: int) -> bool:
        """Whether the seat has answered any question but a response window."""
        own = (past for past in self.history.backwards() if past.step.seat == seat)
        return any(decline_move(past.before) is None for past in own)

    def _move(self, move: Move | str) -> None:
        self.history.take(Step("move", self.state.player, str(move)))

    @contextmanager
    def _halting_on_failure(self) -> Iterator[None]:
        try:
            yield
        except RuledeckError:
            self.is_halted = True
            raise

    def _resume(self) -> None:
        self.is_halted = False
        self._moves_in_a_row = 0

    # What a person can ask. The seat None is an author, who sees everything.

    def moves(self, seat: int | None) -> list[Move]:
        """The legal moves, if they are this seat's to make."""
        return self.state.moves() if seat in (None, self.state.player) else []

    def own_moves(self, seat: int | None) -> list[Move]:
        """The same, raising UsageError where there are none."""
        if moves := self.moves(seat):
            return moves
        raise UsageError("the game is over" if self.state.over else "it is not your move")

    def hint(self, seat: int | None) -> BotTurn:
        """A search for this seat's best move, from what it knows."""
        self.own_moves(seat)
        return evolve(self._bot_turn(_HINT_BOT), is_hint=True)

    def news(self, seat: int, sees_all: bool = False) -> list[Event]:
        """What has happened from this seat's last decision on."""
        last = self._last_seen(seat)
        return self.events_since(last.before if last else None, None if sees_all else seat)

    def recap(self, seat: int, sees_all: bool = False) -> Recap:
        """The same in a few lines. Raises RuleError if the table cannot be drawn."""
        last = self._last_seen(seat)
        start = last.length if last else 0
        steps = [*takewhile(lambda past: past.length >= start, self.history.backwards())][::-1]
        own = (past for past in steps if past.step.seat == seat)
        unasked = list(filter(self._skipper.was_skipped, own))
        return recap(steps, None if sees_all else seat, unasked)

    @property
    def declines_for_turn(self) -> bool:
        """Whether a person who declines now is not asked again in this turn's windows."""
        return self.state.move_count > 0 and self._skipper.covers_turn(self.state)

    def events_since(self, earlier: State | None, seat: int | None) -> list[Event]:
        """What the seat has seen since an earlier `state`; with None, since the start."""
        return Inspector(self.state).log_since(earlier, seat)

    def mark_unseen(self, state: State) -> None:
        """Notes that a move was made there without a look at the news, which is still to tell."""
        self._unseen.add(state)

    def _last_seen(self, seat: int) -> PastStep | None:
        for past in self.history.backwards():
            is_own = past.step.seat == seat and self._skipper.was_asked(past)
            if (is_own or past.step.kind == "run") and past.before not in self._unseen:
                return past
        return None

    # What a person can do

    def play(
        self, seat: int, move: Move | str, version: int | None = None, once: bool = False
    ) -> None:
        """Raises IllegalMove, with a reason that the seat may know, if the move is refused.

        `version` is the one at which the move was chosen. With `once`, declining covers only this
        window, even where it `declines_for_turn`.
        """
        state = self.state
        if version not in (None, self.version):
            raise StaleMove("the game has moved on since that move was chosen")
        if state.move_count and seat != state.player:
            raise IllegalMove(f"it is {state.game.seats[state.player]}'s move")
        if state.index_of(move) is None:
            raise IllegalMove(Inspector(state).why(str(move), seat)[0].refusal.reason)
        self._move(move)
        self._skipper.note_answer(state, move, once)
        self._resume()

    def decline_turn(self, seat: int) -> None:
        """Declines this response window, and those that follow it in the same turn."""
        state = self.state
        move = decline_move(state) if self.own_moves(seat) else None
        if move is None:
            raise UsageError("there is no response window to decline")
        self.play(seat, move)
        self._skipper.note_declined_turn(state)

    def run(self, statement: str) -> None:
        """Runs an author's statement as a step of the game."""
        played = self.history.played
        failed = played.failed
        try:
            self.history.take(Step("run", text=statement))
        except RuleError:
            played.failed = failed  # the fault is in the author's line, not in the game
            raise
        self._resume()

    def undo(self, seat: int | None = None) -> Step | None:
        """Goes back to this seat's last decision, or anyone's, and gives the step then taken."""
        past = self._last_decision(seat)
        if past is None:
            return None
        self.history.rewind(past.length)
        self._timer = Timer()
        self._resume()
        return past.step

    def can_undo(self, seat: int) -> bool:
        return self._last_decision(seat) is not None

    def _last_decision(self, seat: int | None) -> PastStep | None:
        own = (past for past in self.history.backwards() if seat in (None, past.step.seat))
        return next((p for p in own if p.step.kind == "run" or self._skipper.was_asked(p)), None)

    def can_step_back(self, seat: int) -> bool:
        """Whether `undo` would only return to this seat's last question in the action under way."""
        for past in self.history.backwards():
            if past.step.seat != seat or not Inspector(past.after).is_mid_action:
                return False
            if self._skipper.was_asked(past):
                return True
        return False

    def redo(self) -> Step | None:
        """Takes the step last undone again, with the replies to it, and gives that step."""
        step = self.history.redo()
        if step:
            self._resume()
        return step

    # The clock

    @property
    def seconds_used(self) -> float:
        return self._timer.used(self.state)

    @property
    def seconds_left(self) -> float | None:
        """For the player to move; None if they are not timed."""
        return self._timer.left(self.state)

    def spend(self, seconds: float) -> None:
        """Charges time that a person has taken. A bot's is charged by `accept`."""
        self._timer.spend(self.state, seconds)

    def time_out(self) -> None:
        """Ends the timed phase of the player to move."""
        self._move(TIME_OUT)
