"""`ruledeck rules`: the options and every name that a variant can amend."""

from __future__ import annotations

from typing import Annotated

import typer

from ruledeck.errors import UsageError
from ruledeck.source.text import counted
from ruledeck.ui.cli.shared import common

RuleName = Annotated[
    str | None,
    typer.Option("--name", metavar="NAME", help="Show this rule as amended, with its hooks."),
]
Find = Annotated[
    str | None,
    typer.Option("--find", metavar="WORDS", help="Search names, comments and refusals."),
]


def rules(
    game: common.GameName,
    variants: common.Variants = None,
    name: RuleName = None,
    find: Find = None,
    players: common.Players = None,
    pairs: common.Settings = None,
    as_json: common.Json = False,
) -> None:
    """List the options and every name a variant can amend."""
    from ruledeck.ui.reports import amending, blocks
    from ruledeck.ui.reports import rules as report

    with common.reporting(as_json):
        if name is not None and find is not None:
            raise UsageError("give either `--name` or `--find`, not both")
        loaded = common.load(game, variants, players, pairs)
        found = report.names(loaded) if name is None else report.matching(loaded, name)
        hits = [] if find is None else amending.search(found, find)
    if as_json:
        listed = [report.as_json(loaded, each) for each in found if find is None]
        listed += [report.as_json(loaded, hit.name) | {"amendment": hit.amendment} for hit in hits]
        common.print_json({"title": loaded.title, "rules": listed})
    elif find is not None:
        blocks.show(amending.results(found, find, hits), blocks.Paragraph(loaded.title))
    elif name is not None:
        blocks.show(
            (block for each in found for block in report.in_full(loaded, each)),
            blocks.Paragraph(loaded.title),
        )
    else:
        least, most = loaded.rules.least, loaded.rules.most
        seats = f"{least} to {most} players" if least < most else counted(least, "player")
        hint = "Add --find WORDS to search, or --name NAME to see a rule in full, with its hooks."
        blocks.show(
            [
                blocks.Paragraph(hint, "aside"),
                *amending.usual(loaded, found),
                *report.listing(found),
            ],
            blocks.Paragraph(f"{loaded.title}, for {seats}"),
        )
