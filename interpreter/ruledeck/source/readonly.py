"""`@readonly`, for the small objects that loading a game makes by the ten thousand.

mypy takes such a class as frozen, and refuses any assignment. At run time nothing is enforced,
since a frozen attrs class costs over twice as much to instantiate. They compare by identity, unless
declared with `eq=True, unsafe_hash=True`.
"""

from functools import partial
from typing import TYPE_CHECKING

from attrs import define, setters

if TYPE_CHECKING:
    from attrs import frozen as readonly
else:
    readonly = partial(define, eq=False, repr=False, on_setattr=setters.NO_OP, weakref_slot=False)

__all__ = ["readonly"]
