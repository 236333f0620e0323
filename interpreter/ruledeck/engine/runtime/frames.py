"""The frames of the explicit call stack. `docs/frames-and-hooks.md` explains them at length.

A statement is compiled to an op: a closure that does its work and gives the next op. It gives None
when the top frame has changed or the game has paused, having stored in `RESUME` where its own frame
goes on. A frame is a plain list of a rule's locals followed by the slots named here, so a paused
game holds no Python stack and can be copied.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from attrs import define

from ruledeck.engine.runtime.values import Heap
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Value
from ruledeck.source import Span

if TYPE_CHECKING:
    from ruledeck.engine.runtime.machine import Machine

Frame = list[Value]


class Op(Protocol):
    def __call__(self, machine: Machine, heap: Heap, frame: Frame, /) -> Op | None: ...


CLOCK = -8  # of a timed phase
RESULT = -7  # what the rule will return
PENDING_HOOKS = -6  # those of the present sort that have yet to be tried
ON_END = -5  # where `end` resumes, once the frame is past its body; until then None
IS_PROCEEDING = -4  # of a replacement: whether it is inside its `proceed`
SITE = -3  # where it was called
RESUME = -2  # the op at which it goes on
CODE = -1
BOOKKEEPING = 8  # the number of these slots


@define(eq=False)
class Question:
    """One place in the rules where a player is asked."""

    node: ir.Offer | ir.Choose
    ask: Op  # lists the answers, for the game as it now stands
    restart: Op  # the same, after running state triggers and invariants


class Code:
    """A compiled rule, or compiled lines that belong to no rule."""

    __slots__ = (
        "ending",
        "entry",
        "is_action_or_hook",
        "is_compiled",
        "is_phase",
        "lines",
        "offered",
        "paying",
        "proceeding",
        "resume_points",
        "rule",
        "size",
        "title",
    )

    def __init__(
        self, rule: model.Routine | model.Hook | None, lines: ir.Block, size: int, entry: Op
    ) -> None:
        self.rule = rule
        self.lines = lines
        self.size = size
        self.title = rule.title if rule else ""
        word = rule.word if rule else None
        self.is_phase = word == "phase"
        self.is_action_or_hook = word == "action" or isinstance(rule, model.Hook)
        self.is_compiled = False
        # The ops at which a frame can start or be sent.
        self.entry = entry  # an ordinary call
        self.offered = entry  # an action's costs, and then the action
        self.paying = entry  # an action's costs alone
        self.proceeding = entry  # the rest of a call, from a replacement's `proceed`
        self.ending = entry  # the rest of a call, from an `end`
        # All that a paused frame can hold, in the order compiled, so that a pickle can number them.
        self.resume_points: list[Op | Question] = []

    def padding(self, filled: int, site: Span | None) -> tuple[Value, ...]:
        """What follows the first `filled` locals of a new frame, up to its `RESUME` slot."""
        unset_locals = (None,) * (self.size - filled)
        clock = result = on_end = None
        pending_hooks = ()
        is_proceeding = False
        return (*unset_locals, clock, result, pending_hooks, on_end, is_proceeding, site)

    def new_frame(self, arguments: list[Value], site: Span | None) -> Frame:
        return [*arguments, *self.padding(len(arguments), site), self.entry, self]


def end_frame(frames: list[Frame], index: int) -> None:
    """Drops the calls above this frame, and sends it on to what follows its body."""
    frame = frames[index]
    del frames[index + 1 :]
    frame[RESUME] = frame[ON_END] or frame[CODE].ending


def parameters_of(rule: model.Routine | model.Hook | None) -> list[model.Parameter]:
    """Those that fill the first slots of the rule's frame. A hook has its target's."""
    target = rule.target if isinstance(rule, model.Hook) else rule
    return target.parameters if target else []
