"""All that `check` and an editor report of a game: the checker's findings, then its set-up's."""

from __future__ import annotations

from collections.abc import Mapping

from ruledeck.check import Checked
from ruledeck.engine import Game
from ruledeck.errors import RuleError, SetupError
from ruledeck.source import Diagnostic


def diagnose(
    checked: Checked, players: int | None = None, options: Mapping[str, str] | None = None
) -> tuple[Game, list[Diagnostic]]:
    """The game and its warnings, with a set-up that fails or is refused as an error among them."""
    game, found = (
        Game(checked, players, options or {}, optimize=False),
        checked.warnings,
    )
    try:
        game.prepare()
    except SetupError as error:
        found += error.diagnostics
    except RuleError as error:
        assert checked.rules.play
        found.append(Diagnostic("bad-setup", error.message, error.span or checked.rules.play.span))
    return game, found
