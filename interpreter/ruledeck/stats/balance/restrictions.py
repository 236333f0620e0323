"""Judges a chosen card or an action by what it costs one seat to be barred from it, or held to it.

A ban matters only once the bot wants what is banned, and up to that moment the game is the same
with the ban and without. So only the games in which it was wanted are compared, which leaves the
comparison random and spares it the noise of the rest.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Set
from math import sqrt
from random import Random

from attrs import Factory, define

from ruledeck.bots import Policy
from ruledeck.bots.policy import drawn
from ruledeck.engine import Inspector, Piece, State, is_move
from ruledeck.ir.operations import Value
from ruledeck.stats.playing import Chooser
from ruledeck.stats.tally import UseKey, cards_in, design_of

# How a move involves a card: it is taken from nobody, as in a market, or it is the mover's own.
TAKEN = "taken"
OWN = "own"

_MOST_FORCED = 5  # times in a game, since a free move could be forced for ever


class Restricted:
    """Chooses for one seat: as its bot would, but never what is `banned` if it has another move.

    What is `forced` it takes the first few times that it can. `dealt` are the pieces that some
    player has had by lot, which are not being taken even when they lie on a shared table.
    """

    def __init__(
        self,
        choose: Chooser,
        policy: Policy | None,
        inspector: Inspector,
        dealt: Set[Piece],
        random: Random,
        banned: Set[UseKey],
        forced: UseKey | None,
    ) -> None:
        self._choose = choose
        self._policy = policy
        self._inspector = inspector
        self._dealt = dealt
        self._random = random
        self._banned = banned
        self._forced = forced
        self._times_forced = 0
        self.offered: set[UseKey] = set()  # with another move beside it
        self.wanted: set[UseKey] = set()

    def __call__(self, state: State) -> int:
        if state.move_count == 1:
            return 0
        keys = [self._keys(answer, state.player) for answer in self._inspector.answers]
        optional = set[UseKey]().union(*keys) - set.intersection(*keys)
        self.offered |= optional
        if self._forced in optional and self._times_forced < _MOST_FORCED:
            self._times_forced += 1
            return self._among(state, [at for at, own in enumerate(keys) if self._forced in own])
        index = self._choose(state)
        left = list(range(len(keys)))
        while True:  # a second choice is wanted too, and may be banned in its turn
            self.wanted |= keys[index] & optional
            barred = keys[index] & optional & self._banned
            left = [at for at in left if keys[at].isdisjoint(barred)]
            if not (barred and left):
                return index
            index = self._among(state, self._substitutes(state, index, left))

    def _substitutes(self, state: State, wanted: int, left: list[int]) -> list[int]:
        """The moves left of the wanted action, if that is still the bot's favourite; else them all.

        A bot favours one of several equal cards by accident. If a ban on that card also made it
        buy less often, the card would seem to be worth more than its equals.
        """
        if self._policy is None:
            return left
        actions = [each[0] if is_move(each) else None for each in self._inspector.answers]
        totals = defaultdict[object, float](float)
        for action, weight in zip(actions, self._policy.weights(state, left), strict=True):
            totals[action] += weight
        if totals[actions[wanted]] < max(totals.values()):
            return left
        return [at for at in left if actions[at] is actions[wanted]]

    def _among(self, state: State, indexes: list[int]) -> int:
        if self._policy is None:
            return self._random.choice(indexes)
        return drawn(self._policy.weights(state, indexes), self._random.random())

    def _keys(self, answer: Value, seat: int) -> set[UseKey]:
        keys = {UseKey("action", answer[0].name)} if is_move(answer) else set()
        for _, card in cards_in(answer):
            inspector = self._inspector
            owner = inspector.owner(inspector.zone_of(card)) if type(card) is Piece else None
            if owner is None and card not in self._dealt:
                keys.add(UseKey("card", design_of(card).name, TAKEN))
            elif owner is not None and owner.seat == seat:
                keys.add(UseKey("card", design_of(card).name, OWN))
        return keys


@define
class Contrast:
    """The games in which something mattered, by whether it was restricted and whether the seat won.

    `games` counts the rest too.
    """

    cells: Counter[tuple[bool, bool]] = Factory(Counter)
    games: int = 0

    def effect(self) -> tuple[float, float]:
        """The win rate when free less that when restricted, and its standard error.

        Each side has Agresti and Caffo's imaginary win and loss, so a few games prove little.
        """
        rates, variance = [], 0.0
        for is_restricted in (False, True):
            wins = self.cells[is_restricted, True]
            total = wins + self.cells[is_restricted, False]
            rate = (wins + 1) / (total + 2)
            rates.append(rate)
            variance += rate * (1 - rate) / (total + 2)
        free, restricted = rates
        gap = free - restricted
        share = self.cells.total() / self.games
        padded = (self.cells.total() + 2) / (self.games + 2)  # never sure that it cannot matter
        return share * gap, sqrt(padded**2 * variance + gap**2 * share * (1 - share) / self.games)
