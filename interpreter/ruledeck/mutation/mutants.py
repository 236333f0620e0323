"""Lists the small changes that can be made to a declaration, each as an edit of its text.

A mutant also says when it could matter: `x < 3` differs from `x <= 3` only where `x` is 3, and a
dropped `require` only where it is false. That spares most tests; see `reach.py`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from attrs import fields, frozen

from ruledeck.mutation.reach import COMPARISONS, Compares, Gives, Need, Runs
from ruledeck.source import Span
from ruledeck.syntax import nodes

Kind = Literal["number", "truth", "comparison", "part", "line"]

_OTHER_COMPARISON = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "=="}
_COMMENT = re.compile("#.*")
_WORDING = ("announce",)  # procedures that only tell players something


@frozen
class Mutant:
    """`span` is what changes, and `text` takes its place. `shown` is the part to point at.

    `within` has the nodes around it, innermost first, and last its declaration. `column`
    is that of a number in a card table.
    """

    kind: Kind
    span: Span
    text: str
    shown: Span
    need: Need
    within: tuple[Span, ...]
    column: str | None = None

    @property
    def change(self) -> str:
        return "dropped" if self.kind in ("part", "line") else f"changed to `{self.text}`"

    @property
    def edit(self) -> Edit:
        span = self.span
        return Edit(span.source.name, _start(span), _end(span), self.text)


@frozen
class Edit:
    """A mutant as plain data, for a worker."""

    file: str
    start: int
    end: int
    text: str

    def applied(self, texts: dict[str, str]) -> dict[str, str]:
        old = texts[self.file]
        return texts | {self.file: old[: self.start] + self.text + old[self.end :]}


def mutants_of(declaration: nodes.Declaration) -> Iterator[Mutant]:
    """A group's members are not included."""
    return _under(declaration, ())


def _under(node: nodes.Node, above: tuple[nodes.Node, ...]) -> Iterator[Mutant]:
    if _is_wording(node):
        return
    path = (node, *above)
    yield from _Site(path).mutants()
    for child in _children(node):
        yield from _under(child, path)


def _children(node: nodes.Node) -> Iterator[nodes.Node]:
    if isinstance(node, nodes.Option):  # its other values are not the rule in force
        yield node.values[0]
        return
    for field in fields(type(node)):
        if field.name not in ("members", "visibility") or isinstance(node, nodes.Enum):
            yield from _nodes_in(getattr(node, field.name))


def _nodes_in(value: object) -> Iterator[nodes.Node]:
    if isinstance(value, nodes.Node):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from _nodes_in(item)


def _is_wording(node: nodes.Node) -> bool:
    """Whether it only words or guards the game, so that no test could be expected to notice."""
    match node:
        case nodes.String() | nodes.Say() | nodes.Assert():
            return True
        case nodes.Do(value=nodes.Call(name=name)):
            return name.text in _WORDING
        case nodes.If():
            return all(map(_is_wording, node.then + node.otherwise))
        case nodes.For():
            return all(map(_is_wording, node.body))
    return False


class _Site:
    """One node, and the changes that can be made to it and not to a node within it."""

    def __init__(self, path: tuple[nodes.Node, ...]) -> None:
        self._node = path[0]
        self._parent = path[1] if len(path) > 1 else None
        self._is_die = any(_is_roll_of(above, self._node) for above in path)
        self._within = tuple(node.span for node in path)

    def mutants(self) -> Iterator[Mutant]:
        match node := self._node:
            case nodes.Constant():
                yield from self._constant(node)
            case nodes.Binary() if node.operator in COMPARISONS:
                yield self._comparison(node)
            case nodes.Binary(operator="and" | "or" | "+" | "-"):
                yield from self._operands(node)
            case nodes.Require() | nodes.Restrict():
                condition = node.condition.span
                yield self._mutant("line", condition, "true", Gives(condition, False), node.span)
            case nodes.Waive():
                yield self._waiver(node)
            case nodes.Hook(word="modify", body=[nodes.Return(value=value)]) if value:
                yield self._mutant("line", value.span, "it", Runs(value.span), node.span)
            case _ if _is_droppable(node):
                yield self._statement(node)
        yield from self._condition()

    def _mutant(
        self, kind: Kind, span: Span, text: str, need: Need, shown: Span | None = None
    ) -> Mutant:
        return Mutant(kind, span, text, shown or span, need, self._within)

    def _constant(self, node: nodes.Constant) -> Iterator[Mutant]:
        value, parent = node.value, self._parent
        if isinstance(value, bool):
            if not isinstance(parent, nodes.Assign):  # dropping that line comes to the same
                yield self._mutant("truth", node.span, str(not value).lower(), Runs(node.span))
        elif value is not None:
            step = 1
            need: Need = Runs(node.span)
            if isinstance(parent, nodes.Binary) and parent.right is node:
                # `x < 4` would be the same mutant as `x <= 3`.
                step = -1 if parent.operator in ("<", ">=") else 1
                if parent.operator in COMPARISONS:
                    old = parent.operator
                    need = Compares(parent.left.span, node.span, old, old, step)
            text = str(value + step) if isinstance(value, int) else str(float(value + step))
            yield self._mutant("number", node.span, text, need)
            if self._is_die and value > 1:
                yield self._mutant("number", node.span, str(value - 1), need)

    def _comparison(self, node: nodes.Binary) -> Mutant:
        new = _OTHER_COMPARISON[node.operator]
        need = Compares(node.left.span, node.right.span, node.operator, new, 0)
        return self._mutant("comparison", _operator_span(node), new, need)

    def _operands(self, node: nodes.Binary) -> Iterator[Mutant]:
        source, operator = node.span.source, _operator_span(node)
        matters_if = node.operator != "and"
        right = source.span(_start(operator), _end(node.span))
        yield self._mutant("part", right, "", Gives(node.right.span, matters_if))
        is_chain = isinstance(node.left, nodes.Binary) and node.left.operator == node.operator
        if node.operator != "-" and not is_chain:
            left = source.span(_start(node.span), _end(operator))
            yield self._mutant("part", left, "", Gives(node.left.span, matters_if))

    def _waiver(self, node: nodes.Waive) -> Mutant:
        if node.condition:
            condition = node.condition.span
            return self._mutant("line", condition, "false", Gives(condition, True), node.span)
        end = node.span.source.span(_end(node.span), _end(node.span))
        return self._mutant("line", end, " if false", Runs(node.span), node.span)

    def _statement(self, node: nodes.Node) -> Mutant:
        """A `nothing` would end an action's opening lines, so it stands only in an empty block."""
        assert self._parent
        blocks = (getattr(self._parent, field.name) for field in fields(type(self._parent)))
        is_alone = any(block == (node,) for block in blocks)
        watched = node.value if isinstance(node, nodes.Return) and node.value else node
        return self._mutant("line", node.span, "nothing" if is_alone else "", Runs(watched.span))

    def _condition(self) -> Iterator[Mutant]:
        """Makes a guard always hold. The parts of an `and` are dropped one by one instead."""
        match node := self._node:
            case (
                nodes.If() | nodes.For() | nodes.IfClause() | nodes.Parameter() | nodes.Hook()
                | nodes.Waive() | nodes.WithGroup() | nodes.Conditional()
            ) if condition := node.condition:  # fmt: skip
                if not (isinstance(condition, nodes.Binary) and condition.operator == "and"):
                    yield self._mutant(
                        "truth", condition.span, "true", Gives(condition.span, False)
                    )


def _is_roll_of(node: nodes.Node, sides: nodes.Node) -> bool:
    if not (isinstance(node, nodes.Call) and node.name.text == "roll"):
        return False
    return any(argument.value is sides for argument in node.arguments)


def _is_droppable(node: nodes.Node) -> bool:
    """A block is dropped a line at a time, and a `let` is needed by the lines after it."""
    match node:
        case nodes.Word():
            return node.word != "nothing"
        case nodes.Return():
            return node.span.text.startswith("return")
    return isinstance(
        node,
        nodes.Assign | nodes.Do | nodes.End | nodes.Finish | nodes.Move | nodes.Command
        | nodes.Sight | nodes.Cost,
    )  # fmt: skip


def _operator_span(node: nodes.Binary) -> Span:
    source, start = node.span.source, _end(node.left.span)
    between = source.text[start : _start(node.right.span)]
    start += _COMMENT.sub(lambda found: " " * len(found[0]), between).index(node.operator)
    return source.span(start, start + len(node.operator))


def _start(span: Span) -> int:
    return span.source.offset(span.line, span.column)


def _end(span: Span) -> int:
    return span.source.offset(span.end_line, span.end_column)
