"""Fits a screen to the terminal's height by giving up detail, the least needed first.

A screen is made of parts. Each part has several forms, from the fullest down, and each form after
the first names the `Loss` that it means. Losses are taken in order until the screen fits. A large
one can free more room than was wanted, so those taken before it are then given back where they fit.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import IntEnum, auto
from functools import cache

from rich.text import Text

Lines = list[Text]


class Loss(IntEnum):
    """What a player gives up for room, from the least missed to the most."""

    REPEATED_ZONE = auto()  # one whose pieces a panel lists too; it goes however much room there is
    PILE_TOPS = auto()
    LONG_NOTES = auto()  # beyond a line for each move
    RIVALS_CAPTIONS = auto()
    NUMBERS_OF_A_LONG_LIST = auto()
    LONG_NEWS = auto()
    SHARED_CAPTIONS = auto()
    RIVALS_ZONES = auto()
    PANEL_OF_THE_MOVES = auto()  # the list of moves has a line for each of its pieces
    LONG_PANEL = auto()
    OWN_PUBLIC_CAPTIONS = auto()
    TIPS = auto()
    RIVALS_COUNTERS = auto()  # beyond a line each
    MOST_NEWS = auto()
    ADVICE = auto()  # for a first game
    HALF_A_PANEL = auto()
    NOTES_ON_OWN_CARDS = auto()  # their captions are on the table
    WIDE_NOTES = auto()  # the moves go in two columns
    MOST_OF_A_PANEL = auto()
    ALL_BUT_THE_LAST_NEWS = auto()
    RIVALS_LINES = auto()  # several rivals share one
    ENDS_OF_ROWS = auto()  # in a panel that stands in for a zone
    PANEL = auto()
    UNNAMED_MARKET = auto()  # a panel that stands in for a zone, where no move names its pieces
    HAND_CAPTIONS = auto()
    MARKET = auto()  # any other that stands in for one
    NOTES = auto()
    SHARED_ZONES = auto()
    OWN_PUBLIC_ZONES = auto()
    NEEDED_ZONES = auto()  # the hand, and those that the moves name
    MANY_MOVES = auto()
    COUNTERS = auto()
    NEWS = auto()
    GRID = auto()
    MOST_MOVES = auto()


class Part:
    """A form is drawn only when it is first wanted."""

    def __init__(self, fullest: Callable[[], Lines]) -> None:
        self._forms = [cache(fullest)]
        self.losses: list[Loss] = []
        self.cuts = 0  # how many of its losses it has taken

    def or_else(self, loss: Loss, form: Callable[[], Lines] = list) -> Part:
        """Adds a leaner form; by default, nothing at all."""
        self._forms.append(cache(form))
        self.losses.append(max([loss, *self.losses]))
        return self

    @property
    def lines(self) -> Lines:
        return self._forms[self.cuts]()


def fit(parts: Sequence[Part], draw: Callable[[], Lines], height: int | None) -> Lines:
    """`draw` puts the parts together as they stand. Of equal losses, the later part's is first."""
    if height is None:
        return draw()
    losses = [(loss, part) for part in reversed(parts) for loss in part.losses]
    losses.sort(key=lambda pair: pair[0])
    while losses and losses[0][0] is Loss.REPEATED_ZONE:
        losses.pop(0)[1].cuts += 1
    lines = draw()
    taken: list[tuple[Part, int]] = []
    for _, part in losses:
        if len(lines) <= height:
            break
        part.cuts += 1
        taken.append((part, part.cuts))
        lines = draw()
    for part, cuts in reversed(taken[:-1]):
        if part.cuts == cuts:
            part.cuts -= 1
            if len(fuller := draw()) <= max(height, len(lines)):
                lines = fuller
            else:
                part.cuts += 1
    return lines
