"""String literals, in both directions: their parts when read, and `quote` to write one."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections.abc import Iterator

from ruledeck.source import Mistake
from ruledeck.syntax.scanner import Scanner, string_end

_ESCAPES = {"n": "\n", "t": "\t", '"': '"', "\\": "\\", "{": "{", "}": "}", "“": "“", "”": "”"}
_WRITTEN = {"\n": "\\n", "\t": "\\t", '"': '\\"', "\\": "\\\\", "{": "\\{", "}": "\\}"}
_SURROGATES = range(0xD800, 0xE000)
_SPECIAL = re.compile(r"\\u\{([0-9a-fA-F]{1,6})\}|\\(.)|[{}]")


def quote(text: str) -> str:
    """A string literal that reads back as exactly `text`, even after a trip through a file."""

    def written(character: str, ascii_only: bool) -> str:
        if character in _WRITTEN:
            return _WRITTEN[character]
        if character.isprintable() and (character.isascii() or not ascii_only):
            return character
        return f"\\u{{{ord(character):x}}}"

    body = "".join(written(character, False) for character in text)
    if not unicodedata.is_normalized("NFC", body):  # the reader would compose its accents
        body = "".join(written(character, True) for character in text)
    return f'"{body}"'


def string_parts(scanner: Scanner, start: int, end: int) -> Iterator[str | tuple[int, int]]:
    """The literal stretches of a string, and the offsets of what stands between its braces."""
    text = scanner.text
    at, last = start + 1, end - 1
    literal: list[str] = []
    while found := _SPECIAL.search(text, at, last):
        literal.append(text[at : found.start()])
        at = found.end()
        if found[0] != "{":
            literal.append(_unescaped(scanner, found))
            continue
        if stretch := "".join(literal):
            yield stretch
        literal = []
        at = string_end(text, found.start(), last)
        if not text[found.end() : at - 1].strip():
            raise Mistake(
                "empty-braces",
                "braces in a text hold a value to show, but these are empty",
                scanner.span(found.start(), at),
                "put a value between them, or write `\\{\\}` for the braces themselves",
            )
        yield found.end(), at - 1
    if stretch := "".join(literal) + text[at:last]:
        yield stretch


def _unescaped(scanner: Scanner, found: re.Match[str]) -> str:
    span = scanner.span(*found.span())
    if found[0] == "}":
        raise Mistake(
            "unmatched-bracket",
            "this `}` closes no `{`",
            span,
            "write `\\}` for the brace itself",
        )
    if found[1]:
        code = int(found[1], 16)
        if code <= sys.maxunicode and code not in _SURROGATES:
            return chr(code)
        raise Mistake(
            "bad-escape",
            f"`{found[0]}` is not a character",
            span,
            "give a Unicode number in hexadecimal, such as `\\u{2660}`",
        )
    if found[2] in _ESCAPES:
        return _ESCAPES[found[2]]
    raise Mistake(
        "bad-escape",
        f"`{found[0]}` means nothing in a text",
        span,
        "write `\\\\` for a backslash, or `/` between folders; "
        'the other escapes are `\\"`, `\\{`, `\\}`, `\\n`, `\\t` and `\\u{2660}`',
    )
