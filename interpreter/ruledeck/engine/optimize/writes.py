"""What each op can change, and how often that happened in the first moves played."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import cached_property

from ruledeck import limits
from ruledeck.engine.runtime import flow
from ruledeck.engine.runtime.evaluation import Lazy
from ruledeck.engine.runtime.frames import Op
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import PIECES, STEPS, Heap
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t

# Play is first walked and counted, for so many moves or steps that compiling could have repaid.
FIRST_MOVES = 1500
_FIRST_STEPS = 400_000
# Or for less of each, if it has both: enough moves to go by, and the steps to repay the imports.
_FEWEST_MOVES = 250
_FEWEST_STEPS = 10_000
_SPARE_PIECES = 24
_SHARE_IF_TRACED = 0.1  # the fuzzer makes a program for each set-up, and plays them all at length

WHEREABOUTS = "whereabouts"  # where pieces are and who knows them, in any zone
ANYTHING = "anything"
_ONLY_OF_THE_MACHINE = ("say", "roll", "random", "show_move", "start_clock")

Part = model.Place | str  # of a game's state
ZoneNamer = Callable[[ir.Expr], model.Zone | None]


def named_zone(node: ir.Expr) -> model.Zone | None:
    """The declaration of the zone that an expression gives, if it names one."""
    match node:
        case ir.ZoneOf(zone=zone) | ir.Primitive(name="entry", arguments=(ir.ZoneOf(zone=zone), _)):
            return zone
    return None


def written_by(
    program: Program, step: flow.Description | None, named: ZoneNamer = named_zone
) -> frozenset[Part]:
    match step:
        case None | flow.Traced():
            return frozenset([ANYTHING])
        case flow.Change(node=ir.SetVar(var=var)):
            return frozenset([var])
        case flow.Change(node=ir.Move() as node):
            sources, destinations = ends_of(program, node, named)
            return frozenset([WHEREABOUTS, *sources, *destinations])
        case flow.Change(node=ir.Effect(name="shuffle" | "slide", arguments=(zone, *_))):
            return frozenset([WHEREABOUTS, *_zones(program, named(zone), t.VOID)])
        case flow.Change(node=ir.Effect(name="reveal" | "conceal")):
            return frozenset([WHEREABOUTS])
        case flow.Change(node=ir.Effect(name=name)) if name not in _ONLY_OF_THE_MACHINE:
            return frozenset([ANYTHING])
    return frozenset()


def ends_of(
    program: Program, node: ir.Move, named: ZoneNamer = named_zone
) -> tuple[list[model.Zone], list[model.Zone]]:
    """The zones that its pieces could leave, and those that they could enter."""
    source, held = _source(node.what), node.what.type
    return _zones(program, named(source) if source else None, held), _zones(
        program, named(node.zone), held
    )


def _source(pieces: ir.Expr) -> ir.Expr | None:
    """The zone that a piece or a list of them is taken straight from."""
    match pieces:
        case ir.Primitive(name="contents", arguments=(zone,)):
            return zone
        case ir.Primitive(name=".top" | ".bottom" | "top", arguments=(items, *_)):
            return _source(items)
    return None


def _zones(program: Program, zone: model.Zone | None, held: t.Type) -> list[model.Zone]:
    """The declarations that a zone could have: this one, or any that can hold such pieces."""
    if zone:
        return [zone]
    kind = t.present(held.item if isinstance(held, t.ListType) else held)
    zones = [place for place in program.rules.places if isinstance(place, model.Zone)]
    if not isinstance(kind, t.Kind):
        return zones
    return [z for z in zones if not z.kind or z.kind in kind.lineage() or kind in z.kind.lineage()]


def _likely_written(program: Program, step: flow.Description | None) -> frozenset[Part]:
    """A lone piece leaves only one zone, which is left no more often than it is entered."""
    match step:
        case flow.Change(node=ir.Move() as node) if not isinstance(node.what.type, t.ListType):
            sources, destinations = ends_of(program, node)
            if len(sources) > 1:
                return frozenset([WHEREABOUTS, *destinations])
    return written_by(program, step)


class Profile:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._moves: list[tuple[set[Op], int]] = []  # the ops that each has run, and its steps
        self._steps = 0
        self._most_pieces = 0
        self._rates: dict[frozenset[Part], float] = {}

    @property
    def is_complete(self) -> bool:
        share = _SHARE_IF_TRACED if self._program.tracer else 1
        moves, steps = len(self._moves), self._steps
        has_both = moves >= _FEWEST_MOVES and steps >= _FEWEST_STEPS
        return has_both or moves >= FIRST_MOVES * share or steps >= _FIRST_STEPS * share

    def add_move(self, ops: set[Op], heap: Heap) -> None:
        steps = limits.STEPS - heap[STEPS]
        self._moves.append((ops, steps))
        self._steps += steps
        self._most_pieces = max(self._most_pieces, len(heap[PIECES]))

    @property
    def likely_pieces(self) -> int:
        """As many as a game is likely ever to have."""
        first = len(self._program.first_heap[PIECES])
        return first + 2 * max(self._most_pieces - first, 0) + _SPARE_PIECES

    def rate(self, parts: frozenset[Part]) -> float:
        """The share of the work that is in moves that may write any of these."""
        if parts not in self._rates:
            steps = sum(n for written, n in self._work.items() if not written.isdisjoint(parts))
            self._rates[parts] = steps / max(self._steps, 1)
        return self._rates[parts]

    @cached_property
    def _work(self) -> Counter[frozenset[Part]]:
        """For each set of parts that some moves have written, their steps."""
        program, work = self._program, Counter[frozenset[Part]]()
        by_op = Lazy[Op, frozenset[Part]](lambda op: _likely_written(program, program.flow.get(op)))
        for ops, steps in self._moves:
            work[frozenset[Part]().union(*map(by_op.__getitem__, ops))] += steps
        return work
