"""Evaluates rules as one seat could: a read of anything hidden from it is refused as it happens.

What comes out, a refusal included, therefore depends only on what the seat knows.
"""

from __future__ import annotations

from collections.abc import Callable

from attrs import evolve

from ruledeck.engine.compile.walker import Walker
from ruledeck.engine.runtime import log
from ruledeck.engine.runtime.evaluation import Eval, Tracer
from ruledeck.engine.runtime.formatter import Formatter
from ruledeck.engine.runtime.frames import Frame
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import PIECES, Heap, Piece, Player, Zone, seats_seeing
from ruledeck.errors import RuleError
from ruledeck.ir import builtins, model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value

Test = Callable[[Heap, Value], bool]


class Hidden(RuleError):
    def __init__(self) -> None:
        super().__init__("that depends on something you cannot see")


class RedactingWalker(Walker):
    """With a `seat` of None it refuses nothing."""

    def __init__(self, program: Program, seat: int | None, tracer: Tracer | None = None) -> None:
        super().__init__(program, tracer)
        self.seat = seat
        self.has_refused = False
        self._tests: dict[ir.Expr, Test] = {}  # the operands whose values must pass a test
        # A variable follows its piece through a shuffle, so an unknown one may only be counted.
        self._counted: set[ir.Expr] = set()

    def expression(self, expr: ir.Expr) -> Eval:
        if self.seat is None:
            return super().expression(expr)
        if _only_counts(expr):
            self._counted.update(ir.operands(expr))
        evaluate = super().expression(self._with_tested_operands(expr))
        if precondition := self._precondition(expr):
            evaluate = self._after(precondition, evaluate)
        if isinstance(expr, ir.Read) and t.may_hold_pieces(expr.type) and expr not in self._counted:
            evaluate = self._tested(evaluate, self._knows_all)
        test = self._tests.get(expr)
        return self._tested(evaluate, test) if test else evaluate

    def _refuse(self) -> Hidden:
        self.has_refused = True
        return Hidden()

    def _tested(self, evaluate: Eval, test: Test) -> Eval:
        def tested(heap: Heap, frame: Frame) -> Value:
            value = evaluate(heap, frame)
            if not test(heap, value):
                raise self._refuse()
            return value

        return tested

    def _after(self, precondition: Eval, evaluate: Eval) -> Eval:
        def guarded(heap: Heap, frame: Frame) -> Value:
            if not precondition(heap, frame):
                raise self._refuse()
            return evaluate(heap, frame)

        return guarded

    def _precondition(self, expr: ir.Expr) -> Eval | None:
        """For a node whose secrecy does not follow from any one operand."""
        match expr:
            case ir.Read(var=var, holder=None):
                return lambda heap, _: self._sees_var(var, heap, None)
            case ir.Every(kind=kind):
                return lambda heap, _: self._knows_every(heap, kind)
            case ir.Primitive(name="sees"):
                player, piece = map(self.expression, expr.arguments)
                return lambda h, f: self._knows_who_sees(h, player(h, f), piece(h, f))
        return None

    def _test(self, operand: ir.Expr, test: Test) -> ir.Expr:
        copy = evolve(operand)
        self._tests[copy] = test
        return copy

    def _with_tested_operands(self, expr: ir.Expr) -> ir.Expr:
        """The same node, with a test on each operand that could give something away."""
        test, knows, knows_all = self._test, self._knows, self._knows_all
        match expr:
            case ir.Read(var=var, holder=ir.Expr() as holder):
                return evolve(expr, holder=test(holder, lambda h, of: self._sees_var(var, h, of)))
            case ir.FieldOf():
                return evolve(expr, target=test(expr.target, knows))
            case ir.ZoneOf(holder=ir.Expr() as holder) if self.program.levels[expr.zone] is None:
                return evolve(expr, holder=test(holder, knows))
            case ir.Primitive(arguments=(first, *rest)) if builtins.has(expr, builtins.READS_FACE):
                return evolve(expr, arguments=(test(first, knows), *rest))
            case ir.Primitive() if builtins.has(expr, builtins.READS_NAMES):
                return evolve(expr, arguments=tuple(test(a, knows_all) for a in expr.arguments))
            case ir.MakeDesign():
                return evolve(
                    expr, name=test(expr.name, knows_all), text=test(expr.text, knows_all)
                )
            case ir.MovesOf():
                return evolve(expr, player=test(expr.player, self._is_me))
            case ir.Legal():
                return evolve(expr, move=test(expr.move, knows_all))
            case ir.CallDef():
                return evolve(expr, arguments=self._test_bearers(expr.definition, expr.arguments))
            case ir.Allowed() | ir.AnyHook():
                return evolve(expr, arguments=self._test_bearers(expr.routine, expr.arguments))
        return expr

    def _test_bearers(
        self, rule: model.Callable, arguments: tuple[ir.Expr, ...]
    ) -> tuple[ir.Expr, ...]:
        """A card's own hooks are found through the argument, which would tell what it is."""
        slots = {hook.bearer_slot for hook in rule.hooks}
        return tuple(
            self._test(argument, self._knows) if slot in slots else argument
            for slot, argument in enumerate(arguments)
        )

    def _sees_var(self, var: model.Var, heap: Heap, holder: Player | Piece | None) -> bool:
        return log.sees_var(Formatter(self.program, heap, self.seat), var, holder)

    def _knows(self, heap: Heap, value: Value) -> bool:
        return type(value) is not Piece or Formatter(self.program, heap, self.seat).knows(value)

    def _knows_all(self, heap: Heap, value: Value) -> bool:
        if isinstance(value, tuple | dict):
            items = value.items() if isinstance(value, dict) else value
            return all(self._knows_all(heap, item) for item in items)
        if type(value) is Zone:
            return self._knows_all(heap, value.holder)
        return self._knows(heap, value)

    def _is_me(self, _: Heap, player: Player | None) -> bool:
        return player is None or player.seat == self.seat

    def _knows_every(self, heap: Heap, kind: t.Kind) -> bool:
        """Whether no unknown piece could be of this kind, going by where it lies."""
        holds = {heap[piece.at].kind for piece in heap[PIECES] if not self._knows(heap, piece)}
        return not any(kind in held.lineage() or held in kind.lineage() for held in holds)

    def _knows_who_sees(self, heap: Heap, player: Player, piece: Piece) -> bool:
        zone = heap[piece.at]
        return player.seat == self.seat or bool(zone and seats_seeing(heap, zone) & player.bit)


def _only_counts(expr: ir.Expr) -> bool:
    """Whether it asks only how many pieces its operand has, and not which."""
    match expr:
        case ir.Primitive(name="==" | "!=", arguments=(_, ir.Const(value=None))):
            return True
    return isinstance(expr, ir.Primitive) and expr.name in ("count", "empty")


def redacted(machine: Machine, seat: int | None) -> Machine:
    """A copy to read from, without the hooks of unknown pieces or another seat's question."""
    machine.menu()  # the copy shares it, so that moves keep their real names
    copy = machine.clone()
    if seat is None:
        return copy
    knows = machine.formatter(seat).knows
    for table in machine.program.layout.hook_tables.values():
        entries = machine.heap[table.slot]
        copy.heap[table.slot] = tuple((hook, by) for hook, by in entries if not by or knows(by))
    if seat != machine.player:
        copy.question = None
        copy.answers = ()
    return copy
