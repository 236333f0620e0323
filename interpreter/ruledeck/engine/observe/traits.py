"""Features, and how a value is turned into them.

A feature is a short statement, such as "card's cost is at least 4". Statements are the same in
every process and in every variant of a game, so weights can be stored under them and read out.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from attrs import frozen

from ruledeck.engine.runtime.primitives import plain
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import PIECES, Design, Player, Record, Zone
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value

# A number is described by the thresholds that it reaches, so near numbers share most features.
_THRESHOLDS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32, 40, 50, 70, 100, 200, 500, 1000)
_MOST_REMEMBERED = 20_000
_FEW_DESIGNS = 30


@frozen(eq=False)
class Trait:
    """Features that always come together, so that a policy need add up their weights only once.

    `subject` is the sort of move that they describe, and is empty for a fact about the table.
    """

    subject: str
    features: tuple[str, ...]
    interest: int | None = None  # the rules' own advice, if that is what the features describe
    topic: str = ""  # such as "the size of my hand", if it describes something that changes


@lru_cache(maxsize=_MOST_REMEMBERED)
def trait(
    subject: str, features: tuple[str, ...], interest: int | None = None, topic: str = ""
) -> Trait:
    """Traits are compared by identity, which is quick, so equal ones should be one object."""
    return Trait(subject, features, interest, topic)


def is_simple(type: t.Type) -> bool:
    """Whether its values are one word each, and hold no piece."""
    type = t.present(type)
    return type in (t.INT, t.NUMBER, t.BOOL, t.PLAYER) or isinstance(type, t.EnumType | t.Choice)


def has_few_designs(program: Program, kind: t.Type | None) -> bool:
    """Whether each card of this kind comes up often enough to learn when it is good.

    A variant's cards are not counted, so that it is described in the same terms as its base.
    """
    rules = program.rules
    declared = [
        card
        for card in rules.cards.values()
        if kind in card.kind.lineage() and rules.origins.get(card.span.source.name) != "variant"
    ]
    laid_out = {piece.design for piece in program.first_heap[PIECES]}
    made = [design for design in laid_out if not design.card and kind in design.kinds]
    return len(declared) + len(made) <= _FEW_DESIGNS


def spoken(name: str) -> str:
    return name.replace("_", " ")


def of_number(name: str, number: int | Fraction) -> list[str]:
    if number < 0:
        return [f"{name} is at most -{step}" for step in _THRESHOLDS if number <= -step]
    return [f"{name} is at least {step}" for step in _THRESHOLDS if number >= step]


def of_value(name: str, value: Value, seat: int) -> list[str]:
    """Nothing is said of a piece, since the seat may not know it."""
    if type(value) in (int, Fraction):
        return of_number(name, value)
    if type(value) is Player:
        return [f"{name} is {'me' if value.seat == seat else 'a rival'}"]
    if type(value) is Design:
        return of_design(name, value, seat)
    if isinstance(value, Record):
        return _of_fields(name, zip(value.declared.fields, value, strict=True), seat)
    if type(value) is tuple:
        words = dict.fromkeys(filter(None, map(plain, value)))
        return of_number(f"{name}'s size", len(value)) + [f"{name} has {word}" for word in words]
    word = plain(value)
    return [] if word is None else [f"{name} is {word}"]


def of_design(name: str, design: Design, seat: int) -> list[str]:
    kinds = [f"{name} is of kind {kind.name}" for kind in design.shape.lineage[1:]]
    printed = zip((field.name for field in design.fields), design.printed, strict=True)
    return [f"{name} is {design.name}", *kinds, *_of_fields(name, printed, seat)]


def of_categories(name: str, design: Design) -> list[str]:
    """Only the printed fields that sort cards into groups, such as a suit."""
    return [
        f"{name} has the {spoken(field.name)} {value.label}"
        for field, value in zip(design.fields, design.printed, strict=True)
        if isinstance(value, t.Member)
    ]


def _of_fields(name: str, fields: Iterable[tuple[str, Value]], seat: int) -> list[str]:
    return [
        feature
        for field, value in fields
        for feature in of_value(f"{name}'s {spoken(field)}", value, seat)
    ]


def zone_title(zone: Zone, seat: int) -> str:
    """`my hand`, `a rival's hand`, `the deck`."""
    name = spoken(zone.declared.name)
    if type(zone.holder) is not Player:
        return f"the {name}"
    return f"my {name}" if zone.holder.seat == seat else f"a rival's {name}"
