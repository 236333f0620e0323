"""The checked tree: expressions and statements with names resolved and locals given slots.

It is smaller than the syntax tree. Operators and built-in functions are all `Primitive`s, implicit
conversions are spelt out, and whatever can pause or change the game is a statement.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import evolve, fields, frozen

from ruledeck.ir.types import Kind, RecordType, Type
from ruledeck.source import Span

if TYPE_CHECKING:
    from ruledeck.ir.model import Card, Def, Field, Hook, Option, Routine, Var, Zone


@frozen(eq=False, repr=False)
class Node:
    span: Span


NodeT = TypeVar("NodeT", bound=Node)


@frozen(eq=False, repr=False)
class Expr(Node):
    type: Type


@frozen(eq=False, repr=False)
class Const(Expr):
    value: Any


@frozen(eq=False, repr=False)
class Local(Expr):
    slot: int


@frozen(eq=False, repr=False)
class Closed(Expr):
    """An expression with a frame of its own, such as a default. Arguments fill its first slots."""

    body: Expr
    size: int
    arguments: tuple[Expr, ...] = ()


@frozen(eq=False, repr=False)
class Setting(Expr):
    option: Option


@frozen(eq=False, repr=False)
class Players(Expr):
    pass


@frozen(eq=False, repr=False)
class CardDesign(Expr):
    card: Card


@frozen(eq=False, repr=False)
class CardsOf(Expr):
    kind: Kind


@frozen(eq=False, repr=False)
class Every(Expr):
    kind: Kind


@frozen(eq=False, repr=False)
class Bearers(Expr):
    """The pieces that carry a card's action at present."""

    hook: Hook


@frozen(eq=False, repr=False)
class Read(Expr):
    holder: Expr | None
    var: Var


@frozen(eq=False, repr=False)
class ZoneOf(Expr):
    holder: Expr | None
    zone: Zone


@frozen(eq=False, repr=False)
class FieldOf(Expr):
    """A record's field, or a printed field of a piece or design."""

    target: Expr
    field: Field


@frozen(eq=False, repr=False)
class Primitive(Expr):
    name: str
    arguments: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class Logic(Expr):
    operator: Literal["and", "or", "otherwise"]
    left: Expr
    right: Expr


@frozen(eq=False, repr=False)
class Conditional(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@frozen(eq=False, repr=False)
class LetIn(Expr):
    slot: int
    value: Expr
    body: Expr


@frozen(eq=False, repr=False)
class CallDef(Expr):
    definition: Def
    arguments: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class Clause(Node):
    word: Literal["for", "if", "let"]
    value: Expr
    slot: int = -1
    name: str = ""


Collector = Literal["list", "any", "all", "find"]


@frozen(eq=False, repr=False)
class Loop(Expr):
    """A comprehension. All collectors but `list` stop at the item that settles the answer."""

    collector: Collector
    clauses: tuple[Clause, ...]
    item: Expr


@frozen(eq=False, repr=False)
class MakeList(Expr):
    items: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class MakeRecord(Expr):
    record: RecordType
    values: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class MakeDesign(Expr):
    kind: Kind
    name: Expr
    text: Expr
    values: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class Selector(Node):
    """One action of an offer, with the arguments that the offer fills in."""

    action: Routine
    given: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class MovesOf(Expr):
    player: Expr
    selectors: tuple[Selector, ...]
    only_any: bool


@frozen(eq=False, repr=False)
class Legal(Expr):
    move: Expr


@frozen(eq=False, repr=False)
class Allowed(Expr):
    routine: Routine
    arguments: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class AnyHook(Expr):
    """Whether its test holds for some hook that is in force on the routine.

    The engine builds these from `restrict` and `waive`. Each test has a frame of its own, which
    holds the arguments and then the piece that bears the hook.
    """

    routine: Routine
    word: Literal["restrict", "waive"]
    arguments: tuple[Expr, ...]
    tests: dict[Hook, Expr]


@frozen(eq=False, repr=False)
class HookPart(Expr):
    """A hook's guard or value. The arguments are its target's, then `this` and `it`."""

    hook: Hook
    part: Literal["guard", "value"]
    arguments: tuple[Expr, ...]


# Statements. `into` is the slot that takes an effect's value.


@frozen(eq=False, repr=False)
class Statement(Node):
    pass


Block = tuple[Statement, ...]
FOR_SLOTS = 3  # the item, its position and the list


@frozen(eq=False, repr=False)
class SetLocal(Statement):
    slot: int
    value: Expr


@frozen(eq=False, repr=False)
class SetVar(Statement):
    holder: Expr | None
    var: Var
    value: Expr


@frozen(eq=False, repr=False)
class Require(Statement):
    label: str | None
    reason: Expr
    condition: Expr


@frozen(eq=False, repr=False)
class Call(Statement):
    routine: Routine
    arguments: tuple[Expr, ...]
    into: int | None


@frozen(eq=False, repr=False)
class Cost(Statement):
    label: str
    routine: Routine
    arguments: tuple[Expr, ...]


@frozen(eq=False, repr=False)
class Proceed(Statement):
    arguments: tuple[Expr, ...] | None
    into: int


@frozen(eq=False, repr=False)
class If(Statement):
    condition: Expr
    then: Block
    otherwise: Block


@frozen(eq=False, repr=False)
class For(Statement):
    slot: int
    source: Expr
    condition: Expr | None
    body: Block
    cursor: int  # this slot holds the position, and the next one the list


@frozen(eq=False, repr=False)
class While(Statement):
    condition: Expr | None
    body: Block


@frozen(eq=False, repr=False)
class Word(Statement):
    word: Literal["break", "continue", "settle", "nothing"]


@frozen(eq=False, repr=False)
class Return(Statement):
    value: Expr | None


@frozen(eq=False, repr=False)
class End(Statement):
    routine: Routine


@frozen(eq=False, repr=False)
class Finish(Statement):
    ending: Expr
    scores: Expr | None
    winners: Expr | None


@frozen(eq=False, repr=False)
class Move(Statement):
    what: Expr  # a piece or a list of them
    zone: Expr
    to_bottom: bool
    cursor: int  # holds its progress while hooks run


@frozen(eq=False, repr=False)
class MoveTogether(Statement):
    moves: Expr  # a list of triples: pieces, their destination, and whether they go to its bottom
    cursor: int  # this slot holds its progress, and the next one the moves that replacements leave


@frozen(eq=False, repr=False)
class Effect(Statement):
    """A change that never pauses, such as `shuffle`, `reveal` or `roll`."""

    name: str
    arguments: tuple[Expr, ...]
    into: int | None = None


@frozen(eq=False, repr=False)
class Assert(Statement):
    message: Expr | None
    condition: Expr


@frozen(eq=False, repr=False)
class Choose(Statement):
    player: Expr
    prompt: Expr
    options: Expr
    skip: Expr | None
    secret: Expr
    into: int


@frozen(eq=False, repr=False)
class Offer(Statement):
    player: Expr
    prompt: Expr | None
    selectors: tuple[Selector, ...]
    only_pick: bool
    secret: bool
    into: int


@frozen(eq=False, repr=False)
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


_CHILD_FIELDS: dict[type, tuple[str, ...]] = {}


def children(node: Node) -> Iterator[Node]:
    names = _CHILD_FIELDS.get(type(node))
    if names is None:
        names = _CHILD_FIELDS[type(node)] = tuple(
            field.name for field in fields(type(node)) if field.name not in ("span", "type")
        )
    if isinstance(node, Const):
        return
    for name in names:
        value = getattr(node, name)
        if isinstance(value, Node):
            yield value
        elif isinstance(value, tuple):
            yield from value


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
        pending += reversed(list(children(node)))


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
