"""Unsaved text that stands in for files on the disk, as an editor's open buffers do."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from ruledeck.source.decoding import decode_text, read_source
from ruledeck.source.diagnostics import Diagnostic
from ruledeck.source.spans import Source


class Buffers:
    """Texts by path. Any path to the same file finds its text, and the file need not exist."""

    def __init__(self, texts: Mapping[str, str] | None = None) -> None:
        self._texts = {os.path.realpath(path): text for path, text in (texts or {}).items()}

    def read(self, path: Path, name: str) -> tuple[Source, list[Diagnostic]]:
        """What `read_source` would give if every buffer were saved."""
        text = self._texts.get(os.path.realpath(path)) if self._texts else None
        return read_source(path, name) if text is None else (decode_text(text, name), [])
