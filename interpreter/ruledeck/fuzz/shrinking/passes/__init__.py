"""The shrinker's passes. Each takes a `ShrinkState`, and returns once that is exhausted."""
