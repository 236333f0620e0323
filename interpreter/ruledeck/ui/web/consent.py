"""Requests that change the game for everyone, and so need every other person's agreement."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum

from attrs import define

from ruledeck.ui.web.drawing.scenes import Proposal


class Change(StrEnum):
    UNDO = "undo"
    REMATCH = "rematch"

    @property
    def words(self) -> str:
        return "take back the last move they made" if self is Change.UNDO else "play again"


@define
class Request:
    """`undecided` has the people who have yet to agree."""

    change: Change
    seat: int
    undecided: set[int]

    def seen_by(self, seat: int | None, names: Sequence[str]) -> Proposal:
        if seat in self.undecided:
            text = f"{names[self.seat]} asks to {self.change.words}."
        else:
            waiting = " and ".join(names[each] for each in sorted(self.undecided))
            text = f"Waiting for {waiting} to agree to {names[self.seat]}'s {self.change}."
        return Proposal(text, is_asked=seat in self.undecided, is_own=seat == self.seat)
