"""Text to syntax trees, card tables and deck lists, all with source spans."""

from ruledeck.syntax import nodes
from ruledeck.syntax.card_tables import Row, inline_table, read_table
from ruledeck.syntax.cells import cell_bool, cell_int, cell_items, cell_number
from ruledeck.syntax.deck_lists import read_deck_list
from ruledeck.syntax.parser import parse, parse_expression, parse_statements
from ruledeck.syntax.reader import decode, read_source
from ruledeck.syntax.strings import quote

__all__ = [
    "Row",
    "cell_bool",
    "cell_int",
    "cell_items",
    "cell_number",
    "decode",
    "inline_table",
    "nodes",
    "parse",
    "parse_expression",
    "parse_statements",
    "quote",
    "read_deck_list",
    "read_source",
    "read_table",
]
