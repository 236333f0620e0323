"""A game's pieces and variables as one comparable value, in which no piece has an identity.

A piece is known by its design and its place. So two copies that trade places change nothing, and
nor does a piece that is destroyed and made again.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, lru_cache
from itertools import chain, compress, count
from operator import itemgetter, lt, ne

from ruledeck.engine.runtime import places
from ruledeck.engine.runtime.chance import Draw
from ruledeck.engine.runtime.frames import BOOKKEEPING, CLOCK, CODE, RESULT, RESUME, SITE
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.menu import Menu
from ruledeck.engine.runtime.merging import pieces_in
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import KNOWN, PIECES, Design, Heap, Piece, Zone
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.ir.operations import Items, Map, Value
from ruledeck.source import Span

_OUTLINED_ZONES = 200
_VARIABLES_CACHED = 256
_SCALARS = frozenset({int, bool, str, type(None)})  # which are canonical as they are

SlotsReader = Callable[[Heap], Items]


class _Canonical:
    """`key` is equal for equal tables. `of` gives any other value in the same terms."""

    def __init__(self, program: Program, heap: Heap) -> None:
        self._heap = heap
        self._program = program
        self._contents = [heap[zone.at] for zone in places.all_zones(program, heap)]
        self._numbers = dict(zip(chain.from_iterable(self._contents), count()))

    @cached_property
    def key(self) -> tuple[Hashable, ...]:
        return (
            tuple(map(len, self._contents)),
            *[self._variables(holder) for holder in places.top_holders(self._program)],
            *[
                (self.of(piece.design), self._variables(places.Holder.of(piece)))
                for piece in self._numbers
            ],
        )

    def variables(self) -> list[tuple[model.Var, Value]]:
        """Every variable of every holder, with its value."""
        holders = [*places.top_holders(self._program), *map(places.Holder.of, self._numbers)]
        return [(var, self.of(self._heap[at])) for each in holders for var, at in each.variables]

    def arrangement(self) -> Hashable:
        """The key without the variables."""
        return tuple(map(len, self._contents)), *[self.of(piece.design) for piece in self._numbers]

    def _variables(self, holder: places.Holder) -> Hashable:
        _, shape, at, _ = holder
        if not shape.vars:
            return ()
        heap, offsets = self._heap, shape.offsets
        values = [heap[at + offsets[var]] for var in shape.vars]
        return tuple([value if type(value) in _SCALARS else self.of(value) for value in values])

    def of(self, value: Value) -> Value:
        sort = type(value)
        if sort is Design:
            return value if value.card else (value.shape, value.name, self.of(value.printed))
        if sort is Piece:
            return Piece, self._numbers.get(value, value.design.name)
        if sort is Zone:
            return value.declared, value.key, self.of(value.holder)
        if sort is Map:
            return Map, self.of(tuple(value.items()))
        return tuple([self.of(item) for item in value]) if isinstance(value, tuple) else value


def locals_key(machine: Machine) -> Hashable:
    """Equal where the same rules are paused at the same places with the same locals."""
    canonical = _Canonical(machine.program, machine.heap)
    return tuple(
        (frame[CODE], frame[RESUME], canonical.of(tuple(frame[:-BOOKKEEPING])))
        for frame in machine.frames
    )


def exact_key(machine: Machine) -> list[Hashable]:
    """In parts: all that decides how play goes on, and who knows each piece."""
    program, heap = machine.program, machine.heap
    canonical = _Canonical(program, heap)
    in_place = (piece for zone in places.all_zones(program, heap) for piece in heap[zone.at])
    hooks = tuple([heap[table.slot] for table in program.layout.hook_tables.values()])
    listed = tuple([heap[slot] for slot in program.layout.kind_indexes.values()])
    frames = () if machine.over else machine.frames
    return [
        *canonical.key,
        tuple([heap[piece.at + KNOWN] for piece in in_place]),
        canonical.of(hooks),
        canonical.of(listed),
        *[(canonical.of((*f[:CLOCK], *f[RESULT:SITE])), bool(f[CLOCK]), f[RESUME]) for f in frames],
        (machine.player if machine.question else None, machine.result),
    ]


def interchangeable(machine: Machine, draw: Draw) -> list[Hashable]:
    """A key for each option of a draw, equal for those that nothing could tell apart."""
    program, heap = machine.program, machine.heap
    if draw.kind != "shuffle":  # where a picked piece lay may matter afterwards
        return list(draw.options)
    variables = (heap[at] for holder in places.holders(program, heap) for _, at in holder.variables)
    printed = (piece.printed for piece in heap[PIECES])
    named = pieces_in(
        [*variables, *printed, *(v for f in machine.frames for v in f[:-BOOKKEEPING])]
    )

    def key(option: Piece) -> Hashable:
        if option in named or option.zones:
            return option
        own = tuple([heap[at] for _, at in places.Holder.of(option).variables])
        return option.design, own

    return list(map(key, draw.options))


def agree(one: Machine, other: Machine) -> bool:
    """Whether both have the same table, result and question, with its answers in the same order."""
    if (one.question, one.player, one.result) != (other.question, other.player, other.result):
        return False
    if one.heap[PIECES:] == other.heap[PIECES:] and list(one.answers) == list(other.answers):
        return True  # the quick way, unless pieces were made
    tables = [(_Canonical(each.program, each.heap), tuple(each.answers)) for each in (one, other)]
    first, second = ((table.key, table.of(answers)) for table, answers in tables)
    return first == second


def slots_reader(addresses: Sequence[int]) -> SlotsReader:
    if len(addresses) > 1:
        return itemgetter(*addresses)
    if addresses:
        (address,) = addresses
        return lambda heap: (heap[address],)
    return lambda _: ()


def _can_grow(var: model.Var) -> bool:
    return isinstance(var.type, t.ListType | t.MapType) or t.present(var.type) is t.INT


def _has_grown(old: Value, new: Value) -> bool:
    """For unequal canonical values: a greater number, a longer list, or a map of such."""
    if type(old) is int and type(new) is int:
        return new > old
    if type(old) is not tuple or type(new) is not tuple:
        return False
    if old[:1] == new[:1] == (Map,):
        entries = dict(new[1])
        return all(v == entries.get(key) or _has_grown(v, entries.get(key)) for key, v in old[1])
    return new[: len(old)] == old


class _Readers:
    """Quick readers of parts of the game's and the players' own places."""

    def __init__(self, program: Program) -> None:
        variables = [each for holder in places.top_holders(program) for each in holder.variables]
        zones = places.top_zones(program)[:_OUTLINED_ZONES]
        plain = [(var, at) for var, at in variables if not t.may_hold_pieces(var.type)]
        self.variables = {at: var for var, at in variables}
        self.plain = slots_reader([at for var, at in plain if not _can_grow(var)])
        self.growing = slots_reader([at for var, at in variables if _can_grow(var)])
        self.counters = slots_reader([at for var, at in plain if var.type is t.INT])
        self.numbers = slots_reader([at for var, at in variables if t.present(var.type) is t.INT])
        self.zones = slots_reader([zone.at for zone in zones])
        # For each seat, the address of its first zone, or else of any.
        any_zone = zones[0].at if zones else PIECES
        self.own_zones = [
            next((zone.at for zone in zones if zone.holder is player), any_zone)
            for player in program.players
        ]


readers = lru_cache(maxsize=8)(_Readers)


@lru_cache(maxsize=8)
def _marks_reader(pieces: tuple[Piece, ...]) -> SlotsReader:
    """Reads those of the pieces' variables that can neither grow nor hold a piece."""
    variables = (each for piece in pieces for each in places.Holder.of(piece).variables)
    return slots_reader([at for var, at in variables if _is_mark(var)])


@lru_cache(maxsize=_VARIABLES_CACHED)
def _is_mark(var: model.Var) -> bool:
    return not (_can_grow(var) or t.may_hold_pieces(var.type))


def _have_same_items(one: Sequence[Value], other: Sequence[Value]) -> bool:
    return all(item in other for item in one) and all(item in one for item in other)


class Snapshot:
    """A paused game as it was at one moment. It is cheaper than a clone, and cannot be played."""

    __slots__ = (
        "_frames",
        "_heap",
        "_key",
        "_program",
        "_table",
        "answers",
        "phase_changes",
        "question",
        "seat",
    )

    def __init__(self, machine: Machine) -> None:
        self._program = machine.program
        self._heap = machine.heap.copy()
        self._frames = machine.frames.copy()  # only what never changes in a frame is read
        self._key: Hashable = None
        self._table: _Canonical | None = None
        self.question = machine.question.node if machine.question else None
        self.seat = machine.player
        self.answers = machine.answers
        self.phase_changes = machine.phase_changes

    def _canonical(self) -> _Canonical:
        self._table = self._table or _Canonical(self._program, self._heap)
        return self._table

    @property
    def key(self) -> Hashable:
        """Equal for equal tables with the same question. It leaves out the rules' locals."""
        if self._key is None:
            canonical = self._canonical()
            answers = frozenset(map(canonical.of, self.answers))
            self._key = self.question, self.seat, canonical.key, answers
        return self._key

    def heading(self) -> Hashable:
        """Equal where `outline` is, and cheaper still: the question, and the size of one zone."""
        seat = self.seat
        return self.question, seat, len(self._heap[readers(self._program).own_zones[seat]])

    def outline(self) -> Hashable:
        """Equal where `key` is, and far cheaper: variables that cannot grow, and zones' sizes."""
        read, heap = readers(self._program), self._heap
        return self.question, self.seat, read.plain(heap), *map(len, read.zones(heap))

    def may_follow(self, earlier: Snapshot) -> bool:
        """A cheap test that it is the same as the earlier one, or has only grown since."""
        read = readers(self._program)
        if read.growing(self._heap) == read.growing(earlier._heap):
            return len(self.answers) == len(earlier.answers)
        try:
            return not any(map(lt, read.counters(self._heap), read.counters(earlier._heap)))
        except TypeError:  # one is not set yet
            return False

    def growth_since(self, earlier: Snapshot) -> set[model.Var] | None:
        """The variables that have grown, or None if anything else differs but the answers."""
        if (self.question, self.seat) != (earlier.question, earlier.seat):
            return None
        changes = self._changes_since(earlier)
        if changes is None:
            return None
        grown = set()
        for var, old, new in changes:
            if old != new:
                if not (_can_grow(var) and _has_grown(old, new)):
                    return None
                grown.add(var)
        return grown

    def _changes_since(self, earlier: Snapshot) -> list[tuple[model.Var, Value, Value]] | None:
        """Old and new values of all variables that may differ, or None if the pieces do."""
        old, new, variables = earlier._heap, self._heap, readers(self._program).variables
        changed = [*compress(count(PIECES), map(ne, old[PIECES:], new[PIECES:]))]
        if not changed:
            return []
        if all(at in variables for at in changed):  # so the pieces have the same numbers in both
            of = self._canonical().of
            return [(variables[at], of(old[at]), of(new[at])) for at in changed]
        if not self._has_same_marks(earlier):
            return None
        before, now = earlier._canonical(), self._canonical()
        if before.arrangement() != now.arrangement():
            return None
        pairs = zip(before.variables(), now.variables(), strict=True)
        return [(var, was, value) for (var, was), (_, value) in pairs]

    def _has_same_marks(self, other: Snapshot) -> bool:
        """Whichever pieces bear them. It is far cheaper than comparing keys."""
        mine, theirs = (_marks_reader(heap[PIECES])(heap) for heap in (self._heap, other._heap))
        return mine == theirs or Counter(mine) == Counter(theirs)

    def has_same_key(self, other: Snapshot) -> bool:
        if self._heap[PIECES:] != other._heap[PIECES:]:
            return self.key == other.key
        mine, theirs = self.answers, other.answers
        is_asked_alike = (self.question, self.seat) == (other.question, other.seat)
        return is_asked_alike and (mine == theirs or _have_same_items(mine, theirs))

    def has_same_cards(self, other: Snapshot) -> bool:
        """Whether the game's and the players' zones hold pieces of the same names in both."""
        read = readers(self._program).zones
        return all(
            mine is theirs or [p.design.name for p in mine] == [p.design.name for p in theirs]
            for mine, theirs in zip(read(self._heap), read(other._heap), strict=True)
        )

    @property
    def call_sites(self) -> list[Span | None]:
        """Where each rule under way was called, outermost first."""
        return [frame[SITE] for frame in self._frames]

    def answer_text(self, index: int) -> str:
        return Menu(self._program, self._heap, self.seat, self.question, self.answers).text(index)
