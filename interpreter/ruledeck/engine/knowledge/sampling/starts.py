"""Where a replay begins, and the guess that it is played with."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from random import Random
from typing import NamedTuple

from attrs import Factory, define

from ruledeck.engine.knowledge.sampling import swaps
from ruledeck.engine.runtime.machine import Machine, Mixes, Past
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import Piece

DEAL = -1  # the step at which a checkpoint's unseen pieces and variables are dealt


class Site(NamedTuple):
    """A place in a replay where a secret is guessed: the `number`th of its sort in its `step`."""

    step: int
    number: Hashable


@define
class Guess:
    """A value for every secret. Whatever is missing is drawn when a replay comes to it.

    It is all by position and not by piece, so changing an early shuffle leaves the rest meaningful.
    """

    fractions: dict[Site, float] = Factory(dict)  # how far along its options a choice falls
    ranks: dict[Site, list[float]] = Factory(dict)  # a shuffle sorts its pieces by these

    def copy(self) -> Guess:
        return Guess(dict(self.fractions), dict(self.ranks))

    def index(self, site: Site, count: int, random: Random) -> int:
        if site not in self.fractions:
            self.fractions[site] = random.random()
        return int(self.fractions[site] * count)

    def order(self, site: Site, count: int, random: Random) -> list[int]:
        ranks = self.ranks.get(site, [])
        if len(ranks) < count:
            ranks = self.ranks[site] = ranks + [random.random() for _ in range(count - len(ranks))]
        return sorted(range(count), key=ranks.__getitem__)


class Shuffle(NamedTuple):
    """`pieces` are in their order before it. `time` counts the events before it."""

    site: Site
    pieces: Sequence[Piece]
    time: int


class Dealt(NamedTuple):
    machine: Machine
    mixes: Mixes
    shuffles: tuple[Shuffle, ...]
    choices: tuple[Site, ...]


class Start:
    """The declared table, or with a `base` a true position of which only what is known is kept."""

    def __init__(self, program: Program, seat: int, base: Machine | None, mixes: Mixes) -> None:
        self.program = program
        self.seat = seat
        self._base = base
        self._mixes = mixes
        self._groups = swaps.groups(base, seat, mixes) if base else []
        self._kinds = swaps.kinds_wanted(base, self._groups) if base else {}

    def deal(self, guess: Guess, random: Random) -> Dealt | None:
        """None if this guess puts a piece where its kind cannot be."""
        if self._base is None:
            return Dealt(Machine(self.program, 0), (), (), ())
        occupants: dict[Piece, Piece] = {}  # by the piece that is really in that position
        shuffles = []
        for number, group in enumerate(self._groups):
            # Sorting them forgets which is really where.
            fresh = [piece for piece in group if piece not in occupants]
            occupants.update(zip(fresh, sorted(fresh, key=swaps.by_name), strict=True))
            site, pieces = Site(DEAL, number), [occupants[piece] for piece in group]
            order = guess.order(site, len(group), random)
            occupants.update(zip(group, (pieces[index] for index in order), strict=True))
            shuffles.append(Shuffle(site, pieces, 0))
        if not swaps.fit_kinds(occupants, self._groups, self._kinds):
            return None
        machine = swaps.without_past(self._base)
        machine.checks_invariants = False
        swaps.rewrite(machine, occupants)
        swaps.reset_unseen_marks(machine, list(occupants))
        choices: list[Site] = []
        for var, address, domain in swaps.unseen_variables(machine, self.seat):
            choices.append(site := Site(DEAL, (var.name, len(choices))))
            machine.heap[address] = domain[guess.index(site, len(domain), random)]
        mixes = tuple(frozenset([occupants.get(p, p) for p in mix]) for mix in self._mixes)
        machine.past = Past(machine.clone(), {self.seat: mixes})
        return Dealt(machine, mixes, tuple(shuffles), tuple(choices))
