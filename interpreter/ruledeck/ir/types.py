"""The language's types, and how they relate: what fits where, and what two types share."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from attrs import Factory, define, field, frozen

if TYPE_CHECKING:
    from ruledeck.ir.model import Def, Field, Routine, Var, Zone


class Type:
    __slots__ = ()


@frozen(eq=False)
class Simple(Type):
    """Each is made once, just below."""

    name: str

    def __str__(self) -> str:
        return self.name


INT, NUMBER, BOOL = Simple("Int"), Simple("Number"), Simple("Bool")
TEXT, PLAYER, NONE = Simple("Text"), Simple("Player"), Simple("none")
TARGET = Simple("Target")  # a player or a piece
ABILITY = Simple("Ability")  # an action that is printed on a card
VOID = Simple("nothing")  # what a procedure without `->` gives
NEVER = Simple("anything")  # the items of `[]`
ERROR = Simple("unknown")  # already reported, so it fits everywhere


@frozen
class MoveType(Type):
    action: Routine | None = None  # known after `m is action`

    def __str__(self) -> str:
        return "Move"


MOVE = MoveType()


@frozen
class ListType(Type):
    item: Type

    def __str__(self) -> str:
        return f"List of {self.item}"


@frozen
class ZoneType(Type):
    item: Type

    def __str__(self) -> str:
        return f"Zone of {self.item}"


@frozen
class DesignType(Type):
    item: Type

    def __str__(self) -> str:
        return f"Design of {self.item}"


@frozen
class Optional(Type):
    item: Type

    def __str__(self) -> str:
        return f"{self.item}?"


@frozen
class MapType(Type):
    key: Type
    item: Type

    def __str__(self) -> str:
        return f"Map of {self.key} to {self.item}"


@frozen
class FamilyType(Type):
    """An indexed zone."""

    key: Type
    item: Type

    def __str__(self) -> str:
        return f"zones of {self.item} indexed by {self.key}"


@frozen
class Variable(Type):
    name: str

    def __str__(self) -> str:
        return self.name


@frozen
class Choice(Type):
    """An option's words, which are plain strings at run time; `numeric` if numbers fit too."""

    words: tuple[str, ...]
    numeric: bool
    option: str = field(default="", eq=False)  # the name of the option that lists them

    def __str__(self) -> str:
        return " | ".join((*self.words, *(["Int"] if self.numeric else [])))

    @property
    def true_word(self) -> str | None:
        """The word that counts as true, if the option is a switch."""
        switches = {frozenset(("on", "off")): "on", frozenset(("yes", "no")): "yes"}
        return None if self.numeric else switches.get(frozenset(self.words))


class Member(int):
    """An enum's member. Being its own position makes it ordered and quick to hash."""

    name: str
    label: str
    enum: EnumType


@define(eq=False, repr=False)
class Named(Type):
    name: str

    def __str__(self) -> str:
        return self.name

    __repr__ = __str__


@define(eq=False, repr=False)
class EnumType(Named):
    members: dict[str, Member] = Factory(dict)
    fields: dict[str, Def] = Factory(dict)  # each gives a member's value for that field


@define(eq=False, repr=False)
class RecordType(Named):
    fields: dict[str, Field] = Factory(dict)
    shown: Def | None = None


@define(eq=False, repr=False)
class Kind(Named):
    parent: Kind | None = None
    own: dict[str, Field | Var | Zone] = Factory(dict)
    shown: Def | None = None

    def lineage(self) -> list[Kind]:
        """This kind and its ancestors, the root first."""
        kinds = [self]
        while parent := kinds[-1].parent:
            kinds.append(parent)
        return kinds[::-1]

    def members(self) -> dict[str, Field | Var | Zone]:
        return {name: member for kind in self.lineage() for name, member in kind.own.items()}


Wrapper = ListType | ZoneType | DesignType | Optional
Keyed = MapType | FamilyType


def optional(type: Type) -> Type:
    return type if isinstance(type, Optional) or type in (NONE, ERROR) else Optional(type)


def present(type: Type) -> Type:
    return type.item if isinstance(type, Optional) else type


def parts(type: Type) -> tuple[Type, ...]:
    """The type and all those it is built from."""
    if isinstance(type, Wrapper):
        return type, *parts(type.item)
    if isinstance(type, Keyed):
        return type, *parts(type.key), *parts(type.item)
    return (type,)


def leaves(type: Type, seen: frozenset[Type] = frozenset()) -> Iterator[Type]:
    """Like `parts`, and through the fields of records too."""
    for part in parts(type):
        yield part
        if isinstance(part, RecordType) and part not in seen:
            for member in part.fields.values():
                yield from leaves(member.type, seen | {part})


def may_hold_pieces(type: Type) -> bool:
    return any(
        isinstance(part, Kind | Variable | MoveType) or part is TARGET for part in leaves(type)
    )


def is_ordered(type: Type) -> bool:
    return all(
        isinstance(part, ListType | EnumType | RecordType)
        or part in (INT, NUMBER, BOOL, TEXT, NEVER, ERROR)
        for part in leaves(type)
    )


def fits(given: Type, wanted: Type) -> bool:
    """Whether a `given` is a `wanted` as it stands."""
    if given is wanted or given == wanted or given in (ERROR, NEVER) or wanted is ERROR:
        return True
    if isinstance(wanted, Optional):
        return given is NONE or fits(present(given), wanted.item)
    if wanted is TARGET:
        return given is PLAYER or isinstance(given, Kind)
    if isinstance(given, Kind):
        return wanted in given.lineage()
    if type(given) is not type(wanted):
        return False
    if isinstance(given, Wrapper) and isinstance(wanted, Wrapper):
        return fits(given.item, wanted.item)
    if isinstance(given, Keyed) and isinstance(wanted, Keyed):
        return fits(given.key, wanted.key) and fits(given.item, wanted.item)
    return wanted == MOVE or (given is INT and wanted is NUMBER)


def common(a: Type, b: Type) -> Type | None:
    """The narrowest type that both fit."""
    if ERROR in (a, b):
        return ERROR
    if fits(a, b):
        return b
    if fits(b, a):
        return a
    if NONE in (a, b):
        return optional(b if a is NONE else a)
    if isinstance(a, Optional) or isinstance(b, Optional):
        shared = common(present(a), present(b))
        return shared and optional(shared)
    if type(a) is not type(b):
        return None
    if isinstance(a, Kind) and isinstance(b, Kind):
        return [kind for kind in a.lineage() if kind in b.lineage()][-1]
    if isinstance(a, Wrapper) and isinstance(b, Wrapper):
        item = common(a.item, b.item)
        return item and type(a)(item)
    if isinstance(a, Keyed) and isinstance(b, Keyed):
        key, item = common(a.key, b.key), common(a.item, b.item)
        return key and item and type(a)(key, item)
    return MOVE if isinstance(a, MoveType) else None


def common_target(a: Type, b: Type) -> Type | None:
    """What players and pieces, or lists of them, are when they stand side by side."""
    targets = (TARGET, Optional(TARGET), ListType(TARGET), ListType(Optional(TARGET)))
    return next((shared for shared in targets if fits(a, shared) and fits(b, shared)), None)


def listed(type: Type) -> Type | None:
    """The type of the items that a value gives when it is used as a list."""
    match present(type):
        case ListType(item) | ZoneType(item) | MapType(item, _):
            return item
        case FamilyType(_, item):
            return ZoneType(item)
    return type if type in (ERROR, NEVER) else None


def bind_variables(
    pattern: Type, given: Type, bindings: dict[Type, Type], keeps_none: bool = False
) -> None:
    """Widens `bindings` so that `given` fits the generic type `pattern`, where it can.

    A variable may stand for a `T?` inside a map, and with `keeps_none` inside a list.
    """
    if not (keeps_none and isinstance(pattern, Variable)):
        given = present(given)
    if isinstance(pattern, Variable):
        known = bindings.get(pattern, given)
        bindings[pattern] = common(known, given) or known
    elif isinstance(pattern, Optional):
        if given is not NONE:
            bind_variables(pattern.item, given, bindings)
    elif isinstance(pattern, ListType) and (item := listed(given)):
        bind_variables(pattern.item, item, bindings, keeps_none)
    elif isinstance(pattern, Wrapper | Keyed) and isinstance(given, Wrapper | Keyed):
        if isinstance(pattern, Keyed) and isinstance(given, Keyed):
            bind_variables(pattern.key, given.key, bindings, True)
        bind_variables(pattern.item, given.item, bindings, isinstance(given, MapType))


def is_generic(type: Type) -> bool:
    if isinstance(type, (Simple, Named)):  # nearly every parameter's type
        return False
    if isinstance(type, Wrapper):
        return is_generic(type.item)
    if isinstance(type, Keyed):
        return is_generic(type.key) or is_generic(type.item)
    return isinstance(type, Variable)


def substitute(pattern: Type, bindings: dict[Type, Type], unknown: Type = NEVER) -> Type:
    """The generic type `pattern` with its variables replaced."""
    if isinstance(pattern, Variable):
        return bindings.get(pattern, unknown)
    if isinstance(pattern, Optional):
        return optional(substitute(pattern.item, bindings, unknown))
    if isinstance(pattern, Wrapper):
        return type(pattern)(substitute(pattern.item, bindings, unknown))
    if isinstance(pattern, Keyed):
        key, item = (substitute(part, bindings, unknown) for part in (pattern.key, pattern.item))
        return type(pattern)(key, item)
    return pattern


def may_hide(type: Type) -> bool:
    """Whether a value may hold a piece that a seat does not know. A text can mention one."""
    return may_hold_pieces(type) or TEXT in leaves(type)


def is_plain(type: Type) -> bool:
    """Whether its values neither hold a piece, nor lead to one, as a zone leads to its holder."""
    return not (may_hide(type) or any(isinstance(part, ZoneType) for part in leaves(type)))
