"""Puts values into words for one reader, who is never told the name of a piece they do not know."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ruledeck import limits
from ruledeck.engine.primitives import plain, spend
from ruledeck.engine.values import KNOWN, Fault, Heap, Phrase, Piece, Player, Record, Zone, is_move
from ruledeck.ir import model

if TYPE_CHECKING:
    from ruledeck.engine.program import Program


class Reader:
    """`seat` is None for one who sees everything. `vague` says "a card" for an unknown piece."""

    def __init__(self, program: Program, heap: Heap, seat: int | None, vague: bool = False) -> None:
        self.program, self.heap, self.seat, self.vague = program, heap, seat, vague

    def knows(self, piece: Piece) -> bool:
        return self.seat is None or bool(self.heap[piece.at + KNOWN] >> self.seat & 1)

    def text(self, value: Any) -> str:
        words = plain(value)
        if words is not None:
            return words
        match value:
            case Piece():
                return self.name(value) if self.knows(value) else self.place(value)
            case Zone():
                return self.zone(value)
            case Phrase():
                return "".join(map(self.text, spend(self.heap, value)))
            case Record() if value.declared.shown:
                return self._shown(value.declared.shown, value)
            case Record():
                return "/".join(map(self.text, spend(self.heap, value)))
            case dict():
                entries = spend(self.heap, tuple(value.items()))
                return ", ".join(f"{self.text(k)}: {self.text(v)}" for k, v in entries) or "nothing"
        if is_move(value):
            return " ".join([value[0].name, *map(self.argument, chosen_arguments(value))])
        return ", ".join(map(self.argument, spend(self.heap, value))) or "nothing"

    def argument(self, value: Any) -> str:
        """Like `text`, but a list is one word."""
        if type(value) is tuple and not is_move(value):
            return "+".join(map(self.argument, spend(self.heap, value))) or "nothing"
        return self.text(value)

    def name(self, piece: Piece) -> str:
        shown = piece.design.shape.shown
        return self._shown(shown, piece) if shown else piece.design.name

    def place(self, piece: Piece) -> str:
        zone = self.heap[piece.at]
        if self.vague or zone is None:
            return "a card"
        contents = self.heap[zone.at]
        if zone.declared.keys and len(contents) == 1:
            return self.zone(zone)
        return f"{self.zone(zone)}[{contents.index(piece) + 1}]"

    def zone(self, zone: Zone) -> str:
        holder: Player | Piece | None = zone.holder
        name = zone.declared.name + (f"[{self.text(zone.key)}]" if zone.declared.keys else "")
        return f"{self.text(holder)}.{name}" if holder else name

    def _shown(self, shown: model.Def, value: Any) -> str:
        return self.text(self.program.defs[shown](self.heap, value))


def _is_seen_alike(value: Any) -> bool:
    """Whether every reader would be given the same words for it, now and later."""
    if isinstance(value, dict):
        value = tuple(value.items())
    if isinstance(value, tuple):
        return all(map(_is_seen_alike, value))
    return not isinstance(value.holder if type(value) is Zone else value, Piece)


def phrase(program: Program, heap: Heap, *parts: Any) -> str | Phrase:
    """A text with braces. It is a plain string unless it mentions a piece."""
    flat: list[Any] = []
    for part in parts:
        if type(part) is str:
            flat.append(part)
        elif type(part) is Phrase:
            flat += part
        elif type(part) is not Piece and _is_seen_alike(part):
            flat.append(Reader(program, heap, None).text(part))
        else:
            flat.append(part)
    texts = [part for part in flat if type(part) is str]
    if len(flat) + sum(map(len, texts)) > limits.ITEMS:
        raise Fault(f"this text is too long: the limit is {limits.ITEMS:,} characters")
    return "".join(texts) if len(texts) == len(flat) else Phrase(flat)


def join(program: Program, heap: Heap, items: tuple[Any, ...], separator: Any) -> str | Phrase:
    return phrase(program, heap, *[part for item in items for part in (separator, item)][1:])


def chosen_arguments(move: tuple[Any, ...]) -> list[Any]:
    """The arguments that are in a move's text."""
    action = move[0]
    return [a for a in move[action.given + 1 : len(action.parameters) + 1] if a is not None]
