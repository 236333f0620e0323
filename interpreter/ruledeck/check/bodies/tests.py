"""Checks scenario tests, measures, and the lines that an author types at a running game."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from ruledeck.check.bodies import effects, options, statements
from ruledeck.check.bodies.inference import calls, expressions
from ruledeck.check.bodies.inference.narrowing import narrowings
from ruledeck.check.declarations.entries import Entry, title
from ruledeck.check.load.layers import Seat
from ruledeck.check.scope import Binding, Scope
from ruledeck.check.symbols import Recorder, Sort, Symbol, part_of
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Span, did_you_mean
from ruledeck.syntax import nodes

_CHECKS = ("leak", "repeat")
# They fill the first slots of every test's frame. A fact's name is the key of its symbol.
_FACTS = {
    name: Binding(slot, type, fallback=True, symbol=name)
    for slot, (name, type) in enumerate(model.FACT_TYPES.items())
}


def define_facts(symbols: Recorder) -> None:
    for name, binding in _FACTS.items():
        symbols.define(name, Symbol(name, Sort.LOCAL, None, type=binding.type))


def _seated(scope: Scope, seats: Sequence[str | nodes.Name], span: Span) -> tuple[Scope, ir.Block]:
    """A scope with the facts about a game and its seats by name, and the lines that name them."""
    scope = scope.fresh(span)
    scope.body.is_test = True
    for name, binding in _FACTS.items():
        scope.enter(name, binding)
    scope.body.size = len(_FACTS)
    return scope, tuple(
        ir.SetLocal(span, _bind_seat(scope, seat), expressions.seat(span, number))
        for number, seat in enumerate(seats)
    )


def _bind_seat(scope: Scope, seat: str | nodes.Name) -> int:
    name = seat if isinstance(seat, str) else seat.text
    declared = scope.lookup(name)
    if isinstance(declared, Seat):
        if isinstance(seat, nodes.Name):
            scope.note_use(declared, seat)
        scope.enter(name, Binding(scope.slot(), t.PLAYER, symbol=declared))
        return scope.locals[name].slot
    if isinstance(seat, nodes.Name):
        return scope.bind(seat, t.PLAYER, sort=Sort.SEAT)
    return scope.provide(name, t.PLAYER)


def _usual_seats(scope: Scope) -> tuple[str, ...]:
    """The fewest players, under the names that they had before any later `replace players`."""
    rules, visible = scope.checker.rules, scope.layer.visible
    for layer, node in reversed(scope.checker.players_lines):
        if layer in visible:
            usual = model.lettered_seats(max(node.least, rules.least))
            return tuple(name.text for name in node.names) or usual
    return rules.seats(rules.least)


def check_test(scope: Scope, node: nodes.Test) -> None:
    test = model.Test(title(node.name), node.span, _usual_seats(scope))
    seats: Sequence[str | nodes.Name] = test.seats
    for line in (step for step in node.steps if isinstance(step, nodes.Seats)):
        seats = line.names
        test.seats = tuple(name.text for name in line.names)
        if len(set(test.seats)) < len(test.seats):
            scope.error("duplicate", "two seats have the same name", line.span)
    scope, naming = _seated(scope, seats, node.span)
    test.steps = (model.Step(node.span, "run", block=naming), *_steps(scope, test, node.steps))
    test.size = scope.body.size
    scope.checker.rules.tests.append(test)


def _steps(scope: Scope, test: model.Test, body: tuple[nodes.Step, ...]) -> list[model.Step]:
    return [step for node in body if (step := _step(scope, test, node))]


def _step(scope: Scope, test: model.Test, node: nodes.Step) -> model.Step | None:
    """None for a line that sets the test up, and is not run."""
    span = node.span
    match node:
        case nodes.Seats():
            pass  # read before the other lines
        case nodes.Seed():
            test.seed = node.value
        case nodes.Mode(mode="unchecked"):
            test.unchecked = True
        case nodes.Mode():
            test.while_legal = True
        case nodes.SetStep():
            if option := scope.fresh().find(node.name, model.Option, "option"):
                test.options[option.name] = options.value(scope.fresh(), option, node.value)
        case nodes.Play():
            return model.Step(span, "play", _move(scope, test, node))
        case nodes.Expect():
            condition = expressions.condition(scope, node.condition)
            scope.locals |= narrowings(scope, node.condition, True)
            if "offered" in span.text:
                _note_texts(scope, test, condition)
            return model.Step(span, "expect", (condition,))
        case nodes.ExpectMove():
            reason = (expressions.infer(scope, node.reason),) if node.reason else ()
            values = _move(scope, test, node.play) + reason
            return model.Step(span, "legal" if node.legal else "refused", values)
        case nodes.ExpectError():
            return model.Step(span, "error", texts=(title(node.text),))
        case nodes.ExpectNo():
            if node.what.text not in _CHECKS:
                message = "a test can `expect no leak` or `expect no repeat`"
                fix = did_you_mean(node.what.text, _CHECKS)
                scope.error("unknown-name", message, node.what.span, fix)
            return model.Step(span, "no", texts=(node.what.text,))
        case nodes.Others():
            for move in node.moves:
                _note_move(scope, test, part_of(span, move, len("others")))
            return model.Step(span, "others", texts=node.moves)
        case nodes.Chance():
            outcomes = tuple(expressions.infer(scope, outcome) for outcome in node.outcomes)
            _note_texts(scope, test, *outcomes)
            return model.Step(span, "chance", outcomes)
        case nodes.Start():
            return model.Step(span, "start", block=_start(scope, node))
        case nodes.RepeatSteps():
            count = expressions.expect(scope, node.times, t.INT)
            return model.Step(span, "repeat", (count,), steps=tuple(_steps(scope, test, node.body)))
        case nodes.Given():
            lines = statements.block(scope, node.body)
            return model.Step(span, "run", texts=("given",), block=lines)
        case nodes.Let():
            return model.Step(span, "run", block=tuple(statements.statement(scope, node)))
        case _:
            assert_never(node)
    return None


def _start(scope: Scope, node: nodes.Start) -> ir.Block:
    if node.at is None:
        play = scope.checker.rules.play
        return (ir.Call(node.span, play, (), None),) if play else ()
    call = calls.as_call(node.at)
    return tuple(effects.effect(scope, call)[0]) if calls.procedure(scope, call) else ()


def _move(scope: Scope, test: model.Test, node: nodes.Play) -> tuple[ir.Expr, ir.Expr]:
    _note_move(scope, test, node.move.span)
    return expressions.expect(scope, node.player, t.PLAYER), expressions.infer(scope, node.move)


def _note_texts(scope: Scope, test: model.Test, *values: ir.Expr) -> None:
    for node in ir.walk(*values):
        if isinstance(node, ir.Const) and node.type is t.TEXT:
            _note_move(scope, test, node.span)


def _note_move(scope: Scope, test: model.Test, span: Span) -> None:
    """Tells the symbol index of a text that play will read as a move or a chance outcome."""
    seats = {name: scope.locals[name].symbol for name in test.seats}
    scope.checker.symbols.moves.append((span, seats))


def check_measure(entry: Entry, node: nodes.Measure) -> None:
    scope, _ = _seated(entry.scope, (), node.span)
    value = expressions.infer(scope, node.value)
    if not any(t.fits(value.type, t.Optional(wanted)) for wanted in (t.NUMBER, t.BOOL)):
        message = f"a measure is a number or a condition, but this is {value.type}"
        scope.error("wrong-type", message, node.value.span, "count something, or compare it")
    measure = model.Measure(title(node.name), node.span, value, scope.body.size)
    entry.made.append(measure)
    scope.checker.rules.measures.append(measure)


def check_snippet(scope: Scope, seats: tuple[str, ...], body: nodes.Block) -> model.Snippet:
    span = body[0].span
    scope, naming = _seated(scope, seats, span)
    *leading, last = body
    lines = naming + statements.block(scope, tuple(leading))
    if isinstance(last, nodes.Do) and not effects.is_effect(scope, last.value):
        value = expressions.shown(expressions.infer(scope, last.value))
        return model.Snippet("this line", span, lines, value, scope.body.size, not leading)
    lines += tuple(statements.statement(scope, last))
    return model.Snippet("this line", span, lines, None, scope.body.size, False)
