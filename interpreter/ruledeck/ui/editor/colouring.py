"""Semantic tokens: the lexer's colours, for an editor that has no grammar of its own."""

from __future__ import annotations

from lsprotocol import types as lsp

from ruledeck.source import Position, Source
from ruledeck.ui.colour.lexer import runs

# The protocol's name for each class of the palette.
_TOKEN_TYPES = {
    "comment": "comment",
    "constant": "number",
    "keyword": "keyword",
    "string": "string",
    "type": "type",
    "function": "function",
}
LEGEND = lsp.SemanticTokensLegend(list(_TOKEN_TYPES.values()), [])


def semantic_tokens(source: Source) -> list[int]:
    """Five numbers for each token, whose place is given from that of the one before."""
    data: list[int] = []
    last = Position(0, 0)
    for number, line in enumerate(source.lines, 1):
        column = 1
        for name, text in runs(line):
            if name:
                start = source.to_editor(number, column)
                length = source.to_editor(number, column + len(text)).character - start.character
                offset = start.character - (last.character if start.line == last.line else 0)
                data += [start.line - last.line, offset, length, list(_TOKEN_TYPES).index(name), 0]
                last = start
            column += len(text)
    return data
