"""Lets other rules use a phase's parameters and opening `let` and `var` lines, as `turn.mover`.

Expressions cannot see another rule's frame. So each name that is used in this way becomes a
variable of the game. The phase sets it as it comes to that name, and it is none outside.
"""

from __future__ import annotations

from collections.abc import Callable

from ruledeck.check.bodies import variables
from ruledeck.check.bodies.inference.convert import primitive
from ruledeck.check.declarations.entries import Entry
from ruledeck.check.scope import Binding
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import did_you_mean
from ruledeck.syntax import nodes


class PhaseVariables:
    """`opening` checks the phase's opening lines as far as a name, and gives those declared."""

    def __init__(
        self,
        entry: Entry,
        phase: model.Routine,
        opening: Callable[[str], dict[str, Binding]],
    ) -> None:
        self.entry = entry
        self.phase = phase
        self.opening = opening
        self.shared: dict[int, model.Var] = {}  # by slot
        self.changing: set[int] = set()  # the slots of those declared with `var`

    def use(self, node: nodes.Attribute) -> ir.Expr:
        scope, name = self.entry.scope, node.name.text
        names = self.opening(name)
        binding = names.get(name)
        if binding is None:
            message = f"the phase `{self.phase.name}` opens with no `{name}`"
            fix = (
                did_you_mean(name, names) or "declare it with `var`, above the phase's other steps"
            )
            return scope.error("unknown-field", message, node.name.span, fix)
        scope.note_use(binding.symbol, node.name)
        type = t.optional(binding.type)
        if binding.slot not in self.shared and not scope.checker.is_complete:
            self._share(name, binding, type)
        var = self.shared.get(binding.slot)
        if var is None:
            message = f"no rule uses `{node.span.text}`, so it is known only inside its phase"
            return scope.error("unknown-field", message, node.span)
        read = ir.Read(node.span, type, None, var)
        return read if binding.mutable else ir.Closed(node.span, type, read, 0)  # not assignable

    def _share(self, name: str, binding: Binding, type: t.Type) -> None:
        phase, checker = self.phase, self.entry.scope.checker
        if not self.shared:
            checker.last_steps.append(self._rewrite_phase)
        none = ir.Const(phase.span, t.NONE, None)
        public = model.Visibility("public")
        var = model.Var(f"{phase.name}.{name}", phase.span, "game", type, public, True, none)
        self.shared[binding.slot] = var
        if binding.mutable:
            self.changing.add(binding.slot)
        checker.rules.places.append(var)
        variables.reset_after(self.entry, phase, var, phase.span)

    def _rewrite_phase(self) -> None:
        bound = [_slot_bound_by(node) for node in self.phase.body]
        body = [self._publish(slot) for slot in self.shared if slot not in bound]
        for node in self.phase.body:
            body.append(ir.rewritten(node, self._with_variable))
            slot = _slot_bound_by(body[-1])
            if slot is not None and slot in self.shared:
                body.append(self._publish(slot))
        self.phase.body = tuple(body)

    def _publish(self, slot: int) -> ir.Statement:
        var = self.shared[slot]
        return ir.SetVar(var.span, None, var, ir.Local(var.span, var.type, slot))

    def _with_variable(self, node: ir.Node) -> ir.Node:
        """The phase's own steps use the variable too, if another rule could change it."""
        if not isinstance(node, ir.SetLocal | ir.Local) or node.slot not in self.changing:
            return node
        var = self.shared[node.slot]
        if isinstance(node, ir.SetLocal):
            return ir.SetVar(node.span, None, var, node.value)
        read = ir.Read(node.span, var.type, None, var)
        return read if node.type == var.type else primitive(node.span, node.type, "present", read)


def _slot_bound_by(node: ir.Statement) -> int | None:
    return node.slot if isinstance(node, ir.SetLocal) else getattr(node, "into", None)
