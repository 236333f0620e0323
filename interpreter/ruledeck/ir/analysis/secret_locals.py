"""Finds the locals that can hold a secret, and the lines that are reached or make a piece by one.

`resample` can swap unseen pieces in a paused game, wherever they are named. It cannot mend a
number that was read from one, a secret pick or an unseen draw, so it must replay those from before
the rule began. This is a taint analysis that errs towards finding too many. A value that is kept in
a variable is left out of it: a public variable is seen, and any other is a secret anyway.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from enum import IntEnum

from ruledeck.ir import builtins, model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Span

Rule = model.Routine | model.Hook


class Taint(IntEnum):
    NONE = 0
    UNSEEN = 1  # it names pieces that some seat may not know, but says nothing about them
    SECRET = 2


Slots = dict[int, Taint]


class SecretLocals:
    """`untold` has the places of those `random` calls whose outcome the seat cannot work out."""

    def __init__(self, rules: model.Rules, untold: Collection[Span]) -> None:
        self._untold = untold
        everything: list[Rule] = [*rules.routines, *rules.hooks]
        self._slots: dict[Rule, Slots] = {rule: {} for rule in everything}
        self._results: dict[Rule, Taint] = {}
        self._defs: dict[tuple[model.Def, tuple[Taint, ...]], Taint] = {}
        self._optional: set[tuple[Rule, int]] = set()  # the slots in which none is a value
        self._answers: set[tuple[Rule, int]] = set()  # those that take an offer's move
        self.branches: set[Span] = set()  # the questions and calls that a secret leads to
        self.creations: set[Span] = set()
        self._has_grown = False
        # The first pass finds what each rule gives back when its arguments hold no secret.
        self._plain_results: dict[Rule, Taint] | None = None
        self._settle()
        self._plain_results = dict(self._results)
        self._settle()
        self._secret_slots = {
            rule: [slot for slot, taint in slots.items() if taint is Taint.SECRET]
            for rule, slots in self._slots.items()
        }

    def _settle(self) -> None:
        self._has_grown = True
        while self._has_grown:
            self._has_grown = False
            for rule in list(self._slots):
                self._rule(rule)

    def secret_slots(self, rule: Rule) -> Sequence[int]:
        return self._secret_slots.get(rule, ())

    def holds_secret(self, rule: Rule, frame: Sequence[object]) -> bool:
        """A slot that has yet to be set holds none."""
        slots = self.secret_slots(rule)
        return any(frame[slot] is not None or (rule, slot) in self._optional for slot in slots)

    def _rule(self, rule: Rule) -> None:
        slots = self._slots[rule]
        if isinstance(rule, model.Hook):
            if isinstance(rule.target, model.Routine):
                given = self._slots.get(rule.target, {})
                for slot in range(len(rule.target.parameters)):
                    self._set(rule, slot, given.get(slot, Taint.NONE))
            self._block(rule, rule.body, Taint.NONE)
            return
        for slot, parameter in enumerate(rule.parameters):
            if parameter.source:
                self._set(rule, slot, min(self._value(parameter.source, slots), Taint.UNSEEN))
        self._block(rule, (*rule.header, *rule.body), Taint.NONE)

    def _set(self, rule: Rule, slot: int | None, taint: Taint) -> None:
        slots = self._slots.setdefault(rule, {})
        if slot is not None and taint > slots.get(slot, Taint.NONE):
            slots[slot] = taint
            self._has_grown = True

    def _block(self, rule: Rule, body: ir.Block, branch: Taint) -> None:
        """`branch` is SECRET where whether these lines run at all is a secret."""
        for node in body:
            self._statement(rule, node, branch)

    def _statement(self, rule: Rule, node: ir.Statement, branch: Taint) -> None:
        slots = self._slots[rule]

        def value(expr: ir.Expr | None) -> Taint:
            return self._value(expr, slots) if expr else Taint.NONE

        def within(condition: ir.Expr | None) -> Taint:
            return Taint.SECRET if value(condition) is Taint.SECRET else branch

        if branch is Taint.SECRET and isinstance(node, ir.Offer | ir.Choose | ir.Call):
            self.branches.add(node.span)
        for part in ir.walk(*ir.operands(node)):
            if isinstance(part, ir.Local) and isinstance(part.type, t.Optional):
                self._optional.add((rule, part.slot))
        match node:
            case ir.SetLocal():
                self._set(rule, node.slot, _kept(max(value(node.value), branch), node.value.type))
            case ir.If():
                self._block(rule, (*node.then, *node.otherwise), within(node.condition))
            case ir.While():
                self._block(rule, node.body, within(node.condition))
            case ir.For():
                self._set(rule, node.slot, value(node.source))
                self._block(rule, node.body, within(node.condition))
            case ir.Return(value=ir.Expr() as expr):
                is_told = isinstance(expr, ir.Local) and (rule, expr.slot) in self._answers
                taint = _kept(value(expr) if is_told else max(value(expr), branch), expr.type)
                if taint > self._results.get(rule, Taint.NONE):
                    self._results[rule] = taint
                    self._has_grown = True
            case ir.Call() | ir.Cost():
                self._routine_call(rule, node, [_kept(value(a), a.type) for a in node.arguments])
            case ir.Offer():
                self._answers.add((rule, node.into))
                self._set(rule, node.into, Taint.SECRET if node.secret else Taint.UNSEEN)
            case ir.Choose():
                is_open = isinstance(node.secret, ir.Const) and not node.secret.value
                told = min(value(node.options), Taint.UNSEEN)
                self._set(rule, node.into, told if is_open else Taint.SECRET)
            case ir.Effect(name="random", arguments=(items,)) if node.span in self._untold:
                is_blind = value(items) is Taint.UNSEEN and isinstance(t.listed(items.type), t.Kind)
                self._set(rule, node.into, Taint.UNSEEN if is_blind else Taint.SECRET)
            case ir.Effect(name="roll", arguments=(_, _)):
                self._set(rule, node.into, Taint.SECRET)
            case ir.Effect(name="create", arguments=(design, _)):
                if max(value(design), branch) is Taint.SECRET:
                    self.creations.add(node.span)

    def _routine_call(self, rule: Rule, node: ir.Call | ir.Cost, arguments: list[Taint]) -> None:
        results = self._results
        if self._plain_results is not None:
            most = Taint.UNSEEN if node.routine.word == "phase" else Taint.SECRET  # all see those
            for slot, taint in enumerate(arguments):
                self._set(node.routine, slot, min(taint, most))
            results = results if any(arguments) else self._plain_results
        if isinstance(node, ir.Call):
            passed_on = (
                max(arguments, default=Taint.NONE) if self._plain_results is None else Taint.NONE
            )
            self._set(rule, node.into, max(results.get(node.routine, Taint.NONE), passed_on))

    def _value(self, node: ir.Node, slots: Slots) -> Taint:
        match node:
            case ir.Local():
                return slots.get(node.slot, Taint.NONE)
            case ir.Loop():
                inner, found = dict(slots), Taint.NONE
                for clause in node.clauses:
                    inner[clause.slot] = self._value(clause.value, inner)
                    if inner[clause.slot] is Taint.SECRET:
                        found = Taint.SECRET
                return max(found, self._value(node.item, inner))
            case ir.LetIn():
                return self._value(node.body, slots | {node.slot: self._value(node.value, slots)})
            case ir.Closed():
                arguments = (self._value(argument, slots) for argument in node.arguments)
                return self._value(node.body, dict(enumerate(arguments)))
            case ir.CallDef():
                return self._call(node.definition, [self._value(a, slots) for a in node.arguments])
            case ir.MovesOf() | ir.Legal():
                return Taint.SECRET
        taint = max((self._value(child, slots) for child in ir.children(node)), default=Taint.NONE)
        match node:
            case ir.Read() | ir.ZoneOf():
                return _of_place(node, taint)
            case ir.Every():
                return Taint.UNSEEN
            case ir.FieldOf(target=target) if isinstance(t.present(target.type), t.Kind):
                return Taint.SECRET if taint else taint
            case ir.Primitive() if builtins.has(node, builtins.READS_FACE):
                is_cast = builtins.has(node, builtins.Trait.CASTS)
                return Taint.SECRET if taint and not is_cast else taint
            case ir.Expr() if taint is Taint.UNSEEN and not _names_pieces(node.type):
                return Taint.NONE  # such as how many there are
        return taint

    def _call(self, definition: model.Def, arguments: Sequence[Taint]) -> Taint:
        key = definition, tuple(arguments)
        if key not in self._defs:
            self._defs[key] = max(arguments, default=Taint.NONE)  # for a def that calls itself
            hooks = (part for hook in definition.hooks for part in (hook.guard, hook.value))
            parts = filter(None, (definition.value, *hooks))
            slots = dict(enumerate(arguments))
            self._defs[key] = max(self._value(part, slots) for part in parts)
        return self._defs[key]


def _names_pieces(type: t.Type) -> bool:
    return type in (t.TEXT, t.VOID) or t.may_hold_pieces(type)


def _kept(taint: Taint, type: t.Type) -> Taint:
    """One piece is mended by a swap, however it was found."""
    return min(taint, Taint.UNSEEN) if isinstance(type, t.Kind) else taint


def _of_place(node: ir.Read | ir.ZoneOf, holder: Taint) -> Taint:
    place = node.var if isinstance(node, ir.Read) else node.zone
    levels = place.visibility.levels
    is_seen = levels == {"public"} or (levels == {None} and holder is Taint.NONE)
    if holder is Taint.SECRET:
        return holder
    if is_seen:
        return Taint.NONE
    return Taint.SECRET if isinstance(node, ir.Read) else Taint.UNSEEN
