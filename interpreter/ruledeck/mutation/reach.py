"""Works out which trials a mutant could make a difference to, from one watched run of each.

A trial runs the same under a mutant until the changed code gives another value. So the watched
run notes the values of the expressions that matter, and a trial in which none would differ is
never run again. Where in doubt, the answer is that it could differ.
"""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from attrs import frozen

from ruledeck.engine import Design, Piece, StatementListener
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis import usage
from ruledeck.ir.operations import Value
from ruledeck.source import Span

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_MOST_VALUES = 100  # noted for one expression


class Place(NamedTuple):
    """A span, as it is in every process."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int

    @classmethod
    def of(cls, span: Span) -> Place:
        return cls(span.source.name, span.line, span.column, span.end_line, span.end_column)


# What each place that ran gave. A truth is 0 or 1, an empty list 0, and None could be anything.
Values = set[int | Fraction | None]
Seen = dict[Place, Values]


@frozen
class Runs:
    """The mutant matters only if this runs."""

    span: Span

    @property
    def spans(self) -> tuple[Span, ...]:
        return (self.span,)

    def is_met(self, _values: list[Values]) -> bool:
        return True


@frozen
class Reads(Runs):
    """It matters only if the value in this cell of a card table is read from its card."""


@frozen
class Gives:
    """It matters only if this is ever true, or ever false. A term is true if it adds anything."""

    span: Span
    truth: bool

    @property
    def spans(self) -> tuple[Span, ...]:
        return (self.span,)

    def is_met(self, values: list[Values]) -> bool:
        return any(value is None or bool(value) == self.truth for value in values[0])


@frozen
class Compares:
    """It matters only if `left old right` is ever not the same as `left new right + step`."""

    left: Span
    right: Span
    old: str
    new: str
    step: int

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.left, self.right

    def is_met(self, values: list[Values]) -> bool:
        old, new = COMPARISONS[self.old], COMPARISONS[self.new]
        return any(
            left is None or right is None or old(left, right) != new(left, right + self.step)
            for left in values[0]
            for right in values[1]
        )


Need = Runs | Gives | Compares


@frozen
class Watch:
    """A need, and the places that show whether it is met. With none, it always is."""

    need: Need | None
    places: tuple[Place, ...]

    def has_run(self, seen: Seen) -> bool:
        return all(place in seen for place in self.places)

    def could_differ(self, seen: Seen) -> bool:
        if not self.has_run(seen):
            return False
        return self.need is None or self.need.is_met([seen[place] for place in self.places])


class Watches:
    """The checker folds some code away, and then the code around it is watched instead."""

    def __init__(self, rules: model.Rules) -> None:
        self._compiled = {
            Place.of(node.span)
            for rule in usage.in_play(rules)
            for node in usage.own_nodes(rule)
            if isinstance(node, ir.Expr | ir.Statement)
        }

    def watch(self, need: Need, within: Iterable[Span]) -> Watch:
        if isinstance(need, Reads):
            return Watch(need, (_read_at(need.span),))
        places = tuple(map(Place.of, need.spans))
        if self._compiled.issuperset(places):
            return Watch(need, places)
        *around, _declaration = map(Place.of, within)
        return Watch(None, tuple(place for place in around if place in self._compiled)[:1])


class Watcher(StatementListener):
    """Fills `seen` for these places, and counts the statements that run."""

    def __init__(self, rules: model.Rules, places: Collection[Place]) -> None:
        self._places = places
        self._fields = _fields_read(rules)
        self.seen: Seen = {}
        self.statements = 0

    def listener(self, node: ir.Statement) -> Callable[[], object]:
        place = Place.of(node.span)
        is_watched = place in self._places

        def listen() -> None:
            self.statements += 1
            if is_watched:
                self.seen.setdefault(place, set()).add(None)

        return listen

    def value_listener(self, expr: ir.Expr) -> Callable[[Value], object] | None:
        place = Place.of(expr.span)
        is_watched, fields = place in self._places, self._fields.get(place, ())

        def listen(value: Value) -> None:
            if is_watched:
                self._note(place, value)
            for field in fields:
                self._note_cell(value, field)

        return listen if is_watched or fields else None

    def _note(self, place: Place, value: Value) -> None:
        values = self.seen.setdefault(place, set())
        if len(values) < _MOST_VALUES and isinstance(value, int | Fraction):
            values.add(value)
        else:
            values.add(0 if value == () else None)

    def _note_cell(self, subject: Value, field: str) -> None:
        design = subject.design if isinstance(subject, Piece) else subject
        if isinstance(design, Design) and design.card and field in design.card.cells:
            self._note(_read_at(design.card.cells[field].span), None)


def _read_at(cell: Span) -> Place:
    """Stands for the cell being read. Its own place is seen by all, since set-up evaluates it."""
    return Place.of(cell)._replace(end_line=0, end_column=0)


@lru_cache(maxsize=1)
def _fields_read(rules: model.Rules) -> dict[Place, set[str]]:
    """For each `subject` of a `subject.field`, the fields."""
    found = defaultdict(set)
    for rule in usage.in_play(rules) | usage.only_in_tests(rules) | set(rules.tests):
        for node in usage.own_nodes(rule):
            if isinstance(node, ir.FieldOf):
                found[Place.of(node.target.span)].add(node.field.name)
    return dict(found)
