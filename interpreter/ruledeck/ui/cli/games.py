"""`ruledeck games`: the bundled games."""

from __future__ import annotations

from ruledeck import paths
from ruledeck.source import read_source
from ruledeck.syntax import nodes, parse
from ruledeck.ui.cli.shared import common
from ruledeck.ui.console import say

_NAME_WIDTH = 14
_TITLE_WIDTH = 32


def games(as_json: common.Json = False) -> None:
    """List the bundled games."""
    listed = []
    for name, path in paths.bundled_games().items():
        declarations = parse(read_source(path, name)[0])[0].declarations
        header = next(d for d in declarations if isinstance(d, nodes.GameHeader))
        seats = next(d for d in declarations if isinstance(d, nodes.Players))
        listed.append((name, header.title.plain or name, seats.least, seats.most))
    if as_json:
        fields = ("name", "title", "min_players", "max_players")
        common.print_json({"games": [dict(zip(fields, game, strict=True)) for game in listed]})
        return
    for name, shown, least, most in listed:
        players = least if least == most else f"{least}-{most}"
        say(f"{name:{_NAME_WIDTH}}{shown:{_TITLE_WIDTH}}{players} player{'s' if most > 1 else ''}")
