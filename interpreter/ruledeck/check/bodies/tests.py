"""Checks scenario tests, and the lines that an author types at a running game."""

from __future__ import annotations

from ruledeck.check.bodies import calls, effects, expressions, options, statements
from ruledeck.check.bodies.narrowing import proven
from ruledeck.check.declarations.entries import Entry, title
from ruledeck.check.scope import Binding, Scope
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Span, did_you_mean
from ruledeck.syntax import nodes

_TEXTS = t.ListType(t.TEXT)
_FACT_TYPES = (
    t.BOOL, t.TEXT, t.ListType(t.PLAYER), t.MapType(t.PLAYER, t.NUMBER), t.Optional(t.PLAYER),
    t.TEXT, _TEXTS, _TEXTS,
)  # fmt: skip
_CHECKS = ("leak", "repeat")


def seated(scope: Scope, seats: tuple[str, ...], span: Span) -> tuple[Scope, ir.Block]:
    """A scope with the facts about a game and its seats by name, and the lines that name them."""
    scope = scope.fresh()
    scope.body.is_test = True
    for name, type in zip(model.FACTS, _FACT_TYPES, strict=True):
        scope.locals[name] = Binding(scope.slot(), type, fallback=True)
    return scope, tuple(
        ir.SetLocal(span, scope.bind(name, t.PLAYER), expressions.seat(span, number))
        for number, name in enumerate(seats)
    )


def _usual_seats(scope: Scope) -> tuple[str, ...]:
    """The fewest players, under the names that they had before any later `replace players`."""
    rules, visible = scope.checker.rules, scope.layer.visible()
    for layer, node in reversed(scope.checker.seatings):
        if layer in visible:
            usual = (chr(ord("A") + seat) for seat in range(max(node.least, rules.least)))
            return tuple(name.text for name in node.names) or tuple(usual)
    return rules.seats(rules.least)


def check_test(entry: Entry) -> model.Test:
    node = entry.node
    test = model.Test(title(node.name), node.span, _usual_seats(entry.scope))
    for seats in (step for step in node.steps if isinstance(step, nodes.Seats)):
        names = tuple(name.text for name in seats.names)
        if len(set(names)) < len(names):
            entry.scope.error("duplicate", "two seats have the same name", seats.span)
        test.seats = names
    scope, naming = seated(entry.scope, test.seats, node.span)
    test.steps = (model.Step(node.span, "run", block=naming), *_steps(scope, test, node.steps))
    test.size = scope.body.size
    return test


def _steps(scope: Scope, test: model.Test, body: tuple[nodes.Step, ...]) -> list[model.Step]:
    steps = []
    for node in body:
        match node:
            case nodes.Seats():
                pass
            case nodes.Seed():
                test.seed = node.value
            case nodes.Mode(mode="unchecked"):
                test.unchecked = True
            case nodes.Mode():
                test.while_legal = True
            case nodes.SetStep():
                if option := scope.fresh().find(node.name, model.Option, "option"):
                    test.options[option.name] = options.value(scope.fresh(), option, node.value)
            case _:
                steps.append(_step(scope, test, node))
    return steps


def _step(scope: Scope, test: model.Test, node: nodes.Step) -> model.Step:
    span = node.span
    match node:
        case nodes.Play():
            return model.Step(span, "play", _move(scope, node))
        case nodes.Expect():
            condition = expressions.condition(scope, node.condition)
            scope.locals |= proven(scope, node.condition, True)
            return model.Step(span, "expect", (condition,))
        case nodes.ExpectMove():
            reason = (expressions.infer(scope, node.reason),) if node.reason else ()
            word = "legal" if node.legal else "refused"
            return model.Step(span, word, _move(scope, node.play) + reason)  # type: ignore[arg-type]
        case nodes.ExpectError():
            return model.Step(span, "error", texts=(title(node.text),))
        case nodes.ExpectNo():
            if node.what.text not in _CHECKS:
                message = "a test can `expect no leak` or `expect no repeat`"
                scope.error(
                    "unknown-name", message, node.what.span, did_you_mean(node.what.text, _CHECKS)
                )
            return model.Step(span, "no", texts=(node.what.text,))
        case nodes.Others():
            return model.Step(span, "others", texts=node.moves)
        case nodes.Chance():
            outcomes = tuple(expressions.infer(scope, outcome) for outcome in node.outcomes)
            return model.Step(span, "chance", outcomes)
        case nodes.Start(at=None):
            play = scope.checker.rules.play
            return model.Step(span, "start", block=(ir.Call(span, play, (), None),) if play else ())
        case nodes.Start(at=nodes.Name() | nodes.Call() as at):
            is_routine = calls.procedure(scope, calls.as_call(at))
            lines = effects.effect(scope, calls.as_call(at))[0] if is_routine else []
            return model.Step(span, "start", block=tuple(lines))
        case nodes.RepeatSteps(times=times):
            count = expressions.expect(scope, times, t.INT)
            return model.Step(span, "repeat", (count,), steps=tuple(_steps(scope, test, node.body)))
        case nodes.Given():
            return model.Step(
                span, "run", texts=("given",), block=statements.block(scope, node.body)
            )
    assert isinstance(node, nodes.Let)
    return model.Step(span, "run", block=tuple(statements.statement(scope, node)))


def _move(scope: Scope, node: nodes.Play) -> tuple[ir.Expr, ir.Expr]:
    return expressions.expect(scope, node.player, t.PLAYER), expressions.infer(scope, node.move)


def check_snippet(scope: Scope, seats: tuple[str, ...], body: nodes.Block) -> model.Snippet:
    span = body[0].span
    scope, naming = seated(scope, seats, span)
    *leading, last = body
    lines = naming + statements.block(scope, tuple(leading))
    if isinstance(last, nodes.Do) and not effects.is_effect(scope, last.value):
        value = expressions.shown(expressions.infer(scope, last.value))
        return model.Snippet("this line", span, lines, value, scope.body.size, not leading)
    lines += tuple(statements.statement(scope, last))
    return model.Snippet("this line", span, lines, None, scope.body.size, False)
