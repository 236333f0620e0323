"""A pass over a workbook's XML that holds it to the limits, and finds the cells calamine misses.

A few bytes can claim a cell in row 1,048,576, or repeat a long text a million times. And calamine
gives an empty cell both for an error such as `#REF!` and for a formula with no stored value, where
a card would then take its field's default without a word.
"""

from __future__ import annotations

import io
import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import product
from xml.etree.ElementTree import Element, iterparse

from attrs import Factory, define

from ruledeck import limits
from ruledeck.source.sheets import column_number

Parts = dict[str, bytes]  # the files inside a workbook
_Place = tuple[int, int]  # row and column, from 1

_REFERENCE = re.compile(r"([A-Za-z]{1,7})([0-9]{1,10})")


class TooLarge(Exception):
    """The message says what the workbook has too much of."""


@define
class Survey:
    """`missed` has the text of each cell that calamine would leave empty."""

    missed: dict[_Place, str] = Factory(dict)
    uncalculated: list[_Place] = Factory(list)
    rows: int = 0
    columns: int = 0
    characters: int = 0

    def extend(self, row: int, column: int, characters: int) -> None:
        """Notes a filled cell."""
        self.rows = max(self.rows, row)
        self.columns = max(self.columns, column)
        self.characters += characters
        _check_size([self])

    def add_formula(self, place: _Place, formula: str) -> None:
        self.missed[place] = "=" + formula.rpartition(":=")[2]
        self.uncalculated.append(place)


def surveyor(parts: Parts) -> Callable[[str], Survey]:
    """Gives a sheet's survey from its name. Both raise `TooLarge`.

    calamine reads all of an `.ods` on opening it, so all of that is surveyed at once.
    """
    if "content.xml" in parts:
        return dict(_ods_sheets(parts["content.xml"])).__getitem__
    return lambda name: _xlsx_sheet(parts, name)


def _check_size(sheets: list[Survey]) -> None:
    if sum(sheet.rows * sheet.columns for sheet in sheets) > limits.WORKBOOK_CELLS:
        raise TooLarge(f"over {limits.WORKBOOK_CELLS:,} cells, from A1 to the last that is filled")
    if sum(sheet.characters for sheet in sheets) > limits.WORKBOOK_BYTES:
        raise TooLarge(f"over {limits.WORKBOOK_BYTES:,} characters of text")


def _elements(data: bytes, *names: str) -> Iterator[Element]:
    """Each element with one of these names, as it closes. It is emptied afterwards."""
    if b"<!DOCTYPE" in data.replace(b"\0", b""):  # its entities could expand without limit
        raise ValueError("no workbook has a document type")
    for _, element in iterparse(io.BytesIO(data)):
        if _name(element) in names:
            yield element
            element.clear()


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _attribute(element: Element, name: str, default: str = "") -> str:
    """Its value, in whichever namespace."""
    found = (value for key, value in element.items() if key.rpartition("}")[2] == name)
    return next(found, default)


def _text(element: Element) -> str:
    return "".join(element.itertext())


# Excel's format


def _xlsx_sheet(parts: Parts, name: str) -> Survey:
    shared = [len(_text(item)) for item in _elements_of(parts, "/sharedstrings.xml", "si")]
    survey = Survey()
    row = 0
    for line in _elements(_xlsx_part(parts, name), "row"):
        row, column = int(line.get("r", row + 1)), 0
        for cell in line:
            reference = _REFERENCE.fullmatch(cell.attrib["r"]) if "r" in cell.attrib else None
            if "r" in cell.attrib and not reference:
                raise ValueError("not a cell's name")
            column = column_number(reference[1]) if reference else column + 1
            if len(cell):
                _xlsx_cell(survey, (int(reference[2]) if reference else row, column), cell, shared)
    return survey


def _xlsx_cell(survey: Survey, place: _Place, cell: Element, shared: list[int]) -> None:
    inside = {_name(child): _text(child) for child in cell}
    sort, value = cell.get("t"), inside.get("v") or inside.get("is", "")
    survey.extend(*place, shared[int(value)] if sort == "s" and value else len(value))
    if sort == "e":
        survey.missed[place] = value
    elif "f" in inside and not value and sort != "str":
        survey.add_formula(place, inside["f"])


def _xlsx_part(parts: Parts, name: str) -> bytes:
    sheets = _elements_of(parts, "/workbook.xml", "sheet")
    [link] = [_attribute(sheet, "id") for sheet in sheets if sheet.get("name") == name]
    links = _elements_of(parts, "/workbook.xml.rels", "Relationship")
    [target] = [each.attrib["Target"] for each in links if each.get("Id") == link]
    ending = "/" + posixpath.normpath(target).lstrip("./").lower()
    [data] = [data for part, data in parts.items() if f"/{part.lower()}".endswith(ending)]
    return data


def _elements_of(parts: Parts, ending: str, name: str) -> Iterator[Element]:
    for part, data in parts.items():
        if part.lower().endswith(ending):
            yield from _elements(data, name)


# OpenDocument's format


def _ods_sheets(content: bytes) -> Iterator[tuple[str, Survey]]:
    sheets = [Survey()]
    row = 1
    for element in _elements(content, "table-row", "table"):
        if _name(element) == "table":
            _check_size(sheets)
            yield _attribute(element, "name"), sheets[-1]
            sheets.append(Survey())
            row = 1
            continue
        rows = range(row, row + _repeats(element, "number-rows-repeated"))
        row, column = rows.stop, 1
        for cell in element:
            columns = range(column, column + _repeats(cell, "number-columns-repeated"))
            column = columns.stop
            _ods_cell(sheets[-1], rows, columns, cell)


def _ods_cell(survey: Survey, rows: range, columns: range, cell: Element) -> None:
    sorts = [value for key, value in cell.items() if key.endswith("}value-type")]
    formula = _attribute(cell, "formula")
    if not (sorts or formula or len(cell) or any(key.endswith("value") for key in cell.attrib)):
        return
    shown = "\n".join(_text(child) for child in cell if _name(child) == "p")
    spaces = sum(_repeats(each, "c") for each in cell.iter() if _name(each) == "s")
    length = len(shown) + spaces + len(formula) + len(_attribute(cell, "string-value"))
    survey.extend(rows[-1], columns[-1], length * len(rows) * len(columns))
    if "error" in sorts or (shown and not sorts):
        survey.missed |= dict.fromkeys(product(rows, columns), shown)
    elif formula and not sorts and not len(cell):
        survey.add_formula((rows[0], columns[0]), formula)


def _repeats(element: Element, attribute: str) -> int:
    return max(1, int(_attribute(element, attribute, "1")))
