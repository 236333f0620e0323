"""What a newcomer is told: the goal on the first screen, tips, and the game's rules and terms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ruledeck.engine import Inspector
from ruledeck.session import LEVELS, Auto, Rulebook, Session, Term, decline_move, rulebook
from ruledeck.ui.terminal.choices import Listing
from ruledeck.ui.terminal.layout.fitting import Lines, Loss, Part
from ruledeck.ui.terminal.layout.screen import BOLD, DIM, LABEL, Screen, joined, text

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
        goal = screen.wrapped(joined(text("Goal: ", BOLD), book.goal)) if book.goal else []
        advice = f"{_RULES} {_level_note(session)}\n{book.first_game}".strip()
        return [
            Part(lambda: goal),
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


def rules(screen: Screen, book: Rulebook) -> Lines:
    """The goal, the course of play, and what else there is to look up."""
    lines = screen.wrapped(joined(text("Goal: ", BOLD), book.goal)) if book.goal else []
    lines += screen.paragraphs(book.outline) if book.outline else []
    lines += terms(screen, [phase for phase in book.of_sort("phase") if phase.meaning])
    lines += screen.paragraphs(book.first_game) if book.first_game else []
    for title, sort in (("Actions", "action"), ("Terms", "term")):
        names = [
            term.name.split()[0] if sort == "action" else term.name for term in book.of_sort(sort)
        ]
        if names:
            lines += screen.flow(text(f"{title}: ", BOLD), [text(name) for name in names], ", ")
    more = "`help NAME` explains one. Try also `help actions`, `help terms` and `help options`."
    return lines + screen.paragraphs(more, DIM)


def terms(screen: Screen, found: Sequence[Term]) -> Lines:
    styles = {"action": BOLD}
    rows = [(text(f"  {term.name}", styles.get(term.sort, LABEL)), term.meaning) for term in found]
    return screen.described(rows)
