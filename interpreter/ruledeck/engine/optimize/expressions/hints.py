"""Compiles a hint, such as `interest`, for all the answers of one decision.

Nothing changes meanwhile, so the answers share the results of the defs that the hint calls.
"""

from __future__ import annotations

import ast
from itertools import repeat

from ruledeck.engine.compile.evaluator import for_each_last_argument
from ruledeck.engine.optimize.codegen.builder import name, py
from ruledeck.engine.optimize.expressions import inlining, loops
from ruledeck.engine.optimize.expressions.emitter import Emitter, Names
from ruledeck.engine.optimize.expressions.functions import (
    Functions,
    argument_names,
    parameter_names,
)
from ruledeck.engine.optimize.expressions.memos import Memos
from ruledeck.engine.optimize.modes import NO_MEMOS
from ruledeck.engine.optimize.profile import Profile
from ruledeck.engine.runtime.evaluation import Function
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import COUNTERS, MODE, Heap
from ruledeck.ir import model
from ruledeck.ir.operations import Items, Value


class _NoWrites(Profile):
    """It is given no moves, so every result seems worth keeping."""

    @property
    def makes_pieces(self) -> bool:
        return True  # there is no telling


class HintFunctions(Functions):
    """Only `mapped_defs` may be called from outside: it makes room for the results."""

    def __init__(self, program: Program) -> None:
        super().__init__(program, memos=Memos(program, _NoWrites(program)))

    def _mapped_def(self, definition: model.Def) -> Function:
        """One step budget must last for all the calls."""
        function = self.calls[definition]

        def mapped(heap: Heap, *columns: Items) -> list[Value]:
            mode, heap[MODE] = heap[MODE], [*NO_MEMOS]
            try:
                return [*map(function, repeat(heap), *columns)]
            finally:
                heap[MODE] = mode

        return mapped


class MaskedHintFunctions(HintFunctions):
    """For `hints` alone, which run on a `MaskedHeap`.

    Reading through the mask is slow. So what can hold no secret is read from the heap's `unmasked`,
    and the step budget and the kept results from its `counters`.
    """

    is_masked = True

    def _hint(self, definition: model.Def) -> Function:
        function = None
        if not (definition.recursive or self.watches(definition)):
            parameters = parameter_names(len(definition.parameters))
            function = self.compiled(parameters, lambda emitter: _values(emitter, definition))
        return function or self.program.walker.hints[definition]

    def _finished(self, emitter: Emitter, parameters: list[str]) -> Function:
        used = set()
        for node in ast.walk(ast.Module(emitter.block, [])):
            match node:
                case ast.Subscript(ast.Name("h"), ast.Constant(int(at))) if at in COUNTERS:
                    node.value = name("counters")
                    used.add("counters")
                case ast.Name("unmasked"):
                    used.add("unmasked")
        with emitter.inside([]) as opening:
            for part in sorted(used):
                emitter.do(f"t = h.{part}", t=name(part))
        emitter.block[:0] = opening
        return emitter.function(parameters)


def _values(emitter: Emitter, definition: model.Def) -> ast.expr:
    """The hint is written out however long it is, which saves a call for each answer."""
    count = len(definition.parameters)
    names = argument_names(count)
    emitter.is_outermost = True
    emitter.do("h[i] = [*x]", i=emitter.constant(MODE), x=emitter.constant(NO_MEMOS))
    values = emitter.store(py("[]"))

    def add_value(inner: Names) -> None:
        emitter.tally.steps += 1
        with inlining.within(emitter, (definition,)):
            value = inlining.def_value(emitter, definition, names | {count - 1: inner[count]})
        emitter.do("t.append(x)", t=values, x=value)

    loops.each(emitter, for_each_last_argument(definition).clauses, names, add_value)
    return values
