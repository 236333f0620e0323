"""Builds Python functions from `ast` nodes, and makes them charge the step budget."""
