"""The values of the heap's `MODE`, which says how the expressions in ops are evaluated.

One more, `UNDOABLE`, is in `runtime/values.py`, since bots use it too.
"""

IDLE = None  # between moves; they are walked
WALK = "walk"
CAUTIOUS = "cautious"  # optimised; after a failure the walk goes on from there, with a new budget
