"""The text of a table's cell as a number, a yes or no, or a list.

Each reader raises `ValueError` with the cause in plain words; the caller adds row and column.
"""

from __future__ import annotations

import re
from fractions import Fraction

from ruledeck import limits
from ruledeck.source.text import quoted_word

_TO_ASCII = str.maketrans("−–‒‐‑－．０１２３４５６７８９", "------.0123456789")
_DECIMAL = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_FRACTION = re.compile(r"([-+]?[0-9]+) ?/ ?([0-9]+)")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[, '’.][0-9]{3})+(?:[.,][0-9]+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?[0-9]+,[0-9]+")
_DOT_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}")
_SPREADSHEET_ERROR = re.compile(r"#(?:[A-Z/0]+[!?]?|#+)|Err:[0-9]+")
_TOO_LARGE = f"number too large; keep to {limits.DIGITS} digits"
_BOOLS = {"true": True, "yes": True, "false": False, "no": False}


def cell_number(text: str) -> Fraction:
    """`3`, `2.5`, `2.5E+03` or `7/2`, exactly."""
    written = text.strip().translate(_TO_ASCII)
    if sum(map(str.isdigit, written)) > limits.DIGITS:
        raise ValueError(_TOO_LARGE)
    if _DECIMAL.fullmatch(written):
        value = Fraction(written)
        if max(abs(value.numerator), value.denominator) >= 10**limits.DIGITS:
            raise ValueError(_TOO_LARGE)
        return value
    if parts := _FRACTION.fullmatch(written):
        if not int(parts[2]):
            raise ValueError(f"{_shown(text)} divides by zero")
        return Fraction(int(parts[1]), int(parts[2]))
    raise ValueError(_not_a_number(written))


def cell_int(text: str) -> int:
    """A whole number. Spreadsheets write `3` as `3.0`, so that counts."""
    written = text.strip().translate(_TO_ASCII)
    if _DOT_GROUPED.fullmatch(written):
        raise ValueError(
            f"{_shown(text)} could be {written.replace('.', '')} or a decimal; "
            "write a whole number with digits only"
        )
    value = cell_number(text)
    if value.denominator != 1:
        raise ValueError(f"{_shown(text)} is not a whole number")
    return int(value)


def cell_bool(text: str) -> bool:
    word = text.strip().casefold()
    if word not in _BOOLS:
        raise ValueError(f"{_shown(text)} is not `yes`, `no`, `true` or `false`")
    return _BOOLS[word]


def cell_items(text: str) -> list[str]:
    return [item for piece in re.split("[,;]", text) if (item := piece.strip())]


def _not_a_number(written: str) -> str:
    shown = _shown(written)
    if _SPREADSHEET_ERROR.fullmatch(written):
        return f"{shown} is a spreadsheet's error, not a number; mend the formula and export again"
    if written.startswith("="):
        return f"{shown} is a formula, not a number; export the values instead"
    if _GROUPED.fullmatch(written):
        return (
            f"{shown} has a mark between its digits; write thousands as `1200`, decimals as `1.2`"
        )
    if _DECIMAL_COMMA.fullmatch(written):
        return (
            f"{shown} has a comma; write a decimal with a point, as `{written.replace(',', '.')}`"
        )
    if any(map(str.isdigit, written)):
        return f"{shown} is not a plain number; write the number alone, such as `3`"
    return f"{shown} is not a number"


def _shown(text: str) -> str:
    text = " ".join(text.split())
    if not text:
        return "an empty cell"
    return quoted_word(text)
