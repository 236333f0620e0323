"""Every character of a file as tokens, comments and spaces included, for tools that rewrite it.

Only the parser can tell a keyword from a name, or a move's text from code, so the tokens that it
read are used as they are. What lies between them, or in lines that it skipped, is scanned alone.
"""

from __future__ import annotations

import enum
from collections.abc import Iterator

from attrs import frozen

from ruledeck.source import Source, Span
from ruledeck.syntax.builders.declarations import row_comment_start
from ruledeck.syntax.parser import parsed_lexemes
from ruledeck.syntax.scanner import RESERVED, Lexeme, Scanner


class TokenKind(enum.Enum):
    KEYWORD = enum.auto()
    NAME = enum.auto()  # a game's or module's may hold hyphens
    NUMBER = enum.auto()
    STRING = enum.auto()  # with its quotes, and with the expressions between its braces
    SYMBOL = enum.auto()
    ROW = enum.auto()  # a line of an inline table
    MOVE = enum.auto()  # unquoted move text in a test, or the whole list after `others`
    COMMENT = enum.auto()
    SPACE = enum.auto()  # an indent too
    NEWLINE = enum.auto()
    ERROR = enum.auto()  # a stray character, or a string that is never closed


@frozen
class Token:
    """`text` is normalized. `span.original_text` and `span.editor_range` are as it was written."""

    kind: TokenKind
    text: str
    span: Span


_KINDS = {
    "NAME": TokenKind.NAME,
    "MODULE": TokenKind.NAME,
    "NUMBER": TokenKind.NUMBER,
    "STRING": TokenKind.STRING,
    "MOVE_TEXT": TokenKind.MOVE,
    "MOVE_LIST": TokenKind.MOVE,
    "UNCLOSED": TokenKind.ERROR,
    "STRAY": TokenKind.ERROR,
}


def tokenize(source: Source) -> list[Token]:
    """The tokens of any text, with or without errors. Joined, they give that text back."""
    tokens = []
    start = 0
    for kind, text in _pieces(source):
        if text:
            end = start + len(text)
            tokens.append(Token(kind, text, source.span(start, end)))
            start = end
    return tokens


def _pieces(source: Source) -> Iterator[tuple[TokenKind, str]]:
    """The text in order, in pieces that may be empty."""
    scanner = Scanner(source)
    parsed = {lexeme.start: lexeme for lexeme in parsed_lexemes(source)}
    at = 0
    while at < len(source.text):
        scanned = scanner.token(at, len(source.text))
        lexeme = parsed.get(scanned.start, scanned)
        yield TokenKind.SPACE, source.text[at : lexeme.start]
        if lexeme.kind == "_NEWLINE":
            comment, newline, _ = lexeme.text.partition("\n")
            yield TokenKind.COMMENT, comment
            yield TokenKind.NEWLINE, newline
        elif lexeme.kind == "ROW":
            comment_start = row_comment_start(lexeme.text)
            cells = lexeme.text[:comment_start].rstrip(" \t")
            yield TokenKind.ROW, cells
            yield TokenKind.SPACE, lexeme.text[len(cells) : comment_start]
            yield TokenKind.COMMENT, lexeme.text[comment_start:]
        else:
            yield _kind(lexeme), lexeme.text
        at = lexeme.end


def _kind(lexeme: Lexeme) -> TokenKind:
    if lexeme.kind == "NAME" and lexeme.text in RESERVED:  # in a line that was not parsed
        return TokenKind.KEYWORD
    if lexeme.kind in _KINDS:
        return _KINDS[lexeme.kind]
    return TokenKind.KEYWORD if lexeme.text.isalpha() else TokenKind.SYMBOL
