"""The budgets that make any rules file safe to open and run."""

import sys

FILE_BYTES = 1_000_000
WORKBOOK_BYTES = 30_000_000  # unpacked, and without its pictures
WORKBOOK_CELLS = 2_000_000
TREE_DEPTH = 200
CALL_DEPTH = 200
DIGITS = 100
ITEMS = 100_000
STEPS = 1_000_000
PLAYERS = 26

# By default, a tool counts a game as unfinished after this many moves.
MAX_MOVES = 5_000


def deep_recursion() -> None:
    """Makes room for `CALL_DEPTH` calls of a def. Much more could overflow a 1 MB stack."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 3000))
