"""What a front end must keep from a seat, beyond what views and logs already leave out."""

from __future__ import annotations

import re

from ruledeck.engine import Inspector, State
from ruledeck.errors import RuleError


def has_secrets(state: State) -> bool:
    """Whether two seats could know different things."""
    levels = map(Inspector(state).visibility, state.game.rules.places)
    return any(level in ("private", "hidden", "outward") for level in levels)


def redacted_failure(state: State, seat: int, error: RuleError) -> str:
    """The failure without its values, or the name of any card of which a copy is unseen."""
    inspector = Inspector(state)
    unseen = {piece.design.name for piece in inspector.pieces() if not inspector.knows(seat, piece)}
    longest_first = sorted(filter(None, unseen), key=len, reverse=True)
    message = error.message
    if longest_first:
        names = "|".join(map(re.escape, longest_first))
        message = re.sub(rf"(?<!\w)(?:{names})(?!\w)", "a card", message)
    return f"{message}\n{error.span.excerpt()}" if error.span else message
