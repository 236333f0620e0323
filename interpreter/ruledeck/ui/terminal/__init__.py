"""Playing and replaying games in a terminal. Nothing here knows any game."""
