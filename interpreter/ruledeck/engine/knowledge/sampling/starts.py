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


def _canonical(
    base: Machine, seat: int, mixes: Mixes
) -> tuple[list[list[Piece]], dict[Piece, Piece]]:
    """Each mix as positions, and what is in each position before any, in a way that tells nothing.

    A position is named by the piece that is really in it. Where the pieces of a mix lie now depends
    on how the later mixes fell, so those are undone, newest first, by sorting.
    """
    order = swaps.movable(base, seat)
    groups = [set(group) for group in swaps.groups(order, mixes)]
    belongs = {piece: [piece in group for group in groups] for piece in order}
    holds = {piece: piece for piece in order if any(belongs[piece])}
    positions: list[list[Piece]] = []
    for number in reversed(range(len(groups))):
        here = [position for position, piece in holds.items() if piece in groups[number]]
        pieces = sorted((holds[at] for at in here), key=lambda piece: belongs[piece][:number])
        holds.update(zip(here, pieces, strict=True))
        positions.insert(0, here)
    firsts: dict[Piece, Piece] = {}
    for here in positions:
        fresh = [position for position in here if position not in firsts]
        firsts.update(
            zip(fresh, sorted((holds[at] for at in fresh), key=swaps.by_name), strict=True)
        )
    return positions, firsts


class Start:
    """The declared table, or with a `base` a true position of which only what is known is kept."""

    def __init__(self, program: Program, seat: int, base: Machine | None, mixes: Mixes) -> None:
        self.program = program
        self.seat = seat
        self._base = base
        self._groups, self._firsts = _canonical(base, seat, mixes) if base else ([], {})
        self._kinds = swaps.kinds_wanted(base, self._groups) if base else {}

    def deal(self, guess: Guess, random: Random) -> Dealt | None:
        """None if this guess puts a piece where its kind cannot be."""
        if self._base is None:
            return Dealt(self.program.new_machine(0), (), (), ())
        occupants = dict(self._firsts)
        shuffles = []
        for number, group in enumerate(self._groups):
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
        mixes = tuple(frozenset(shuffle.pieces) for shuffle in shuffles)
        machine.past = Past(machine.clone(), {self.seat: mixes})
        return Dealt(machine, mixes, tuple(shuffles), tuple(choices))
