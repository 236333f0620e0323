"""Card tables and deck lists, as rows of cells that know where they are."""

from ruledeck.tables.card_tables import Row, inline_table, read_table
from ruledeck.tables.cells import cell_bool, cell_int, cell_items, cell_number
from ruledeck.tables.deck_lists import read_deck_list

__all__ = [
    "Row",
    "cell_bool",
    "cell_int",
    "cell_items",
    "cell_number",
    "inline_table",
    "read_deck_list",
    "read_table",
]
