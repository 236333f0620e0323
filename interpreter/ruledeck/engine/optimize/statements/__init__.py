"""Turns runs of statements into Python functions. Start at `fragments.py`."""
