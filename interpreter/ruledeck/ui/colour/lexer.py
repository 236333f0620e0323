"""A Pygments lexer for rules, and coloured lines for the terminal and for HTML."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from itertools import groupby

from pygments.lexer import RegexLexer, bygroups, include
from pygments.token import Comment, Keyword, Name, Number, Operator, String, Text, _TokenType
from rich.text import Text as RichText

from ruledeck.source.text import harmless
from ruledeck.ui.colour.patterns import ESCAPE, PATTERNS, STRING_END, STRING_START, Style

_TOKEN_TYPES = {
    Style.COMMENT: Comment.Single,
    Style.KEYWORD: Keyword,
    Style.OPERATOR_WORD: Operator.Word,
    Style.OPERATOR: Operator,
    Style.CONSTANT: Keyword.Constant,
    Style.NUMBER: Number,
    Style.TYPE: Name.Class,
    Style.FUNCTION: Name.Function,
    Style.PROVIDED: Name.Builtin.Pseudo,
    Style.NAME: Name,
    Style.MOVE: String.Other,
    Style.PLAIN: Text,
}

# The types that Ruledeck colours, each with an HTML class, a terminal style and a colour on white.
_PALETTE = (
    ((Comment,), "comment", "dim", "#59636e"),
    ((Keyword.Constant, Number, Name.Builtin), "constant", "cyan", "#0550ae"),
    ((Keyword, Operator.Word), "keyword", "magenta", "#8250df"),
    ((String,), "string", "green", "#116329"),
    ((Name.Class,), "type", "yellow", "#953800"),
    ((Name.Function,), "function", "blue", "#0a3069"),
)
CSS = " ".join(f"pre .{name} {{ color: {colour} }}" for _, name, _, colour in _PALETTE)
_TERMINAL_STYLES = {name: style for _, name, style, _ in _PALETTE}


class RulesLexer(RegexLexer):
    name = "Ruledeck"
    aliases = ("ruledeck", "rules")
    filenames = ("*.rules",)
    flags = re.MULTILINE

    tokens = {  # noqa: RUF012
        "root": [
            (STRING_START, String, "string"),
            *((each.regex, bygroups(*map(_TOKEN_TYPES.get, each.styles))) for each in PATTERNS),
            (r".|\n", Text),
        ],
        "string": [
            (ESCAPE, String.Escape),
            (r"\{", String.Interpol, "braces"),
            (rf"{STRING_END}|$", String, "#pop"),
            (rf"(?:(?!{STRING_END})[^{{\\\n])+|.", String),
        ],
        "braces": [
            (r"\{", String.Interpol, "#push"),
            (r"\}|$", String.Interpol, "#pop"),
            include("root"),
        ],
    }


def runs(line: str) -> Iterator[tuple[str | None, str]]:
    """The line in pieces, each with its class in the palette."""
    pieces = RulesLexer().get_tokens_unprocessed(harmless(line))
    for name, run in groupby(pieces, lambda piece: _class_of(piece[1])):
        yield name, "".join(text for _, _, text in run)


def _class_of(type: _TokenType) -> str | None:
    lineage = set(type.split())
    return next((name for types, name, _, _ in _PALETTE if lineage.intersection(types)), None)


def for_terminal(line: str, margin: str = "") -> RichText:
    return RichText.assemble(
        margin, *((text, _TERMINAL_STYLES[name]) if name else text for name, text in runs(line))
    )


def for_html(line: str) -> str:
    """Escaped, and with the classes that `CSS` styles."""
    return "".join(
        f'<span class="{name}">{html.escape(text)}</span>' if name else html.escape(text)
        for name, text in runs(line)
    )
