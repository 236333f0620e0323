"""Notes the conditions whose answer is known before play, for the `constant-condition` warning."""

from __future__ import annotations

import operator

from ruledeck import limits
from ruledeck.check.checker import ConstantCondition
from ruledeck.check.scope import Scope
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source.text import quoted

_COMPARISONS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge,
}  # fmt: skip
_ABOVE_ANY_NUMBER = 10 ** (limits.DIGITS + 1)


def note_condition(scope: Scope, test: ir.Expr) -> ir.Expr:
    if not scope.body.is_test:
        scope.checker.conditions.setdefault(test.span, set()).add(_constant(test))
    return test


def _constant(test: ir.Expr) -> ConstantCondition | None:
    match test:
        case ir.Const(value=bool(truth)) if test.type is t.BOOL:
            return ConstantCondition(truth, "")
        case ir.Primitive(name="is_kind", arguments=(value, ir.Const(value=kind))):
            if isinstance(value.type, t.Kind) and t.fits(value.type, kind):
                return ConstantCondition(True, f"it can only be of the kind {kind} here")
        case ir.Primitive(name=name, arguments=(left, right)) if name in _COMPARISONS:
            return _constant_comparison(name, left, right)
    return None


def _constant_comparison(name: str, left: ir.Expr, right: ir.Expr) -> ConstantCondition | None:
    compare = _COMPARISONS[name]
    if t.ERROR in (left.type, right.type) or left.span == right.span:
        return None
    if left.span.text == right.span.text:
        return ConstantCondition(compare(0, 0), "both sides are the same")
    if not isinstance(right, ir.Const):
        return None
    if isinstance(left, ir.Const):
        return ConstantCondition(compare(left.value, right.value), "both sides are fixed")
    if right.type is t.NONE and not isinstance(left.type, t.Optional | t.Variable):
        return ConstantCondition(name == "!=", f"{quoted(left.span)} is never none")
    if isinstance(left, ir.Primitive) and left.name == "count" and right.type is t.INT:
        counts = 0, max(right.value, 0), _ABOVE_ANY_NUMBER
        answers = {compare(count, right.value) for count in counts}
        if len(answers) == 1:
            return ConstantCondition(answers.pop(), "a count is never below 0")
    return None
