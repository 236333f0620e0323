"""Whether a value is of a type, in the few ways in which checked rules can break that."""

from __future__ import annotations

from ruledeck.engine.runtime.values import Design, Piece, Record, is_move
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value


def conforms(value: Value, type: t.Type) -> bool:
    """False for a none that is not allowed, and for a piece or move of the wrong sort."""
    if value is None:
        return isinstance(type, t.Optional | t.Variable) or type in (t.NONE, t.VOID, t.NEVER)
    match t.present(type):
        case t.Kind() as kind if isinstance(value, Piece):
            return kind in value.design.kinds
        case t.DesignType(item=t.Kind() as kind) if isinstance(value, Design):
            return kind in value.kinds
        case t.MoveType(action=action) if action and is_move(value):
            return value[0] is action
        case t.ListType(item=item) if isinstance(value, tuple):
            return all(conforms(each, item) for each in value)
        case t.MapType(key=key, item=item) if isinstance(value, dict):
            return all(conforms(k, key) and conforms(v, item) for k, v in value.items())
        case t.RecordType(fields=fields) if isinstance(value, Record):
            return all(map(conforms, value, (field.type for field in fields.values())))
    return True
