"""Merges the errors inside one declaration, or one line, that a single slip there explains."""

from __future__ import annotations

import re

from attrs import evolve

from ruledeck.check.blame.messages import Line, Messages, line_of
from ruledeck.check.blame.suspects import BODY_AGAINST_HEADER, is_disagreement
from ruledeck.source import Diagnostic
from ruledeck.syntax import nodes

_HOOK_AGAINST_WORD = re.compile(
    f"{BODY_AGAINST_HEADER.pattern}|this hook gives|called `(it|this|result)`|`proceed` belongs"
)
_CARD_AGAINST_KIND = re.compile('has no printed|" has no `|`this` is an? ')
_AGAINST_OPENING: dict[type, re.Pattern[str]] = {
    nodes.Hook: _HOOK_AGAINST_WORD,
    nodes.Card: _CARD_AGAINST_KIND,
}


def blame_openings(messages: Messages) -> None:
    """A rule or card that opens with the wrong word or kind is at odds with each of its lines."""

    def opening(found: Diagnostic) -> Line | None:
        node = messages.declaration_at(found.span)
        pattern = _AGAINST_OPENING.get(type(node), BODY_AGAINST_HEADER)
        return line_of(node.span) if node and pattern.search(found.message) else None

    for group in messages.grouped(opening).values():
        messages.merge(group)


def blame_targets(messages: Messages) -> None:
    """A hook on something that is no action lacks `me`, and that action's parameters with it."""

    def hook(found: Diagnostic) -> Line | None:
        node = messages.declaration_at(found.span)
        is_hook = isinstance(node, nodes.Hook | nodes.Restrict | nodes.Waive)
        return line_of(node.span) if node and is_hook and found.code == "unknown-name" else None

    for group in messages.grouped(hook).values():
        if me := [found for found in group if found.span.text == "me"]:
            messages.merge(group, me[0])


def blame_indents(messages: Messages) -> None:
    """A `return` that has lost its indent also leaves the rule above it without a value."""

    def rule_cut_short(found: Diagnostic) -> Line | None:
        span = found.span
        if found.code == "outside-rule" and span.column == 1:
            span = evolve(span, line=span.line - 1)
        elif found.code != "no-value":
            return None
        node = messages.declaration_at(span)
        return line_of(node.span) if node else None

    for group in messages.grouped(rule_cut_short).values():
        if stray := [found for found in group if found.code == "outside-rule"]:
            messages.merge(group, stray[0])


def blame_outermost(messages: Messages) -> None:
    """A call of the wrong rule fits neither its place nor its arguments."""
    for on_line in messages.grouped(lambda found: line_of(found.span)).values():
        errors = [found for found in on_line if is_disagreement(found)]
        if len(errors) > 1:
            outer = max(errors, key=lambda found: len(found.span.text))
            start, end = outer.span.column, outer.span.end_column
            inside = [e for e in errors if start <= e.span.column and e.span.end_column <= end]
            messages.merge(inside, outer)
