"""The answers to one question, their texts, and the matching of typed text against them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import starmap
from typing import TYPE_CHECKING

from ruledeck.engine.runtime.failures import reading
from ruledeck.engine.runtime.formatter import Formatter
from ruledeck.engine.runtime.merging import Equivalence, pieces_in
from ruledeck.engine.runtime.values import Heap, Piece, Skip, is_move
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Value

if TYPE_CHECKING:
    from ruledeck.engine.runtime.program import Program


class Menu:
    """It keeps the heap as it was, so a move's text is worked out only if wanted, however late."""

    __slots__ = ("_words", "answers", "heap", "program", "question", "seat")

    def __init__(
        self,
        program: Program,
        heap: Heap,
        seat: int | None,
        question: ir.Offer | ir.Choose | None,
        answers: Sequence[Value],
    ) -> None:
        self.program = program
        self.heap = heap
        self.seat = seat
        self.question = question
        self.answers = answers
        self._words: list[tuple[str, ...]] | None = None

    @property
    def words(self) -> list[tuple[str, ...]]:
        if self._words is None:
            with reading(self.program, self.heap):
                self._words = _distinct(self._name_all())
        return self._words

    def text(self, index: int) -> str:
        return " ".join(self.words[index])

    def unlocated(self) -> dict[str, set[Piece]]:
        """By the text of each answer, its unknown pieces that are not named by their places."""
        columns = self._columns()
        return {
            self.text(index): {
                piece
                for key, value in _cells(answer)
                for piece in pieces_in([value])
                if not columns[key][0].can_locate(piece)
            }
            for index, answer in enumerate(self.answers)
        }

    def _columns(self) -> dict[Value, tuple[Formatter, list[Value]]]:
        """All that each argument of each action can be, and how it is worded."""
        found: dict[Value, list[Value]] = {}
        for answer in self.answers:
            for key, value in _cells(answer):
                found.setdefault(key, []).append(value)
        formatter = Formatter(self.program, self.heap, self.seat)
        return {
            key: (formatter.choosing(values, self._source(key)), values)
            for key, values in found.items()
        }

    def _source(self, key: Value) -> ir.Expr | None:
        if isinstance(key, model.Parameter):
            return key.source
        return self.question.options if isinstance(self.question, ir.Choose) else None

    def _name_all(self) -> list[tuple[str, ...]]:
        columns = self._columns()
        names = {
            key: self._piece_names(formatter, [v for v in values if type(v) is Piece])
            for key, (formatter, values) in columns.items()
        }

        def word(key: Value, value: Value) -> str:
            text = names[key][value] if type(value) is Piece else columns[key][0].argument(value)
            return " ".join(text.split())

        return [tuple(starmap(word, _cells(answer))) for answer in self.answers]

    def _piece_names(self, formatter: Formatter, pieces: list[Piece]) -> dict[Piece, str]:
        """Namesakes are told apart by their zone, and then by a number."""
        names = {piece: formatter.text(piece) for piece in dict.fromkeys(pieces)}
        if len(set(names.values())) == len(names):
            return names
        heap, equivalence = self.heap, Equivalence(self.program, self.heap, 1 << (self.seat or 0))
        zones: dict[str, set[Value]] = {}
        for piece, name in names.items():
            zones.setdefault(name, set()).add(heap[piece.at])
        sorts: dict[str, dict[Value, int]] = {}
        for piece, name in list(names.items()):
            if len(zones[name]) > 1 and heap[piece.at] and formatter.can_locate(piece):
                name = f"{name}@{formatter.zone(heap[piece.at])}"
            alike = sorts.setdefault(name, {})
            number = alike.setdefault(equivalence.of(piece), len(alike) + 1)
            names[piece] = name if number == 1 else f"{name}#{number}"
        return names

    def find(self, text: str) -> int | None:
        """The answer with this text; failing that, the one that matches in any letter case."""
        texts = [" ".join(words) for words in self.words]
        if text in texts:
            return texts.index(text)
        matches = [index for index, other in enumerate(texts) if folded(other) == folded(text)]
        return matches[0] if len(matches) == 1 else None


def _cells(answer: Value) -> list[tuple[Value, Value]]:
    """What each word of an answer stands for, after its parameter if it has one."""
    if not is_move(answer):
        return [(None, answer)]
    action = answer[0]
    cells: list[tuple[Value, Value]] = [] if action.is_ability else [(None, action.name)]
    for position, parameter in enumerate(action.parameters, 1):
        if parameter.source is not None and answer[position] is not None:
            cells.append((parameter, answer[position]))
    return cells


def folded(text: str) -> str:
    return " ".join(text.replace("_", " ").casefold().split())


def is_short_for(typed: str, word: str) -> bool:
    """Whether the word begins so. `e1` is not short for `e10`, which is another square."""
    return word.startswith(typed) and not (typed[-1].isdigit() and word[len(typed) :][:1].isdigit())


def _distinct(rows: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    seen: set[str] = set()
    for index, row in enumerate(rows):
        words, number = (row if any(row) else ("nothing",)), 1
        while " ".join(words) in seen:
            number += 1
            words = (*row[:-1], f"{row[-1]}#{number}")
        seen.add(" ".join(words))
        rows[index] = words
    return rows


class Move(tuple[Menu, int]):
    """One legal answer. `str(move)` is its text, which is what `apply` and saved games use."""

    __slots__ = ()

    @property
    def words(self) -> tuple[str, ...]:
        """The action's name and each argument; for a `choose`, the one answer."""
        return self[0].words[self[1]]

    @property
    def value(self) -> Value:
        """The answer as the rules see it, for tools. It may hold pieces unknown to the player."""
        return self[0].answers[self[1]]

    @property
    def action(self) -> str | None:
        return self.value[0].name if is_move(self.value) else None

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(tag.name for tag in self.value[0].tags) if is_move(self.value) else ()

    @property
    def is_skip(self) -> bool:
        return type(self.value) is Skip

    def __str__(self) -> str:
        return " ".join(self.words)

    def __repr__(self) -> str:
        return f"<Move {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Move | str) and str(self) == str(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(str(self))
