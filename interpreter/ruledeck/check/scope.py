"""What the checker knows as it works: the game so far, and the names in reach of one line."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from attrs import Factory, define, evolve, frozen

from ruledeck.check.load.files import Files
from ruledeck.check.load.modules import Layer, module_hint
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Diagnostic, Span, did_you_mean
from ruledeck.syntax import nodes

BROKEN = object()  # what a name means when its declaration did not parse
PLAY = "play:"
_PLAIN_TYPES: dict[str, t.Type] = {
    "Int": t.INT, "Number": t.NUMBER, "Bool": t.BOOL, "Text": t.TEXT, "Player": t.PLAYER,
    "Move": t.MOVE,
}  # fmt: skip
_GENERIC_TYPES: dict[str, tuple[Callable[..., t.Type], str]] = {
    "List": (t.ListType, "List of Int"),
    "Zone": (t.ZoneType, "Zone of Card"),
    "Design": (t.DesignType, "Design of Card"),
    "Map": (t.MapType, "Map of Player to Int"),
}


@frozen
class Seat:
    number: int


class Checker:
    """The game being built, and the diagnostics so far."""

    def __init__(self, rules: model.Rules, files: Files) -> None:
        self.rules = rules
        self.files = files
        self.diagnostics: dict[Hashable, Diagnostic] = {}
        self.members: dict[str, list[t.Member]] = {}
        self.incomplete = False  # a file or table is missing, so unknown names may be its fault
        self.constants: list[tuple[str, ir.Expr]] = []  # these may read no variable or zone
        self.constructed: set[t.Kind] = set()
        self.name_tests: list[tuple[t.Kind, str, Span]] = []
        self.seatings: list[tuple[Layer, nodes.Players]] = []  # the last is in force
        # Each call's caller, last parameter and type variables; the bodies, by their parameters.
        self.generic_calls: list[
            tuple[Body, nodes.Call, model.Parameter, dict[t.Type, t.Type]]
        ] = []
        self.bodies: dict[model.Parameter, Body] = {}
        # What the warnings are drawn from.
        self.used: set[object] = set()
        self.finishes = False
        self.doubts: list[Diagnostic] = []
        self.hiding: list[tuple[Body, int, nodes.Name]] = []  # `let`s named as a variable is
        self.revealed: set[model.Zone] = set()
        self.verdicts: dict[Span, set[tuple[bool, str] | None]] = {}
        self.followed: dict[Any, tuple[str | None, Span | None]] = {}
        # Types are inferred on demand, so that declarations can come in any order.
        self.pending: dict[model.Rule, Callable[[], None]] = {}
        self.inferring: set[model.Rule] = set()

    def report(self, diagnostics: Iterable[Diagnostic]) -> None:
        for found in diagnostics:
            self.diagnostics.setdefault((found.code, found.span, found.message), found)

    def error(self, code: str, message: str, span: Span, fix: str = "") -> None:
        if not (self.incomplete and code in ("unknown-name", "unknown-card", "unknown-type")):
            self.report([Diagnostic(code, message, span, fix)])

    def missing(self, cause: Hashable, found: Diagnostic) -> None:
        """Reports an unknown name. All the uses that share a cause are one mistake."""
        if not self.incomplete:
            known = self.diagnostics.setdefault(cause, found).span
            if known.source is found.span.source and found.span.line < known.line:
                self.diagnostics[cause] = found

    def warn(self, code: str, message: str, span: Span, fix: str = "") -> None:
        self.report([Diagnostic(code, message, span, fix, "warning")])

    def resolve(self, rule: model.Rule, used_at: Span | None = None) -> None:
        """Makes sure that the rule's type is known."""
        if rule in self.inferring and used_at:
            message = f"`{rule.name}` depends on itself, so its type cannot be worked out"
            fix = "state its result after the parameters, as in `-> Int`"
            self.error("circular", message, used_at, fix if isinstance(rule, model.Def) else "")
        elif work := self.pending.pop(rule, None):
            self.inferring.add(rule)
            try:
                work()
            finally:
                self.inferring.discard(rule)


@frozen
class Binding:
    slot: int
    type: t.Type
    mutable: bool = False
    certain: t.Type | None = None  # its type before a requirement that could be waived narrowed it
    fallback: bool = False  # gives way to a declared name


@define
class Body:
    """The rule whose lines are being checked."""

    size: int = 0
    returns: t.Type = t.VOID
    replaces: model.Routine | None = None  # what `proceed` runs
    is_test: bool = False
    is_hook: bool = False
    read: set[int] = Factory(set)  # the slots of the local names that are used
    pieces: set[t.Type] = Factory(set)  # the types that it takes to be pieces


@define
class Scope:
    checker: Checker
    layer: Layer
    body: Body = Factory(Body)
    locals: dict[str, Binding] = Factory(dict)
    in_loop: bool = False

    def child(self, narrowed: dict[str, Binding] | None = None) -> Scope:
        return Scope(
            self.checker, self.layer, self.body, self.locals | (narrowed or {}), self.in_loop
        )

    def loop(self) -> Scope:
        return evolve(self.child(), in_loop=True)

    def fresh(self) -> Scope:
        """A scope for another rule of the same file."""
        return Scope(self.checker, self.layer)

    def slot(self) -> int:
        self.body.size += 1
        return self.body.size - 1

    def bind(self, name: str, type: t.Type, mutable: bool = False) -> int:
        self.locals[name] = binding = Binding(self.slot(), type, mutable)
        return binding.slot

    def name(self, name: str, slot: int, type: t.Type) -> None:
        self.locals[name] = Binding(slot, type)

    def unknown_binding(self) -> Binding:
        return Binding(self.slot(), t.ERROR)

    def type_named(self, name: nodes.Name) -> t.Type | None:
        meaning = self.lookup(name.text)
        return meaning if isinstance(meaning, t.Type) else _PLAIN_TYPES.get(name.text)

    def lookup(self, name: str) -> Any:
        """What a declared name means here, or None."""
        for layer in self.layer.visible():
            if name in layer.names:
                return layer.names[name]
        if name == "play":  # a game may also have an action of that name
            return self.lookup(PLAY)
        return self.checker.rules.piece if name == "Piece" else None

    def declared(self, wanted: type | tuple[type, ...] = object) -> list[str]:
        """The declared names in reach, for suggestions."""
        return [
            name
            for layer in self.layer.visible()
            for name, meaning in layer.names.items()
            if isinstance(meaning, wanted) and not name.endswith(":")
        ]

    def error(self, code: str, message: str, span: Span, fix: str = "") -> ir.Expr:
        """Reports, and gives an expression that causes no further message."""
        self.checker.error(code, message, span, fix)
        return unknown(span)

    def doubt(self, code: str, message: str, span: Span, fix: str) -> None:
        """Warns, if the line proves to be the author's own and there are no errors."""
        self.checker.doubts.append(Diagnostic(code, message, span, fix, "warning"))

    def find(self, name: nodes.Name, wanted: type | tuple[type, ...], what: str) -> Any:
        """The declaration that `name` refers to, if it is of the wanted sort."""
        meaning = self.lookup(name.text)
        if isinstance(meaning, wanted):
            if isinstance(meaning, t.Type):
                self.checker.used.add(meaning)
            return meaning
        if meaning is None:
            fix = did_you_mean(name.text, self.declared(wanted))
            if wanted is t.Kind:
                self._unknown_type("unknown-name", what, name, fix)
            else:
                message = f"there is no {what} called `{name.text}`"
                self.error("unknown-name", message, name.span, fix or module_hint(name.text))
        elif meaning is not BROKEN:
            message = f"`{name.text}` is {describe(meaning)}, but this needs {article(what)}"
            self.error("wrong-sort", message, name.span)
        return None

    def card(self, name: str, span: Span) -> model.Card | None:
        cards = self.checker.rules.cards
        if name not in cards and self.lookup(name) is not BROKEN:
            message = f'there is no card called "{name}"'
            self.error("unknown-card", message, span, did_you_mean(name, cards))
        return cards.get(name)

    def type(self, node: nodes.TypeName, generic: bool = True) -> t.Type:
        arguments = [self.type(argument, generic) for argument in node.arguments]
        found = self._named_type(node, arguments, generic)
        return t.optional(found) if node.optional else found

    def _named_type(self, node: nodes.TypeName, arguments: list[t.Type], generic: bool) -> t.Type:
        name = node.name.text
        meaning = self.lookup(name)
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
            habits = {"string": "Text", "str": "Text", "float": "Number", "dict": "Map"}
            known = [*_PLAIN_TYPES, *_GENERIC_TYPES, "Piece", *self.declared(t.Type)]
            fix = did_you_mean(habits.get(name.lower(), name), known)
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
        self.checker.missing(name.text, Diagnostic(code, message, name.span, fix))
        self.checker.incomplete |= bool(library)  # the module's other names are missing too

    def player(self) -> str | None:
        """The nearest local name that stands for a player."""
        names = [name for name, held in self.locals.items() if name and held.type is t.PLAYER]
        return "me" if "me" in names else next(reversed(names), None)


def unknown(span: Span) -> ir.Expr:
    return ir.Const(span, t.ERROR, None)


def is_piece(type: t.Type) -> bool:
    return isinstance(type, t.Kind | t.Variable) or type in (t.ERROR, t.NEVER)


def article(thing: object) -> str:
    text = str(thing)
    if text in ("none", "nothing") or text.startswith("zones "):
        return text
    return f"{'an' if text[:1].lower() in 'aeio' else 'a'} {text}"


def sort_of(meaning: object) -> str:
    if isinstance(meaning, model.Routine):
        return "procedure" if meaning.word in ("to", "play") else meaning.word
    sorts = {t.EnumType: "enum", t.RecordType: "record", model.Var: "variable", model.Panel: "show"}
    return sorts.get(type(meaning), type(meaning).__name__.lower())


def describe(meaning: object) -> str:
    return article(sort_of(meaning))
