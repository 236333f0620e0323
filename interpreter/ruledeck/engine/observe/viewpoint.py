"""One seat, and the form in which it wants traits.

Describing a decision is looking up traits and adding them together. Training adds them as tuples,
to keep them. Play adds their weights, which is several times quicker. The same tables serve both.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

from attrs import define, evolve

from ruledeck.engine.observe import traits
from ruledeck.engine.observe.traits import Trait
from ruledeck.engine.runtime.program import Program
from ruledeck.ir.operations import Value

_MOST_REMEMBERED = 5_000


class _Addable(Protocol):
    def __add__(self, other: Any, /) -> Any: ...


Traits = tuple[Trait, ...]
Sum = TypeVar("Sum", bound=_Addable)  # of terms: `Traits`, or a number


def listed(trait: Trait) -> Traits:
    return (trait,) if trait.features or trait.interest is not None else ()


class Table(dict[Value, Sum]):
    """Works out each entry when it is first asked for, and forgets them all if there are many."""

    def __init__(self, make: Callable[[Value], Sum]) -> None:
        self._make = make

    def __missing__(self, key: Value) -> Sum:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        found = self[key] = self._make(key)
        return found


@define(eq=False)
class Viewpoint(Generic[Sum]):
    """What changes in play, and so takes time to look at, has a topic. Some may be `ignored`."""

    program: Program
    seat: int
    term: Callable[[Trait], Sum]
    ignored: Container[str] = ()
    topic: str = ""  # of the traits that it gives

    @property
    def nothing(self) -> Sum:
        return self.of("", ())

    def on(self, topic: str) -> Viewpoint[Sum] | None:
        """The same for the traits of one topic; None if that is ignored."""
        return None if topic in self.ignored else evolve(self, topic=topic)

    def of(self, subject: str, features: Iterable[str]) -> Sum:
        return self.term(traits.trait(subject, tuple(features), None, self.topic))

    def table(self, subject: str, describe: Callable[[Value], Iterable[str]]) -> Table[Sum]:
        return Table(lambda key: self.of(subject, describe(key)))

    def values(self, subject: str, name: str) -> Table[Sum]:
        """For each value that the thing of this name may have."""
        return self.table(subject, partial(traits.of_value, name, seat=self.seat))
