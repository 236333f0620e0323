"""Steps through the choice of an action's arguments by hand, in the order of `legality.stages`."""

from __future__ import annotations

from typing import NamedTuple

from ruledeck.engine.compile import legality
from ruledeck.engine.runtime.evaluation import ReferenceEvaluator
from ruledeck.engine.runtime.frames import Frame
from ruledeck.engine.runtime.machine import Machine
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Value


class PartialMove(NamedTuple):
    """An action with some of its arguments. `frame` holds them, and `stages` are those left."""

    action: model.Routine
    frame: Frame
    stages: list[legality.Stage]

    @property
    def stage(self) -> legality.Stage:
        return self.stages[0]

    def with_argument(self, item: Value) -> PartialMove:
        frame = list(self.frame)
        frame[self.stage.bound] = item
        return PartialMove(self.action, frame, self.stages[1:])


def offered_actions(machine: Machine) -> list[ir.Selector]:
    node = machine.question.node if machine.question else None
    return list(node.selectors) if isinstance(node, ir.Offer) else []


def opening(machine: Machine, walker: ReferenceEvaluator, selector: ir.Selector) -> PartialMove:
    """The action with only the arguments that the offer fills in."""
    action = selector.action
    given = [walker.evaluate(expr, machine.heap, machine.frames[-1]) for expr in selector.given]
    frame = [machine.program.players[machine.player], *given, *[None] * action.size]
    return PartialMove(action, frame, legality.stages(action))
