"""Tells a failing game as a schedule: a list of tasks, and how the seats pass the time between."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from ruledeck.engine import Inspector, Piece
from ruledeck.fuzz.shrinking.dealing import Sample
from ruledeck.fuzz.shrinking.examples import Example
from ruledeck.fuzz.shrinking.histories import History, Place
from ruledeck.fuzz.shrinking.steps import Signature, Step
from ruledeck.fuzz.shrinking.tasks import Style, Task, only_passes_time


class Schedule:
    """The moves at `task_starts` are the tasks, but for idle ones at the end.

    `habits` has the action with which a seat passes its time. The example must have a move.
    """

    def __init__(
        self,
        example: Example,
        task_starts: Collection[int],
        habits: Mapping[int, Signature],
        style: Style,
    ) -> None:
        self.example = example
        self.habits = habits
        self.style = style
        self._history = History(example)
        actions = self._history.actions_and_responses()
        made = [each for each in actions if each.start in task_starts] or actions[-1:]
        while len(made) > 1 and only_passes_time(made[-1].steps):
            made.pop()
        self.move_starts = [each.start for each in actions]
        self.task_starts = [each.start for each in made]
        self.tasks = [self.task(each.start, each.steps, each.named) for each in made]
        waits = zip(
            [0, *(each.end for each in made)], [*self.task_starts, len(example.steps)], strict=True
        )
        self.longest_wait = max(until - since for since, until in waits)

    def task(self, start: int, steps: tuple[Step, ...], pieces: Iterable[Piece]) -> Task:
        """One that names these pieces after so many moves."""
        routes = {
            piece: tuple(stay.place for stay in reversed(self._history.route_until(piece, start)))
            for piece in pieces
        }
        return Task(steps, routes, Inspector(self.example.states[start]).is_mid_action)

    @cached_property
    def sample(self) -> Sample:
        return Sample(self.example.opening, self.example.states, self.example.indexes)

    def left_in(self, place: Place) -> list[Piece]:
        """The pieces that lie there at the end."""
        return [piece for piece, route in self._history.routes.items() if route[-1].place == place]

    def spare_cards(self, like: Piece) -> list[Piece]:
        """One of each name that no task uses, from the same shuffle."""
        shuffles = (draw.addresses for draw in self.example.opening if like.at in draw.addresses)
        used = {piece.at for task in self.tasks for piece in task.routes}
        spare = set(next(shuffles, ())) - used
        by_name = {piece.design.name: piece for piece in self._history.routes if piece.at in spare}
        return list(by_name.values())
