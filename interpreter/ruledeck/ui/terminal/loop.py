"""The conversation: bots move, the deciding seat is shown the table, and its line is acted on."""

from __future__ import annotations

import re
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ruledeck.engine import log
from ruledeck.engine.menu import Move, folded
from ruledeck.engine.records import Step
from ruledeck.engine.state import TIME_OUT
from ruledeck.engine.values import PIECES
from ruledeck.errors import CheckError, RuledeckError, RuleError, UsageError
from ruledeck.ir import nodes as ir
from ruledeck.source.text import counted
from ruledeck.ui.terminal import choices, commands, explaining, reference
from ruledeck.ui.terminal.display import Display
from ruledeck.ui.terminal.keyboard import Keyboard, TimeUp
from ruledeck.ui.terminal.openings import Setup
from ruledeck.ui.terminal.screen import DIM, TROUBLE, Screen
from ruledeck.ui.terminal.session import HUMAN, Session, decline


class Repl:
    """`viewer` is the person at the keyboard; None if only bots play."""

    def __init__(
        self,
        session: Session,
        setup: Setup,
        screen: Screen,
        keyboard: Keyboard,
        max_moves: int = 10_000,
        save_as: str | None = None,
    ) -> None:
        self.setup, self.screen, self.keyboard = setup, screen, keyboard
        self.max_moves, self.save_as = max_moves, save_as
        self.display = Display(screen, setup.debug, keyboard.is_terminal)
        self.viewer: int | None = None
        self.has_failed = self.is_leaving = False
        self.adopt(session)

    def adopt(self, session: Session) -> None:
        self.session = session
        if self.viewer not in session.humans:
            self.viewer = None
        self.is_halted = False  # a step that nobody chose has failed, and would fail again
        self.listing = choices.listing([])
        self.last_refused = ""
        self._ahead = ""  # the rest of a line of several moves
        self._told = session.state.events if session.state.moves_made else ()
        self.redraw()

    def redraw(self) -> None:
        self._shown: object = None
        self.display.forget()

    @property
    def seat(self) -> int | None:
        """Whose knowledge the commands answer from; None for everything."""
        return None if self.setup.debug else self.viewer

    @property
    def moves(self) -> list[Move]:
        """The legal moves, if they are the viewer's to see."""
        state = self.session.state
        return state.moves() if self.seat in (None, state.player) else []

    def run(self) -> int:
        """Gives the exit status. However it ends, an unfinished game is saved."""
        try:
            with _hang_ups_interrupt():
                while not self.is_leaving:
                    self._turn()
        except (EOFError, KeyboardInterrupt):
            pass
        finally:
            self._leave()
        return int(self.has_failed)

    def _turn(self) -> None:
        mover, ahead, self._ahead = self.viewer, self._ahead, ""
        try:
            has_acted = self._advance()
            # Moves typed ahead were meant for this position only if nobody else has moved.
            if ahead and not has_acted and self.session.state.player == mover and self.moves:
                self.listing = choices.listing(self.moves)
                passed = self.session.state
                self.obey(ahead)
                if self.session.state is not passed:
                    self.session.unseen.add(passed)
                return
            self._show()
            if ahead:
                self.screen.say(f"The game has moved on, so `{ahead}` was not played.", TROUBLE)
        except RuleError as error:
            self.report(error)
        if not self.session.played.steps or not (self.session.humans or self.setup.debug):
            self.is_leaving = True
        elif (line := self._read()) is not None:
            self.obey(line)

    def _advance(self) -> bool:
        """Makes every move that needs nobody at the keyboard; gives whether any was more than
        letting a window go by."""
        session, made, has_acted = self.session, 0, False
        while not self.is_halted:
            state = session.state
            is_bots = bool(state.question) and state.player not in session.humans
            if session.played.steps and not (is_bots or session.declining(state)):
                break
            self.is_halted = True
            if made == self.max_moves:
                self._tell()
                self.screen.say(f"Unfinished after {counted(made, 'move')} in a row.", TROUBLE)
                break
            if not session.played.steps:
                session.take(Step("start"))
            else:
                session.play(move := session.declining(state) or self._think())
                has_acted |= move != decline(state)
                made += 1
            self.is_halted = False
            question = session.state.question
            if not session.humans and question and isinstance(question.node, ir.Offer):
                self._tell()
        return has_acted

    def _think(self) -> Move | str:
        session, started = self.session, time.monotonic()
        state = session.state
        self.screen.status(f"{state.game.seats[state.player]} is thinking…")
        try:
            move = session.bot_move(session.kinds[state.player])
        finally:
            self.screen.status()
        if (left := session.seconds_left) is None:
            return move
        session.spend(spent := time.monotonic() - started)
        return TIME_OUT if spent > left else move

    def _tell(self) -> None:
        """With nobody seated, the story is told as it goes."""
        state = self.session.state
        if not self.session.humans:
            self.display.story(log.read(state, None, self._told))
            self._told = state.events

    def _show(self) -> None:
        session, state = self.session, self.session.state
        if self._shown is session.played.positions[-1]:
            return
        self._shown = session.played.positions[-1]
        is_asked = bool(state.question) and state.player in session.humans
        if session.humans and (self.viewer is None or (is_asked and state.player != self.viewer)):
            self._hand_over(state.player if is_asked else session.humans[0])
        self._tell()
        self.listing = choices.listing([])
        try:
            self.draw()
        except RuleError as error:  # a faulty panel need not stop the game
            self.report(error)
        if self.viewer is not None:
            self.display.news(log.read(state, self.seat, session.last_moved(self.viewer)))
        if state.result:
            self.display.result(state, bool(session.humans))
        elif not state.question:
            self.screen.say("Nobody is asked: the scenario has run its course. Try `undo`.", DIM)
        elif session.humans or self.setup.debug:
            self.offer(choices.listing(self.moves))

    def draw(self, again: bool = False, whole: bool = False) -> None:
        session = self.session
        kinds = enumerate(session.kinds)
        seats = ["you" if s == self.viewer else "" if k == HUMAN else k for s, k in kinds]
        view = session.state.view(self.seat)
        self.display.table(view, session.state.game.title, seats, again, whole)

    def offer(self, listing: choices.Listing, whole: bool = False) -> None:
        self.listing = listing
        if listing.moves:
            is_automatic = self.session.auto.get(self.session.state.player) != "off"
            self.display.moves(self.session.state, listing, whole, is_automatic)

    def _hand_over(self, seat: int) -> None:
        state, is_shared = self.session.state, len(self.session.humans) > 1
        is_secret = is_shared and not self.setup.debug and reference.has_secrets(state)
        if is_secret and self.keyboard.is_terminal:
            if self.viewer is not None:
                self.screen.clear()
            prompt = f"Pass the keyboard to {state.game.seats[seat]}, then press Enter"
            if self.keyboard.read(prompt).casefold() in ("quit", "exit"):
                raise EOFError
            self.screen.clear()
            self.display.forget()
        self.viewer, self.last_refused, self._ahead = seat, "", ""

    def _read(self) -> str | None:
        session, state, started = self.session, self.session.state, time.monotonic()
        name = "" if self.viewer is None or state.over else state.game.seats[self.viewer]
        prompt = f"{name}: {' '.join(self.listing.chosen)} " if self.listing.chosen else name
        seconds = session.seconds_left if state.player == self.viewer else None
        try:
            return self.keyboard.read(prompt, self.viewer, self._completions, seconds)
        except TimeUp:
            self.screen.say("Time is up.", TROUBLE)
        finally:
            if seconds is not None:
                session.spend(time.monotonic() - started)
        try:
            session.play(TIME_OUT)
        except RuleError as error:
            self.is_leaving = True
            self.report(error)
        return None

    def _completions(self, typed: str) -> list[str]:
        with suppress(RuledeckError):
            listing = self.listing
            found = choices.completions(listing.moves, typed, len(listing.chosen))
            found = found or choices.completions(self.moves, typed)
            return found + (commands.completions(self, typed) if typed else [])
        return []

    def obey(self, line: str) -> None:
        try:
            self._obey(line)
        except CheckError as error:
            self.screen.verbatim(str(error), TROUBLE)
        except RuleError as error:
            self.report(error)
        except RuledeckError as error:
            message = str(error)
            self.screen.say(message[:1].upper() + message[1:], TROUBLE)

    def _obey(self, line: str) -> None:
        listing, moves = self.listing, self.moves
        if not line:
            return self._enter()
        if entry := listing.numbered(line):
            return self._take(list(entry.moves))
        if found := choices.exactly(listing.moves, line, len(listing.chosen)) or (
            choices.exactly(moves, line)
        ):
            return self._take(found)
        if command := commands.find(self, line):
            return command()
        if folded(line) == TIME_OUT and self.session.seconds_left is not None and moves:
            return self.session.play(TIME_OUT)
        if found := self.meant(line):
            return self._take(found)
        first, comma, rest = line.partition(",")
        if comma and len(found := self._one_of_several(first.strip())) == 1:
            self._take(found)
            self._ahead = rest.strip()
            return None
        if self.setup.debug and not self.names_action(line) and not line.isdigit():
            with suppress(commands.NotAnExpression):
                return commands.evaluate(self, line, guessing=True)
        raise UsageError(self._refusal(line))

    def _one_of_several(self, typed: str) -> list[Move]:
        entry = self.listing.numbered(typed)
        return list(entry.moves) if entry else self.meant(typed) if typed else []

    def meant(self, line: str) -> list[Move]:
        """A move that was typed in full and is refused is not taken as short for another."""
        found = self.listing.meant(line)
        if found or not (found := choices.meant(self.moves, line)):
            return found
        if choices.begins(found[0], line):
            return found
        reasons = explaining.refusals(self.session.state, self.seat, line)
        return [] if any(reason.condition for _, reason in reasons) else found

    def names_action(self, line: str) -> bool:
        names = reference.actions(self.session.state)
        return any(f"{folded(line)} ".startswith(f"{name} ") for name in names)

    def in_full(self, line: str) -> str:
        """A line typed at a narrowed list, as a whole move."""
        return line if self.names_action(line) else " ".join([*self.listing.chosen, line])

    def _refusal(self, line: str) -> str:
        state = self.session.state
        if state.question and not self.moves:
            return f"it is {state.game.seats[state.player]}'s move; you can `undo` or `quit`"
        if line.isdigit() and self.listing.entries and self.listing.is_numbered:
            return f"there is no move {line}: the list runs to {len(self.listing.entries)}"
        self.last_refused = self.in_full(line)
        (move, first), *others = explaining.refusals(state, self.seat, self.last_refused)
        if first.condition:
            more = f" ({counted(len(others), 'more reason')}: ask `why`)" if others else ""
            instance = "" if move == self.last_refused else f"`{move}`, for one: "
            return f"refused: {instance}{first.reason}{more}"
        return first.reason + ("" if self.names_action(self.in_full(line)) else commands.hint(line))

    def _enter(self) -> None:
        """An empty line leaves a narrowed list, makes a forced move, or lets a window go by."""
        moves = self.moves
        if len(self.listing.moves) < len(moves):
            self.offer(choices.listing(moves))
        elif moves and (move := moves[0] if len(moves) == 1 else decline(self.session.state)):
            self._take([move])

    def _take(self, moves: list[Move]) -> None:
        if len(moves) > 1:
            self.offer(choices.listing(moves, narrow=True))
        else:
            self.session.play(moves[0])
            self.is_halted = False

    def report(self, error: RuleError) -> None:
        """The game stands where it was before the step that failed."""
        self.has_failed = True
        self.screen.say("A rule has failed:", "bold red")
        is_told_all = self.setup.debug or not self.session.humans
        self.screen.verbatim(str(error) if is_told_all else self._masked(error))
        self._rescue("The game is saved as it stood just before")

    def _masked(self, error: RuleError) -> str:
        """Without the values in it, or the name of any card of which a copy is unseen."""
        state = self.session.state
        reader = state.reader(self.session.humans[0] if self.viewer is None else self.viewer)
        names = {piece.design.name for piece in state.heap[PIECES] if not reader.knows(piece)}
        pattern = "|".join(map(re.escape, sorted(filter(None, names), key=len, reverse=True)))
        message = error.message
        if pattern:
            message = re.sub(rf"(?<!\w)(?:{pattern})(?!\w)", "a card", message)
        return f"{message}\n{error.span.excerpt()}" if error.span else message

    def _rescue(self, words: str) -> None:
        path = self.session.rescue()
        with suppress(OSError):
            self.screen.say(f"{words}. To go on with it:", DIM)
            self.screen.verbatim(f"ruledeck play {commands.for_shell(str(path))}")

    def keep(self) -> None:
        """Saves an unfinished game that is about to be put away."""
        if not (self.session.is_saved or self.session.state.over):
            self._rescue("The game is saved")

    def _leave(self) -> None:
        if self.save_as:
            try:
                self.session.save(self.save_as)
            except UsageError:
                self._rescue("The game is saved elsewhere")
                raise
            with suppress(OSError):
                self.screen.verbatim(f"Saved as {self.save_as}", DIM)
        self.keep()


@contextmanager
def _hang_ups_interrupt() -> Iterator[None]:
    """A closed window or a `kill` is handled as Ctrl-C is."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = [signal.signal(number, signal.default_int_handler) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)
