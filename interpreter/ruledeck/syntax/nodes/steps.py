"""The lines of a test."""

from __future__ import annotations

from typing import Literal

from ruledeck.source.readonly import readonly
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


@readonly
class RepeatSteps(Node):
    """`repeat 3 times:` directly in a test."""

    times: Expr
    body: tuple[Step, ...]


@readonly
class Seats(Node):
    """`players A, B`."""

    names: tuple[Name, ...]


@readonly
class SetStep(Node):
    name: Name
    value: Expr


@readonly
class Seed(Node):
    value: int


@readonly
class Given(Node):
    body: Block


@readonly
class Start(Node):
    """`start`, or `start at` a call."""

    at: Name | Call | None


@readonly
class Others(Node):
    moves: tuple[str, ...]


@readonly
class Chance(Node):
    outcomes: tuple[Expr, ...]


@readonly
class Play(Node):
    """`A: execute Ping B`. Unquoted move text is a `String` of one literal part."""

    player: Name
    move: String


@readonly
class Expect(Node):
    condition: Expr


@readonly
class ExpectMove(Node):
    """`expect legal A: ...` or `expect refused "reason" A: ...`."""

    legal: bool
    reason: String | None
    play: Play


@readonly
class ExpectError(Node):
    text: String


@readonly
class ExpectNo(Node):
    """`expect no leak`, `expect no repeat`."""

    what: Name


@readonly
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
