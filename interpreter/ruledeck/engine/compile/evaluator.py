"""The functions that rules are made of: defs with their `modify` hooks, guards, and legality.

This says what calls what, and compiles each function when it is first needed. How one expression is
evaluated is left to a subclass: `walker.py` defines it, and `optimize/` does the same faster.
"""

from __future__ import annotations

from functools import partial
from operator import itemgetter
from typing import NamedTuple, assert_never

from ruledeck import limits
from ruledeck.engine.compile import legality
from ruledeck.engine.runtime import merging
from ruledeck.engine.runtime.evaluation import Eval, Evaluator, Function, Key, Lazy, Tracer
from ruledeck.engine.runtime.formatter import WITH_PROGRAM
from ruledeck.engine.runtime.frames import Frame, parameters_of
from ruledeck.engine.runtime.primitives import (
    WITH_HEAP,
    charge_work,
    pure_function,
    refill_steps,
    too_deep,
)
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import DEPTH, PIECES, Heap, Piece, Player
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.costs import Work, extra_work
from ruledeck.ir.operations import Fault, Items, Value


class PlainCall(NamedTuple):
    """A node that is no more than a call of a Python function."""

    function: Function
    arguments: tuple[ir.Expr, ...]
    takes_heap: bool = True


def for_each_last_argument(definition: model.Def) -> ir.Loop:
    """Calls the def for each item of a list, which stands in its last parameter's slot."""
    span, types = definition.span, [each.type for each in definition.parameters]
    last = len(types) - 1
    others = [ir.Local(span, type, slot) for slot, type in enumerate(types[:last])]
    items = ir.Local(span, t.ListType(types[last]), last)
    item = ir.Local(span, types[last], last + 1)
    each = ir.Clause(span, "for", items, item.slot)
    call = ir.CallDef(span, t.INT, definition, (*others, item))
    return ir.Loop(span, t.ListType(t.INT), "list", (each,), call)


class RuleFunctions(Evaluator):
    def __init__(self, program: Program, tracer: Tracer | None) -> None:
        self.program = program
        self.tracer = tracer
        self.defs = Lazy(self._definition)
        self.mapped_defs = Lazy(self._mapped_def)
        self.hints = Lazy(self._hint)
        self.guards = Lazy(self._guard)
        self.values = Lazy(self._hook_value)
        self.completions = Lazy(self._completion)
        self.firings = Lazy(self._firings)
        self.initials = Lazy(self._initial)
        self.panels = Lazy(self._panel)
        self.invariants = Lazy(self._invariant)
        self.listings = Lazy(self._listing)
        self.possible = Lazy(self._possible)
        self.allowed = Lazy(self._allowed)
        self.still_legal = Lazy(self._still_legal)

    def watches(self, rule: model.Def | model.Hook) -> bool:
        return self.tracer is not None and self.tracer.watches(rule)

    def _traced(self, rule: model.Def | model.Hook, function: Function) -> Function:
        if self.tracer and self.watches(rule):
            return self.tracer.function(rule, function)
        return function

    def _traced_search(self, rule: model.Routine | model.Hook, function: Function) -> Function:
        return self.tracer.search(rule, function) if self.tracer else function

    # Defs and hooks

    def _definition(self, definition: model.Def) -> Function:
        assert definition.value
        count = len(definition.parameters)
        function = self._traced(definition, self.function(definition.value, count, definition.size))
        if definition.hooks:
            function = self._modified(definition, function)
        if definition.recursive:
            function = depth_limited(definition, function)
        if self.tracer and self.watches(definition):
            function = self.tracer.modified_def(definition, function)
        return function

    def _mapped_def(self, definition: model.Def) -> Function:
        def mapped(heap: Heap, *columns: Items) -> list[Value]:
            values = []
            for arguments in zip(*columns, strict=True):
                refill_steps(heap)
                values.append(self.defs[definition](heap, *arguments))
            return values

        return mapped

    def _hint(self, definition: model.Def) -> Function:
        count = len(definition.parameters)
        return self.function(for_each_last_argument(definition), count, count + 1)

    def _modified(self, definition: model.Def, base: Function) -> Function:
        entries = self.program.layout.hook_tables[definition, "modify"].entries
        guards, values = self.guards, self.values

        def modified(heap: Heap, *arguments: Value) -> Value:
            value = base(heap, *arguments)
            for hook, this in entries(heap, arguments):
                if guards[hook](heap, *arguments, this, value):
                    value = values[hook](heap, *arguments, this, value)
            return value

        return modified

    def _in_hook(self, hook: model.Hook, expr: ir.Expr) -> Function:
        this_and_it = 2
        return self.function(expr, len(parameters_of(hook)) + this_and_it, hook.size)

    def _guard(self, hook: model.Hook) -> Function:
        guard = self._in_hook(hook, hook.guard or ir.Const(hook.span, t.BOOL, True))
        return self._traced(hook, guard) if hook.word == "waive" else guard

    def _hook_value(self, hook: model.Hook) -> Function:
        assert hook.value
        return self._traced(hook, self._in_hook(hook, hook.value))

    def _any_hook(self, node: ir.AnyHook) -> Function:
        entries = self.program.layout.hook_tables[node.routine, node.word].entries
        size = len(node.arguments) + 1

        def compile_test(hook: model.Hook) -> Function:
            return self.function(node.tests[hook], size, size)

        tests = Lazy(compile_test)

        def any_hook(heap: Heap, *arguments: Value) -> bool:
            for hook, this in entries(heap, arguments):
                if hook in node.tests and tests[hook](heap, *arguments, this):
                    return True
            return False

        return any_hook

    # What the engine asks from outside any expression

    def _firings(self, hook: model.Hook) -> Function:
        return self._traced_search(hook, self.function(legality.firings(hook), 1, hook.size))

    def _initial(self, place: model.Place) -> Function:
        assert place.initial
        return self.function(place.initial, 1, place.size)

    def _panel(self, panel: model.Panel) -> Function:
        return self.function(panel.value, 1, panel.size)

    def _invariant(self, invariant: model.Invariant) -> Function:
        return self.function(legality.invariant_test(invariant), 0, invariant.size)

    # Moves

    def offer(self, node: ir.Offer) -> Eval:
        player = self.expression(node.player)
        selectors = [(each.action, self.expression(_given(each))) for each in node.selectors]

        def offered(heap: Heap, frame: Frame) -> tuple[Player, list[Value]]:
            asked = player(heap, frame)
            moves = []
            for action, given in selectors:
                arguments = given(heap, frame)
                try:
                    moves += self.listings[action](heap, asked, *arguments)
                except RuleError as error:
                    error.called_from(action.title, node.span)
                    raise
            return asked, moves

        return offered

    def _listing(self, action: model.Routine) -> Function:
        listing = self.function(legality.listing(action), action.given, action.size)
        merge = self._merger(action)

        def merged_listing(heap: Heap, player: Player, *given: Value) -> Value:
            moves = listing(heap, player, *given)
            return merge(heap, player, moves) if merge and len(moves) > 1 else moves

        return self._traced_search(action, merged_listing)

    def _merger(self, action: model.Routine) -> Function | None:
        return merging.merger(self.program, action)

    def _possible(self, action: model.Routine) -> Function:
        return self.function(legality.possible(action), action.given, action.size)

    def _allowed(self, routine: model.Routine) -> Function:
        return self.function(legality.allowed(routine), len(routine.parameters), routine.size)

    def _still_legal(self, action: model.Routine) -> Function:
        return self.function(legality.still_legal(action), len(action.parameters), action.size)

    def _completion(self, action: model.Routine) -> Function:
        expr = legality.with_lets(action)
        if expr is None:
            return lambda _, *arguments: (action, *arguments)
        return self.function(expr, len(action.parameters), action.size)

    def _is_legal(self, heap: Heap, move: Items) -> bool:
        action = move[0]
        return bool(self.still_legal[action](heap, *move[1 : len(action.parameters) + 1]))

    def _aims(
        self, heap: Heap, player: Player, piece: Piece, ability: model.Ability | None
    ) -> Items:
        if ability is None:
            return ()
        action = _action_for(piece, ability)
        moves = self.listings[action](heap, player, piece)
        if not action.header:  # so it has no `let` for a move to keep
            return tuple(moves)
        return tuple([self.completions[action](heap, *move[1:]) for move in moves])

    def _aimed_at(
        self, heap: Heap, player: Player, piece: Piece, ability: model.Ability | None, chosen: Items
    ) -> Value:
        if ability is None:
            return None
        _, _, *wanted = ability.action.parameters  # after the player and the piece
        if len(chosen) != len(wanted) or not all(map(_can_stand_for, chosen, wanted)):
            return None
        return self.completions[_action_for(piece, ability)](heap, player, piece, *chosen)

    def _moves_of(self, node: ir.MovesOf) -> Function:
        actions = [selector.action for selector in node.selectors]
        possible, listings, completions = self.possible, self.listings, self.completions

        def can(heap: Heap, player: Player, *given: Items) -> bool:
            for action, arguments in zip(actions, given, strict=True):
                if possible[action](heap, player, *arguments):
                    return True
            return False

        def moves(heap: Heap, player: Player, *given: Items) -> Items:
            return tuple(
                completions[action](heap, *move[1:])
                for action, arguments in zip(actions, given, strict=True)
                for move in listings[action](heap, player, *arguments)
            )

        return can if node.only_any else moves

    # Nodes that every evaluator treats alike

    def as_call(self, node: ir.CallExpr) -> PlainCall:
        call, work = self._uncharged_call(node), extra_work(node)
        return _charged(call, work) if work else call

    def _uncharged_call(self, node: ir.CallExpr) -> PlainCall:
        program, layout = self.program, self.program.layout
        match node:
            case ir.Primitive(name=name) if name in WITH_PROGRAM:
                return PlainCall(partial(WITH_PROGRAM[name], program), node.arguments)
            case ir.Primitive(name=name) if name in WITH_HEAP:
                return PlainCall(WITH_HEAP[name], node.arguments)
            case ir.Primitive(name="aims"):
                return PlainCall(self._aims, node.arguments)
            case ir.Primitive(name="aimed_at"):
                return PlainCall(self._aimed_at, node.arguments)
            case ir.Primitive():
                return PlainCall(pure_function(node.name), node.arguments, takes_heap=False)
            case ir.MakeDesign():
                arguments = (node.name, node.text, *node.values)
                return PlainCall(partial(program.made_design, node.kind), arguments)
            case ir.Every(kind=kind) if kind in layout.kind_indexes:
                return PlainCall(itemgetter(layout.kind_indexes[kind]), ())
            case ir.Every(kind=kind):  # in a line typed at a running game
                return PlainCall(partial(_pieces_of_kind, kind), ())
            case ir.Bearers(hook=hook):
                slot = layout.hook_tables[hook.target, "offer"].slot
                return PlainCall(lambda heap: tuple([piece for _, piece in heap[slot]]), ())
            case ir.Allowed():
                return PlainCall(_looked_up(self.allowed, node.routine), node.arguments)
            case ir.Legal():
                return PlainCall(self._is_legal, (node.move,))
            case ir.MovesOf():
                return PlainCall(self._moves_of(node), (node.player, *map(_given, node.selectors)))
            case ir.AnyHook():
                return PlainCall(self._any_hook(node), node.arguments)
            case ir.HookPart():
                table = self.guards if node.part == "guard" else self.values
                return PlainCall(_looked_up(table, node.hook), node.arguments)
            case _:
                assert_never(node)

    def fixed(self, node: ir.FixedExpr) -> Value:
        match node:
            case ir.Const():
                return node.value
            case ir.Setting():
                return self.program.options[node.option]
            case ir.Players():
                return self.program.players
            case ir.CardDesign():
                return self.program.designs[node.card]
            case ir.CardsOf():
                return self.program.card_lists[node.kind]
            case _:
                assert_never(node)


def _charged(call: PlainCall, work: Work) -> PlainCall:
    function, arguments, takes_heap = call

    def charged(heap: Heap, *values: Value) -> Value:
        charge_work(heap, work(values))
        return function(heap, *values) if takes_heap else function(*values)

    return PlainCall(charged, arguments)


def _given(selector: ir.Selector) -> ir.Expr:
    return ir.MakeList(selector.span, t.VOID, selector.given)


def _looked_up(table: Lazy[Key, Function], key: Key) -> Function:
    """It is compiled at its first call, since it may refer back to its caller."""
    return lambda *arguments: table[key](*arguments)


def _pieces_of_kind(kind: t.Kind, heap: Heap) -> Items:
    return tuple([piece for piece in heap[PIECES] if kind in piece.design.kinds])


def depth_limited(definition: model.Def, function: Function) -> Function:
    def limited(heap: Heap, *arguments: Value) -> Value:
        if heap[DEPTH] >= limits.CALL_DEPTH:
            raise too_deep(definition.name)
        heap[DEPTH] += 1
        try:
            return function(heap, *arguments)
        finally:
            heap[DEPTH] -= 1

    return limited


def _action_for(piece: Piece, ability: model.Ability) -> model.Routine:
    action = ability.action
    kind = action.parameters[1].type
    if kind not in piece.design.kinds:
        raise Fault(piece, f" cannot use `{action.name}`, as it is not of the kind {kind}")
    return action


def _can_stand_for(target: Value, parameter: model.Parameter) -> bool:
    type = t.present(parameter.type)
    if isinstance(target, Piece):
        return type is t.TARGET or type in target.design.kinds
    return type is t.TARGET or type is t.PLAYER
