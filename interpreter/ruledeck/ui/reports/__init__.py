"""Puts results into words: each command's `blocks`, shown in the terminal or as a `page`."""
