"""Scores a decision's answers for play, adding up weights as it goes instead of listing features.

The scores are those that `observer.py` defines, but for a constant that is the same for all.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from operator import add
from typing import Protocol

from ruledeck.engine.observe.arguments import ArgumentTraits
from ruledeck.engine.observe.observer import Observer
from ruledeck.engine.observe.sorts import Sort
from ruledeck.engine.observe.subjects import Subjects
from ruledeck.engine.observe.traits import Trait
from ruledeck.engine.observe.viewpoint import Table, Viewpoint
from ruledeck.engine.runtime.evaluation import Lazy
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import KNOWN, Design, Heap, Piece
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Items, Value

NO_COLUMN = 0  # for a subject on which no fact has any weight


class Weigher(Protocol):
    """A policy's weights. A fact's term holds its weight for every subject, each in a column."""

    ignored: frozenset[str]  # the topics that have no weights

    def term(self, trait: Trait) -> int: ...

    def column(self, subject: str) -> int: ...

    def columns(self, seat: int, facts: Sequence[int]) -> Sequence[int]:
        """The total of each column, for these facts' terms."""


class _Weights:
    """For one sort of answer. An answer may have a subject, and so a column, besides its sort's.

    A table is used through its `__getitem__`, since indexing a subclass of dict is slower.
    """

    def __init__(self, sort: Sort[int], weigher: Weigher, may_hide: bool = False) -> None:
        self._sort = sort
        self._weigher = weigher
        self.may_hide = may_hide  # whether a move can hold a secret that is not simply a piece
        self.column = weigher.column(sort.naming.alone[0])
        self.is_plain = all(argument.fixed is not None for _, argument in sort.arguments)
        self.of_interest = sort.interests.__getitem__
        self.of_long_shot = sort.long_shots.__getitem__
        self.pieces = [at for at, argument in sort.arguments if argument.is_piece]
        self.of_plain = Table(self._of_plain).__getitem__
        self.of_design = Lazy(self._of_design).__getitem__
        self._own_column = Lazy(self._new_own_column).__getitem__
        if sort.arguments:
            (self.start, self.first), *self.others = sort.arguments
            self.of_place = self.first.places.__getitem__

    def of_first(self, heap: Heap, row: Items) -> tuple[int, int]:
        """The first argument's total, and the answer's own column."""
        total, naming = self.first.of(heap, row[self.start]), self._sort.naming
        if naming.is_constant and self.start:
            return total, NO_COLUMN
        return total, self._own_column(naming.of(heap, row, self.start))

    def _of_plain(self, answer: Value) -> tuple[int, int]:
        """The same with all its arguments, for an answer that is alike in every position."""
        if not self._sort.arguments:
            return 0, NO_COLUMN
        row = answer if self.start else (answer,)
        total, column = self.of_first([], row)
        return sum([argument.of([], row[at]) for at, argument in self.others], total), column

    def _of_design(self, design: Design) -> tuple[int | None, int]:
        """The same for a known piece, wherever it is. None if its variables count too."""
        column = self._own_column(self._sort.naming.of_design(design))
        return self.first.piece.of_design_alone(design), column

    def _new_own_column(self, subjects: Subjects) -> int:
        return self._weigher.column(subjects[1]) if len(subjects) > 1 else NO_COLUMN


class Scores:
    """For one seat of one program."""

    def __init__(self, program: Program, seat: int, weigher: Weigher) -> None:
        self._seat = seat
        self._bit = 1 << seat
        self._weigher = weigher
        self._observer = Observer(Viewpoint(program, seat, weigher.term, weigher.ignored))
        self._advice = self._observer.advice
        self._actions = Lazy(self._action).__getitem__
        self._choices = Lazy(self._choice).__getitem__
        self._sums: Callable[[Heap, str], Sequence[int]] = self._new_sums
        if self._observer.facts.are_fixed:
            fixed = cache(partial(self._new_sums, program.first_heap))
            self._sums = lambda _, prompt: fixed(prompt)

    def of(self, machine: Machine) -> Sequence[int]:
        assert machine.question
        heap, node, answers = machine.heap, machine.question.node, machine.answers
        prompt = self._observer.sorts.prompt_in(machine, node)
        if type(node) is ir.Choose:
            weights = self._choices((prompt, node))
            if weights.is_plain:
                return self._of_plain_answers(heap, answers, weights)
            return self._of_answers(heap, answers, weights)
        sums = self._sums(heap, prompt)
        # Masking moves takes time, and few need it. If one does, these scores are thrown away.
        scores, needs_masking = self._of_moves(heap, answers, answers, sums)
        if needs_masking and (masked := self._advice.masked_moves(heap, answers)) is not answers:
            scores, _ = self._of_moves(heap, answers, masked, sums)
        return scores

    def _new_sums(self, heap: Heap, prompt: str) -> Sequence[int]:
        observer = self._observer
        facts = [*observer.facts.listed(heap), observer.asked[prompt]]
        return self._weigher.columns(self._seat, facts)

    def _of_moves(
        self, heap: Heap, moves: Sequence[Items], shown: Sequence[Items], sums: Sequence[int]
    ) -> tuple[list[int], bool]:
        """The advice is on `shown`. Also says whether a move may hold a secret."""
        scores, action, bit = [], None, self._bit
        needs_masking = self._advice.mask.has_printed_references
        described: dict[tuple[ArgumentTraits[int], Value], int] = {}
        interests, least = self._advice.on_moves(heap, shown)
        for move, interest in zip(moves, interests, strict=False):
            if move[0] is not action:
                action = move[0]
                weights = self._actions(action)
                of_long_shot, pieces = weights.of_long_shot, weights.pieces
                needs_masking |= weights.may_hide
            if interest < least:
                scores.append(of_long_shot(interest))
                for position in pieces:
                    if (value := move[position]) and not heap[value.at + KNOWN] & bit:
                        needs_masking = True
                continue
            common = sums[weights.column] + weights.of_interest(interest)
            if weights.is_plain:
                total, column = weights.of_plain(move)
                scores.append(common + total + sums[column])
                continue
            value = move[weights.start]
            if type(value) is Piece and heap[value.at + KNOWN] & bit:
                alone, column = weights.of_design(value.design)
                total = weights.first.piece.of(heap, value) if alone is None else alone
                total += weights.of_place(heap[value.at])
            else:
                needs_masking |= type(value) is Piece
                total, column = weights.of_first(heap, move)
            for position, argument in weights.others:
                value = move[position]
                if (found := described.get((argument, value))) is None:
                    found = described[argument, value] = argument.of(heap, value)
                    needs_masking |= type(value) is Piece and not heap[value.at + KNOWN] & bit
                total += found
            scores.append(common + total + sums[column])
        return scores, needs_masking

    def _of_plain_answers(
        self, heap: Heap, answers: Sequence[Value], weights: _Weights
    ) -> Sequence[int]:
        totals, columns = zip(*map(weights.of_plain, answers), strict=False)
        if not any(columns):
            return totals
        return [*map(add, totals, map(self._sums(heap, "").__getitem__, columns))]

    def _of_answers(self, heap: Heap, answers: Sequence[Value], weights: _Weights) -> list[int]:
        """The facts are needed only if some answer has a subject of its own."""
        scores, sums, bit = [], None, self._bit
        for answer, appeal in zip(answers, self._advice.on_pieces(heap, answers), strict=False):
            if type(answer) is Piece and heap[answer.at + KNOWN] & bit:
                alone, column = weights.of_design(answer.design)
                total = weights.first.piece.of(heap, answer) if alone is None else alone
                total += weights.of_place(heap[answer.at]) + weights.of_interest(appeal)
            else:
                total, column = weights.of_first(heap, (answer,))
            if column:
                sums = sums or self._sums(heap, "")
                total += sums[column]
            scores.append(total)
        return scores

    def _action(self, action: model.Routine) -> _Weights:
        is_simple = all(_is_piece_or_plain(each.type) for each in action.parameters)
        may_hide = action.given > 1 or not is_simple
        return _Weights(self._observer.sorts.actions[action], self._weigher, may_hide)

    def _choice(self, question: tuple[str, ir.Choose]) -> _Weights:
        return _Weights(self._observer.sorts.choices[question], self._weigher)


def _is_piece_or_plain(type: t.Type) -> bool:
    return isinstance(t.present(type), t.Kind) or t.is_plain(type)
