"""Lays out what a seat is shown as lines of styled text, and fits them to the screen."""
