"""Picks the declarations to break: the rules of play, in the files that were asked for."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence

from attrs import frozen

from ruledeck.check import identity
from ruledeck.errors import UsageError
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.ir.analysis import usage
from ruledeck.source import Source, Span, did_you_mean
from ruledeck.source.sheets import DELIMITED, WORKBOOKS, split_sheet
from ruledeck.syntax import nodes, parse
from ruledeck.testing.coverage import Line, line_of

_LINES = re.compile(r"(.*?)(?::(\d{1,9})(?:-(\d{1,9}))?)?", re.DOTALL)

# These are broken only where play can use them.
_RULES = (
    nodes.Def | nodes.Routine | nodes.Hook | nodes.Restrict | nodes.Waive | nodes.Whenever
    | nodes.Option | nodes.Var | nodes.Zone
)  # fmt: skip
# These have values, and no rule of their own to look up.
_VALUES = nodes.Set | nodes.Setup | nodes.Field | nodes.Printed | nodes.Enum
_GROUPS = (
    nodes.Kind | nodes.Card | nodes.Record | nodes.EachPlayer | nodes.WhileGroup | nodes.WithGroup
)  # fmt: skip


@frozen
class Region:
    """Some lines of one file."""

    file: str
    first: int = 1
    last: float = math.inf

    def holds(self, span: Span) -> bool:
        return span.source.name == self.file and self.first <= span.line <= self.last


def regions(rules: model.Rules, asked: Sequence[str]) -> list[Region]:
    """Each is asked for as `FILE`, `FILE:LINE` or `FILE:FIRST-LAST`.

    By default they are the variants' files, or if there is no variant, the game's.
    """
    files = [
        name for name in rules.sources.texts if name.endswith(".rules") or name in rules.origins
    ]
    if not asked:
        origin = "variant" if rules.variants else "game"
        return [Region(name) for name in files if rules.origins.get(name) == origin]
    return [region for text in asked for region in _regions_named(text, files)]


def _regions_named(text: str, files: list[str]) -> list[Region]:
    parts = _LINES.fullmatch(text)
    assert parts
    given, first, last = parts.groups()
    named = [name for name in files if identity(name) == identity(given)]
    named = named or [name for name in files if name.endswith(f"/{given}")][:1]
    if not named:
        short = [name.rpartition("/")[2] for name in files if not name.startswith("@stdlib/")]
        hint = did_you_mean(given, short) or f"its files are {', '.join(dict.fromkeys(short))}"
        raise UsageError(f"`{given}` is not one of this game's files; {hint}")
    if first is None:
        return [Region(name) for name in named]
    return [Region(name, int(first), int(last or first)) for name in named]


def declarations(rules: model.Rules, files: Iterable[str]) -> Iterator[nodes.Declaration]:
    """Leaves out tests, invariants, panels, bots and hints, and all that serves only them.

    A group comes before its members, which are given separately.
    """
    lines = set()
    for rule in usage.in_play(rules, tools=False):
        if not _is_wording(rule):
            lines.add(line_of(rule.span))
            if isinstance(rule, model.Callable):
                lines.update(line_of(span) for span, _ in rule.alternatives)
    for name in dict.fromkeys(files):
        if not _is_table(name):
            tree, _ = parse(Source(name, rules.sources.texts[name]))
            yield from _in_play(tree.declarations, lines)


def _is_table(name: str) -> bool:
    file, _sheet = split_sheet(name)
    return file.lower().endswith((*DELIMITED, *WORKBOOKS))


def _is_wording(rule: model.Rule) -> bool:
    amended = rule.target if isinstance(rule, model.Hook) else rule
    return isinstance(amended, model.Def) and amended.returns == t.TEXT


def _in_play(found: Iterable[nodes.Declaration], lines: set[Line]) -> Iterator[nodes.Declaration]:
    for node in found:
        if isinstance(node, nodes.Replace | nodes.Extend):
            yield from _in_play([node.declaration], lines)
        elif isinstance(node, _GROUPS):
            yield node
            yield from _in_play(node.members, lines)
        elif isinstance(node, _VALUES) or (
            isinstance(node, _RULES) and line_of(node.span) in lines
        ):
            yield node
