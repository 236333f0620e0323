"""Finds the rules and statements that some game of one set-up might run, without playing.

It walks the rules from `play`, leaving out each branch that folding rules out, and walks them again
until it learns nothing new. When in doubt it takes a branch, so what it leaves out cannot run.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import assert_never

from ruledeck.engine import (
    Design,
    Game,
)
from ruledeck.fuzz.reachability.folding import UNKNOWN, ConstantFolder, Facts
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis.usage import WORDING_DEFS, own_nodes
from ruledeck.ir.builtins import INSPECTS_ZONE, has


def reachable(
    game: Game, free: Collection[str] = (), tests: bool = False
) -> set[model.Rule | ir.Statement]:
    """`free` names the options that may have any value. With `tests`, those count as play."""
    facts = Facts()
    folder = ConstantFolder(game, free, facts)
    while True:
        size = facts.size
        folder.reconsider()
        walk = _Walk(folder)
        walk.game(tests)
        if facts.size == size:
            return walk.live


class _Walk:
    def __init__(self, folder: ConstantFolder) -> None:
        self.folder = folder
        self.facts = folder.facts
        self.rules = folder.game.rules
        self.inspector = folder.inspector
        self.live: set[model.Rule | ir.Statement] = set()
        self._seen: set[model.Rule] = set()
        self._pending: list[model.Rule] = []
        self._named: set[Design] = set()  # the designs that reachable code mentions
        self._made: list[t.Type] = []  # the types of what is created from such designs

    def game(self, tests: bool) -> None:
        rules, folder = self.rules, self.folder
        self._add_designs(piece.design for piece in self.inspector.pieces())
        for place in rules.places:
            self._initialize(place)
        for member in (member for kind in rules.kinds for member in kind.own.values()):
            if isinstance(member, model.Place):
                self._initialize(member)
        self._enqueue(rules.play, rules.move, *(h for h in rules.hooks if h.target is None))
        self._enqueue(rules.prelude.get("hook_order"))
        for test in rules.tests if tests else ():
            self._test(test.steps)
        self._drain()
        for type in self._made:
            kinds = {part for part in t.leaves(type) if isinstance(part, t.Kind)}
            self._add_designs(design for design in self._named if design.kinds & kinds or not kinds)
        for rule in (*rules.invariants, *rules.panels, *rules.options.values()):
            for node in own_nodes(rule):
                if isinstance(node, ir.CallDef):
                    self._enqueue(node.definition)
        self._enqueue(rules.prelude["caption"], *(kind.shown for kind in rules.kinds))
        self._enqueue(*map(rules.prelude.get, WORDING_DEFS))
        self._enqueue(*(record.shown for record in rules.records))
        self._drain()
        if any(folder.dependencies(card.values["copies"]) for card in rules.cards.values()):
            self._add_designs(
                self.inspector.design(c) for c in rules.cards.values() if not c.removed
            )

    def _test(self, steps: Iterable[model.Step]) -> None:
        for step in steps:
            self._block(step.block)
            self._expressions(*step.values)
            self._test(step.steps)

    def _initialize(self, place: model.Place) -> None:
        self._expressions(place.initial)
        if isinstance(place, model.Zone) and place.initial:
            self.facts.places.add(place)
            self._create(place.initial)

    def _add_designs(self, designs: Iterable[Design]) -> None:
        for design in designs:
            self.facts.things |= design.kinds
            self._enqueue(*(v.action for v in design.printed if isinstance(v, model.Ability)))
            if design.card:
                self.facts.things.add(design.card)

    def _create(self, designs: ir.Expr) -> None:
        value = self.folder.value(designs)
        if value is not UNKNOWN:
            self._add_designs(_designs_in(value))
        elif not isinstance(designs, ir.MakeDesign):
            self._made.append(designs.type)

    def _enqueue(self, *rules: model.Rule | None) -> None:
        self._pending += (rule for rule in rules if rule and rule not in self._seen)
        self._seen.update(rule for rule in rules if rule)

    def _drain(self) -> None:
        while self._pending:
            rule = self._pending.pop()
            if isinstance(rule, model.Routine):
                self._routine(rule)
            elif isinstance(rule, model.Hook):
                self._hook(rule)
            elif isinstance(rule, model.Def):
                self.live.add(rule)
                self._expressions(rule.value)
                self._enqueue(*rule.hooks)

    def _hook(self, hook: model.Hook) -> None:
        if self.folder.can_fire(hook):
            self.live.add(hook)
            self._expressions(hook.guard, hook.value, *(clause.value for clause in hook.clauses))
            self._block(hook.body)

    def _routine(self, routine: model.Routine) -> None:
        for parameter in routine.parameters:
            self._expressions(parameter.source, parameter.condition)
            if self.folder.is_false(parameter.source) or self.folder.is_false(parameter.condition):
                return
        self._enqueue(*routine.hooked("waive"))
        for line in routine.header:
            self._expressions(*ir.children(line))
            if isinstance(line, ir.Cost):
                self._enqueue(line.routine)
            elif isinstance(line, ir.Require) and self._forbids(
                routine, line.label, line.condition
            ):
                return
        self._enqueue(*routine.hooked("restrict"))
        if any(
            self._is_always(h) and self._forbids(routine, h.name, h.value)
            for h in routine.hooked("restrict")
        ):
            return
        self.facts.rules.add(routine)
        self._enqueue(*routine.hooked("instead"))
        for hook in filter(self._is_always, routine.hooked("instead")):
            if not any(isinstance(n, ir.Proceed | ir.Call) for n in ir.walk(*hook.body)):
                return
        self._enqueue(*routine.hooks)
        self.live.add(routine)
        self._block(routine.body)

    def _is_always(self, hook: model.Hook) -> bool:
        return hook.bearer is None and self.folder.is_true(hook.guard)

    def _forbids(
        self, routine: model.Routine, label: str | None, condition: ir.Expr | None
    ) -> bool:
        is_waived = any(map(self.folder.can_fire, routine.waivers(label)))
        return self.folder.is_false(condition) and not is_waived

    def _block(self, body: ir.Block) -> bool:
        """Whether the line after the block can run."""
        return all(map(self._statement, body))

    def _statement(self, statement: ir.Statement) -> bool:
        """Whether the next line can run."""
        node = ir.exact_statement(statement)
        folder = self.folder
        self.live.add(node)
        self._expressions(*(c for c in ir.children(node) if not isinstance(c, ir.Statement)))
        match node:
            case ir.If():
                then = not folder.is_false(node.condition) and self._block(node.then)
                otherwise = not folder.is_true(node.condition) and self._block(node.otherwise)
                return then or otherwise
            case ir.For():
                if not (folder.is_false(node.source) or folder.is_false(node.condition)):
                    self._block(node.body)
            case ir.While():
                if not folder.is_false(node.condition):
                    self._block(node.body)
            case ir.Call():
                self._enqueue(node.routine)
            case ir.SetVar():
                start = folder.constant(node.var.initial) if node.var.initial else UNKNOWN
                if start is UNKNOWN or folder.value(node.value) != start:
                    self.facts.places.add(node.var)
            case ir.Effect():
                if node.name == "create":
                    self._create(node.arguments[0])
            case ir.Word():
                return node.word not in ("break", "continue")
            case ir.Return() | ir.Finish() | ir.End():
                return False
            case (
                ir.SetLocal() | ir.Require() | ir.Cost() | ir.Proceed() | ir.Move() | ir.Assert()
                | ir.Choose() | ir.Offer() | ir.UseMove() | ir.MoveTogether()
            ):  # fmt: skip
                pass  # all that these can reach is in their expressions
            case _:
                assert_never(node)
        return True

    def _expressions(self, *nodes: ir.Node | None) -> None:
        folder, pending = self.folder, [node for node in nodes if node]
        while pending:
            node = pending.pop()
            children = list(ir.children(node))
            match node:
                case ir.Logic(operator="and") if folder.is_false(node.left):
                    children = [node.left]
                case ir.Logic(operator="or") if folder.is_true(node.left):
                    children = [node.left]
                case ir.Conditional() if (test := folder.value(node.condition)) is not UNKNOWN:
                    children = [node.condition, node.then if test else node.otherwise]
                case ir.Primitive(arguments=(*others, ir.ZoneOf() as zone)) if has(
                    node, INSPECTS_ZONE
                ):
                    children = [*others, *ir.children(zone)]
                case ir.ZoneOf():
                    self.facts.places.add(node.zone)
                case ir.CallDef():
                    self._enqueue(node.definition)
                case ir.Selector():
                    self._enqueue(node.action)
                case ir.Allowed():
                    self._enqueue(node.routine)
                case ir.Const(value=model.Ability(action=action)):
                    self._enqueue(action)
                case ir.MakeDesign():
                    self.facts.things.update(node.kind.lineage())
                case ir.CardDesign() | ir.CardsOf() | ir.Setting():
                    self._note_designs(node)
            pending += children

    def _note_designs(self, node: ir.Expr) -> None:
        value = self.folder.constant(node)
        if value is not UNKNOWN:
            self._named.update(_designs_in(value))
        elif any(isinstance(part, t.DesignType) for part in t.parts(node.type)):
            cards = self.rules.cards.values()
            self._named.update(self.inspector.design(card) for card in cards if not card.removed)


def _designs_in(value: object) -> list[Design]:
    if isinstance(value, tuple | dict):
        items = value.items() if isinstance(value, dict) else value
        return [design for item in items for design in _designs_in(item)]
    return [value] if type(value) is Design else []
