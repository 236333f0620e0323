"""Notes the conditions whose answer is known before play, for the `constant-condition` warning."""

from __future__ import annotations

import operator

from ruledeck.check.scope import Scope
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source.text import quoted

_COMPARISONS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge,
}  # fmt: skip


def note_test(scope: Scope, test: ir.Expr) -> ir.Expr:
    """Records whether a test's answer is foregone. One line may be checked for several rules."""
    if not scope.body.is_test:
        scope.checker.verdicts.setdefault(test.span, set()).add(_verdict(test))
    return test


def _verdict(test: ir.Expr) -> tuple[bool, str] | None:
    match test:
        case ir.Const(value=bool(truth)) if test.type is t.BOOL:
            return truth, ""
        case ir.Primitive(name="is_kind", arguments=(value, ir.Const(value=kind))):
            if isinstance(value.type, t.Kind) and t.fits(value.type, kind):
                return True, f"it can only be of the kind {kind} here"
        case ir.Primitive(name=name, arguments=(left, right)) if name in _COMPARISONS:
            return _compared(name, left, right)
    return None


def _compared(name: str, left: ir.Expr, right: ir.Expr) -> tuple[bool, str] | None:
    compare = _COMPARISONS[name]
    if t.ERROR in (left.type, right.type) or left.span == right.span:
        return None
    if left.span.text == right.span.text:
        return compare(0, 0), "both sides are the same"
    if not isinstance(right, ir.Const):
        return None
    if isinstance(left, ir.Const):
        return compare(left.value, right.value), "both sides are fixed"
    if right.type is t.NONE and not isinstance(left.type, t.Optional | t.Variable):
        return name == "!=", f"{quoted(left.span)} is never none"
    if isinstance(left, ir.Primitive) and left.name == "count" and right.type is t.INT:
        answers = {compare(count, right.value) for count in (0, max(right.value, 0), 10**101)}
        return (answers.pop(), "a count is never below 0") if len(answers) == 1 else None
    return None
