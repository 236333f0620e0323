"""Lays out the question and its moves, each with its price, its effect and whose piece it names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from attrs import astuple
from rich.text import Text

from ruledeck.engine import State, usage
from ruledeck.session import MoveNote, description, move_notes
from ruledeck.ui.terminal.choices import Entry, Listing
from ruledeck.ui.terminal.layout.fitting import Lines, Loss, Part
from ruledeck.ui.terminal.layout.screen import (
    DIM,
    HEADING,
    LABEL,
    PRICE,
    RIVAL,
    Screen,
    joined,
    padded,
    text,
)

_MOST_DESCRIBED = 30  # entries, beyond which the list has no notes
_MOST_ENTRIES = 150
_MOST_PRICED = 12  # moves of a group, to see whether they share a price
_LINES_KEPT = {Loss.MANY_MOVES: 4, Loss.MOST_MOVES: 2}
_LEAST_FOR_TWO_COLUMNS = 96  # of width; in less, too little of each note would show
_MOST_IN_ONE = 5  # entries, which are not worth a second column
_LONGEST_SQUARE = 3  # characters
_LABEL_SHARE = 0.6  # of the width
_HEADING_INDENT = "    "
_GAP = "  "


class MoveList:
    """With `whole`, every entry is listed however many there are."""

    def __init__(self, screen: Screen, state: State, listing: Listing, whole: bool) -> None:
        self._screen = screen
        self._state = state
        self._listing = listing
        self._entries = listing.entries if whole else listing.entries[:_MOST_ENTRIES]
        self._is_described = len(self._entries) <= _MOST_DESCRIBED

    def part(self) -> Part:
        if self._is_described and any(self._effects):
            part = Part(self._in_full)
            part.or_else(Loss.LONG_NOTES, partial(self._in_columns, 1))
            if self._are_own_cards():
                part.or_else(Loss.NOTES_ON_OWN_CARDS, self._bare)
            elif self._screen.width >= _LEAST_FOR_TWO_COLUMNS and self._entries[_MOST_IN_ONE:]:
                part.or_else(Loss.WIDE_NOTES, partial(self._in_columns, 2))
            part.or_else(Loss.NOTES, self._bare)
        else:
            part = Part(self._unnumbered if self._are_many_squares() else self._bare)
        if not self._is_described:
            part.or_else(Loss.NUMBERS_OF_A_LONG_LIST, self._unnumbered)
        for loss, most in _LINES_KEPT.items():
            part.or_else(loss, partial(self._flowed, most))
        return part

    def _are_many_squares(self) -> bool:
        """A screenful of numbers helps nobody where each answer is as short as its number."""
        is_short = all(len(entry.label) <= _LONGEST_SQUARE for entry in self._entries)
        return is_short and not self._is_described and self._screen.height is not None

    def _are_own_cards(self) -> bool:
        """Whether the notes only say what is on the player's own cards."""
        own = {self._state.player}
        told = [note for notes in self._notes for note in notes if note.effect or note.about]
        return all(n.is_card_text and set(n.owners) == own for n in told)

    # The forms, from the fullest down

    def _in_full(self) -> Lines:
        screen = self._screen
        margin = _margin(self._labels, screen.width)
        price_width = max(text(price).cell_len for price in self._prices)
        hang = margin + len(_GAP) + (price_width and price_width + len(_GAP))
        lines = self._about()
        for label, note, heading in zip(
            self._labels, self._notes_text, self._headings(), strict=True
        ):
            lines += screen.wrapped(text(f"{_HEADING_INDENT}{heading}", DIM)) if heading else []
            lines += screen.wrapped(joined(padded(label, margin), _GAP, note), hang)
        return self._framed(lines)

    def _in_columns(self, count: int) -> Lines:
        """A line for each move, or half of one. The columns are read down."""
        screen = self._screen
        width = (screen.width - len(_GAP) * (count - 1)) // count
        rows = list(zip(self._labels, self._notes_text, strict=True))
        depth = -(-len(rows) // count)
        columns = [
            _cells(screen, rows[at : at + depth], width) for at in range(0, len(rows), depth)
        ]
        across = ([column[row] for column in columns if column[row:]] for row in range(depth))
        return self._framed([Text(_GAP).join(cells) for cells in across])

    def _bare(self) -> Lines:
        return self._framed([*self._about(), *self._screen.columns(self._priced_labels)])

    def _unnumbered(self) -> Lines:
        labels = [text(entry.label) for entry in self._entries]
        is_one_word = all(" " not in label.plain for label in labels)
        return self._framed(self._screen.flow(text(_GAP), labels, " " if is_one_word else ", "))

    def _flowed(self, most: int) -> Lines:
        lines = self._screen.flow(Text(), self._labels, " ")
        note = "more in `moves`" if len(lines) > most else ""
        return [*self._screen.rule(self._title(), note=note), *lines[:most]]

    def _framed(self, lines: Lines) -> Lines:
        if more := len(self._listing.entries) - len(self._entries):
            lines = [*lines, text(f"  … and {more} more: `moves`", DIM)]
        return [*self._screen.rule(self._title()), *lines, *self._ranges]

    @cached_property
    def _ranges(self) -> Lines:
        """Where a number can be typed, only a few are listed."""
        listed = {move.action for move in self._listing.moves}
        lines = []
        for action, least, most in map(astuple, self._state.number_ranges()):
            if action in listed:
                subject = f"`{action}` takes" if action else "Type"
                words = f"  {subject} any number from {least} to {most}."
                lines += self._screen.paragraphs(words, DIM)
        return lines

    def _title(self) -> Text:
        state = self._state
        if self._listing.chosen:
            return text(usage(self._listing.moves[0].value[0]), HEADING)
        name = state.game.seats[state.player]
        return text(f"{name}: {state.prompt}" if state.prompt else f"{name} to move", HEADING)

    def _about(self) -> Lines:
        """What the action does, above a list of its moves."""
        about = description(self._listing.moves[0].value[0]) if self._listing.chosen else ""
        return self._screen.wrapped(text(f"  {about}", DIM), 2) if about else []

    # The words of each entry

    @cached_property
    def _notes(self) -> list[list[MoveNote]]:
        """For each entry, the notes of its first few moves."""
        if not self._is_described:
            return [[] for _ in self._entries]
        samples = [entry.moves[:_MOST_PRICED] for entry in self._entries]
        notes = iter(move_notes(self._state, [move for sample in samples for move in sample]))
        return [[next(notes) for _ in sample] for sample in samples]

    @cached_property
    def _labels(self) -> Lines:
        lead = "".join(f"{word} " for word in self._listing.chosen[1:])
        digits = len(str(len(self._entries)))
        owners = {seat for notes in self._notes for note in notes for seat in note.owners}
        labels = []
        for number, (entry, notes) in enumerate(zip(self._entries, self._notes, strict=True), 1):
            count = f"{number:>{digits + 1}} " if self._listing.is_numbered else ""
            whose = self._whose(notes) if owners - {self._state.player} else Text()
            labels.append(joined(text(count, LABEL), " ", lead + entry.label, whose))
        return labels

    def _whose(self, notes: Sequence[MoveNote]) -> Text:
        state = self._state
        each = {note.owners for note in notes}
        seats = dict.fromkeys(each.pop()) if len(each) == 1 else {}
        names = ["yours" if s == state.player else f"{state.game.seats[s]}'s" for s in seats]
        return text(f" ({', '.join(names)})" if names else "", RIVAL)

    @cached_property
    def _prices(self) -> list[str]:
        """A group has a price only if all its moves are known to share it."""
        prices = []
        for entry, notes in zip(self._entries, self._notes, strict=True):
            distinct = {note.price for note in notes}
            is_shared = len(distinct) == 1 and len(notes) == len(entry.moves)
            prices.append(distinct.pop() if is_shared else "")
        return prices

    @cached_property
    def _priced_labels(self) -> Lines:
        pairs = zip(self._labels, self._prices, strict=True)
        return [joined(label, text(price and f"  {price}", PRICE)) for label, price in pairs]

    @cached_property
    def _effects(self) -> list[str]:
        """Where a move has no words of its own, its action's stand beside the first of them."""
        described = {self._listing.moves[0].action} if self._listing.chosen else set()
        effects = []
        for entry, notes in zip(self._entries, self._notes, strict=True):
            effect = _own_effect(entry, notes)
            action = entry.moves[0].action
            if not effect and notes and action not in described:
                effect = _first_sentences(notes[0].about)
            described.add(action)
            effects.append(effect)
        return effects

    def _headings(self) -> Iterator[str]:
        """What an action does, above the first of its moves if they show only their cards' text."""
        described = {None, self._listing.moves[0].action if self._listing.chosen else None}
        for entry, notes in zip(self._entries, self._notes, strict=True):
            action = entry.moves[0].action
            is_card_text = _own_effect(entry, notes) and notes[0].is_card_text
            is_due = is_card_text and notes[0].about and action not in described
            yield f"{action}: {notes[0].about}" if is_due else ""
            described.add(action)

    @cached_property
    def _notes_text(self) -> Lines:
        width = max(text(price).cell_len for price in self._prices)
        return [
            joined(padded(text(price, PRICE), width), _GAP if width else "", text(effect, DIM))
            if price or effect
            else Text()
            for price, effect in zip(self._prices, self._effects, strict=True)
        ]


def _own_effect(entry: Entry, notes: Sequence[MoveNote]) -> str:
    """A group has one only if its moves agree, as when they place one card in several ways."""
    effects = {note.effect for note in notes}
    return effects.pop() if len(effects) == 1 and len(notes) == len(entry.moves) else ""


def _first_sentences(about: str) -> str:
    """A second sentence often holds what sets an action apart from its neighbour."""
    return " ".join(re.split(r"(?<=\.) ", about)[:2])


def _margin(labels: Lines, width: int) -> int:
    """A very long label pushes only its own note along."""
    widths = [label.cell_len for label in labels]
    return max((each for each in widths if each <= width * _LABEL_SHARE), default=0)


def _cells(screen: Screen, rows: Sequence[tuple[Text, Text]], width: int) -> Lines:
    margin = _margin([label for label, _ in rows], width)
    cells = (joined(padded(label, margin), _GAP, note) for label, note in rows)
    return [padded(screen.clipped(cell, width), width) for cell in cells]
