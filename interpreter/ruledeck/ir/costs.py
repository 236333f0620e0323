"""What a built-in costs beyond one pass over its list.

Comparing or hashing a value goes through all that it holds, and a list of lists can hold far more
than it took to build. So where the types allow such a value, it is measured before the built-in
runs. The types decide once, when the rules are compiled, and most calls measure nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache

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
    if node.name == "repeat" and is_nested(node.type):
        # As if each were copied: once it is in a variable or a move, tools go through it all.
        return lambda values: size(values[0]) * max(values[1], 0)
    work = _key_work(node) if has(node, Trait.COMPARES_KEYS) else _operand_work(node)
    if has(node, Trait.SORTS):
        once = work or (lambda values: len(values[0]))
        return lambda values: once(values) * len(values[0]).bit_length()
    if work and has(node, Trait.SCANS_FOR_EACH):
        return lambda values: work(values) * len(values[1])
    return work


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
