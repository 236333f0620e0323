"""Operations on numbers, lists and maps: the built-ins that need no game to work on."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from operator import itemgetter
from typing import Any, TypeAlias, TypeVar

from ruledeck import limits
from ruledeck.errors import FailureKind

# A value of the language. The checker has proved its type, which Python's types cannot express.
Value: TypeAlias = Any
Items = tuple[Value, ...]
Number = TypeVar("Number", int, Fraction)

_BOUND = 10**limits.DIGITS
_KEY = itemgetter(0)  # of a pair of key and item


class Fault(Exception):
    """A rule went wrong. The parts of the message are put into words once the place is known."""

    def __init__(self, *parts: Value, kind: FailureKind = "error") -> None:
        super().__init__()
        self.parts = parts
        self.kind = kind


class Absent(Fault):
    """A `none` or an empty list where a value is needed. The message follows the operand's text."""


class Map(dict[Value, Value]):
    """Never changed once built, so it can be hashed."""

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def bounded(number: Number) -> Number:
    if type(number) is int:
        if -_BOUND < number < _BOUND:
            return number
    elif -_BOUND < number.numerator < _BOUND and number.denominator < _BOUND:
        return number
    raise Fault(f"number too large: it has over {limits.DIGITS} digits")


def check_size(size: int) -> None:
    if size > limits.ITEMS:
        raise Fault(f"too many items: the limit is {limits.ITEMS:,}")


def present(value: Value) -> Value:
    if value is None:
        raise Absent("is none here")
    return value


def all_present(items: Items) -> Items:
    if None in items:
        raise Absent("holds a none here")
    return items


def filled(items: Items) -> Items:
    if not items:
        raise Absent("is empty here")
    return items


def divisor(number: Number) -> Number:
    if not number:
        raise Fault("division by zero")
    return number


def as_number(value: Value) -> Value:
    if type(value) is str:
        raise Absent(f"is `{value}` here, which is not a number")
    return value


def fraction_sum(items: Items) -> Value:
    total = 0
    for item in items:
        total = bounded(total + item)
    return total


def highest_by(pairs: Items) -> Value:
    return max(filled(pairs), key=_KEY)[1]


def lowest_by(pairs: Items) -> Value:
    return min(filled(pairs), key=_KEY)[1]


def sorted_by(pairs: Sequence[Value]) -> Items:
    return tuple([item for _, item in sorted(pairs, key=_KEY)])


def _checked_index(items: Items, index: int) -> int:
    if not -len(items) <= index < len(items):
        raise Fault(f"there is no item {index} in a list of {len(items)}; the first is 0")
    return index


def item(items: Items, index: int) -> Value:
    return items[_checked_index(items, index)]


def with_item(items: Items, index: int, value: Value) -> Items:
    changed = list(items)
    changed[_checked_index(items, index)] = value
    return tuple(changed)


def difference(items: Items, unwanted: Items) -> Items:
    rest = list(items)
    for item in unwanted:
        if item in rest:
            rest.remove(item)
    return tuple(rest)


def position(items: Items, item: Value) -> int:
    if item not in items:
        raise Fault(item, " is not in the list")
    return items.index(item)


def entry(entries: dict[Value, Value], key: Value) -> Value:
    if key not in entries:
        raise Fault("there is no entry for ", key)
    return entries[key]


def with_entry(entries: Map, key: Value, value: Value) -> Map:
    check_size(len(entries))
    changed = Map(entries)
    changed[key] = value
    return changed


def without(entries: Map, key: Value) -> Map:
    rest = Map(entries)
    rest.pop(key, None)
    return rest
