"""Optimised functions for other optimised code to call. They raise whatever Python raises."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Callable
from functools import cached_property, partial

from ruledeck import limits
from ruledeck.engine.compile import legality
from ruledeck.engine.compile.evaluator import RuleFunctions
from ruledeck.engine.compile.state_triggers import INVARIANTS_HOLD
from ruledeck.engine.optimize.codegen.builder import name
from ruledeck.engine.optimize.codegen.steps import CLOSE, Roughness
from ruledeck.engine.optimize.expressions import hooks, inlining, invariants, offers
from ruledeck.engine.optimize.expressions.caches import Cache, Fixed
from ruledeck.engine.optimize.expressions.emitter import Emitter, Names, UnknownNode
from ruledeck.engine.optimize.expressions.lengths import Lengths
from ruledeck.engine.optimize.expressions.memos import Memos
from ruledeck.engine.optimize.expressions.summaries import Summaries
from ruledeck.engine.optimize.expressions.tables import Rows
from ruledeck.engine.optimize.making import Maker
from ruledeck.engine.optimize.merging import Merger
from ruledeck.engine.runtime.evaluation import Eval, Function, Lazy
from ruledeck.engine.runtime.frames import CODE, parameters_of
from ruledeck.engine.runtime.layout import HookTable
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import DEPTH, STEPS, Heap
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value

_THIS_AND_IT = 2  # the arguments of a hook after its target's

Emit = Callable[[Emitter], ast.expr]
End = Callable[[Emitter, ast.expr], None]


def parameter_names(count: int) -> list[str]:
    return ["h", *(f"a{slot}" for slot in range(count))]


def argument_names(count: int) -> Names:
    return {slot: (name(f"a{slot}"), 0) for slot in range(count)}


def _measured(function: Function) -> Function:
    def measured(heap: Heap, *arguments: Value) -> tuple[Value, int]:
        budget = heap[STEPS]
        return function(heap, *arguments), budget - heap[STEPS]

    return measured


def _any_wanted(loop: ir.For) -> ir.Loop:
    """Whether some item meets the statement's condition."""
    assert loop.condition
    each = ir.Clause(loop.span, "for", loop.source, loop.slot)
    return ir.Loop(loop.span, t.BOOL, "any", (each,), loop.condition)


class Functions(RuleFunctions):
    """Each is compiled when it is first asked for.

    Those that count steps roughly or keep results are for fragments alone.
    """

    is_masked = False  # whether they run on a `MaskedHeap`

    def __init__(
        self, program: Program, roughness: Roughness = CLOSE, memos: Memos | None = None
    ) -> None:
        super().__init__(program, program.tracer)
        self.roughness = roughness
        self.summaries = Summaries(program)
        self.lengths = Lengths(len(program.players), roughness.most_pieces)
        self.memos = memos or Memos(program, None)
        self.merger = Merger(program)
        self.maker = Maker(program)
        self.requirements = Lazy(legality.allowed)
        self.move_lists = Lazy(legality.listing)
        self.offers = Lazy(self.offer)
        self.caches = Lazy(self._cache)
        self.rows: dict[object, Rows] = {}  # by cache and columns, for loops that are alike
        self.calls = Lazy(self._call)
        # These give a result with its steps, for a caller that keeps both.
        self.costed_defs = Lazy(self._costed_def)
        self.costed_firings = Lazy(self._costed_firings)
        self.modifiers = Lazy(self._modifier)  # a `modify` with its guard: gives the new `it`
        self.any_possible = Lazy(self._any_possible)  # a `can` of these actions, for a player
        self.searches = Lazy(_any_wanted)
        self.hook_tests = Lazy(self._hook_tests)
        self._plain_tables: dict[tuple[int, HookTable], dict[model.Hook, Function]] = {}
        self._zone_keys = {(type(key), key): key for keys in program.keys.values() for key in keys}

    def compiled(
        self, parameters: list[str], emit: Emit, end: End = Emitter.end_function
    ) -> Function | None:
        """None for code with an unknown kind of node, or nested more deeply than Python allows."""
        emitter = Emitter(self)
        try:
            with warnings.catch_warnings(), limits.rare_collection():
                warnings.simplefilter("ignore", SyntaxWarning)  # about literals, as in `None[0]`
                end(emitter, emit(emitter))
                return self._finished(emitter, parameters)
        except (UnknownNode, RecursionError, MemoryError):
            return None
        except SyntaxError as error:
            if "nested" not in error.msg:
                raise
            return None

    def _finished(self, emitter: Emitter, parameters: list[str]) -> Function:
        return emitter.function(parameters)

    def is_open(self, var: model.Var) -> bool:
        """Whether a seat sees all of this variable, if it knows the holder."""
        level = self.program.levels[var]
        is_shown = level == "public" or (level is None and isinstance(var.holder, t.Kind))
        return is_shown and t.is_plain(var.type)

    def expression(self, expr: ir.Expr) -> Eval:
        function = self.compiled(["h", "f"], lambda emitter: emitter.value(expr, {}))
        return function or self.program.walker.expression(expr)

    def offer(self, node: ir.Offer) -> Eval:
        if self.tracer and self.tracer.watches_searches():
            return super().offer(node)
        function = self.compiled(["h", "f"], lambda emitter: offers.offer(emitter, node, {}))
        return function or self.program.walker.offer(node)

    def function(self, expr: ir.Expr, parameters: int, size: int) -> Function:
        function = self.compiled(
            parameter_names(parameters),
            lambda emitter: emitter.value(expr, argument_names(parameters)),
        )
        return function or self.program.walker.function(expr, parameters, size)

    def _definition(self, definition: model.Def) -> Function:
        if self.watches(definition):
            return super()._definition(definition)
        count = len(definition.parameters)

        def emit(emitter: Emitter) -> ast.expr:
            if not definition.recursive:
                return inlining.def_value(emitter, definition, argument_names(count))
            depth, most = emitter.constant(DEPTH), emitter.constant(limits.CALL_DEPTH)
            emitter.do("if h[i] >= n: raise RecursionError", i=depth, n=most)
            emitter.do("h[i] = h[i] + 1", i=depth)
            value = emitter.store(inlining.def_value(emitter, definition, argument_names(count)))
            emitter.do("h[i] = h[i] - 1", i=depth)
            return value

        return self.compiled(parameter_names(count), emit) or self.program.walker.defs[definition]

    def _merger(self, action: model.Routine) -> Function | None:
        return self.merger.of_action(action)

    def verify(self, machine: Machine, heap: Heap) -> None:
        """Checks the invariants, unless an action or a hook is half done."""
        for frame in machine.frames:
            if frame[CODE].is_action_or_hook:
                return
        if not self._invariants_hold(heap):
            raise ValueError
        machine.up_to_date |= INVARIANTS_HOLD

    @cached_property
    def _invariants_hold(self) -> Function:
        tests = [*self.program.rules.invariants]
        function = self.compiled(["h"], invariants.all_hold)
        return function or (lambda heap: all(self.invariants[each](heap) for each in tests))

    def costed_invariant(self, invariant: model.Invariant) -> Function:
        emit = partial(Emitter.value, node=legality.invariant_test(invariant), names={})
        function = self.compiled(["h"], emit, Emitter.end_with_cost)
        return function or _measured(self.invariants[invariant])

    def _call(self, definition: model.Def) -> Function:
        """The def as optimised code would call it, which may be by way of a cache."""
        count = len(definition.parameters)
        if not self.summaries.is_cacheable(definition):
            return self.defs[definition]
        function = self.compiled(
            parameter_names(count),
            lambda emitter: inlining.call_def(emitter, definition, argument_names(count)),
        )
        return function or self.defs[definition]

    def _any_possible(self, actions: tuple[model.Routine, ...]) -> Function:
        emit = partial(offers.any_possible, actions=actions, names=argument_names(1))
        function = self.compiled(parameter_names(1), emit)
        return function or (lambda *given: any(self.possible[each](*given) for each in actions))

    def _costed_def(self, definition: model.Def) -> Function:
        count, function = len(definition.parameters), None
        if not (definition.recursive or self.watches(definition)):
            emit = partial(inlining.def_value, definition=definition, names=argument_names(count))
            function = self.compiled(parameter_names(count), emit, Emitter.end_with_cost)
        return function or _measured(self.defs[definition])

    def _costed_firings(self, hook: model.Hook) -> Function:
        """For a `whenever` that no piece bears."""
        function = self.compiled(["h"], partial(hooks.is_due_now, hook=hook), Emitter.end_with_cost)
        return function or _measured(lambda heap: self.firings[hook](heap, None))

    def costed_loop(self, node: ir.Loop, slots: list[int]) -> Function:
        """Its arguments are the locals in these slots."""
        names = dict(zip(slots, argument_names(len(slots)).values(), strict=True))
        emit = partial(Emitter.value, node=node, names=names)
        function = self.compiled(parameter_names(len(slots)), emit, Emitter.end_with_cost)
        if function:
            return function
        named = (n for n in ir.walk(node) if isinstance(n, ir.Clause | ir.Local | ir.LetIn))
        size = 1 + max((each.slot for each in named), default=0)
        walk = self.program.walker.expression(node)
        return _measured(lambda heap, player=None: walk(heap, [player] * size))

    @cached_property
    def any_is_due(self) -> Function:
        """If in doubt it says that a `whenever` is due, and the op finds out."""

        def emit(emitter: Emitter) -> ast.expr:
            emitter.is_outermost = True
            emitter.checks_on_entry = False
            return hooks.any_is_due(emitter)

        return self.compiled(["h"], emit) or (lambda _: True)

    def plain_table(
        self, functions: Lazy[model.Hook, Function], table: HookTable
    ) -> dict[model.Hook, Function]:
        """The functions of these hooks, in a dict that Python reads sooner than a `Lazy`."""

        def first_call(hook: model.Hook, *arguments: Value) -> Value:
            function = plain[hook] = functions[hook]
            return function(*arguments)

        plain = self._plain_tables.setdefault((id(functions), table), {})
        if not plain:
            plain.update({hook: partial(first_call, hook) for hook in table.hooks})
        return plain

    def _modifier(self, hook: model.Hook) -> Function:
        count = len(parameters_of(hook)) + _THIS_AND_IT
        function = self.compiled(
            parameter_names(count),
            lambda emitter: inlining.modified(emitter, hook, argument_names(count)),
        )
        guard, value = self.guards, self.values
        return function or (lambda *a: value[hook](*a) if guard[hook](*a) else a[-1])

    def _hook_tests(self, node: ir.AnyHook) -> Lazy[model.Hook, Function]:
        size = len(node.arguments) + 1
        never = ir.Const(node.span, node.type, False)
        return Lazy(lambda hook: self.function(node.tests.get(hook, never), size, size))

    def _cache(self, use: tuple[model.Def, Fixed]) -> Cache:
        definition, fixed = use
        has_lists = any(isinstance(t.present(p.type), t.ListType) for p in definition.parameters)
        # Only a flat rate needs exact steps, and a result under a list is never charged so.
        first = self.program.walker if self.roughness != CLOSE and not has_lists else self
        flat_rate, most = self.roughness.flat_rate, self.lengths.of_def(definition, {})
        return Cache(definition, fixed, (first, self), self._zone_keys, flat_rate, most)
