"""Assembles one Python function from `ast` nodes.

Templates are fixed strings in this package. Whatever comes from a rules file reaches the function
as a value among its globals, or as a whole number, and never as source text.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import CodeType, FunctionType
from typing import Any

Block = list[ast.stmt]
UNSET = object()  # in a variable whose value has yet to be worked out
_AT: dict[str, Any] = {"lineno": 1, "col_offset": 0}
_Fill = Callable[[dict[str, Any]], Any]


def _filler(node: Any) -> _Fill:
    """Gives a copy of the template's tree, with the given names replaced."""
    if isinstance(node, ast.Name):
        if isinstance(node.ctx, ast.Store):
            return lambda given: ast.Name(given[node.id].id, ast.Store(), **_AT)
        return lambda given: given.get(node.id, node)
    if isinstance(node, list):
        items = [_filler(item) for item in node]
        return lambda given: [item(given) for item in items]
    if isinstance(node, ast.AST) and node._fields and not isinstance(node, ast.Constant):
        sort, parts = type(node), [_filler(getattr(node, name)) for name in node._fields]
        place = _AT if node._attributes else {}
        return lambda given: sort(*[part(given) for part in parts], **place)
    return lambda _: node


@cache
def _template(text: str) -> _Fill:
    return _filler(ast.parse(text).body[0])


def py(template: str, **given: ast.expr) -> ast.expr:
    return _template(template)(given).value  # type: ignore[no-any-return]


def name(identifier: str) -> ast.expr:
    return ast.Name(identifier, ast.Load(), **_AT)


def tuple_of(items: list[ast.expr]) -> ast.expr:
    return ast.Tuple(items, ast.Load(), **_AT)


def list_of(items: list[ast.expr]) -> ast.expr:
    return ast.List(items, ast.Load(), **_AT)


def joined(texts: list[ast.expr]) -> ast.expr:
    return ast.JoinedStr([ast.FormattedValue(text, -1, None, **_AT) for text in texts], **_AT)


def _as_target(pattern: Any) -> ast.expr:
    if isinstance(pattern, ast.Tuple):
        return ast.Tuple([*map(_as_target, pattern.elts)], ast.Store(), **_AT)
    return ast.Name(pattern.id, ast.Store(), **_AT)


def call(function: ast.expr, arguments: list[ast.expr]) -> ast.expr:
    return ast.Call(function, arguments, [], **_AT)


class Builder:
    """`block` is where statements are being added. The heap is always called `h`."""

    def __init__(self) -> None:
        self.namespace: dict[str, Any] = {}
        self.block: Block = []
        self._entry: Block = []
        self._last_test: tuple[ast.expr, ast.stmt] | None = None
        self._constants: dict[int, str] = {}
        self._known: set[str] = set()
        self._spent: set[ast.expr] = set()
        self._count = 0
        self._lasting = 0

    def fresh(self) -> ast.expr:
        self._count += 1
        return name(f"t{self._count}")

    def lasting(self) -> ast.expr:
        """A variable that `scratch` does not take back."""
        self._lasting += 1
        return name(f"v{self._lasting}")

    def unset_on_entry(self) -> ast.expr:
        """The same, holding None as the function begins."""
        variable = self.lasting()
        with self.inside(self._entry):
            self.do("t = None", t=variable)
        return variable

    @contextmanager
    def scratch(self) -> Iterator[None]:
        """The variables made inside are used again afterwards, since Python pays for each."""
        count = self._count
        yield
        self._count = count

    def constant(self, value: Any) -> ast.expr:
        if value is None or type(value) in (int, bool):
            return ast.Constant(value, **_AT)
        if id(value) not in self._constants:
            identifier = self._constants[id(value)] = f"k{len(self.namespace)}"
            self.namespace[identifier] = value
            self._known.add(identifier)
        return name(self._constants[id(value)])

    def counter(self) -> ast.Constant:
        """The number 1, which the caller may raise until the function is finished."""
        return ast.Constant(1, **_AT)

    def known(self, value: ast.expr) -> tuple[Any] | None:
        """The value of a constant, wrapped in a tuple."""
        if isinstance(value, ast.Constant):
            return (value.value,)
        if isinstance(value, ast.Name) and value.id in self._known:
            return (self.namespace[value.id],)
        return None

    def later(self, get: Callable[[], Callable[..., Any]]) -> ast.expr:
        """A function that is looked up, and so compiled, when it is first called."""
        namespace, identifier = self.namespace, f"k{len(self.namespace)}"

        def first_call(*arguments: Any) -> Any:
            function = namespace[identifier] = get()
            return function(*arguments)

        namespace[identifier] = first_call
        return name(identifier)

    def do(self, template: str, **given: ast.expr) -> Any:
        statement = _template(template)(given)
        self.block.append(statement)
        return statement

    def do_all(self, template: str, **given: ast.expr) -> None:
        """For a template of several statements, a line each."""
        for line in template.strip().splitlines():
            self.do(line, **given)

    def fail_if_none(self, variable: ast.expr) -> None:
        self._last_test = variable, self.do("if x is None: raise ValueError", x=variable)

    def take_test_for_none(self, variables: list[ast.expr]) -> Block:
        """Removes the last statement if it is `fail_if_none` of one of these, and gives it."""
        if not (self._last_test and self.block):
            return []
        variable, test = self._last_test
        return [self.block.pop()] if self.block[-1] is test and variable in variables else []

    def unpack(self, pattern: ast.expr, value: ast.expr) -> None:
        """`pattern` is a variable, or a tuple of patterns."""
        self.block.append(ast.Assign([_as_target(pattern)], value, **_AT))

    def loop_over(self, pattern: ast.expr, rows: ast.expr) -> ast.For:
        loop: ast.For = self.do("for t in x: pass", t=name("_"), x=rows)
        loop.target = _as_target(pattern)
        return loop

    def result(self, variable: ast.expr) -> ast.expr:
        """Notes a variable that is to be read just once, so that `store` need not copy it."""
        self._spent.add(variable)
        return variable

    def store(self, value: ast.expr) -> ast.expr:
        """A variable of the caller's own, with this value."""
        if value in self._spent:
            self._spent.remove(value)
            return value
        target = self.fresh()
        self.do("t = x", t=target, x=value)
        return target

    def store_lasting(self, value: ast.expr) -> ast.expr:
        target = self.lasting()
        self.do("t = x", t=target, x=value)
        return target

    def atom(self, value: ast.expr) -> ast.expr:
        """The value, worked out now and safe to mention twice."""
        self._spent.discard(value)
        return value if isinstance(value, ast.Name | ast.Constant) else self.store(value)

    @contextmanager
    def inside(self, block: Block) -> Iterator[Block]:
        outer, self.block = self.block, block
        try:
            yield block
        finally:
            self.block = outer

    def function(self, parameters: list[str]) -> FunctionType:
        definition = _template("def optimized(): pass")({})
        definition.args.args = [ast.arg(parameter, **_AT) for parameter in parameters]
        definition.body = [*self._entry, *self.block]
        module = compile(ast.Module([definition], []), "<optimized rules>", "exec")
        code = next(constant for constant in module.co_consts if isinstance(constant, CodeType))
        return FunctionType(code, self.namespace)
