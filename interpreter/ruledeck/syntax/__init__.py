"""Text to syntax trees, with source spans."""

from ruledeck.syntax import nodes
from ruledeck.syntax.parser import parse, parse_expression, parse_statements
from ruledeck.syntax.strings import quote

__all__ = ["nodes", "parse", "parse_expression", "parse_statements", "quote"]
