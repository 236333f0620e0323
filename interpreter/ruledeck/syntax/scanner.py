"""Tokens, one at a time from any offset.

The scanner keeps no position of its own, so the parser can go back and read a word another way.
"""

from __future__ import annotations

import functools
import re

from ruledeck.source import Source
from ruledeck.source.readonly import readonly
from ruledeck.syntax import lalr

# Every other keyword is a name wherever a name fits.
RESERVED = frozenset({"and", "or", "not", "if", "else", "for", "in", "is", "true", "false", "none"})
BRACKETS = {"(": ")", "[": "]", "{": "}"}
CLOSERS = frozenset(BRACKETS.values())
COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "in"})
# Each opening quote, with those that may close it.
QUOTES = {'"': '"', "“": '”"', "”": '”"', "„": '“”"'}

_NEXT_LINE = re.compile(r"^([ \t]*)[^ \t\n#]", re.MULTILINE)
_PLAIN_STRING = re.compile(r'"[^"{\\\n]*"')
_ZERO_WIDTH_JOINERS = "\u200c\u200d"


@readonly
class Lexeme:
    """A token as the parser takes it, with offsets in place of a span.

    `kind` is a terminal of the grammar (a symbol's is its own text), UNCLOSED or STRAY.
    """

    kind: str
    text: str
    start: int
    end: int


@readonly
class Line:
    indent: str
    start: int


@functools.cache
def _token_pattern() -> re.Pattern[str]:
    tables = lalr.load()
    symbols = sorted((s for s in tables["literals"] if not s.isalpha()), key=len, reverse=True)
    return re.compile(
        r"[ \t]*(?:"
        rf"(?P<NAME>{tables['patterns']['NAME']})"
        rf"|(?P<STRING>[{''.join(QUOTES)}])"
        rf"|(?P<symbol>{'|'.join(map(re.escape, symbols))})"
        rf"|(?P<NUMBER>{tables['patterns']['NUMBER']})"
        r"|(?P<_NEWLINE>(?:#[^\n]*)?(?:\n|\Z))"
        r"|(?P<STRAY>.))"
    )


class Scanner:
    def __init__(self, source: Source) -> None:
        self.text = source.text
        self.span = source.span
        self._is_ascii = self.text.isascii()
        self._match = _token_pattern().match

    def next_line(self, offset: int) -> Line | None:
        """The first line from `offset` on that holds more than a comment."""
        found = _NEXT_LINE.search(self.text, offset)
        return Line(found[1], found.end(1)) if found else None

    def line_end(self, offset: int) -> int:
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end

    def token(self, offset: int, limit: int) -> Lexeme:
        found = self._match(self.text, offset, limit)
        assert found and found.lastgroup
        kind = found.lastgroup
        text = found[kind]
        end = found.end()
        start = end - len(text)
        if kind == "symbol":
            kind = text
        elif kind == "NAME":
            if not self._is_ascii:
                while end < limit and _continues_name(self.text[end]):
                    end += 1
                text = self.text[start:end]
        elif kind == "STRING":
            end = string_end(self.text, start, limit)
            if end < 0:
                kind, end = "UNCLOSED", min(limit, self.line_end(start))
            text = self.text[start:end]
        return Lexeme(kind, text, start, end)


def _continues_name(character: str) -> bool:
    return f"_{character}".isidentifier() or character in _ZERO_WIDTH_JOINERS


def string_end(text: str, start: int, limit: int) -> int:
    """The offset after the string or the braces that open at `start`; -1 if the line ends first."""
    if plain := _PLAIN_STRING.match(text, start, limit):
        return plain.end()
    awaited = [QUOTES.get(text[start], "}")]
    at = start + 1
    while at < limit and (character := text[at]) != "\n":
        at += 1
        if character in awaited[-1]:
            awaited.pop()
            if not awaited:
                return at
        elif character == "\\" and text[at : at + 1] != "\n":
            at += 1
        elif character == "{":
            awaited.append("}")
        elif character in QUOTES and awaited[-1] == "}":
            awaited.append(QUOTES[character])
    return -1
