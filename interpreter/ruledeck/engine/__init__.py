"""Runs a checked game: state, evaluation, hooks, choices, chance, views and records."""
