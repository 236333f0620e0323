"""The normal form that every reader sees: NFC, LF line ends, plain spaces, nothing invisible."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

_OTHER_LINE_ENDS = "\r\x0b\x0c\x85\u2028\u2029"
LINE_END = re.compile(f"\r{{0,2}}\n|[{_OTHER_LINE_ENDS}]")
# Editors break a line inside a table's cell with these, so there they do not end the row.
ROW_END = re.compile("\r{0,2}\n|[\r\x0c]")
CELL_BREAK = "\u2028"  # the normal form of such a break
DOS_END_OF_FILE = "\x1a"

_CELL_BREAKS = re.compile("[\x0b\x85\u2029]")
_FENCE = re.compile(r"^[ \t]*(?:`{3,}|~{3,})[ \t]*[\w+.-]*[ \t]*$", re.MULTILINE)
_ODD_SPACE = re.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\ufeff\u200b\u2060\xad]")


def plain_lines(text: str) -> str:
    """With LF line ends, and without the code fences that a chat puts round it."""
    if any(end in text for end in _OTHER_LINE_ENDS):  # far quicker than a search by pattern
        text = LINE_END.sub("\n", text)
    return _FENCE.sub("", text) if "```" in text or "~~~" in text else text


def plain_rows(text: str) -> str:
    """A table with LF row ends, and one kind of break inside its cells."""
    rows = _CELL_BREAKS.sub(CELL_BREAK, ROW_END.sub("\n", text))
    return rows if "\n" in rows.strip() else LINE_END.sub("\n", text)


def plain_characters(text: str) -> str:
    """`text` without invisible characters, and with one kind of space."""
    return _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text))


def compose(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def original_offsets(line: str) -> list[int]:
    """For each character of a line's normal form, and for its end, the offset in `line`.

    An invisible character belongs to the character before it, or to the first one. So the offsets
    begin at 0 and no part of `line` falls between two characters.
    """
    offsets = [0]
    for cluster, end in _clusters(line):
        offsets += [end] * len(compose(cluster))
    return offsets


def _clusters(line: str) -> Iterator[tuple[str, int]]:
    """The shortest runs that NFC treats separately, each with the offset after it."""
    cluster = ""
    for offset, character in enumerate(line):
        plain = plain_characters(character)
        if cluster and plain and not _joins(cluster, plain):
            yield cluster, offset
            cluster = ""
        cluster += plain
    yield cluster, len(line)


def _joins(cluster: str, character: str) -> bool:
    if unicodedata.combining(unicodedata.normalize("NFD", character)[0]):
        return True
    # Some letters compose with the one before, as in Hangul.
    return compose(cluster + character) != compose(cluster) + compose(character)
