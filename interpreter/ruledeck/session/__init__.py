"""A game being played by people and bots, for any front end. Nothing here prints or reads input.

`Setup` opens a `Session`. The front end then drives it:

    while isinstance(turn := session.advance(), BotTurn):
        session.accept(turn.think())
    # Show session.state.view(seat), session.news(seat) and session.moves(seat).
    session.play(seat, move)

The words come as data too: `move_notes` for each move's price and effect, `piece_face` and
`design_face` for cards, `rulebook` for the goal and the terms, and `Session.recap` for the news.

A session is not thread-safe, so a server keeps to one thread. Only `BotTurn.think` is slow. It
works on a copy of the game and can run elsewhere; `accept` drops its answer if the game has moved
on. A `BotTurn` pickles, so it can be sent to another process.
"""

from ruledeck.session.authoring import Reloaded, evaluate, reload
from ruledeck.session.hot_seat import HandOver, HotSeat
from ruledeck.session.levels import LEVELS
from ruledeck.session.openings import Setup
from ruledeck.session.recap import Recap, Run
from ruledeck.session.recording import save_test
from ruledeck.session.replay import Replay, open_replay
from ruledeck.session.saving import autosave, check_save_path, save
from ruledeck.session.seats import HUMAN, Auto, decline_move
from ruledeck.session.secrecy import redacted_failure
from ruledeck.session.session import MAX_MOVES_IN_A_ROW, Session, StaleMove, Stop
from ruledeck.session.thinking import BotTurn, Decision
from ruledeck.session.words.notes import (
    BLANK_VALUES,
    CardFace,
    MoveNote,
    description,
    design_face,
    is_named_as_pile,
    move_notes,
    piece_face,
)
from ruledeck.session.words.rulebook import Rulebook, Term, rulebook

__all__ = [
    "BLANK_VALUES",
    "HUMAN",
    "LEVELS",
    "MAX_MOVES_IN_A_ROW",
    "Auto",
    "BotTurn",
    "CardFace",
    "Decision",
    "HandOver",
    "HotSeat",
    "MoveNote",
    "Recap",
    "Reloaded",
    "Replay",
    "Rulebook",
    "Run",
    "Session",
    "Setup",
    "StaleMove",
    "Stop",
    "Term",
    "autosave",
    "check_save_path",
    "decline_move",
    "description",
    "design_face",
    "evaluate",
    "is_named_as_pile",
    "move_notes",
    "open_replay",
    "piece_face",
    "redacted_failure",
    "reload",
    "rulebook",
    "save",
    "save_test",
]
