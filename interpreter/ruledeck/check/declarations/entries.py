"""Gives every declaration its name, before any body is looked at, so that order never matters.

Each named thing gets an `Entry` that holds its syntax. Variants then swap, extend or strike entries
(`amend`), and only what is left is checked.
"""

from __future__ import annotations

from typing import Any

from attrs import Factory, define

from ruledeck import limits
from ruledeck.check.load.modules import Layer
from ruledeck.check.scope import BROKEN, PLAY, Checker, Scope, Seat, describe
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.source import Span
from ruledeck.syntax import nodes

_HOOKS = (nodes.Hook, nodes.Restrict, nodes.Waive, nodes.Whenever)


@define(eq=False)
class Entry:
    """A declaration as it stands. `earlier` holds those it replaced, oldest first."""

    node: Any
    scope: Scope
    position: tuple[int, ...]
    made: list[Any] = Factory(list)  # what it declares
    bearer: t.Kind | model.Card | None = None
    conditions: tuple[nodes.Expr, ...] = ()  # of the `while` groups around it
    earlier: list[tuple[Any, Scope]] = Factory(list)
    extensions: list[tuple[Any, Scope]] = Factory(list)
    changed_at: tuple[Layer, Span] | None = None
    reprinted: dict[str, list[tuple[Layer, Span]]] = Factory(dict)  # variants' values, by field
    removed: bool = False


def label_of(node: nodes.Declaration) -> tuple[str, str] | None:
    """The sort and name by which a variant refers to a declaration that has no identifier."""
    match node:
        case nodes.Hook(label=nodes.Name(text=text)) | nodes.Restrict(label=nodes.Name(text=text)):
            return "hook", text
        case nodes.Setup(requirement=nodes.Require(label=nodes.Name(text=text))):
            return "require", text
        case nodes.Whenever(name=name) | nodes.Invariant(name=name) | nodes.Test(name=name):
            return type(node).__name__.lower(), title(name)
        case nodes.Show(title=name):
            return "show", title(name)
        case nodes.Players():
            return "players", "players"
    return None


def title(name: nodes.String) -> str:
    return name.span.text[1:-1] if name.plain is None else name.plain


class Declarations:
    def __init__(self, checker: Checker) -> None:
        self.checker = checker
        self.rules = checker.rules
        self.entries: list[Entry] = []
        self.of: dict[object, Entry] = {}
        self.labelled: dict[tuple[str, str], list[Entry]] = {}
        self.deferred: list[Entry] = []  # cards and amendments, which need the types first
        # Each field and `shown as`, with the type that has it.
        self.type_members: list[tuple[Scope, t.Type, model.Rule, nodes.Declaration]] = []
        self.amendments: list[tuple[Any, Span, list[Any]]] = []

    def layer(self, layer: Layer, number: int) -> None:
        scope = Scope(self.checker, layer)
        for name in layer.files:
            self.rules.origins[name] = layer.origin
        for index, node in enumerate(layer.declarations):
            self.add(Entry(node, scope, (number, index)))

    def add(self, entry: Entry) -> None:
        node, scope = entry.node, entry.scope
        match node:
            case nodes.GameHeader() | nodes.VariantHeader():
                return self._header(node, scope)
            case nodes.Broken():
                if node.name:
                    scope.layer.names.setdefault(node.name, BROKEN)
                    scope.layer.names.setdefault(f".{node.name}", BROKEN)
                if not node.name or node.span.text.startswith("enum"):  # its members are lost too
                    self.checker.incomplete = True
                return None
            case nodes.Card() | nodes.Cards() | nodes.Set() | nodes.Changes():
                return self.deferred.append(entry)
            case nodes.Replace() | nodes.Extend() | nodes.Remove():
                return self.deferred.append(entry)
            case nodes.EachPlayer():
                return self._each_player(entry)
            case nodes.Tag():
                for name in node.names:
                    self._name(entry, name, model.Tag(name.text, node.span), self.rules.tags)
            case nodes.Option():
                option = model.Option(node.name.text, node.span)
                if self._name(entry, node.name, option, []):
                    self.rules.options[option.name] = option
            case nodes.Enum():
                self._name(entry, node.name, t.EnumType(node.name.text), self.rules.enums)
            case nodes.Record():
                self._name(entry, node.name, t.RecordType(node.name.text), self.rules.records)
            case nodes.Kind():
                self._name(entry, node.name, t.Kind(node.name.text), self.rules.kinds)
            case nodes.Var() | nodes.Zone():
                self._name(entry, node.name, new_place(node, "game"), self.rules.places)
            case nodes.Def():
                self._name(entry, node.name, model.Def(node.name.text, node.span), self.rules.defs)
            case nodes.Routine():
                routine = model.Routine(node.name.text, node.span, word=node.word)
                key = PLAY if node.word == "play" else None
                self._name(entry, node.name, routine, self.rules.routines, key)
            case nodes.Field() | nodes.Printed() | nodes.ShownAs() | nodes.WhileGroup():
                scope.error("misplaced", "this line belongs in a `kind` or `card`", node.span)
                return None
            case _:
                if not self._label(entry):
                    return None
        self.entries.append(entry)
        if entry.bearer is None and not isinstance(node, nodes.Test):
            self.note("add", entry, node.span, entry.made)
        return None

    def note(self, verb: str, entry: Entry, span: Span, made: list[Any]) -> None:
        if entry.scope.layer.origin == "variant":
            self.amendments.append((verb, span, made))

    def borne(self, outer: Entry, bearer: t.Kind | model.Card, node: nodes.Declaration) -> None:
        """Declares a hook or action that is written inside a kind or card."""
        position = (*outer.position, len(self.entries))
        entry = Entry(node, outer.scope, position, bearer=bearer, conditions=outer.conditions)
        if isinstance(node, nodes.WhileGroup):
            entry.conditions += (node.condition,)
            for member in node.members:
                self.borne(entry, bearer, member)
        elif isinstance(node, _HOOKS) or (
            isinstance(node, nodes.Routine) and node.word == "action"
        ):
            self.add(entry)
            self.note("add", entry, node.span, entry.made)
        else:
            fix = "move it to the top level"
            if isinstance(node, nodes.Var | nodes.Zone | nodes.Field | nodes.ShownAs):
                fix = "declare it directly in a `kind`"
            elif isinstance(node, nodes.Printed):
                fix = f"a kind declares it with its type: `{node.name.text}: Int = ...`"
            outer.scope.error("misplaced", "this line cannot be here", node.span, fix)

    def _header(self, node: nodes.GameHeader | nodes.VariantHeader, scope: Scope) -> None:
        layer, is_game = scope.layer, isinstance(node, nodes.GameHeader)
        wanted = "game" if is_game else "variant"
        if layer.origin != wanted or node.span.source.name != layer.root or "title:" in layer.names:
            message = "a game or variant has one `game` or `variant` line, in its main file"
            scope.error("misplaced", message, node.span, "remove this line")
        elif is_game:
            self.rules.title = title(node.title)
        else:
            self.rules.variants.append(title(node.title))
        layer.names["title:"] = BROKEN

    def _each_player(self, outer: Entry) -> None:
        for node in outer.node.members:
            if not isinstance(node, nodes.Var | nodes.Zone):
                message = "`each player` holds only `var` and `zone` lines"
                fix = "move it to the left margin"
                if isinstance(node, nodes.Field | nodes.Printed):
                    fix = f"write `var` before `{node.name.text}`"
                    outer.scope.layer.names.setdefault(f".{node.name.text}", BROKEN)
                else:
                    self.checker.incomplete = True
                outer.scope.error("misplaced", message, node.span, fix)
                continue
            entry, place = Entry(node, outer.scope, outer.position), new_place(node, "player")
            if self._name(entry, node.name, place, self.rules.places, f".{node.name.text}"):
                self.entries.append(entry)
                self.note("add", entry, node.span, entry.made)

    def _name(
        self, entry: Entry, name: nodes.Name, meaning: Any, into: list[Any], key: str | None = None
    ) -> bool:
        key, layer = key or name.text, entry.scope.layer
        for other in layer.stack():
            if (first := other.names.get(key, BROKEN)) is not BROKEN:
                self.duplicate(
                    entry, f"`{name.text}`", name.span, self.of.get(first), describe(first)
                )
                return False
        hidden = entry.scope.lookup(key)
        if layer.origin == "variant" and isinstance(hidden, model.Rule):
            message = f"this `{name.text}` hides the library's, which the game goes on using"
            self.checker.warn(
                "shadowed", message, name.span, "write `replace` before it to amend it"
            )
        layer.names[key] = meaning
        self.of[meaning] = entry
        entry.made.append(meaning)
        into.append(meaning)
        return True

    def _label(self, entry: Entry) -> bool:
        label = label_of(entry.node)
        if label is None:
            return True
        others = self.labelled.setdefault(label, [])
        # Several hooks may share a label, so that one `waive` or `remove` reaches them all.
        if others and label[0] not in ("hook", "require") and entry.bearer is others[0].bearer:
            shown = "`players`" if label[0] == "players" else f'"{label[1]}"'
            self.duplicate(entry, shown, entry.node.span, others[0], "declared")
            return False
        others.append(entry)
        if isinstance(entry.node, nodes.Players):
            self.seat(entry.node, entry.scope)
        return True

    def seat(self, node: nodes.Players, scope: Scope) -> None:
        names = tuple(name.text for name in node.names)
        if not 1 <= node.least <= node.most <= limits.PLAYERS or len(set(names)) < len(names):
            message = f"a game has from 1 to {limits.PLAYERS} players, each with a different name"
            scope.error("bad-players", message, node.span, "write it like `players 2..4`")
            return
        self.rules.least, self.rules.most, self.rules.seat_names = node.least, node.most, names
        self.checker.seatings.append((scope.layer, node))
        for number, name in enumerate(names):
            scope.layer.names.setdefault(name, Seat(number))

    def duplicate(
        self, entry: Entry, name: str, span: Span, first: Entry | None, sort: str
    ) -> None:
        where = f", at {first.node.span}" if first else ""
        fix = "give one of them another name"
        if first and first.scope.layer is not entry.scope.layer:
            verb = "set" if isinstance(entry.node, nodes.Option) else "replace"
            verb = "extend" if isinstance(entry.node, nodes.Kind | nodes.Enum) else verb
            fix = f"to change it, use `{verb}`; for something new, pick another name"
        entry.scope.error("duplicate", f"{name} is already {sort}{where}", span, fix)


def new_place(node: nodes.Var | nodes.Zone, holder: Any) -> model.Place:
    sort = model.Var if isinstance(node, nodes.Var) else model.Zone
    return sort(node.name.text, node.span, holder)
