"""What each operator and built-in function does, by the name that the checker gives it."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sized
from fractions import Fraction
from itertools import chain, combinations
from typing import Any

from ruledeck import limits
from ruledeck.engine.values import (
    KNOWN,
    STEPS,
    Design,
    Fault,
    Heap,
    Map,
    Piece,
    Player,
    Zone,
    owner_of,
)
from ruledeck.ir import nodes as ir
from ruledeck.ir.types import FamilyType, Kind, ListType, MapType, Member

Items = tuple[Any, ...]
BOUND = 10**limits.DIGITS
_SCANNED_IN_A_STEP = 32


class Absent(Fault):
    """A `none` or an empty list where a value is needed. The message follows the operand's text."""


def out_of_steps() -> Fault:
    message = f"the rules took over {limits.STEPS:,} steps without reaching a choice"
    return Fault(message, kind="loop")


def spend(heap: Heap, items: Items) -> Items:
    """Charges a step for each item."""
    heap[STEPS] -= len(items)
    if heap[STEPS] < 0:
        raise out_of_steps()
    return items


def spend_scanning(heap: Heap, items: Sized) -> None:
    """Charges for one pass over a long list. That is far quicker than a step for each item."""
    heap[STEPS] -= len(items) // _SCANNED_IN_A_STEP
    if heap[STEPS] < 0:
        raise out_of_steps()


def bounded(number: Any) -> Any:
    if type(number) is int:
        if -BOUND < number < BOUND:
            return number
    elif -BOUND < number.numerator < BOUND and number.denominator < BOUND:
        return number
    raise Fault(f"number too large: it has over {limits.DIGITS} digits")


def room_for(size: int) -> None:
    if size > limits.ITEMS:
        raise Fault(f"too many items: the limit is {limits.ITEMS:,}")


def present(value: Any) -> Any:
    if value is None:
        raise Absent("is none here")
    return value


def _all_present(items: Items) -> Items:
    if None in items:
        raise Absent("holds a none here")
    return items


def _filled(items: Items) -> Items:
    if not items:
        raise Absent("is empty here")
    return items


def _divisor(number: Any) -> Any:
    if not number:
        raise Fault("division by zero")
    return number


def _as_number(value: Any) -> Any:
    if type(value) is str:
        raise Absent(f"is `{value}` here, which is not a number")
    return value


def _fraction_sum(items: Items) -> Any:
    total = 0
    for item in items:
        total = bounded(total + item)
    return total


def _range(heap: Heap, first: int, last: int) -> Items:
    room_for(last - first + 1)
    return spend(heap, tuple(range(first, last + 1)))


def _repeat(heap: Heap, items: Items, times: int) -> Items:
    room_for(len(items) * times)
    return spend(heap, items * times if items and times > 0 else ())


def _concatenate(heap: Heap, left: Items, right: Items) -> Items:
    room_for(len(left) + len(right))
    spend_scanning(heap, joined := left + right)
    return joined


def _remove(heap: Heap, left: Items, right: Items) -> Items:
    spend_scanning(heap, range(len(left) * max(len(right), 1)))
    rest = list(left)
    for item in right:
        if item in rest:
            rest.remove(item)
    return tuple(rest)


def _subsets(heap: Heap, items: Items, size: int | None) -> Items:
    if size is not None and not 0 <= size <= len(items):
        return ()
    # Past 20 either way there are already too many, and the exact count could take long.
    count = (
        1 << min(len(items), 20)
        if size is None
        else math.comb(len(items), min(size, len(items) - size, 20))
    )
    room_for(count)
    spend_scanning(heap, range(count * (len(items) if size is None else size)))
    sizes = range(len(items) + 1) if size is None else [size]
    return spend(heap, tuple(chain.from_iterable(combinations(items, n) for n in sizes)))


def _index(items: Items, index: int) -> int:
    if not -len(items) <= index < len(items):
        raise Fault(f"there is no item {index} in a list of {len(items)}; the first is 0")
    return index


def _with_item(items: Items, index: int, value: Any) -> Items:
    changed = list(items)
    changed[_index(items, index)] = value
    return tuple(changed)


def _entry(entries: dict[Any, Any], key: Any) -> Any:
    if key not in entries:
        raise Fault("there is no entry for ", key)
    return entries[key]


def _with_entry(entries: Map, key: Any, value: Any) -> Map:
    room_for(len(entries))
    changed = Map(entries)
    changed[key] = value
    return changed


def _position(items: Items, item: Any) -> int:
    if item not in items:
        raise Fault(item, " is not in the list")
    return items.index(item)


def design_of(value: Piece | Design) -> Design:
    return value.design if isinstance(value, Piece) else value


def _as(value: Any, kind: Kind) -> Any:
    if kind not in design_of(present(value)).kinds:
        raise Fault(value, f" is not of the kind {kind}")
    return value


def plain(value: Any) -> str | None:
    """The text of a value that reads the same to everybody, and needs no rule to show it."""
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Member):
        return value.label
    if isinstance(value, Player | Design):
        return value.name
    return number_text(value) if isinstance(value, int | Fraction) else None


def number_text(number: int | Fraction) -> str:
    """A decimal where that is exact and short, and otherwise a fraction."""
    for places in range(5):
        if 10**places % number.denominator == 0:
            whole, part = divmod(int(abs(number) * 10**places), 10**places)
            return "-" * (number < 0) + str(whole) + (f".{part:0{places}}" if places else "")
    return str(number)


def _zone(heap: Heap, piece: Piece) -> Zone:
    if heap[piece.at] is None:
        raise Fault(piece, " has been destroyed, so it is in no zone")
    return heap[piece.at]  # type: ignore[no-any-return]


def _holder(heap: Heap, piece: Piece) -> Piece | None:
    zone = heap[piece.at]
    return zone.holder if zone and type(zone.holder) is Piece else None


def _in_family(heap: Heap, piece: Piece | None, family: dict[Any, Zone]) -> bool:
    zone = heap[piece.at] if piece else None
    return zone is not None and family.get(zone.key) is zone


def _where(heap: Heap, piece: Piece | None, family: dict[Any, Zone]) -> Any:
    return heap[piece.at].key if piece and _in_family(heap, piece, family) else None


def _usable(heap: Heap, pieces: Items, player: Player) -> Items:
    return tuple(
        piece
        for piece in pieces
        if heap[piece.at + KNOWN] & player.bit and owner_of(heap, heap[piece.at]) in (player, None)
    )


_key = operator.itemgetter(0)

PURE: dict[str, Callable[..., Any]] = {
    "not": operator.not_,
    "negate": operator.neg,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "bounded+": lambda a, b: bounded(a + b),
    "bounded-": lambda a, b: bounded(a - b),
    "*": lambda a, b: bounded(a * b),
    "/": lambda a, b: bounded(Fraction(a) / _divisor(b)),
    "//": lambda a, b: bounded(a // _divisor(b)),
    "%": lambda a, b: a % _divisor(b),
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "between": lambda n, least, most: least <= n <= most,
    "present": present,
    "all_present": _all_present,
    "as_number": _as_number,
    "as": _as,
    "assumed": _as,
    "is_kind": lambda value, kind: value is not None and kind in design_of(value).kinds,
    "is_card": lambda value, card: value is not None and design_of(value).card is card,
    "is_action": lambda move, actions: move is not None and move[0] in actions,
    "in": lambda item, items: item in items,
    "count": len,
    "empty": operator.not_,
    "sum": lambda items: bounded(sum(items)),
    "fraction_sum": _fraction_sum,
    "max": lambda items: max(_filled(items)),
    "min": lambda items: min(_filled(items)),
    "max_or": lambda items, default: max(items, default=default),
    "min_or": lambda items, default: min(items, default=default),
    "max_of": max,
    "min_of": min,
    "highest_by": lambda pairs: max(_filled(pairs), key=_key)[1],
    "lowest_by": lambda pairs: min(_filled(pairs), key=_key)[1],
    "sorted_by": lambda pairs: tuple([item for _, item in sorted(pairs, key=_key)]),
    "sorted": lambda items: tuple(sorted(items)),
    "reversed": lambda items: items[::-1],
    "unique": lambda items: tuple(dict.fromkeys(items)),
    "take": lambda items, n: items[:n] if n > 0 else (),
    "drop": lambda items, n: items[n:] if n > 0 else items,
    "top": lambda items, n: items[: -n - 1 : -1] if n > 0 else (),
    "position": _position,
    "item": lambda items, index: items[_index(items, index)],
    "with_item": _with_item,
    ".top": lambda items: _filled(items)[-1],
    ".bottom": lambda items: _filled(items)[0],
    "map": Map,
    "entry": _entry,
    "with_entry": _with_entry,
    "get": lambda entries, key: entries.get(key),
    "keys": tuple,
    "values": lambda entries: tuple(entries.values()),
    "without": lambda entries, key: Map({k: v for k, v in entries.items() if k != key}),
    "argument": lambda move, index: move[index + 1],
    ".actor": lambda move: move[1],
    ".name": lambda value: (value[0] if type(value) is tuple else design_of(value)).name,
    ".text": lambda value: design_of(value).text,
    ".design": lambda piece: piece.design,
    ".seat": lambda player: player.seat,
}

_SCAN_THE_FIRST = (
    "all_present", "sum", "fraction_sum", "max", "min", "max_or", "min_or", "sorted", "reversed",
    "unique", "take", "drop", "top", "position", "with_item", "with_entry", "keys", "values",
    "without", "==", "!=", "<", "<=", ">", ">=",
)  # fmt: skip


def scanned_operand(node: ir.Primitive) -> int | None:
    """Which operand, if any, is a list or map that the primitive goes all through."""
    index = 1 if node.name in ("in", "among_texts") else 0
    if index or node.name in _SCAN_THE_FIRST:
        sorts = (ListType,) if index else (ListType, MapType, FamilyType)
        return index if isinstance(node.arguments[index].type, sorts) else None
    return None


# These take the heap first: they read the game, or charge its step budget.
WITH_HEAP: dict[str, Callable[..., Any]] = {
    "range": _range,
    "repeat": _repeat,
    "concatenate": _concatenate,
    "remove": _remove,
    "subsets": _subsets,
    "contents": lambda heap, zone: heap[zone.at],
    "in_zone": lambda heap, piece, zone: piece is not None and heap[piece.at] is zone,
    "in_family": _in_family,
    "located": lambda heap, piece, zone: getattr(heap[piece.at], "declared", None) is zone,
    "where": _where,
    "usable": _usable,
    "sees": lambda heap, player, piece: bool(heap[piece.at + KNOWN] & player.bit),
    ".zone": _zone,
    ".owner": lambda heap, piece: owner_of(heap, heap[piece.at]),
    ".holder": _holder,
    ".exists": lambda heap, piece: heap[piece.at] is not None,
    "zone.owner": owner_of,
}
