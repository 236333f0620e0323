"""Several people at one screen: whose view it shows, and when it must change hands.

A front end that gives each seat a screen of its own has no need of this.
"""

from __future__ import annotations

from attrs import define, frozen

from ruledeck.session.secrecy import has_secrets
from ruledeck.session.session import Session


@frozen
class HandOver:
    """With `is_private`, the screen must be cleared, and stay so until that seat has it."""

    seat: int
    is_private: bool


@define
class HotSeat:
    """`viewer` is the person at the screen: None at first, and if only bots play."""

    viewer: int | None = None

    def join(self, session: Session) -> None:
        """The viewer stays at the screen if their seat is a person's in this session too."""
        if self.viewer not in session.seats.humans:
            self.viewer = None

    def hand_over_due(self, session: Session) -> HandOver | None:
        """Who should have the screen next, if not the viewer. Set `viewer` once they have it."""
        state = session.state
        humans = session.seats.humans
        if state.move_count and state.player in humans:
            seat = state.player
        elif humans and self.viewer is None:
            seat = humans[0]
        else:
            return None
        if seat == self.viewer:
            return None
        return HandOver(seat, is_private=len(humans) > 1 and has_secrets(state))
