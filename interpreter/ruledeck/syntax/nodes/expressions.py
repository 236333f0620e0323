"""Expressions, and the types that are written in annotations."""

from __future__ import annotations

from fractions import Fraction
from typing import Literal

from attrs import frozen

from ruledeck.syntax.nodes.base import Node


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
