"""`ruledeck lsp`: the language server."""

from __future__ import annotations

import gc
from typing import Annotated

import typer

# Some editors pass this to every server.
Stdio = Annotated[bool, typer.Option("--stdio", hidden=True)]


def lsp(stdio: Stdio = True) -> None:
    """Serve an editor, on standard input and output."""
    from ruledeck.ui.editor.server import serve

    gc.freeze()  # so that no collection goes through the protocol's thousand classes
    serve()
