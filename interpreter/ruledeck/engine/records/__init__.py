"""A game as data that outlives the process: its steps, its saved file and its pickle."""
