"""The step budget, and the built-ins that need a game. `ir/builtins.py` lists every built-in."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence, Sized
from fractions import Fraction
from itertools import chain, combinations

from ruledeck import limits
from ruledeck.engine.runtime.typed_numbers import spread
from ruledeck.engine.runtime.values import KNOWN, STEPS, Design, Heap, Piece, Player, Zone, owner_of
from ruledeck.ir.builtins import BUILTINS
from ruledeck.ir.model import Ability
from ruledeck.ir.operations import Fault, Items, Value, check_size, difference, present
from ruledeck.ir.types import Kind, Member

SCANNED_IN_A_STEP = 32
_TOO_MANY_FOR_SUBSETS = 20  # this many items already have more subsets than a list can hold
_MOST_DECIMAL_PLACES = 4


def refill_steps(heap: Heap) -> None:
    heap[STEPS] = limits.STEPS


def too_deep(name: str) -> Fault:
    message = f"`{name}` calls itself too deeply: the limit is {limits.CALL_DEPTH} calls"
    return Fault(message, kind="loop")


def out_of_steps() -> Fault:
    message = f"the rules took over {limits.STEPS:,} steps without reaching a choice"
    return Fault(message, kind="loop")


def charge_steps(heap: Heap, steps: int) -> None:
    heap[STEPS] -= steps
    if heap[STEPS] < 0:
        raise out_of_steps()


def charge(heap: Heap, items: Items) -> Items:
    """Charges a step for each item, and gives them back."""
    heap[STEPS] -= len(items)
    if heap[STEPS] < 0:
        raise out_of_steps()
    return items


def charge_scan(heap: Heap, items: Sized) -> None:
    """Charges for one pass over a long list. That is far quicker than a step for each item."""
    heap[STEPS] -= len(items) // SCANNED_IN_A_STEP
    if heap[STEPS] < 0:
        raise out_of_steps()


def charge_work(heap: Heap, work: int) -> None:
    """Charges for work in the unit of `ir/costs.py`."""
    charge_steps(heap, work // SCANNED_IN_A_STEP)


def _range(heap: Heap, first: int, last: int) -> Items:
    if last - first >= limits.ITEMS:
        advice = "a player can pick from a longer range if it is written `typed(least..most)`"
        raise Fault(f"too many items: the limit is {limits.ITEMS:,}; {advice}")
    return charge(heap, tuple(range(first, last + 1)))


def _repeat(heap: Heap, items: Items, times: int) -> Items:
    check_size(len(items) * times)
    return charge(heap, items * times if items and times > 0 else ())


def _concatenate(heap: Heap, left: Items, right: Items) -> Items:
    check_size(len(left) + len(right))
    charge_scan(heap, joined := left + right)
    return joined


def _remove(heap: Heap, left: Items, right: Items) -> Items:
    charge_work(heap, len(left) * max(len(right), 1))
    return difference(left, right)


def _subsets(heap: Heap, items: Items, size: int | None) -> Items:
    if size is not None and not 0 <= size <= len(items):
        return ()
    # The count is capped, since the exact one could take long.
    if size is None:
        count = 1 << min(len(items), _TOO_MANY_FOR_SUBSETS)
    else:
        count = math.comb(len(items), min(size, len(items) - size, _TOO_MANY_FOR_SUBSETS))
    check_size(count)
    charge_work(heap, count * (len(items) if size is None else size))
    sizes = range(len(items) + 1) if size is None else [size]
    return charge(heap, tuple(chain.from_iterable(combinations(items, n) for n in sizes)))


def design_of(value: Piece | Design) -> Design:
    return value.design if isinstance(value, Piece) else value


def _as(value: Value, kind: Kind) -> Value:
    if kind not in design_of(present(value)).kinds:
        raise Fault(value, f" is not of the kind {kind}")
    return value


def _as_player(target: Player | Piece) -> Player:
    if not isinstance(target, Player):
        raise Fault(target, " is not a player")
    return target


def _as_piece(target: Player | Piece) -> Piece:
    if not isinstance(target, Piece):
        raise Fault(target, " is a player, not a piece")
    return target


def _targets(move: Items) -> Items:
    """The players and pieces among the arguments that were chosen, and in lists among them."""
    found = []
    for position, parameter in enumerate(move[0].parameters, 1):
        if parameter.source is not None:
            argument = move[position]
            for item in argument if type(argument) is tuple else (argument,):
                if type(item) is Piece or type(item) is Player:
                    found.append(item)
    return tuple(found)


def plain(value: Value) -> str | None:
    """The text of a value that reads the same to everybody, and needs no rule to show it."""
    if isinstance(value, str):
        return value
    if type(value) is int:
        return str(value)
    if isinstance(value, (Player, Design)):
        return value.name
    if isinstance(value, Member):
        return value.label
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Ability):
        return value.text
    return number_text(value) if type(value) is Fraction else None


def number_text(number: int | Fraction) -> str:
    """A decimal where that is exact and short, and otherwise a fraction."""
    for places in range(_MOST_DECIMAL_PLACES + 1):
        if 10**places % number.denominator == 0:
            whole, part = divmod(int(abs(number) * 10**places), 10**places)
            sign = "-" if number < 0 else ""
            return f"{sign}{whole}.{part:0{places}}" if places else f"{sign}{whole}"
    return str(number)


def _zone(heap: Heap, piece: Piece) -> Zone:
    if heap[piece.at] is None:
        raise Fault(piece, " has been destroyed, so it is in no zone")
    return heap[piece.at]  # type: ignore[no-any-return]


def _holder(heap: Heap, piece: Piece) -> Piece | None:
    zone = heap[piece.at]
    return zone.holder if zone and type(zone.holder) is Piece else None


def _in_family(heap: Heap, piece: Piece | None, family: dict[Value, Zone]) -> bool:
    zone = heap[piece.at] if piece else None
    return zone is not None and family.get(zone.key) is zone


def _where(heap: Heap, piece: Piece | None, family: dict[Value, Zone]) -> Value:
    return heap[piece.at].key if piece and _in_family(heap, piece, family) else None


def _belongs_to(heap: Heap, target: Player | Piece | None, player: Player | None) -> bool:
    owner = owner_of(heap, heap[target.at]) if isinstance(target, Piece) else target
    return player is not None and owner is player


def _words(heap: Heap, text: Value) -> Items:
    if not isinstance(text, str):
        raise Fault("a text that holds a piece cannot be split; write the piece's `.name`")
    charge_scan(heap, text)
    return charge(heap, tuple(text.split()))


def _usable(heap: Heap, pieces: Items, player: Player) -> Items:
    return tuple(
        piece
        for piece in pieces
        if heap[piece.at + KNOWN] & player.bit and owner_of(heap, heap[piece.at]) in (player, None)
    )


def pure_function(name: str) -> Callable[..., Value]:
    """The function of a built-in that takes only its operands."""
    return BUILTINS[name].function or OF_DESIGNS[name]


def fold_builtin(name: str, operands: Sequence[Value]) -> tuple[Value] | None:
    """A built-in's value, in a tuple; None if it needs a game, or has no value for these."""
    function = BUILTINS[name].function or OF_DESIGNS.get(name)
    try:
        return (function(*operands),) if function else None
    except Fault:
        return None


OF_DESIGNS: dict[str, Callable[..., Value]] = {
    "as": _as,
    "assumed": _as,
    "is_kind": lambda value, kind: value is not None and kind in design_of(value).kinds,
    "is_card": lambda value, card: value is not None and design_of(value).card is card,
    ".name": lambda value: (value[0] if type(value) is tuple else design_of(value)).name,
    "is_player": lambda target: isinstance(target, Player),
    "as_player": _as_player,
    "as_piece": _as_piece,
    "piece_or_none": lambda target: target if isinstance(target, Piece) else None,
    "targets": _targets,
    ".text": lambda value: design_of(value).text,
}

# These take the heap first: they read the game, or charge its step budget.
WITH_HEAP: dict[str, Callable[..., Value]] = {
    "range": _range,
    "typed": spread,
    "repeat": _repeat,
    "concatenate": _concatenate,
    "remove": _remove,
    "subsets": _subsets,
    "contents": lambda heap, zone: heap[zone.at],
    "in_zone": lambda heap, piece, zone: piece is not None and heap[piece.at] is zone,
    "in_family": _in_family,
    "located": lambda heap, piece, zone: getattr(heap[piece.at], "declared", None) is zone,
    "where": _where,
    "usable": _usable,
    "sees": lambda heap, player, piece: bool(heap[piece.at + KNOWN] & player.bit),
    ".zone": _zone,
    ".owner": lambda heap, piece: owner_of(heap, heap[piece.at]),
    ".holder": _holder,
    ".exists": lambda heap, piece: heap[piece.at] is not None,
    "belongs_to": _belongs_to,
    "words": _words,
    "zone.owner": owner_of,
}
