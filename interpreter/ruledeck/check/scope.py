"""The names in reach of one line: local names first, then those of each visible layer."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeVar, overload

from attrs import Factory, define, evolve

from ruledeck.check.checker import Body, Checker
from ruledeck.check.load import released
from ruledeck.check.load.layers import BROKEN, PLAY, Layer, Meaning, Named, Seat, is_player_key
from ruledeck.check.load.modules import module_hint
from ruledeck.check.symbols import Declared, Key, Role, Sort, Symbol, name_span, sort_of
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Diagnostic, Span, did_you_mean
from ruledeck.source.readonly import readonly
from ruledeck.syntax import nodes

Wanted = TypeVar("Wanted", bound=Named)
Other = TypeVar("Other", bound=Named)

_PLAIN_TYPES: dict[str, t.Type] = {
    "Int": t.INT, "Number": t.NUMBER, "Bool": t.BOOL, "Text": t.TEXT, "Player": t.PLAYER,
    "Move": t.MOVE, "Target": t.TARGET, "Ability": t.ABILITY,
}  # fmt: skip
_OTHER_LANGUAGES_TYPES = {"string": "Text", "str": "Text", "float": "Number", "dict": "Map"}
_GENERIC_TYPES: dict[str, tuple[Callable[..., t.Type], str]] = {
    "List": (t.ListType, "List of Int"),
    "Zone": (t.ZoneType, "Zone of Card"),
    "Design": (t.DesignType, "Design of Card"),
    "Map": (t.MapType, "Map of Player to Int"),
}


@readonly
class Binding:
    """What a local name stands for."""

    slot: int
    type: t.Type
    mutable: bool = False
    unnarrowed: t.Type | None = None  # its type before a requirement that could be waived
    fallback: bool = False  # gives way to a declared name
    symbol: Key = None


@define
class Scope:
    checker: Checker
    layer: Layer
    body: Body = Factory(Body)
    locals: dict[str, Binding] = Factory(dict)
    in_loop: bool = False
    extent: Span | None = None  # the text in which a name that is bound here can be used

    def child(self, narrowed: dict[str, Binding] | None = None) -> Scope:
        names = self.locals | (narrowed or {})
        return Scope(self.checker, self.layer, self.body, names, self.in_loop, self.extent)

    def loop(self, extent: Span) -> Scope:
        return evolve(self.child(), in_loop=True, extent=extent)

    def within(self, *lines: nodes.Node) -> Scope:
        """This very scope, for names that reach to the end of these lines."""
        extent = _from_to(lines[0].span, lines[-1].span) if lines else None
        return Scope(self.checker, self.layer, self.body, self.locals, self.in_loop, extent)

    def fresh(self, extent: Span | None = None) -> Scope:
        """A scope for another rule of the same file."""
        return Scope(self.checker, self.layer, extent=extent)

    def slot(self) -> int:
        self.body.size += 1
        return self.body.size - 1

    def bind(
        self,
        name: nodes.Name,
        type: t.Type,
        slot: int | None = None,
        sort: Sort = Sort.LOCAL,
        mutable: bool = False,
    ) -> int:
        """Declares a local name that the author wrote. Gives its slot, by default a new one."""
        slot = self.slot() if slot is None else slot
        self.checker.symbols.define(name, Symbol(name.text, sort, name.span, type=type))
        self.enter(name.text, Binding(slot, type, mutable, symbol=name))
        return slot

    def provide(self, name: str, type: t.Type, slot: int | None = None) -> int:
        """Like `bind`, for a name that the language provides, such as `me`."""
        slot = self.slot() if slot is None else slot
        key = name, self.extent
        self.checker.symbols.define(key, Symbol(name, Sort.LOCAL, None, type=type))
        self.enter(name, Binding(slot, type, symbol=key))
        return slot

    def enter(self, name: str, binding: Binding) -> None:
        """Brings into reach a name whose symbol is already defined."""
        self.locals[name] = binding
        if self.extent:
            self.checker.symbols.reaches.append((binding.symbol, self.extent))

    def after(self, line: nodes.Node) -> Scope:
        """This very scope, for a name that comes into reach when this line ends."""
        end = line.span
        start = Span(end.source, end.end_line, end.end_column, end.end_line, end.end_column)
        extent = self.extent and _from_to(start, self.extent)
        return Scope(self.checker, self.layer, self.body, self.locals, self.in_loop, extent)

    def note_use(self, key: Key, name: nodes.Name | nodes.String, role: Role = Role.USE) -> None:
        self.checker.symbols.use(key, name_span(name), role)

    def unknown_binding(self) -> Binding:
        return Binding(self.slot(), t.ERROR)

    def type_named(self, name: nodes.Name) -> t.Type | None:
        meaning = self.lookup(name.text)
        return meaning if isinstance(meaning, t.Type) else _PLAIN_TYPES.get(name.text)

    def lookup(self, name: str) -> Meaning | None:
        """What a declared name means here, or None."""
        for layer in self.layer.visible:
            if name in layer.names:
                return layer.names[name]
        if name == "play":  # a game may also have an action of that name, which may be lost
            return BROKEN if self.checker.incomplete else self.lookup(PLAY)
        return self.checker.rules.piece if name == "Piece" else None

    def is_newer(self, name: str) -> bool:
        """Whether the name's declaration here is one that the release did not have."""
        owner = next((layer for layer in self.layer.visible if name in layer.names), None)
        return owner is not None and released.is_newer(released.NAME, name, owner, self.layer)

    def is_newer_field(self, kind: t.Kind, field: model.Field) -> bool:
        """Whether the kind has gained this field since the release."""
        if released.is_bundled(self.layer):
            return False
        file = field.span.source.name
        owner = next((layer for layer in self.layer.visible if file in layer.files), None)
        holder = next(each for each in kind.lineage() if field.name in each.own)
        if owner is None or self.is_newer(holder.name):
            return False
        return released.is_newer(released.MEMBER, f"{holder}.{field.name}", owner, self.layer)

    def enum_members(self, name: str) -> list[t.Member]:
        """The members that a bare name can mean. Those out of sight or newer are a last resort."""
        every = self.checker.members.get(name)
        if not every:
            return []
        visible = [(member, layer) for member, layer in every if layer in self.layer.visible]
        older = [
            (member, layer)
            for member, layer in visible
            if not released.is_newer(released.MEMBER, f"{member.enum}.{name}", layer, self.layer)
        ]
        unseen = [] if self.lookup(name) else every
        return [member for member, _ in older or visible or unseen]

    def has_own_member(self, name: str) -> bool:
        """Whether an enum's member of the user's own hides a newer declaration of this name."""
        layers = (layer for _, layer in self.checker.members.get(name, ()))
        is_own = any(
            each in self.layer.visible and not released.is_bundled(each) for each in layers
        )
        return is_own and self.is_newer(name)

    def kind_members(self, kind: t.Kind) -> dict[str, model.Field | model.Var | model.Zone]:
        """Its fields, variables and zones, by the names that they have here."""
        members = kind.members()
        for alias, (name, by) in self.checker.hidden_members.items():
            if alias in members and not (name in members and by in self.layer.visible):
                swapped = {alias: name, name: alias}
                members = {swapped.get(key, key): member for key, member in members.items()}
        return members

    def printed_fields(self, kind: t.Kind) -> dict[str, model.Field]:
        members = self.kind_members(kind).items()
        return {name: member for name, member in members if isinstance(member, model.Field)}

    def declared(self, wanted: type | tuple[type, ...] = object) -> list[str]:
        """The declared names in reach, for suggestions."""
        return [
            name
            for layer in self.layer.visible
            for name, meaning in layer.names.items()
            if isinstance(meaning, wanted) and name != PLAY
        ]

    def suggestible(self, wanted: type | tuple[type, ...] = object) -> list[str]:
        """Those of `declared` that can be written alone, and that no variant has removed."""
        return [
            name
            for name in self.declared(wanted)
            if not is_player_key(name) and not getattr(self.lookup(name), "removed", False)
        ]

    def skip(self, check: Callable[[Scope], object]) -> None:
        """Leaves a check that an error has made pointless to the symbol index, if one is built."""
        self.checker.symbols.skipped.append(partial(check, self.child()))

    def error(self, code: str, message: str, span: Span, fix: str = "") -> ir.Expr:
        """Reports, and gives an expression that causes no further message."""
        self.checker.error(code, message, span, fix)
        return unknown(span)

    def defer_warning(self, code: str, message: str, span: Span, fix: str) -> None:
        """Warns, if the line proves to be the author's own and there are no errors."""
        self.checker.deferred_warnings.append(Diagnostic(code, message, span, fix, "warning"))

    @overload
    def find(
        self, name: nodes.Name, wanted: type[Wanted], what: str, role: Role = ...
    ) -> Wanted | None: ...

    @overload
    def find(
        self,
        name: nodes.Name,
        wanted: tuple[type[Wanted], type[Other]],
        what: str,
        role: Role = ...,
    ) -> Wanted | Other | None: ...

    def find(
        self,
        name: nodes.Name,
        wanted: type[Wanted] | tuple[type[Wanted], type[Other]],
        what: str,
        role: Role = Role.USE,
    ) -> Wanted | Other | None:
        """The declaration that `name` refers to; None, once reported, if it is not as wanted."""
        meaning = self.lookup(name.text)
        self.note_use(meaning, name, role)
        if isinstance(meaning, wanted):
            if isinstance(meaning, t.Type):
                self.checker.used.add(meaning)
            return meaning
        if meaning is None:
            fix = did_you_mean(name.text, self.suggestible(wanted))
            if wanted is t.Kind:
                self._unknown_type("unknown-name", what, name, fix)
            else:
                message = f"there is no {what} called `{name.text}`"
                found = Diagnostic(
                    "unknown-name", message, name.span, fix or module_hint(name.text)
                )
                self.checker.report_unknown(name.text, found)
        elif meaning is not BROKEN:
            message = f"`{name.text}` is {describe(meaning)}, but this needs {article(what)}"
            self.error("wrong-sort", message, name.span)
        return None

    def card(
        self, name: str, written: nodes.Name | nodes.String, role: Role = Role.USE
    ) -> model.Card | None:
        cards = self.checker.rules.cards
        self.note_use(cards.get(name), written, role)
        if name not in cards and self.lookup(name) is not BROKEN:
            message = f'there is no card called "{name}"'
            fix = did_you_mean(name, [card.name for card in cards.values() if not card.removed])
            found = Diagnostic("unknown-card", message, written.span, fix)
            self.checker.report_unknown((Sort.CARD, name), found)
        return cards.get(name)

    def written_type(self, node: nodes.TypeName, generic: bool = True) -> t.Type:
        """With `generic`, a lone capital letter is a type variable."""
        arguments = [self.written_type(argument, generic) for argument in node.arguments]
        found = self._named_type(node, arguments, generic)
        return t.optional(found) if node.optional else found

    def _named_type(self, node: nodes.TypeName, arguments: list[t.Type], generic: bool) -> t.Type:
        name = node.name.text
        meaning = self.lookup(name)
        if isinstance(meaning, t.Type):
            self.note_use(meaning, node.name)
        if meaning is BROKEN:
            return t.ERROR
        if not isinstance(meaning, t.Type) and name in _GENERIC_TYPES:
            build, example = _GENERIC_TYPES[name]
            if len(arguments) != (2 if name == "Map" else 1):
                message = f"`{name}` must say what it holds"
                return self.error(
                    "wrong-type", message, node.span, f"write it like `{example}`"
                ).type
            if name in ("Zone", "Design") and not is_piece(arguments[0]):
                message = f"`{name} of` needs a kind of piece, and {arguments[0]} is not one"
                return self.error("wrong-type", message, node.span).type
            return build(*arguments)
        found = meaning if isinstance(meaning, t.Type) else _PLAIN_TYPES.get(name)
        if found is None and generic and len(name) == 1 and name.isupper():
            found = t.Variable(name)
        if found is None:
            known = [*_PLAIN_TYPES, *_GENERIC_TYPES, "Piece", *self.declared(t.Type)]
            fix = did_you_mean(_OTHER_LANGUAGES_TYPES.get(name.lower(), name), known)
            self._unknown_type("unknown-type", "type", node.name, fix)
            return t.ERROR
        self.checker.used.add(found)
        if arguments:
            return self.error("wrong-type", f"`{name}` takes no `of`", node.span).type
        return found

    def _unknown_type(self, code: str, what: str, name: nodes.Name, near: str) -> None:
        library = module_hint(name.text)
        fix = f"{library}; or declare your own" if library else near
        message = f"there is no {what} called `{name.text}`"
        self.checker.report_unknown(name.text, Diagnostic(code, message, name.span, fix))
        self.checker.incomplete |= bool(library)  # the module's other names are missing too

    def player(self) -> str | None:
        """The nearest local name that stands for a player."""
        names = [name for name, held in self.locals.items() if held.type is t.PLAYER]
        return "me" if "me" in names else next(reversed(names), None)


def unknown(span: Span) -> ir.Expr:
    """Stands in for an expression whose error has been reported."""
    return ir.Const(span, t.ERROR, None)


def is_piece(type: t.Type) -> bool:
    return isinstance(type, t.Kind | t.Variable) or type in (t.ERROR, t.NEVER)


def article(thing: object) -> str:
    text = str(thing)
    if text in ("none", "nothing") or text.startswith("zones "):
        return text
    return f"{'an' if text[:1].lower() in 'aeio' else 'a'} {text}"


def describe(thing: Declared | Seat) -> str:
    return article(sort_of(thing))


def _from_to(first: Span, last: Span) -> Span:
    return Span(first.source, first.line, first.column, last.end_line, last.end_column)
