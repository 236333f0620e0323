"""Coverage: numbers the rules and statements of a game, and records which of them run.

`Points` says what is watched, and a `Recorder` counts the hits. The fuzzer steers by the counts;
`simulate` and `validate` use an `EffectRecorder`, which also notes whether a rule changed anything.
The numbers follow from the source alone, so every worker agrees on them.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Literal, NamedTuple, TypeVar

from attrs import frozen

from ruledeck.engine import (
    Function,
    HitCounter,
    State,
)
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis import usage
from ruledeck.ir.analysis.usage import WORDING_DEFS
from ruledeck.source import Span

PointKind = Literal["action", "procedure", "hook", "ending", "statement", "def"]
Location = tuple[str, int, int]  # a file, a line and a column: the same in every process
Line = tuple[str, int]
Chosen = TypeVar("Chosen")
Watched = model.Def | model.Routine | model.Hook

_HINTS = ("interest", "appeal", "standing", *WORDING_DEFS)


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


def location_of(span: Span) -> Location:
    return span.source.name, span.line, span.column


def line_of(span: Span) -> Line:
    return span.source.name, span.line


def contains(outer: Span, inner: Span) -> bool:
    return (
        outer.source.name == inner.source.name
        and (outer.line, outer.column) <= (inner.line, inner.column)
        and (inner.end_line, inner.end_column) <= (outer.end_line, outer.end_column)
    )


def is_own(rules: model.Rules, span: Span) -> bool:
    """Whether it is in the game's or a variant's files, rather than in the library."""
    return rules.origins.get(span.source.name, "game") != "library"


def is_stateless(rule: model.Def | model.Hook) -> bool:
    """Whether it is, or amends, a def that reads no state, and whose values are cached."""
    definition = rule.target if isinstance(rule, model.Hook) else rule
    return isinstance(definition, model.Def) and definition.stateless


def has_effect(rule: model.Def | model.Hook, arguments: Sequence[object], value: object) -> bool:
    """Whether a `restrict` refuses, a `modify` changes the value, or any other is not false."""
    word = rule.word if isinstance(rule, model.Hook) else None
    if word == "modify":
        return value != arguments[-1]
    return not value if word == "restrict" else value is not False


class Points:
    """A hook is checked once for each of its targets, and all those copies share one number."""

    def __init__(self) -> None:
        self.all: list[Point] = []
        self.numbers: dict[model.Rule | ir.Statement, int] = {}
        self._by_place: dict[tuple[PointKind, Location], int] = {}

    @classmethod
    def scored(cls, rules: model.Rules) -> Points:
        """What the fuzzer's coverage is measured on: the game's own rules, less hints and defs.

        A variant's defs are watched too, since an amendment may consist of nothing else.
        """
        points = cls()
        hints = [rules.prelude[name] for name in _HINTS if name in rules.prelude]
        for rule in _own_rules(rules):
            if isinstance(rule, model.Def):
                if rules.origins.get(rule.span.source.name) == "variant":
                    points._add(rule)
            elif not (isinstance(rule, model.Hook) and rule.target in hints):
                points._add_block(rule.body, points._add(rule))
        return points

    @classmethod
    def playable(cls, rules: model.Rules) -> Points:
        """All of the game's own rules and defs, less what only tests and tools use."""
        for_tools = usage.in_play(rules) - usage.in_play(rules, tools=False)
        skipped = usage.only_in_tests(rules) | for_tools
        points = cls()
        for rule in _own_rules(rules):
            if rule not in skipped:
                for what in _with_statements(rule):
                    points._add(what)
        return points

    @classmethod
    def at(cls, rules: model.Rules, locations: Collection[Location]) -> Points:
        """The rules and statements that begin at these locations, in any file."""
        points = cls()
        for rule in _all_rules(rules):
            for what in _with_statements(rule):
                if location_of(what.span) in locations:
                    points._add(what)
        return points

    def _add(self, what: Watched | ir.Statement, parent: int | None = None) -> int:
        kind, name = _describe(what)
        place = kind, location_of(what.span)
        if place not in self._by_place:
            self._by_place[place] = len(self.all)
            self.all.append(Point(kind, name, what.span, parent))
        self.numbers[what] = self._by_place[place]
        return self.numbers[what]

    def _add_block(self, body: ir.Block, parent: int) -> None:
        for before, node in zip((None, *body), body, strict=False):
            if before and contains(node.span, before.span):  # the second half of `x = call()`
                continue
            number = self._add(node, parent)
            if isinstance(node, ir.If):
                self._add_block(node.then, number)
                self._add_block(node.otherwise, number)
            elif isinstance(node, ir.For | ir.While):
                self._add_block(node.body, number)


def _all_rules(rules: model.Rules) -> list[Watched]:
    return [*rules.routines, *rules.hooks, *rules.defs]


def _own_rules(rules: model.Rules) -> Iterator[Watched]:
    """Those in the game's and variants' files that have code to run."""
    for rule in _all_rules(rules):
        is_removed = isinstance(rule, model.Routine) and rule.removed
        is_offer = isinstance(rule, model.Hook) and rule.word == "offer"
        if is_own(rules, rule.span) and not (is_removed or is_offer):
            yield rule


def _with_statements(rule: Watched) -> Iterator[Watched | ir.Statement]:
    yield rule
    if not isinstance(rule, model.Def):
        yield from (node for node in ir.walk(*rule.body) if isinstance(node, ir.Statement))


def _describe(what: Watched | ir.Statement) -> tuple[PointKind, str]:
    match what:
        case model.Routine():
            return "action" if what.word == "action" else "procedure", what.title
        case model.Hook():
            return "hook", what.title
        case model.Def():
            return "def", f"def {what.name}"
        case _:
            text = what.span.source.line(what.span.line)[what.span.column - 1 :]
            name = text.partition("  #")[0].strip()
            return "ending" if isinstance(what, ir.Finish) else "statement", name


def unreached_lines(rules: model.Rules, reached: Collection[Location]) -> set[Line]:
    """The lines on which something could have run and did not."""
    playable = {location_of(point.span) for point in Points.playable(rules).all}
    return {(file, line) for file, line, _ in playable.difference(reached)}


class Recorder(HitCounter):
    """Counts how often each point runs, or for a def or a hook on a value, whether it does.

    What reads no state may run only once in a process, so it goes in `ever`, which is never reset.
    """

    def __init__(self, points: Points) -> None:
        super().__init__(points.numbers, len(points.all))
        self.points = points
        self.ever: set[int] = set()

    def discard_fresh(self, keep: int = 0) -> None:
        """Takes back the fresh hits after the first `keep`, which a tool caused and not play."""
        for number in self.fresh[keep:]:
            self.hits[number] = 0
        del self.fresh[keep:]

    def _first_hit(self, number: int) -> None:
        self.hits[number] = 1
        self.fresh.append(number)

    def watches(self, rule: model.Def | model.Hook) -> bool:
        return rule in self.points.numbers

    def function(self, rule: model.Def | model.Hook, function: Function) -> Function:
        number = self.points.numbers[rule]
        hits = self.hits

        def constant(*arguments: object) -> object:
            self.ever.add(number)
            return function(*arguments)

        def counted(*arguments: object) -> object:
            if not hits[number]:
                self._first_hit(number)
            return function(*arguments)

        def waiver(*arguments: object) -> object:
            applies = function(*arguments)
            if applies and not hits[number]:
                self._first_hit(number)
            return applies

        if is_stateless(rule):
            return constant
        return waiver if isinstance(rule, model.Hook) and rule.word == "waive" else counted


class Recorded(NamedTuple):
    """How much an `EffectRecorder` had recorded at one moment."""

    fresh: int
    inert: int


class EffectRecorder(Recorder):
    """Counts a hit only for a rule that has an effect.

    One that runs and has none goes in `inert`: a `restrict` that is met, or a `modify` that leaves
    the value as it was.
    """

    def __init__(self, points: Points) -> None:
        super().__init__(points)
        self.inert: dict[int, None] = {}  # in the order met

    @property
    def applied(self) -> set[Location]:
        return {location_of(self.points.all[number].span) for number in self.fresh}

    @property
    def reached(self) -> set[Location]:
        return self.applied | {location_of(self.points.all[number].span) for number in self.inert}

    def snapshot(self) -> Recorded:
        return Recorded(len(self.fresh), len(self.inert))

    def restore(self, snapshot: Recorded) -> None:
        self.discard_fresh(snapshot.fresh)
        while len(self.inert) > snapshot.inert:
            self.inert.popitem()

    def unrecorded(self, choose: Callable[[State], Chosen], state: State) -> Chosen:
        """A bot's move, without recording what its search runs."""
        fresh, inert = len(self.fresh), len(self.inert)
        chosen = choose(state)
        if len(self.fresh) > fresh or len(self.inert) > inert:
            self.restore(Recorded(fresh, inert))
        return chosen

    def function(self, rule: model.Def | model.Hook, function: Function) -> Function:
        number = self.points.numbers[rule]
        word = rule.word if isinstance(rule, model.Hook) else None
        hits = self.hits

        def judged(*arguments: object) -> object:
            value = function(*arguments)
            if hits[number] or (word == "waive" and not value):
                return value
            if (word == "restrict" and value) or (word == "modify" and value == arguments[-1]):
                self.inert[number] = None
            else:
                self._first_hit(number)
            return value

        return judged
