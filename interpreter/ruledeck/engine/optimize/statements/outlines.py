"""Finds the rules that are small and simple enough to be written out inside their callers.

Such a call gets no frame: its locals are Python's. If it reaches an op that must see the stack, its
frame is made then.
"""

from __future__ import annotations

from attrs import define, field

from ruledeck.engine.optimize.expressions.summaries import Summaries
from ruledeck.engine.runtime import flow
from ruledeck.engine.runtime.frames import ON_END, PENDING_HOOKS, Code, Op
from ruledeck.engine.runtime.program import Program
from ruledeck.ir import nodes as ir

_SMALL = 150  # nodes in a rule that is written out, with all that it calls
MOST_NESTED = _SMALL // 2 + 1  # calls written out inside one another, each of at least two nodes
# The effects that never look at the stack. A roll does, to tell its sources apart.
_WITHOUT_FRAME = frozenset(
    ["say", "place", "create", "destroy", "reveal", "conceal", "show_move", "shuffle", "slide"]
)


@define
class Outline:
    size: int = 0
    read: set[int] = field(factory=set)  # the slots that its statements or its triggers read
    written: set[int] = field(factory=set)  # those that its statements set
    may_need_frame: bool = False
    has_say: bool = False

    @property
    def is_read_whole(self) -> bool:
        return self.may_need_frame or self.has_say


class _NeedsFrame(Exception):
    """The rule cannot be written out."""


class Outlines:
    """They hold only until another rule is first called, so each fragment has its own."""

    def __init__(self, program: Program, summaries: Summaries) -> None:
        self._program = program
        self._summaries = summaries
        self._found: dict[Op, Outline | None] = {}

    def description(self, op: Op) -> flow.Description | None:
        """None for an op that optimised code must hand over to."""
        program = self._program
        found = program.flow.get(op)
        match found:
            case flow.Call(code=code) if not code.is_compiled:  # it has never been called
                return None
            case flow.Traced(what=what) if not (program.tracer and program.tracer.first_hit(what)):
                return None
        return found

    def of(self, entry: Op) -> Outline | None:
        if entry not in self._found:
            self._found[entry] = None  # which settles it for a recursive rule
            self._found[entry] = self._outline(entry)
        return self._found[entry]

    def _outline(self, entry: Op) -> Outline | None:
        outline, seen, pending = Outline(), set[Op](), [entry]
        try:
            while pending and outline.size <= _SMALL:
                if (op := pending.pop()) not in seen:
                    seen.add(op)
                    pending += self._take_in(outline, self.description(op))
        except _NeedsFrame:
            return None
        return outline if outline.size <= _SMALL else None

    def _take_in(self, outline: Outline, step: flow.Description | None) -> list[Op]:
        """Adds one op to the outline, and gives those that can come next."""
        parts: list[ir.Node | None] = []
        branches: list[Op] = []
        written: list[int | None] = []
        match step:
            case flow.Change(node=ir.Effect(name=name)) if name not in _WITHOUT_FRAME:
                raise _NeedsFrame
            case flow.Change(node=ir.Effect(name="say")):
                outline.has_say = True
            case flow.Verify() | flow.Traced():
                pass
            case flow.Change(node=node):
                parts = [node]
                written = [node.into] if isinstance(node, ir.Effect) else []
            case flow.Store():
                parts, written = [step.value], [step.slot]
            case flow.Check():
                parts = [step.condition]
            case flow.Branch(condition=ir.Setting(option=option)):  # the other arm is not written
                branches = [step.then if self._program.options[option] else step.otherwise]
            case flow.Branch():
                parts, branches = [step.condition], [step.then, step.otherwise]
            case flow.Loop(node=node):
                parts, branches = [*ir.operands(node)], [step.body]
                if isinstance(node, ir.For):
                    written = [node.slot, node.cursor, node.cursor + 1]
            case flow.Call():
                parts, written = [*step.arguments], [step.into]
                self._take_in_call(outline, step.code)
            case flow.Trigger():
                parts, written = [step.guard], [ON_END]
                code = self._program.codes[step.hook]
                self._take_in_call(outline, code)
                if code.is_compiled and (hook := self.of(code.entry)):
                    outline.read.update(range(code.size) if hook.is_read_whole else hook.read)
            case flow.PhaseChange():
                written = [ON_END]
            case flow.Hooks():
                written = [ON_END, PENDING_HOOKS]
                outline.may_need_frame = True
            case flow.Choose(node=node):
                parts = [node.options]
                outline.may_need_frame = True
            case flow.Leave():
                pass
            case _:
                outline.may_need_frame = True
        outline.size += 1 + sum(self._summaries[part].size for part in parts if part)
        outline.read.update(*(self._summaries[part].slots for part in parts if part))
        outline.written.update(slot for slot in written if slot is not None)
        return [*branches, step.following] if isinstance(step, flow.Step) else []

    def _take_in_call(self, outline: Outline, code: Code) -> None:
        if not code.is_compiled:
            outline.may_need_frame = True
        elif callee := self.of(code.entry):
            outline.size += callee.size
            outline.may_need_frame |= callee.may_need_frame
        else:
            raise _NeedsFrame
