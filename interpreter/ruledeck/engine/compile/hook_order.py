"""Puts the hooks of players' pieces in turn order, in a game that amends `hook_order`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ruledeck.engine.runtime.layout import Entries, HookTable
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import Heap, Piece, owner_of
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Value

InForce = Callable[[Heap, Sequence[Value]], Entries]


def amended_def(rules: model.Rules) -> model.Def | None:
    """The prelude's `hook_order`, if the game gives it a value. An older save has none."""
    found = rules.prelude.get("hook_order")
    if not isinstance(found, model.Def):
        return None
    is_blank = isinstance(found.value, ir.MakeList) and not found.value.items
    return found if found.hooks or not is_blank else None


def in_force(program: Program, table: HookTable) -> InForce:
    """Gives a call's hooks in the order in which they run."""
    definition = amended_def(program.rules)
    if definition is None or not table.has_bearers:
        return table.entries

    def ordered(heap: Heap, arguments: Sequence[Value]) -> Entries:
        entries = table.entries(heap, arguments)
        if len(entries) < 2:
            return entries
        players = program.evaluator.defs[definition](heap)

        def rank(entry: tuple[model.Hook, Piece | None]) -> tuple[int, int]:
            hook, piece = entry
            priority, owner = hook.order[0], owner_of(heap, heap[piece.at]) if piece else None
            if owner is None:
                return priority, -1
            return priority, players.index(owner) if owner in players else len(players)

        return tuple(sorted(entries, key=rank)) if players else entries

    return ordered
