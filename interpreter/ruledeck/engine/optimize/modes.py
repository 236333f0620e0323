"""The values of the heap's `MODE`, which says how the expressions in ops are evaluated."""

IDLE = None  # between moves; they are walked
WALK = "walk"
UNDOABLE = "undoable"  # optimised; a failure takes back the whole move
CAUTIOUS = "cautious"  # optimised; after a failure the walk goes on from there, with a new budget
