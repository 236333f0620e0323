"""Makes a few random changes to a schedule, and deals the cards to suit it."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from copy import copy
from random import Random

from ruledeck.engine import Inspector, Outcome, Piece, is_move
from ruledeck.fuzz.common import deals
from ruledeck.fuzz.shrinking.choosers import action_of
from ruledeck.fuzz.shrinking.dealing import Deal
from ruledeck.fuzz.shrinking.histories import Place
from ruledeck.fuzz.shrinking.schedules import Schedule
from ruledeck.fuzz.shrinking.steps import Signature, Step, cards_in, named_pieces, signature
from ruledeck.fuzz.shrinking.tasks import Order, Style, Task

_MORE_CHANGES_ODDS = 0.25
_NEW_STYLE_ODDS = 0.2  # on top of those changes
_NEW_DEAL_ODDS = 0.5  # though no card has changed
_LOOSE_ODDS = 0.3  # that every task is
_LEFTOVERS_ODDS = 0.5  # that the cards of dropped tasks are replaced
_HABIT_ODDS = 0.3  # that an action whose tasks are dropped becomes one
_RUN_POWER = 3  # of a uniform draw, which makes short runs likelier
_SWAP_DONE_ODDS = 0.6  # since another change in the same draft may have spoilt it
_LUCKS = 8  # drafts that may differ only by what is left to chance


class Draft:
    """The schedule's last task stays the last. `swaps` gains the pairs of cards that are done."""

    def __init__(self, old: Schedule, swaps: set[tuple[str, str]], random: Random) -> None:
        self.tasks = list(old.tasks)
        self.habits = dict(old.habits)
        self.style = old.style
        self.has_swap = False
        self._old = old
        self._swaps = swaps
        self._random = random
        self._is_dealt_anew = random.random() < _NEW_DEAL_ODDS
        self._luck = 0
        self._exchanged: dict[str, str] = {}  # names that change places in a shuffle
        self._redrawn: set[int] = set()  # of the opening's draws
        self._vary()

    @property
    def key(self) -> Hashable:
        """The same for two drafts that are not both worth playing."""
        moves = tuple((each.move.seat, each.move.signature, each.move.cards) for each in self.tasks)
        chance = self._is_dealt_anew, self._luck, bool(self._exchanged)
        return moves, frozenset(self.habits.items()), self.style, chance

    def without(self, at: int) -> Draft:
        """The same changes, with one task fewer."""
        other = copy(self)
        other.tasks, other.has_swap = [*self.tasks[:at], *self.tasks[at + 1 :]], False
        return other

    def opening(self) -> tuple[Outcome, ...]:
        draws = self._new_deal() if self._is_dealt_anew else self._old.example.opening
        return tuple(
            deals.ANY_DRAW if at in self._redrawn else _with_exchanged(draw, self._exchanged)
            for at, draw in enumerate(draws)
        )

    def _new_deal(self) -> tuple[Outcome, ...]:
        """Deals each piece as near as it can to where it is first used, in the new order."""
        deal = Deal(self._old.sample)
        users = self._first_users()
        for piece, task in users.items():
            for place in self._with_siblings(task.routes[piece]):
                if deal.reserve(piece, place, latest=math.inf):
                    break
        return deal.opening({piece: number for number, piece in enumerate(users)})

    def _first_users(self) -> dict[Piece, Task]:
        users: dict[Piece, Task] = {}
        for task in self.tasks:
            for piece in task.routes:
                users.setdefault(piece, task)
        return users

    def _with_siblings(self, route: tuple[Place, ...]) -> Iterator[Place]:
        """Each of these places, and then the other parts of its zone, such as other stacks."""
        for place in route:
            yield place
            if place.key:
                yield from (p for p in self._old.sample.slots if p._replace(key=place.key) == place)

    # Changes

    def _vary(self) -> None:
        random, count = self._random, len(self.tasks)
        changes: dict[Callable[[], None], float] = {
            self._drop_idle: sum(task.is_idle for task in self.tasks[:-1]),
            self._drop_run: count / 3,
            self._drop_sort: count / 4,
            self._drop_rounds: count / 4,
            self._drop_card: 1,
            self._move_task: 2,
            self._swap_card: 6,
            self._add_card: 2,
            self._add_offered: 1,
            self._change_habit: 1,
            self._change_seats: 1,
            self._change_style: 1,
            self._change_luck: 1,
        }
        while True:
            random.choices(list(changes), list(changes.values()))[0]()
            if random.random() > _MORE_CHANGES_ODDS:
                break
        if len(self.tasks) < count and random.random() < _LEFTOVERS_ODDS:
            self._replace_leftovers()
        if random.random() < _NEW_STYLE_ODDS:
            self._change_style()
        if random.random() < _LOOSE_ODDS:
            self.tasks = [task._replace(is_loose=True) for task in self.tasks]

    def _drop(self, is_dropped: Callable[[int, Task], bool]) -> None:
        *earlier, last = self.tasks
        self.tasks = [*(task for at, task in enumerate(earlier) if not is_dropped(at, task)), last]

    def _insert(self, task: Task) -> None:
        self.tasks.insert(self._random.randrange(len(self.tasks)), task)

    def _drop_idle(self) -> None:
        """All the idle tasks, or those with one move."""
        moves = [task.move.signature for task in self.tasks if task.is_idle]
        if moves and self._random.getrandbits(1):
            moves = [self._random.choice(moves)]
        self._drop(lambda _, task: task.is_idle and task.move.signature in moves)

    def _drop_run(self) -> None:
        random, count = self._random, len(self.tasks)
        first, length = random.randrange(count), int(count ** random.random() ** _RUN_POWER)
        self._drop(lambda at, _: first <= at < first + length)

    def _drop_rounds(self) -> None:
        """A task or a few for each seat, such as a trick."""
        random, players = self._random, self._old.example.start.setup.players
        if rounds := (len(self.tasks) - 1) // players:
            length = players * int((rounds + 1) ** random.random() ** _RUN_POWER)
            first = len(self.tasks) - length - players * random.randint(1, rounds)
            first = max(0, first + random.choice((0, 0, random.randrange(players))))
            self._drop(lambda at, _: first <= at < first + length)

    def _replace_leftovers(self) -> None:
        """The seats get other cards for those that they no longer use, like those that they kept.

        The failure may need a hand to lack something, of which the dropped moves had rid it.
        """
        random, old, used = self._random, self._old, self._first_users()
        routes = {piece: route for task in old.tasks for piece, route in task.routes.items()}
        for piece, route in routes.items():
            if piece in used or not route or route[0].holder is None:
                continue
            kept = old.left_in(route[0])
            taken = {*self._exchanged.values(), *(each.design.name for each in [*kept, *used])}
            spares = [each for each in old.spare_cards(piece) if each.design.name not in taken]
            if kept and spares:
                new = _most_like(spares, kept, random)
                self._exchanged[piece.design.name] = new.design.name

    def _drop_sort(self) -> None:
        """A seat's tasks of one action, which may become its habit."""
        seat, action = _sort(self._random.choice(self.tasks))
        self._drop(lambda _, task: _sort(task) == (seat, action))
        if self._random.random() < _HABIT_ODDS:
            self.habits[seat] = action

    def _drop_card(self) -> None:
        cards = self._random.choice(self.tasks).move.cards
        self._drop(lambda _, task: not cards.isdisjoint(task.move.cards))

    def _move_task(self) -> None:
        if len(self.tasks) > 1:
            self._insert(self.tasks.pop(self._random.randrange(len(self.tasks) - 1)))

    def _card_and_spares(self) -> tuple[Piece, list[Piece]] | None:
        """One that a task names, and the cards that could take its place."""
        pieces = list(self._first_users())
        for piece in self._random.sample(pieces, len(pieces)):
            if spares := self._old.spare_cards(piece):
                return piece, spares
        return None

    def _swap_card(self) -> None:
        """For the most similar one that has not been tried enough."""
        random = self._random
        if found := self._card_and_spares():
            old, spares = found
            fresh = [s for s in spares if (old.design.name, s.design.name) not in self._swaps]
            new = _most_like(fresh, [old], random) if fresh else random.choice(spares)
            if random.random() < _SWAP_DONE_ODDS:
                self._swaps.add((old.design.name, new.design.name))
            self.tasks = [task.renamed(old, new) for task in self.tasks]
            self.has_swap = self._is_dealt_anew = True

    def _add_card(self) -> None:
        """A seat makes some move with a new card, which it gets where it got another."""
        if found := self._card_and_spares():
            old, new = found[0], self._random.choice(found[1])
            like = self._first_users()[old].renamed(old, new)
            name, steps = new.design.name, like.steps
            if name not in like.move.cards:
                steps = (like.move._replace(signature="", cards=frozenset([name])),)
            self._insert(Task(steps, {new: like.routes[new]}, like.is_response, is_loose=True))
            self._is_dealt_anew = True

    def _offered(self) -> tuple[int, object]:
        """A count of moves, and an answer that was on offer then. Each action is as likely."""
        random, start = self._random, self._random.choice(self._old.move_starts)
        by_action: dict[Signature, list[object]] = {}
        for answer in Inspector(self._old.example.states[start]).answers:
            by_action.setdefault(action_of(signature(answer)), []).append(answer)
        return start, random.choice(random.choice(list(by_action.values())))

    def _add_offered(self) -> None:
        start, answer = self._offered()
        inspector = Inspector(self._old.example.states[start])
        seat, cards = inspector.state.player, cards_in(inspector, answer)
        step = Step(seat, signature(answer), 0, cards, is_idle=False)
        task = self._old.task(start, (step,), named_pieces(inspector, answer))
        at = sum(earlier < start for earlier in self._old.task_starts)
        self.tasks.insert(min(at, len(self.tasks) - 1), task)

    def _change_habit(self) -> None:
        """A seat loses its habit, or gets one."""
        start, answer = self._offered()
        seat = self._old.example.states[start].player
        if not self.habits.pop(seat, None) and is_move(answer):
            self.habits[seat] = action_of(signature(answer))

    def _change_seats(self) -> None:
        """Of all the tasks, or of one."""
        random, players = self._random, self._old.example.start.setup.players
        turn = random.randint(1, max(1, players - 1))
        seats = {seat: (seat + turn) % players for seat in range(players)}
        if random.getrandbits(1):
            self.tasks = [task.reseated(seats) for task in self.tasks]
            self.habits = {seats[seat]: habit for seat, habit in self.habits.items()}
        else:
            at = random.randrange(len(self.tasks))
            self.tasks[at] = self.tasks[at].reseated(seats)
        self._is_dealt_anew = True

    def _change_style(self) -> None:
        random = self._random
        is_quick, stacks = random.choices((False, True), k=2)
        self.style = Style(random.choice(list(Order)), is_quick, stacks)

    def _change_luck(self) -> None:
        """Leaves a task's dice to chance, or one roll or pick of the opening."""
        random, opening = self._random, self._old.example.opening
        picks = [at for at, draw in enumerate(opening) if draw.kind != "shuffle"]
        lucky = [at for at, task in enumerate(self.tasks) if any(step.draws for step in task.steps)]
        if lucky and (not picks or random.getrandbits(1)):
            task = self.tasks[at := random.choice(lucky)]
            self.tasks[at] = task._replace(steps=tuple(s._replace(draws=()) for s in task.steps))
        elif picks:
            self._redrawn.add(random.choice(picks))
        self._luck = random.randrange(_LUCKS) if lucky or picks else 0


def _sort(task: Task) -> tuple[int, Signature]:
    return task.move.seat, action_of(task.move.signature)


def _most_like(cards: list[Piece], models: list[Piece], random: Random) -> Piece:
    """The one with the most printed values in common with the models."""

    def likeness(card: Piece) -> float:
        pairs = (zip(card.design.printed, each.design.printed, strict=False) for each in models)
        return sum(one == other for pair in pairs for one, other in pair) + random.random()

    return max(cards, key=likeness)


def _with_exchanged(draw: Outcome, pairs: Mapping[str, str]) -> Outcome:
    if draw.kind != "shuffle" or not pairs:
        return draw
    names = list(draw.names)
    for one, other in pairs.items():
        if one in names and other in names:
            here, there = names.index(one), names.index(other)
            names[here], names[there] = other, one
    return deals.ordered(draw, names)
