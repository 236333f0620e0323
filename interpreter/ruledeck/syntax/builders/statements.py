"""Nodes for statements and test steps. Each function is named after its rule in the grammar."""

from __future__ import annotations

from typing import Literal

from ruledeck.source import Mistake, Span
from ruledeck.syntax import nodes as n
from ruledeck.syntax.builders.expressions import whole

_Selectors = tuple[n.Name | n.Call, ...]
_Outcome = tuple[Span, str, n.Expr]


def statements(span: Span, *body: n.Statement) -> n.Block:
    return body


def lone_value(span: Span, value: n.Expr) -> n.Expr:
    return value


def if_(span: Span, condition: n.Expr, then: n.Block, otherwise: n.Block | None) -> n.If:
    return n.If(span, condition, then, otherwise or ())


def let(span: Span, name: n.Name, annotation: n.TypeName | None, value: n.Expr) -> n.Let:
    return n.Let(span, name, annotation, value, mutable=False)


def local_var(span: Span, name: n.Name, annotation: n.TypeName | None, value: n.Expr) -> n.Let:
    return n.Let(span, name, annotation, value, mutable=True)


def assign(
    span: Span, target: n.Expr, operator: Literal["=", "+=", "-=", "*="], value: n.Expr
) -> n.Assign:
    if not isinstance(target, n.Name | n.Attribute | n.Index):
        raise Mistake(
            "bad-assignment",
            "only a variable, a field or an item of one can be given a value",
            target.span,
            "to compare two values, write `==`" if operator == "=" else "name it with `var` first",
        )
    return n.Assign(span, target, operator, value)


def outcome(span: Span, word: str, value: n.Expr) -> _Outcome:
    return span, word, value


def finish(span: Span, ending: n.String, *lines: tuple[_Outcome, ...]) -> n.Finish:
    found: dict[str, n.Expr] = {}
    for line in lines:
        for place, word, value in line:
            if word in found:
                raise Mistake(
                    "repeated-outcome", f"this ending already has its `{word}`", place, "keep one"
                )
            found[word] = value
    return n.Finish(span, ending, found.get("scores"), found.get("winners"))


def move(span: Span, what: n.Expr, bottom: str | None, zone: n.Expr) -> n.Move:
    return n.Move(span, what, zone, to_bottom=bottom is not None)


def reveal(span: Span, what: n.Expr, viewers: n.Expr | None) -> n.Sight:
    return n.Sight(span, "reveal", what, viewers)


def conceal(span: Span, what: n.Expr, viewers: n.Expr | None) -> n.Sight:
    return n.Sight(span, "conceal", what, viewers)


def say(span: Span, text: n.Expr, viewers: n.Expr | None) -> n.Say:
    shown = text if isinstance(text, n.String) else n.String(text.span, (text,))
    return n.Say(span, shown, viewers)


def bare_assert(span: Span, condition: n.Expr) -> n.Assert:
    return n.Assert(span, None, condition)


def offer(span: Span, player: n.Expr, prompt: n.String | None, selectors: _Selectors) -> n.Offer:
    return n.Offer(span, player, prompt, selectors, only_pick=False, secret=False)


def pick(
    span: Span, secretly: str | None, player: n.Expr, prompt: n.String | None, selectors: _Selectors
) -> n.Offer:
    return n.Offer(span, player, prompt, selectors, only_pick=True, secret=secretly is not None)


def seed(span: Span, value: n.Constant) -> n.Seed:
    return n.Seed(span, whole(value))


def others(span: Span, moves: tuple[str, ...] | None) -> n.Others:
    return n.Others(span, moves or ())


def expect_legal(span: Span, play: n.Play) -> n.ExpectMove:
    return n.ExpectMove(span, True, None, play)


def expect_refused(span: Span, reason: n.String | None, play: n.Play) -> n.ExpectMove:
    return n.ExpectMove(span, False, reason, play)


def unchecked(span: Span) -> n.Mode:
    return n.Mode(span, "unchecked")


def while_legal(span: Span) -> n.Mode:
    return n.Mode(span, "while legal")


for_ = n.For
while_ = n.While
repeat = n.Repeat
together = n.Together
repeat_steps = n.RepeatSteps
do = n.Do
word = n.Word
return_ = n.Return
end = n.End
command = n.Command
assert_ = n.Assert
require = n.Require
cost = n.Cost
create = n.Create
proceed = n.Proceed
given = n.Given
seats = n.Seats
set_step = n.SetStep
start_step = n.Start
chance = n.Chance
turn = n.Play
expect = n.Expect
expect_error = n.ExpectError
expect_no = n.ExpectNo
