"""Lets other rules use a phase's parameters and opening `let` and `var` lines, as `turn.mover`.

Expressions cannot see another rule's frame. So each name that is used in this way becomes a
variable of the game. The phase sets it once its opening lines have run, and it is none outside.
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
    """`opening` checks the phase's opening lines if need be, and gives them and their names."""

    def __init__(
        self,
        entry: Entry,
        phase: model.Routine,
        opening: Callable[[], tuple[ir.Block, dict[str, Binding]]],
    ) -> None:
        self.entry = entry
        self.phase = phase
        self.opening = opening
        self.shared: dict[int, model.Var] = {}  # by slot

    def use(self, node: nodes.Attribute) -> ir.Expr:
        scope, name = self.entry.scope, node.name.text
        _, names = self.opening()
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
        checker.rules.places.append(var)
        variables.reset_after(self.entry, phase, var, phase.span)

    def _rewrite_phase(self) -> None:
        opening, names = self.opening()
        phase = self.phase
        changing = {each.slot for each in names.values() if each.mutable} & self.shared.keys()

        def to_variable(node: ir.Node) -> ir.Node:
            if isinstance(node, ir.SetLocal) and node.slot in changing:
                return ir.SetVar(node.span, None, self.shared[node.slot], node.value)
            if isinstance(node, ir.Local) and node.slot in changing:
                var = self.shared[node.slot]
                read = ir.Read(node.span, var.type, None, var)
                return (
                    read
                    if node.type == var.type
                    else primitive(node.span, node.type, "present", read)
                )
            return node

        starts = [
            ir.SetVar(phase.span, None, var, ir.Local(phase.span, var.type, slot))
            for slot, var in self.shared.items()
        ]
        rest = [ir.rewritten(node, to_variable) for node in phase.body[len(opening) :]]
        phase.body = (*opening, *starts, *rest)
