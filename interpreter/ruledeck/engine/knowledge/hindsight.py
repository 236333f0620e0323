"""Revises a seat's events for telling, in the light of what came after each.

A card that is played from a hidden hand is named in the move, if it goes straight into view. And a
card that has been concealed is no longer named where it was put down, so it cannot be looked up.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from attrs import evolve

from ruledeck.engine.runtime import events
from ruledeck.engine.runtime.events import GameEvent, SeenPiece, Word


def revised(seen: list[GameEvent], seat: int | None) -> list[GameEvent]:
    seen = _with_late_names(seen)
    for index, event in enumerate(seen):
        if isinstance(event, events.Concealed):
            for piece in event.pieces:
                _withhold(seen, index, piece, seat)
    return seen


def _with_late_names(seen: list[GameEvent]) -> list[GameEvent]:
    revised = list(seen)
    unseen: list[tuple[int, int]] = []  # each such word's answer, and its number in that answer
    names: dict[int, dict[int, str]] = {}  # the same, for those that have come into view
    for index, event in enumerate(seen):
        is_action = isinstance(event, events.Answered) and event.kind == "action"
        if is_action or isinstance(event, events.Shuffled):
            unseen = []
        if isinstance(event, events.Answered) and event.words:
            unseen += [(index, number) for number in range(_count_unseen(event.words))]
        elif isinstance(event, events.Moved | events.Revealed):
            for piece, pick in zip(event.pieces, event.picks, strict=False):
                if pick is not None and pick < len(unseen) and piece.name:
                    answer, number = unseen[pick]
                    names.setdefault(answer, {}).setdefault(number, piece.name)
    for index, known in names.items():
        answered = seen[index]
        assert isinstance(answered, events.Answered) and answered.words
        numbers = count()
        words = tuple(_named(word, known, numbers) for word in answered.words)
        revised[index] = evolve(answered, words=words)
    return revised


def _count_unseen(word: Word) -> int:
    if isinstance(word, tuple):
        return sum(map(_count_unseen, word))
    return 0 if isinstance(word, str) else 1


def _named(word: Word, names: dict[int, str], numbers: Iterator[int]) -> Word:
    if isinstance(word, tuple):
        return tuple(_named(each, names, numbers) for each in word)
    return word if isinstance(word, str) else names.get(next(numbers), word)


def _withhold(seen: list[GameEvent], end: int, piece: SeenPiece, seat: int | None) -> None:
    """Blanks the piece's last move, and the seat's own choice of it just before that."""
    is_move_found = False
    for index in reversed(range(end)):
        event = seen[index]
        if not is_move_found and isinstance(event, events.Moved | events.Revealed):
            designs = [each.design for each in event.pieces]
            if piece.design in designs:
                at = designs.index(piece.design)
                pieces = (*event.pieces[:at], SeenPiece(None), *event.pieces[at + 1 :])
                seen[index] = evolve(event, pieces=pieces)
                is_move_found = True
        elif is_move_found and isinstance(event, events.Answered):
            if event.seat == seat and piece.name and piece.name in str(event.words):
                seen[index] = events.Answered(event.seat, "secret", None)
            return
