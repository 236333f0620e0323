"""What a built-in costs beyond one pass over its list.

Comparing or hashing a value goes through all that it holds, and a list of lists can hold far more
than it took to build. So where the types allow such a value, it is measured before the built-in
runs. The types decide once, when the rules are compiled, and most calls measure nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from math import comb

from ruledeck import limits
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.builtins import Trait, has, scanned_operand
from ruledeck.ir.operations import Value

# From the values of a call's operands, its work. The unit is one comparison of two whole numbers.
Work = Callable[[Sequence[Value]], int]

_CONTAINER_WORK = 16  # for each list, map or record, besides its items
_FRACTION_WORK = 32
_TEXT_WORK = 4
_CHARACTERS_IN_A_UNIT = 32
_MAX_SMALL_RECORD = 8  # fields
_CLASSES_CACHED = 256
_MEASURED = (tuple, dict, str, Fraction)
_MAY_PRECEDE_MEASURED = (*_MEASURED, int, type(None))


def extra_work(node: ir.Expr) -> Work | None:
    """None if the call's work is bounded, or is one plain pass over a list."""
    if isinstance(node, ir.MakeDesign):  # equal designs are found by their hash
        return size if not all(_is_bounded(value.type) for value in node.values) else None
    if not isinstance(node, ir.Primitive):
        return None
    if copying := _copying_work(node):
        return copying
    work = _key_work(node) if has(node, Trait.COMPARES_KEYS) else _operand_work(node)
    if has(node, Trait.SORTS):
        once = work or (lambda values: len(values[0]))
        return lambda values: once(values) * len(values[0]).bit_length()
    if work and has(node, Trait.SCANS_FOR_EACH):
        return lambda values: work(values) * len(values[1])
    return work


def nested(part: ir.Expr) -> ir.Expr:
    """The same value, to go inside another. It is charged for unless it is built on the spot."""
    if _is_bounded(part.type) or _is_built_here(part):
        return part
    return ir.Primitive(part.span, part.type, "nested", (part,))


def _is_built_here(node: ir.Expr) -> bool:
    return isinstance(node, ir.MakeList | ir.Loop | ir.MakeRecord | ir.Const)


def _copying_work(node: ir.Primitive) -> Work | None:
    """A value that is put inside another is shared, but is charged as if it were copied.

    Once it is in a variable or a move, tools go through every copy.
    """
    match node.name:
        case "nested":
            return lambda values: size(values[0])
        case "with_entry" | "with_item" if not _is_bounded(node.arguments[2].type):
            return lambda values: size(values[1]) + size(values[2])
        case "repeat" if is_nested(node.type):
            return lambda values: size(values[0]) * max(values[1], 0)
        case "concatenate" if is_nested(node.type) and not any(map(_is_built_here, node.arguments)):
            return lambda values: _list_size(values[0]) + _list_size(values[1])
        case "subsets" if is_nested(node.arguments[0].type):
            return lambda values: _list_size(values[0]) * _subsets_with_one(*values)
    return None


def _subsets_with_one(items: Sequence[Value], length: int | None) -> int:
    """How many subsets each item is in, up to the most that a list can hold."""
    others = max(len(items) - 1, 0)
    most_chosen = limits.ITEMS.bit_length()  # choosing more gives too many, and is slow to count
    if length is None:
        return 1 << min(others, most_chosen)
    if not 0 < length <= len(items):
        return 0
    return min(comb(others, min(length - 1, len(items) - length, most_chosen)), limits.ITEMS)


def is_nested(type: t.Type) -> bool:
    """Whether a value of the type can hold far more than its length says."""
    type = t.present(type)
    return not _is_bounded(type.item if isinstance(type, t.ListType) else type)


def size(value: Value) -> int:
    """The work of comparing it with an equal value."""
    return _size(value, {})


def _size(value: Value, known: dict[int, int]) -> int:
    """A part that is held many times counts each time, but is measured once."""
    if isinstance(value, str):
        return _TEXT_WORK + len(value) // _CHARACTERS_IN_A_UNIT
    if not isinstance(value, tuple | dict):
        return _FRACTION_WORK if type(value) is Fraction else 0
    if id(value) not in known:
        items = (*value, *value.values()) if isinstance(value, dict) else value
        total = _CONTAINER_WORK + len(items)
        if any(map(_is_measured, set(map(type, items)))):
            for item in items:
                total += _size(item, known)
        known[id(value)] = total
    return known[id(value)]


@lru_cache(maxsize=_CLASSES_CACHED)
def _is_measured(sort: type) -> bool:
    return issubclass(sort, _MEASURED)


def _operand_work(node: ir.Primitive) -> Work | None:
    compared = [index for index in _compared(node) if _needs_measuring(node, index)]
    if not compared:
        return None
    if len(compared) == 1 and isinstance(node.arguments[only := compared[0]].type, t.ListType):
        return lambda values: _list_size(values[only])
    return lambda values: sum([size(values[index]) for index in compared])


def _list_size(items: Sequence[Value]) -> int:
    """A list that starts with a piece, a player or the like holds nothing to measure."""
    if items and isinstance(items[0], _MAY_PRECEDE_MEASURED):
        return size(items)
    return _CONTAINER_WORK + len(items)


def _compared(node: ir.Primitive) -> Sequence[int]:
    """The operands whose contents are compared or hashed."""
    if any(operand.type is t.NONE for operand in node.arguments[1:]) and node.type is t.BOOL:
        return []
    if has(node, Trait.COMPARES_ALL):
        return range(len(node.arguments))
    if has(node, Trait.SCANS_SECOND):  # a list is searched, and a map's key is hashed
        return [0 if isinstance(node.arguments[1].type, t.Keyed) else 1]
    if has(node, Trait.HASHES_SECOND):
        return [1]
    return [0] if has(node, Trait.COMPARES_FIRST) else []


def _key_work(node: ir.Primitive) -> Work | None:
    """The operand lists pairs, each a key and an item."""
    listed = node.arguments[0]
    pairs = [listed.item] if isinstance(listed, ir.Loop) else ir.operands(listed)
    if all(isinstance(pair, ir.MakeList) and _is_bounded(pair.items[0].type) for pair in pairs):
        return None
    return lambda values: size(tuple([key for key, _ in values[0]]))


def _needs_measuring(node: ir.Primitive, index: int) -> bool:
    operand = node.arguments[index]
    if isinstance(operand, ir.MakeList):  # the rules spell out each of its items
        return not all(_is_bounded(item.type) for item in operand.items)
    if index == scanned_operand(node) or has(node, Trait.SCANS_FOR_EACH):  # its length is paid for
        has_slow_items = not {t.TEXT, t.NUMBER}.isdisjoint(t.leaves(operand.type))
        return has_slow_items or is_nested(operand.type)
    return not _is_bounded(operand.type)


def _is_bounded(type: t.Type) -> bool:
    """Whether every value of the type is a few plain values at most."""
    type = t.present(type)
    if isinstance(type, t.RecordType):
        fields = [t.present(field.type) for field in type.fields.values()]
        is_flat = not any(isinstance(field, t.RecordType) for field in fields)
        return is_flat and len(fields) <= _MAX_SMALL_RECORD and all(map(_is_bounded, fields))
    return not isinstance(type, t.ListType | t.MapType | t.Variable | t.MoveType)
