"""Turns whatever goes wrong while rules run into a `RuleError` with its place in the rules."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ruledeck import limits
from ruledeck.engine.text import Reader
from ruledeck.engine.values import STEPS, Fault, Heap, Phrase
from ruledeck.errors import RuleError
from ruledeck.source import Span

if TYPE_CHECKING:
    from ruledeck.engine.program import Program

# The checker rules these out, except where a value is used before it is set, or a waived
# requirement or a widened zone lets a piece of another kind through.
_MISMATCHES = (TypeError, AttributeError, IndexError)
FAILURES = (RuleError, Fault, RecursionError, *_MISMATCHES)


def located(program: Program, heap: Heap, error: Exception, span: Span | None) -> RuleError:
    if isinstance(error, RuleError):
        return error
    if isinstance(error, Fault):
        heap[STEPS] = limits.STEPS
        return RuleError(Reader(program, heap, None).text(Phrase(error.parts)), span, error.kind)
    if isinstance(error, RecursionError):
        return RuleError("a rule here calls itself too deeply", span, "loop")
    failure = RuleError("a value here is not yet set, or is not of its declared type", span)
    failure.__context__ = error
    return failure


@contextmanager
def reading(program: Program, heap: Heap, span: Span | None = None) -> Iterator[None]:
    """For evaluating rules while the game stands still: a fresh budget, and only `RuleError`s."""
    heap[STEPS] = limits.STEPS
    try:
        yield
    except FAILURES as error:
        raise located(program, heap, error, span) from None
