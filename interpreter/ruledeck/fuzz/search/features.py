"""The features that one game reaches, each with the number of moves that it took.

The plain ones are a point's number, a move's topic, a topic that comes up again within one phase,
and a value of one of the game's or the players' whole-number variables. The others begin with the
name of their group.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import compress, repeat
from operator import is_not, itemgetter, ne

from ruledeck.engine import Inspector, Piece, Probe, Zone
from ruledeck.fuzz.common.setups import Target
from ruledeck.fuzz.focus import distances
from ruledeck.fuzz.search.policy import Topic
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Value

Feature = Hashable

# No action has such a name, so a topic is never taken for one of these.
PLAIN = "#plain"
APPLIED = "#applied"  # a variant's line ran, or gave some value
TOGETHER = "#together"  # it took effect in the same move as another rule
NEAR = "#near"  # how far a variant's guard, or an invariant that it bears on, was from turning
SLACK = "#slack"  # the same for another invariant
PLACED = "#placed"  # a card in focus came to a zone, alone or while another was in one
PLACED_NEAR = "#placed near"  # it lay there while such an invariant was so far from turning
FILLED = "#filled"  # a zone that the variant mentions held so many pieces, while others were empty
IN_FORCE = "#in force"  # the rules of two other cards were in force together
FEW_MOVES = "#few moves"  # a player had very few moves, or kinds of move
IN_FOCUS = frozenset({APPLIED, TOGETHER, NEAR, PLACED, PLACED_NEAR, FILLED})
_GROUPS = IN_FOCUS | {SLACK, IN_FORCE, FEW_MOVES}

_MAX_REPEATS = 4  # a topic's later uses in one phase are not features
_MAX_EXACT_VALUE = 32  # the largest value of a variable that is a feature by itself
_BITS_PER_BUCKET = 4
_FEW_MOVES = 4
_FEW_ACTIONS = 3
_MOST_MOVES_SORTED = 40  # into actions
_MAX_EXACT_SIZE = 8  # of a zone
_MOST_PARTS = 24  # of an indexed zone whose sizes are features; a board has more
_MOVES_PER_FOCUS_PROBE = 4
_MOVES_PER_OTHER_PROBE = 32
_ACTION = itemgetter(0)  # of a move

Placing = tuple[str, str, int]  # a card's name, a zone's, and the seat that owns that or -1


def group_of(feature: Feature) -> str:
    return feature[0] if type(feature) is tuple and feature[0] in _GROUPS else PLAIN


class FeatureTracker:
    """Adds each new feature of one game to `reached`, and those in focus to `latest` too."""

    def __init__(self, target: Target, inspector: Inspector, reached: dict[Feature, int]) -> None:
        self.latest: list[Feature] = []
        self._target = target
        self._reached = reached
        self._inspector = inspector
        self._read = inspector.numbers_reader()
        self._numbers: tuple[int | None, ...] = ()
        self._phase = -1
        self._times: dict[Topic, int] = {}
        self._moves = 0
        self._seen: set[Hashable] = set()  # what has already been turned into features
        self._all_pieces: Sequence[Piece] = ()
        self._followed: list[Piece] = []
        self._read_zones: Callable[[], Sequence[Zone | None]] = tuple
        self._zones: Sequence[Zone | None] = ()
        self._placings: dict[Piece, Placing] = {}
        self._measured = _parts_of(inspector, target.focus.zones)
        self._sizes: list[int] = []

    def note_move(self, move_topic: Topic, moves: int) -> None:
        """Takes in the topic of the next move, so many moves into the game."""
        phase = self._inspector.phase_changes
        if self._phase != phase:
            self._phase = phase
            self._times = {}
        times = self._times[move_topic] = self._times.get(move_topic, 0) + 1
        if times <= _MAX_REPEATS:
            self._reached.setdefault(move_topic if times == 1 else (move_topic, times), moves + 1)

    def note_position(self, answers: Sequence[Value], moves: int) -> None:
        reached, numbers, target = self._reached, self._read(), self._target
        self._moves = moves
        if numbers != self._numbers:
            has_changed = map(ne, numbers, self._numbers) if self._numbers else repeat(True)
            self._numbers = numbers
            for feature in compress(enumerate(numbers), has_changed):
                if feature not in reached:
                    reached.setdefault(_bucketed(*feature), moves)
        if len(answers) <= _MOST_MOVES_SORTED:
            self._note_few_moves(answers)
        if target.focus.followed:
            self._note_placings()
        if self._measured:
            self._note_sizes()
        if target.probes.in_focus and moves % _MOVES_PER_FOCUS_PROBE == 0:
            value = self._probe(target.probes.in_focus, moves // _MOVES_PER_FOCUS_PROBE)
            self._note_readings(NEAR, value)
            self._note_placed_near(value)
        if target.probes.others and moves % _MOVES_PER_OTHER_PROBE == 0:
            value = self._probe(target.probes.others, moves // _MOVES_PER_OTHER_PROBE)
            self._note_readings(SLACK, value)

    def note_variant(self, moves: int) -> bool:
        """Takes in what the variant's lines did in the last move, and says whether any ran."""
        recorder = self._target.recorder
        self._moves = max(0, moves - 1)  # what a guard read may not outlast the move
        for reading in recorder.readings:
            self._note_readings(NEAR, reading)
        self._moves = moves
        ran = tuple(sorted(recorder.fresh))
        if not recorder.outcomes and recorder.own.isdisjoint(ran):
            return False
        if self._is_new((ran, frozenset(recorder.outcomes))):
            outcomes = sorted(recorder.outcomes, key=repr)
            self._add((APPLIED, effect, _bucketed(n, value)) for n, effect, value in outcomes)
            inert = {n for n, _, _ in outcomes} - {n for n, effect, _ in outcomes if effect}
            applied = [number for number in ran if number in recorder.own and number not in inert]
            self._add((APPLIED, number) for number in applied)
            points = recorder.points.all
            rules = [number for number in ran if points[number].is_rule]
            self._add((TOGETHER, own, other) for own in applied if own in rules for other in rules)
        return True

    def _is_new(self, what: Hashable) -> bool:
        count = len(self._seen)
        self._seen.add(what)
        return len(self._seen) > count

    def _add(self, features: Iterable[tuple[Hashable, ...]]) -> None:
        for feature in features:
            if feature not in self._reached:
                self._reached[feature] = self._moves
                if feature[0] in IN_FOCUS:
                    self.latest.append(feature)

    def _probe(self, probes: Sequence[Probe], turn: int) -> Value:
        return self._inspector.probe(probes[turn % len(probes)])

    def _note_readings(self, group: str, value: Value) -> None:
        if self._is_new(value):
            self._add((group, _bucketed(*reading)) for reading in distances.readings(value))

    def _note_placed_near(self, value: Value) -> None:
        """A card may have to be kept ready while something else is built up."""
        followed = self._target.focus.followed
        places = frozenset(
            placing[:2] for placing in self._placings.values() if followed[placing[0]]
        )
        if places and self._is_new((places, value)):
            readings = [_bucketed(*reading) for reading in distances.readings(value)]
            self._add((PLACED_NEAR, place, each) for place in sorted(places) for each in readings)

    def _note_sizes(self) -> None:
        """A zone in several parts counts as its fullest, and as empty if any part is."""
        sizes = [*map(len, map(self._inspector.contents, self._measured))]
        if sizes == self._sizes:
            return
        self._sizes = sizes
        pairs = sorted(zip((zone.declared.name for zone in self._measured), sizes, strict=True))
        empty = dict.fromkeys(name for name, size in pairs if not size)
        fullest = dict(pairs).items()
        self._add((FILLED, name, min(size, _MAX_EXACT_SIZE), *empty) for name, size in fullest)

    def _note_few_moves(self, answers: Sequence[Value]) -> None:
        question = self._inspector.question
        if type(question) is ir.Offer and len(question.selectors) > 1:
            actions, count = frozenset(map(_ACTION, answers)), min(len(answers), _FEW_MOVES + 1)
            is_few = count <= _FEW_MOVES or len(actions) <= _FEW_ACTIONS
            if is_few and self._is_new((question, actions, count)):
                names = sorted(action.name for action in actions)
                self._add([(FEW_MOVES, str(question.span), count, *names)])

    def _note_placings(self) -> None:
        if self._inspector.pieces() is not self._all_pieces:
            self._follow(self._inspector.pieces())
        zones = self._read_zones()
        if zones == self._zones:
            return
        placings, before = self._placings, set(self._placings.values())
        has_moved = map(is_not, zones, self._zones)
        for piece, zone in compress(zip(self._followed, zones, strict=True), has_moved):
            if zone and self._counts(piece, zone):
                placings[piece] = piece.design.name, zone.declared.name, self._seat_of(zone)
            else:
                placings.pop(piece, None)
        self._zones = zones
        now = set(placings.values())
        for placing in sorted(now - before):
            self._add(self._pair(placing, other) for other in sorted(now))

    def _follow(self, pieces: Sequence[Piece]) -> None:
        """Adds the new ones that matter. One that is destroyed stays until its placing is gone."""
        names, old = self._target.focus.followed, set(self._all_pieces)
        new = [piece for piece in pieces if piece.design.name in names and piece not in old]
        self._all_pieces = pieces
        if new:
            kept = [(p, zone) for p, zone in zip(self._followed, self._zones, strict=True) if zone]
            self._followed = [*(piece for piece, _ in kept), *new]
            self._zones = (*(zone for _, zone in kept), *[None] * len(new))
            self._read_zones = self._inspector.zones_reader(self._followed)

    def _counts(self, piece: Piece, zone: Zone) -> bool:
        """A card in focus counts once it has left its deck, and another where its rules work."""
        if self._target.focus.followed[piece.design.name]:
            return zone.is_nested or zone.level != "hidden"
        return zone.declared in piece.design.zone_hooks

    def _seat_of(self, zone: Zone) -> int:
        owner = self._inspector.owner(zone)
        return owner.seat if owner else -1

    def _pair(self, one: Placing, other: Placing) -> tuple[Hashable, ...]:
        followed = self._target.focus.followed
        group = PLACED if followed[one[0]] or followed[other[0]] else IN_FORCE
        return group, *sorted([one[:2], other[:2]]), one[2] == other[2]


def _parts_of(inspector: Inspector, names: frozenset[str]) -> list[Zone]:
    """Each player's and each index's part of these zones. Those that pieces hold are left out."""
    places = inspector.places(names) if names else ()
    parts = [zone for _, _, zone, _ in places if zone and not zone.is_nested]
    counts = Counter(zone.declared for zone in parts)
    return [zone for zone in parts if counts[zone.declared] <= _MOST_PARTS]


def _bucketed(subject: Hashable, value: int | None) -> Feature:
    """Large values are grouped by magnitude, so that the search follows a growing number."""
    if value is None or -_MAX_EXACT_VALUE <= value <= _MAX_EXACT_VALUE:
        return subject, value
    return subject, value.bit_length() // _BITS_PER_BUCKET, value > 0
