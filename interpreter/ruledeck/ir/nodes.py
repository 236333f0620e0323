"""The checked tree: expressions and statements with names resolved and locals given slots.

It is smaller than the syntax tree. Operators and built-in functions are all `Primitive`s, implicit
conversions are spelt out, and whatever can pause or change the game is a statement.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import evolve, fields

from ruledeck.ir.types import Kind, RecordType, Type
from ruledeck.source import Span
from ruledeck.source.readonly import readonly

if TYPE_CHECKING:
    from ruledeck.ir.model import Card, Def, Field, Hook, Option, Routine, Var, Zone


@readonly
class Node:
    span: Span


NodeT = TypeVar("NodeT", bound=Node)


@readonly
class Expr(Node):
    type: Type


@readonly
class Const(Expr):
    value: Any


@readonly
class Local(Expr):
    slot: int


@readonly
class Closed(Expr):
    """An expression with a frame of its own, such as a default. Arguments fill its first slots."""

    body: Expr
    size: int
    arguments: tuple[Expr, ...] = ()


@readonly
class Setting(Expr):
    option: Option


@readonly
class Players(Expr):
    pass


@readonly
class CardDesign(Expr):
    card: Card


@readonly
class CardsOf(Expr):
    kind: Kind


@readonly
class Every(Expr):
    kind: Kind


@readonly
class Bearers(Expr):
    """The pieces that carry a card's action at present."""

    hook: Hook


@readonly
class Read(Expr):
    holder: Expr | None
    var: Var


@readonly
class ZoneOf(Expr):
    holder: Expr | None
    zone: Zone


@readonly
class FieldOf(Expr):
    """A record's field, or a printed field of a piece or design."""

    target: Expr
    field: Field


@readonly
class Primitive(Expr):
    name: str
    arguments: tuple[Expr, ...]


@readonly
class Logic(Expr):
    operator: Literal["and", "or", "otherwise"]
    left: Expr
    right: Expr


@readonly
class Conditional(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@readonly
class LetIn(Expr):
    slot: int
    value: Expr
    body: Expr


@readonly
class CallDef(Expr):
    definition: Def
    arguments: tuple[Expr, ...]


@readonly
class Clause(Node):
    word: Literal["for", "if", "let"]
    value: Expr
    slot: int = -1
    name: str = ""


Collector = Literal["list", "any", "all", "find"]


@readonly
class Loop(Expr):
    """A comprehension. All collectors but `list` stop at the item that settles the answer."""

    collector: Collector
    clauses: tuple[Clause, ...]
    item: Expr


@readonly
class MakeList(Expr):
    items: tuple[Expr, ...]


@readonly
class MakeRecord(Expr):
    record: RecordType
    values: tuple[Expr, ...]


@readonly
class MakeDesign(Expr):
    kind: Kind
    name: Expr
    text: Expr
    values: tuple[Expr, ...]


@readonly
class Selector(Node):
    """One action of an offer, with the arguments that the offer fills in."""

    action: Routine
    given: tuple[Expr, ...]


@readonly
class MovesOf(Expr):
    player: Expr
    selectors: tuple[Selector, ...]
    only_any: bool


@readonly
class Legal(Expr):
    move: Expr


@readonly
class Allowed(Expr):
    routine: Routine
    arguments: tuple[Expr, ...]


@readonly
class AnyHook(Expr):
    """Whether its test holds for some hook that is in force on the routine.

    The engine builds these from `restrict` and `waive`. Each test has a frame of its own, which
    holds the arguments and then the piece that bears the hook.
    """

    routine: Routine
    word: Literal["restrict", "waive"]
    arguments: tuple[Expr, ...]
    tests: dict[Hook, Expr]


@readonly
class HookPart(Expr):
    """A hook's guard or value. The arguments are its target's, then `this` and `it`."""

    hook: Hook
    part: Literal["guard", "value"]
    arguments: tuple[Expr, ...]


# Statements. `into` is the slot that takes an effect's value.


@readonly
class Statement(Node):
    pass


Block = tuple[Statement, ...]
FOR_SLOTS = 3  # the item, its position and the list


@readonly
class SetLocal(Statement):
    slot: int
    value: Expr


@readonly
class SetVar(Statement):
    holder: Expr | None
    var: Var
    value: Expr


@readonly
class Require(Statement):
    label: str | None
    reason: Expr
    condition: Expr


@readonly
class Call(Statement):
    routine: Routine
    arguments: tuple[Expr, ...]
    into: int | None


@readonly
class Cost(Statement):
    label: str
    routine: Routine
    arguments: tuple[Expr, ...]


@readonly
class Proceed(Statement):
    arguments: tuple[Expr, ...] | None
    into: int


@readonly
class If(Statement):
    condition: Expr
    then: Block
    otherwise: Block


@readonly
class For(Statement):
    slot: int
    source: Expr
    condition: Expr | None
    body: Block
    cursor: int  # this slot holds the position, and the next one the list


@readonly
class While(Statement):
    condition: Expr | None
    body: Block


@readonly
class Word(Statement):
    word: Literal["break", "continue", "settle", "nothing"]


@readonly
class Return(Statement):
    value: Expr | None


@readonly
class End(Statement):
    routine: Routine


@readonly
class Finish(Statement):
    ending: Expr
    scores: Expr | None
    winners: Expr | None


@readonly
class Move(Statement):
    what: Expr  # a piece or a list of them
    zone: Expr
    to_bottom: bool
    cursor: int  # holds its progress while hooks run


@readonly
class MoveTogether(Statement):
    moves: Expr  # a list of triples: pieces, their destination, and whether they go to its bottom
    cursor: int  # this slot holds its progress, and the next one the moves that replacements leave


@readonly
class Effect(Statement):
    """A change that never pauses, such as `shuffle`, `reveal` or `roll`."""

    name: str
    arguments: tuple[Expr, ...]
    into: int | None = None


@readonly
class Assert(Statement):
    message: Expr | None
    condition: Expr


@readonly
class Choose(Statement):
    player: Expr
    prompt: Expr
    options: Expr
    skip: Expr | None
    secret: Expr
    into: int


@readonly
class Offer(Statement):
    player: Expr
    prompt: Expr | None
    selectors: tuple[Selector, ...]
    only_pick: bool
    secret: bool
    into: int


@readonly
class UseMove(Statement):
    verb: Literal["pay", "perform"]
    move: Expr


# Every kind of node. Code that must handle them all matches on `exact_expr` or `exact_statement`
# and ends with `assert_never`, so that mypy names each place to change when a kind is added.
FixedExpr = Const | Setting | Players | CardDesign | CardsOf
CallExpr = Primitive | MakeDesign | Every | Bearers | MovesOf | Legal | Allowed | AnyHook | HookPart
AnyExpr = (
    FixedExpr | CallExpr | Local | Closed | Read | ZoneOf | FieldOf | Logic | Conditional | LetIn
    | CallDef | Loop | MakeList | MakeRecord
)  # fmt: skip
AnyStatement = (
    SetLocal | SetVar | Require | Call | Cost | Proceed | If | For | While | Word | Return | End
    | Finish | Move | MoveTogether | Effect | Assert | Choose | Offer | UseMove
)  # fmt: skip


def exact_expr(node: Expr) -> AnyExpr:
    return cast(AnyExpr, node)


def exact_statement(node: Statement) -> AnyStatement:
    return cast(AnyStatement, node)


@cache
def _child_fields(node_class: type) -> tuple[str, ...]:
    names = (field.name for field in fields(node_class) if field.name not in ("span", "type"))
    return () if node_class is Const else tuple(names)


def children(node: Node) -> list[Node]:
    found: list[Node] = []
    node_class: type = type(node)
    for name in _child_fields(node_class):
        value = getattr(node, name)
        if isinstance(value, Node):
            found.append(value)
        elif isinstance(value, tuple):
            found += value
    return found


def operands(node: Node) -> Iterator[Expr]:
    """The expressions directly in a statement or expression, an offer's arguments included."""
    for child in children(node):
        if isinstance(child, Expr):
            yield child
        elif isinstance(child, Selector):
            yield from child.given


def walk(*roots: Node | None) -> Iterator[Node]:
    """Every node at or under the roots, parents first and in source order."""
    pending = [root for root in reversed(roots) if root is not None]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(children(node))


def rewritten(node: NodeT, rewrite: Callable[[Node], Node]) -> NodeT:
    """The tree with `rewrite` applied to each node of its frame, children first."""

    def part(value: object) -> object:
        if isinstance(value, tuple):
            return tuple(map(part, value))
        return rewritten(value, rewrite) if isinstance(value, Node) else value

    names = ["arguments"] if isinstance(node, Closed) else [f.name for f in fields(type(node))]
    if not isinstance(node, Const):
        parts: dict[str, Any] = {name: part(getattr(node, name)) for name in names}
        node = evolve(node, **parts)
    return cast(NodeT, rewrite(node))
