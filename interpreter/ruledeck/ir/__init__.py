"""The checked form of a game: what the checker produces and the engine runs."""
