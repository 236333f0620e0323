"""The positions that have been visited, and the exact figures that follow from how they link."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from attrs import Factory, define

NOBODY = -1  # in place of the seat to move, where chance decides or play has stopped


class Edge(NamedTuple):
    """`seen` has a number for what each seat sees on the way; it is empty if they see nothing."""

    target: int
    probability: Fraction
    seen: tuple[int, ...]


@define
class Graph:
    """Position 0 is where it begins. Players are taken to move uniformly at random."""

    edges: list[list[Edge]] = Factory(list)
    movers: list[int] = Factory(list)

    def add(self, mover: int) -> int:
        self.edges.append([])
        self.movers.append(mover)
        return len(self.edges) - 1

    def components(self) -> list[list[int]]:
        """The strongly connected components, each before those that it leads to (Tarjan)."""
        order: dict[int, int] = {0: 0}
        lowest = {0: 0}  # only of the positions that are still on the stack
        stack, found = [0], []
        calls: list[tuple[int, Iterator[Edge]]] = [(0, iter(self.edges[0]))]
        while calls:
            here, edges = calls[-1]
            for edge in edges:
                there = edge.target
                if there not in order:
                    order[there] = lowest[there] = len(order)
                    stack.append(there)
                    calls.append((there, iter(self.edges[there])))
                    break
                if there in lowest:
                    lowest[here] = min(lowest[here], order[there])
            else:
                calls.pop()
                if calls:
                    lowest[calls[-1][0]] = min(lowest[calls[-1][0]], lowest[here])
                if lowest[here] == order[here]:
                    found.append(_popped(stack, here, lowest))
        return found[::-1]

    def is_loop(self, component: list[int]) -> bool:
        first = component[0]
        return len(component) > 1 or any(edge.target == first for edge in self.edges[first])

    def stopping_chances(self, components: list[list[int]]) -> dict[int, Fraction]:
        """The chance of ending at each position that has no way on. The rest is endless play."""
        arriving: dict[int, Fraction] = defaultdict(Fraction, {0: Fraction(1)})
        for component in components:
            if self.is_loop(component):
                self._flow_through(component, arriving)
            elif self.edges[component[0]]:
                mass = arriving.pop(component[0], Fraction())
                for edge in self.edges[component[0]]:
                    arriving[edge.target] += mass * edge.probability
        return arriving

    def _flow_through(self, loop: list[int], arriving: dict[int, Fraction]) -> None:
        """Takes the positions out one at a time, joining what led to each to where it led."""
        rows: dict[int, dict[int, Fraction]] = {here: defaultdict(Fraction) for here in loop}
        sources: dict[int, set[int]] = defaultdict(set)
        for here in loop:
            for edge in self.edges[here]:
                rows[here][edge.target] += edge.probability
                sources[edge.target].add(here)
        for here in loop:
            row = rows.pop(here)
            leaving = 1 - row.pop(here, Fraction())
            onward = {there: share / leaving for there, share in row.items() if leaving}
            mass = arriving.pop(here, Fraction())
            for there, share in onward.items():
                arriving[there] += mass * share
            for source in sources[here] & rows.keys():
                entering = rows[source].pop(here)
                for there, share in onward.items():
                    rows[source][there] += entering * share
                    sources[there].add(source)

    def information_states(self, seat: int, most: int) -> int | None:
        """How many the seat has at its own decisions; None if there are too many to count."""
        numbers: dict[tuple[int, int], int] = {}  # by the one before, and what was seen since
        pending = [(0, -1)]
        met = set(pending)
        while pending:
            here, state = pending.pop()
            for edge in self.edges[here]:
                seen = edge.seen[seat] if edge.seen else 0
                later = numbers.setdefault((state, seen), len(numbers)) if seen else state
                if (edge.target, later) not in met:
                    met.add((edge.target, later))
                    pending.append((edge.target, later))
            if len(met) > most:
                return None
        return len({state for here, state in met if self.movers[here] == seat})


def _popped(stack: list[int], root: int, lowest: dict[int, int]) -> list[int]:
    component: list[int] = []
    while not component or component[-1] != root:
        component.append(stack.pop())
        del lowest[component[-1]]
    return component
