"""Finds, reads and parses a game's files, and arranges them in layers of names."""
