"""Checks expressions, statements and the rules that hold them, and gives their `ir` trees."""
