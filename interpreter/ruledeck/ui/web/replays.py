"""A saved game or a finding at the table, to be stepped through from any side."""

from __future__ import annotations

from attrs import evolve

from ruledeck.engine import State
from ruledeck.errors import RuleError
from ruledeck.session import Replay
from ruledeck.ui.web.drawing import scenes
from ruledeck.ui.web.drawing.scenes import Scene, ViewerOption
from ruledeck.ui.web.drawing.sight import Onlooker, Sight, Viewer


class ReplayTable:
    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self.states: list[State] = replay.states
        seats = replay.state.game.seats
        self.viewers: dict[str, Viewer] = {
            "Everything": Onlooker.AUTHOR,
            **{f"As {name} saw it": seat for seat, name in enumerate(seats)},
            "As a spectator saw it": Onlooker.SPECTATOR,
        }

    def past(self, viewer: Viewer, move: int) -> Scene:
        scene, _ = scenes.scene_at(self.states, move, viewer)
        return evolve(
            scene,
            failure=scene.failure or (self._failure(viewer) if move == scene.last_move else ""),
            revision="replay",
            position=f"{move} {viewer}",
            is_replay=True,
            viewers=tuple(ViewerOption(name, name) for name in self.viewers),
        )

    def log(self, viewer: Viewer, move: int) -> scenes.Log:
        return scenes.log(Sight(self.states[move], viewer))

    def _failure(self, viewer: Viewer) -> str:
        failure, step = self._replay.failure, self._replay.failed_step
        if failure is None:
            return ""
        if viewer is Onlooker.AUTHOR:
            tried = f"Then `{step.text}` fails. " if step and step.text else ""
            return f"{tried}{failure}"
        if isinstance(failure, RuleError):
            return scenes.failure_text(self._replay.state, viewer, failure)
        return "The test fails here."
