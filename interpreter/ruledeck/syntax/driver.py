"""Runs the LALR tables, building each node as its rule is recognised.

The stack is a linked list whose entries never change, so any moment of a parse can be returned to
for free: to read a keyword as a name, to ask what could have come next, or to go on after an error.
"""

from __future__ import annotations

import functools
from typing import cast

from ruledeck import limits
from ruledeck.source import Diagnostic, Mistake, Source
from ruledeck.source.readonly import readonly
from ruledeck.syntax import lalr
from ruledeck.syntax.builders import Builder, builder


@readonly
class Stack:
    """The top entry of the parse stack."""

    state: int
    below: Stack
    value: object = None
    start: int = 0  # offsets of the text that `value` was read from
    end: int = 0
    depth: int = 0  # of the tree in `value`
    has_error: bool = False  # no node is built over an entry that has one

    def with_error(self) -> Stack:
        return Stack(self.state, self.below, None, self.start, self.end, self.depth, True)


_NOTHING_BELOW = cast(Stack, None)  # no rule pops a start state, so this is never read


@readonly
class _Reduction:
    symbol: str
    size: int
    children: list[int | None]
    result: lalr.Result
    build: Builder | None
    is_unit: bool  # it passes on its only child, so it changes nothing but the state


@readonly
class _Repetition:
    """The items of a `*` or `+` so far. It is a linked list, since the parser may backtrack."""

    earlier: _Repetition | None
    item: object

    def items(self) -> list[object]:
        found = []
        link: _Repetition | None = self
        while link is not None:
            found.append(link.item)
            link = link.earlier
        return found[::-1]


@functools.cache
def _reductions() -> list[_Reduction]:
    reductions = []
    for rule in lalr.load()["productions"]:
        result, size, children = rule["result"], rule["size"], rule["children"]
        build = builder(rule["name"]) if result == "node" else None
        is_unit = result == "child" and size == 1 and children == [0]
        reductions.append(_Reduction(rule["symbol"], size, children, result, build, is_unit))
    return reductions


@functools.cache
def _awaits_block(state: int) -> bool:
    return all(kind == "_INDENT" or lalr.is_rule(kind) for kind in lalr.load()["actions"][state])


@functools.cache
def _after_unit_rules(below: int, state: int, kind: str) -> int:
    """The state after a run of unit rules. Every operand passes one for each precedence level."""
    actions, reductions = lalr.load()["actions"], _reductions()
    while (action := actions[state].get(kind, 0)) < 0 and reductions[~action].is_unit:
        state = actions[below][reductions[~action].symbol]
    return state


class Driver:
    def __init__(self, source: Source) -> None:
        self.mistakes: list[Diagnostic] = []
        self._span = source.span
        self._tables = lalr.load()
        self._actions = self._tables["actions"]
        self._reductions = _reductions()

    def begin(self, start: lalr.Start) -> Stack:
        return Stack(self._tables["starts"][start], _NOTHING_BELOW)

    def feed(
        self,
        stack: Stack,
        kind: str,
        value: object,
        start: int,
        end: int,
        depth: int = 0,
        has_error: bool = False,
    ) -> Stack | None:
        """The stack after one more token, or None if that token cannot come next."""
        actions, reductions = self._actions, self._reductions
        state = stack.state
        while (action := actions[state].get(kind)) is not None:
            if action >= 0:
                if state != stack.state:
                    stack = _in_state(stack, state)
                return Stack(action, stack, value, start, end, depth, has_error)
            reduction = reductions[~action]
            if reduction.is_unit:
                state = _after_unit_rules(stack.below.state, state, kind)
                continue
            if reduction.size == 0:  # any other reduction pops the top, whatever its state
                stack = _in_state(stack, state)
            stack = self._reduce(stack, reduction)
            state = stack.state
        return None

    def finish(self, stack: Stack, start: lalr.Start) -> Stack | None:
        """The entry of the whole `start` rule, or None if it is incomplete."""
        while stack.state != self._tables["ends"][start]:
            action = self._actions[stack.state].get("$END")
            if action is None:
                return None
            stack = self._reduce(stack, self._reductions[~action])
        return stack

    def accepts(self, stack: Stack, *kinds: str) -> bool:
        """Whether these tokens can come next. Nothing is built."""
        for kind in kinds:
            while (action := self._actions[stack.state].get(kind)) is not None and action < 0:
                reduction = self._reductions[~action]
                for _ in range(reduction.size):
                    stack = stack.below
                stack = Stack(self._actions[stack.state][reduction.symbol], stack)
            if action is None:
                return False
            stack = Stack(action, stack)
        return True

    def may_accept(self, stack: Stack, kind: str) -> bool:
        """A quick `accepts`. It may wrongly say yes, since LALR states share their lookaheads."""
        return kind in self._actions[stack.state]

    def expected(self, stack: Stack) -> frozenset[str]:
        tokens = (kind for kind in self._actions[stack.state] if not lalr.is_rule(kind))
        return frozenset(kind for kind in tokens if self.accepts(stack, kind))

    def awaits_block(self, stack: Stack) -> bool:
        """Whether only an indented block can come next."""
        return _awaits_block(stack.state)

    def _reduce(self, stack: Stack, reduction: _Reduction) -> Stack:
        start = end = stack.end
        depth = 0
        has_error = False
        values: list[object] = []
        for _ in range(reduction.size):
            values.append(stack.value)
            start = stack.start
            if stack.depth > depth:
                depth = stack.depth
            if stack.has_error:
                has_error = True
            stack = stack.below
        values.reverse()
        state = self._actions[stack.state][reduction.symbol]
        if has_error:
            return Stack(state, stack, None, start, end, depth, has_error)
        if reduction.build is None:
            return Stack(state, stack, _plain_value(reduction, values), start, end, depth)
        try:
            value = reduction.build(self._span(start, end), *_arguments(reduction, values))
            if type(value) is not tuple:  # a list of nodes is no level of the tree
                depth += 1
            if depth > limits.TREE_DEPTH:
                raise self._too_deep(start, end)
        except Mistake as mistake:
            self.mistakes.append(mistake.diagnostic)
            return Stack(state, stack, None, start, end, has_error=True)
        return Stack(state, stack, value, start, end, depth)

    def _too_deep(self, start: int, end: int) -> Mistake:
        return Mistake(
            "too-deep",
            f"this is too deep: it has over {limits.TREE_DEPTH} levels of parts within parts",
            self._span(start, end),
            "name a part with `let` or `def`",
        )


def _in_state(top: Stack, state: int) -> Stack:
    return Stack(state, top.below, top.value, top.start, top.end, top.depth, top.has_error)


def _arguments(reduction: _Reduction, values: list[object]) -> list[object]:
    arguments: list[object] = []
    for child in reduction.children:
        argument = None if child is None else values[child]
        if type(argument) is _Repetition:
            arguments += argument.items()
        else:
            arguments.append(argument)
    return arguments


def _plain_value(reduction: _Reduction, values: list[object]) -> object:
    """The value of a rule that builds no node."""
    result = reduction.result
    if result == "items":
        return tuple(_arguments(reduction, values))
    if result == "words":
        return values[0] if len(values) == 1 else " ".join(map(str, values))
    if result == "repetition":
        earlier = values[0] if type(values[0]) is _Repetition else None
        return _Repetition(earlier, values[-1])
    child = reduction.children[0]
    return None if child is None else values[child]
