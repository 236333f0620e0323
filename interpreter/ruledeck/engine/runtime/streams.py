"""Chance for games that are compared in pairs: each source of it draws from a stream of its own.

A source is a zone that is shuffled, or a rule that rolls or picks. So one more roll in one game of
a pair leaves its other draws as they were. Pieces are drawn by name and not by position, so two
decks that differ by a card, or only in order, are shuffled alike.
"""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import shake_128

from ruledeck.engine.runtime.values import Piece, Player, Zone
from ruledeck.ir.operations import Value

_KEY_BYTES = 8


class Streams:
    """One game's streams. `Harness.draw_from` puts them in place of its seed."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._draws: dict[str, int] = {}  # by source

    def copy(self) -> Streams:
        """The same draws to come, without whatever a subclass notes."""
        other = Streams(self._seed)
        other._draws = self._draws.copy()
        return other

    def roll(self, rule: str, sides: int) -> int:
        size = _KEY_BYTES + sides.bit_length() // 8
        return int.from_bytes(shake_128(self._next(rule)).digest(size)) % sides + 1

    def pick(self, rule: str, items: Sequence[Value]) -> int:
        """The position of the item picked."""
        if not all(type(item) is Piece for item in items):
            return self.roll(rule, len(items)) - 1
        keys = self._keys(rule, items)
        return keys.index(min(keys))

    def order(self, zone: Zone, pieces: Sequence[Piece]) -> list[int]:
        """The old positions of the shuffled pieces, from the bottom up."""
        source = f"{zone.declared.name} {_name(zone.holder)} {_name(zone.key)}"
        return sorted(range(len(pieces)), key=self._keys(source, pieces).__getitem__)

    def _next(self, source: str) -> bytes:
        self._draws[source] = draws = self._draws.get(source, 0) + 1
        return ascii((self._seed, source, draws)).encode()

    def _keys(self, source: str, pieces: Sequence[Piece]) -> list[bytes]:
        """A random key for each piece, from its name and its number among its copies."""
        draw = self._next(source)
        copies: dict[str, int] = {}
        keys = []
        for piece in pieces:
            name = piece.design.name
            copies[name] = copy = copies.get(name, 0) + 1
            keys.append(shake_128(b"%b%d%a" % (draw, copy, name)).digest(_KEY_BYTES))
        return keys


def _name(value: Value) -> str:
    """The same in every process, and with or without a variant."""
    if type(value) is Piece:
        return value.design.name
    if type(value) is Player:
        return str(value.seat)
    return str(value) if isinstance(value, int | str) else ""
