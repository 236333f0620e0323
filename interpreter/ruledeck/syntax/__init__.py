"""Text to syntax trees, card tables and deck lists, all with source spans."""

from ruledeck.syntax import nodes
from ruledeck.syntax.parser import parse, parse_expression, parse_statements
from ruledeck.syntax.reader import decode, read_source
from ruledeck.syntax.strings import quote

__all__ = [
    "decode",
    "nodes",
    "parse",
    "parse_expression",
    "parse_statements",
    "quote",
    "read_source",
]
