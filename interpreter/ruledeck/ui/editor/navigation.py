"""Hover, definitions, references and the outline."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lsprotocol import types as lsp

from ruledeck.check import Role, Sort, Symbol, function_names
from ruledeck.source import Position, Span
from ruledeck.syntax import nodes, parse
from ruledeck.ui.editor import describing
from ruledeck.ui.editor.protocol import range_of, symbol_kind
from ruledeck.ui.editor.repair import PLACEHOLDER
from ruledeck.ui.editor.workspace import Workspace, namesakes, path_of

_CALLED = re.compile(r"(?<![\w.])\w+(?=\()")
_OPENING_LINES = (nodes.Version, nodes.Use, nodes.GameHeader, nodes.VariantHeader, nodes.Players)


def hover(workspace: Workspace, path: str, position: Position) -> lsp.Hover | None:
    check, found = workspace.occurrences_at(path, position)
    if found:
        text = describing.hover(check.analysis, found[0].symbol, found[0].type)
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, text), range_of(found[0].span))
    if source := workspace.source(path):
        line, column = source.from_editor(position)
        for call in _CALLED.finditer(source.line(line)):
            if call.start() < column <= call.end() + 1 and call[0] in function_names():
                text = describing.built_in_hover(call[0])
                return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, text))
    return None


def definitions(workspace: Workspace, path: str, position: Position) -> list[Span]:
    _, found = workspace.occurrences_at(path, position)
    return [each.symbol.definition for each in found if each.symbol.definition]


def references(
    workspace: Workspace, path: str, position: Position, with_definition: bool
) -> list[Span]:
    check, found = workspace.occurrences_at(path, position)
    places: dict[tuple[str, int, int], Span] = {}
    for symbol in (each.symbol for each in found):
        for other in workspace.checks_using(check, symbol):
            for same in [symbol] if other is check else namesakes(other, symbol):
                for each in other.analysis.symbols.occurrences(same):
                    if with_definition or each.role is not Role.DEFINITION:
                        places[path_of(each.span), each.span.line, each.span.column] = each.span
    return [places[place] for place in sorted(places)]


def outline(workspace: Workspace, path: str) -> list[lsp.DocumentSymbol]:
    """Each declaration, under its name if it has one, and otherwise under its first words."""
    source = workspace.mended_source(path)
    if source is None:
        return []
    index = workspace.mended(workspace.main_file(path)).analysis.symbols
    defined = {
        (symbol.declaration.line, symbol.declaration.column): symbol
        for symbol in (each.symbol for each in index.in_file(path) if each.role is Role.DEFINITION)
        if symbol.declaration and symbol.sort is not Sort.TAG
    }

    def entries(declarations: tuple[nodes.Node, ...]) -> Iterator[lsp.DocumentSymbol]:
        for node in declarations:
            if isinstance(node, _OPENING_LINES) or node.span.text.startswith(f"to {PLACEHOLDER}"):
                continue
            entry = _entry(node.span, defined.get((node.span.line, node.span.column)))
            entry.children = list(entries(_parts(node)))
            yield entry

    return list(entries(parse(source)[0].declarations))


def _parts(node: nodes.Node) -> tuple[nodes.Node, ...]:
    if isinstance(node, nodes.Cards) and node.rows:
        headings = [cell.text.casefold() for cell in node.rows[0]]
        column = headings.index("name") if "name" in headings else 0
        return tuple(cell for row in node.rows[1:] for cell in row[column : column + 1])
    if isinstance(node, nodes.Replace | nodes.Extend):
        return _parts(node.declaration)
    members: tuple[nodes.Node, ...] = getattr(node, "members", ())
    return tuple(member for member in members if not isinstance(member, nodes.Printed))


def _entry(span: Span, symbol: Symbol | None) -> lsp.DocumentSymbol:
    whole = range_of(span)
    if symbol and symbol.definition and symbol.name.strip():
        name = range_of(symbol.definition)
        return lsp.DocumentSymbol(symbol.name, symbol_kind(symbol.sort), whole, name, symbol.sort)
    heading = re.split(r":(?: |$)| = ", span.text.partition("\n")[0])[0].replace(PLACEHOLDER, "")
    start = lsp.Range(whole.start, whole.start)
    return lsp.DocumentSymbol(heading.strip() or "...", lsp.SymbolKind.Event, whole, start)
