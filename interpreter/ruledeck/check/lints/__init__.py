"""Looks over the checked rules as a whole, for errors and warnings that no one line shows."""
