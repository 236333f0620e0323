"""Layers of names, and what a declared name can mean.

A layer is one set of names: a library module, the game with all its files, or one variant.
"""

from __future__ import annotations

import enum
from collections.abc import Iterator
from functools import cached_property
from typing import Final

from attrs import Factory, define, frozen

from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.syntax import nodes


@frozen
class Seat:
    """A name from a line like `players South, North`."""

    name: str
    number: int


class Broken(enum.Enum):
    """The meaning of a name whose declaration did not parse. Its uses cause no message."""

    BROKEN = enum.auto()


BROKEN: Final = Broken.BROKEN

Named = (
    model.Option
    | model.Tag
    | model.Var
    | model.Zone
    | model.Def
    | model.Routine
    | t.EnumType
    | t.RecordType
    | t.Kind
)
Meaning = Named | Seat | Broken

# Two sorts of name are kept under keys that no identifier can spell. The `play:` block is one,
# since a game may also have an action called `play`. A player's variables and zones are the other.
PLAY = "play:"
_PLAYER_PREFIX = "."


def player_key(name: str) -> str:
    return _PLAYER_PREFIX + name


def is_player_key(key: str) -> bool:
    return key.startswith(_PLAYER_PREFIX)


def player_names(keys: list[str]) -> list[str]:
    """The names of the players' variables and zones among these keys."""
    return [key.removeprefix(_PLAYER_PREFIX) for key in keys if is_player_key(key)]


@define(eq=False, repr=False)
class Layer:
    origin: model.Origin
    root: str
    below: Layer | None = None  # what a variant amends
    needs: tuple[str, ...] = ()  # the variants that this one is written over
    imports: list[Layer] = Factory(list)
    declarations: list[nodes.Declaration] = Factory(list)
    files: list[str] = Factory(list)
    names: dict[str, Meaning] = Factory(dict)
    has_header: bool = False  # a `game` or `variant` line

    def stack(self) -> Iterator[Layer]:
        """This layer, then each that it amends, down to the game."""
        layer: Layer | None = self
        while layer:
            yield layer
            layer = layer.below

    @cached_property
    def visible(self) -> list[Layer]:
        """The layers whose names this one sees, nearest first. Ask only once loading is done."""
        own = list(self.stack())
        return own + [module for layer in reversed(own) for module in reversed(layer.imports)]

    @cached_property
    def written_names(self) -> set[str]:
        """Every name in its text, declared or used. Ask only once loading is done."""
        found = set()
        for node in nodes.walk(*self.declarations):
            if isinstance(node, nodes.Name):
                found.add(node.text)
            elif _takes_from_a_zone(node):
                found.add("move")
        return found


def _takes_from_a_zone(node: nodes.Node) -> bool:
    is_destroy = isinstance(node, nodes.Command) and node.verb == "destroy"
    return is_destroy or isinstance(node, nodes.Move)
