"""Tracers that watch real play: which rules it reaches, and where its time goes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from functools import partial
from time import perf_counter_ns
from typing import Any

from ruledeck.bots import Bot
from ruledeck.engine.evaluator import Evaluator, Frame
from ruledeck.engine.frames import Op
from ruledeck.engine.program import Program
from ruledeck.engine.state import State
from ruledeck.engine.tracing import Function, Tracer
from ruledeck.engine.values import Heap
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis import usage
from ruledeck.source import Span

Spot = tuple[str, int, int]  # a file, a line and a column: the same in every process
Line = tuple[str, int]


def spot(span: Span) -> Spot:
    return span.source.name, span.line, span.column


class Reach(Tracer):
    """`reached` holds the rules and statements that ran; with `wanted`, only those.

    `idle` rules did nothing: a `restrict` that was met, a `modify` that left the value as it was.
    They are in `reached`, and join `applied` once they do something. All else is in both.
    """

    def __init__(self, wanted: Collection[Spot] | None = None) -> None:
        self.wanted = wanted
        self.applied: set[Spot] = set()
        self.idle: set[Spot] = set()

    @property
    def reached(self) -> set[Spot]:
        return self.applied | self.idle

    def unwatched(self, bot: Bot, state: State) -> int:
        """A bot's move. What it reaches only in thought does not count."""
        applied, idle = self.applied.copy(), self.idle.copy()
        index = bot.choose_index(state)
        self.applied &= applied
        self.idle &= idle
        return index

    def _wants(self, span: Span) -> bool:
        return self.wanted is None or spot(span) in self.wanted

    def _noting(self, span: Span, op: Op) -> Op:
        here, note = spot(span), self.applied.add

        def noting(_s: State, _h: Heap, _f: Frame) -> Op:
            note(here)
            return op

        return noting if self._wants(span) else op

    def statement(self, node: ir.Statement, op: Op) -> Op:
        return self._noting(node.span, op)

    def rule(self, rule: model.Routine | model.Hook, op: Op) -> Op:
        return self._noting(rule.span, op)

    def watches(self, rule: model.Def | model.Hook) -> bool:
        return self._wants(rule.span)

    def function(self, rule: model.Def | model.Hook, function: Function) -> Function:
        here, word = spot(rule.span), getattr(rule, "word", "def")

        def noting(heap: Heap, *arguments: Any) -> Any:
            value = function(heap, *arguments)
            if word != "waive" or value:
                is_idle = (
                    value if word == "restrict" else word == "modify" and value == arguments[-1]
                )
                (self.idle if is_idle else self.applied).add(here)
            return value

        return noting


def traceable(rules: model.Rules) -> set[Spot]:
    """All that `Reach` could note in the game's own files, less what only tests and tools use."""
    skipped = usage.only_in_tests(rules) | usage.in_play(rules) - usage.in_play(rules, tools=False)
    spots = set()
    everything: list[model.Def | model.Routine | model.Hook]
    everything = [*rules.defs, *rules.routines, *rules.hooks]
    for rule in everything:
        is_own = rules.origins.get(rule.span.source.name) != "library"
        is_gone = getattr(rule, "removed", False) or getattr(rule, "word", "") == "offer"
        if is_own and not is_gone and rule not in skipped:
            statements = (
                n for n in ir.walk(*getattr(rule, "body", ())) if isinstance(n, ir.Statement)
            )
            spots |= {spot(rule.span), *(spot(node.span) for node in statements)}
    return spots


def unreached_lines(rules: model.Rules, reached: Collection[Spot]) -> set[Line]:
    """The lines on which something could have run and did not."""
    return {(file, line) for file, line, _ in traceable(rules).difference(reached)}


class Profile(Tracer):
    """`times` has each line's own time, in nanoseconds: that of what it calls is left out."""

    def __init__(self) -> None:
        self.times: defaultdict[Line | None, int] = defaultdict(int)
        self._line: Line | None = None
        self._since = 0

    def attach(self, program: Program) -> None:
        """Charges the listing of moves to each action, and the testing of a `whenever` to it."""
        evaluator = program.evaluator
        evaluator.offer = partial(Evaluator.offer, evaluator)  # type: ignore[method-assign]
        for table in (evaluator.listings, program.firings):
            table.make = lambda rule, make=table.make: self.function(rule, make(rule))

    def switch(self, line: Line | None) -> Line | None:
        """Starts charging this line, and gives the one that was being charged."""
        now, before = perf_counter_ns(), self._line
        self.times[before] += now - self._since
        self._line, self._since = line, now
        return before

    def statement(self, node: ir.Statement, op: Op) -> Op:
        line = spot(node.span)[:2]

        def timed(_s: State, _h: Heap, _f: Frame) -> Op:
            self.switch(line)
            return op

        return timed

    def watches(self, rule: model.Def | model.Hook) -> bool:
        """The values of a stateless def are kept, and watching it would stop that."""
        definition = rule.target if isinstance(rule, model.Hook) else rule
        return not getattr(definition, "stateless", False)

    def function(self, rule: model.Rule, function: Function) -> Function:
        line = spot(rule.span)[:2]

        def timed(*arguments: Any) -> Any:
            caller = self.switch(line)
            value = function(*arguments)
            self.switch(caller)
            return value

        return timed
