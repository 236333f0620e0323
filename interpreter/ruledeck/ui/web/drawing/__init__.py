"""Turns what one viewer knows of a game into data for the browser to draw. Start at `scenes.py`."""
