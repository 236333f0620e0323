"""Ruledeck's places and sorts of name, as the Language Server Protocol gives them."""

from __future__ import annotations

from lsprotocol import types as lsp

from ruledeck.check import Sort
from ruledeck.source import Position, Span

# The protocol's nearest word for each sort. Both its kinds of symbol and of completion have these.
_KINDS = {
    Sort.OPTION: "Constant",
    Sort.OPTION_VALUE: "EnumMember",
    Sort.KIND: "Class",
    Sort.ENUM: "Enum",
    Sort.MEMBER: "EnumMember",
    Sort.RECORD: "Struct",
    Sort.FIELD: "Field",
    Sort.VARIABLE: "Variable",
    Sort.ZONE: "Variable",
    Sort.PARAMETER: "Variable",
    Sort.LOCAL: "Variable",
    Sort.TAG: "Interface",
    Sort.DEF: "Function",
    Sort.PROCEDURE: "Function",
    Sort.PHASE: "Function",
    Sort.ACTION: "Method",
    Sort.CARD: "Constant",
    Sort.SEAT: "Constant",
    Sort.MODULE: "Module",
    Sort.FILE: "File",
}
_OTHER_KIND = "Event"


def symbol_kind(sort: Sort) -> lsp.SymbolKind:
    return lsp.SymbolKind[_KINDS.get(sort, _OTHER_KIND)]


def completion_kind(sort: Sort) -> lsp.CompletionItemKind:
    return lsp.CompletionItemKind[_KINDS.get(sort, _OTHER_KIND)]


def range_of(span: Span) -> lsp.Range:
    start, end = span.editor_range
    return lsp.Range(lsp.Position(*start), lsp.Position(*end))


def position_of(position: lsp.Position) -> Position:
    return Position(position.line, position.character)
