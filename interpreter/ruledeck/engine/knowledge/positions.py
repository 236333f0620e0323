"""A game's pieces and variables as one comparable value, in which no piece has an identity.

A piece is known by its design and its place. So two copies that trade places change nothing, and
nor does a piece that is destroyed and made again.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from operator import itemgetter, lt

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
_SCALARS = frozenset({int, bool, str, type(None)})  # which are canonical as they are

SlotsReader = Callable[[Heap], Items]


class _Canonical:
    """`key` is equal for equal tables. `of` gives any other value in the same terms."""

    def __init__(self, program: Program, heap: Heap) -> None:
        self._heap = heap
        contents = [heap[zone.at] for zone in places.all_zones(program, heap)]
        pieces = [piece for held in contents for piece in held]
        self._numbers = {piece: number for number, piece in enumerate(pieces)}
        self._program = program
        self.key = (
            tuple(map(len, contents)),
            *[self._variables(holder) for holder in places.top_holders(program)],
            *[
                (self.of(piece.design), self._variables(places.Holder.of(piece)))
                for piece in pieces
            ],
        )

    def variables(self) -> list[tuple[model.Var, Value]]:
        """Every variable of every holder, with its value."""
        holders = [*places.top_holders(self._program), *map(places.Holder.of, self._numbers)]
        return [(var, self.of(self._heap[at])) for each in holders for var, at in each.variables]

    def arrangement(self) -> Hashable:
        """The key without the variables."""
        return self.key[0], *[self.of(piece.design) for piece in self._numbers]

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


def _slots_reader(addresses: Sequence[int]) -> SlotsReader:
    if len(addresses) > 1:
        return itemgetter(*addresses)
    return lambda heap: tuple([heap[address] for address in addresses])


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
        self.plain = _slots_reader([at for var, at in plain if not _can_grow(var)])
        self.growing = _slots_reader([at for var, at in variables if _can_grow(var)])
        self.counters = _slots_reader([at for var, at in plain if var.type is t.INT])
        self.numbers = _slots_reader([at for var, at in variables if t.present(var.type) is t.INT])
        self.zones = _slots_reader([zone.at for zone in zones])


readers = lru_cache(maxsize=8)(_Readers)


class Snapshot:
    """A paused game as it was at one moment. It is cheaper than a clone, and cannot be played."""

    __slots__ = ("_frames", "_heap", "_key", "_program", "_table", "answers", "question", "seat")

    def __init__(self, machine: Machine) -> None:
        self._program = machine.program
        self._heap = machine.heap[:]
        self._frames = machine.frames[:]  # not copies: only what never changes in them is read
        self._key: Hashable = None
        self._table: _Canonical | None = None
        self.question = machine.question.node if machine.question else None
        self.seat = machine.player
        self.answers = machine.answers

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

    @property
    def outline(self) -> Hashable:
        """Equal where `key` is, and far cheaper: variables that cannot grow, and zones' sizes."""
        read = readers(self._program)
        sizes = map(len, read.zones(self._heap))
        return self.question, self.seat, read.plain(self._heap), *sizes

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
        before, now = earlier._canonical(), self._canonical()
        if before.key == now.key:
            return set()
        if before.arrangement() != now.arrangement():
            return None
        grown = set()
        for (var, old), (_, new) in zip(before.variables(), now.variables(), strict=True):
            if old != new:
                if not (_can_grow(var) and _has_grown(old, new)):
                    return None
                grown.add(var)
        return grown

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
