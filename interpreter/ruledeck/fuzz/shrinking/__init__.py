"""Simplifies a failing game: `shrinker` its set-up and moves, then `chance_lines` its chance."""
