"""The lines of a test."""

from __future__ import annotations

from typing import Literal

from attrs import frozen

from ruledeck.syntax.nodes.base import Node
from ruledeck.syntax.nodes.expressions import (
    Call,
    Expr,
    Name,
    String,
)
from ruledeck.syntax.nodes.statements import (
    Block,
    Let,
)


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
