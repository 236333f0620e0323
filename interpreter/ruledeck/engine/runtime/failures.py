"""Gives a fault in the rules its place, and keeps Ruledeck's own bugs apart from such faults."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ruledeck.engine.runtime.formatter import Formatter
from ruledeck.engine.runtime.primitives import refill_steps
from ruledeck.engine.runtime.values import Heap
from ruledeck.errors import InternalError, RuledeckError, RuleError
from ruledeck.ir.operations import Fault, Value
from ruledeck.source import Span

if TYPE_CHECKING:
    from ruledeck.engine.runtime.program import Program

# What faulty rules can raise.
FAILURES = (RuleError, Fault, RecursionError)
# What Python raises on a value of the wrong type. `ReferenceEvaluator.diagnose` says whose fault
# that is: the checker rules it out, except where a value is read before it is set, or where a
# line is tried although an earlier requirement is unmet.
MISMATCHES = (TypeError, AttributeError, IndexError)


def located(program: Program, heap: Heap, error: Exception, span: Span | None) -> Exception:
    """The error to raise for this one: a RuleError, or an InternalError if the fault is ours."""
    if isinstance(error, RuledeckError | InternalError | MemoryError):
        return error
    if isinstance(error, Fault):
        message = "".join(_words(program, heap, part) for part in error.parts)
        return RuleError(message, span, error.kind)
    if isinstance(error, RecursionError):
        return RuleError("a rule here calls itself too deeply", span, "loop")
    bug = InternalError(f"{type(error).__name__}: {error}", span)
    return bug.with_traceback(error.__traceback__)


def _words(program: Program, heap: Heap, value: Value) -> str:
    refill_steps(heap)
    try:
        return Formatter(program, heap, None).text(value)
    except FAILURES:
        return "a value that cannot be shown"


@contextmanager
def reading(program: Program, heap: Heap, span: Span | None = None) -> Iterator[None]:
    """For evaluating rules while the game is paused: a full step budget, and located errors."""
    refill_steps(heap)
    try:
        yield
    except Exception as error:
        raise located(program, heap, error, span) from None
