"""Infers the types of expressions. These modules call one another, as expressions nest."""
