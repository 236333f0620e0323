"""Puts results into words: one list of `blocks` for each command, shown in the terminal or as a page."""
