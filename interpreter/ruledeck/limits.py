"""The budgets that make any rules file safe to open and run."""

FILE_BYTES = 1_000_000
TREE_DEPTH = 200
CALL_DEPTH = 200
DIGITS = 100
ITEMS = 100_000
STEPS = 1_000_000
PLAYERS = 26
