"""Knows a move by what it names, and not by its position in a list.

So it can be looked for again after other moves are deleted, or the cards fall differently.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from ruledeck.engine import (
    TIME_OUT,
    TIME_OUT_INDEX,
    Design,
    Game,
    Inspector,
    Outcome,
    Piece,
    Skip,
    Zone,
    is_move,
    plain,
    zones_of,
)
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Items
from ruledeck.ir.types import Member

# Gives the next move's position, or None to give up.
Chooser = Callable[[Inspector], int | None]

# An answer by names alone, which means the same in any game: a text, or a tuple of signatures.
Signature: TypeAlias = "str | tuple[Signature, ...]"

_SIGNATURES_KEPT = 10_000
_GAMES_KEPT = 4
_MOST_HELD = 6  # from the top of a zone, that count as named with it
_CALL_SIZE = 8  # nodes


def signature(value: object) -> Signature:
    if is_move(value):
        return _move_signature(value)
    if type(value) is Piece:
        return value.design.name
    if type(value) is model.Routine:
        return value.name
    if isinstance(value, tuple):
        return tuple(map(signature, value))
    return plain(value) or ""


@lru_cache(maxsize=_SIGNATURES_KEPT)
def _move_signature(move: Items) -> Signature:
    action, _actor, *arguments = move
    return action.name, *map(signature, arguments)


def positions_of(inspector: Inspector, wanted: Signature) -> list[int]:
    """Where the answers with this signature stand."""
    if wanted is TIME_OUT:
        return [TIME_OUT_INDEX] if inspector.state.clock else []
    return [at for at, answer in enumerate(inspector.answers) if signature(answer) == wanted]


def _size(routine: model.Routine) -> int:
    """A call may do anything, so it counts for more than a line."""
    nodes = list(ir.walk(*routine.body))
    return len(nodes) + _CALL_SIZE * sum(isinstance(node, ir.Call) for node in nodes)


@lru_cache(maxsize=256)
def _rule_size(action: model.Routine) -> int:
    is_decline = any(tag.name == "Decline" for tag in action.tags)
    return -1 if is_decline else _size(action) + len(action.parameters)


def idle(inspector: Inspector) -> int:
    """The move that is likely to change least: a skip, or the action with the shortest rule."""
    answers = inspector.answers
    if type(answers[-1]) is Skip:
        return len(answers) - 1
    if len(answers) == 1:
        return 0
    sizes = [_rule_size(answer[0]) if is_move(answer) else 0 for answer in answers]
    return sizes.index(min(sizes))


@lru_cache(maxsize=_GAMES_KEPT)
def _zones_by_key(game: Game) -> dict[tuple[type, object], list[Zone]]:
    """Members are left out, since those of different enums are equal as numbers."""
    found: dict[tuple[type, object], list[Zone]] = defaultdict(list)
    for zone in Inspector.of_setup(game).zones():
        if zone.key is not None and not (zone.is_nested or isinstance(zone.key, Member)):
            found[type(zone.key), zone.key].append(zone)
    return dict(found)


def named_pieces(inspector: Inspector, value: object) -> Iterator[Piece]:
    """The pieces in an answer, those that they hold, and those in a cell or slot that it names."""
    state = inspector.state
    held: Iterable[Zone] = ()
    if type(value) is Piece:
        yield value
        held = zones_of(value.zones)
    elif type(value) is tuple:
        for part in value[2:] if is_move(value) else value:
            yield from named_pieces(inspector, part)
    elif isinstance(value, tuple | int | Design):
        zones = _zones_by_key(state.game).get((type(value), value), ())
        mover = inspector.players[state.player]
        held = [zone for zone in zones if zone.holder in (None, mover)]
    for zone in held:
        for piece in inspector.contents(zone)[-_MOST_HELD:]:
            yield from named_pieces(inspector, piece)


def cards_in(inspector: Inspector, value: object) -> frozenset[str]:
    return frozenset(piece.design.name for piece in named_pieces(inspector, value))


class Step(NamedTuple):
    """`rank` tells answers with one signature apart. `draws` is the chance that followed."""

    seat: int
    signature: Signature
    rank: int
    cards: frozenset[str]
    is_idle: bool
    draws: tuple[Outcome, ...] = ()

    def find(self, inspector: Inspector) -> int | None:
        found = positions_of(inspector, self.signature)
        if len(found) < 2:
            return found[0] if found else None

        def distance(at: int) -> tuple[int, int]:
            cards = cards_in(inspector, inspector.answers[found[at]])
            return len(self.cards.symmetric_difference(cards)), abs(at - self.rank)

        return found[min(range(len(found)), key=distance)]
