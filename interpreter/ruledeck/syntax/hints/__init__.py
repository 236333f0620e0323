"""Words the error for a line that does not parse: its likeliest cause, and what to write."""

from ruledeck.syntax.hints.explain import explain
from ruledeck.syntax.hints.failure import BlockKind, ParseFailure
from ruledeck.syntax.hints.foreign import BRACKETS_TO_BREAK, INFIX_OPERATORS

__all__ = ["BRACKETS_TO_BREAK", "INFIX_OPERATORS", "BlockKind", "ParseFailure", "explain"]
