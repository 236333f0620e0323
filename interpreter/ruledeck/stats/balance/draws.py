"""Judges a dealt card by wins when it is drawn, against wins when another comes in its place.

Comparing those who ever drew a card with those who did not would favour every card, since long
games and good positions draw more. So each seat gets its luck with each card: the copies that it
drew, less the copies that it could expect from the piles as they stood. Luck averages zero whatever
the players do, so its covariance with winning is the card's doing alone.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import fsum, sqrt

from attrs import Factory, define

from ruledeck.engine import Inspector, Piece, Player, Streams, Zone
from ruledeck.ir.operations import Value

Luck = dict[tuple[int, str], float]  # by seat and card


@define
class _Pile:
    """What is left of a shuffle. `contents` is the zone as last seen."""

    pieces: Sequence[Piece]
    contents: Sequence[Piece] | None = None


class Dealer(Streams):
    """One game's chance, which notes who is dealt what. Call `look` after every move."""

    def __init__(self, seed: int, inspector: Inspector) -> None:
        super().__init__(seed)
        self._inspector = inspector
        self._piles: dict[Zone, _Pile] = {}
        self._picks: list[tuple[Sequence[Piece], Piece, Player | None]] = []
        self.dealt: set[Piece] = set()
        self.luck: Luck = {}

    def order(self, zone: Zone, pieces: Sequence[Piece]) -> list[int]:
        self.look()
        self._piles[zone] = _Pile(pieces)
        return super().order(zone, pieces)

    def pick(self, rule: str, items: Sequence[Value]) -> int:
        index = super().pick(rule, items)
        if all(type(item) is Piece for item in items):
            self._picks.append((items, items[index], self._holder(items[index])))
        return index

    def look(self) -> None:
        inspector = self._inspector
        for zone, pile in self._piles.items():
            if (contents := inspector.contents(zone)) is not pile.contents:
                pile.contents = contents
                self._deal(pile, zone)
        for pieces, picked, before in self._picks:
            if (holder := self._holder(picked)) and holder is not before:
                self._note(holder, [picked], pieces)
        self._picks.clear()

    def _holder(self, piece: Piece) -> Player | None:
        return self._inspector.owner(self._inspector.zone_of(piece))

    def _deal(self, pile: _Pile, zone: Zone) -> None:
        """A piece goes to whoever now holds it, or failing that to the pile's owner."""
        left = set(pile.contents or ())
        hands: dict[Player, list[Piece]] = {}
        for piece in pile.pieces:
            if piece not in left and (to := self._holder(piece) or self._inspector.owner(zone)):
                hands.setdefault(to, []).append(piece)
        for player, hand in hands.items():
            self._note(player, hand, pile.pieces)
        pile.pieces = [piece for piece in pile.pieces if piece in left]

    def _note(self, player: Player, hand: Sequence[Piece], pile: Sequence[Piece]) -> None:
        self.dealt.update(hand)
        size, drawn = len(pile), Counter(piece.design.name for piece in hand)
        if len(hand) == size:
            return
        for name, copies in Counter(piece.design.name for piece in pile).items():
            share, key = copies / size, (player.seat, name)
            self.luck[key] = self.luck.get(key, 0.0) + drawn[name] - len(hand) * share


@define
class Draws:
    """One card's games: each seat's luck with it, and the winners."""

    games: list[tuple[Sequence[float], Sequence[int]]] = Factory(list)

    def effect(self, win_rates: Sequence[float]) -> tuple[float, float] | None:
        """The gain in win rate from one copy, and its standard error with the game as the unit."""
        weight = fsum(each * each for luck, _ in self.games for each in luck)
        if not weight:
            return None
        scores = [
            fsum(each * ((seat in winners) - win_rates[seat]) for seat, each in enumerate(luck))
            for luck, winners in self.games
        ]
        gain = fsum(scores) / weight
        residuals = (
            score - gain * fsum(each * each for each in luck)
            for score, (luck, _) in zip(scores, self.games, strict=True)
        )
        # One imaginary surprise keeps the interval honest for a card that is seldom drawn.
        return gain, sqrt(1 + fsum(each * each for each in residuals)) / weight
