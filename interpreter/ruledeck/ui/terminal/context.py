"""What the REPL's commands work on: the session, and what the person at the keyboard has seen."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress

from ruledeck.engine import Inspector, Move, State, View, folded
from ruledeck.errors import RuleError
from ruledeck.session import HUMAN, HotSeat, Recap, Session, Setup, autosave, redacted_failure
from ruledeck.source.text import for_shell
from ruledeck.ui.terminal import choices, reference
from ruledeck.ui.terminal.display import Display
from ruledeck.ui.terminal.guidance import FOR_THE_TURN, Guide
from ruledeck.ui.terminal.layout.fitting import Part
from ruledeck.ui.terminal.layout.panels import Wanted
from ruledeck.ui.terminal.layout.screen import DIM, FAILURE, LABEL, TROUBLE, Screen
from ruledeck.ui.terminal.layout.table import Table
from ruledeck.ui.terminal.move_list import MoveList

_AFTERWARDS = "You can still `log`, `undo` or `save`; `quit` leaves."
_NOBODY_ASKED = "Nobody is asked: the scenario has run its course. Try `undo`."


class Context:
    def __init__(self, session: Session, setup: Setup, screen: Screen, is_terminal: bool) -> None:
        self.setup = setup
        self.screen = screen
        self.is_terminal = is_terminal
        self.display = Display(screen)
        self.guide = Guide(screen, is_terminal)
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

    def table(self, view: View, whole: bool = False) -> Table:
        labels = ["" if kind == HUMAN else kind for kind in self.session.seats.kinds]
        if self.viewer is not None:
            labels[self.viewer] = "you"
        words = _names(word for move in self.listing.moves for word in move.words)
        wanted = Wanted(words, _names(w for entry in self.listing.entries for w in entry.words))
        return Table(self.screen, view, self.state.game.title, labels, whole, wanted)

    def draw(self, warning: str = "") -> None:
        """The whole screen: the table, the news, and the question or the result."""
        table = None
        recap = None
        try:
            view = self.state.view(self.seat)
            table = self.table(view) if self.display.is_due(view) else None
            if self.viewer is not None and not self.setup.debug:
                recap = self.session.recap(self.viewer)
        except RuleError as error:  # a faulty panel need not stop the game
            self.report(error)
        was_played_for = bool(recap and recap.played_for_you)
        below = [*self._news(recap), *self._question(was_played_for)]
        if warning:
            below.append(self.display.remark(warning, TROUBLE))
        self.display.show(table, below)

    def offer(self, listing: choices.Listing) -> None:
        """A screen keeps the table in view with the new list. A transcript has the list alone."""
        self.listing = listing
        if self.screen.height is None:
            self.display.show(None, self._question())
        else:
            self.draw()

    def _news(self, recap: Recap | None) -> list[Part]:
        session = self.session
        if self.viewer is None:
            return []
        if recap is None:
            return [self.display.news_in_full(session.news(self.viewer, self.setup.debug))]
        bots = [seat for seat, kind in enumerate(session.seats.kinds) if kind != HUMAN]
        return [self.display.recap(recap, self.state.game.seats, bots)]

    def _question(self, was_played_for: bool = False) -> list[Part]:
        display, session, state = self.display, self.session, self.state
        if state.result:
            can_go_on = self.is_terminal and session.seats.humans
            return [display.result(state), display.tips([_AFTERWARDS] if can_go_on else [])]
        if not state.move_count:
            return [display.remark(_NOBODY_ASKED, DIM)]
        if not self.listing.moves:
            return []
        parts = [] if self.seat is None else self.guide.opening(session, self.seat)
        parts.append(MoveList(self.screen, state, self.listing, whole=False).part())
        if session.declines_for_turn:
            parts.append(display.remark(FOR_THE_TURN, LABEL))
        return [*parts, display.tips(self.guide.tips(session, self.listing, was_played_for))]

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


def _names(words: Iterable[str]) -> set[str]:
    """A namesake's mark, as in `Penny@table` or `Penny#2`, is not part of its name."""
    return {re.split("[@#]", word)[0] for word in words} - {""}
