"""The symbol index: where each name is defined and used, for an editor to ask about.

While the checker resolves names it tells a `Recorder`, which only appends to lists. A
`SymbolIndex` is built from those when someone first asks, so a plain check pays almost nothing.

The index holds what the checker read. It has nothing from a declaration that did not parse, or
from the body of a rule that a variant replaces or removes.
"""

from __future__ import annotations

import enum
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import assert_never

from attrs import define, evolve, frozen

from ruledeck.check.load.files import identity
from ruledeck.check.load.layers import Layer, Named, Seat, is_player_key
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.source import Source, Span
from ruledeck.syntax import nodes

# What the checker has in hand for a name: its rule, type, parameter or defining syntax node.
Key = Hashable
Declared = (
    Named | model.Card | model.Hook | model.Invariant | model.Requirement | model.Panel
    | model.Measure | model.Bot
)  # fmt: skip


class Sort(enum.StrEnum):
    """What a name stands for. Each value is the word that messages use."""

    OPTION = "option"
    OPTION_VALUE = "option value"
    KIND = "kind"
    ENUM = "enum"
    MEMBER = "member"
    RECORD = "record"
    FIELD = "field"
    VARIABLE = "variable"
    ZONE = "zone"
    TAG = "tag"
    DEF = "def"
    PROCEDURE = "procedure"
    PHASE = "phase"
    ACTION = "action"
    CARD = "card"
    SEAT = "seat"
    PARAMETER = "parameter"
    LOCAL = "local name"
    LABEL = "label"  # of a `require` or `cost` line in a rule
    HOOK = "hook"  # the label of a hook or `restrict`
    REQUIRE = "require"  # the label of a top-level `require`
    WHENEVER = "whenever"
    INVARIANT = "invariant"
    SHOW = "show"
    MEASURE = "measure"
    BOT = "bot"
    TEST = "test"
    PLAYERS = "players"  # the `players` line, which a variant can replace
    MODULE = "module"
    FILE = "file"


_ROUTINE_SORTS = {
    "to": Sort.PROCEDURE,
    "play": Sort.PROCEDURE,
    "phase": Sort.PHASE,
    "action": Sort.ACTION,
}


def sort_of(thing: Declared | Seat) -> Sort:
    match thing:
        case model.Routine():
            return _ROUTINE_SORTS[thing.word]
        case model.Def():
            return Sort.DEF
        case model.Var():
            return Sort.VARIABLE
        case model.Zone():
            return Sort.ZONE
        case model.Option():
            return Sort.OPTION
        case model.Tag():
            return Sort.TAG
        case model.Card():
            return Sort.CARD
        case model.Hook():
            return Sort.HOOK
        case model.Invariant():
            return Sort.INVARIANT
        case model.Requirement():
            return Sort.REQUIRE
        case model.Bot():
            return Sort.BOT
        case model.Measure():
            return Sort.MEASURE
        case model.Panel():
            return Sort.SHOW
        case t.EnumType():
            return Sort.ENUM
        case t.RecordType():
            return Sort.RECORD
        case t.Kind():
            return Sort.KIND
        case Seat():
            return Sort.SEAT
        case _:
            assert_never(thing)


@define(eq=False)
class Symbol:
    """One named thing.

    `definition` is its name where it is declared, without any quotes. That is None for a name that
    the language provides, such as `me`, and the empty span at the top for a module or file.
    """

    name: str
    sort: Sort
    definition: Span | None
    declaration: Span | None = None  # the whole of it, for an outline
    type: t.Type | None = None  # for a def or procedure, that of its result
    owner: t.Type | None = None  # the kind, record, enum or `Player` that has it
    rule: model.Rule | None = None  # for its comment, parameters and hooks


class Role(enum.Enum):
    DEFINITION = enum.auto()
    USE = enum.auto()
    AMENDMENT = enum.auto()  # in a hook's first line, or after `set`, `replace`, `extend`, `remove`
    MENTION = enum.auto()  # matched by spelling, as in a test's move, which only play can resolve


@frozen
class Occurrence:
    symbol: Symbol
    span: Span
    role: Role
    type: t.Type | None  # the symbol's, or a narrower one after a test such as `c is Spell`


def name_span(name: nodes.Name | nodes.String) -> Span:
    return name.span if isinstance(name, nodes.Name) else inside_quotes(name.span)


def inside_quotes(span: Span) -> Span:
    return Span(span.source, span.line, span.column + 1, span.end_line, span.end_column - 1)


def part_of(span: Span, text: str, start: int = 0) -> Span:
    """Where `text` is in the span, at or after the offset `start`; failing that, the whole span."""
    offset = span.text.find(text, start)
    if offset < 0 or span.line != span.end_line:
        return span
    column = span.column + offset
    return Span(span.source, span.line, column, span.line, column + len(text))


class Recorder:
    """Collects definitions and uses in any order. A use of what is never defined is dropped."""

    def __init__(self) -> None:
        self.definitions: list[tuple[Key, Symbol]] = []
        self.uses: list[tuple[Key, Span, Role, t.Type | None]] = []
        self.reaches: list[tuple[Key, Span]] = []  # where each local name can be used
        self.moves: list[tuple[Span, Mapping[str, Key]]] = []  # tests' moves, and their seats
        self.dots: list[tuple[Span, t.Type]] = []  # each name after a dot, and the type before it
        # Checks of what an error made the checker pass over. They are run only for the index.
        self.skipped: list[Callable[[], object]] = []

    def define(self, key: Key, symbol: Symbol) -> None:
        self.definitions.append((key, symbol))

    def use(self, key: Key, span: Span, role: Role = Role.USE, type: t.Type | None = None) -> None:
        self.uses.append((key, span, role, type))

    def link(self, written: nodes.Name | nodes.String, source: Source) -> None:
        """Notes that a line names a library module or another file."""
        top = Span(source, 1, 1, 1, 1)
        if isinstance(written, nodes.Name) and source.name.startswith("@stdlib/"):
            self.define(source, Symbol(written.text, Sort.MODULE, top))
        else:
            self.define(source, Symbol(source.name, Sort.FILE, top))
        self.use(source, name_span(written))


class SymbolIndex:
    """Answers by place. A file is given by any path to it; lines and columns are as in `Span`."""

    def __init__(self, recorded: Recorder, layers: Sequence[Layer]) -> None:
        self._by_key: dict[Key, Symbol] = {}
        self._occurrences: dict[Symbol, dict[Span, Occurrence]] = {}
        self._by_span: dict[Span, list[Symbol]] = defaultdict(list)
        self._layers = {identity(name): layer for layer in layers for name in layer.files}
        self._reaches = recorded.reaches
        self._dots = recorded.dots
        self._define(recorded.definitions)
        for key, span, role, type in recorded.uses:
            self._add(key, span, role, type)
        for key, span in _mentions(recorded.moves, self._by_key):
            self._add(key, span, Role.MENTION)
        by_name: dict[str, list[Occurrence]] = defaultdict(list)
        for found in self._occurrences.values():
            for occurrence in found.values():
                by_name[occurrence.span.source.name].append(occurrence)
        self._by_file: dict[str, list[Occurrence]] = {}
        for name, occurrences in by_name.items():
            self._by_file.setdefault(identity(name), []).extend(occurrences)

    def __iter__(self) -> Iterator[Symbol]:
        return iter(self._occurrences)

    def in_file(self, file: str) -> list[Occurrence]:
        """Every name written in the file, from top to bottom."""
        found = self._by_file.get(identity(file), [])
        return sorted(found, key=lambda each: (each.span.line, each.span.column))

    def at(self, file: str, line: int, column: int) -> list[Occurrence]:
        """The name at this place, or just before it.

        One name can mean several symbols: in a hook on a tag, a parameter of each action.
        """
        found = self._by_file.get(identity(file), [])
        return [each for each in found if _holds(each.span, line, column)]

    def occurrences(self, symbol: Symbol) -> list[Occurrence]:
        """Its definition, if it is written anywhere, then its uses."""
        return list(self._occurrences[symbol].values())

    def spans_to_rename(self, symbol: Symbol) -> set[Span]:
        """Each place that spells the symbol's name, with those of any symbol that shares one.

        A table's cell that gives an enum's member by its label is left out.
        """
        spans: set[Span] = set()
        pending = [symbol]
        while pending:
            current = pending.pop()
            for span in self._occurrences[current].keys() - spans:
                if _letters(span.text) == _letters(current.name):
                    spans.add(span)
                    pending += self._by_span[span]
        return spans

    def visible_at(self, file: str, line: int, column: int) -> list[Symbol]:
        """What a bare name could mean at this place: local names first, then declared ones."""
        path = identity(file)
        reaches = [
            (key, reach)
            for key, reach in self._reaches
            if _holds(reach, line, column) and identity(reach.source.name) == path
        ]
        keys = [key for key, _ in reversed(reaches)]  # an inner name is bound after an outer one
        for layer in self._layers[path].visible if path in self._layers else ():
            keys += [meaning for key, meaning in layer.names.items() if not is_player_key(key)]
        nearest: dict[str, Symbol] = {}
        for key in keys:
            if symbol := self._by_key.get(key):
                nearest.setdefault(symbol.name, symbol)
        return [*nearest.values(), *(symbol for symbol in self if symbol.sort is Sort.MEMBER)]

    def type_before_dot(self, file: str, line: int, column: int) -> t.Type | None:
        """The type of `x` in the `x.name` whose name is at this place, known to it or not."""
        for span, type in self._dots:
            if _holds(span, line, column) and identity(span.source.name) == identity(file):
                return type
        return None

    def parameters_of(self, symbol: Symbol) -> list[Symbol]:
        """Those that are written in the declaration of a def, procedure, phase or action."""
        parameters = symbol.rule.parameters if isinstance(symbol.rule, model.Callable) else ()
        return [self._by_key[each] for each in parameters if each in self._by_key]

    def members_of(self, type: t.Type) -> list[Symbol]:
        """The declared names that can follow a dot after a value of this type, or an enum."""
        type = t.present(type)
        if isinstance(type, t.DesignType):
            return [symbol for symbol in self.members_of(type.item) if symbol.sort is Sort.FIELD]
        if isinstance(type, t.MoveType) and type.action:
            return [self._by_key[each] for each in type.action.parameters if each in self._by_key]
        owners: Sequence[t.Type] = type.lineage() if isinstance(type, t.Kind) else [type]
        return [symbol for symbol in self if symbol.owner in owners]

    def _define(self, definitions: list[tuple[Key, Symbol]]) -> None:
        # One line can be checked several times, as a hook is for each of its targets.
        by_span: dict[Span, Symbol] = {}
        for key, symbol in definitions:
            span = symbol.definition
            if key not in self._by_key:
                first = by_span.setdefault(span, symbol) if span else symbol
                self._by_key[key] = first
                self._occurrences.setdefault(first, {})
                first.type = first.type or _final_type(key)
            if span and symbol.sort not in (Sort.MODULE, Sort.FILE):
                is_first = span == self._by_key[key].definition
                self._add(key, span, Role.DEFINITION if is_first else Role.AMENDMENT)

    def _add(self, key: Key, span: Span, role: Role, type: t.Type | None = None) -> None:
        symbol = self._by_key.get(key)
        if symbol and span not in self._occurrences[symbol]:
            self._occurrences[symbol][span] = Occurrence(symbol, span, role, type or symbol.type)
            self._by_span[span].append(symbol)


def _holds(span: Span, line: int, column: int) -> bool:
    return (span.line, span.column) <= (line, column) <= (span.end_line, span.end_column)


def _letters(name: str) -> str:
    """What is left of a name without the case and spacing that a table may change."""
    return re.sub(r"[\s_\\-]", "", name.casefold())


def _final_type(key: Key) -> t.Type | None:
    """A type that is inferred after its name is declared."""
    match key:
        case model.Option() | model.Place() | model.Field() | model.Parameter():
            return key.type
        case model.Callable():
            return key.returns
        case model.Card():
            return t.DesignType(key.kind)
        case t.Named():
            return key
    return None


_Spellings = dict[tuple[str, ...], list[Key]]  # by a name's words
_WORD = re.compile(r"\w+|[^\w\s]")
_NOT_SPELT_OUT = re.compile(r'\{[^{}]*\}|^["“„]')  # an interpolation, or the opening quote


def _mentions(
    moves: list[tuple[Span, Mapping[str, Key]]], symbols: Mapping[Key, Symbol]
) -> Iterator[tuple[Key, Span]]:
    """The actions, cards, members and seats that tests' moves spell out; the longest name wins."""
    actions: _Spellings = {}
    arguments: _Spellings = {}
    for key, symbol in symbols.items():
        if symbol.sort in (Sort.ACTION, Sort.CARD, Sort.MEMBER):
            spellings = actions if symbol.sort is Sort.ACTION else arguments
            spellings.setdefault(tuple(_WORD.findall(symbol.name)), []).append(key)
    longest = max(map(len, arguments), default=1) or 1

    def name_at(words: list[str], start: int, seats: Mapping[str, Key]) -> tuple[list[Key], int]:
        """What the name that begins at this word means, and how many words it has."""
        for length in range(min(longest, len(words) - start), 0, -1):
            name = tuple(words[start : start + length])
            if start == 0 and name in actions:
                return actions[name], length
            if length == 1 and name[0] in seats:
                return [seats[name[0]]], length
            if name in arguments:
                return arguments[name], length
        return [], 1

    for span, seats in moves:
        if span.line != span.end_line:
            continue
        text = _NOT_SPELT_OUT.sub(lambda found: " " * len(found[0]), span.text)
        matches = list(_WORD.finditer(text))
        words = [match[0] for match in matches]
        start = 0
        while start < len(words):
            keys, length = name_at(words, start, seats)
            column = span.column + matches[start].start()
            end_column = span.column + matches[start + length - 1].end()
            for key in keys:
                yield key, evolve(span, column=column, end_column=end_column)
            start += length
