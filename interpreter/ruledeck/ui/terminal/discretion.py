"""Evaluates rules as one seat could: a read of anything hidden from it is refused as it happens.

What comes out, a refusal included, therefore depends only on what the seat knows.
"""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from typing import Any

from attrs import evolve, frozen

from ruledeck.engine import legality, log
from ruledeck.engine.evaluator import Eval, Frame
from ruledeck.engine.program import Program
from ruledeck.engine.state import State
from ruledeck.engine.text import Reader
from ruledeck.engine.tracing import Tracer
from ruledeck.engine.values import PIECES, Heap, Piece, Player, Zone, sight_into
from ruledeck.engine.walker import Walker
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t

# The primitives that look at the face of their first argument, and those that read a whole text.
_READ_FACE = ("as", "assumed", "is_kind", "is_card", ".name", ".text", ".design")
_READ_TEXT = ("same_text", "in_text", "among_texts")


class Hidden(RuleError):
    def __init__(self) -> None:
        super().__init__("that depends on something you cannot see")


@frozen(eq=False)
class _Vetted(ir.Expr):
    """A value that may be used only if `test(heap, value)` holds."""

    value: ir.Expr
    test: Callable[[Heap, Any], bool]


@frozen(eq=False)
class _Plain(ir.Expr):
    """A node that has been checked already."""

    node: ir.Expr


class Discreet(Walker):
    """`met_secret` is set once a read has been refused."""

    def __init__(self, program: Program, seat: int) -> None:
        super().__init__(program)
        self.seat, self.met_secret = seat, False

    def _refuse(self) -> Hidden:
        self.met_secret = True
        return Hidden()

    def _knows(self, heap: Heap, value: Any) -> bool:
        return type(value) is not Piece or Reader(self.program, heap, self.seat).knows(value)

    def _knows_all(self, heap: Heap, value: Any) -> bool:
        if isinstance(value, tuple | dict):
            items = value.items() if isinstance(value, dict) else value
            return all(self._knows_all(heap, item) for item in items)
        return (
            self._knows_all(heap, value.holder) if type(value) is Zone else self._knows(heap, value)
        )

    def _is_me(self, _: Heap, player: Player | None) -> bool:
        return player is None or player.seat == self.seat

    def expression(self, expr: ir.Expr) -> Eval:
        if isinstance(expr, _Vetted):
            value, test = self.expression(expr.value), expr.test

            def vetted(heap: Heap, frame: Frame) -> Any:
                found = value(heap, frame)
                if not test(heap, found):
                    raise self._refuse()
                return found

            return vetted
        return super().expression(expr.node if isinstance(expr, _Plain) else self._vetted(expr))

    def _vetted(self, expr: ir.Expr) -> ir.Expr:
        """The same node, with each operand that could give something away checked first."""

        def vet(operand: ir.Expr, test: Callable[[Heap, Any], bool]) -> ir.Expr:
            return _Vetted(operand.span, operand.type, operand, test)

        def after(test: Callable[[Heap, Any], bool]) -> ir.Expr:
            """For a node that has no operand to check."""
            gate = vet(ir.Const(expr.span, t.BOOL, True), test)
            return ir.Logic(expr.span, expr.type, "and", gate, _Plain(expr.span, expr.type, expr))

        match expr:
            case ir.Read(var=var, holder=holder):

                def sees(heap: Heap, of: Any) -> bool:
                    reader = Reader(self.program, heap, self.seat)
                    return log.sees_var(reader, var, of if holder else None)

                return evolve(expr, holder=vet(holder, sees)) if holder else after(sees)
            case ir.FieldOf():
                return evolve(expr, target=vet(expr.target, self._knows))
            case ir.ZoneOf(holder=ir.Expr() as holder) if self.program.levels[expr.zone] is None:
                return evolve(expr, holder=vet(holder, self._knows))
            case ir.Every(kind=kind):
                return after(lambda heap, _: self._knows_every(heap, kind))
            case ir.Primitive(name=name, arguments=(first, *rest)) if name in _READ_FACE:
                return evolve(expr, arguments=(vet(first, self._knows), *rest))
            case ir.Primitive(name=name) if name in _READ_TEXT:
                return evolve(
                    expr, arguments=tuple(vet(a, self._knows_all) for a in expr.arguments)
                )
            case ir.Primitive(name="sees"):
                pair = ir.MakeList(expr.span, t.VOID, expr.arguments)
                return ir.Logic(
                    expr.span,
                    t.BOOL,
                    "and",
                    vet(pair, self._knows_who_sees),
                    _Plain(expr.span, t.BOOL, expr),
                )
            case ir.MakeDesign():
                title, words = vet(expr.name, self._knows_all), vet(expr.text, self._knows_all)
                return evolve(expr, name=title, text=words)
            case ir.MovesOf():
                return evolve(expr, player=vet(expr.player, self._is_me))
            case ir.Legal():
                return evolve(expr, move=vet(expr.move, self._knows_all))
            case ir.CallDef() | ir.Allowed() | legality.Waived() | legality.Unrestricted():
                rule: model.Callable = getattr(expr, "definition", None) or expr.routine  # type: ignore[union-attr]
                # A card's own hooks are found through the argument, which would tell what it is.
                slots = {hook.bearer_slot for hook in rule.hooks}
                arguments = enumerate(expr.arguments)
                vetted = tuple(vet(a, self._knows) if n in slots else a for n, a in arguments)
                return evolve(expr, arguments=vetted)
        return expr

    def _knows_every(self, heap: Heap, kind: t.Kind) -> bool:
        """Whether no unknown piece could be of this kind, going by where it lies."""
        holds = {heap[piece.at].kind for piece in heap[PIECES] if not self._knows(heap, piece)}
        return not any(kind in held.lineage() or held in kind.lineage() for held in holds)

    def _knows_who_sees(self, heap: Heap, pair: tuple[Player, Piece]) -> bool:
        player, zone = pair[0], heap[pair[1].at]
        return player.seat == self.seat or bool(zone and sight_into(heap, zone) & player.bit)


def as_known_to(state: State, seat: int | None, tracer: Tracer | None = None) -> State:
    """A copy to read from, whose rules see only what the seat does. With None, they see all."""
    shadow = state.clone()
    shadow.program = program = copy(state.program)
    program.tracer = tracer
    program.walker = Walker(program) if seat is None else Discreet(program, seat)
    if seat is not None:
        reader = state.reader(seat)
        for roster in program.layout.rosters.values():
            entries = state.heap[roster.slot]
            shadow.heap[roster.slot] = tuple(e for e in entries if not e[1] or reader.knows(e[1]))
        if seat != state.player:
            shadow.question, shadow.options = None, ()
    return shadow


def met_secret(shadow: State) -> bool:
    """Whether a read has been refused since this was last asked."""
    walker = shadow.program.walker
    if not isinstance(walker, Discreet):
        return False
    was_met, walker.met_secret = walker.met_secret, False
    return was_met
