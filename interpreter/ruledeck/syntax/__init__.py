"""Text to tokens and syntax trees, with source spans."""

from ruledeck.syntax import nodes
from ruledeck.syntax.cell_rules import parse_cell
from ruledeck.syntax.formatter import formatted
from ruledeck.syntax.parser import parse, parse_expression, parse_statements
from ruledeck.syntax.strings import quote
from ruledeck.syntax.tokens import Token, TokenKind, tokenize

__all__ = [
    "Token",
    "TokenKind",
    "formatted",
    "nodes",
    "parse",
    "parse_cell",
    "parse_expression",
    "parse_statements",
    "quote",
    "tokenize",
]
