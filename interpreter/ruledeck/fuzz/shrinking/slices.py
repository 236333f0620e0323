"""Guesses which actions a failure depends on, and deals their cards to where they were used.

This is a dynamic slice, taken by piece. It begins with the pieces that the last actions named or
moved, and goes back through the game. It keeps the actions that brought those pieces there, used
them, or made a kept move legal, and adds the pieces that those needed, with a weight that fades at
each such step. A piece's past is cut off at the latest place that it can be dealt to.

What matters is not known for sure, so each step is taken by chance, and no two slices are alike.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from random import Random

from ruledeck.engine import Inspector, Outcome, Piece
from ruledeck.fuzz.focus.dependencies import Focus
from ruledeck.fuzz.shrinking.choosers import action_of
from ruledeck.fuzz.shrinking.dealing import Deal
from ruledeck.fuzz.shrinking.histories import Action, History, Place
from ruledeck.fuzz.shrinking.steps import Signature

_LONGEST_ENDING = 8  # actions
_ENDING_POWER = 2.5  # of a uniform draw, which makes short endings likelier
_FEW_MOVED = 6  # an action that moves more pieces, such as a new deal, is about none of them
_RECENT_ACTIONS = 30  # among which one that names no needed piece may be kept
_HABIT_ACTIONS = 5
_MOST_SURROUNDING = 15  # pieces from the top of each zone
_LATEST_ARRIVALS = (0, 10, math.inf)  # moves, by which a card must come to count as dealt

# The odds of keeping an action, by what it did to a needed piece.
_BROUGHT_ODDS = 0.95
_LAST_USE_ODDS = 0.65  # the latest of its sort to name it
_OTHER_USE_ODDS = 0.15
_CUT_DETOUR_ODDS = 0.8  # of leaving out all between two stays in one place

# Each slice draws one of each.
_FADINGS = (0.3, 0.6, 0.9)  # the share of a weight that is passed on
_ENABLER_ODDS = (0.0, 0.5, 0.9)  # that an action which made a kept move legal is kept
_OBJECT_ODDS = (0.0, 0.5, 1.0)  # that those named by a kept move's later answers are needed
_UNRELATED_ODDS = (0.0, 0.0, 0.3, 0.6, 0.9)  # that a seat's other actions of one sort are kept

_SURROUNDINGS_ODDS = 0.4  # that the other pieces are dealt as they lay at the end


class Slice:
    """`actions` are in the order played, and the last `ending` of them were the game's last.

    `seats` maps the failing game's seats to those of the new one, which may have fewer.
    """

    def __init__(
        self, history: History, focus: Focus, deal: Deal, seats: dict[int, int], random: Random
    ) -> None:
        self._history = history
        self._deal = deal
        self.seats = seats
        self._random = random
        self._latest_arrival = random.choice(_LATEST_ARRIVALS)
        self._object_odds = random.choice(_OBJECT_ODDS)
        self._unrelated_odds = random.choice(_UNRELATED_ODDS)
        self._enabler_odds = random.choice(_ENABLER_ODDS)
        self._fading = random.choice(_FADINGS)
        self._weights: dict[Piece, float] = {}
        self._enabled: dict[Action, float] = {}  # the weight of what each made legal
        self._needed_at: dict[Piece, float] = {}
        self._dealt_at: dict[Piece, int] = {}  # all that happened to it before is left out
        self._arrivals: set[tuple[Piece, int]] = set()  # the moves that brought a needed piece on
        self._uses: set[Hashable] = set()
        self._is_sort_kept: dict[Hashable, bool] = {}
        self.actions: list[Action] = []
        self.ending = self._ending_length()
        self._take(focus)

    @property
    def opening(self) -> tuple[Outcome, ...]:
        return self._deal.opening(self._needed_at)

    @property
    def cards(self) -> set[str]:
        """The names of the needed pieces."""
        return {piece.design.name for piece in self._dealt_at}

    @property
    def habits(self) -> list[Signature]:
        """The actions that the last seat to act made shortly before the ending."""
        actions = self._history.actions
        own = [a.move for a in actions[: -self.ending] if a.move.seat == actions[-1].move.seat]
        active = [action_of(move.signature) for move in own if not move.is_idle]
        return list(dict.fromkeys(active[-_HABIT_ACTIONS:]))

    def _ending_length(self) -> int:
        """It takes in the whole lap of a repeat."""
        example, actions = self._history.example, self._history.actions
        in_lap = sum(action.end > len(example.steps) - example.failure.lap for action in actions)
        drawn = int(_LONGEST_ENDING ** self._random.random() ** _ENDING_POWER)
        return min(len(actions), max(in_lap, drawn))

    def _take(self, focus: Focus) -> None:
        actions = self._history.actions
        first = len(actions) - self.ending
        for action in reversed(actions[first:]):
            self._keep(action, weight=1)
        if len(actions[-1].moved) <= _FEW_MOVED:
            self._need(actions[-1].moved, actions[first].start, weight=1)
        self._need(self._in_focus(focus), actions[first].start, weight=1)
        for number in reversed(range(first)):
            action = actions[number]
            is_recent = first - number < _RECENT_ACTIONS
            if weight := self._drawn_weight(action):
                self._keep(action, weight)
            elif is_recent and self._is_kept_anyway(action):
                self._keep(action, self._fading)
        self.actions.reverse()
        if self._random.random() < _SURROUNDINGS_ODDS:
            self._deal_surroundings(self._random.choice((actions[first], self.actions[0])).start)

    def _in_focus(self, focus: Focus) -> list[Piece]:
        """Some cards that the variant's lines depend on: of each name, the last that was used."""
        odds = {
            name: score**2 / len(group)
            for group, score in reversed(focus.cards.items())
            for name in group
        }
        used = {p.design.name: p for action in self._history.actions for p in action.subjects}
        return [piece for name, piece in used.items() if self._random.random() < odds.get(name, 0)]

    def _keep(self, action: Action, weight: float) -> None:
        if action.move.seat not in self.seats:
            return
        draw = self._random.random
        self.actions.append(action)
        self._need(action.subjects, action.start, weight)
        objects = [piece for piece in action.objects if draw() < self._object_odds]
        self._need(objects, action.start, weight * self._fading)
        if self._enabler_odds:
            for enabler in self._history.enablers(action):
                self._enabled[enabler] = max(weight, self._enabled.get(enabler, 0))

    def _need(self, pieces: Iterable[Piece], moves: int, weight: float) -> None:
        for piece in pieces:
            if piece not in self._weights:
                self._weights[piece] = weight
                self._trace(piece, moves)
            if moves >= self._dealt_at[piece]:
                self._needed_at[piece] = min(moves, self._needed_at.get(piece, moves))

    def _trace(self, piece: Piece, moves: int) -> None:
        """Follows a piece back to a place that it can be dealt to, noting each step of the way."""
        route = self._history.route_until(piece, moves)
        self._dealt_at[piece] = 0
        while route:
            since = route[-1].since
            if self._random.random() < _CUT_DETOUR_ODDS:
                places = [stay.place for stay in route]
                del route[places.index(places[-1]) + 1 :]
            stay = route.pop()
            slot = self._deal.reserve(piece, stay.place.reseated(self.seats), self._latest_arrival)
            if slot is None or slot.arrival:
                self._arrivals.add((piece, stay.since))
            if slot:
                self._dealt_at[piece] = since
                return

    def _drawn_weight(self, action: Action) -> float:
        """How much what this action needed matters in turn; 0 if it is not kept."""
        draw = self._random.random
        times = range(action.start + 1, action.end + 1)
        brought = [p for p in action.moved if any((p, at) in self._arrivals for at in times)]
        links = [(_BROUGHT_ODDS, self._weights[piece]) for piece in brought]
        for piece in action.named:
            if self._dealt_at.get(piece, math.inf) <= action.start and self._is_mobile(piece):
                use = action_of(action.move.signature), piece
                odds = _OTHER_USE_ODDS if use in self._uses else _LAST_USE_ODDS
                links.append((odds * self._weights[piece], self._weights[piece]))
                self._uses.add(use)
        if action in self._enabled and not action.move.is_idle:
            links.append((self._enabler_odds * self._enabled[action], self._enabled[action]))
        odds, weight = max(links, default=(0, 0))
        return weight * self._fading if draw() < odds else 0

    def _is_mobile(self, piece: Piece) -> bool:
        """One that never moves, such as a location, does not link the actions that name it."""
        return len(self._history.routes.get(piece, ())) > 1

    def _is_kept_anyway(self, action: Action) -> bool:
        sort = action.move.seat, action_of(action.move.signature)
        if sort not in self._is_sort_kept:
            self._is_sort_kept[sort] = self._random.random() < self._unrelated_odds
        return self._is_sort_kept[sort] and not action.move.is_idle

    def _deal_surroundings(self, moves: int) -> None:
        """Fills the free slots with the pieces that lay there, keeping the order of a deck."""
        inspector = Inspector(self._history.example.states[moves])
        for zone in inspector.zones():
            pieces = [piece for piece in inspector.contents(zone) if piece not in self._dealt_at]
            if not pieces:
                continue
            if zone.holder:
                self._random.shuffle(pieces)
            place = Place.of(inspector, zone).reseated(self.seats)
            for piece in pieces[::-1][:_MOST_SURROUNDING]:
                if self._deal.reserve(piece, place, latest=0):
                    self._needed_at[piece] = math.inf
