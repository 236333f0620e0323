"""Spares people the questions that have only one answer, without giving away their secrets.

Alone against bots, every such question is answered for the person. With other people at the
table, not being asked can tell them something: "she holds no response". So a question is skipped
only if they could have worked out that it has one answer, or if it falls in the midst of the
person's own go. A response window that they cannot see into is asked once for the whole turn,
however many answers it has: declining it declines the rest of that turn's.
"""

from __future__ import annotations

from collections.abc import Hashable

from ruledeck.engine import Inspector, Move, Player, State, folded
from ruledeck.ir import model
from ruledeck.session.history import History, PastStep
from ruledeck.session.seats import Seats, decline_move


class Skipper:
    """What it notes is kept by position, so undo and redo need no help."""

    def __init__(self, history: History, seats: Seats) -> None:
        self._history = history
        self._seats = seats
        self._unasked: set[State] = set()  # where a move was made for a person
        self._declined_for_turn: set[State] = set()

    def move(self, state: State) -> Move | None:
        """The move to make for the person who is asked, if they need not be."""
        if move := self._seats.automatic_move(state):
            return move
        if state.player not in self._seats.humans:
            return None
        if (move := decline_move(state)) and self._has_declined_this_turn(state):
            return move
        is_spared = state.player in self._seats.skipping
        if is_spared and state.move_count == 1 and self._tells_nothing(state):
            return state.moves()[0]
        return None

    def covers_turn(self, state: State) -> bool:
        """Whether declining here would decline the rest of this turn's windows too."""
        if state.player not in self._seats.skipping or decline_move(state) is None:
            return False
        evident = [Inspector(state).evident_moves(seat) for seat in self._onlookers(state)]
        return any(least <= 1 and not is_exact for least, is_exact in evident)

    def note_unasked(self, state: State) -> None:
        self._unasked.add(state)

    def note_answer(self, state: State, move: Move | str, once: bool) -> None:
        """With `once`, a person who declines is asked again at the next window."""
        self._unasked.discard(state)
        self._declined_for_turn.discard(state)
        is_decline = folded(str(move)) == folded(str(decline_move(state)))
        if is_decline and not once and self.covers_turn(state):
            self._declined_for_turn.add(state)

    def note_declined_turn(self, state: State) -> None:
        self._declined_for_turn.add(state)

    def was_skipped(self, past: PastStep) -> bool:
        return past.before in self._unasked

    def was_asked(self, past: PastStep) -> bool:
        """Whether a person chose this step, and would be asked for it again."""
        state = past.before
        if past.step.kind != "move" or not self._seats.asks_human(state):
            return False
        # A saved game does not say what was skipped, but against bots it follows from the question.
        is_alone = state.player in self._seats.skipping and not self._onlookers(state)
        return not (self.was_skipped(past) or (is_alone and state.move_count == 1))

    def _onlookers(self, state: State) -> list[int]:
        return [seat for seat in self._seats.humans if seat != state.player]

    def _tells_nothing(self, state: State) -> bool:
        inspector = Inspector(state)
        if all(inspector.evident_moves(seat).is_exact for seat in self._onlookers(state)):
            return True
        last = next(filter(self.was_asked, self._history.backwards()), None)
        if last is None or last.step.seat != state.player:
            return False
        # Another's turn has more windows to come, so it is asked now, while the person is here.
        return not self.covers_turn(state) or _whose_turn(state) == state.player

    def _has_declined_this_turn(self, state: State) -> bool:
        if not self._declined_for_turn:
            return False
        turn = _turn(state)
        for past in self._history.backwards():
            if _turn(past.before) != turn:
                return False
            if past.step.seat == state.player and not self.was_skipped(past):
                if Inspector(past.before).question is Inspector(state).question:
                    return past.before in self._declined_for_turn
                if _whose_turn(state) in (state.player, None):  # each move has windows of its own
                    return False
        return False


def _turn(state: State) -> tuple[Hashable, ...]:
    """The phases under way with their seats, as far in as the first that is given a player."""
    phases: list[Hashable] = []
    for rule, arguments, _ in Inspector(state).call_stack():
        if isinstance(rule, model.Routine) and rule.word == "phase":
            phases.append(rule)
            if players := [each for each in arguments if isinstance(each, Player)]:
                return (*phases, players[0].seat)
    return tuple(phases)


def _whose_turn(state: State) -> int | None:
    return next((part for part in _turn(state) if isinstance(part, int)), None)
