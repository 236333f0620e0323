"""Plays a failing game's actions in another order, with the cards dealt for that order.

A game may take two turns where one would do, because the action that would have made room for the
others came after them. Moving it gains nothing while its card comes late, and dealing the card
sooner gains nothing while it is played late. A schedule changes both at once.

The search keeps the order whose actions wait least, even if that game does not fail, and any extra
card that cuts the wait. It may then fail with an action left out, or another card in place of one.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from random import Random

from attrs import evolve

from ruledeck.engine import Harness, Inspector, Outcome, Piece, Script
from ruledeck.fuzz.shrinking.choosers import most_alike
from ruledeck.fuzz.shrinking.dealing import Deal, Sample
from ruledeck.fuzz.shrinking.examples import Example, Start
from ruledeck.fuzz.shrinking.histories import Action, History
from ruledeck.fuzz.shrinking.pastimes import Pastimes
from ruledeck.fuzz.shrinking.reproducer import Reproducer
from ruledeck.fuzz.shrinking.steps import Signature, Step

_SHUFFLES_PER_MOVE = 6
_STACKED_CARDS = 6
_DROPPED_SHARE = 0.15  # of the actions, in a try that leaves some out

_SHUFFLE_ODDS = 0.25  # that all the actions change places, and not just one
_DROP_ODDS = 0.25
_OTHER_CARD_ODDS = 0.5
_EXTRA_CARD_ODDS = 0.5  # that it is used as well as the old one, and not in its place
_EXTRA_FIRST_ODDS = 0.5  # that it is then used before anything else
_KEEP_ORDER_ODDS = 0.6  # in a try with another card
_ROTATE_ODDS = 0.3  # that other seats make the actions
_LOOSE_ODDS = 0.5  # that a similar move with the same cards stands in for one that is not legal
_PATIENT_ODDS = 0.3  # that the last action waits for all the others


class ScheduleSearch:
    """For one failing game, which must have a move."""

    def __init__(
        self, example: Example, reproducer: Reproducer, pastimes: Pastimes, random: Random
    ) -> None:
        self.example = example
        self._reproducer = reproducer
        self._pastimes = pastimes
        self._random = random
        self._history = History(example)
        self._sample = Sample(example.opening, example.states, example.indexes)
        self._order = self._history.active_actions()
        self._score = math.inf, 0  # the wait in that order, and its length
        self._first_used = {p: a.start for a in reversed(self._history.actions) for p in a.named}
        self._others = _other_cards(self._history)
        # For a card that the game did not use, the one in whose place it is tried.
        self._stands_for: dict[Piece, Piece] = {}
        reproducer.work += len(example.steps)

    def try_schedule(self) -> Example | None:
        """A shorter game that fails, if this try finds one."""
        random, most = self._random, len(self.example.steps) - 1
        actions, may_be_kept = self._varied()
        seats = self._seating()
        start = evolve(self.example.start, chance=self._opening(actions, seats))
        schedule = _Schedule(actions, seats, self._pastimes, random)
        indexes = self._reproducer.attempt(start, schedule.choose, most)
        if indexes is not None:
            whole = Start(start.setup, start.seed, (*start.chance, *schedule.drawn))
            return self._reproducer.example(whole, indexes)
        score = schedule.wait(most), len(actions)
        if may_be_kept and score <= self._score:
            self._order, self._score = actions, score
        return None

    def _varied(self) -> tuple[list[Action], bool]:
        """The actions to try, and whether they include all those of the failing game."""
        random, actions, is_whole = self._random, self._order, True
        has_other_card = self._others and random.random() < _OTHER_CARD_ODDS
        if not has_other_card or random.random() > _KEEP_ORDER_ODDS:
            actions = _reordered(actions, random)
        if has_other_card:
            old = random.choice(list(self._others))
            new = random.choice(self._others[old])
            self._stands_for[new] = old
            if random.random() < _EXTRA_CARD_ODDS:
                actions = _with_extra(actions, old, new, random)
            else:
                actions, is_whole = [_renamed(action, old, new) for action in actions], False
        if random.random() < _DROP_ODDS:
            kept = (action for action in actions[:-1] if random.random() > _DROPPED_SHARE)
            actions, is_whole = [*kept, actions[-1]], False
        return actions, is_whole

    def _seating(self) -> dict[int, int]:
        random, players = self._random, self.example.start.setup.players
        turned = random.randrange(players) if random.random() < _ROTATE_ODDS else 0
        return {seat: (seat + turned) % players for seat in range(players)}

    def _opening(self, actions: Sequence[Action], seats: dict[int, int]) -> tuple[Outcome, ...]:
        """Deals each piece as near as it can to where it was first used, in the new order."""
        deal, pieces = Deal(self._sample), _pieces(actions)
        for piece in pieces:
            known = self._stands_for.get(piece, piece)
            for stay in reversed(self._history.route_until(known, self._first_used[known])):
                if deal.reserve(piece, stay.place.reseated(seats), latest=math.inf):
                    break
        return deal.opening({piece: number for number, piece in enumerate(pieces)})


class _Schedule:
    """A seat makes the first of its actions that is legal, and with none it passes the time."""

    def __init__(
        self, actions: Sequence[Action], seats: dict[int, int], pastimes: Pastimes, random: Random
    ) -> None:
        self.drawn: list[Outcome] = []  # the chance since the deal
        *self._pending, self._last = actions
        self._seats = seats
        self._pastimes = pastimes
        self._random = random
        self._is_loose = random.random() < _LOOSE_ODDS
        self._is_patient = random.random() < _PATIENT_ODDS
        self._is_last_made = False
        self._answers: list[Step] = []  # that followed the action under way
        self._passed = 0  # moves that only passed the time
        self._waited = 0

    def wait(self, most: int) -> int:
        """The moves passed before each action, added up. One that was never made counts `most`."""
        return self._waited + most * (len(self._pending) + (not self._is_last_made))

    def choose(self, inspector: Inspector) -> int:
        if not inspector.is_mid_action:
            self._answers = []
        found = self._answer(inspector) or self._action(inspector)
        self._passed += found is None
        index, step = found or (self._pastimes.choose(inspector), None)
        picks = tuple(draw for draw in step.draws if draw.kind != "shuffle") if step else ()
        ahead = _pieces([*self._pending, self._last])[:_STACKED_CARDS]
        top = tuple(piece.design.name for piece in ahead)
        harness = Harness(inspector.state)
        harness.script = Script(picks, (top,) * _SHUFFLES_PER_MOVE, lenient=True)
        harness.record_chance(self.drawn)
        return index

    def _answer(self, inspector: Inspector) -> tuple[int, Step] | None:
        for at, step in enumerate(self._answers):
            if (index := self._find(inspector, step)) is not None:
                del self._answers[: at + 1]
                return index, step
        return None

    def _action(self, inspector: Inspector) -> tuple[int, Step] | None:
        """The last action is never used up, since it may have been made too soon."""
        last = [] if self._is_patient and self._pending else [self._last]
        for action in (*self._pending, *last):
            if (index := self._find(inspector, action.move)) is not None:
                if action is not self._last:
                    self._pending.remove(action)
                    self._waited += self._passed
                elif not self._is_last_made:
                    self._is_last_made = True
                    self._waited += self._passed
                self._answers = list(action.steps[1:])
                return index, action.move
        return None

    def _find(self, inspector: Inspector, step: Step) -> int | None:
        if self._seats[step.seat] != inspector.state.player:
            return None
        index = step.find(inspector)
        if index is None and self._is_loose:
            return most_alike(inspector, step, step.cards, self._random)
        return index


def _pieces(actions: Sequence[Action]) -> list[Piece]:
    return list(dict.fromkeys(piece for action in actions for piece in action.named))


def _reordered(actions: Sequence[Action], random: Random) -> list[Action]:
    if len(actions) < 2 or random.random() < _SHUFFLE_ODDS:
        return random.sample(actions, len(actions))
    order = list(actions)
    moved = order.pop(random.randrange(len(order)))
    order.insert(random.randint(0, len(order)), moved)
    return order


def _other_cards(history: History) -> dict[Piece, list[Piece]]:
    """For each card that a move named, an unused one of each other name from the same shuffle."""
    used = set(_pieces(history.actions))
    unused = {piece.at: piece for piece in history.routes if piece not in used}
    others: dict[Piece, list[Piece]] = {}
    for draw in history.example.opening:
        by_name = {unused[at].design.name: unused[at] for at in draw.addresses if at in unused}
        for piece in (piece for action in history.actions for piece in action.subjects):
            cards = [card for name, card in by_name.items() if name != piece.design.name]
            if cards and piece.at in draw.addresses:
                others[piece] = cards
    return others


def _with_extra(actions: Sequence[Action], old: Piece, new: Piece, random: Random) -> list[Action]:
    """Adds actions that do with `new` what others do with `old`."""
    extra = [_renamed(action, old, new) for action in actions if old in action.subjects]
    at = 0 if random.random() < _EXTRA_FIRST_ODDS else random.randrange(len(actions))
    return [*actions[:at], *extra, *actions[at:]]


def _renamed(action: Action, old: Piece, new: Piece) -> Action:
    if old not in action.named:
        return action

    def renamed(part: Signature) -> Signature:
        if isinstance(part, tuple):
            return tuple(map(renamed, part))
        return new.design.name if part == old.design.name else part

    def cards(step: Step) -> frozenset[str]:
        return frozenset(new.design.name if c == old.design.name else c for c in step.cards)

    return evolve(
        action,
        steps=tuple(
            s._replace(signature=renamed(s.signature), cards=cards(s)) for s in action.steps
        ),
        subjects=tuple(new if piece is old else piece for piece in action.subjects),
        objects=tuple(new if piece is old else piece for piece in action.objects),
    )
