"""What the REPL's commands work on: the session, and what the person at the keyboard has seen."""

from __future__ import annotations

import os
import shlex
from contextlib import suppress

from ruledeck.engine import Inspector, Move, State, folded
from ruledeck.errors import RuleError
from ruledeck.session import HUMAN, Auto, HotSeat, Session, Setup, autosave, redacted_failure
from ruledeck.ui.terminal import choices, reference
from ruledeck.ui.terminal.display import Display
from ruledeck.ui.terminal.layout.screen import DIM, FAILURE, Screen


class Context:
    def __init__(self, session: Session, setup: Setup, screen: Screen, is_terminal: bool) -> None:
        self.setup = setup
        self.screen = screen
        self.display = Display(screen, is_terminal)
        self.hot_seat = HotSeat()
        self.has_failed = False
        self.is_leaving = False
        self.switch_to(session)

    def switch_to(self, session: Session) -> None:
        self.session = session
        self.hot_seat.join(session)
        self.listing = choices.listing([])
        self.last_refused = ""
        self.typed_ahead = ""  # the rest of a line of several moves
        # How far the story of a game between bots has been told.
        self.told_up_to = session.state if session.state.moves_made else None
        self.redraw()

    def redraw(self) -> None:
        """Has the whole screen drawn before the next prompt."""
        self.shown_version: int | None = None
        self.display.forget()

    @property
    def state(self) -> State:
        return self.session.state

    @property
    def viewer(self) -> int | None:
        """The person at the keyboard; None if only bots play."""
        return self.hot_seat.viewer

    @property
    def seat(self) -> int | None:
        """Whose knowledge the commands answer from; None for everything."""
        return None if self.setup.debug else self.viewer

    @property
    def moves(self) -> list[Move]:
        """The legal moves, if they are the viewer's to see."""
        return self.session.moves(self.seat)

    def own_moves(self) -> list[Move]:
        """The same, raising UsageError where there are none."""
        return self.session.own_moves(self.seat)

    def draw(self, again: bool = False, whole: bool = False) -> None:
        labels = ["" if kind == HUMAN else kind for kind in self.session.seats.kinds]
        if self.viewer is not None:
            labels[self.viewer] = "you"
        self.display.table(self.state.view(self.seat), self.state.game.title, labels, again, whole)

    def offer(self, listing: choices.Listing, whole: bool = False) -> None:
        self.listing = listing
        if listing.moves:
            is_automatic = self.session.seats.auto.get(self.state.player) != Auto.OFF
            self.display.moves(self.state, listing, whole, is_automatic)

    def meant(self, line: str) -> list[Move]:
        """The moves that a line could be short for.

        A move that was typed in full and is refused is not taken as short for another.
        """
        if found := self.listing.meant(line):
            return found
        found = choices.meant(self.moves, line)
        if not found or choices.begins(found[0], line):
            return found
        reasons = Inspector(self.state).why(line, self.seat)
        return [] if any(reason.refusal.condition for reason in reasons) else found

    def names_action(self, line: str) -> bool:
        names = reference.actions(self.state)
        return any(f"{folded(line)} ".startswith(f"{name} ") for name in names)

    def in_full(self, line: str) -> str:
        """A line typed at a narrowed list, as a whole move."""
        return line if self.names_action(line) else " ".join([*self.listing.chosen, line])

    def report(self, error: RuleError) -> None:
        """Says that a rule has failed, and saves the game as it stood before that step."""
        self.has_failed = True
        self.screen.say("A rule has failed:", FAILURE)
        humans = self.session.seats.humans
        if self.setup.debug or not humans:
            self.screen.verbatim(str(error))
        else:
            seat = humans[0] if self.viewer is None else self.viewer
            self.screen.verbatim(redacted_failure(self.state, seat, error))
        self.autosave("The game is saved as it stood just before")

    def autosave(self, announcement: str) -> None:
        path = autosave(self.session)
        with suppress(OSError):  # the terminal may have been closed
            self.screen.say(f"{announcement}. To go on with it:", DIM)
            self.screen.verbatim(f"ruledeck play {for_shell(str(path))}")

    def save_if_unfinished(self) -> None:
        if not (self.session.history.is_saved or self.state.over):
            self.autosave("The game is saved")


def for_shell(path: str) -> str:
    return path if os.name == "nt" else shlex.quote(path)
