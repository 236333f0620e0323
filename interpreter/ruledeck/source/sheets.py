"""Names of tables and of a workbook's sheets, and places in a sheet as its editor gives them.

A sheet is read as text: a line for each row, with tabs between its cells. So it has spans, and is
saved with a game, like any other table.
"""

from __future__ import annotations

import os
import re

from attrs import frozen

DELIMITED = (".csv", ".tsv")
WORKBOOKS = (".xlsx", ".xlsm", ".ods")

_SHEET_MARK = "#"
_NAME = re.compile(rf"(.*?(?:{'|'.join(map(re.escape, WORKBOOKS))}))(?:{_SHEET_MARK}(.*))?", re.I)
_QUOTED_CELL = re.compile(r'"[^"]*"?')
_LETTERS = 26


@frozen
class Sheet:
    """Where a source's text came from. `others` are the workbook's other sheets."""

    workbook: str
    name: str
    others: tuple[str, ...]

    @property
    def advice(self) -> str:
        """For when the cards seem to be on another sheet; empty if there is none."""
        if not self.others:
            return ""
        example = f"{os.path.basename(self.workbook)}{_SHEET_MARK}{self.others[0]}"
        return f'name the sheet, as in "{example}"; the others are {", ".join(self.others)}'

    def place(self, row: int, text_before: str) -> str:
        """Names the cell that follows this part of a row's line."""
        column = _QUOTED_CELL.sub("", text_before).count("\t") + 1
        return f"sheet `{self.name}`, cell {cell_name(row, column)}"


def split_sheet(name: str) -> tuple[str, str | None]:
    """The file and the sheet in a name such as `cards.xlsx#Units`."""
    found = _NAME.fullmatch(name)
    return (found[1], found[2]) if found else (name, None)


def is_workbook(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def is_table(name: str) -> bool:
    return name.lower().endswith(DELIMITED) or is_workbook(name)


def cell_name(row: int, column: int) -> str:
    """`C7`, for row 7 and column 3."""
    letters = ""
    while column:
        column, letter = divmod(column - 1, _LETTERS)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row}"


def column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * _LETTERS + ord(letter) - ord("A") + 1
    return number
