"""The functions that rules are made of: defs with their `modify` hooks, guards, and legality.

This says what calls what, and compiles each function when it is first needed. How one expression is
evaluated is left to a subclass: `walker` defines it, and `fusing` does the same faster.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TypeVar

from ruledeck import limits
from ruledeck.engine import legality, tidy
from ruledeck.engine.primitives import PURE, WITH_HEAP
from ruledeck.engine.text import Reader, join, phrase
from ruledeck.engine.tracing import Function
from ruledeck.engine.values import DEPTH, PIECES, Fault, Heap, Phrase
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t

if TYPE_CHECKING:
    from ruledeck.engine.program import Program

Frame = list[Any]
Eval = Callable[[Heap, Frame], Any]
Key = TypeVar("Key")
Value = TypeVar("Value")

TEXT_TESTS = ("same_text", "in_text", "among_texts")  # these read the pieces in a text by name


class Lazy(dict[Key, Value]):
    def __init__(self, make: Callable[[Key], Value]) -> None:
        self.make = make

    def __missing__(self, key: Key) -> Value:
        value = self[key] = self.make(key)
        return value


Functions = Lazy[Any, Function]


class Evaluator(ABC):
    """Every function here is called as `function(heap, *arguments)`."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.defs = Lazy(self._definition)
        self.guards = Lazy(self._guard)
        self.values = Lazy(self._hook_value)
        self.listings = Lazy(self._listing)
        self.possible: Functions = Lazy(
            lambda a: self._of(a, legality.test(a, True, True), a.given)
        )
        self.allowed: Functions = Lazy(lambda r: self._of(r, legality.test(r, False, True)))
        self.legal: Functions = Lazy(lambda a: self._of(a, legality.test(a, False, False)))
        self.completions = Lazy(self._completion)

    @abstractmethod
    def expression(self, expr: ir.Expr) -> Eval:
        """Evaluates an expression of a statement, in that statement's frame."""

    @abstractmethod
    def function(self, expr: ir.Expr, parameters: int, size: int) -> Function:
        """Evaluates an expression in a frame of its own, whose first slots are the arguments."""

    def offer(self, node: ir.Offer) -> Eval:
        """Gives the player of an offer, and their legal moves."""
        player = self.expression(node.player)
        selectors = [
            (selector.action, self.expression(ir.MakeList(selector.span, t.VOID, selector.given)))
            for selector in node.selectors
        ]

        def offered(heap: Heap, frame: Frame) -> tuple[Any, list[Any]]:
            asked, moves = player(heap, frame), []
            for action, given in selectors:
                arguments = given(heap, frame)
                try:
                    moves += self.listings[action](heap, asked, *arguments)
                except RuleError as error:
                    error.called_from(action.title, node.span)
                    raise
            return asked, moves

        return offered

    def _of(self, routine: model.Routine, expr: ir.Expr, parameters: int | None = None) -> Function:
        count = len(routine.parameters) if parameters is None else parameters
        return self.function(expr, count, routine.size)

    def _traced(self, rule: model.Def | model.Hook, function: Function) -> Function:
        tracer = self.program.tracer
        return tracer.function(rule, function) if tracer and tracer.watches(rule) else function

    def _definition(self, definition: model.Def) -> Function:
        assert definition.value
        count = len(definition.parameters)
        function = self._traced(definition, self.function(definition.value, count, definition.size))
        if definition.hooks:
            function = self._modified(definition, function)
        return depth_limited(definition, function) if definition.recursive else function

    def _modified(self, definition: model.Def, base: Function) -> Function:
        entries = self.program.layout.rosters[definition, "modify"].entries
        guards, values = self.guards, self.values

        def modified(heap: Heap, *arguments: Any) -> Any:
            value = base(heap, *arguments)
            for hook, this in entries(heap, arguments):
                if guards[hook](heap, *arguments, this, value):
                    value = values[hook](heap, *arguments, this, value)
            return value

        return modified

    def in_hook(self, hook: model.Hook, expr: ir.Expr) -> Function:
        return self.function(
            expr, (len(hook.target.parameters) if hook.target else 0) + 2, hook.size
        )

    def _guard(self, hook: model.Hook) -> Function:
        guard = self.in_hook(hook, hook.guard or ir.Const(hook.span, t.BOOL, True))
        return self._traced(hook, guard) if hook.word == "waive" else guard

    def _hook_value(self, hook: model.Hook) -> Function:
        assert hook.value
        return self._traced(hook, self.in_hook(hook, hook.value))

    def _listing(self, action: model.Routine) -> Function:
        listing = self._of(action, legality.listing(action), action.given)
        tidier = tidy.tidier(self.program, action)

        def tidy_listing(heap: Heap, player: Any, *given: Any) -> Any:
            moves = listing(heap, player, *given)
            return tidier(heap, player, moves) if tidier and len(moves) > 1 else moves

        return tidy_listing

    def _completion(self, action: model.Routine) -> Function:
        expr = legality.with_lets(action)
        return self._of(action, expr) if expr else lambda _, *arguments: (action, *arguments)

    def waiver(self, routine: model.Routine, label: str) -> Function:
        roster, guards = self.program.layout.rosters.get((routine, "waive")), self.guards

        def is_waived(heap: Heap, *arguments: Any) -> bool:
            for hook, this in roster.entries(heap, arguments) if roster else ():
                if hook.name == label and guards[hook](heap, *arguments, this, None):
                    return True
            return False

        return is_waived

    def _restrictor(self, routine: model.Routine) -> Function:
        entries = self.program.layout.rosters[routine, "restrict"].entries
        guards, values = self.guards, self.values
        waivers = {hook.name: self.waiver(routine, hook.name) for hook in routine.hooked("waive")}

        def is_unrestricted(heap: Heap, *arguments: Any) -> bool:
            for hook, this in entries(heap, arguments):
                if (
                    guards[hook](heap, *arguments, this, None)
                    and not (hook.name in waivers and waivers[hook.name](heap, *arguments))
                    and not values[hook](heap, *arguments, this, None)
                ):
                    return False
            return True

        return is_unrestricted

    def as_call(self, node: ir.Expr) -> tuple[Function, tuple[ir.Expr, ...], bool]:
        """A node that is no more than a call: its function, arguments, and if it takes the heap."""
        program = self.program
        match node:
            case ir.Primitive(name=name) if name in TEXT_TESTS:
                return _text_test(program, name), node.arguments, True
            case ir.Primitive(name="phrase" | "join" as name):
                return partial(phrase if name == "phrase" else join, program), node.arguments, True
            case ir.Primitive(name=name):
                return PURE.get(name) or WITH_HEAP[name], node.arguments, name in WITH_HEAP
            case ir.MakeDesign(kind=kind):
                return program.designer(kind), (node.name, node.text, *node.values), True
            case ir.Every(kind=kind) if kind in program.layout.censuses:
                return itemgetter(program.layout.censuses[kind]), (), True
            case ir.Every(kind=kind):  # in a line typed at a running game
                return lambda h: tuple([p for p in h[PIECES] if kind in p.design.kinds]), (), True
            case ir.Bearers(hook=hook):
                slot = program.layout.rosters[hook.target, "offer"].slot
                return lambda h: tuple([piece for _, piece in h[slot]]), (), True
            case ir.Allowed(routine=routine):
                allowed = self.allowed
                return lambda h, *arguments: allowed[routine](h, *arguments), node.arguments, True
            case ir.Legal():
                return self._is_legal, (node.move,), True
            case ir.MovesOf():
                given = (ir.MakeList(s.span, t.VOID, s.given) for s in node.selectors)
                return self._moves_of(node), (node.player, *given), True
            case legality.Waived():
                return self.waiver(node.routine, node.label), node.arguments, True
        assert isinstance(node, legality.Unrestricted), node
        return self._restrictor(node.routine), node.arguments, True

    def _is_legal(self, heap: Heap, move: tuple[Any, ...]) -> bool:
        action = move[0]
        return bool(self.legal[action](heap, *move[1 : len(action.parameters) + 1]))

    def _moves_of(self, node: ir.MovesOf) -> Function:
        actions = [selector.action for selector in node.selectors]
        possible, listings, completions = self.possible, self.listings, self.completions

        def can(heap: Heap, player: Any, *given: tuple[Any, ...]) -> bool:
            for action, arguments in zip(actions, given, strict=True):
                if possible[action](heap, player, *arguments):
                    return True
            return False

        def moves(heap: Heap, player: Any, *given: tuple[Any, ...]) -> tuple[Any, ...]:
            return tuple(
                completions[action](heap, *move[1:])
                for action, arguments in zip(actions, given, strict=True)
                for move in listings[action](heap, player, *arguments)
            )

        return can if node.only_any else moves

    def fixed(self, node: ir.Expr) -> tuple[Any] | None:
        """The value of a node that is the same throughout a game, wrapped in a tuple."""
        program = self.program
        match node:
            case ir.Const():
                return (node.value,)
            case ir.Setting():
                return (program.options[node.option],)
            case ir.Players():
                return (program.players,)
            case ir.CardDesign():
                return (program.designs[node.card],)
            case ir.CardsOf():
                return (program.card_lists[node.kind],)
        return None


def too_deep(name: str) -> Fault:
    message = f"`{name}` calls itself too deeply: the limit is {limits.CALL_DEPTH} calls"
    return Fault(message, kind="loop")


def depth_limited(definition: model.Def, function: Function) -> Function:
    def limited(heap: Heap, *arguments: Any) -> Any:
        if heap[DEPTH] >= limits.CALL_DEPTH:
            raise too_deep(definition.name)
        heap[DEPTH] += 1
        try:
            return function(heap, *arguments)
        finally:
            heap[DEPTH] -= 1

    return limited


def _text_test(program: Program, name: str) -> Function:
    def compare(heap: Heap, left: Any, right: Any) -> bool:
        if type(left) is not str or type(right) is not str:
            if left is None or right is None:
                return left is right
            reader = Reader(program, heap, None)
            left, right = reader.text(left), reader.text(right)
        return bool(left in right if name == "in_text" else left == right)

    def among(heap: Heap, text: Any, texts: tuple[Any, ...]) -> bool:
        if type(text) is Phrase or Phrase in map(type, texts):
            return any(compare(heap, text, other) for other in texts)
        return text in texts

    return among if name == "among_texts" else compare
