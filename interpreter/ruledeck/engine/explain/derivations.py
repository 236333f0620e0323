"""How a value came about, as far as one seat can tell: each def used, and each `modify` applied."""

from __future__ import annotations

from attrs import Factory, define, frozen

from ruledeck.engine.compile import snippets
from ruledeck.engine.compile.causes import Values, deciding_values
from ruledeck.engine.knowledge.redaction import RedactingWalker, redacted
from ruledeck.engine.runtime.evaluation import Function, Tracer
from ruledeck.engine.runtime.failures import reading
from ruledeck.engine.runtime.frames import Frame
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.values import Heap, Piece
from ruledeck.ir import model
from ruledeck.ir.operations import Items, Value


@frozen
class Change:
    """A `modify` that gave another value."""

    hook: model.Hook
    bearer: Piece | None
    value: Value


@define
class Use:
    """One use of a def: its own value, then each change. `inner` are the uses that it made."""

    definition: model.Def
    arguments: Items
    own: Value = None
    value: Value = None
    changes: list[Change] = Factory(list)
    inner: list[Use] = Factory(list)

    @property
    def is_changed(self) -> bool:
        return bool(self.changes) or any(use.is_changed for use in self.inner)


@frozen
class Derivation:
    """An expression's value, the values of its parts, and the defs that it used, in order."""

    value: Value
    parts: Values
    uses: list[Use]


class _Recorder(Tracer):
    def __init__(self) -> None:
        self.outermost: list[Use] = []
        self._open: list[Use] = []

    def watches(self, rule: model.Def | model.Hook) -> bool:
        return isinstance(rule, model.Def) or rule.word == "modify"

    def function(self, rule: model.Def | model.Hook, function: Function) -> Function:
        def recorded(heap: Heap, *arguments: Value) -> Value:
            value = function(heap, *arguments)
            if isinstance(rule, model.Def):
                self._open[-1].own = value
            else:
                *_, this, it = arguments
                if value != it:
                    self._open[-1].changes.append(Change(rule, this, value))
            return value

        return recorded

    def modified_def(self, definition: model.Def, function: Function) -> Function:
        def recorded(heap: Heap, *arguments: Value) -> Value:
            use = Use(definition, arguments)
            self._open.append(use)
            try:
                use.value = function(heap, *arguments)
            finally:
                self._open.pop()
            (self._open[-1].inner if self._open else self.outermost).append(use)
            return use.value

        return recorded


def of_snippet(machine: Machine, seat: int | None, snippet: model.Snippet) -> Derivation:
    """The snippet is one expression. Raises Hidden if it reads what the seat cannot see."""
    assert snippet.value and snippet.is_pure
    copy, recorder = redacted(machine, seat), _Recorder()
    walker = RedactingWalker(machine.program, seat, recorder)
    frame: Frame = [None] * snippet.size
    snippets.execute(copy, snippet.body, frame)  # it only names the seats
    value = snippets.evaluate(copy, snippet.value, frame, walker)
    uses = list(recorder.outermost)
    with reading(copy.program, copy.heap):
        parts = deciding_values(copy.formatter(seat), snippet.value, frame, walker)
    return Derivation(value, parts, uses)


def of_call(machine: Machine, seat: int | None, definition: model.Def, arguments: Items) -> Use:
    """Raises Hidden if the def reads what the seat cannot see."""
    copy, recorder = redacted(machine, seat), _Recorder()
    walker = RedactingWalker(machine.program, seat, recorder)
    with reading(copy.program, copy.heap):
        walker.defs[definition](copy.heap, *arguments)
    return recorder.outermost[-1]
