"""The parts of a screen, in order: the table, the news, and the question with its moves."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum

from attrs import evolve
from rich.text import Text

from ruledeck.engine import (
    HOOK_PREFIX,
    Event,
    Inspector,
    Piece,
    State,
    View,
    is_move,
    number_text,
    usage,
)
from ruledeck.session import decline_move
from ruledeck.ui.terminal import reference
from ruledeck.ui.terminal.choices import Entry, Listing
from ruledeck.ui.terminal.layout.narration import narrate
from ruledeck.ui.terminal.layout.screen import BOLD, DIM, HEADING, LABEL, Screen, joined, text
from ruledeck.ui.terminal.layout.table import table

_MOST_NEWS = 24  # lines
_FEWEST_CUT = 3  # lines of news worth replacing by a note that they are cut
_MOST_DESCRIBED = 16  # entries, beyond which the list of moves has no notes
_MOST_ENTRIES = 150
_WELCOME = "Type a move's number, or enough of its words. `help` lists the commands."
_WINDOWS = "`auto` declines for you when there is nothing else to do; `auto all`, always."


class Trace(Enum):
    OFF = "off"
    HOOKS = "hooks"
    ALL = "all"


# Which lines of the trace are shown: a fixed choice, or those that hold a word.
TraceFilter = Trace | str


class Display:
    def __init__(self, screen: Screen, is_terminal: bool = False) -> None:
        self.screen = screen
        self.is_terminal = is_terminal
        self.trace: TraceFilter = Trace.OFF
        self._drawn: View | None = None
        self._tips: set[str] = set()

    def forget(self) -> None:
        """Has the next table drawn even if it is the same as the last."""
        self._drawn = None

    def table(self, view: View, title: str, seats: Sequence[str], again: bool, whole: bool) -> None:
        """A table that has not changed is not drawn again."""
        view = evolve(view, prompt="")
        if again or view != self._drawn:
            self.screen.show([Text(), *table(self.screen, view, title, seats, whole)])
        self._drawn = view

    def _is_traced(self, line: str) -> bool:
        if isinstance(self.trace, str):
            return self.trace in line.casefold()
        if self.trace is Trace.HOOKS:
            return line.startswith(HOOK_PREFIX)
        return self.trace is Trace.ALL

    def narrated(self, events: list[Event], declines: bool = False) -> list[Text]:
        return narrate(self.screen, events, declines, self._is_traced)

    def story(self, events: list[Event], declines: bool = False) -> None:
        self.screen.show(self.narrated(events, declines))

    def news(self, events: list[Event]) -> None:
        lines = self.narrated([event for event in events if event.kind != "end"])
        if len(lines) >= _MOST_NEWS + _FEWEST_CUT and self.trace is Trace.OFF:
            cut = text(f"  … {len(lines) - _MOST_NEWS} earlier lines are in the `log`", DIM)
            lines = [cut, *lines[-_MOST_NEWS:]]
        if lines:
            self.screen.show([*self.screen.rule("What happened"), *lines])

    def moves(self, state: State, listing: Listing, whole: bool, is_automatic: bool) -> None:
        screen, name = self.screen, state.game.seats[state.player]
        if listing.chosen:
            action = listing.moves[0].value[0]
            title = text(usage(action), HEADING)
        else:
            asked = f"{name}: {state.prompt}" if state.prompt else f"{name} to move"
            title = text(asked, HEADING)
        entries = listing.entries if whole else listing.entries[:_MOST_ENTRIES]
        lead = "".join(f"{word} " for word in listing.chosen[1:])
        digits = len(str(len(entries)))
        numbers = [
            f"{number:>{digits + 1}} " if listing.is_numbered else ""
            for number in range(1, len(entries) + 1)
        ]
        labels = [
            joined(text(number, LABEL), " ", lead + entry.label)
            for number, entry in zip(numbers, entries, strict=True)
        ]
        notes = [] if listing.chosen or len(entries) > _MOST_DESCRIBED else _notes(state, entries)
        lines = screen.rule(title)
        if listing.chosen and (about := reference.description(action)):
            lines += screen.wrapped(text(f"  {about}", DIM), 2)
        if any(notes):
            lines += screen.described(list(zip(labels, notes, strict=True)), DIM)
        else:
            lines += screen.columns(labels)
        if len(entries) < len(listing.entries):
            lines.append(text(f"  … and {len(listing.entries) - len(entries)} more: `moves`", DIM))
        screen.show(lines)
        self._tip(_WELCOME)
        if len(listing.moves) < state.move_count:
            self._tip("`back` returns to the whole list.")
        elif state.move_count == 1 and self.is_terminal and not decline_move(state):
            self._tip("Enter alone makes a forced move.")
        elif not is_automatic and (move := decline_move(state)):
            shortcut = f"Enter alone plays `{move}`.\n" if self.is_terminal else ""
            self._tip(shortcut + _WINDOWS, topic=_WINDOWS)

    def _tip(self, words: str, topic: str = "") -> None:
        """Each tip is given once."""
        if (topic or words) not in self._tips:
            self._tips.add(topic or words)
            self.screen.say(words, DIM)

    def result(self, state: State, can_go_on: bool = False) -> None:
        assert state.result
        screen, result, seats = self.screen, state.result, state.game.seats
        winners = " and ".join(seats[seat] for seat in result.winners)
        verdict = f"{winners} {'wins' if len(result.winners) == 1 else 'win'}" if winners else ""
        scores = [text(f"{n} {number_text(s)}") for n, s in zip(seats, result.scores, strict=True)]
        screen.show(screen.rule(f"Game over: {result.ending}", "━"))
        unwon = "A loss" if result.is_loss else "A draw"
        head = joined(text(f"{verdict or unwon}.", BOLD), " Scores: ")
        screen.show(screen.flow(head, scores, ", "))
        if can_go_on and self.is_terminal:
            screen.say("You can still `log`, `undo` or `save`; `quit` leaves.", DIM)


def _notes(state: State, entries: Sequence[Entry]) -> list[str]:
    """Beside an action's first move, what it does; beside a card, what it is."""
    inspector = Inspector(state)
    notes = []
    described = set()
    for entry in entries:
        value = entry.moves[0].value
        note = ""
        if is_move(value) and value[0] not in described:
            described.add(value[0])
            note = reference.first_sentence(value[0])
        elif isinstance(value, Piece) and inspector.knows(state.player, value):
            note = inspector.piece_view(value, state.player).caption or value.design.text
        notes.append(note)
    return notes
