"""What a seat sees as a vector of fixed length, by feature hashing: each fact adds to one entry."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import asinh
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ruledeck.engine import PieceView, VarView, View, ZoneView

SIZE = 1024
_LONGEST_NUMBER = 100  # characters; the rules allow no more digits

Tensor = NDArray[np.float32]
Feature = tuple[str, float]


def hashed(features: Iterable[Feature], onto: Tensor | None = None) -> Tensor:
    tensor = np.zeros(SIZE, np.float32) if onto is None else onto.copy()
    for name, value in features:
        tensor[crc32(name.encode(errors="replace")) % SIZE] += value
    return tensor


def of_view(view: View, chosen: Iterable[int]) -> Tensor:
    """`chosen` are the words so far of the seat's own move."""
    return hashed([*_features(view), *of_words(chosen)])


def of_words(chosen: Iterable[int]) -> Iterator[Feature]:
    return ((f"word {at} {word}", 1) for at, word in enumerate(chosen))


def _features(view: View) -> Iterator[Feature]:
    yield f"seat {view.seat}", 1
    yield f"asked {view.player} {view.prompt}", 1
    yield from ((f"phase {phase}", 1) for phase in view.phases)
    yield from _of_places("", view.vars, view.zones)
    for player in view.players:
        yield from _of_places(player.name, player.vars, player.zones)


def _of_places(
    holder: str, variables: Iterable[VarView], zones: Iterable[ZoneView]
) -> Iterator[Feature]:
    for var in variables:
        name = f"{holder}.{var.name}"
        if var.value.removeprefix("-").isdecimal() and len(var.value) <= _LONGEST_NUMBER:
            yield name, asinh(int(var.value))
        yield f"{name} = {var.value}", 1
    for zone in zones:
        name = f"{holder}.{zone.name}[{zone.key}]"
        yield name, asinh(len(zone.pieces))
        for piece in zone.pieces:
            yield from _of_piece(name, piece)
        if zone.pieces and zone.pieces[-1].name is not None:
            yield f"{name} top {zone.pieces[-1].name}", 1


def _of_piece(zone: str, piece: PieceView) -> Iterator[Feature]:
    name = f"{zone} {piece.name}"
    if piece.name is not None:
        yield name, 1
    yield from _of_places(name, piece.vars, piece.zones)
