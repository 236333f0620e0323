"""What a condition proves about local names: `x is Binary`, `x != none`, `m is draw`."""

from __future__ import annotations

from attrs import evolve

from ruledeck.check.scope import Binding, Scope
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.syntax import nodes


def narrowed(scope: Scope, condition: nodes.Expr, truth: bool) -> Scope:
    """A child scope in which the condition is known to be `truth`."""
    return scope.child(narrowings(scope, condition, truth))


def narrowings(scope: Scope, condition: nodes.Expr, truth: bool) -> dict[str, Binding]:
    match condition:
        case nodes.Unary(operator="not"):
            return narrowings(scope, condition.operand, not truth)
        case nodes.Binary(operator="and" | "or", left=left, right=right):
            first = narrowings(scope, left, truth)
            if (condition.operator == "and") == truth:
                return first | narrowings(scope.child(first), right, truth)
            second = narrowings(scope, right, truth)
            return {
                name: evolve(first[name], type=shared)
                for name in first
                if name in second and (shared := t.common(first[name].type, second[name].type))
            }
        case nodes.Binary(left=nodes.Name(text=name), right=nodes.Constant(value=None)):
            if condition.operator == ("!=" if truth else "=="):
                return _narrow(scope, name, None)
        case nodes.Is(value=nodes.Name(text=name), what=what) if condition.negated != truth:
            return _narrow(scope, name, _tested(scope, what))
    return {}


def _tested(scope: Scope, what: nodes.Name | nodes.String) -> t.Type | None:
    if isinstance(what, nodes.String):
        card = scope.checker.rules.cards.get(what.plain or "")
        return card.kind if card else None
    meaning = scope.lookup(what.text)
    if isinstance(meaning, model.Routine):
        return t.MoveType(meaning)
    if scope.type_named(what) is t.PLAYER:
        return t.PLAYER
    if isinstance(meaning, t.Kind):
        return meaning
    # A hook's pattern may repeat its parameter's type, as in `n: Int`.
    is_sound = isinstance(meaning, model.Tag) or what.text == "none" or scope.type_named(what)
    return None if is_sound else t.ERROR  # that has been reported


def _narrow(scope: Scope, name: str, tested: t.Type | None) -> dict[str, Binding]:
    binding = scope.locals.get(name)
    if binding is None or binding.mutable or binding.fallback:  # a test's facts change too
        return {}
    known = t.present(binding.type)
    if tested is t.ERROR or (isinstance(tested, t.MoveType) and isinstance(known, t.Kind)):
        return {name: evolve(binding, type=t.ERROR)}
    if isinstance(known, t.DesignType) and tested:
        tested = t.DesignType(tested)
    narrower = tested if tested and t.fits(tested, known) and known is not t.ERROR else known
    if narrower == binding.type:
        return {}
    return {name: evolve(binding, type=narrower)}
