"""Nodes for expressions and types. Each function is named after its rule in the grammar."""

from __future__ import annotations

from fractions import Fraction
from typing import TypeVar

from attrs import evolve

from ruledeck import limits
from ruledeck.source import Mistake, Span
from ruledeck.syntax import nodes as n

_Item = TypeVar("_Item")


def bracketed(span: Span, children: tuple[_Item, ...] | None) -> tuple[_Item, ...]:
    return children or ()


def number(span: Span, digits: str) -> n.Constant:
    if len(digits.replace(".", "")) > limits.DIGITS:
        raise Mistake(
            "number-too-large", "number too large", span, f"keep to {limits.DIGITS} digits"
        )
    return n.Constant(span, Fraction(digits) if "." in digits else int(digits))


def whole(constant: n.Constant) -> int:
    if not isinstance(constant.value, int):
        raise Mistake(
            "not-whole", "this must be a whole number", constant.span, "drop the decimal part"
        )
    return constant.value


def constant(span: Span, word: str) -> n.Constant:
    return n.Constant(span, {"true": True, "false": False, "none": None}[word])


def conditional(span: Span, then: n.Expr, condition: n.Expr, otherwise: n.Expr) -> n.Expr:
    return n.Conditional(span, condition, then, otherwise)


def binary(span: Span, left: n.Expr, operator: n.BinaryOperator, right: n.Expr) -> n.Expr:
    return n.Binary(span, operator, left, right)


def is_(span: Span, value: n.Expr, negated: str | None, what: n.Name | n.String) -> n.Expr:
    return n.Is(span, value, what, negated is not None)


def list_of(span: Span, values: tuple[n.Expr, ...] | None) -> n.Expr:
    return n.ListOf(span, values or ())


def map_of(span: Span, entries: tuple[tuple[n.Expr, n.Expr], ...] | None) -> n.Expr:
    return n.MapOf(span, entries or ())


def map_comprehension(
    span: Span, entry: tuple[n.Expr, n.Expr], clauses: tuple[n.Clause, ...]
) -> n.Expr:
    return n.MapComprehension(span, *entry, clauses)


def comprehension_argument(
    span: Span, item: n.Expr, clauses: tuple[n.Clause, ...], key: n.Expr | None
) -> n.Argument:
    return n.Argument(span, None, n.Comprehension(span, item, clauses, key))


def keyed_argument(span: Span, binder: n.Expr, condition: n.Expr | None, key: n.Expr) -> n.Argument:
    match binder:
        case n.Binary(operator="in", left=n.Name() as name, right=source):
            clauses: tuple[n.Clause, ...] = (n.ForClause(binder.span, name, source),)
            if condition:
                clauses += (n.IfClause(condition.span, condition),)
            return comprehension_argument(span, name, clauses, key)
    raise Mistake(
        "by-without-name",
        "`by` needs a name for each item",
        binder.span,
        "name the item, as in `highest(c in hand by c.rank)`",
    )


def type_name(span: Span, name: n.Name, *arguments: n.TypeName) -> n.TypeName:
    # A zone or design is never of "a card or none", so there the `?` is about the whole.
    if name.text in ("Design", "Zone") and arguments and arguments[0].optional:
        return n.TypeName(span, name, (evolve(arguments[0], optional=False),), optional=True)
    return n.TypeName(span, name, arguments)


def map_type(span: Span, word: str, key: n.TypeName, value: n.TypeName) -> n.TypeName:
    return n.TypeName(span, n.Name(first_word(span, word), word), (key, value))


def optional_type(span: Span, plain: n.TypeName) -> n.TypeName:
    return evolve(plain, span=span, optional=True)


def first_word(span: Span, word: str) -> Span:
    return evolve(span, end_line=span.line, end_column=span.column + len(word))


unary = n.Unary
as_ = n.As
attribute = n.Attribute
index = n.Index
call = n.Call
argument = n.Argument
list_comprehension = n.Comprehension
for_clause = n.ForClause
if_clause = n.IfClause
let_clause = n.LetClause
deck_file = n.DeckFile
