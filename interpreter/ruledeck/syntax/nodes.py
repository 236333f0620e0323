"""The syntax tree: what a `.rules` file says, before any name is looked up.

Every node is frozen and carries its source span. Names are `Name` nodes wherever a message may
need to point at them. `Expr`, `Statement`, `Step`, `Clause` and `Declaration` are unions, so that a
`match` over one of them can end in `assert_never`. A type is always a `TypeName`.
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
class Name(Node):
    text: str


@frozen(eq=False, repr=False)
class Constant(Node):
    """A number, `true`, `false` or `none`."""

    value: int | Fraction | bool | None


@frozen(eq=False, repr=False)
class String(Node):
    """Literal stretches, with escapes undone, and the expressions written between braces."""

    parts: tuple[str | Expr, ...]

    @property
    def plain(self) -> str | None:
        """The text, if it has no braces."""
        words = [part for part in self.parts if isinstance(part, str)]
        return "".join(words) if len(words) == len(self.parts) else None


@frozen(eq=False, repr=False)
class Attribute(Node):
    target: Expr
    name: Name


@frozen(eq=False, repr=False)
class Index(Node):
    target: Expr
    index: Expr


@frozen(eq=False, repr=False)
class Argument(Node):
    name: Name | None
    value: Expr


@frozen(eq=False, repr=False)
class Call(Node):
    name: Name
    arguments: tuple[Argument, ...]


@frozen(eq=False, repr=False)
class Unary(Node):
    operator: Literal["-", "not"]
    operand: Expr


BinaryOperator = Literal[
    "+",
    "-",
    "*",
    "/",
    "//",
    "%",
    "..",
    "==",
    "!=",
    "<",
    "<=",
    ">",
    ">=",
    "in",
    "not in",
    "and",
    "or",
    "otherwise",
]


@frozen(eq=False, repr=False)
class Binary(Node):
    operator: BinaryOperator
    left: Expr
    right: Expr


@frozen(eq=False, repr=False)
class Is(Node):
    """`x is Kind`, `x is "Card"`, `m is action`; `negated` for `is not`."""

    value: Expr
    what: Name | String
    negated: bool


@frozen(eq=False, repr=False)
class As(Node):
    value: Expr
    kind: Name


@frozen(eq=False, repr=False)
class Conditional(Node):
    condition: Expr
    then: Expr
    otherwise: Expr


@frozen(eq=False, repr=False)
class ListOf(Node):
    items: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class MapOf(Node):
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
class Comprehension(Node):
    """`[item for ...]`, or the same without brackets as a call's argument.

    `key` is what follows `by`. The short form `p in live by p.rank` is parsed as
    `p for p in live by p.rank`.
    """

    item: Expr
    clauses: tuple[Clause, ...]
    key: Expr | None = None


@frozen(eq=False, repr=False)
class MapComprehension(Node):
    key: Expr
    value: Expr
    clauses: tuple[Clause, ...]


# Effects that give a value. They stand alone or as a whole right-hand side.


@frozen(eq=False, repr=False)
class Offer(Node):
    """`offer p: a, b`; with `only_pick`, `pick p: a, b`."""

    player: Expr
    prompt: String | None
    selectors: tuple[Name | Call, ...]
    only_pick: bool
    secret: bool


@frozen(eq=False, repr=False)
class Create(Node):
    design: Expr
    zone: Expr


@frozen(eq=False, repr=False)
class Proceed(Node):
    arguments: tuple[Argument, ...] | None


@frozen(eq=False, repr=False)
class DeckFile(Node):
    """`from "deck.txt"`, as an option's value."""

    path: String


Expr = (
    Name
    | Constant
    | String
    | Attribute
    | Index
    | Call
    | Unary
    | Binary
    | Is
    | As
    | Conditional
    | ListOf
    | MapOf
    | Comprehension
    | MapComprehension
    | Offer
    | Create
    | Proceed
    | DeckFile
)


# Types


@frozen(eq=False, repr=False)
class TypeName(Node):
    """`Int`, `List of Card`, `Map of Player to Int`; `optional` for a trailing `?`."""

    name: Name
    arguments: tuple[TypeName, ...] = ()
    optional: bool = False


# Statements


@frozen(eq=False, repr=False)
class Let(Node):
    """`let`, or with `mutable`, a local `var`."""

    name: Name
    type: TypeName | None
    value: Expr
    mutable: bool


@frozen(eq=False, repr=False)
class Assign(Node):
    target: Expr
    operator: Literal["=", "+=", "-=", "*="]
    value: Expr


@frozen(eq=False, repr=False)
class Do(Node):
    """An expression on a line of its own: a call, a bare name, an offer, `create`, `proceed`."""

    value: Expr


@frozen(eq=False, repr=False)
class If(Node):
    """`else if` is an `If` alone in `otherwise`."""

    condition: Expr
    then: Block
    otherwise: Block


@frozen(eq=False, repr=False)
class For(Node):
    name: Name
    source: Expr
    condition: Expr | None
    body: Block


@frozen(eq=False, repr=False)
class While(Node):
    condition: Expr
    body: Block


@frozen(eq=False, repr=False)
class Repeat(Node):
    """`repeat:` or `repeat 3 times:`."""

    times: Expr | None
    body: Block


@frozen(eq=False, repr=False)
class Word(Node):
    word: Literal["break", "continue", "settle", "nothing"]


@frozen(eq=False, repr=False)
class Return(Node):
    value: Expr | None


@frozen(eq=False, repr=False)
class End(Node):
    name: Name


@frozen(eq=False, repr=False)
class Finish(Node):
    ending: String
    scores: Expr | None
    winners: Expr | None


@frozen(eq=False, repr=False)
class Move(Node):
    what: Expr
    zone: Expr
    to_bottom: bool


@frozen(eq=False, repr=False)
class Command(Node):
    verb: Literal["shuffle", "destroy", "pay", "perform"]
    operand: Expr


@frozen(eq=False, repr=False)
class Sight(Node):
    """`reveal x to p`, `conceal x from p`; `viewers` is None for everybody."""

    verb: Literal["reveal", "conceal"]
    what: Expr
    viewers: Expr | None


@frozen(eq=False, repr=False)
class Say(Node):
    text: String
    viewers: Expr | None


@frozen(eq=False, repr=False)
class Assert(Node):
    message: String | None
    condition: Expr


@frozen(eq=False, repr=False)
class Require(Node):
    label: Name | None
    reason: String
    condition: Expr


@frozen(eq=False, repr=False)
class Cost(Node):
    label: Name | None
    call: Name | Call


Statement = (
    Let
    | Assign
    | Do
    | If
    | For
    | While
    | Repeat
    | Word
    | Return
    | End
    | Finish
    | Move
    | Command
    | Sight
    | Say
    | Assert
    | Require
    | Cost
)
Block = tuple[Statement, ...]


# Test steps


@frozen(eq=False, repr=False)
class RepeatSteps(Node):
    """`repeat 3 times:` directly in a test."""

    times: Expr
    body: tuple[Step, ...]


@frozen(eq=False, repr=False)
class Seats(Node):
    """`players A, B`."""

    names: tuple[Name, ...]


@frozen(eq=False, repr=False)
class SetStep(Node):
    name: Name
    value: Expr


@frozen(eq=False, repr=False)
class Seed(Node):
    value: int


@frozen(eq=False, repr=False)
class Given(Node):
    body: Block


@frozen(eq=False, repr=False)
class Start(Node):
    """`start`, or `start at` a call."""

    at: Name | Call | None


@frozen(eq=False, repr=False)
class Others(Node):
    moves: tuple[str, ...]


@frozen(eq=False, repr=False)
class Chance(Node):
    outcomes: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class Play(Node):
    """`A: execute Ping B`. Unquoted move text is a `String` of one literal part."""

    player: Name
    move: String


@frozen(eq=False, repr=False)
class Expect(Node):
    condition: Expr


@frozen(eq=False, repr=False)
class ExpectMove(Node):
    """`expect legal A: ...` or `expect refused "reason" A: ...`."""

    legal: bool
    reason: String | None
    play: Play


@frozen(eq=False, repr=False)
class ExpectError(Node):
    text: String


@frozen(eq=False, repr=False)
class ExpectNo(Node):
    """`expect no leak`, `expect no repeat`."""

    what: Name


@frozen(eq=False, repr=False)
class Mode(Node):
    mode: Literal["unchecked", "while legal"]


Step = (
    Let
    | RepeatSteps
    | Seats
    | SetStep
    | Seed
    | Given
    | Start
    | Others
    | Chance
    | Play
    | Expect
    | ExpectMove
    | ExpectError
    | ExpectNo
    | Mode
)


# Declarations


@frozen(eq=False, repr=False)
class Version(Node):
    number: int


@frozen(eq=False, repr=False)
class GameHeader(Node):
    title: String


@frozen(eq=False, repr=False)
class VariantHeader(Node):
    """`base` is a bundled name (a `Name`, which may hold hyphens) or a path."""

    title: String
    base: Name | String


@frozen(eq=False, repr=False)
class Players(Node):
    """`players 2..4`, `players 2`, `players South, North`."""

    least: int
    most: int
    names: tuple[Name, ...]


@frozen(eq=False, repr=False)
class Use(Node):
    """A library module by name, or a neighbouring file by path."""

    module: Name | String


@frozen(eq=False, repr=False)
class Option(Node):
    """`values` holds the default, then any alternatives after `|`."""

    name: Name
    type: TypeName | None
    values: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class Set(Node):
    name: Name
    value: Expr


@frozen(eq=False, repr=False)
class Setup(Node):
    """A top-level `require`; `clauses` as in an invariant, for `for p in players`."""

    requirement: Require
    clauses: tuple[Clause, ...] = ()


@frozen(eq=False, repr=False)
class Tag(Node):
    names: tuple[Name, ...]


@frozen(eq=False, repr=False)
class EnumMember(Node):
    name: Name
    label: String | None


@frozen(eq=False, repr=False)
class Enum(Node):
    name: Name
    members: tuple[EnumMember, ...]


@frozen(eq=False, repr=False)
class Field(Node):
    """A record's field or a kind's printed field: `attack: Int = 0`."""

    name: Name
    type: TypeName
    default: Expr | None


@frozen(eq=False, repr=False)
class ShownAs(Node):
    text: Expr


@frozen(eq=False, repr=False)
class Record(Node):
    name: Name
    members: tuple[Declaration, ...]


@frozen(eq=False, repr=False)
class Visibility(Node):
    """`private`, or `public if condition else private`."""

    level: Literal["public", "private", "hidden"]
    condition: Expr | None = None
    otherwise: Literal["public", "private", "hidden"] | None = None


@frozen(eq=False, repr=False)
class Var(Node):
    name: Name
    type: TypeName | None
    visibility: Visibility | None
    quiet: bool
    domain: Expr | None
    initial: Expr


@frozen(eq=False, repr=False)
class Zone(Node):
    name: Name
    keys: Expr | None
    kind: Name
    visibility: Visibility | None
    quiet: bool
    initial: Expr | None


@frozen(eq=False, repr=False)
class EachPlayer(Node):
    members: tuple[Declaration, ...]


@frozen(eq=False, repr=False)
class Kind(Node):
    name: Name
    parent: Name | None
    members: tuple[Declaration, ...]


@frozen(eq=False, repr=False)
class Printed(Node):
    """`attack = 2` in a card."""

    name: Name
    value: Expr


@frozen(eq=False, repr=False)
class WhileGroup(Node):
    condition: Expr
    members: tuple[Declaration, ...]


@frozen(eq=False, repr=False)
class Card(Node):
    """`kind` is None in `extend card`."""

    name: String
    kind: Name | None
    copies: Expr | None
    members: tuple[Declaration, ...]


@frozen(eq=False, repr=False)
class Cell(Node):
    text: str


@frozen(eq=False, repr=False)
class Cards(Node):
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
class Def(Node):
    """`def f = x` has the body `return x`."""

    name: Name
    parameters: tuple[Parameter, ...]
    returns: TypeName | None
    body: Block


@frozen(eq=False, repr=False)
class Routine(Node):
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
class Hook(Node):
    """A trigger, replacement or continuous effect. `modify f: x` has the body `return x`."""

    word: Literal["before", "after", "instead", "modify"]
    targets: tuple[Target, ...]
    condition: Expr | None
    label: Name | None
    priority: int
    body: Block


@frozen(eq=False, repr=False)
class Restrict(Node):
    targets: tuple[Target, ...]
    label: Name | None
    reason: String
    condition: Expr


@frozen(eq=False, repr=False)
class Waive(Node):
    label: Name
    targets: tuple[Target, ...]
    condition: Expr | None


@frozen(eq=False, repr=False)
class Whenever(Node):
    name: String
    clauses: tuple[Clause, ...]
    priority: int
    body: Block


@frozen(eq=False, repr=False)
class Invariant(Node):
    name: String
    clauses: tuple[Clause, ...]
    condition: Expr


@frozen(eq=False, repr=False)
class Show(Node):
    title: String
    value: Expr


@frozen(eq=False, repr=False)
class Test(Node):
    name: String
    steps: tuple[Step, ...]


@frozen(eq=False, repr=False)
class Replace(Node):
    declaration: Declaration


@frozen(eq=False, repr=False)
class Extend(Node):
    declaration: Kind | Enum | Card | Routine


@frozen(eq=False, repr=False)
class Remove(Node):
    """`remove action draw`, `remove invariant "..."`."""

    what: Name
    name: Name | String


@frozen(eq=False, repr=False)
class Changes(Node):
    """`changes test "CPU-E1", "CPU-30"`."""

    tests: tuple[String, ...]


@frozen(eq=False, repr=False)
class Broken(Node):
    """A declaration that did not parse. `name` is what it seems to declare, if anything."""

    name: str | None


Declaration = (
    Version
    | GameHeader
    | VariantHeader
    | Players
    | Use
    | Option
    | Set
    | Setup
    | Tag
    | Enum
    | Field
    | ShownAs
    | Record
    | Var
    | Zone
    | EachPlayer
    | Kind
    | Printed
    | WhileGroup
    | Card
    | Cards
    | Def
    | Routine
    | Hook
    | Restrict
    | Waive
    | Whenever
    | Invariant
    | Show
    | Test
    | Replace
    | Extend
    | Remove
    | Changes
    | Broken
)


@frozen(eq=False, repr=False)
class File(Node):
    declarations: tuple[Declaration, ...]
