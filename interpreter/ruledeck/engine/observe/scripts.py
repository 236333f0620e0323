"""Follows a scripted bot's lines, as the seat to move could.

Conditions run on the redacting walker. One that reads something hidden runs instead on an imagined
deal, so it is right about whatever the seat can deduce, such as the cards in its own shuffled
deck, and is a guess about the rest.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from ruledeck.engine.compile.conformance import conforms
from ruledeck.engine.knowledge.redaction import Hidden, RedactingWalker, redacted
from ruledeck.engine.runtime.evaluation import Evaluator, Function, Lazy
from ruledeck.engine.runtime.failures import reading
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.menu import folded
from ruledeck.engine.runtime.primitives import plain
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import KNOWN, Piece, Player, Record, is_move
from ruledeck.errors import UsageError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Items, Value

_PYTHON_TYPES: dict[t.Type, tuple[type, ...]] = {
    t.INT: (int,),
    t.NUMBER: (int, Fraction),
    t.BOOL: (bool,),
    t.TEXT: (str,),
    t.PLAYER: (Player,),
}


class Shortlist(NamedTuple):
    """The positions of the moves that a bot's lines leave.

    `preference` is what picked them. If it is None, they are all that were not avoided.
    """

    indexes: list[int]
    preference: model.Preference | None


class _Reader(NamedTuple):
    """A position, and the bots' expressions compiled for it."""

    machine: Machine
    functions: Lazy[tuple[ir.Expr, int], Function]


def _functions(evaluator: Evaluator) -> Lazy[tuple[ir.Expr, int], Function]:
    """Each is keyed by its expression and frame size, and takes the whole frame."""
    return Lazy(lambda key: evaluator.function(key[0], key[1], key[1]))


class Scripts:
    """For one seat of one program."""

    def __init__(self, program: Program, seat: int) -> None:
        self.redacting = _functions(RedactingWalker(program, seat))
        self.unrestricted = _functions(program.evaluator)

    def shortlist(
        self, bot: model.Bot, machine: Machine, imagine: Callable[[], Machine]
    ) -> Shortlist:
        """`imagine` gives a deal that the seat cannot tell from the real one."""
        decision = _Decision(self, machine, imagine)
        left = list(range(len(machine.answers)))
        for preference in bot.preferences:
            if len(left) == 1:
                break
            matching = decision.matching(preference, left)
            if matching and not preference.is_avoided:
                return Shortlist(matching, preference)
            left = [index for index in left if index not in matching] or left
        return Shortlist(left, None)


class _Decision:
    def __init__(self, scripts: Scripts, machine: Machine, imagine: Callable[[], Machine]) -> None:
        self._scripts = scripts
        self._machine = machine
        self._imagine = imagine

    @cached_property
    def _known(self) -> _Reader:
        return _Reader(redacted(self._machine, self._machine.player), self._scripts.redacting)

    @cached_property
    def _imagined(self) -> _Reader | None:
        try:
            return _Reader(self._imagine(), self._scripts.unrestricted)
        except UsageError:  # no deal was found
            return None

    @cached_property
    def _prompt(self) -> str:
        return folded(self._machine.prompt)

    def matching(self, preference: model.Preference, indexes: Sequence[int]) -> list[int]:
        found = [index for index in indexes if self._is_about(preference.subject, index)]
        if found and preference.prompt and folded(preference.prompt) not in self._prompt:
            return []
        for test in preference.tests:
            found = [index for index in found if self._value(preference, test, index)]
        if preference.rank is None or len(found) < 2:
            return found
        ranks = [self._value(preference, preference.rank, index) or 0 for index in found]
        highest = max(ranks)
        return [index for index, rank in zip(found, ranks, strict=True) if rank == highest]

    def _is_about(self, subject: model.Subject, index: int) -> bool:
        machine = self._machine
        answer = machine.answers[index]
        if isinstance(subject, frozenset):
            return is_move(answer) and answer[0] in subject
        is_unknown = (
            type(answer) is Piece and not machine.heap[answer.at + KNOWN] >> machine.player & 1
        )
        if isinstance(subject, t.Type):
            return not is_unknown and _is_of_type(answer, subject)
        name = answer.design.name if type(answer) is Piece and not is_unknown else plain(answer)
        texts = (name or "", machine.answer_text(index))
        return folded(subject) in map(folded, texts)

    def _value(self, preference: model.Preference, expr: ir.Expr, index: int) -> Value:
        try:
            return self._evaluate(self._known, preference, expr, index)
        except Hidden:
            # A deal can have fewer moves than the real game only if the rules leak.
            if not self._imagined or index >= len(self._imagined.machine.answers):
                return None
            return self._evaluate(self._imagined, preference, expr, index)

    def _evaluate(
        self, reader: _Reader, preference: model.Preference, expr: ir.Expr, index: int
    ) -> Value:
        machine = reader.machine
        answer, me = machine.answers[index], machine.program.players[machine.player]
        given: Items = answer[1:] if isinstance(preference.subject, frozenset) else (me, answer)
        frame = (*given, *[None] * preference.size)[: preference.size]
        with reading(machine.program, machine.heap, expr.span):
            return reader.functions[expr, preference.size](machine.heap, *frame)


def _is_of_type(answer: Value, wanted: t.Type) -> bool:
    match wanted:
        case t.Kind():
            return type(answer) is Piece and conforms(answer, wanted)
        case t.EnumType():
            return isinstance(answer, t.Member) and answer.enum is wanted
        case t.RecordType():
            return isinstance(answer, Record) and answer.declared is wanted
    return type(answer) in _PYTHON_TYPES.get(wanted, ())
