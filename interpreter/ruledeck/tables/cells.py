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
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?: [0-9:]+)?")
_COMMA_DECIMAL = re.compile(r"[-+]?(?:[0-9]+|[1-9][0-9]{0,2}(?:[. ][0-9]{3})+),[0-9]+ ?%?")
_AMBIGUOUS_COMMA = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
_ZERO = re.compile(r"0(?:[.,]0+)? ?%?|-")
_TICKS = ("x", "✓", "✔", "☑", "☒", "✅", "[x]")
# A spreadsheet exports a checkbox in the language that it is set to.
_TRUE = ("true", "yes", "y", "1", "1.0", "wahr", "vrai", "verdadero", "vero", "waar", *_TICKS)
_FALSE = ("false", "no", "n", "0", "0.0", "falsch", "faux", "falso", "onwaar", "☐", "[ ]")


def with_decimal_point(text: str) -> str:
    """`2,5` as `2.5`. `1,200` is left to be refused, since it may be a thousand times more."""
    written = text.strip().translate(_TO_ASCII)
    if not _COMMA_DECIMAL.fullmatch(written) or _AMBIGUOUS_COMMA.fullmatch(written):
        return text
    return re.sub("[. ]", "", written).replace(",", ".")


def cell_number(text: str) -> Fraction:
    """`3`, `2.5`, `2.5E+03`, `7/2` or `50%`, exactly."""
    written = text.strip().translate(_TO_ASCII)
    if written.endswith("%") and _DECIMAL.fullmatch(percent := written[:-1].rstrip()):
        return cell_number(percent) / 100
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
    if written.endswith("%"):
        raise ValueError(f"{_shown(text)} is a percentage; drop the `%`, or declare a `Number`")
    value = cell_number(text)
    if value.denominator != 1:
        raise ValueError(f"{_shown(text)} is not a whole number")
    return int(value)


def cell_bool(text: str) -> bool:
    word = _word(text)
    if word not in (*_TRUE, *_FALSE):
        raise ValueError(f"{_shown(text)} is not `yes`, `no`, `true` or `false`")
    return word in _TRUE


def is_tick(text: str) -> bool:
    return _word(text) in _TICKS


def is_filler(text: str) -> bool:
    """Whether a spreadsheet puts this in a row with no card: an unticked box, a formula's zero."""
    return _word(text) in _FALSE or bool(
        _ZERO.fullmatch(text) or _SPREADSHEET_ERROR.fullmatch(text)
    )


def _word(text: str) -> str:
    return text.strip().casefold().removesuffix("\N{VARIATION SELECTOR-16}")


def cell_items(text: str) -> list[str]:
    return [item for piece in re.split("[,;]", text) if (item := piece.strip())]


def _not_a_number(written: str) -> str:
    shown = _shown(written)
    if _SPREADSHEET_ERROR.fullmatch(written):
        return f"{shown} is a spreadsheet's error, not a number; mend its formula"
    if written.startswith("="):
        return f"{shown} is a formula, not a number; save or export its value"
    if _DATE.fullmatch(written):
        return f"{shown} is a date, not a number; a spreadsheet makes one of `1/2`, so write `0.5`"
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
