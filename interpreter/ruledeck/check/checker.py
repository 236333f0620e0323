"""What the passes share: the game so far, its diagnostics, and notes for the lints."""

from __future__ import annotations

import enum
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from attrs import Factory, define, evolve

from ruledeck.check.load.files import Files
from ruledeck.check.load.layers import Layer
from ruledeck.check.symbols import Recorder
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Diagnostic, Span
from ruledeck.syntax import nodes


@define
class Body:
    """The rule whose lines are being checked."""

    size: int = 0  # how many slots its frame needs
    returns: t.Type = t.VOID
    replaces: model.Routine | None = None  # what `proceed` runs
    is_test: bool = False
    is_hook: bool = False
    read: set[int] = Factory(set)  # the slots of the local names that are used
    pieces: set[t.Type] = Factory(set)  # the types that it takes to be pieces


class Fixed(enum.Enum):
    """A place whose value is worked out before play. Each value is how messages refer to it."""

    OPTION = "an option's value"
    REQUIREMENT = "a top-level `require`"
    FIELD_DEFAULT = "a field's default"
    PRINTED = "a printed value"
    ZONE_INDEX = "a zone's index"
    VISIBILITY = "visibility"
    STARTING_VALUE = "a starting value"
    DOMAIN = "a domain"
    RECORD_TEXT = "how a record is shown"


class GenericCall(NamedTuple):
    caller: Body
    node: nodes.Call
    parameter: model.Parameter  # any one of the callee's, by which its body is found
    bindings: dict[t.Type, t.Type]  # what each type variable stands for


class NameTest(NamedTuple):
    """`card.name == "..."`, where the card is of this kind."""

    kind: t.Kind
    name: str
    span: Span


class Shadowing(NamedTuple):
    """A `let` or `var` with the name of a variable or option."""

    body: Body
    slot: int
    name: nodes.Name


class HiddenMember(NamedTuple):
    """A kind's member that goes by an alias, since the layer `by` has one of the same name."""

    name: str
    by: Layer


class GainedField(NamedTuple):
    """A field that the release lacked, as one layer's columns and actions fill it."""

    layer: str  # its root
    name: str


class ConstantCondition(NamedTuple):
    value: bool
    reason: str


class Checker:
    def __init__(self, rules: model.Rules, files: Files) -> None:
        self.rules = rules
        self.files = files
        self.setting_files: set[str] = set()  # deck lists that were named from outside the rules
        self.symbols = Recorder()
        self.diagnostics: dict[Hashable, Diagnostic] = {}  # by cause, so that each is said once
        self.places: dict[Hashable, dict[Span, None]] = {}  # where each shared cause shows
        self.incomplete = False  # a file or table is missing, so unknown names may be its fault
        self.sole_error: Diagnostic | None = None  # one after which no other can be trusted
        self.broken_names: list[str] = []  # of declarations that did not parse
        self.tables: list[Callable[[], Sequence[tuple[nodes.Cell, ...]]]] = []  # each reads one
        self.may_lack_kinds = False  # so a table's unknown columns and kinds may be sound
        self.members: dict[str, list[tuple[t.Member, Layer]]] = {}  # of every enum, by name
        self.hidden_members: dict[str, HiddenMember] = {}  # by alias
        self.gained_fields: set[GainedField] = set()  # those filled, perhaps by accident
        self.withheld_fields: frozenset[GainedField] = frozenset()  # those not to be filled
        self.players_lines: list[tuple[Layer, nodes.Players]] = []  # the last is in force

        # Types are inferred on demand, so that declarations can come in any order.
        self.pending: dict[model.Rule, Callable[[], None]] = {}
        self.inferring: set[model.Rule] = set()

        # For each phase, what checks a use of one of its variables, such as `turn.mover`.
        self.phase_variables: dict[model.Routine, Callable[[nodes.Attribute], ir.Expr]] = {}
        self.last_steps: list[Callable[[], None]] = []  # to do once every body is checked
        self.is_complete = False  # from then on, only text typed at a running game is checked

        # For the errors that can be judged only once every body is checked.
        self.constants: list[tuple[Fixed, ir.Expr]] = []
        self.constructed: set[t.Kind] = set()  # those with designs made during play
        self.name_tests: list[NameTest] = []
        self.generic_calls: list[GenericCall] = []
        self.bodies: dict[model.Parameter, Body] = {}

        # For the warnings.
        self.used: set[object] = set()
        self.has_finish = False
        self.deferred_warnings: list[Diagnostic] = []
        self.shadowings: list[Shadowing] = []
        self.revealed: set[model.Zone] = set()
        # A line is checked once for each rule that it amends. None: the condition can vary there.
        self.conditions: dict[Span, set[ConstantCondition | None]] = {}

    @property
    def has_errors(self) -> bool:
        return any(found.severity == "error" for found in self.diagnostics.values())

    def report(self, diagnostics: Iterable[Diagnostic]) -> None:
        for found in diagnostics:
            self.diagnostics.setdefault((found.code, found.span, found.message), found)

    def error(self, code: str, message: str, span: Span, fix: str = "") -> None:
        if not (self.incomplete and code in ("unknown-name", "unknown-card", "unknown-type")):
            self.report([Diagnostic(code, message, span, fix)])

    def report_unknown(self, cause: Hashable, found: Diagnostic) -> None:
        """Reports an unknown name. All the uses that share a cause are one mistake."""
        word = found.span.text  # in `def totalp: Player) = ...`, `total` has run into the next
        may_be_declared = len(word) > 1 and any(n.startswith(word) for n in self.broken_names)
        if not (self.incomplete or may_be_declared):
            self.report_shared(cause, found)

    def report_shared(self, cause: Hashable, found: Diagnostic) -> None:
        """Reports a cause once, at the first place where it shows, and lists the others."""
        self.places.setdefault(cause, {})[found.span] = None
        known = self.diagnostics.setdefault(cause, found).span
        if known.source is found.span.source and found.span.line < known.line:
            self.diagnostics[cause] = found

    def reported(self) -> list[Diagnostic]:
        return [
            evolve(found, related=tuple(span for span in self.places[cause] if span != found.span))
            if cause in self.places
            else found
            for cause, found in self.diagnostics.items()
        ]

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

    def attempt(self, work: Callable[[], None], span: Span) -> None:
        """Does the work, and reports at `span` if the rules are too deep for Python's stack."""
        try:
            work()
        except RecursionError:
            message = "too deep: this rests on a very long chain of other rules or branches"
            self.error("too-deep", message, span, "split it, or state the defs' types with `->`")
