"""Card tables, workbooks and deck lists, as rows of cells that know where they are.

Few games need `deck_lists` or `workbooks`, so each is imported where it is used.
"""

from ruledeck.tables.card_tables import (
    MAX_PROBLEMS,
    OTHER_HEADINGS,
    Row,
    capped,
    column_key,
    inline_table,
    read_table,
    rows_from_header,
)
from ruledeck.tables.cells import (
    cell_bool,
    cell_int,
    cell_items,
    cell_number,
    is_tick,
    with_decimal_point,
)
from ruledeck.tables.delimited import DecimalCommaCell, row_span
from ruledeck.tables.warnings import card_warnings

__all__ = [
    "MAX_PROBLEMS",
    "OTHER_HEADINGS",
    "DecimalCommaCell",
    "Row",
    "capped",
    "card_warnings",
    "cell_bool",
    "cell_int",
    "cell_items",
    "cell_number",
    "column_key",
    "inline_table",
    "is_tick",
    "read_table",
    "row_span",
    "rows_from_header",
    "with_decimal_point",
]
