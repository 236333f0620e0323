"""The values of the heap's `MODE`, which says how the expressions in ops are evaluated.

One more, `UNDOABLE`, is in `runtime/values.py`, since bots use it too. Under optimised code it is
a list, which counts as `UNDOABLE` and holds the results kept by `expressions/memos.py`.
"""

IDLE = None  # between moves; they are walked
WALK = "walk"
CAUTIOUS = "cautious"  # optimised; after a failure the walk goes on from there, with a new budget

SET_ASIDE_ONE_IN = 10  # of a move's steps under optimised code, for listing the next moves
NO_MEMOS: tuple[object, ...] = (None,) * 64  # a slot for each rule whose results can be kept
