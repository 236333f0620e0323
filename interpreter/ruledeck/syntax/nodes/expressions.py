"""Expressions, and the types that are written in annotations."""

from __future__ import annotations

from fractions import Fraction
from typing import Literal

from ruledeck.source.readonly import readonly
from ruledeck.syntax.nodes.base import Node


@readonly
class Name(Node):
    text: str


@readonly
class Constant(Node):
    """A number, `true`, `false` or `none`."""

    value: int | Fraction | bool | None


@readonly
class String(Node):
    """Literal stretches, with escapes undone, and the expressions written between braces."""

    parts: tuple[str | Expr, ...]

    @property
    def plain(self) -> str | None:
        """The text, if it has no braces."""
        if len(self.parts) == 1 and isinstance(self.parts[0], str):
            return self.parts[0]
        words = [part for part in self.parts if isinstance(part, str)]
        return "".join(words) if len(words) == len(self.parts) else None


@readonly
class Attribute(Node):
    target: Expr
    name: Name


@readonly
class Index(Node):
    target: Expr
    index: Expr


@readonly
class Argument(Node):
    name: Name | None
    value: Expr


@readonly
class Call(Node):
    name: Name
    arguments: tuple[Argument, ...]


@readonly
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


@readonly
class Binary(Node):
    operator: BinaryOperator
    left: Expr
    right: Expr


@readonly
class Is(Node):
    """`x is Kind`, `x is "Card"`, `m is action`; `negated` for `is not`."""

    value: Expr
    what: Name | String
    negated: bool


@readonly
class As(Node):
    value: Expr
    kind: Name


@readonly
class Conditional(Node):
    condition: Expr
    then: Expr
    otherwise: Expr


@readonly
class ListOf(Node):
    items: tuple[Expr, ...]


@readonly
class MapOf(Node):
    entries: tuple[tuple[Expr, Expr], ...]


@readonly
class ForClause(Node):
    name: Name
    source: Expr


@readonly
class IfClause(Node):
    condition: Expr


@readonly
class LetClause(Node):
    name: Name
    value: Expr


Clause = ForClause | IfClause | LetClause


@readonly
class Comprehension(Node):
    """`[item for ...]`, or the same without brackets as a call's argument.

    `key` is what follows `by`. The short form `p in live by p.rank` is parsed as
    `p for p in live by p.rank`.
    """

    item: Expr
    clauses: tuple[Clause, ...]
    key: Expr | None = None


@readonly
class MapComprehension(Node):
    key: Expr
    value: Expr
    clauses: tuple[Clause, ...]


# Effects that give a value. They stand alone or as a whole right-hand side.


@readonly
class Offer(Node):
    """`offer p: a, b`; with `only_pick`, `pick p: a, b`."""

    player: Expr
    prompt: String | None
    selectors: tuple[Name | Call, ...]
    only_pick: bool
    secret: bool


@readonly
class Create(Node):
    design: Expr
    zone: Expr


@readonly
class Proceed(Node):
    arguments: tuple[Argument, ...] | None


@readonly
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


@readonly
class TypeName(Node):
    """`Int`, `List of Card`, `Map of Player to Int`; `optional` for a trailing `?`."""

    name: Name
    arguments: tuple[TypeName, ...] = ()
    optional: bool = False
