"""Builds a node for each rule of the grammar, from the rule's span and its children."""

from collections.abc import Callable

from ruledeck.syntax.builders import declarations, expressions, statements

Builder = Callable[..., object]


def builder(rule: str) -> Builder:
    """The function or node class that is named after a rule or alias in the grammar."""
    for module in (declarations, statements, expressions):
        if hasattr(module, rule):
            found: Builder = getattr(module, rule)
            return found
    raise LookupError(f"the grammar's rule `{rule}` has no builder")
