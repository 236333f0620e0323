"""Tells the story of a saved game or a finding, all at once or a move at a time."""

from __future__ import annotations

from ruledeck.engine import State
from ruledeck.errors import RuleError
from ruledeck.session import Replay
from ruledeck.ui.terminal.choices import MOST_DIGITS
from ruledeck.ui.terminal.display import Display, Trace
from ruledeck.ui.terminal.keyboard import Keyboard
from ruledeck.ui.terminal.layout.fitting import Part
from ruledeck.ui.terminal.layout.screen import DIM, FAILURE, TROUBLE, Screen
from ruledeck.ui.terminal.layout.table import Table

_KEYS = "Enter or `next`: on. `back`: back. A number: to that move. `end`. `quit`."


class ReplayViewer:
    """`seat` is whose knowledge it is told from; None for everything."""

    def __init__(self, screen: Screen, replay: Replay, seat: int | None, trace: bool) -> None:
        self.screen = screen
        self.replay = replay
        self.seat = seat
        self.last_move = len(replay.states) - 1
        self.display = Display(screen)
        self.display.trace = Trace.HOOKS if trace else Trace.OFF

    def tell(self) -> None:
        state = self.replay.state
        self.screen.show(self.screen.rule(state.game.title, "━"))
        self.display.story(state.log(self.seat), declines=True)
        if not self.replay.failed_state:
            self.display.show(self._table(state), [])
        self._ending()

    def step_through(self, keyboard: Keyboard) -> None:
        self.screen.say(_KEYS, DIM)
        at = 0
        self._show_move(at)
        while True:
            try:
                wanted = self._destination(keyboard.read("replay").casefold(), at)
            except (EOFError, KeyboardInterrupt):
                return
            if wanted is None:
                return
            if wanted == at:
                self.screen.say(_KEYS, DIM)
            else:
                at = wanted
                self._show_move(at)

    def _destination(self, word: str, at: int) -> int | None:
        """The move that a typed word leads to; None to leave."""
        if not word and at == self.last_move:
            return None
        targets = {"next": at + 1, "back": at - 1, "end": self.last_move, "quit": None}
        wanted = next((to for name, to in targets.items() if name.startswith(word)), at)
        if word.isascii() and word.isdigit():
            wanted = int(word[:MOST_DIGITS])
        return None if wanted is None else max(0, min(wanted, self.last_move))

    def _show_move(self, number: int) -> None:
        events = self.replay.events_of_move(number, self.seat)
        lines = self.screen.rule(f"Move {number} of {self.last_move}")
        lines += self.display.narrated(events, declines=True)
        self.display.show(self._table(self.replay.states[number]), [Part(lambda: lines)])
        if number == self.last_move:
            self._ending()

    def _table(self, state: State) -> Table | None:
        try:
            view = state.view(self.seat)
        except RuleError as error:
            self.screen.say(f"The table cannot be drawn: {error.message}", TROUBLE)
            return None
        labels = [""] * len(view.players)
        return (
            Table(self.screen, view, state.game.title, labels)
            if self.display.is_due(view)
            else None
        )

    def _ending(self) -> None:
        replay = self.replay
        state = replay.state
        step = replay.failed_step
        if step and step.kind == "move":
            what = f"`{step.text}`" if self.seat in (None, step.seat) else "a move"
            self.screen.say(f"Then {what} fails:", FAILURE)
        if replay.failed_state:
            self.display.story(replay.events_of_failure(self.seat), declines=True)
            self.display.show(self._table(replay.failed_state), [])
        if replay.failure:
            self.screen.say("The failure:", FAILURE)
            self.screen.verbatim(str(replay.failure))
        elif state.result:
            self.screen.show(self.display.result(state).lines)
        elif state.move_count:
            self.screen.say(f"The game is unfinished: {state.game.seats[state.player]} is to move.")
