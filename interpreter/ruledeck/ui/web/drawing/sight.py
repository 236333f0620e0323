"""What one viewer may know of a position: a seat, a spectator, or an author who sees everything."""

from __future__ import annotations

from enum import Enum
from functools import cached_property

from attrs import evolve

from ruledeck.engine import Design, Event, Inspector, State, View, events
from ruledeck.session import CardFace, design_face


class Onlooker(Enum):
    SPECTATOR = "public"
    AUTHOR = "all"


Viewer = int | Onlooker


def seat_of(viewer: Viewer) -> int | None:
    return None if isinstance(viewer, Onlooker) else viewer


class Sight:
    def __init__(self, state: State, viewer: Viewer) -> None:
        self.state = state
        self.viewer = viewer
        self.inspector = Inspector(state)

    @cached_property
    def view(self) -> View:
        if self.viewer is Onlooker.SPECTATOR:
            return self.inspector.public_view()
        return self.state.view(seat_of(self.viewer))

    def log_since(self, earlier: State | None) -> list[Event]:
        if self.viewer is Onlooker.SPECTATOR:
            return self.inspector.public_log_since(earlier)
        return self.inspector.log_since(earlier, seat_of(self.viewer))

    def has_lost_sight_since(self, earlier: State) -> bool:
        """Whether a piece has been concealed from the viewer: for an onlooker, from every seat."""

        def concealments(state: State, seat: int) -> int:
            return sum(isinstance(event, events.Concealed) for event in state.events(seat))

        own = seat_of(self.viewer)
        seats = range(len(self.state.game.seats)) if own is None else [own]
        return all(concealments(earlier, s) < concealments(self.state, s) for s in seats)

    def face(self, design: Design) -> CardFace:
        """Only for a piece that the view names. A printed field can name another, unknown piece."""
        if self.viewer is not Onlooker.SPECTATOR:
            return design_face(self.inspector, design, seat_of(self.viewer))
        seats = range(len(self.state.game.seats))
        first, *others = (design_face(self.inspector, design, seat) for seat in seats)
        common = (each for each in first.fields if all(each in other.fields for other in others))
        return evolve(first, fields=tuple(common))
