"""`ruledeck print`: a game's cards, or a house rule's, for paper."""

from __future__ import annotations

from typing import Annotated

import typer

from ruledeck.source.files import write_whole
from ruledeck.source.text import counted
from ruledeck.ui.cli.shared import common, runs
from ruledeck.ui.console import say

Out = Annotated[
    str | None,
    typer.Option("--out", metavar="FILE.html", help="By default, named after the game."),
]
Everything = Annotated[
    bool, typer.Option("--all", help="For a variant, every card and not only those changed.")
]
OneEach = Annotated[bool, typer.Option("--one-each", help="One of each card, not every copy.")]


def print(
    game: common.GameName,
    variants: common.Variants = None,
    out: Out = None,
    players: common.Players = None,
    pairs: common.Settings = None,
    everything: Everything = False,
    one_each: OneEach = False,
) -> None:
    """Write the cards as a page to print and cut out. A variant also gets a handout."""
    from ruledeck.ui.web.paper import default_name, printout

    with common.reporting():
        loaded = common.load(game, variants, players, pairs)
        out = default_name(loaded) if out is None else out
        runs.check_output("--out", out, ".html", ".htm", inputs=loaded.checked.inputs)
        made = printout(loaded, everything, one_each)
        write_whole(made.html.encode(errors="replace"), out, loaded.checked.inputs)
    parts = ["a handout"] if made.has_handout else []
    if made.cards:
        parts.append(f"{counted(made.cards, 'card')} on {counted(made.sheets, 'sheet')}")
    say(f"Wrote {out}: {' and '.join(parts)}. Open it in a browser, and print it at 100%.")
