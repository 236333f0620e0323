"""The lines of a rule's body."""

from __future__ import annotations

from typing import Literal

from attrs import frozen

from ruledeck.syntax.nodes.base import Node
from ruledeck.syntax.nodes.expressions import (
    Call,
    Expr,
    Name,
    String,
    TypeName,
)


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
class Together(Node):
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
    | Together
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
