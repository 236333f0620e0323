"""The table of declarations: an `Entry` for each, which holds its syntax and what it declares.

Variants swap, extend or strike entries (`amend`), and only what is left is checked.
"""

from __future__ import annotations

from typing import NamedTuple

from attrs import Factory, define

from ruledeck.check.checker import Checker
from ruledeck.check.load.layers import Layer
from ruledeck.check.scope import Scope
from ruledeck.check.symbols import Declared, Sort
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.source import Span
from ruledeck.syntax import nodes


class Version(NamedTuple):
    """A declaration, and the scope of the file that it is written in."""

    node: nodes.Declaration
    scope: Scope


class PrintedValue(NamedTuple):
    """A value for one of a card's fields. `span` is the field's name, or else the value."""

    field: str
    span: Span
    value: nodes.Expr | nodes.Cell | nodes.Routine  # the last is an ability
    scope: Scope


class Change(NamedTuple):
    """Where a layer changes a rule."""

    layer: Layer
    span: Span


class Label(NamedTuple):
    """How a variant refers to a declaration that has no identifier."""

    sort: Sort
    name: str


PLAYERS_LINE = Label(Sort.PLAYERS, "players")


@define(eq=False)
class Entry:
    """A declaration as it stands, with the variants so far applied."""

    node: nodes.Declaration
    scope: Scope
    position: tuple[int, ...]  # its layer, then its place in that layer
    made: list[Declared] = Factory(list)  # what it declares
    bearer: t.Kind | model.Card | None = None  # the kind or card that it is written in
    conditions: tuple[nodes.Expr, ...] = ()  # of the `while` and `with` groups around it
    earlier: list[Version] = Factory(list)  # those it replaced, oldest first
    extensions: list[Version] = Factory(list)  # `set` and `extend` lines
    alternatives: list[Entry] = Factory(list)  # replacements that stand in `with` groups
    option_lines: list[Entry] = Factory(list)  # `extend` lines that stand in `with` groups
    resets: model.Var | None = None  # the variable, if this is the hook of its named reset
    changed_at: Change | None = None
    removed: bool = False
    printed: list[PrintedValue] = Factory(list)  # a card's values; the last for a field wins
    reprinted: dict[str, list[Change]] = Factory(dict)  # variants' values, by field

    @property
    def versions(self) -> list[Version]:
        """Oldest first, so the last is in force."""
        return [*self.earlier, Version(self.node, self.scope)]


class Declarations:
    def __init__(self, checker: Checker, layers: list[Layer]) -> None:
        self.checker = checker
        self.layers = layers
        self.rules = checker.rules
        self.entries: list[Entry] = []
        self.of: dict[object, Entry] = {}  # by what each declares
        self.labelled: dict[Label, list[Entry]] = {}
        self.deferred: list[Entry] = []  # cards and amendments, which need the types first
        # The expressions inside types, which are checked with the bodies.
        self.defaults: list[tuple[Scope, model.Field, nodes.Field]] = []
        self.shown: list[tuple[Scope, t.Type, model.Def, nodes.ShownAs]] = []
        self.enum_members: dict[t.EnumType, list[tuple[Scope, nodes.EnumMember]]] = {}
        # The lists are shared with entries, since a hook is made only when it is checked.
        self._amendments: list[tuple[model.Verb, Span, list[Declared]]] = []

    def note_amendment(
        self, verb: model.Verb, entry: Entry, span: Span, made: list[Declared]
    ) -> None:
        if entry.scope.layer.origin == "variant":
            self._amendments.append((verb, span, made))

    def amendments(self) -> list[model.Amendment]:
        return [
            model.Amendment(
                verb, span, tuple(rule for rule in made if isinstance(rule, model.Rule))
            )
            for verb, span, made in self._amendments
        ]


def written_label(node: nodes.Declaration) -> tuple[Sort, nodes.Name | nodes.String] | None:
    match node:
        case nodes.Hook(label=nodes.Name() as name) | nodes.Restrict(label=nodes.Name() as name):
            return Sort.HOOK, name
        case nodes.Setup(requirement=nodes.Require(label=nodes.Name() as name)):
            return Sort.REQUIRE, name
        case nodes.Whenever():
            return Sort.WHENEVER, node.name
        case nodes.Invariant():
            return Sort.INVARIANT, node.name
        case nodes.Test():
            return Sort.TEST, node.name
        case nodes.Bot():
            return Sort.BOT, node.name
        case nodes.Measure():
            return Sort.MEASURE, node.name
        case nodes.Show():
            return Sort.SHOW, node.title
    return None


def label_of(node: nodes.Declaration) -> Label | None:
    if isinstance(node, nodes.Players):
        return PLAYERS_LINE
    written = written_label(node)
    return Label(written[0], title(written[1])) if written else None


def title(name: nodes.Name | nodes.String) -> str:
    """A name as it is written. Braces in a quoted name are plain text."""
    if isinstance(name, nodes.Name):
        return name.text
    return name.span.text[1:-1] if name.plain is None else name.plain
