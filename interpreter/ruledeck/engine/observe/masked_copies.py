"""A quicker stand-in for a `MaskedHeap`: a plain copy, with only what one def can read masked.

It serves a def that finds pieces only in its arguments, and in the zones that its text names.
Following the pieces that other pieces hold or name would cost as much as the copy saves.
"""

from __future__ import annotations

from ruledeck.engine.observe.masking import BLANK, Mask, is_piece_or_plain, is_plain
from ruledeck.engine.runtime import places
from ruledeck.engine.runtime.formatter import WITH_PROGRAM
from ruledeck.engine.runtime.values import KNOWN, Heap
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis.purity import reads_state

# These read no more than a zone that the def names, or the zone that a piece is in.
_SIMPLE_READS = frozenset([
    "contents", "in_zone", "in_family", "located", "where",
    ".owner", ".exists", "belongs_to", "zone.owner",
])  # fmt: skip


class MaskedCopies:
    """`nodes` are those of the def, and of all that it calls. They must be `simple_enough`."""

    def __init__(self, mask: Mask, definition: model.Def, nodes: list[ir.Node]) -> None:
        self._mask = mask
        named = {node.zone for node in nodes if isinstance(node, ir.ZoneOf)}
        self._zones = [zone.at for zone in places.top_zones(mask.program) if zone.declared in named]
        defs = {definition, *(node.definition for node in nodes if isinstance(node, ir.CallDef))}
        tables = mask.program.layout.hook_tables.items()
        self._hooks = [each.slot for (rule, _), each in tables if rule in defs and each.has_bearers]

    def of(self, heap: Heap) -> Heap:
        known, bit = heap[:], self._mask.bit
        for at in self._zones:
            for piece in heap[at]:
                if not heap[piece.at + KNOWN] & bit:
                    known[at] = tuple([p if heap[p.at + KNOWN] & bit else BLANK for p in heap[at]])
                    break
        for at in self._hooks:
            if heap[at]:
                known[at] = self._mask.known_hooks(heap, heap[at])
        return known


def simple_enough(mask: Mask, nodes: list[ir.Node]) -> bool:
    """Where pieces have zones or print other pieces, even a known piece can lead to a secret."""
    has_nested_zones = any(shape.zones for shape in mask.program.layout.kinds.values())
    if has_nested_zones or mask.has_printed_references:
        return False
    return all(_is_simple(mask, node) for node in nodes)


def _is_simple(mask: Mask, node: ir.Node) -> bool:
    match node:
        case ir.Read(var=var):
            level = mask.program.levels[var]
            is_open = level == "public" or (level is None and isinstance(var.holder, t.Kind))
            return is_open and is_plain(var.type)
        case ir.FieldOf():
            return node.type is t.TEXT or is_piece_or_plain(node.type)
        case ir.Primitive(name="argument"):
            return is_piece_or_plain(node.type)
        case ir.Primitive(name=name) if name in WITH_PROGRAM:  # a piece's name can read anything
            return False
        case ir.Primitive(name=name) if name in _SIMPLE_READS:
            return True
        case ir.CallDef():
            return True
    return not (reads_state(node) or isinstance(node, ir.MakeDesign | ir.AnyHook | ir.HookPart))
