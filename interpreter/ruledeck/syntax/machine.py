"""Runs the LALR tables, building each node as its rule is recognised.

The stack is a chain of immutable entries, so any moment of a parse can be returned to for free:
to read a keyword as a name, to ask what could have come next, or to carry on after a mistake.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from ruledeck import limits
from ruledeck.source import Diagnostic, Mistake
from ruledeck.syntax import build_declarations, build_expressions, build_statements, lalr
from ruledeck.syntax.scan import Scanner

# State, the entry below, value, start offset, end offset, and the depth of the value's tree.
Stack = tuple[int, Any, Any, int, int, int]

# The depth of anything that holds a mistake. No node is built over it.
SPOILED = 1_000_000


class _Reduction(NamedTuple):
    symbol: str
    size: int
    children: list[int | None]
    style: str
    build: Callable[..., Any] | None


class _Many(NamedTuple):
    """A repetition so far. It is a chain, since going back must not find a list grown."""

    earlier: _Many | None
    item: Any

    def items(self) -> list[Any]:
        found = []
        link: _Many | None = self
        while link is not None:
            found.append(link.item)
            link = link.earlier
        return found[::-1]


@functools.cache
def _reductions() -> list[_Reduction]:
    builders = vars(build_expressions) | vars(build_statements) | vars(build_declarations)
    found = []
    for rule in lalr.load()["productions"]:
        style = rule["builder"]
        if style == "same" and rule["size"] == 1 and rule["children"] == [0]:
            style = "rename"
        build = None if style in ("rename", "same", "many", "words") else builders[style]
        found.append(_Reduction(rule["symbol"], rule["size"], rule["children"], style, build))
    return found


def _is_rule(symbol: str) -> bool:
    return symbol[0] == "<" and symbol[-1] == ">"


class Machine:
    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.grammar = lalr.load()
        self.actions = self.grammar["actions"]
        self.reductions = _reductions()
        self.mistakes: list[Diagnostic] = []

    def begin(self, start: str) -> Stack:
        return (self.grammar["starts"][start], None, None, 0, 0, 0)

    def feed(
        self, stack: Stack, kind: str, value: Any, start: int, end: int, depth: int = 0
    ) -> Stack | None:
        """The stack after one more token, or None if that token cannot come next."""
        actions, reductions = self.actions, self.reductions
        state = stack[0]
        while (action := actions[state].get(kind)) is not None:
            if action >= 0:
                if state != stack[0]:
                    stack = (state, *stack[1:])
                return (action, stack, value, start, end, depth)
            reduction = reductions[~action]
            if reduction.style == "rename":
                state = actions[stack[1][0]][reduction.symbol]
            else:
                if state != stack[0]:
                    stack = (state, *stack[1:])
                stack = self._reduce(stack, reduction)
                state = stack[0]
        return None

    def finish(self, stack: Stack, start: str) -> Stack | None:
        """The entry of the whole `start` rule, or None if it is incomplete."""
        while stack[0] != self.grammar["ends"][start]:
            action = self.actions[stack[0]].get("$END")
            if action is None:
                return None
            stack = self._reduce(stack, self.reductions[~action])
        return stack

    def accepts(self, stack: Stack, *kinds: str) -> bool:
        """Whether these tokens can come next. Nothing is built."""
        top: tuple[Any, ...] = stack
        for kind in kinds:
            while (action := self.actions[top[0]].get(kind)) is not None and action < 0:
                reduction = self.reductions[~action]
                for _ in range(reduction.size):
                    top = top[1]
                top = (self.actions[top[0]][reduction.symbol], top)
            if action is None:
                return False
            top = (action, top)
        return True

    def expected(self, stack: Stack) -> frozenset[str]:
        tokens = (kind for kind in self.actions[stack[0]] if not _is_rule(kind))
        return frozenset(kind for kind in tokens if self.accepts(stack, kind))

    def awaits_block(self, stack: Stack) -> bool:
        """Whether only an indented block can come next."""
        return all(kind == "_INDENT" or _is_rule(kind) for kind in self.actions[stack[0]])

    def _reduce(self, stack: Stack, reduction: _Reduction) -> Stack:
        symbol, size, children, style, build = reduction
        start = end = stack[4]
        depth = 0
        values: list[Any] = [None] * size
        for place in range(size - 1, -1, -1):
            _, stack, values[place], start, _, inner = stack
            if inner > depth:
                depth = inner
        value: Any = None
        if depth >= SPOILED:
            pass
        elif build is not None:
            arguments = []
            for child in children:
                argument = None if child is None else values[child]
                if type(argument) is _Many:
                    arguments += argument.items()
                else:
                    arguments.append(argument)
            try:
                value = build(self.scanner.span(start, end), *arguments)
                depth += type(value) is not tuple
                if depth > limits.TREE_DEPTH:
                    raise self.too_deep(start, end)
            except Mistake as mistake:
                self.mistakes.append(mistake.diagnostic)
                value, depth = None, SPOILED
        elif style == "words":
            value = " ".join(values)
        elif style == "many":
            value = _Many(values[0] if type(values[0]) is _Many else None, values[-1])
        elif children[0] is not None:
            value = values[children[0]]
        return (self.actions[stack[0]][symbol], stack, value, start, end, depth)

    def too_deep(self, start: int, end: int) -> Mistake:
        return Mistake(
            "too-deep",
            f"this is too deep: it has over {limits.TREE_DEPTH} levels of parts within parts",
            self.scanner.span(start, end),
            "name a part with `let` or `def`",
        )
