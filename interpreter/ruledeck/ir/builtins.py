"""The registry of built-ins: one record for each name that a `Primitive` node can have.

The checker, the tree walk, the optimiser and the analyses all read their facts from here.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from enum import Flag, auto
from fractions import Fraction

from attrs import frozen

from ruledeck.ir import nodes as ir
from ruledeck.ir import operations as ops
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value, bounded, divisor, filled


class Trait(Flag):
    READS_STATE = auto()  # its value can change during play
    READS_FACE = auto()  # it looks at what its first operand is, which a seat may not know
    READS_NAMES = auto()  # it asks the pieces in a text for their names
    SCANS_FIRST = auto()  # it goes through its first operand, if that is a list or a map
    SCANS_SECOND = auto()  # it goes through its second operand, if that is a list
    SCANS_FOR_EACH = auto()  # it goes through its first operand for each item of its second
    COMPARES_FIRST = auto()  # it compares or hashes all that its first operand holds
    COMPARES_ALL = auto()  # it does so with every operand
    COMPARES_KEYS = auto()  # it does so with the key of each pair in its operand
    HASHES_SECOND = auto()  # its second operand is a key to look up
    SORTS = auto()  # it makes its comparisons many times over
    BUILDS_LIST = auto()  # it is slow enough for the optimiser to hoist it out of a loop
    ARITHMETIC = auto()  # an explanation shows its operands too
    MAY_OVERFLOW = auto()  # the result of its `python` form must be held to the limit on digits
    TAKES_SEQUENCE = auto()  # its first operand may be a Python list in place of a tuple
    FAILS_ON_NONE = auto()  # its `python` form raises if the first operand is none
    CASTS = auto()  # it gives back its first operand, as a narrower kind
    INSPECTS_ZONE = auto()  # its last operand is a zone that it reads, and does not pass on


NO_TRAITS = Trait(0)
READS_STATE, READS_FACE, READS_NAMES = Trait.READS_STATE, Trait.READS_FACE, Trait.READS_NAMES
SCANS_FIRST, SCANS_SECOND, BUILDS_LIST = Trait.SCANS_FIRST, Trait.SCANS_SECOND, Trait.BUILDS_LIST
ARITHMETIC, MAY_OVERFLOW = Trait.ARITHMETIC, Trait.MAY_OVERFLOW
TAKES_SEQUENCE, FAILS_ON_NONE = Trait.TAKES_SEQUENCE, Trait.FAILS_ON_NONE
COMPARES_FIRST, COMPARES_ALL = Trait.COMPARES_FIRST, Trait.COMPARES_ALL
COMPARES_KEYS, HASHES_SECOND = Trait.COMPARES_KEYS, Trait.HASHES_SECOND
SCANS_FOR_EACH, SORTS = Trait.SCANS_FOR_EACH, Trait.SORTS
CASTS, INSPECTS_ZONE = Trait.CASTS, Trait.INSPECTS_ZONE


@frozen
class Signature:
    """The generic type of a function that rules call by name. A `T?` parameter may be left out."""

    result: t.Type
    parameters: Mapping[str, t.Type]


@frozen
class Builtin:
    """`function` is None where the value needs a game: `engine/runtime/primitives.py` gives those.

    `python` is an expression over the operands `a` and `b`, for the optimiser. It mentions each
    once, and raises wherever `function` would.
    """

    name: str
    function: Callable[..., Value] | None = None
    traits: Trait = NO_TRAITS
    python: str | None = None
    signature: Signature | None = None


def _gives(result: t.Type, **parameters: t.Type) -> Signature:
    return Signature(result, parameters)


_T, _K = t.Variable("T"), t.Variable("K")
_ITEMS, _MAP = t.ListType(_T), t.MapType(_K, _T)
_PART_OF_LIST = _gives(_ITEMS, items=_ITEMS, n=t.INT)
_ROUNDING = _gives(t.INT, number=t.NUMBER)
_COMPARISON = SCANS_FIRST | COMPARES_FIRST
_FOLD = _COMPARISON | TAKES_SEQUENCE

_RECORDS = (
    # Tests
    Builtin("not", operator.not_, python="not a"),
    Builtin("==", operator.eq, _COMPARISON, "a == b"),
    Builtin("!=", operator.ne, _COMPARISON, "a != b"),
    Builtin("<", operator.lt, _COMPARISON, "a < b"),
    Builtin("<=", operator.le, _COMPARISON, "a <= b"),
    Builtin(">", operator.gt, _COMPARISON, "a > b"),
    Builtin(">=", operator.ge, _COMPARISON, "a >= b"),
    Builtin("between", lambda n, least, most: least <= n <= most),
    Builtin("in", lambda item, items: item in items, SCANS_SECOND, "a in b"),
    # Numbers. The checker picks a plain `+` or `-` where the result cannot run away.
    Builtin("negate", operator.neg, python="-a"),
    Builtin("+", operator.add, ARITHMETIC, "a + b"),
    Builtin("-", operator.sub, ARITHMETIC, "a - b"),
    Builtin("bounded+", lambda a, b: bounded(a + b), ARITHMETIC | MAY_OVERFLOW, "a + b"),
    Builtin("bounded-", lambda a, b: bounded(a - b), ARITHMETIC | MAY_OVERFLOW, "a - b"),
    Builtin("*", lambda a, b: bounded(a * b), ARITHMETIC | MAY_OVERFLOW, "a * b"),
    Builtin("/", lambda a, b: bounded(Fraction(a, divisor(b))), ARITHMETIC),
    Builtin("//", lambda a, b: bounded(a // divisor(b)), ARITHMETIC | MAY_OVERFLOW, "a // b"),
    Builtin("%", lambda a, b: a % divisor(b), ARITHMETIC, "a % b"),
    Builtin("abs", abs, python="abs(a)"),
    Builtin("floor", math.floor, signature=_ROUNDING),
    Builtin("ceil", math.ceil, signature=_ROUNDING),
    Builtin("max_of", max, COMPARES_ALL),
    Builtin("min_of", min, COMPARES_ALL),
    # Conversions that can fail
    Builtin("present", ops.present),
    Builtin("all_present", ops.all_present, SCANS_FIRST),
    Builtin("as_number", ops.as_number),
    Builtin("as", traits=READS_FACE | CASTS),
    Builtin("assumed", traits=READS_FACE | CASTS),
    # Lists
    Builtin("count", len, TAKES_SEQUENCE | FAILS_ON_NONE, "len(a)"),
    Builtin("empty", operator.not_, TAKES_SEQUENCE, "not a"),
    Builtin("sum", lambda items: bounded(sum(items)), _FOLD | MAY_OVERFLOW, "sum(a)"),
    Builtin("fraction_sum", ops.fraction_sum, _COMPARISON),
    Builtin("max", lambda items: max(filled(items)), _FOLD, "max(a)"),
    Builtin("min", lambda items: min(filled(items)), _FOLD, "min(a)"),
    Builtin("max_or", lambda items, default: max(items, default=default), _FOLD),
    Builtin("min_or", lambda items, default: min(items, default=default), _FOLD),
    Builtin("highest_by", ops.highest_by, COMPARES_KEYS),
    Builtin("lowest_by", ops.lowest_by, COMPARES_KEYS),
    Builtin("sorted_by", ops.sorted_by, TAKES_SEQUENCE | COMPARES_KEYS | SORTS),
    Builtin("sorted", lambda items: tuple(sorted(items)), _FOLD | SORTS),
    Builtin("reversed", lambda items: items[::-1], SCANS_FIRST, "a[::-1]"),
    Builtin("unique", lambda items: tuple(dict.fromkeys(items)), _FOLD),
    Builtin(
        "take",
        lambda items, n: items[:n] if n > 0 else (),
        SCANS_FIRST | BUILDS_LIST,
        signature=_PART_OF_LIST,
    ),
    Builtin(
        "drop",
        lambda items, n: items[n:] if n > 0 else items,
        SCANS_FIRST | BUILDS_LIST,
        signature=_PART_OF_LIST,
    ),
    Builtin(
        "top",
        lambda items, n: items[: -n - 1 : -1] if n > 0 else (),
        SCANS_FIRST | BUILDS_LIST,
        signature=_PART_OF_LIST,
    ),
    Builtin("position", ops.position, _COMPARISON, "a.index(b)"),
    Builtin("item", ops.item, FAILS_ON_NONE, "a[b]"),
    Builtin("with_item", ops.with_item, SCANS_FIRST),
    Builtin(".top", lambda items: filled(items)[-1], FAILS_ON_NONE, "a[-1]"),
    Builtin(".bottom", lambda items: filled(items)[0], FAILS_ON_NONE, "a[0]"),
    Builtin("range", traits=BUILDS_LIST),
    Builtin("typed", traits=READS_STATE),
    Builtin("nested", lambda part: part),  # `costs.py` charges for it
    Builtin("repeat", traits=BUILDS_LIST),
    Builtin("concatenate", traits=BUILDS_LIST),
    Builtin("remove", traits=BUILDS_LIST | COMPARES_FIRST | SCANS_FOR_EACH),
    Builtin("subsets", signature=_gives(t.ListType(_ITEMS), items=_ITEMS, size=t.Optional(t.INT))),
    # Maps
    Builtin("map", ops.Map, TAKES_SEQUENCE | COMPARES_KEYS),
    Builtin("entry", ops.entry, HASHES_SECOND, "a[b]"),
    Builtin("with_entry", ops.with_entry, SCANS_FIRST | HASHES_SECOND),
    Builtin("get", dict.get, HASHES_SECOND, "a.get(b)", _gives(t.Optional(_T), map=_MAP, key=_K)),
    Builtin("keys", tuple, SCANS_FIRST, "tuple(a)"),
    Builtin(
        "values",
        lambda entries: tuple(entries.values()),
        SCANS_FIRST,
        "tuple(a.values())",
        _gives(_ITEMS, map=_MAP),
    ),
    Builtin(
        "without",
        ops.without,
        SCANS_FIRST | HASHES_SECOND,
        signature=_gives(_MAP, map=_MAP, key=_K),
    ),
    # Texts
    Builtin("phrase", traits=BUILDS_LIST),
    Builtin("words", signature=_gives(t.ListType(t.TEXT), text=t.TEXT)),
    Builtin("join", traits=BUILDS_LIST),
    Builtin("same_text", traits=READS_NAMES),
    Builtin("in_text", traits=READS_NAMES),
    Builtin("among_texts", traits=READS_NAMES | SCANS_SECOND),
    # Moves and players
    Builtin("is_action", lambda move, actions: move is not None and move[0] in actions),
    Builtin("argument", lambda move, index: move[index + 1]),
    Builtin(".actor", lambda move: move[1], python="a[1]"),
    Builtin(".seat", lambda player: player.seat, FAILS_ON_NONE, "a.seat"),
    # Abilities and targets
    Builtin("aims", traits=READS_STATE),
    Builtin("aimed_at", traits=READS_STATE),
    Builtin("targets", signature=_gives(t.ListType(t.TARGET), move=t.MOVE)),
    Builtin(".has_targets", lambda ability: ability.action.parameters[-1].source is not None),
    Builtin(
        ".targets_players", lambda ability: ability.targets_players, python="a.targets_players"
    ),
    Builtin(".targets_pieces", lambda ability: ability.targets_pieces, python="a.targets_pieces"),
    Builtin("is_player"),
    Builtin("as_player"),
    Builtin("as_piece"),
    Builtin("piece_or_none"),
    # What is printed on a piece
    Builtin("is_kind", traits=READS_FACE),
    Builtin("is_card", traits=READS_FACE),
    Builtin(".name", traits=READS_FACE),
    Builtin(".text", traits=READS_FACE),
    Builtin(".design", lambda piece: piece.design, READS_FACE | FAILS_ON_NONE, "a.design"),
    # Where pieces are, and who knows them
    Builtin("contents", traits=READS_STATE | INSPECTS_ZONE, python="h[a.at]"),
    Builtin("in_zone", traits=READS_STATE | INSPECTS_ZONE),
    Builtin("in_family", traits=READS_STATE | INSPECTS_ZONE),
    Builtin("located", traits=READS_STATE),
    Builtin("where", traits=READS_STATE),
    Builtin("usable", traits=READS_STATE | SCANS_FIRST),
    Builtin("sees", traits=READS_STATE),
    Builtin(".zone", traits=READS_STATE),
    Builtin(".owner", traits=READS_STATE | FAILS_ON_NONE),
    Builtin(".holder", traits=READS_STATE),
    Builtin(".exists", traits=READS_STATE | FAILS_ON_NONE, python="h[a.at] is not None"),
    Builtin("belongs_to", traits=READS_STATE),
    Builtin("zone.owner", traits=READS_STATE),
)

BUILTINS: dict[str, Builtin] = {record.name: record for record in _RECORDS}


def has(node: ir.Node, trait: Trait) -> bool:
    """Whether the node is a built-in with this trait."""
    return isinstance(node, ir.Primitive) and trait in BUILTINS[node.name].traits


def scanned_operand(node: ir.Primitive) -> int | None:
    """Which operand, if any, is a list or map that the built-in goes all through."""
    if has(node, SCANS_SECOND) and isinstance(node.arguments[1].type, t.ListType):
        return 1
    if has(node, SCANS_FIRST) and isinstance(node.arguments[0].type, t.ListType | t.Keyed):
        return 0
    return None
