"""Recognises a failure that is only a game's own check, which a variant may mean to overrule."""

from __future__ import annotations

from attrs import frozen

from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.source import Span
from ruledeck.syntax import quote


@frozen
class Overruled:
    """`title` names the check in a sentence, and `line` is what a variant says to drop it."""

    title: str
    line: str


def overruled_by(failed_at: Span | None, base: model.Rules) -> Overruled | None:
    """The invariant that failed there, or the named hook that does nothing but assert."""
    where = str(failed_at)
    for invariant in base.invariants:
        if str(invariant.span) == where:
            name = quote(invariant.name)
            return Overruled(f'the invariant "{invariant.name}"', f"remove invariant {name}")
    for hook in base.hooks:
        only_asserts = all(isinstance(line, ir.Assert) for line in hook.body)
        if hook.name and hook.target and only_asserts and where in (str(n.span) for n in hook.body):
            return Overruled(f"the check `{hook.name}`", f"remove hook {hook.name}")
    return None
