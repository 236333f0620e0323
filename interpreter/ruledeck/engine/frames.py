"""The explicit call stack on which statements run, so that a paused game is plain data.

A statement is compiled to an op: a closure that does its work and gives the next op, or None when
the top frame has changed or the game has paused. A frame is a list of a rule's locals followed by
the few slots named here.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ruledeck import limits
from ruledeck.engine.evaluator import Frame, too_deep
from ruledeck.engine.failures import FAILURES, located
from ruledeck.engine.primitives import out_of_steps
from ruledeck.engine.values import STEPS, Heap
from ruledeck.ir import model
from ruledeck.source import Span

if TYPE_CHECKING:
    from ruledeck.engine.state import State

Op = Callable[["State", Heap, Frame], Any]

CLOCK = -7  # of a timed phase
RESULT = -6
QUEUE = -5  # the hooks still to run
STAGE = -4  # where `end` resumes, outside the body; in a replacement, whether it is proceeding
SITE = -3  # where it was called
RESUME = -2
CODE = -1
BOOKKEEPING = 7

_DEEPEST = limits.CALL_DEPTH


class Code:
    """A compiled rule. `entry` compiles it when first called."""

    __slots__ = (
        "ending",
        "entry",
        "is_busy",
        "is_phase",
        "offered",
        "paying",
        "proceeding",
        "rule",
        "size",
        "title",
    )

    def __init__(self, rule: model.Rule | None, title: str, size: int, entry: Op) -> None:
        self.rule, self.title, self.size, self.entry = rule, title, size, entry
        word = getattr(rule, "word", "")
        self.is_phase = word == "phase"
        self.is_busy = word == "action" or isinstance(rule, model.Hook)
        # Other ways in: pay and perform, pay only, on from a replacement, and on from an `end`.
        self.offered = self.paying = self.proceeding = self.ending = entry

    def padding(self, filled: int, site: Span | None) -> tuple[Any, ...]:
        """What follows the first `filled` locals of a new frame, up to its `RESUME` slot."""
        return (*(None,) * (self.size - filled), None, None, (), None, site)


def push(state: State, heap: Heap, frame: Frame) -> None:
    frames = state.frames
    steps = heap[STEPS] = heap[STEPS] - 1
    if steps < 0 or len(frames) >= _DEEPEST:
        raise out_of_steps() if steps < 0 else too_deep(_commonest(frames))
    frames.append(frame)


def _commonest(frames: list[Frame]) -> str:
    titles = [frame[CODE].title for frame in frames]
    return str(max(titles, key=titles.count))


def run(state: State) -> None:
    """Runs until a player is asked, the game ends, or the outermost frame is done."""
    heap, frames = state.heap, state.frames
    heap[STEPS] = limits.STEPS
    state.running, state.noted = True, 0
    op = None
    try:
        while state.running:
            frame = frames[-1]
            op = frame[RESUME]
            while op is not None:
                op = op(state, heap, frame)
    except FAILURES as failure:
        program = state.program
        span = program.spans.get(op) if op else None
        error = located(program, heap, failure, span or (frames[-1][SITE] if frames else None))
        for frame in reversed(frames):
            if frame[CODE].title:
                error.called_from(frame[CODE].title, frame[SITE])
        state.failure, state.question, state.options = error, None, ()
        raise error from None
