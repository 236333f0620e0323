"""An aim is one game's share of the focus: the cards to deal early, and the moves to favour.

A fault seldom needs all that a variant depends on, and favouring everything favours nothing. So
each game draws a few of the cards and actions, the likelier the higher their scores.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from random import Random

from ruledeck.engine import Inspector, Outcome, Piece, is_move
from ruledeck.fuzz.common import deals
from ruledeck.fuzz.focus.dependencies import Focus
from ruledeck.ir.operations import Value

_TOP_ODDS = 0.9  # that a card with a score of 1 is drawn
_SCORE_POWER = 2  # of a score, as the odds of being drawn
_MOST_CARDS = 6
_SECOND_NAME_ODDS = 0.3  # of a group

# A factor is 2 to a power from this range.
_ACTION_POWERS = (0.0, 5.0)
_CARD_POWERS = (2.0, 10.0)
_HOLDING_POWERS = (-5.0, 0.0)  # for an action that the aimed cards are kept from
_USE_ODDS = 0.5  # that an action outside the focus is favoured with an aimed card
_AVOIDED = 2.0**-10
_ONE_SEAT_ODDS = 0.4  # that one seat gathers the cards, and the others leave them be
_SAVING_ODDS = 0.4  # that a seat saves the first cards until it has them all, to use them together
_SAVED_CARDS = 2

# A deal brings the cards into the top so many for each player.
_DEPTHS = (1.5, 12.0)
_COPIES = (1, 2, 2, 4, 0)  # of each name; 0 is all
_FIRST_PICK_ODDS = 0.7


class Aim:
    def __init__(self, focus: Focus, random: Random) -> None:
        self._focus = focus
        self._random = random
        names = [
            random.choice(group)
            for group, score in focus.cards.items()
            if random.random() < _TOP_ODDS * score**_SCORE_POWER
            for _ in range(2 if random.random() < _SECOND_NAME_ODDS else 1)
        ]
        self.cards = frozenset(list(dict.fromkeys(names))[:_MOST_CARDS])
        self._actions = {
            name: self._factor(_ACTION_POWERS)
            for name, score in focus.actions.items()
            if random.random() < _TOP_ODDS * score
        }
        is_one_seat = random.random() < _ONE_SEAT_ODDS
        self._seat_draw = random.random() if is_one_seat else None
        saved = list(dict.fromkeys(names))[:_SAVED_CARDS]
        self._saved = set(saved) if len(saved) > 1 and random.random() < _SAVING_ODDS else set()
        self._with_card: dict[Hashable, float] = {}
        self._all_pieces: Sequence[Piece] = ()
        self._pieces: list[Piece] = []

    def _factor(self, powers: tuple[float, float]) -> float:
        return float(2 ** self._random.uniform(*powers))

    def deal(self, opening: Sequence[Outcome], players: int) -> tuple[Outcome, ...]:
        """Chance for the start of a game, given a sample of it."""
        random = self._random
        if not any(self.cards.intersection(draw.names) for draw in opening):
            return ()
        least, most = _DEPTHS
        depth = players * least * (most / least) ** random.random()
        copies = random.choice(_COPIES)
        pick = deals.FIRST_PICK if random.random() < _FIRST_PICK_ODDS else deals.ANY_DRAW
        return tuple(
            deals.brought_up(draw, self.cards, depth, random, copies)
            if draw.kind == "shuffle"
            else pick
            for draw in opening
        )

    def factors(self, inspector: Inspector, indexes: Sequence[int]) -> list[float]:
        """By how much to multiply the weights of the answers at these positions."""
        handles, answers = self._handles(inspector), inspector.answers
        avoided = self._avoided(inspector)
        factors = []
        for index in indexes:
            answer = answers[index]
            if is_move(answer):
                action = answer[0].name
                factor = self._actions.get(action, 1.0)
                if avoided and not avoided.isdisjoint(answer):
                    factor *= _AVOIDED
                elif not handles.isdisjoint(answer):
                    factor *= self._card_factor(action)
                factors.append(factor)
            else:
                factors.append(self._card_factor(inspector.question) if answer in handles else 1.0)
        return factors

    def _avoided(self, inspector: Inspector) -> set[Piece]:
        """The aimed cards that the seat to move should not use or take yet."""
        if self._seat_draw is None and not self._saved:
            return set()
        state = inspector.state
        owners = {piece: inspector.owner(inspector.zone_of(piece)) for piece in self._pieces}
        if self._seat_draw is not None and state.player != int(
            self._seat_draw * state.game.players
        ):
            return {piece for piece, owner in owners.items() if owner is None}
        held = [piece for piece, owner in owners.items() if owner and owner.seat == state.player]
        if self._saved <= {piece.design.name for piece in held}:
            self._saved = set()
        return {piece for piece in held if piece.design.name in self._saved}

    def _card_factor(self, use: Hashable) -> float:
        """`use` is an action's name or a question. Some uses would only throw the card away."""
        if use not in self._with_card:
            score = self._focus.actions.get(use, 0) if isinstance(use, str) else 0
            is_favoured = self._random.random() < _USE_ODDS + (1 - _USE_ODDS) * score
            self._with_card[use] = self._factor(_CARD_POWERS if is_favoured else _HOLDING_POWERS)
        return self._with_card[use]

    def _handles(self, inspector: Inspector) -> set[Value]:
        """What a move may name an aimed card by: itself, a piece that holds it, or its cell."""
        if inspector.pieces() is not self._all_pieces:
            self._all_pieces = inspector.pieces()
            self._pieces = [piece for piece in self._all_pieces if piece.design.name in self.cards]
        handles: set[Value] = set(self._pieces)
        for zone in map(inspector.zone_of, self._pieces):
            while zone and type(zone.holder) is Piece:
                handles.add(zone.holder)
                zone = inspector.zone_of(zone.holder)
            if zone and zone.key is not None:
                handles.add(zone.key)
        return handles
