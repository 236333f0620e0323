"""Plays a list of tasks, each as soon as it can be made, and passes the time between them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from itertools import islice
from random import Random
from typing import NamedTuple

from ruledeck.engine import Harness, Inspector, Outcome, Piece, Script, is_move
from ruledeck.fuzz.shrinking.choosers import action_of, likeness
from ruledeck.fuzz.shrinking.examples import Example
from ruledeck.fuzz.shrinking.histories import Place
from ruledeck.fuzz.shrinking.pastimes import Pastimes
from ruledeck.fuzz.shrinking.steps import Signature, Step, cards_in, idle, signature

_SHUFFLES_PER_MOVE = 6
_STACKED_CARDS = 6


def only_passes_time(steps: Sequence[Step]) -> bool:
    """A move with a card does more, even if it is the first on offer: the card must be dealt."""
    return all(step.is_idle for step in steps) and not steps[0].cards


class Task(NamedTuple):
    """A move, and the answers that came before the next one.

    `routes` has the places where each piece that they name had been until then, the latest first.
    A task that `is_loose` may be met by any move with its cards.
    """

    steps: tuple[Step, ...]
    routes: Mapping[Piece, tuple[Place, ...]]
    is_response: bool
    is_loose: bool = False

    @property
    def move(self) -> Step:
        return self.steps[0]

    @property
    def is_idle(self) -> bool:
        return only_passes_time(self.steps)

    def reseated(self, seats: Mapping[int, int]) -> Task:
        steps = tuple(step._replace(seat=seats[step.seat]) for step in self.steps)
        routes = {
            piece: tuple(place.reseated(seats) for place in route)
            for piece, route in self.routes.items()
        }
        return self._replace(steps=steps, routes=routes)

    def renamed(self, old: Piece, new: Piece) -> Task:
        if old not in self.routes:
            return self

        def name(part: str) -> str:
            return new.design.name if part == old.design.name else part

        def renamed(part: Signature) -> Signature:
            return tuple(map(renamed, part)) if isinstance(part, tuple) else name(part)

        steps = tuple(
            step._replace(signature=renamed(step.signature), cards=frozenset(map(name, step.cards)))
            for step in self.steps
        )
        routes = {new if piece is old else piece: route for piece, route in self.routes.items()}
        return self._replace(steps=steps, routes=routes)


class Order(Enum):
    """What a task waits for."""

    ALL = "all those before it"
    OWN = "its seat's earlier ones"
    LAST = "nothing, but the last waits for all"
    FREE = "nothing"


class Style(NamedTuple):
    order: Order = Order.ALL
    is_quick: bool = False  # time is passed in the quickest way, rather than the most idle
    stacks: bool = False  # later shuffles serve the tasks, rather than falling as they did


class TaskPlayer:
    """`habits` has the action with which a seat passes its time, for at most `patience` moves.

    `made` has the count of moves before each task, and before each other move with a card.
    `drawn` is the chance since the deal; between tasks, it falls as it did in the `example`.
    """

    def __init__(
        self,
        tasks: Sequence[Task],
        habits: Mapping[int, Signature],
        style: Style,
        example: Example,
        pastimes: Pastimes,
        random: Random,
        patience: int,
    ) -> None:
        self.made: list[int] = []
        self.drawn: list[Outcome] = []
        self._pending = list(tasks)
        self._habits = habits
        self._style = style
        self._pass_time = pastimes.choose if style.is_quick else idle
        self._random = random
        self._patience = patience
        self._waited = 0
        self._answers: list[Step] = []  # that followed the task under way
        self._old_steps = {step.signature: step for step in example.steps if step.draws}
        draws = (draw for step in example.steps for draw in step.draws)
        self._old_shuffles = tuple(draw.names for draw in draws if draw.kind == "shuffle")

    def choose(self, inspector: Inspector) -> int | None:
        if is_move(inspector.answers[0]):
            self._answers = []
        found = self._answer(inspector) or self._task(inspector)
        self._waited = 0 if found else self._waited + 1
        if self._waited > self._patience:
            return None
        index, step = found or self._fill(inspector)
        picks = tuple(draw for draw in step.draws if draw.kind != "shuffle") if step else ()
        harness = Harness(inspector.state)
        harness.script = Script(picks, self._shuffles(), lenient=True)
        harness.record_chance(self.drawn)
        return index

    def _answer(self, inspector: Inspector) -> tuple[int, Step] | None:
        for at, step in enumerate(self._answers):
            if (index := step.find(inspector)) is not None:
                del self._answers[: at + 1]
                return index, step
        return None

    def _task(self, inspector: Inspector) -> tuple[int, Step] | None:
        """The last is never used up, since it may have been made too soon."""
        for at in self._ready(inspector):
            task = self._pending[at]
            index = task.move.find(inspector)
            if index is None and task.is_loose:
                index = self._with_cards(inspector, task.move)
            if index is not None:
                if at < len(self._pending) - 1:
                    del self._pending[at]
                self.made.append(inspector.state.moves_made)
                self._answers = list(task.steps[1:])
                return index, task.move
        return None

    def _ready(self, inspector: Inspector) -> Iterator[int]:
        """The positions of the tasks that wait for no other."""
        order, seat, count = self._style.order, inspector.state.player, len(self._pending)
        among = {Order.ALL: 1, Order.FREE: count}.get(order, max(1, count - 1))
        own = (at for at in range(among) if self._pending[at].move.seat == seat)
        for at in islice(own, 1 if order is Order.OWN else None):
            task = self._pending[at]
            if task.is_loose or task.is_response == inspector.is_mid_action:
                yield at

    def _with_cards(self, inspector: Inspector, step: Step) -> int | None:
        """The most similar move that names the step's cards, or if it has none, of its action."""
        alike = [
            (likeness(signature(answer), step.signature), self._random.random(), index)
            for index, answer in enumerate(inspector.answers)
            if is_move(answer)
            and (step.cards or answer[0].name == action_of(step.signature))
            and step.cards <= cards_in(inspector, answer)
        ]
        return max(alike)[-1] if alike else None

    def _fill(self, inspector: Inspector) -> tuple[int, Step | None]:
        index = self._habitual(inspector)
        if index is None:
            index = self._pass_time(inspector)
        answer = inspector.answers[index]
        if cards_in(inspector, answer) and (is_move(answer) or not inspector.is_mid_action):
            self.made.append(inspector.state.moves_made)
        return index, self._old_steps.get(signature(answer))

    def _habitual(self, inspector: Inspector) -> int | None:
        """It spares the cards that tasks still need."""
        if habit := self._habits.get(inspector.state.player):
            spared = set(self._cards_ahead())
            for index, answer in enumerate(inspector.answers):
                is_habit = is_move(answer) and answer[0].name == habit
                if is_habit and spared.isdisjoint(cards_in(inspector, answer)):
                    return index
        return None

    def _cards_ahead(self) -> list[str]:
        pieces = dict.fromkeys(piece for task in self._pending for piece in task.routes)
        return [piece.design.name for piece in pieces]

    def _shuffles(self) -> tuple[tuple[str, ...], ...]:
        """For the next move. They go by names, since a deck may now hold other cards."""
        if self._style.stacks:
            return (tuple(self._cards_ahead()[:_STACKED_CARDS]),) * _SHUFFLES_PER_MOVE
        done = sum(draw.kind == "shuffle" for draw in self.drawn) if self._old_shuffles else 0
        return self._old_shuffles[done:]
