"""`ruledeck rules`: the options and every name that a variant can amend."""

from __future__ import annotations

from typing import Annotated

import typer

from ruledeck.source.text import counted
from ruledeck.ui.cli import common

RuleName = Annotated[
    str | None,
    typer.Option("--name", metavar="NAME", help="Show this rule as amended, with its hooks."),
]


def rules(
    game: common.GameName,
    variants: common.Variants = None,
    name: RuleName = None,
    players: common.Players = None,
    pairs: common.Settings = None,
    as_json: common.Json = False,
) -> None:
    """List the options and every name a variant can amend."""
    from ruledeck.ui.reports import blocks
    from ruledeck.ui.reports import rules as report

    with common.reporting(as_json):
        loaded = common.load(game, variants, players, pairs)
        found = report.names(loaded) if name is None else report.matching(loaded, name)
    if as_json:
        common.print_json(
            {"title": loaded.title, "rules": [report.as_json(loaded, each) for each in found]}
        )
    elif name is None:
        least, most = loaded.rules.least, loaded.rules.most
        seats = f"{least} to {most} players" if least < most else counted(least, "player")
        hint = "Add --name NAME to see a rule in full, with its hooks."
        blocks.show(
            [blocks.Paragraph(hint, "aside"), *report.listing(found)],
            blocks.Paragraph(f"{loaded.title}, for {seats}"),
        )
    else:
        blocks.show(
            (block for each in found for block in report.in_full(loaded, each)),
            blocks.Paragraph(loaded.title),
        )
