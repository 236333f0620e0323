"""The REPL: bots move, the deciding seat is shown the table, and its line is acted on."""

from __future__ import annotations

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from ruledeck.engine import Inspector
from ruledeck.errors import RuleError, UsageError
from ruledeck.ir import nodes as ir
from ruledeck.session import BotTurn, Decision, HandOver, Session, Setup, Stop, decline_move, save
from ruledeck.source.text import counted
from ruledeck.ui.terminal import choices, dispatch
from ruledeck.ui.terminal.context import Context
from ruledeck.ui.terminal.keyboard import Keyboard, TimeUp
from ruledeck.ui.terminal.layout.screen import DIM, TROUBLE, Screen
from ruledeck.ui.windows import on_closing


class Repl:
    def __init__(
        self,
        session: Session,
        setup: Setup,
        screen: Screen,
        keyboard: Keyboard,
        save_as: str | None = None,
    ) -> None:
        self.context = Context(session, setup, screen, keyboard.is_terminal)
        self.screen = screen
        self.keyboard = keyboard
        self.save_as = save_as

    @property
    def session(self) -> Session:
        return self.context.session

    @property
    def _is_interactive(self) -> bool:
        """Whether anyone is at the keyboard: a player, or an author watching bots."""
        return bool(self.session.seats.humans) or self.context.setup.debug

    def run(self) -> int:
        """Gives the exit status. However it ends, an unfinished game is saved."""
        try:
            with _hang_ups_interrupt(), on_closing(self._save_on_leaving):
                while not self.context.is_leaving:
                    self._turn()
        except (EOFError, KeyboardInterrupt):
            pass
        finally:
            self._save_on_leaving()
        return int(self.context.has_failed)

    def _turn(self) -> None:
        context = self.context
        ahead = context.typed_ahead
        context.typed_ahead = ""
        try:
            # A question that the line has answered is not to be played for its player as well.
            has_bot_acted = False if self._is_answered_by(ahead) else self._advance()
            # Moves typed ahead were meant for this position only if nobody else has moved.
            is_same_player = context.state.player == context.viewer
            if ahead and not has_bot_acted and is_same_player and context.moves:
                self._execute_ahead(ahead)
                return
            self._show(f"The game has moved on, so `{ahead}` was not played." if ahead else "")
        except RuleError as error:
            context.report(error)
        if not (self.session.history.has_started and self._is_interactive):
            context.is_leaving = True
        elif (line := self._read()) is not None:
            dispatch.execute(context, line)

    def _is_answered_by(self, line: str) -> bool:
        context = self.context
        moves = context.moves
        is_spared = context.viewer == context.state.player in self.session.seats.skipping
        first = line.partition(",")[0]
        return bool(is_spared and first and len(moves) == 1 and choices.meant(moves, first))

    def _execute_ahead(self, line: str) -> None:
        context = self.context
        context.listing = choices.listing(context.moves)
        before = context.state
        dispatch.execute(context, line)
        if context.state is not before:
            self.session.mark_unseen(before)

    def _advance(self) -> bool:
        """Plays on until a person is needed. Gives whether a bot did more than decline."""
        session = self.session
        first_version = session.version
        has_bot_acted = False
        while isinstance(turn := session.advance(), BotTurn):
            state = session.state
            # The choices within an action are told together with it.
            is_between_actions = isinstance(Inspector(state).question, ir.Offer)
            if session.version != first_version and is_between_actions:
                self._tell_bots_story()
            played = session.accept(self._think(turn))
            has_bot_acted |= played != decline_move(state)
        if turn is Stop.MOVE_LIMIT:
            self._tell_bots_story()
            made = counted(session.max_moves, "move")
            self.screen.say(f"Unfinished after {made} in a row.", TROUBLE)
        return has_bot_acted

    def _think(self, turn: BotTurn) -> Decision:
        self.screen.status(f"{turn.state.game.seats[turn.state.player]} is thinking…")
        try:
            return turn.think()
        finally:
            self.screen.status()

    def _tell_bots_story(self) -> None:
        """With no person seated, the story is told as it goes."""
        context = self.context
        if not self.session.seats.humans:
            context.display.story(self.session.events_since(context.told_up_to, None))
            context.told_up_to = context.state

    def _show(self, warning: str) -> None:
        """Draws the screen, if the position has changed since it was last drawn."""
        context = self.context
        session = self.session
        if context.shown_version == session.version:
            return
        context.shown_version = session.version
        if hand_over := context.hot_seat.hand_over_due(session):
            if hand_over.is_private and self.keyboard.is_terminal:
                warning = ""  # it quotes the last person's line
            self._hand_over(hand_over)
        self._tell_bots_story()
        context.listing = choices.listing(context.moves if self._is_interactive else [])
        context.draw(warning)

    def _hand_over(self, hand_over: HandOver) -> None:
        context = self.context
        if hand_over.is_private and self.keyboard.is_terminal and not context.setup.debug:
            if context.viewer is not None:
                self.screen.clear()
            name = context.state.game.seats[hand_over.seat]
            answer = self.keyboard.read(f"Pass the keyboard to {name}, then press Enter")
            if answer.casefold() in ("quit", "exit"):
                raise EOFError
            self.screen.clear()
            context.display.forget()
        context.hot_seat.viewer = hand_over.seat
        context.last_refused = ""
        context.typed_ahead = ""

    def _read(self) -> str | None:
        """The next line; None if the viewer's clock ran out first."""
        context = self.context
        session = self.session
        started = time.monotonic()
        seconds = session.seconds_left if context.state.player == context.viewer else None
        completions = partial(dispatch.completions, context)
        try:
            return self.keyboard.read(self._prompt(), context.viewer, completions, seconds)
        except TimeUp:
            self.screen.say("Time is up.", TROUBLE)
        finally:
            if seconds is not None:
                session.spend(time.monotonic() - started)
        try:
            session.time_out()
        except RuleError as error:
            context.is_leaving = True
            context.report(error)
        return None

    def _prompt(self) -> str:
        state = self.context.state
        viewer = self.context.viewer
        chosen = self.context.listing.chosen
        name = "" if viewer is None or state.over else state.game.seats[viewer]
        return f"{name}: {' '.join(chosen)} " if chosen else name

    def _save_on_leaving(self) -> None:
        if self.save_as:
            try:
                save(self.session, self.save_as)
            except UsageError:
                self.context.autosave("The game is saved elsewhere")
                raise
            with suppress(OSError):  # the terminal may have been closed
                self.screen.verbatim(f"Saved as {self.save_as}", DIM)
        self.context.save_if_unfinished()


@contextmanager
def _hang_ups_interrupt() -> Iterator[None]:
    """A closed window or a `kill` is handled as Ctrl-C is."""
    is_main = threading.current_thread() is threading.main_thread()
    names = ("SIGTERM", "SIGHUP", "SIGBREAK") if is_main else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = [signal.signal(number, signal.default_int_handler) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)
