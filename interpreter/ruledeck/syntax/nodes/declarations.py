"""What stands at the top of a file, or among the members of a kind or card."""

from __future__ import annotations

from typing import Literal

from ruledeck.source.readonly import readonly
from ruledeck.syntax.nodes.base import Node
from ruledeck.syntax.nodes.expressions import (
    Argument,
    Clause,
    Constant,
    Expr,
    Name,
    String,
    TypeName,
)
from ruledeck.syntax.nodes.statements import (
    Block,
    Require,
)
from ruledeck.syntax.nodes.steps import (
    Step,
)


@readonly
class Version(Node):
    number: int


@readonly
class GameHeader(Node):
    title: String


@readonly
class VariantHeader(Node):
    """`base` is a bundled name (a `Name`, which may hold hyphens) or a path."""

    title: String
    base: Name | String


@readonly
class Players(Node):
    """`players 2..4`, `players 2`, `players South, North`."""

    least: int
    most: int
    names: tuple[Name, ...]


@readonly
class Use(Node):
    """A library module by name, or a neighbouring file by path."""

    module: Name | String


@readonly
class Option(Node):
    """`values` holds the default, then any alternatives after `|`."""

    name: Name
    type: TypeName | None
    values: tuple[Expr, ...]


@readonly
class Set(Node):
    name: Name
    value: Expr


@readonly
class Setup(Node):
    """A top-level `require`; `clauses` as in an invariant, for `for p in players`."""

    requirement: Require
    clauses: tuple[Clause, ...] = ()


@readonly
class Tag(Node):
    names: tuple[Name, ...]


@readonly
class EnumMember(Node):
    """One that is written as an action has that as its `ability`."""

    name: Name
    arguments: tuple[Argument, ...]
    label: String | None
    ability: Routine | None = None


@readonly
class Enum(Node):
    name: Name
    fields: tuple[Parameter, ...]
    members: tuple[EnumMember, ...]


@readonly
class Field(Node):
    """A record's field or a kind's printed field: `attack: Int = 0`."""

    name: Name
    type: TypeName
    quiet: bool
    default: Expr | None


@readonly
class ShownAs(Node):
    text: Expr


@readonly
class Record(Node):
    name: Name
    members: tuple[Declaration, ...]


@readonly
class Visibility(Node):
    """`private`, or `public if condition else private`."""

    level: Literal["public", "private", "hidden", "outward"]
    condition: Expr | None = None
    otherwise: Literal["public", "private", "hidden", "outward"] | None = None


@readonly
class Moment(Node):
    """When a variable resets: after the rule `name`, or as `this` or `it` leaves `zone`."""

    name: Name
    zone: Name | None
    label: Name | None


@readonly
class Var(Node):
    name: Name
    type: TypeName | None
    visibility: Visibility | None
    quiet: bool
    bounds: tuple[Expr, Expr] | None
    domain: Expr | None
    initial: Expr
    resets: tuple[Moment, ...]


@readonly
class Zone(Node):
    name: Name
    keys: Expr | None
    kind: Name
    visibility: Visibility | None
    quiet: bool
    initial: Expr | None


@readonly
class EachPlayer(Node):
    members: tuple[Declaration, ...]


@readonly
class Kind(Node):
    name: Name
    parent: Name | None
    members: tuple[Declaration, ...]


@readonly
class Printed(Node):
    """`attack = 2` in a card."""

    name: Name
    value: Expr


@readonly
class WhileGroup(Node):
    condition: Expr
    members: tuple[Declaration, ...]


@readonly
class WithGroup(Node):
    """Declarations that apply only while the condition holds."""

    condition: Expr
    members: tuple[Declaration, ...]


@readonly
class Card(Node):
    """`kind` is None in `extend card`."""

    name: String
    kind: Name | None
    copies: Expr | None
    members: tuple[Declaration, ...]


@readonly
class Cell(Node):
    text: str


@readonly
class Cards(Node):
    """A table in the file at `path`, or inline: then `rows` begins with the header."""

    kind: Name
    path: String | None
    rows: tuple[tuple[Cell, ...], ...]


@readonly
class Parameter(Node):
    """`n: Int = 1`, `card in me.hand if ...`, or a bare name in a `replace`."""

    name: Name
    type: TypeName | None = None
    default: Expr | None = None
    source: Expr | None = None
    condition: Expr | None = None


@readonly
class Def(Node):
    """`def f = x` has the body `return x`."""

    name: Name
    parameters: tuple[Parameter, ...]
    returns: TypeName | None
    body: Block


@readonly
class Routine(Node):
    """A procedure, phase or action. `play:` is a procedure named `play` with the word `play`."""

    word: Literal["to", "phase", "action", "play"]
    name: Name
    parameters: tuple[Parameter, ...]
    returns: TypeName | None
    tags: tuple[Name, ...]
    body: Block


@readonly
class Pattern(Node):
    """A name, `_`, `this` or a literal; `kind` for `b: Binary`."""

    value: Expr
    kind: Name | None = None


@readonly
class Target(Node):
    """The rule that a hook amends; `patterns` is None without brackets."""

    name: Name
    patterns: tuple[Pattern, ...] | None
    is_yours: bool = False


@readonly
class Hook(Node):
    """A trigger, replacement or continuous effect. `modify f: x` has the body `return x`."""

    word: Literal["before", "after", "instead", "modify"]
    targets: tuple[Target, ...]
    condition: Expr | None
    label: Name | None
    priority: int
    body: Block


@readonly
class Restrict(Node):
    targets: tuple[Target, ...]
    label: Name | None
    reason: String
    condition: Expr


@readonly
class Waive(Node):
    label: Name
    targets: tuple[Target, ...]
    condition: Expr | None


@readonly
class Whenever(Node):
    name: String
    clauses: tuple[Clause, ...]
    on_becoming_true: bool
    priority: int
    body: Block


@readonly
class Invariant(Node):
    name: String
    clauses: tuple[Clause, ...]
    condition: Expr


@readonly
class Show(Node):
    title: String
    value: Expr


@readonly
class Measure(Node):
    name: String
    value: Expr


PatternWord = Name | String | Constant


@readonly
class MovePattern(Node):
    """`buy "Shire"`: an action and its first arguments. Or a tag, a type or an answer, alone."""

    head: PatternWord
    words: tuple[PatternWord, ...]


@readonly
class Preference(Node):
    """A line of a bot: `prefer patterns for prompt if condition by rank`."""

    word: Literal["prefer", "avoid"]
    patterns: tuple[MovePattern, ...]
    prompt: String | None
    condition: Expr | None
    rank: Expr | None


@readonly
class Bot(Node):
    name: Name
    lines: tuple[Preference, ...]
    fallback: Name | None


@readonly
class Test(Node):
    name: String
    steps: tuple[Step, ...]


@readonly
class Replace(Node):
    declaration: Declaration


@readonly
class Extend(Node):
    declaration: Kind | Enum | Card | Routine | Bot


@readonly
class Remove(Node):
    """`remove action draw`, `remove invariant "..."`."""

    what: Name
    name: Name | String


@readonly
class Changes(Node):
    """`changes test "CPU-E1", "CPU-30"`."""

    tests: tuple[String, ...]


@readonly
class Broken(Node):
    """A declaration that did not parse. `name` is what it seems to declare, if anything.

    With `hides_others`, a wrong indent may have drawn other declarations into it.
    """

    name: str | None
    hides_others: bool = False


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
    | WithGroup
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
    | Measure
    | Bot
    | Test
    | Replace
    | Extend
    | Remove
    | Changes
    | Broken
)


@readonly
class File(Node):
    declarations: tuple[Declaration, ...]
