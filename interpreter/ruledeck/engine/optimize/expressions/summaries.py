"""What the optimiser needs to know of a node or a def: its size, its cost and what it reads."""

from __future__ import annotations

from attrs import frozen

from ruledeck.engine.runtime.program import Program
from ruledeck.ir import builtins, model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis.purity import nodes_of, reads_state

_CALL_WEIGHT = 10  # what a loop or a call of another rule counts for, in nodes


@frozen
class Summary:
    slots: frozenset[int]  # the locals that it reads
    size: int  # in nodes
    weight: int  # roughly, the work that it takes


def is_by_player(definition: model.Def) -> bool:
    """Whether it takes a player and nothing else."""
    return [parameter.type for parameter in definition.parameters] == [t.PLAYER]


def may_be_none(type: t.Type) -> bool:
    return isinstance(type, t.Optional | t.Variable) or type is t.NONE


class Summaries(dict[ir.Node, Summary]):
    def __init__(self, program: Program) -> None:
        self._tracer = program.tracer
        self._cacheable: dict[model.Def, bool] = {}
        self._weights: dict[model.Def, int] = {}
        shown = (kind.shown.value for kind in program.layout.kinds if kind.shown)
        self._names_change = any(map(reads_state, ir.walk(*shown)))

    def __missing__(self, node: ir.Node) -> Summary:
        if isinstance(node, ir.Local):
            summary = Summary(frozenset([node.slot]), 1, 0)
        else:
            parts = [self[child] for child in ir.children(node)]
            outer = parts[1:] if isinstance(node, ir.Closed) else parts
            summary = Summary(
                frozenset[int]().union(*[part.slots for part in outer]),
                1 + sum([part.size for part in parts]),
                self._own_weight(node) + sum([part.weight for part in parts]),
            )
        self[node] = summary
        return summary

    def _own_weight(self, node: ir.Node) -> int:
        match node:
            case ir.Const() | ir.Setting() | ir.Players() | ir.CardDesign():
                return 0
            case ir.CallDef(definition=definition) if self.is_cacheable(definition):
                if is_by_player(definition):
                    return 1
                return min(self.weight(definition), _CALL_WEIGHT) if node.arguments else 0
            case ir.Loop() | ir.CallDef() | ir.MovesOf() | ir.Allowed() | ir.MakeRecord():
                return _CALL_WEIGHT
            case ir.Primitive() if builtins.has(node, builtins.BUILDS_LIST):
                return _CALL_WEIGHT // 2
        return 1

    def weight(self, definition: model.Def) -> int:
        if definition not in self._weights:
            permanent = (hook for hook in definition.hooks if not hook.bearer)
            parts = [definition.value, *(p for hook in permanent for p in (hook.guard, hook.value))]
            self._weights[definition] = sum(self[part].weight for part in parts if part)
        return self._weights[definition]

    def is_cacheable(self, definition: model.Def) -> bool:
        """Whether a result can stand for the call: nothing changes it, and nobody is watching."""
        if definition not in self._cacheable:
            self._cacheable[definition] = False  # which settles it for a recursive def
            self._cacheable[definition] = definition.stateless and self._is_steady(definition)
        return self._cacheable[definition]

    def is_plain_text(self, shown: model.Def) -> bool:
        """Whether a record's `shown as` is cacheable, and shows no further record."""
        match shown.value:
            case ir.Primitive(name="phrase", arguments=parts):
                is_flat = all(part.type in (t.INT, t.TEXT) for part in parts)
                is_fixed = not any(map(reads_state, nodes_of(shown)))
                return is_flat and is_fixed and self._is_steady(shown)
        return False

    def _is_steady(self, definition: model.Def) -> bool:
        tracer, nodes = self._tracer, list(nodes_of(definition))
        if tracer and (tracer.watches(definition) or any(map(tracer.watches, definition.hooks))):
            return False
        if self._names_change and any(builtins.has(n, builtins.READS_NAMES) for n in nodes):
            return False
        return all(self.is_cacheable(n.definition) for n in nodes if isinstance(n, ir.CallDef))
