"""Prints what an edit's diagnostics cost the language server, against a cold `ruledeck check`.

    python benchmarks/editor.py [--edits 20] [--rounds 3] [GAME...]

Both are CPU time of whole processes. An edit's cost is that of a session with many edits, less that
of a session with none. The median round is shown. It fails if any ratio is over the ceiling.
"""

from __future__ import annotations

import argparse
import asyncio
import os
import subprocess
import sys
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

from ruledeck import paths

RULEBOOKS = ("cpu", "harddrive", "netwar", "terminal01", "windows93")
CEILING = 1 / 3
RULEDECK = (sys.executable, "-m", "ruledeck")


def children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def cold_check(game: str) -> float:
    before = children_seconds()
    subprocess.run([*RULEDECK, "check", game], check=True, capture_output=True)
    return children_seconds() - before


async def session(file: Path, edits: int) -> float:
    """Opens the file and edits it. Every other edit has a mistake, which must be reported."""
    before = children_seconds()
    client = LanguageClient("benchmark", "1")
    published: asyncio.Queue[lsp.PublishDiagnosticsParams] = asyncio.Queue()

    @client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def receive(params: lsp.PublishDiagnosticsParams) -> None:
        published.put_nowait(params)

    await client.start_io(*RULEDECK, "lsp")
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    uri, text = file.as_uri(), file.read_text(encoding="utf-8")
    opened = lsp.TextDocumentItem(uri, "ruledeck", 0, text)
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(opened))
    await published.get()
    for edit in range(1, edits + 1):
        mistakes = edit % 2
        line = f'show "Edit {edit}": {"playres" if mistakes else "players"}\n'
        version = lsp.VersionedTextDocumentIdentifier(version=edit, uri=uri)
        change = lsp.TextDocumentContentChangeWholeDocument(text + line)
        client.text_document_did_change(lsp.DidChangeTextDocumentParams(version, [change]))
        assert len((await published.get()).diagnostics) == mistakes
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return children_seconds() - before


def measure(game: str, file: Path, edits: int) -> tuple[float, float]:
    """The mean cost of an edit, and that of the cold checks just before and after."""
    idle = asyncio.run(session(file, 0))
    before = cold_check(game)
    busy = asyncio.run(session(file, edits))
    return (busy - idle) / edits, (before + cold_check(game)) / 2


def main() -> int:
    parser = argparse.ArgumentParser(description="Times the language server's diagnostics.")
    parser.add_argument("names", nargs="*", default=RULEBOOKS, metavar="GAME")
    parser.add_argument("--edits", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    ratios = []
    print("| Game | An edit, in seconds | A cold check | Ratio |\n|---|--:|--:|--:|")
    for name in given.names:
        files = paths.bundled_games()[name].parent.rglob("*.rules")
        longest = max(files, key=lambda file: file.stat().st_size)
        rounds = [measure(name, longest, given.edits) for _ in range(given.rounds)]
        edit, cold = sorted(rounds, key=lambda costs: costs[0] / costs[1])[len(rounds) // 2]
        ratios.append(edit / cold)
        print(f"| `{name}` | {edit:.2f} | {cold:.2f} | {ratios[-1]:.2f} |", flush=True)
    return int(max(ratios) > CEILING)


if __name__ == "__main__":
    sys.exit(main())
