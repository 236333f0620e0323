"""A rules file in the one layout: its indents, spaces, blank lines and table columns.

It works on tokens and knows no construct, so new syntax needs nothing here. Lines break where the
author broke them. The result is parsed again, and is given out only if its tree is the same.
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from itertools import chain, groupby, pairwise, repeat, zip_longest

import attrs
from attrs import define

from ruledeck.errors import CheckError, InternalError
from ruledeck.source import Source, Span, decode_text
from ruledeck.syntax import nodes
from ruledeck.syntax.builders.declarations import is_separator, row
from ruledeck.syntax.parser import parse
from ruledeck.syntax.scanner import BRACKETS, CLOSERS
from ruledeck.syntax.tokens import Token, TokenKind, tokenize

_INDENT = "    "
_BEFORE_COMMENT = "  "
_TABLE_WIDTH = 100  # a wider table's last column, which is usually prose, is not padded
_NO_SPACE_BEFORE = CLOSERS | {",", ":", ".", "..", "?"}
_NO_SPACE_AFTER = frozenset(BRACKETS) | {".", ".."}
_KEYWORD_VALUES = frozenset({"true", "false", "none", "proceed"})


@define
class _Line:
    """A line that is not blank."""

    written_indent: int
    code: list[Token]
    comment: str
    blank_above: bool
    level: int = 0  # its indent in the layout
    depth: int = 0  # how many blocks it is in; unlike `level`, brackets do not count
    in_brackets: bool = False

    @property
    def is_row(self) -> bool:
        return bool(self.code) and self.code[0].kind is TokenKind.ROW


def formatted(source: Source) -> str:
    """The text in the layout. Raises `CheckError` if it has syntax errors."""
    tree, mistakes = parse(source)
    if mistakes:
        raise CheckError(mistakes)
    lines = list(_lines(source))
    _set_levels(lines)
    _set_blank_lines(lines)
    text = "".join(_written(lines))
    if text and text != source.text:
        _check_same_tree(tree, text)
    return text.replace("\n", "\r\n") if "\r\n" in source.original else text


def _lines(source: Source) -> Iterator[_Line]:
    last_number = None
    printed = (t for t in tokenize(source) if t.kind not in (TokenKind.SPACE, TokenKind.NEWLINE))
    for number, group in groupby(printed, lambda token: token.span.line):
        tokens = list(group)
        indent = tokens[0].span.column - 1
        comment = _as_written(tokens.pop()) if tokens[-1].kind is TokenKind.COMMENT else ""
        yield _Line(indent, tokens, comment, last_number not in (None, number - 1))
        last_number = number


def _as_written(token: Token) -> str:
    """The author's prose keeps the characters, such as no-break spaces, that reading normalizes."""
    is_prose = token.kind in (TokenKind.STRING, TokenKind.COMMENT)
    return token.span.original_text.rstrip() if is_prose else token.text


# Indents and blank lines


def _set_levels(lines: Sequence[_Line]) -> None:
    """A block is one level in from its header, and so is a bracket's content from its opener."""
    blocks: list[int] = []  # the written indent of each open block
    brackets: list[int] = []  # the level of the line that holds each open bracket
    comments: list[_Line] = []  # those that wait for the next line of code
    for line in lines:
        if not line.code and not brackets:
            comments.append(line)
            continue
        if brackets:
            line.in_brackets = True
            closes = bool(line.code) and _is_symbol(line.code[0], CLOSERS)
            line.level = brackets[-1] if closes else brackets[-1] + 1
        else:
            before = blocks
            blocks = [indent for indent in before if indent < line.written_indent]
            line.level = len(blocks)
            blocks.append(line.written_indent)
            _place_comments(comments, before, line.level)
            comments = []
        line.depth = len(blocks) - 1
        for token in line.code:
            if _is_symbol(token, BRACKETS):
                brackets.append(line.level)
            elif _is_symbol(token, CLOSERS):
                brackets.pop()
    _place_comments(comments, blocks, 0)


def _place_comments(comments: Sequence[_Line], blocks: Sequence[int], next_level: int) -> None:
    """A comment lines up with the code below it, unless it is indented to end a block above."""
    deepest = len(blocks) - 1
    for comment in comments:
        written_level = sum(indent <= comment.written_indent for indent in blocks) - 1
        deepest = max(next_level, min(deepest, written_level))
        comment.level = comment.depth = deepest


def _set_blank_lines(lines: Sequence[_Line]) -> None:
    """There is none at the top of a block, and one below a declaration that has a block."""
    for above, line in pairwise(lines):
        if line.depth > above.depth:
            line.blank_above = False
        elif line.depth == 0 < above.depth and above.code:
            line.blank_above = True


# Spaces


def _written(lines: Sequence[_Line]) -> Iterator[str]:
    texts = _code_texts([line for line in lines if line.code])
    for line in lines:
        parts = [next(texts) if line.code else "", line.comment]
        if line.blank_above:
            yield "\n"
        yield _INDENT * line.level + _BEFORE_COMMENT.join(filter(None, parts)) + "\n"


def _code_texts(lines: Sequence[_Line]) -> Iterator[str]:
    last_token = None
    for is_table, group in groupby(lines, lambda line: line.is_row):
        if is_table:
            yield from _aligned(list(group))
            continue
        for line in group:
            yield "".join(_spaced(line.code, last_token if line.in_brackets else None))
            last_token = line.code[-1]


def _spaced(tokens: Sequence[Token], above: Token | None) -> Iterator[str]:
    """One space parts two tokens, with the usual exceptions. The line continues from `above`."""
    yield _as_written(tokens[0])
    for before, left, right in zip([above, *tokens], tokens, tokens[1:], strict=False):
        is_sign = _is_symbol(left, {"-"}) and not (before and _ends_value(before))
        is_call_or_index = _is_symbol(right, {"(", "["}) and _ends_value(left)
        is_joined = _is_symbol(left, _NO_SPACE_AFTER) or _is_symbol(right, _NO_SPACE_BEFORE)
        if not (is_sign or is_call_or_index or is_joined):
            yield " "
        yield _as_written(right)


def _is_symbol(token: Token, symbols: Container[str]) -> bool:
    return token.kind is TokenKind.SYMBOL and token.text in symbols


def _ends_value(token: Token) -> bool:
    if token.kind is TokenKind.KEYWORD:
        return token.text in _KEYWORD_VALUES
    return token.kind is not TokenKind.SYMBOL or token.text in CLOSERS


# Tables


def _aligned(lines: Sequence[_Line]) -> Iterator[str]:
    from rich.cells import cell_len

    rows = [row(line.code[0].span, line.code[0].text) for line in lines]
    texts = [[cell.span.text for cell in cells] for cells in rows if not is_separator(cells)]
    widths = [max(1, *map(cell_len, column)) for column in zip_longest(*texts, fillvalue="")]
    full_width = len(_INDENT) + len(_row_text([" " * width for width in widths]))
    if full_width > _TABLE_WIDTH:
        widths[-1] = cell_len(texts[0][-1])
    for cells in rows:
        padded = []
        for cell, width in zip(cells, chain(widths, repeat(1)), strict=False):
            text = "-" * max(1, width) if is_separator(cells) else cell.span.text
            padded.append(text + " " * (width - cell_len(text)))
        yield _row_text(padded)


def _row_text(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


# The check


def _check_same_tree(tree: nodes.File, text: str) -> None:
    new_tree, mistakes = parse(decode_text(text, tree.span.source.name))
    if mistakes or list(_shape(tree)) != list(_shape(new_tree)):
        raise InternalError("the layout would change the meaning of this file", tree.span)


def _shape(tree: nodes.File) -> Iterator[object]:
    """All that a tree holds but its spans."""
    pending: list[object] = [tree]
    while pending:
        part = pending.pop()
        if isinstance(part, tuple):
            yield len(part)
            pending += part
        elif isinstance(part, nodes.Node):
            yield type(part)
            pending += attrs.astuple(part, recurse=False)
        elif not isinstance(part, Span):
            yield part
