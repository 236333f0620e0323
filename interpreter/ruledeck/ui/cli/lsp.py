"""`ruledeck lsp`: the language server."""

from __future__ import annotations

from typing import Annotated

import typer

# Some editors pass this to every server.
Stdio = Annotated[bool, typer.Option("--stdio", hidden=True)]


def lsp(stdio: Stdio = True) -> None:
    """Serve an editor, on standard input and output."""
    from ruledeck.ui.editor.server import serve

    serve()
