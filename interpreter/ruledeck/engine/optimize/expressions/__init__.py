"""Turns expressions into Python functions. Start at `emitter.py`."""
