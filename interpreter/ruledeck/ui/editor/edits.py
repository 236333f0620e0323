"""Changes to files: tried on their text first, and then sent to the editor."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ruledeck.source import Span
from ruledeck.ui.editor.workspace import Workspace, path_of


class Edit(NamedTuple):
    span: Span
    text: str


def by_file(edits: Iterable[Edit]) -> dict[str, list[Edit]]:
    """Each file's edits from top to bottom, without those that a second check repeats."""
    found: dict[str, dict[tuple[int, int], Edit]] = defaultdict(dict)
    for edit in edits:
        found[path_of(edit.span)][edit.span.line, edit.span.column] = edit
    return {path: [placed[at] for at in sorted(placed)] for path, placed in found.items()}


def applied(workspace: Workspace, edits: Iterable[Edit]) -> dict[str, str]:
    """The text that each edited file would have."""
    texts = {}
    for path, in_file in by_file(edits).items():
        if source := workspace.source(path):
            text = source.original
            for span, new in reversed(in_file):
                start = source.original_offset(span.line, span.column)
                end = source.original_offset(span.end_line, span.end_column)
                text = text[:start] + new + text[end:]
            texts[path] = text
    return texts
