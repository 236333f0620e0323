"""Numbers the rules and statements of a game's own files, and records which of them run.

The numbers follow from the source alone, so every worker agrees on them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from attrs import frozen

from ruledeck import limits
from ruledeck.engine.evaluator import Frame
from ruledeck.engine.frames import Op
from ruledeck.engine.tracing import Function, Tracer
from ruledeck.engine.values import STEPS, Heap
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.source import Span

if TYPE_CHECKING:
    from ruledeck.engine.state import State

PointKind = Literal["action", "procedure", "hook", "ending", "statement", "def"]

_ADVICE = ("interest", "appeal", "standing")
_HASTY_HITS, _HASTY_STEPS = 1000, 5000


@frozen
class Point:
    """`parent` is the number of the rule or statement that it is written in."""

    kind: PointKind
    name: str
    span: Span
    parent: int | None = None

    @property
    def is_rule(self) -> bool:
        return self.kind not in ("statement", "def")

    @property
    def is_statement(self) -> bool:
        return self.kind in ("statement", "ending")


def contains(outer: Span, inner: Span) -> bool:
    return (
        outer.source.name == inner.source.name
        and (outer.line, outer.column) <= (inner.line, inner.column)
        and (inner.end_line, inner.end_column) <= (outer.end_line, outer.end_column)
    )


def is_own(rules: model.Rules, span: Span) -> bool:
    """Whether it is in the game's or a variant's files, rather than in the library."""
    return rules.origins.get(span.source.name, "game") != "library"


class Points:
    """A hook is checked once for each of its targets, and all those copies share one number."""

    def __init__(self, rules: model.Rules) -> None:
        self.all: list[Point] = []
        self.numbers: dict[model.Rule | ir.Statement, int] = {}
        self._by_place: dict[tuple[Any, ...], int] = {}
        for routine in rules.routines:
            if is_own(rules, routine.span) and not routine.removed:
                kind: PointKind = "action" if routine.word == "action" else "procedure"
                self._block(routine.body, self._add(routine, kind, routine.title))
        advice = [rules.prelude[name] for name in _ADVICE]
        for hook in rules.hooks:
            if is_own(rules, hook.span) and hook.word != "offer" and hook.target not in advice:
                self._block(hook.body, self._add(hook, "hook", hook.title))
        for definition in rules.defs:  # not counted, but an amendment may be nothing else
            if rules.origins.get(definition.span.source.name) == "variant":
                self._add(definition, "def", f"def {definition.name}")

    def _add(
        self, what: model.Rule | ir.Statement, kind: PointKind, name: str, parent: int | None = None
    ) -> int:
        span = what.span
        place = kind, span.source.name, span.line, span.column
        if place not in self._by_place:
            self._by_place[place] = len(self.all)
            self.all.append(Point(kind, name, span, parent))
        self.numbers[what] = self._by_place[place]
        return self.numbers[what]

    def _block(self, body: ir.Block, parent: int) -> None:
        for before, node in zip((None, *body), body, strict=False):
            if before and contains(node.span, before.span):  # the second half of `x = call()`
                continue
            words = node.span.source.line(node.span.line)[node.span.column - 1 :]
            kind: PointKind = "ending" if isinstance(node, ir.Finish) else "statement"
            number = self._add(node, kind, words.partition("  #")[0].strip(), parent)
            if isinstance(node, ir.If):
                self._block(node.then, number)
                self._block(node.otherwise, number)
            elif isinstance(node, ir.For | ir.While):
                self._block(node.body, number)


class Recorder(Tracer):
    """Counts how often each point runs. `fresh` gains a point at its first hit since `reset`.

    What reads no state may run only once in a process, so it goes in `ever`, which is never reset.
    """

    def __init__(self, points: Points) -> None:
        self.points = points
        self._zeros = [0] * len(points.all)
        self.hits = self._zeros[:]
        self.fresh: list[int] = []
        self.ever: set[int] = set()
        # Once an endless loop is known, a move that runs one line very often can be cut short.
        self.is_hasty = self.has_cut = False

    def reset(self) -> None:
        self.hits[:] = self._zeros
        self.fresh.clear()
        self.has_cut = False

    def disown(self) -> None:
        """Takes back the fresh hits, which a tool caused rather than play."""
        for number in self.fresh:
            self.hits[number] = 0
        self.fresh.clear()

    def statement(self, node: ir.Statement, op: Op) -> Op:
        return self._counted(self.points.numbers.get(node), op)

    def rule(self, rule: model.Routine | model.Hook, op: Op) -> Op:
        return self._counted(self.points.numbers.get(rule), op)

    def _counted(self, number: int | None, op: Op) -> Op:
        if number is None:
            return op
        hits, note = self.hits, self.fresh.append

        def counted(_s: State, heap: Heap, _f: Frame) -> Op:
            count = hits[number]
            hits[number] = count + 1
            if not count:
                note(number)
            elif (
                count > _HASTY_HITS and self.is_hasty and heap[STEPS] < limits.STEPS - _HASTY_STEPS
            ):
                heap[STEPS], self.has_cut = 0, True
            return op

        return counted

    def watches(self, rule: model.Def | model.Hook) -> bool:
        return rule in self.points.numbers

    def function(self, rule: model.Def | model.Hook, function: Function) -> Function:
        number, hits, note = self.points.numbers[rule], self.hits, self.fresh.append
        definition = rule.target if isinstance(rule, model.Hook) else rule

        def constant(*arguments: Any) -> Any:
            self.ever.add(number)
            return function(*arguments)

        def counted(*arguments: Any) -> Any:
            if not hits[number]:
                hits[number] = 1
                note(number)
            return function(*arguments)

        def waiver(*arguments: Any) -> Any:
            applies = function(*arguments)
            if applies and not hits[number]:
                hits[number] = 1
                note(number)
            return applies

        if isinstance(definition, model.Def) and definition.stateless:
            return constant
        return waiver if isinstance(rule, model.Hook) and rule.word == "waive" else counted
