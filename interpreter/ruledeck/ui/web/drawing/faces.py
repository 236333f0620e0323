"""How a card looks, on screen and on paper. Its colour and pattern follow from what is printed."""

from __future__ import annotations

import re
from typing import Literal
from zlib import crc32

from attrs import frozen

from ruledeck.engine import Design
from ruledeck.ir import model
from ruledeck.ir.types import Member
from ruledeck.session import CardFace

_PLAYING_CARD = re.compile(r"(10|[2-9AJQK])([CDHS]?)")
_NUMBERED = re.compile(r"[a-z]*([0-9]{1,3})[a-z]*")  # `red4`, `600m`
_SUITS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠", "": ""}
_RED_SUITS = ("D", "H")
_COLOUR_NAMES = {
    "red": 0, "orange": 25, "yellow": 48, "green": 130, "blue": 215, "purple": 275, "pink": 325,
}  # fmt: skip
_SHADES = {"black": "black", "grey": "grey", "gray": "grey", "white": "white"}
_PRICE_FIELDS = ("price", "cost")
_GOLDEN_ANGLE = 137.5  # degrees; however many hues are taken, they are far apart
_FIRST_HUE = 205
_PATTERNS = 6  # as in faces.css
_MONOGRAM_LENGTH = 2
_LONG_TEXT = 200  # characters on a face, beyond which its type is smaller
_LONGEST_TEXT = 420
_STAT_PADDING = 4  # the room that a stat takes beyond its words, in characters


@frozen
class Stat:
    label: str
    value: str


@frozen
class Pips:
    rank: str
    suit: str
    is_red: bool


@frozen
class Face:
    """`pips` is set for a standard playing card. One that `is_holder` only holds other pieces."""

    name: str
    kind: str
    price: str
    traits: tuple[str, ...]
    stats: tuple[Stat, ...]
    text: str
    pips: Pips | None
    hue: int
    shade: str
    pattern: int
    monogram: str
    length: Literal["short", "long", "longest"]
    is_holder: bool


def styled(face: CardFace, design: Design, rules: model.Rules) -> Face:
    """Flags become traits, and the other fields stats."""
    name = face.name or face.kind
    suit = _suit(design)
    price = next((value for label, value in face.fields if label in _PRICE_FIELDS), "")
    stats = tuple(
        Stat(label, value)
        for label, value in face.fields
        if value and not (label in _PRICE_FIELDS and value == price)
    )
    size = len(face.text) + sum(len(s.label) + len(s.value) + _STAT_PADDING for s in stats)
    return Face(
        name=name,
        kind=re.sub(r"(?<=[a-z])(?=[A-Z])", " ", face.kind),
        price=price,
        traits=tuple(label for label, value in face.fields if not value),
        stats=stats,
        text=face.text,
        pips=_pips(name),
        hue=_hue(design, rules),
        shade=_SHADES.get(suit.name, "") if suit is not None else "",
        pattern=crc32(name.encode(errors="replace")) % _PATTERNS,
        monogram=_monogram(name),
        length="longest" if size > _LONGEST_TEXT else "long" if size > _LONG_TEXT else "short",
        is_holder=is_holder(design),
    )


def is_holder(design: Design) -> bool:
    """Whether it is no card but a thing made of cards, such as a unit."""
    members = design.kind.members().values()
    return design.card is None and any(isinstance(member, model.Zone) for member in members)


def _pips(name: str) -> Pips | None:
    found = _PLAYING_CARD.fullmatch(name)
    return Pips(found[1], _SUITS[found[2]], found[2] in _RED_SUITS) if found else None


def _suit(design: Design) -> Member | None:
    """The first enum that every card of its kind must give, which sorts them as a suit does."""
    printed = zip(design.fields, design.printed, strict=True)
    required = (value for field, value in printed if not field.has_default)
    return next((value for value in required if isinstance(value, Member)), None)


def _hue(design: Design, rules: model.Rules) -> int:
    """By its suit; failing that, by its kind."""
    suit = _suit(design)
    if suit is None:
        number = rules.kinds.index(design.kind) if design.kind in rules.kinds else 0
    elif suit.name in _COLOUR_NAMES:
        return _COLOUR_NAMES[suit.name]
    else:
        number = len(rules.kinds) + suit
    return round(_FIRST_HUE + number * _GOLDEN_ANGLE) % 360


def _monogram(name: str) -> str:
    if number := _NUMBERED.fullmatch(name):
        return number[1]
    words = re.sub(r"(?<=\w)[+/](?=\w)", " ", name).split()
    if len(words) > 1:
        return "".join(word[0] for word in words[:_MONOGRAM_LENGTH])
    return name[:_MONOGRAM_LENGTH]
