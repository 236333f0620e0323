"""What a newcomer is told: the goal on the first screen, tips, and the game's rules and terms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ruledeck.engine import Inspector, State, folded
from ruledeck.errors import UsageError
from ruledeck.session import LEVELS, Auto, Rulebook, Session, Term, decline_move, rulebook
from ruledeck.source import did_you_mean
from ruledeck.ui.terminal import reference
from ruledeck.ui.terminal.choices import Listing
from ruledeck.ui.terminal.layout.fitting import Lines, Loss, Part
from ruledeck.ui.terminal.layout.screen import BOLD, DIM, LABEL, Screen, joined, text

TOPICS = {"actions": "action", "terms": "term", "options": "option"}  # of `help`, with their sorts
_WELCOME = "Type a move's number, or enough of its words. `help` lists the commands."
_RULES = "`help rules` explains the game."
_WINDOWS = "`auto` declines for you when there is nothing else to do; `auto all`, always."
_SKIPPED = "A question with one answer is played for you. `auto off` asks them all."
FOR_THE_TURN = "Enter lets this whole turn go by. `watch` declines once, and asks you again."


class Guide:
    """Each person is told each thing once."""

    def __init__(self, screen: Screen, is_terminal: bool) -> None:
        self._screen = screen
        self._is_terminal = is_terminal
        self._told: set[tuple[int | None, str]] = set()

    def _is_new(self, seat: int | None, words: str) -> bool:
        is_new = (seat, words) not in self._told
        self._told.add((seat, words))
        return is_new

    def opening(self, session: Session, seat: int) -> list[Part]:
        """The goal, and then the advice for a first game if there is room."""
        if not self._is_new(seat, "goal"):
            return []
        screen = self._screen
        book = rulebook(session.state, seat)
        advice = f"{_RULES} {_level_note(session)}\n{book.first_game}".strip()
        return [
            Part(lambda: _goal(screen, book)),
            Part(lambda: screen.paragraphs(advice, DIM)).or_else(Loss.ADVICE),
        ]

    def tips(self, session: Session, listing: Listing, was_played_for: bool) -> list[str]:
        tips = [_WELCOME, *self._about_question(session, listing)]
        if was_played_for and session.state.player in session.seats.skipping:
            tips.append(_SKIPPED)
        return [tip for tip in tips if self._is_new(None, tip)]

    def _about_question(self, session: Session, listing: Listing) -> Iterator[str]:
        state = session.state
        decline = decline_move(state)
        if len(listing.moves) < state.move_count:
            yield "`back` returns to the whole list."
        elif decline and not session.declines_for_turn:
            if self._is_terminal:
                yield f"Enter alone plays `{decline}`. `auto turn` lets the whole turn go by."
            is_spared = state.player in session.seats.skipping
            if session.seats.auto.get(state.player) == Auto.OFF and not is_spared:
                yield _WINDOWS
        elif not self._is_terminal or decline:
            return
        elif state.move_count == 1:
            yield "Enter alone makes a forced move."
        elif Inspector(state).is_mid_action and session.can_step_back(state.player):
            yield "Several answers can go on one line. `back` returns to the question before."


def _level_note(session: Session) -> str:
    kinds = session.seats.kinds
    easiest, *harder = LEVELS
    if easiest not in kinds:
        return ""
    seats = ",".join(harder[0] if kind == easiest else kind for kind in kinds)
    return f"The bot is {easiest}: for more, add `--seats {seats}` or `{harder[-1]}`."


def look_up(screen: Screen, state: State, seat: int | None, typed: str, is_command: bool) -> Lines:
    """What the game says of a topic, an action, a term or a card. Raises UsageError if nothing."""
    book = rulebook(state, seat)
    topic = folded(typed)
    if topic in ("rules", "goal"):
        return _rules(screen, book)
    if topic in TOPICS:
        return _terms(screen, book.of_sort(TOPICS[topic])) or [text("There are none.")]
    found = book.look_up(typed)
    if is_command:
        return _terms(screen, [term for term in found if term.sort == "action"])
    if found and topic not in map(folded, reference.card_names(state, seat)):
        return _terms(screen, found)
    with suppress(UsageError):
        return reference.cards(screen, state, seat, typed)
    hint = did_you_mean(typed, book.names) or "try `help rules`"
    raise UsageError(f"there is no action, term or command called `{typed}`; {hint}")


def _goal(screen: Screen, book: Rulebook) -> Lines:
    return screen.wrapped(joined(text("Goal: ", BOLD), book.goal)) if book.goal else []


def _rules(screen: Screen, book: Rulebook) -> Lines:
    """The goal, the course of play, and what else there is to look up."""
    lines = _goal(screen, book)
    lines += screen.paragraphs(book.outline) if book.outline else []
    lines += _terms(screen, [phase for phase in book.of_sort("phase") if phase.meaning])
    lines += screen.paragraphs(book.first_game) if book.first_game else []
    for title, sort in (("Actions", "action"), ("Terms", "term")):
        names = [
            term.name.split()[0] if sort == "action" else term.name for term in book.of_sort(sort)
        ]
        if names:
            lines += screen.flow(text(f"{title}: ", BOLD), [text(name) for name in names], ", ")
    more = "`help NAME` explains one. Try also `help actions`, `help terms` and `help options`."
    return lines + screen.paragraphs(more, DIM)


def _terms(screen: Screen, found: Sequence[Term]) -> Lines:
    styles = {"action": BOLD}
    rows = [(text(f"  {term.name}", styles.get(term.sort, LABEL)), term.meaning) for term in found]
    return screen.described(rows)
