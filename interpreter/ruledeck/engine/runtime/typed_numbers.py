"""Numbers that are typed and not listed, such as a bet of up to a million.

`typed(least..most)` gives a small spread of its numbers, so the list of moves stays short. To try
a text that is not in that list, the machine lists the moves again on a copy of the heap that names
the numbers in the text, and the spread then includes those that are in range.

Such a move has no position in the list. Its index is its text, packed into a negative number, so a
history is still a list of whole numbers that can be played again.
"""

from __future__ import annotations

import re

from attrs import Factory, define, frozen

from ruledeck import limits
from ruledeck.engine.runtime.values import TYPING, Heap
from ruledeck.ir.operations import Items

_LISTED_IN_FULL = 12
_SPREAD = (1, 10, 100, 250, 500, 750)  # thousandths of the way from the least to the most
_SIGNIFICANT_DIGITS = 2
_MOST_NUMBERS = 8  # read from one text
_NUMBER = re.compile(rf"(?<!\S)-?[0-9]{{1,{limits.DIGITS}}}(?!\S)")


@frozen
class NumberRange:
    """Where a move takes any whole number in a range. `action` is None in a `choose`."""

    action: str | None
    least: int
    most: int


@define
class Typing:
    """The numbers that were typed, and the ranges that listing the moves has come to."""

    numbers: tuple[int, ...]
    ranges: list[NumberRange] = Factory(list)


def typing_of(text: str) -> Typing:
    return Typing(tuple(map(int, _NUMBER.findall(text)[:_MOST_NUMBERS])))


def spread(heap: Heap, least: int, most: int, action: str | None) -> Items:
    """The numbers that are listed: both ends, their neighbours, and round numbers in between."""
    if most - least < _LISTED_IN_FULL:
        return tuple(range(least, most + 1))
    numbers = {least, least + 1, most - 1, most}
    numbers.update(_rounded(least + (most - least) * part // 1000) for part in _SPREAD)
    if typing := heap[TYPING]:
        numbers.update(typing.numbers)
        typing.ranges.append(NumberRange(action, least, most))
    return tuple(sorted(number for number in numbers if least <= number <= most))


def _rounded(number: int) -> int:
    return round(number, _SIGNIFICANT_DIGITS - len(str(abs(number))))


def packed(text: str) -> int:
    """It is below -1, which stands for a time-out."""
    return -int.from_bytes(text.encode())


def unpacked(index: int) -> str:
    return (-index).to_bytes((index.bit_length() + 7) // 8).decode(errors="replace")
