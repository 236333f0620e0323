"""Renames a name in every game, variant, table and test that uses it, or says why it cannot."""

from __future__ import annotations

import re

from ruledeck.check import Occurrence, Role, Sort
from ruledeck.errors import UsageError
from ruledeck.source import Position
from ruledeck.syntax.scanner import RESERVED
from ruledeck.ui.editor.edits import Edit, applied
from ruledeck.ui.editor.workspace import Check, Workspace, is_bundled, namesakes, path_of

_TITLE = re.compile(r'[^\s"“”„{}\\]([^\n\r"“”„{}\\]*[^\s"“”„{}\\])?')
_WORKBOOKS = (".xlsx", ".ods")


def renamable(workspace: Workspace, path: str, position: Position) -> tuple[Check, Occurrence]:
    """Raises `UsageError` unless the name at this position is the author's own."""
    check, found = workspace.occurrences_at(path, position)
    if not found:
        raise UsageError("there is no name of the game's own here")
    symbol = found[0].symbol
    if symbol.sort in (Sort.FILE, Sort.MODULE):
        raise UsageError("this is a file: rename it on the disk, and then here")
    if symbol.definition is None or is_bundled(symbol.definition):
        raise UsageError(f"`{symbol.name}` comes with Ruledeck, so it cannot be renamed")
    return check, found[0]


def rename(workspace: Workspace, path: str, position: Position, new_name: str) -> list[Edit]:
    first, found = renamable(workspace, path, position)
    symbol = found.symbol
    _check_spelling(found, new_name)
    checks = list(workspace.checks_using(first, symbol))
    spans = [
        span
        for check in checks
        for same in namesakes(check, symbol)
        for span in check.analysis.symbols.spans_to_rename(same)
    ]
    for span in spans:
        if is_bundled(span) or span.source.name.lower().endswith(_WORKBOOKS):
            raise UsageError(f"`{symbol.name}` is also written at {span}, which cannot be edited")
    edits = [Edit(span, new_name) for span in spans]
    texts = applied(workspace, edits)
    for check in checks:
        _check_same_meaning(check, workspace.mended(check.root, texts), new_name)
    return edits


def _check_spelling(found: Occurrence, new_name: str) -> None:
    span = found.symbol.definition
    assert span
    is_quoted = span.source.line(span.line)[: span.column - 1].endswith(tuple('"“”„'))
    if is_quoted or found.symbol.sort is Sort.CARD:
        if not _TITLE.fullmatch(new_name):
            raise UsageError("write the new name without quotes, braces or spaces at its ends")
    elif not new_name.isidentifier() or new_name in RESERVED:
        raise UsageError(f"`{new_name}` cannot be a name; use letters, digits and `_`")


def _check_same_meaning(before: Check, after: Check, new_name: str) -> None:
    """No error appears, and no use comes to mean something else."""
    known = {(path_of(found.span), found.span.line) for found in before.errors}
    for found in after.errors:
        if (path_of(found.span), found.span.line) not in known:
            raise UsageError(f"`{new_name}` would not do: at {found.span}, {found.message}")
    if _use_counts(before) != _use_counts(after):
        raise UsageError(f"`{new_name}` already means something else where this name is used")


def _use_counts(check: Check) -> list[int]:
    index = check.analysis.symbols
    return sorted(
        sum(each.role is not Role.MENTION for each in index.occurrences(symbol)) for symbol in index
    )
