"""The cards of a deck list, without its headings, comments and sideboard.

A line that names no card is passed over in silence only if it is plainly a heading. Anything else
gets a warning or an error, since it may be a misspelt card.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from ruledeck import limits
from ruledeck.source import Diagnostic
from ruledeck.source.text import counted, quoted_word
from ruledeck.syntax.nodes import Cell
from ruledeck.tables.card_tables import is_total
from ruledeck.tables.deck_lines import CardNames, Counted, bare_name, guess, part, read_line

# A row whose count has a cell of its own, or a typed line.
Entry = Counted | Cell

COMMENT = re.compile(r"(?:^[ \t]*(?:#|//)|[ \t]#(?=\s)).*")
SIDEBOARD = re.compile(r"side ?(?:board|deck)?|sb|maybe ?(?:board)?|considering", re.IGNORECASE)

_MAX_UNREAD_LINES = 200  # past this it is another game's list, and gets only the plainest reading
_MAIN = re.compile(r"(?:main ?)?(?:deck|board|list)|main|deck ?list|commanders?", re.IGNORECASE)
_COMMON_HEADING = re.compile(
    r"about|companion|cards?|total cards|(?:creature|land|spell|instant|artifact|enchantment"
    r"|planeswalker|unit|event|action|item|character|monster|trap|trainer|other)s?|sorceries"
    r"|pok[eé]mon|energy|hero|leader|identity",
    re.IGNORECASE,
)
_MARKED_HEADING = re.compile(r".*:|(?:\*\*|__|==|--|\[).*(?:\*\*|__|==|--|\]):?|;.*")
_PROPERTY = re.compile(r"(?:deck(?: name)?|name|title|author|format|by)[:= ] ?\S.*", re.I)
_HEADING_COUNT = re.compile(r"[(\[:] ?([0-9]{1,6})(?: cards?)?[)\]]?:?$")
_NOT_WORDS = re.compile(r"[\W\d_]+")
_SIDEBOARD_LINE = re.compile(rf"(?:{SIDEBOARD.pattern}):\s*+(?![0-9]+(?: cards?)?$)", re.IGNORECASE)
_SIDEBOARD_TAG = re.compile(rf"[(\[,#*](?:{SIDEBOARD.pattern})(?:[)\],{{*]|$)", re.IGNORECASE)
_LABEL = re.compile(r"(?:\[[^\]]{1,30}\] )?(?P<words>[^\W\d][^:]{0,40}):\s+")  # [10:15] Sam:
_SENTENCE = re.compile(r"https?://\S|(?: [a-z][a-z'’,]*+){3}")
_LINE_NUMBER = re.compile(r"([0-9]{1,6})[.)]\s+")


class DeckReader:
    """`is_literal` reads as the first release did: a comment means nothing, and `2.` is a count."""

    def __init__(self, names: CardNames, problems: list[Diagnostic], is_literal: bool) -> None:
        self._names = names
        self._problems = problems
        self._is_literal = is_literal
        self._deck: list[Counted] = []
        self._sideboard: list[Counted] = []
        self._sideboard_mark: Cell | None = None
        self._in_sideboard = False
        self._all_have_counts = False
        self._unread_lines = 0

    def cards(self, entries: Sequence[Entry]) -> list[Counted]:
        """A name that is not the game's is left for the caller to report."""
        if not self._is_literal:
            entries = _without_numbering(entries)
        lines = [self._cards_on(entry) for entry in entries]
        self._all_have_counts = any(lines) and all(n for cards in lines for n, _ in cards)
        for index, entry in enumerate(entries):
            if lines[index] and (tag := self._sideboard_tag(entry, lines[index][-1].name)):
                self._sideboard_mark = self._sideboard_mark or tag
                self._sideboard += lines[index]
            elif lines[index]:
                self._add(lines[index])
            elif isinstance(entry, Cell):
                following = (lines[at] for at in range(index + 1, len(lines)))
                self._other_line(entry, takewhile(bool, following))
        if self._sideboard_mark and self._sideboard:
            self._problems.append(sideboard_note(self._sideboard_mark, len(self._sideboard)))
        elif start := _after_bare_blank(entries, lines):
            message = "the cards after this blank line are in the deck"
            fix = "if they are a sideboard, put `Sideboard:` above them; if not, any `# comment`"
            self._warn("blank-line", message, start, fix)
        return self._deck

    def _cards_on(self, entry: Entry) -> list[Counted]:
        if isinstance(entry, Counted):
            return [Counted(entry.copies, self._names.within(entry.name) or entry.name)]
        line = _without_comment(entry)
        if not line.text:
            return []
        if self._unread_lines > _MAX_UNREAD_LINES:
            count, written = guess(line)
            name = self._names.within(written)
            return [Counted(count, name)] if name else []
        cards = read_line(line, self._names) or self._after_label(line)
        if not cards:
            self._unread_lines += 1
        return cards

    def _after_label(self, line: Cell) -> list[Counted]:
        """The cards in `Lands: 3 Meadow`, or on the first line of a chat message."""
        label = _LABEL.match(line.text)
        if not label or _SIDEBOARD_LINE.match(line.text):
            return []
        cards = read_line(part(line, label.end(), len(line.text)), self._names)
        if _PROPERTY.fullmatch(line.text) and not any(count for count, _ in cards):
            return []  # a deck that is named after a card
        words = label["words"]
        if cards and not (_MAIN.fullmatch(words) or _COMMON_HEADING.fullmatch(words)):
            message = f"{quoted_word(words)} is skipped, and the cards after it are in the deck"
            self._warn("skipped-line", message, line, "delete it, or begin the line with `#`")
        return cards

    def _sideboard_tag(self, entry: Entry, name: Cell) -> Cell | None:
        """The `[Sideboard]` after a card's name."""
        if self._is_literal or not isinstance(entry, Cell):
            return None
        tag = _SIDEBOARD_TAG.search(entry.text, name.span.end_column - entry.span.column)
        return part(entry, *tag.span()) if tag else None

    def _add(self, cards: list[Counted]) -> None:
        (self._sideboard if self._in_sideboard else self._deck).extend(cards)

    def _other_line(self, whole: Cell, following: Iterator[list[Counted]]) -> None:
        line = _without_comment(whole)
        if self._is_literal and not line.text:
            return
        words = " ".join(
            _NOT_WORDS.sub(" ", _HEADING_COUNT.sub("", line.text or whole.text)).split()
        )
        count, name = guess(line)
        if prefix := _SIDEBOARD_LINE.match(line.text):
            self._sideboard_mark = self._sideboard_mark or line
            if prefix.end() < len(line.text):
                self._sideboard.append(guess(part(line, prefix.end(), len(line.text))))
                # `SB:` marks one line, and the whole word begins a section.
                self._in_sideboard |= not prefix[0].casefold().startswith("sb")
                return
        if SIDEBOARD.fullmatch(words):
            self._in_sideboard = True
            self._sideboard_mark = self._sideboard_mark or whole
        elif _MAIN.fullmatch(words):
            self._in_sideboard = False
        elif not line.text or (words.casefold() in ("cards", "cards total")):
            pass
        elif is_total(Cell(line.span, words)):
            self._add([Counted(None, Cell(line.span, words))])
        elif count and _COMMON_HEADING.fullmatch(words) and count.text == str(_sum(following)):
            pass  # 12 Creatures
        elif count or not self._is_heading(line, words, following):
            self._add([Counted(count, bare_name(name) if name.text else line)])

    def _is_heading(self, line: Cell, words: str, following: Iterator[list[Counted]]) -> bool:
        if _COMMON_HEADING.fullmatch(words) or _MARKED_HEADING.fullmatch(line.text):
            return True
        if not self._deck and _PROPERTY.fullmatch(line.text):
            return True
        below = list(following)
        counts = [count.text if count else "1" for cards in below for count, _ in cards]
        if stated := _HEADING_COUNT.search(line.text):
            is_heading = _sum(below) == int(stated[1])
        elif self._all_have_counts and (_SENTENCE.search(line.text) or line.span.line == 1):
            is_heading = True
        else:  # a title, unless the cards below it do without counts too
            is_heading = _begins_block(line) and bool(set(counts) - {"1"})
        if is_heading and not (stated and len(counts) > 1):
            message = f"{quoted_word(line.text)} is no card, so it is skipped as a heading"
            self._warn("skipped-line", message, line, "mend its name, or begin the line with `#`")
        return is_heading

    def _warn(self, code: str, message: str, cell: Cell, fix: str) -> None:
        self._problems.append(Diagnostic(code, message, cell.span, fix, "warning"))


def sideboard_note(mark: Cell, lines: int) -> Diagnostic:
    message = f"the sideboard ({counted(lines, 'line')}) is left out of the deck"
    fix = "to play with one of its cards, move it to the main deck"
    return Diagnostic("sideboard", message, mark.span, fix, "warning")


def _sum(lines: Iterable[list[Counted]]) -> int:
    counts = [count.text if count else "1" for cards in lines for count, _ in cards]
    return sum(int(n) for n in counts if n.isdecimal() and len(n) <= limits.DIGITS)


def _without_comment(line: Cell) -> Cell:
    return part(line, 0, len(COMMENT.sub("", line.text).rstrip()))


def _begins_block(line: Cell) -> bool:
    return not line.span.source.line(line.span.line - 1).strip(" \t`~")


def _without_numbering(entries: Sequence[Entry]) -> Sequence[Entry]:
    """In a list that goes `1.`, `2.`, `3.`, those are not counts."""
    found = [_LINE_NUMBER.match(e.text) if isinstance(e, Cell) else None for e in entries]
    numbers = [int(number[1]) for number in found if number]
    goes_up = all(b in (a + 1, 1) for a, b in zip([0, *numbers], numbers, strict=False))
    if not goes_up:
        return entries
    return [
        part(entry, number.end(), len(entry.text)) if number and isinstance(entry, Cell) else entry
        for entry, number in zip(entries, found, strict=True)
    ]


def _after_bare_blank(entries: Sequence[Entry], lines: list[list[Counted]]) -> Cell | None:
    """Where the last group of cards begins, if only a blank line sets it off.

    That is how some card sites mark a sideboard.
    """
    typed = [entry for entry in entries if isinstance(entry, Cell)]
    if len(typed) < len(entries):
        return None
    starts = [index for index in range(1, len(typed)) if _begins_block(typed[index])]
    is_double_spaced = len(starts) == len(typed) - 1 > 1
    if not starts or is_double_spaced or not all(lines[starts[-1] - 1 :]):
        return None
    return typed[starts[-1]]
