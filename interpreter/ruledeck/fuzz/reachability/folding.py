"""Constant folding: the value that an expression has in every game of one set-up, if it has one.

It knows the options and the player count, and from `Facts` that a variable nothing sets keeps its
starting value, that a zone nothing fills is empty, and that a card nothing makes is absent.
"""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from attrs import Factory, define

from ruledeck.engine import (
    Game,
    Inspector,
    fold_builtin,
)
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis import purity

UNKNOWN = object()
PLAYERS = "players"  # among the free names, the player count

_STATE = frozenset({-1})  # among the local slots that an expression reads, the game state
_EMPTY = {"list": (), "any": False, "all": True, "find": None}


@define
class Facts:
    """What some game might do. `things` holds cards and kinds of which a piece can exist."""

    rules: set[model.Rule] = Factory(set)
    places: set[model.Place] = Factory(set)
    things: set[model.Card | t.Kind] = Factory(set)

    @property
    def size(self) -> int:
        return len(self.rules) + len(self.places) + len(self.things)


class ConstantFolder:
    """`free` names the options that may have any value."""

    def __init__(self, game: Game, free: Collection[str], facts: Facts) -> None:
        self.game = game
        self.inspector = Inspector.of_setup(game)
        self.free = free
        self.facts = facts
        self._dependencies: dict[ir.Node | model.Def, frozenset[int]] = {}
        self._constants: dict[ir.Expr, object] = {}
        self._values: dict[ir.Expr, object] = {}

    def reconsider(self) -> None:
        """Call it when the facts have grown."""
        self._values.clear()

    def dependencies(self, node: ir.Node) -> frozenset[int]:
        if node not in self._dependencies:
            children = list(ir.children(node))
            found = frozenset[int]().union(*map(self.dependencies, children))
            match node:
                case ir.Local():
                    found = frozenset({node.slot})
                case ir.Loop():
                    found -= {clause.slot for clause in node.clauses if clause.word != "if"}
                case ir.LetIn():
                    found -= {node.slot}
                case ir.ZoneOf():
                    found |= _STATE
            self._dependencies[node] = found | _STATE if self._varies(node) else found
        return self._dependencies[node]

    def _varies(self, node: ir.Node) -> bool:
        if purity.reads_state(node):
            return True
        if isinstance(node, ir.Setting):
            default = node.option.default
            is_derived = default is not None and node.option.name not in self.game.settings
            return node.option.name in self.free or bool(
                is_derived and default and self.dependencies(default)
            )
        if isinstance(node, ir.CardsOf):
            return any(
                self.dependencies(c.values["copies"]) for c in self.game.rules.cards.values()
            )
        if isinstance(node, ir.CallDef):
            if node.definition not in self._dependencies:
                self._dependencies[node.definition] = frozenset()
                if any(map(self._varies, purity.nodes_of(node.definition))):
                    self._dependencies[node.definition] = _STATE
            return bool(self._dependencies[node.definition])
        return isinstance(node, ir.Players) and PLAYERS in self.free

    def constant(self, expr: ir.Expr) -> object:
        """Its value, if that depends on nothing but the set-up."""
        if isinstance(expr, ir.Const):
            return expr.value
        if expr not in self._constants:
            self._constants[expr] = UNKNOWN
            if not self.dependencies(expr):
                size = 1 + max(getattr(node, "slot", 0) for node in ir.walk(expr))
                with suppress(RuleError):
                    closed = ir.Closed(expr.span, expr.type, expr, size)
                    self._constants[expr] = self.inspector.constant(closed)
        return self._constants[expr]

    def is_false(self, expr: ir.Expr | None) -> bool:
        """Whether it is always false, or always an empty list."""
        value = UNKNOWN if expr is None else self.value(expr)
        return value is False or (type(value) is tuple and not value)

    def is_true(self, expr: ir.Expr | None) -> bool:
        return expr is None or self.value(expr) is True

    def can_fire(self, hook: model.Hook) -> bool:
        has_bearer = hook.bearer is None or hook.bearer in self.facts.things
        return has_bearer and not self.is_false(hook.guard) and not self.blocks(hook.clauses)

    def blocks(self, clauses: tuple[ir.Clause, ...]) -> bool:
        return any(clause.word != "let" and self.is_false(clause.value) for clause in clauses)

    def value(self, expr: ir.Expr) -> object:
        if expr not in self._values:
            self._values[expr] = UNKNOWN  # for a def that calls itself
            known = self.constant(expr)
            self._values[expr] = self._fold(expr) if known is UNKNOWN else known
        return self._values[expr]

    def _fold(self, expr: ir.Expr) -> object:
        """Any kind of node that is not listed is safely unknown."""
        value = self.value
        match expr:
            case ir.Logic(operator="and" | "or"):
                decisive = expr.operator == "or"  # the value of one side that decides the whole
                sides = value(expr.left), value(expr.right)
                if any(side is decisive for side in sides):
                    return decisive
                return UNKNOWN if any(side is UNKNOWN for side in sides) else not decisive
            case ir.Conditional():
                test = value(expr.condition)
                sides = value(expr.then), value(expr.otherwise)
                if test is UNKNOWN:
                    return sides[0] if sides[0] is sides[1] else UNKNOWN
                return sides[0] if test else sides[1]
            case ir.LetIn() | ir.Closed():
                return value(expr.body)
            case ir.Loop():
                never_holds = expr.collector == "any" and self.is_false(expr.item)
                return (
                    _EMPTY[expr.collector] if never_holds or self.blocks(expr.clauses) else UNKNOWN
                )
            case ir.Read(var=var) if var not in self.facts.places and var.initial:
                return self.constant(var.initial)
            case ir.Every(kind=kind) if kind not in self.facts.things:
                return ()
            case ir.Bearers(hook=hook) if hook.bearer not in self.facts.things:
                return ()
            case ir.CallDef(definition=definition) if definition.value:
                is_amended = any(map(self.can_fire, definition.hooks))
                return UNKNOWN if is_amended else value(definition.value)
            case ir.Primitive():
                return self._primitive(expr)
        return UNKNOWN

    def _primitive(self, expr: ir.Primitive) -> object:
        facts = self.facts
        match expr.name, expr.arguments:
            case "is_card" | "is_kind", (subject, ir.Const(value=thing)):
                is_piece = isinstance(t.present(subject.type), t.Kind)
                return False if is_piece and thing not in facts.things else UNKNOWN
            case "is_action", (_, ir.Const(value=actions)):
                return False if facts.rules.isdisjoint(actions) else UNKNOWN
            case "contents", (ir.ZoneOf(zone=zone),) if zone not in facts.places:
                return ()
            case ("in_zone", (_, ir.ZoneOf(zone=zone))) | ("located", (_, ir.Const(value=zone))):
                return False if zone not in facts.places else UNKNOWN
        values = [self.value(argument) for argument in expr.arguments]
        if any(value is UNKNOWN for value in values):
            return UNKNOWN
        folded = fold_builtin(expr.name, values)
        return folded[0] if folded else UNKNOWN
