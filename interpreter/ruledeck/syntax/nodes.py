"""The syntax tree: what a `.rules` file says, before any name is looked up.

Every node is frozen and carries its source span. Names are `Name` nodes wherever a message may
need to point at them.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Literal

from attrs import frozen

from ruledeck.source import Span


@frozen(eq=False, repr=False)
class Node:
    span: Span


# Expressions


@frozen(eq=False, repr=False)
class Expr(Node):
    pass


@frozen(eq=False, repr=False)
class Name(Expr):
    text: str


@frozen(eq=False, repr=False)
class Constant(Expr):
    """A number, `true`, `false` or `none`."""

    value: int | Fraction | bool | None


@frozen(eq=False, repr=False)
class String(Expr):
    """Literal stretches, with escapes undone, and the expressions written between braces."""

    parts: tuple[str | Expr, ...]

    @property
    def plain(self) -> str | None:
        """The text, if it has no braces."""
        words = [part for part in self.parts if isinstance(part, str)]
        return "".join(words) if len(words) == len(self.parts) else None


@frozen(eq=False, repr=False)
class Attribute(Expr):
    target: Expr
    name: Name


@frozen(eq=False, repr=False)
class Index(Expr):
    target: Expr
    index: Expr


@frozen(eq=False, repr=False)
class Argument(Node):
    name: Name | None
    value: Expr


@frozen(eq=False, repr=False)
class Call(Expr):
    name: Name
    arguments: tuple[Argument, ...]


@frozen(eq=False, repr=False)
class Unary(Expr):
    operator: Literal["-", "not"]
    operand: Expr


@frozen(eq=False, repr=False)
class Binary(Expr):
    """`+ - * / // % .. == != < <= > >= and or otherwise`, `in` and `not in`."""

    operator: str
    left: Expr
    right: Expr


@frozen(eq=False, repr=False)
class Is(Expr):
    """`x is Kind`, `x is "Card"`, `m is action`; `negated` for `is not`."""

    value: Expr
    what: Name | String
    negated: bool


@frozen(eq=False, repr=False)
class As(Expr):
    value: Expr
    kind: Name


@frozen(eq=False, repr=False)
class Conditional(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@frozen(eq=False, repr=False)
class ListOf(Expr):
    items: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class MapOf(Expr):
    entries: tuple[tuple[Expr, Expr], ...]


@frozen(eq=False, repr=False)
class ForClause(Node):
    name: Name
    source: Expr


@frozen(eq=False, repr=False)
class IfClause(Node):
    condition: Expr


@frozen(eq=False, repr=False)
class LetClause(Node):
    name: Name
    value: Expr


Clause = ForClause | IfClause | LetClause


@frozen(eq=False, repr=False)
class Comprehension(Expr):
    """`[item for ...]`, or the same without brackets as a call's argument.

    `key` is what follows `by`. The short form `p in live by p.rank` is parsed as
    `p for p in live by p.rank`.
    """

    item: Expr
    clauses: tuple[Clause, ...]
    key: Expr | None = None


@frozen(eq=False, repr=False)
class MapComprehension(Expr):
    key: Expr
    value: Expr
    clauses: tuple[Clause, ...]


# Effects that give a value. They stand alone or as a whole right-hand side.


@frozen(eq=False, repr=False)
class Offer(Expr):
    """`offer p: a, b`; with `only_pick`, `pick p: a, b`."""

    player: Expr
    prompt: String | None
    selectors: tuple[Name | Call, ...]
    only_pick: bool
    secret: bool


@frozen(eq=False, repr=False)
class Create(Expr):
    design: Expr
    zone: Expr


@frozen(eq=False, repr=False)
class Proceed(Expr):
    arguments: tuple[Argument, ...] | None


@frozen(eq=False, repr=False)
class DeckFile(Expr):
    """`from "deck.txt"`, as an option's value."""

    path: String


# Types


@frozen(eq=False, repr=False)
class TypeName(Node):
    """`Int`, `List of Card`, `Map of Player to Int`; `optional` for a trailing `?`."""

    name: Name
    arguments: tuple[TypeName, ...] = ()
    optional: bool = False


# Statements


@frozen(eq=False, repr=False)
class Statement(Node):
    pass


Block = tuple[Statement, ...]


@frozen(eq=False, repr=False)
class Let(Statement):
    """`let`, or with `mutable`, a local `var`."""

    name: Name
    type: TypeName | None
    value: Expr
    mutable: bool


@frozen(eq=False, repr=False)
class Assign(Statement):
    target: Expr
    operator: Literal["=", "+=", "-=", "*="]
    value: Expr


@frozen(eq=False, repr=False)
class Do(Statement):
    """An expression on a line of its own: a call, a bare name, an offer, `create`, `proceed`."""

    value: Expr


@frozen(eq=False, repr=False)
class If(Statement):
    """`else if` is an `If` alone in `otherwise`."""

    condition: Expr
    then: Block
    otherwise: Block


@frozen(eq=False, repr=False)
class For(Statement):
    name: Name
    source: Expr
    condition: Expr | None
    body: Block


@frozen(eq=False, repr=False)
class While(Statement):
    condition: Expr
    body: Block


@frozen(eq=False, repr=False)
class Repeat(Statement):
    """`repeat:` or `repeat 3 times:`. Directly in a test, its body holds test steps."""

    times: Expr | None
    body: Block


@frozen(eq=False, repr=False)
class Word(Statement):
    word: Literal["break", "continue", "settle", "nothing"]


@frozen(eq=False, repr=False)
class Return(Statement):
    value: Expr | None


@frozen(eq=False, repr=False)
class End(Statement):
    name: Name


@frozen(eq=False, repr=False)
class Finish(Statement):
    ending: String
    scores: Expr | None
    winners: Expr | None


@frozen(eq=False, repr=False)
class Move(Statement):
    what: Expr
    zone: Expr
    to_bottom: bool


@frozen(eq=False, repr=False)
class Command(Statement):
    verb: Literal["shuffle", "destroy", "pay", "perform"]
    operand: Expr


@frozen(eq=False, repr=False)
class Sight(Statement):
    """`reveal x to p`, `conceal x from p`; `viewers` is None for everybody."""

    verb: Literal["reveal", "conceal"]
    what: Expr
    viewers: Expr | None


@frozen(eq=False, repr=False)
class Say(Statement):
    text: String
    viewers: Expr | None


@frozen(eq=False, repr=False)
class Assert(Statement):
    message: String | None
    condition: Expr


@frozen(eq=False, repr=False)
class Require(Statement):
    label: Name | None
    reason: String
    condition: Expr


@frozen(eq=False, repr=False)
class Cost(Statement):
    label: Name | None
    call: Name | Call


# Test steps. `Let` and `Repeat` are steps too.


@frozen(eq=False, repr=False)
class Seats(Statement):
    """`players A, B`."""

    names: tuple[Name, ...]


@frozen(eq=False, repr=False)
class SetStep(Statement):
    name: Name
    value: Expr


@frozen(eq=False, repr=False)
class Seed(Statement):
    value: int


@frozen(eq=False, repr=False)
class Given(Statement):
    body: Block


@frozen(eq=False, repr=False)
class Start(Statement):
    """`start`, or `start at` a call."""

    at: Name | Call | None


@frozen(eq=False, repr=False)
class Others(Statement):
    moves: tuple[str, ...]


@frozen(eq=False, repr=False)
class Chance(Statement):
    outcomes: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class Play(Statement):
    """`A: execute Ping B`. Unquoted move text is a `String` of one literal part."""

    player: Name
    move: String


@frozen(eq=False, repr=False)
class Expect(Statement):
    condition: Expr


@frozen(eq=False, repr=False)
class ExpectMove(Statement):
    """`expect legal A: ...` or `expect refused "reason" A: ...`."""

    legal: bool
    reason: String | None
    play: Play


@frozen(eq=False, repr=False)
class ExpectError(Statement):
    text: String


@frozen(eq=False, repr=False)
class ExpectNo(Statement):
    """`expect no leak`, `expect no repeat`."""

    what: Name


@frozen(eq=False, repr=False)
class Mode(Statement):
    mode: Literal["unchecked", "while legal"]


# Declarations


@frozen(eq=False, repr=False)
class Declaration(Node):
    pass


@frozen(eq=False, repr=False)
class Version(Declaration):
    number: int


@frozen(eq=False, repr=False)
class GameHeader(Declaration):
    title: String


@frozen(eq=False, repr=False)
class VariantHeader(Declaration):
    """`base` is a bundled name (a `Name`, which may hold hyphens) or a path."""

    title: String
    base: Name | String


@frozen(eq=False, repr=False)
class Players(Declaration):
    """`players 2..4`, `players 2`, `players South, North`."""

    least: int
    most: int
    names: tuple[Name, ...]


@frozen(eq=False, repr=False)
class Use(Declaration):
    """A library module by name, or a neighbouring file by path."""

    module: Name | String


@frozen(eq=False, repr=False)
class Option(Declaration):
    """`values` holds the default, then any alternatives after `|`."""

    name: Name
    type: TypeName | None
    values: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class Set(Declaration):
    name: Name
    value: Expr


@frozen(eq=False, repr=False)
class Setup(Declaration):
    """A top-level `require`; `clauses` as in an invariant, for `for p in players`."""

    requirement: Require
    clauses: tuple[Clause, ...] = ()


@frozen(eq=False, repr=False)
class Tag(Declaration):
    names: tuple[Name, ...]


@frozen(eq=False, repr=False)
class EnumMember(Node):
    name: Name
    label: String | None


@frozen(eq=False, repr=False)
class Enum(Declaration):
    name: Name
    members: tuple[EnumMember, ...]


@frozen(eq=False, repr=False)
class Field(Declaration):
    """A record's field or a kind's printed field: `attack: Int = 0`."""

    name: Name
    type: TypeName
    default: Expr | None


@frozen(eq=False, repr=False)
class ShownAs(Declaration):
    text: Expr


@frozen(eq=False, repr=False)
class Record(Declaration):
    name: Name
    members: tuple[Declaration, ...]


@frozen(eq=False, repr=False)
class Visibility(Node):
    """`private`, or `public if condition else private`."""

    level: Literal["public", "private", "hidden"]
    condition: Expr | None = None
    otherwise: Literal["public", "private", "hidden"] | None = None


@frozen(eq=False, repr=False)
class Var(Declaration):
    name: Name
    type: TypeName | None
    visibility: Visibility | None
    quiet: bool
    domain: Expr | None
    initial: Expr


@frozen(eq=False, repr=False)
class Zone(Declaration):
    name: Name
    keys: Expr | None
    kind: Name
    visibility: Visibility | None
    quiet: bool
    initial: Expr | None


@frozen(eq=False, repr=False)
class EachPlayer(Declaration):
    members: tuple[Declaration, ...]


@frozen(eq=False, repr=False)
class Kind(Declaration):
    name: Name
    parent: Name | None
    members: tuple[Declaration, ...]


@frozen(eq=False, repr=False)
class Printed(Declaration):
    """`attack = 2` in a card."""

    name: Name
    value: Expr


@frozen(eq=False, repr=False)
class WhileGroup(Declaration):
    condition: Expr
    members: tuple[Declaration, ...]


@frozen(eq=False, repr=False)
class Card(Declaration):
    """`kind` is None in `extend card`."""

    name: String
    kind: Name | None
    copies: Expr | None
    members: tuple[Declaration, ...]


@frozen(eq=False, repr=False)
class Cell(Node):
    text: str


@frozen(eq=False, repr=False)
class Cards(Declaration):
    """A table in the file at `path`, or inline: then `rows` begins with the header."""

    kind: Name
    path: String | None
    rows: tuple[tuple[Cell, ...], ...]


@frozen(eq=False, repr=False)
class Parameter(Node):
    """`n: Int = 1`, `card in me.hand if ...`, or a bare name in a `replace`."""

    name: Name
    type: TypeName | None = None
    default: Expr | None = None
    source: Expr | None = None
    condition: Expr | None = None


@frozen(eq=False, repr=False)
class Def(Declaration):
    """`def f = x` has the body `return x`."""

    name: Name
    parameters: tuple[Parameter, ...]
    returns: TypeName | None
    body: Block


@frozen(eq=False, repr=False)
class Routine(Declaration):
    """A procedure, phase or action. `play:` is a procedure named `play` with the word `play`."""

    word: Literal["to", "phase", "action", "play"]
    name: Name
    parameters: tuple[Parameter, ...]
    returns: TypeName | None
    tags: tuple[Name, ...]
    body: Block


@frozen(eq=False, repr=False)
class Pattern(Node):
    """A name, `_`, `this` or a literal; `kind` for `b: Binary`."""

    value: Expr
    kind: Name | None = None


@frozen(eq=False, repr=False)
class Target(Node):
    """The rule that a hook amends; `patterns` is None without brackets."""

    name: Name
    patterns: tuple[Pattern, ...] | None


@frozen(eq=False, repr=False)
class Hook(Declaration):
    """A trigger, replacement or continuous effect. `modify f: x` has the body `return x`."""

    word: Literal["before", "after", "instead", "modify"]
    targets: tuple[Target, ...]
    condition: Expr | None
    label: Name | None
    priority: int
    body: Block


@frozen(eq=False, repr=False)
class Restrict(Declaration):
    targets: tuple[Target, ...]
    label: Name | None
    reason: String
    condition: Expr


@frozen(eq=False, repr=False)
class Waive(Declaration):
    label: Name
    targets: tuple[Target, ...]
    condition: Expr | None


@frozen(eq=False, repr=False)
class Whenever(Declaration):
    name: String
    clauses: tuple[Clause, ...]
    priority: int
    body: Block


@frozen(eq=False, repr=False)
class Invariant(Declaration):
    name: String
    clauses: tuple[Clause, ...]
    condition: Expr


@frozen(eq=False, repr=False)
class Show(Declaration):
    title: String
    value: Expr


@frozen(eq=False, repr=False)
class Test(Declaration):
    name: String
    steps: Block


@frozen(eq=False, repr=False)
class Replace(Declaration):
    declaration: Declaration


@frozen(eq=False, repr=False)
class Extend(Declaration):
    declaration: Kind | Enum | Card | Routine


@frozen(eq=False, repr=False)
class Remove(Declaration):
    """`remove action draw`, `remove invariant "..."`."""

    what: Name
    name: Name | String


@frozen(eq=False, repr=False)
class Changes(Declaration):
    """`changes test "CPU-E1", "CPU-30"`."""

    tests: tuple[String, ...]


@frozen(eq=False, repr=False)
class Broken(Declaration):
    """A declaration that did not parse. `name` is what it seems to declare, if anything."""

    name: str | None


@frozen(eq=False, repr=False)
class File(Node):
    declarations: tuple[Declaration, ...]
