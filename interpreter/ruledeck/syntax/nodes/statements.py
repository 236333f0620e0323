"""The lines of a rule's body."""

from __future__ import annotations

from typing import Literal

from ruledeck.source.readonly import readonly
from ruledeck.syntax.nodes.base import Node
from ruledeck.syntax.nodes.expressions import (
    Call,
    Expr,
    Name,
    String,
    TypeName,
)


@readonly
class Let(Node):
    """`let`, or with `mutable`, a local `var`."""

    name: Name
    type: TypeName | None
    value: Expr
    mutable: bool


@readonly
class Assign(Node):
    target: Expr
    operator: Literal["=", "+=", "-=", "*="]
    value: Expr


@readonly
class Do(Node):
    """An expression on a line of its own: a call, a bare name, an offer, `create`, `proceed`."""

    value: Expr


@readonly
class If(Node):
    """`else if` is an `If` alone in `otherwise`."""

    condition: Expr
    then: Block
    otherwise: Block


@readonly
class For(Node):
    name: Name
    source: Expr
    condition: Expr | None
    body: Block


@readonly
class While(Node):
    condition: Expr
    body: Block


@readonly
class Together(Node):
    body: Block


@readonly
class Repeat(Node):
    """`repeat:` or `repeat 3 times:`."""

    times: Expr | None
    body: Block


@readonly
class Word(Node):
    word: Literal["break", "continue", "settle", "nothing"]


@readonly
class Return(Node):
    value: Expr | None


@readonly
class End(Node):
    name: Name


@readonly
class Finish(Node):
    ending: String
    scores: Expr | None
    winners: Expr | None


@readonly
class Move(Node):
    what: Expr
    zone: Expr
    to_bottom: bool


@readonly
class Command(Node):
    verb: Literal["shuffle", "destroy", "pay", "perform"]
    operand: Expr


@readonly
class Sight(Node):
    """`reveal x to p`, `conceal x from p`; `viewers` is None for everybody."""

    verb: Literal["reveal", "conceal"]
    what: Expr
    viewers: Expr | None


@readonly
class Say(Node):
    text: String
    viewers: Expr | None


@readonly
class Assert(Node):
    message: String | None
    condition: Expr


@readonly
class Require(Node):
    label: Name | None
    reason: String
    condition: Expr


@readonly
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
