"""A game being played by people and bots, for any front end. Nothing here prints or reads input.

`Setup` opens a `Session`. The front end then drives it:

    while isinstance(turn := session.advance(), BotTurn):
        session.accept(turn.think())
    # Show session.state.view(seat), session.news(seat) and session.moves(seat).
    session.play(seat, move)

A session is not thread-safe, so a server guards each with a lock. Only `BotTurn.think` is slow. It
works on a copy of the game and needs no lock; `accept` drops its answer if the game has moved on.
A `BotTurn` pickles, so it can also be sent to another process.
"""

from ruledeck.session.authoring import Reloaded, evaluate, reload
from ruledeck.session.hot_seat import HandOver, HotSeat
from ruledeck.session.openings import Setup
from ruledeck.session.recording import save_test
from ruledeck.session.replay import Replay, open_replay
from ruledeck.session.saving import autosave, check_save_path, save
from ruledeck.session.seats import HUMAN, Auto, decline_move
from ruledeck.session.secrecy import redacted_failure
from ruledeck.session.session import MAX_MOVES_IN_A_ROW, Session, StaleMove, Stop
from ruledeck.session.thinking import BotTurn, Decision

__all__ = [
    "HUMAN",
    "MAX_MOVES_IN_A_ROW",
    "Auto",
    "BotTurn",
    "Decision",
    "HandOver",
    "HotSeat",
    "Reloaded",
    "Replay",
    "Session",
    "Setup",
    "StaleMove",
    "Stop",
    "autosave",
    "check_save_path",
    "decline_move",
    "evaluate",
    "open_replay",
    "redacted_failure",
    "reload",
    "save",
    "save_test",
]
