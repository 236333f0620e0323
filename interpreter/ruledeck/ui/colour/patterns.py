"""What is coloured, as patterns that both Python and TextMate's Oniguruma read the same way.

Each looks at one line only. At each place the first that matches wins, and its groups get its
styles. Strings nest, so the lexer and the TextMate grammar each handle those in their own way.
"""

from __future__ import annotations

import enum
from collections.abc import Iterable
from typing import NamedTuple

from ruledeck.ui.colour import words


class Style(enum.Enum):
    """Each value is the TextMate scope."""

    COMMENT = "comment.line.number-sign"
    KEYWORD = "keyword.control"
    OPERATOR_WORD = "keyword.operator.wordlike"  # the scope that VS Code's own themes colour
    OPERATOR = "keyword.operator"
    CONSTANT = "constant.language"
    NUMBER = "constant.numeric"
    TYPE = "entity.name.type"
    FUNCTION = "entity.name.function"
    PROVIDED = "variable.language"
    NAME = "variable.other"
    MOVE = "string.unquoted"
    PLAIN = "meta.plain"


class Pattern(NamedTuple):
    """The groups of `regex` cover all that it matches."""

    regex: str
    styles: tuple[Style, ...]


def _any(choices: Iterable[str]) -> str:
    return rf"(?:{'|'.join(choices)})\b"


STRING_START = '["“”„]'
STRING_END = '["“”]'
ESCAPE = r"\\."

_NAME = r"[^\W\d]\w*"
_GAP = r"[ \t]+"
_INDENT = r"^[ \t]*"
_NOT_AS_NAME = r"(?![(\[.]|[ \t]*(?:[-+*]?=|[,)\]}]))"  # not called, indexed, assigned or listed
_NOT_A_FIELD = r"(?![ \t]*:[ \t]*[A-Z]\w*\??[ \t]*(?:of\b|=|#|$))"
_AMEND = _any(("replace", "extend", "remove"))
_DECLARE = _any(words.DECLARATIONS) + _NOT_AS_NAME + _NOT_A_FIELD
_DECLARE_RULE = _any(("def", "to", "phase", "action", "before", "after", "modify", "restrict"))
_STATEMENT = _any(words.STATEMENTS) + _NOT_AS_NAME + _NOT_A_FIELD
_STEP = _any(words.STEPS + words.PREFERENCES)
_FIRST_WORD = _any(("start", "expect", "while", "each", "changes", "pick"))
_SECOND_WORD = _any(words.SECOND_WORDS) + _NOT_AS_NAME
_AFTER_VALUE = r'(?<=[\w)\]}"”?])'
_SEAT = r"[A-Z]\w*"
_MOVE_TEXT = r'[^\s#"“„]\S*(?:[ \t]+[^\s#]\S*)*'
_KEYWORD, _PLAIN = Style.KEYWORD, Style.PLAIN

PATTERNS = (
    Pattern(r"(#.*)", (Style.COMMENT,)),
    Pattern(rf"({_INDENT})(\|.*\|)({_GAP})(#.*)", (_PLAIN, _PLAIN, _PLAIN, Style.COMMENT)),
    Pattern(rf"({_INDENT})(\|.*)", (_PLAIN, _PLAIN)),
    Pattern(
        rf"(^{_GAP})({_SEAT})(:{_GAP})({_MOVE_TEXT})", (_PLAIN, Style.TYPE, _PLAIN, Style.MOVE)
    ),
    Pattern(
        rf"(^{_GAP}|(?<=[:=]){_GAP})({_FIRST_WORD})({_GAP})({_SECOND_WORD})",
        (_PLAIN, _KEYWORD, _PLAIN, _KEYWORD),
    ),
    Pattern(
        rf"^((?:{_AMEND}{_GAP})?{_FIRST_WORD})({_GAP})({_SECOND_WORD})",
        (_KEYWORD, _PLAIN, _KEYWORD),
    ),
    Pattern(
        rf"({_INDENT})((?:{_AMEND}{_GAP})?{_DECLARE_RULE})({_GAP})(?!your )({_NAME})",
        (_PLAIN, _KEYWORD, _PLAIN, Style.FUNCTION),
    ),
    Pattern(rf"({_INDENT})((?:{_AMEND}{_GAP})?{_DECLARE})", (_PLAIN, _KEYWORD)),
    Pattern(rf"(^{_GAP})({_STEP}){_NOT_AS_NAME}{_NOT_A_FIELD}", (_PLAIN, _KEYWORD)),
    Pattern(rf"(^{_GAP}|(?<=[:=]){_GAP}|(?<=return){_GAP})({_STATEMENT})", (_PLAIN, _KEYWORD)),
    Pattern(
        rf"{_AFTER_VALUE}({_GAP}|,{_GAP}(?=winners|scores))"
        rf"({_any((*words.CONNECTIVES, 'winners', 'scores'))})(?![(\[.,)\]}}]|{_GAP}[-+*=]=)",
        (_PLAIN, _KEYWORD),
    ),
    Pattern(rf"(?<!\.)(\.)({_NAME})", (_PLAIN, Style.NAME)),
    Pattern(rf"({_any(words.CONTROL)})", (_KEYWORD,)),
    Pattern(rf"({_any(words.OPERATORS)})", (Style.OPERATOR_WORD,)),
    Pattern(rf"({_any(words.CONSTANTS)})", (Style.CONSTANT,)),
    Pattern(rf"({_any(words.PROVIDED_NAMES)})", (Style.PROVIDED,)),
    Pattern(r"([A-Z]\w*)", (Style.TYPE,)),
    Pattern(rf"({_NAME})(?=\()", (Style.FUNCTION,)),
    Pattern(rf"({_NAME})", (Style.NAME,)),
    Pattern(r"([0-9]+(?:\.[0-9]+)?)", (Style.NUMBER,)),
    Pattern(r"(\.\.|[-+*/%<>=!|]+)", (Style.OPERATOR,)),
)
