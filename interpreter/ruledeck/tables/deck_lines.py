"""One line of a deck list as a count and a card, however a person or a card site wrote it.

The game's own names decide between readings, so `7 of Clubs` is one card if there is such a card.
A line is taken apart only as far as it must be to name one.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

from attrs import evolve

from ruledeck.source import Span
from ruledeck.syntax.nodes import Cell

COUNT = r"[-−]?[0-9０-９][0-9０-９.,]*+"

_MAX_LINE = 300  # characters; a longer line gets only the plainest reading
_MAX_NOTES = 8  # taken off one name
_MAX_PARTS_OF_NAME = 3  # between commas or `and`
_TIMES = "[xX×✕*]"
_DASH = "[-–—]"
# The marked count is tried first, for `7 of Clubs x2`.
_PLAIN_FORMS = (
    re.compile(rf"(?P<name>.*\S)\s++[xX×]\s?(?P<count>{COUNT})"),
    re.compile(rf"(?P<count>{COUNT})(?:\s?{_TIMES})?\s++(?P<name>.+)"),
)
_OTHER_FORMS = tuple(
    re.compile(form.replace("N", "(?P<count>[0-9]++)").replace("CARD", r"(?P<name>\S.*?)"))
    for form in (
        rf"N\s*(?:{_TIMES}|{_DASH}|[:,;]|(?i:cop(?:y|ies) of|of))\s*CARD",  # 4 - Fox, 4xFox
        rf"[(\[]?{_TIMES}?\s?N\s?{_TIMES}?[)\]]?:?\s+CARD",  # x4 Fox, (4) Fox
        r"N(?=[^\W\d_])CARD",  # 4Fox
        rf"CARD\s*[(\[]{_TIMES}?\s?N\s?(?:{_TIMES}|cop(?:y|ies))?[)\]]",  # Fox (4)
        rf"CARD(?:\s*(?:{_DASH}|[:,;=×*])\s*|\s+){_TIMES}?N\s?(?:{_TIMES}|cop(?:y|ies))?",  # Fox: 4
    )
)
_SYMBOL = "[•‣·⁃\u2190-\u21ff\u25a0-\u27bf\u2b00-\u2bff\ufe0f\u200d\U0001f000-\U0001faff]"
_BULLETS = re.compile(rf"(?:(?:{_DASH}|[*+>])\s+(?:\[[ xX]\]\s+)?|(?:{_SYMBOL}|```)\s*)++")
_WRAPPED = re.compile(r"(?:\*\*?|__?|`|\[\[?|[\"“„«'‘])\s*(.+?)\s*(?:\*\*?|__?|`|\]\]?|[\"”“»'’])")
_BRACKETED = r"\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}"
_COLLECTOR_NUMBER = r"\#?(?:[A-Z0-9]{1,5}-)?[A-Z]{0,4}[0-9]{1,4}[a-z★†]?(?:/[0-9]+)?"
_LEADING_SET = re.compile(r"\[[^\[\]]*\]\s*")
_TRAILING_NOTE = re.compile(
    rf"""\s*(?:{_BRACKETED})(?:\s+{_COLLECTOR_NUMBER})?$  # (ABC) 14
    | \s+[A-Z][A-Z0-9-]{{1,6}}[ -]{_COLLECTOR_NUMBER}(?:\ [A-Z]{{2}})?$  # ABC 14 PH
    | \|[A-Z0-9]{{2,6}}(?:\|[0-9]{{1,4}})?$  # |ABC|14
    | \s+(?:\*[A-Z]+\*|\^[^^]*\^|\#\S+|{_SYMBOL}+)$  # foil marks and tags
    | \s+(?:{_DASH}\s+)?(?:[$€£]\ ?[0-9.,]+|[0-9.,]+\ ?[$€£])$  # a price
    | \s*(?:[,;.]|```)$
    """,
    re.VERBOSE,
)
_REMARK = re.compile(r"\s+(?://|--|<-|;)")
_BETWEEN_CARDS = re.compile(r"[,;]\s++(?=[0-9])")
_MAYBE_BETWEEN_CARDS = re.compile(r"[,;]\s++(?:and\s++)?|\s(?:and|&|\+)\s++")
_PLAIN_MARKS = str.maketrans(
    dict.fromkeys("‘’‚‛′´`ʼ", "'") | dict.fromkeys("“”„″«»", '"') | dict.fromkeys("‐‑‒–—―−", "-")
)


class Counted(NamedTuple):
    """`copies` is None for one copy."""

    copies: Cell | None
    name: Cell


class CardNames:
    """The game's cards, found whatever the letter case, spacing and typographic marks."""

    def __init__(self, names: Collection[str]) -> None:
        self._exact = set(names)
        self._loose: dict[str, list[str]] = {}
        for name in names:
            for key in {_spaced(name), _plain(name)}:
                self._loose.setdefault(key, []).append(name)

    def find(self, written: Cell) -> Cell | None:
        """The cell with the card's own name as its text."""
        if written.text in self._exact:
            return written
        for fold in (_spaced, _plain):
            if len(found := self._loose.get(fold(written.text), [])) == 1:
                return evolve(written, text=found[0])
        return None

    def within(self, written: Cell) -> Cell | None:
        """As `find`, but the name may have quotes, a set code or other notes round it."""
        return next(filter(None, map(self.find, _without_notes(written))), None)


def _spaced(name: str) -> str:
    return " ".join(re.split(r"[\s_-]+", name.casefold().strip()))


def _plain(name: str) -> str:
    name = unicodedata.normalize("NFKC", name.translate(_PLAIN_MARKS))
    return _spaced(re.sub(r" ?/+ ?", "/", " ".join(name.split())))


def read_line(line: Cell, names: CardNames) -> list[Counted]:
    """The cards that the line names: usually one, and none if they are not the game's."""
    if found := _read_card(line, names):
        return [found]
    if not _MAYBE_BETWEEN_CARDS.search(line.text):
        return []
    # As in a chat message: `4 Fox, 3 Meadow`.
    pieces = [part(line, *at) for at in _between(_BETWEEN_CARDS, line.text)]
    cards = [_read_several(piece, names) for piece in pieces]
    if not any(cards):
        return []
    return [
        card for read, piece in zip(cards, pieces, strict=True) for card in read or [guess(piece)]
    ]


def _read_several(text: Cell, names: CardNames) -> list[Counted]:
    """`Fox x4, Owl and 2 Meadow`, if every part names a card. A name may hold a comma itself."""
    is_short = len(text.text) <= _MAX_LINE
    parts = _between(_MAYBE_BETWEEN_CARDS, text.text) if is_short else [(0, len(text.text))]
    cards = []
    while parts:
        for length in range(min(len(parts), _MAX_PARTS_OF_NAME), 0, -1):
            if card := _read_card(part(text, parts[0][0], parts[length - 1][1]), names):
                cards.append(card)
                del parts[:length]
                break
        else:
            return []
    return cards


def _between(mark: re.Pattern[str], text: str) -> list[tuple[int, int]]:
    marks = list(mark.finditer(text))
    starts = [0, *(found.end() for found in marks)]
    ends = [*(found.start() for found in marks), len(text)]
    return list(zip(starts, ends, strict=True))


def guess(line: Cell) -> Counted:
    """The plainest reading of a line that names no known card."""
    line = _without_bullet(line)
    count, name = next(_counted(line, _PLAIN_FORMS), Counted(None, line))
    if re.fullmatch('["“].+["”]', name.text):
        name = part(name, 1, len(name.text) - 1)
    return Counted(count, name)


def bare_name(name: Cell) -> Cell:
    """Without its set code or other notes, so that a misspelling of it can be recognised."""
    *_, barest = _without_notes(name)
    return barest


def _read_card(line: Cell, names: CardNames) -> Counted | None:
    for find in (names.find, names.within):
        for count, written in _readings(line):
            if name := find(written):
                return Counted(count, name)
    return None


def _readings(line: Cell) -> Iterator[Counted]:
    yield Counted(None, line)
    yield from _counted(line, _PLAIN_FORMS)
    if len(line.text) > _MAX_LINE:
        return
    for bare in _without_notes(_without_bullet(line)):
        yield from _counted(bare, _PLAIN_FORMS + _OTHER_FORMS)
        yield Counted(None, bare)


def _counted(line: Cell, forms: tuple[re.Pattern[str], ...]) -> Iterator[Counted]:
    for form in forms:
        if found := form.fullmatch(line.text):
            yield Counted(part(line, *found.span("count")), part(line, *found.span("name")))


def _without_bullet(line: Cell) -> Cell:
    found = _BULLETS.match(line.text)
    return part(line, found.end(), len(line.text)) if found else line


def _without_notes(name: Cell) -> Iterator[Cell]:
    """The text, and then less and less of it."""
    yield name
    for _ in range(_MAX_NOTES if len(name.text) <= _MAX_LINE else 0):
        text = name.text
        if (found := _TRAILING_NOTE.search(text)) and found.start():
            name = part(name, 0, found.start())
        elif found := _WRAPPED.fullmatch(text):
            name = part(name, *found.span(1))
        elif (found := _LEADING_SET.match(text)) and found.end() < len(text):
            name = part(name, found.end(), len(text))
        elif remarks := list(_REMARK.finditer(text)):
            name = part(name, 0, remarks[-1].start())
        else:
            return
        yield name


def part(cell: Cell, start: int, end: int) -> Cell:
    source, line, column = cell.span.source, cell.span.line, cell.span.column
    return Cell(Span(source, line, column + start, line, column + end), cell.text[start:end])
