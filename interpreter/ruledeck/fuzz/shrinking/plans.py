"""Varies a failing game as a plan: the moves that matter, what is done between them, and the luck.

Deleting moves cannot find that another move ends a turn sooner, that another card saves a turn,
or that a better shuffle saves a round. A plan keeps only a game's active moves, and makes each as
soon as it is legal. So a change to anything else shortens the game wherever it can.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence, Set
from itertools import pairwise
from random import Random

from attrs import evolve

from ruledeck.engine import Harness, Inspector, Outcome, Piece, Script, is_move
from ruledeck.fuzz.common import deals
from ruledeck.fuzz.focus.dependencies import Focus
from ruledeck.fuzz.shrinking.choosers import action_of, arguments_of, most_alike
from ruledeck.fuzz.shrinking.dealing import Sample, with_fixed
from ruledeck.fuzz.shrinking.examples import Example, Start
from ruledeck.fuzz.shrinking.pastimes import Pastimes
from ruledeck.fuzz.shrinking.steps import Signature, Step, idle, signature

_LOOKAHEADS = (0, 1, 2, 4, 100)  # how many of a seat's moves a later one may overtake
_EXTRA_WAIT = 8  # moves beyond the longest wait in the failing game, before a plan is given up
_SMALL_DECK = 30  # cards; a larger one is likely to be shared
_LONGEST_RUN = 12  # moves that are dropped together
_DEALT_PER_PLAYER = 7  # the top places of a deck that are taken to be dealt
_CARDS_AHEAD = 6  # that a later shuffle puts on top
_MOST_COPIES = 4  # of a new card
_UNSCORED = 0.1  # the weight of a card that is not in focus
_SHARED_ARGUMENT_FACTOR = 3  # a move's weight, for each argument that a later move has too
_SHUFFLES_PER_MOVE = 6

_IN_ORDER_ODDS = 0.3  # that the seats wait for each other's moves
_DROP_OVERTAKEN_ODDS = 0.5
_STACKING_ODDS = 0.5  # that later shuffles serve the plan, rather than falling as they did
_LOOSE_ODDS = 0.3  # that another move of the same action stands in for one that is not legal
_CUT_CORNERS_ODDS = 0.3  # that a card's later move is made at once, in place of those before it
_HOMING_ODDS = 0.4  # that a move which is not legal is approached by the most similar one
_EVERY_SEAT_ODDS = 0.3
_QUICKEST_ODDS = 0.7  # that time is passed in the quickest way, rather than the most idle
_MORE_CHANGES_ODDS = 0.5
# That a sort of move is kept, by whether it names a card that matters, and whether it names any.
_KEPT_ODDS = {(True, True): 0.9, (False, False): 0.6, (False, True): 0.25}


class Plan:
    """Change it, play `choose` from `start`, and then take `played_start`.

    The base's first `kept` moves stay as they are, and the plan is of the rest.
    """

    def __init__(
        self, base: Example, kept: int, focus: Focus, pastimes: Pastimes, random: Random
    ) -> None:
        self.kept = kept
        self._pass_time = pastimes.choose if random.random() < _QUICKEST_ODDS else idle
        self._base = base
        self._focus = focus
        self._random = random
        rest = base.steps[kept:]
        self._steps = [*(step for step in rest[:-1] if not step.is_idle), rest[-1]]
        self._first_length = len(self._steps)
        self._opening = list(base.opening)
        self._habits: dict[int, list[str]] = defaultdict(list)  # actions, by seat
        self._lookahead = random.choice(_LOOKAHEADS)
        self._is_in_order = random.random() < _IN_ORDER_ODDS
        self._drops_overtaken = random.random() < _DROP_OVERTAKEN_ODDS
        self._is_loose = random.random() < _LOOSE_ODDS
        self._cuts_corners = random.random() < _CUT_CORNERS_ODDS
        self._homes = random.random() < _HOMING_ODDS
        self._first_index: int | None = None  # of a move to make before any that is planned
        self._later_shuffles = [d for s in rest for d in s.draws if d.kind == "shuffle"]
        self._stacks = random.random() < _STACKING_ODDS
        self._spare_names = [*self._random.choice(self._later_shuffles or [deals.ANY_DRAW]).names]
        self._drawn: list[Outcome] | None = None
        self._new_card: tuple[str, int] | None = None  # and the seat that is to use it
        self._aim: Set[Signature] = frozenset()  # what it is to be played on, if it can be
        self._waited = 0
        self._patience = _longest_wait(base.steps) + _EXTRA_WAIT

    @property
    def start(self) -> Start:
        kept = (draw for step in self._base.steps[: self.kept] for draw in step.draws)
        return evolve(self._base.start, chance=(*self._opening, *kept))

    @property
    def dropped(self) -> int:
        """How many moves the changes have taken out. Ask before playing."""
        return self._first_length - len(self._steps)

    @property
    def played_start(self) -> Start:
        """With all the chance that was drawn."""
        return evolve(self.start, chance=(*self.start.chance, *(self._drawn or ())))

    # Changes

    def vary(self) -> None:
        changes: dict[Callable[[], None], float] = {
            self._drop_run: 3,
            self._drop_alike: 3,
            self._drop_seat: 1,
            self._drop_unrelated: 3,
            self._add_habit: 1,
        }
        if self.kept:
            changes |= {self._drop_first: 6, self._divert: 6}
        else:
            changes |= {self._deal_sooner: 3, self._deal_as_needed: 1, self._change_luck: 1.5}
        while True:
            self._random.choices(list(changes), list(changes.values()))[0]()
            if self._random.random() > _MORE_CHANGES_ODDS:
                return

    def _drop(self, is_dropped: Callable[[int, Step], bool]) -> None:
        *earlier, last = self._steps
        self._steps = [*(s for at, s in enumerate(earlier) if not is_dropped(at, s)), last]

    def _drop_run(self) -> None:
        random, count = self._random, len(self._steps)
        length = round(max(_LONGEST_RUN, count / 2) ** random.random() ** 2)
        first = random.randrange(count)
        self._drop(lambda at, _: first <= at < first + length)

    def _drop_first(self) -> None:
        """The next few moves of the seat that is to move."""
        seat = self._base.steps[self.kept].seat
        own = [at for at, step in enumerate(self._steps) if step.seat == seat]
        dropped = own[: round(_LONGEST_RUN ** self._random.random() ** 2)]
        self._drop(lambda at, _: at in dropped)

    def _divert(self) -> None:
        """Begins with another move, the likelier the more it has in common with later ones."""
        random, state = self._random, self._base.states[self.kept]
        later = {part for step in self._steps for part in arguments_of(step.signature)}
        odds = [
            _SHARED_ARGUMENT_FACTOR ** len(later.intersection(arguments_of(signature(answer))))
            for answer in Inspector(state).answers
        ]
        self._first_index = random.choices(range(len(odds)), odds)[0]
        if random.getrandbits(1):
            self._drop_first()

    def _drop_alike(self) -> None:
        """One seat's moves of one action, or all the moves with one card."""
        like = self._random.choice(self._steps)
        if like.cards and self._random.getrandbits(1):
            self._drop(lambda _, step: step.cards == like.cards)
            return
        action, odds = action_of(like.signature), self._random.choice((0.5, 1, 1))
        self._drop(
            lambda _, step: (
                (step.seat, action_of(step.signature)) == (like.seat, action)
                and self._random.random() < odds
            )
        )

    def _drop_seat(self) -> None:
        """All that a seat does, or all up to some point."""
        random, count = self._random, len(self._steps)
        seat, end = random.choice(self._steps).seat, random.choice((count, random.randrange(count)))
        self._drop(lambda at, step: step.seat == seat and at < end)

    def _drop_unrelated(self) -> None:
        """Keeps the last moves, others with their cards or those in focus, and a few actions."""
        random, focus = self._random, self._focus
        first_kept = len(self._steps) - random.randint(1, _CARDS_AHEAD)
        cards = {name for name, is_in_focus in focus.followed.items() if is_in_focus}
        cards.update(*(step.cards for step in self._steps[max(0, first_kept) :]))
        seats = {step.seat for step in self._steps[max(0, first_kept) :]}
        is_kept: dict[Hashable, bool] = {}

        def is_dropped(at: int, step: Step) -> bool:
            if at >= first_kept:
                return False
            is_related = not cards.isdisjoint(step.cards)
            action = action_of(step.signature) if type(step.signature) is tuple else None
            sort = action, is_related, bool(step.cards), step.seat
            if sort not in is_kept:
                odds = _KEPT_ODDS[is_related, bool(step.cards)]
                is_kept[sort] = random.random() < (odds if step.seat in seats else odds / 2)
            return not is_kept[sort]

        self._drop(is_dropped)

    def _add_habit(self) -> None:
        """A seat passes its time with some action that it was offered."""
        state = self._random.choice(self._base.states[self.kept :])
        actions = list(dict.fromkeys(a[0].name for a in Inspector(state).answers if is_move(a)))
        if not actions:
            return
        name = self._random.choice(actions)
        is_shared = self._random.random() < _EVERY_SEAT_ODDS
        for each in range(self._base.start.setup.players):
            if is_shared or each == state.player:
                self._habits[each].append(name)

    def _deal_sooner(self) -> None:
        """Swaps a card that the plan uses with a higher one, and drops moves that may have dug."""
        random = self._random
        step = random.choice([step for step in self._steps if step.cards] or self._steps)
        if step.cards:
            self._swap_up(random.choice(sorted(step.cards)))
            if random.getrandbits(1):
                self._drop_alike()

    def _swap_up(self, name: str) -> None:
        random = self._random
        used = {card for step in self._steps for card in step.cards} | {name}
        shuffles = [at for at, draw in enumerate(self._opening) if name in draw.names]
        at = random.choice(shuffles or [None])
        if at is None or self._opening[at].kind != "shuffle":
            return
        names = list(self._opening[at].names)
        dealt = _DEALT_PER_PLAYER * self._base.start.setup.players
        last = max(place for place, other in enumerate(names) if other == name)
        source = random.choice((last, names.index(name)))
        places = [place for place in range(min(dealt, len(names))) if names[place] not in used]
        if places:
            place = places[int(len(places) * random.random() ** 2)]
            names[place], names[source] = names[source], names[place]
            self._opening[at] = deals.ordered(self._opening[at], names)

    def _deal_as_needed(self) -> None:
        """Puts the cards of one seat's moves on top of the decks, in the order of their use."""
        random = self._random
        seat = random.choice(self._steps[-_CARDS_AHEAD:]).seat
        wanted = self._cards_ahead(seat, len(self._steps))
        offset = random.randrange(_DEALT_PER_PLAYER) * random.getrandbits(1)
        for at, draw in enumerate(self._opening):
            if draw.kind == "shuffle" and (len(draw.names) <= _SMALL_DECK or random.getrandbits(1)):
                rest, top = list(draw.names), []
                for name in wanted:
                    if name in rest:
                        top.append(rest.pop(rest.index(name)))
                self._opening[at] = deals.ordered(draw, [*rest[:offset], *top, *rest[offset:]])
        self._stacks = True

    def deal_new_card(self, name: str, sample: Sample) -> None:
        """Deals one seat a few of a card, for cards that it did not use. It plays them at once."""
        random = self._random
        seat = random.choice((self._steps[-1], random.choice(self._steps))).seat
        self._new_card = name, seat
        own = [step for step in self._steps if step.seat == seat] or self._steps
        self._aim = frozenset(arguments_of(random.choice(own).signature))
        self._lookahead = max(_LOOKAHEADS)
        self._is_in_order = False
        used = {card for step in self._steps for card in step.cards}
        dealt = _DEALT_PER_PLAYER * self._base.start.setup.players
        for at, draw in enumerate(self._opening):
            if draw.kind == "shuffle" and name in draw.names:
                top = range(min(dealt, len(draw.names)))
                positions = sample.positions(at, seat) or random.sample(top, len(top))
                spare = [each for each in positions if draw.names[each] not in used]
                copies = min(random.randint(1, _MOST_COPIES), draw.names.count(name))
                self._opening[at] = with_fixed(draw, dict.fromkeys(spare[:copies], name))

    def _change_luck(self) -> None:
        """Draws one roll or pick of the opening afresh, and sometimes a whole shuffle."""
        random = self._random
        if not self._opening:
            return
        at = random.randrange(len(self._opening))
        draw = self._opening[at]
        if draw.kind == "shuffle":
            used = {card for step in self._steps for card in step.cards}
            depth = _DEALT_PER_PLAYER * self._base.start.setup.players * random.random()
            self._opening[at] = deals.brought_up(draw, used, depth, random, random.randint(1, 2))
        else:
            value = random.choice((0, 1, 1, 2, 6, draw.drawn[0] - 1, draw.drawn[0] + 1))
            self._opening[at] = Outcome(draw.kind, (value,))

    # Playing

    def choose(self, inspector: Inspector) -> int | None:
        harness = Harness(inspector.state)
        if self._drawn is None:
            self._drawn = harness.record_chance()
        index, step = self._unplanned(inspector), None
        if index is None:
            index, step = self._planned(inspector)
        self._waited = 0 if step else self._waited + 1
        if self._waited > self._patience:
            return None
        picks = tuple(draw for draw in step.draws if draw.kind != "shuffle") if step else ()
        harness.script = Script(picks, self._shuffles(), lenient=True)
        return self._habitual(inspector) if index is None else index

    def _unplanned(self, inspector: Inspector) -> int | None:
        if inspector.state.moves_made == self.kept and self._first_index is not None:
            return self._first_index
        if self._new_card and self._new_card[1] == inspector.state.player:
            return _naming(inspector, self._new_card[0], self._aim)
        return None

    def _planned(self, inspector: Inspector) -> tuple[int | None, Step | None]:
        seat, steps = inspector.state.player, self._steps
        among = range(min(len(steps), 1 + self._lookahead) if self._is_in_order else len(steps))
        own = [at for at in among if steps[at].seat == seat][: 1 + self._lookahead]
        for at in own:
            index = steps[at].find(inspector)
            if index is None and self._is_loose and at == own[0]:
                index = most_alike(inspector, steps[at], frozenset(), self._random)
            if index is not None:
                done = own[: own.index(at) + 1] if self._drops_overtaken else [at]
                if self._cuts_corners and (later := self._latest_legal(inspector, steps[at])):
                    done, index = later
                self._steps = [step for place, step in enumerate(steps) if place not in done]
                return index, steps[done[-1]]
        if own and self._homes:
            step = steps[own[0]]
            return most_alike(inspector, step, step.cards, self._random), None
        return None, None

    def _latest_legal(self, inspector: Inspector, first: Step) -> tuple[list[int], int] | None:
        """The planned moves with the same cards, up to the last one legal now, and its answer."""
        key = first.seat, first.cards
        alike = [at for at, step in enumerate(self._steps) if (step.seat, step.cards) == key]
        while first.cards and len(alike) > 1:
            if (index := self._steps[alike[-1]].find(inspector)) is not None:
                return alike, index
            alike.pop()
        return None

    def _habitual(self, inspector: Inspector) -> int:
        for name in self._habits[inspector.state.player]:
            if (index := _naming(inspector, name)) is not None:
                return index
        return self._pass_time(inspector)

    def _shuffles(self) -> tuple[tuple[str, ...], ...]:
        """For the next move. They go by names, since a deck may now hold other cards."""
        if not self._later_shuffles:
            return ()
        if not self._stacks:
            done = sum(draw.kind == "shuffle" for draw in self._drawn or ())
            return tuple(draw.names for draw in self._later_shuffles[done:][:_SHUFFLES_PER_MOVE])
        seat = self._base.steps[-1].seat
        top = (*self._cards_ahead(seat, _CARDS_AHEAD), *self._spare_names[:_SMALL_DECK])
        return (top,) * _SHUFFLES_PER_MOVE

    def _cards_ahead(self, seat: int, most: int) -> list[str]:
        return [card for s in self._steps if s.seat == seat for card in sorted(s.cards)][:most]


def cards_to_try(example: Example, focus: Focus, random: Random) -> list[str]:
    """The shuffled cards, in a random order that favours the focus."""
    names = {name for draw in example.opening if draw.kind == "shuffle" for name in draw.names}
    groups = reversed(focus.cards.items())  # so that a card has the score of its best group
    scores = {name: score / len(group) for group, score in groups for name in group}
    ranks = {name: random.random() / (_UNSCORED + scores.get(name, 0)) for name in sorted(names)}
    return sorted(ranks, key=ranks.__getitem__)


def _naming(inspector: Inspector, name: str, aim: Set[Signature] = frozenset()) -> int | None:
    """A move with this action or card.

    Of a card's moves, it is of the action with the fewest, and has an argument in `aim` if one has.
    """
    moves = [(index, answer) for index, answer in enumerate(inspector.answers) if is_move(answer)]
    counts = Counter(move[0] for _, move in moves)
    named = [
        (counts[move[0]], aim.isdisjoint(arguments_of(signature(move))), index)
        for index, move in moves
        if name in map(_name, move)
    ]
    return min(named)[-1] if named else None


def _name(part: object) -> str | None:
    return part.design.name if type(part) is Piece else getattr(part, "name", None)


def _longest_wait(steps: Sequence[Step]) -> int:
    active = [-1, *(at for at, step in enumerate(steps) if not step.is_idle), len(steps)]
    return max(later - earlier for earlier, later in pairwise(active))
