"""Colour for rules: one list of words, and the lexer and TextMate grammar that are made of it."""
