"""Puts values into words for one seat, never naming a piece that the seat does not know."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from ruledeck import limits
from ruledeck.engine.runtime.merging import held_by_variables, pieces_in
from ruledeck.engine.runtime.primitives import charge, charge_scan, charge_work, plain, too_deep
from ruledeck.engine.runtime.values import (
    DEPTH,
    KNOWN,
    PIECES,
    SHUFFLED_IN,
    Heap,
    Phrase,
    Piece,
    Player,
    Record,
    Zone,
    is_move,
)
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis.provenance import may_come_from_a_variable
from ruledeck.ir.operations import Fault, Items, Value

if TYPE_CHECKING:
    from ruledeck.engine.runtime.program import Program

SHORT_TEXT = 200  # characters that are put together free of charge


class Choice(NamedTuple):
    items: Iterable[Value]
    source: ir.Expr | None


class Formatter:
    """`seat` is None for one who sees everything.

    An unknown piece is "a card". Its place is a secret too, since a variable follows its piece
    through a shuffle. Places are given only in wording the items of a `choice`.
    """

    def __init__(
        self, program: Program, heap: Heap, seat: int | None, choice: Choice | None = None
    ) -> None:
        self.program = program
        self.heap = heap
        self.seat = seat
        self._choice = choice

    def choosing(self, items: Iterable[Value], source: ir.Expr | None) -> Formatter:
        """For the items that a seat picks among, which the expression `source` gave."""
        return Formatter(self.program, self.heap, self.seat, Choice(items, source))

    def knows(self, piece: Piece) -> bool:
        return self.seat is None or bool(self.heap[piece.at + KNOWN] >> self.seat & 1)

    def can_locate(self, piece: Piece) -> bool:
        """Whether the seat may be told where the piece lies."""
        if self.knows(piece):
            return True
        return self._choice is not None and (self._offered is None or piece in self._offered)

    @cached_property
    def _offered(self) -> set[Piece] | None:
        """None if the choice picks by place, so that any place may be given.

        Items that may have come from a variable have places only if all the unknown pieces that
        were shuffled with them are on offer too, so that none is singled out.
        """
        assert self._choice
        if not self._may_follow_a_piece(self._choice.source):
            return None
        heap, offered = self.heap, pieces_in([*self._choice.items])
        others = (piece for piece in heap[PIECES] if not (piece in offered or self.knows(piece)))
        mixed = {heap[piece.at + SHUFFLED_IN] for piece in others}
        return {piece for piece in offered if heap[piece.at + SHUFFLED_IN] not in mixed}

    def _may_follow_a_piece(self, source: ir.Expr | None) -> bool:
        is_corrected = self.program.rules.sources.semantics >= model.Semantics.SECRET_PLACES
        if not (is_corrected and source and may_come_from_a_variable(source)):
            return False
        return not all(map(self.knows, held_by_variables(self.program, self.heap)))

    def text(self, value: Value) -> str:
        words = plain(value)
        if words is not None:
            if len(words) > SHORT_TEXT:
                charge_scan(self.heap, words)
            return words
        match value:
            case Piece():
                return self.name(value) if self.knows(value) else self.place(value)
            case Zone():
                return self.zone(value)
            case Phrase():
                return "".join(map(self.text, charge(self.heap, value)))
            case Record() if value.declared.shown:
                return self._shown(value.declared.shown, value)
            case Record():
                return "/".join(map(self.text, charge(self.heap, value)))
            case dict():
                entries = charge(self.heap, tuple(value.items()))
                return ", ".join(f"{self.text(k)}: {self.text(v)}" for k, v in entries) or "nothing"
        if is_move(value):
            return " ".join(map(self.argument, written_parts(value))) or "nothing"
        return ", ".join(map(self.argument, charge(self.heap, value))) or "nothing"

    def argument(self, value: Value) -> str:
        """Like `text`, but a list is one word."""
        if type(value) is tuple and not is_move(value):
            return "+".join(map(self.argument, charge(self.heap, value))) or "nothing"
        return self.text(value)

    def name(self, piece: Piece) -> str:
        shown = piece.design.shape.shown
        return self._shown(shown, piece) if shown else piece.design.name

    def place(self, piece: Piece) -> str:
        zone = self.heap[piece.at]
        if zone is None or not self.can_locate(piece):
            return "a card"
        contents = self.heap[zone.at]
        if zone.declared.keys and len(contents) == 1:
            return self.zone(zone)
        return f"{self.zone(zone)}[{contents.index(piece) + 1}]"

    def zone(self, zone: Zone) -> str:
        holder: Player | Piece | None = zone.holder
        name = zone.declared.name + (f"[{self.text(zone.key)}]" if zone.declared.keys else "")
        return f"{self.text(holder)}.{name}" if holder else name

    def _shown(self, shown: model.Def, value: Value) -> str:
        heap, depth = self.heap, self.heap[DEPTH]
        if depth >= limits.CALL_DEPTH:
            raise too_deep(shown.name)
        heap[DEPTH] = depth + 1
        try:
            if not depth:
                return self.text(self.program.evaluator.defs[shown](heap, value))
            # The walker repeats optimised code that fails, which would double at each level.
            with limits.deep_recursion():
                return self.text(self.program.walker.defs[shown](heap, value))
        finally:
            heap[DEPTH] = depth


def _is_seen_alike(heap: Heap, value: Value) -> bool:
    """Whether every seat would be given the same words for it, now and later."""
    if isinstance(value, dict):
        value = tuple(value.items())
    if isinstance(value, tuple):
        return all(map(partial(_is_seen_alike, heap), charge(heap, value)))
    return not isinstance(value.holder if type(value) is Zone else value, Piece)


def _phrase(program: Program, heap: Heap, *parts: Value) -> str | Phrase:
    """A text with braces. It is a plain string unless it mentions a piece."""
    flat: list[Value] = []
    for part in parts:
        if type(part) is str:
            flat.append(part)
        elif type(part) is Phrase:
            flat += charge(heap, part)
        elif type(part) is Piece:
            flat.append(part)
        elif (words := plain(part)) is not None:
            flat.append(words)
        elif _is_seen_alike(heap, part):
            flat.append(Formatter(program, heap, None).text(part))
        else:
            flat.append(part)
    texts = [part for part in flat if type(part) is str]
    length = len(flat) + sum(map(len, texts))
    if length > limits.ITEMS:
        raise Fault(f"this text is too long: the limit is {limits.ITEMS:,} characters")
    if length > SHORT_TEXT:
        charge_work(heap, length)
    return "".join(texts) if len(texts) == len(flat) else Phrase(flat)


def _join(program: Program, heap: Heap, items: tuple[Value, ...], separator: Value) -> str | Phrase:
    parts = [part for item in charge(heap, items) for part in (separator, item)]
    return _phrase(program, heap, *parts[1:])


def chosen_arguments(move: tuple[Value, ...]) -> list[Value]:
    """The arguments that are in a move's text."""
    action = move[0]
    return [a for a in move[action.given + 1 : len(action.parameters) + 1] if a is not None]


def written_parts(move: tuple[Value, ...]) -> list[Value]:
    """Its action's name and chosen arguments. An ability's move is written as its targets alone."""
    name = [] if move[0].is_ability else [move[0].name]
    return name + chosen_arguments(move)


def _names_read(program: Program, heap: Heap, left: Value, right: Value) -> tuple[str, str]:
    formatter = Formatter(program, heap, None)
    return formatter.text(left), formatter.text(right)


def _same_text(program: Program, heap: Heap, left: Value, right: Value) -> bool:
    if left is None or right is None:
        return left is right
    if type(left) is not str or type(right) is not str:
        left, right = _names_read(program, heap, left, right)
    return bool(left == right)


def _in_text(program: Program, heap: Heap, part: Value, whole: Value) -> bool:
    if part is None or whole is None:
        return part is whole
    if type(part) is not str or type(whole) is not str:
        part, whole = _names_read(program, heap, part, whole)
    charge_scan(heap, whole)
    return part in whole


def _among_texts(program: Program, heap: Heap, text: Value, texts: Items) -> bool:
    if type(text) is Phrase or Phrase in map(type, texts):
        return any(_same_text(program, heap, text, other) for other in charge(heap, texts))
    return text in texts


# The built-ins that may put a piece into words. They take the program and the heap first.
WITH_PROGRAM: dict[str, Callable[..., Value]] = {
    "phrase": _phrase,
    "join": _join,
    "same_text": _same_text,
    "in_text": _in_text,
    "among_texts": _among_texts,
}
