"""Where each variable, zone and list of hooks lives in the heap."""

from __future__ import annotations

from collections.abc import Sequence

from ruledeck.engine.runtime.values import (
    DEPTH,
    FIXED_SLOTS,
    HAS_COPIES,
    PIECE_SLOTS,
    PIECES,
    REFERRERS,
    STEPS,
    Design,
    Heap,
    Piece,
)
from ruledeck.ir import model
from ruledeck.ir.operations import Value
from ruledeck.ir.types import Kind, may_hold_pieces

Entries = tuple[tuple[model.Hook, Piece | None], ...]


class Shape:
    """The slots of one holder: the game, a player, or a piece of one kind."""

    def __init__(self, places: Sequence[model.Place], first: int, kind: Kind | None = None) -> None:
        self.kind = kind
        self.lineage = kind.lineage() if kind else []
        self.kinds = frozenset(self.lineage)
        self.offsets = {place: first + index for index, place in enumerate(places)}
        self.vars = [place for place in places if isinstance(place, model.Var)]
        self.zones = [place for place in places if isinstance(place, model.Zone)]
        # Whether who sees into its zones depends on where it is.
        self.has_inherited_sight = any(
            zone.visibility.levels & {None, "private", "outward"} for zone in self.zones
        )
        self.width = first + len(places)
        # The variables and printed fields that can name pieces.
        self.references = [self.offsets[var] for var in self.vars if may_hold_pieces(var.type)]
        members = kind.members().values() if kind else ()
        self.fields = [member for member in members if isinstance(member, model.Field)]
        self.printed_references = [f.index for f in self.fields if may_hold_pieces(f.type)]
        refers = self.references or self.printed_references
        self.lists = [PIECES, REFERRERS] if refers else [PIECES]  # where its pieces are listed
        self.shown = next((each.shown for each in reversed(self.lineage) if each.shown), None)


class HookTable:
    """The hooks of one sort on one rule.

    Those in force are listed in the heap, in the order they run, and a piece's are added as it
    arrives where they work. Hooks that match their own piece as an argument are found through that
    argument. Either way, cards that are out of play cost nothing.
    """

    __slots__ = ("arguments", "has_bearers", "hooks", "slot")

    def __init__(self, slot: int, hooks: list[model.Hook]) -> None:
        self.slot = slot
        self.hooks = hooks
        self.has_bearers = any(hook.bearer for hook in hooks)
        matched = {hook.bearer_slot for hook in hooks if hook.bearer_slot is not None}
        self.arguments = tuple((index, (slot, index)) for index in sorted(matched))

    def entries(self, heap: Heap, arguments: Sequence[Value]) -> Entries:
        """Each hook in force for a call with these arguments, with the piece that bears it."""
        found: Entries = heap[self.slot]
        for index, key in self.arguments:
            piece = arguments[index]
            if type(piece) is Piece and (own := piece.design.argument_hooks.get(key)):
                for hook in own:
                    found = with_hook(found, hook, piece)
        return found

    def redirected(
        self, waiting: Entries, current: model.Hook, heap: Heap, arguments: Sequence[Value]
    ) -> Entries:
        """The hooks still to come, once `current` has gone on with other arguments."""
        found = tuple([entry for entry in waiting if entry[0].bearer_slot is None])
        for hook, piece in self.entries(heap, arguments):
            if hook.bearer_slot is not None and hook.order > current.order:
                found = with_hook(found, hook, piece)
        return found


def with_hook(entries: Entries, hook: model.Hook, piece: Piece | None) -> Entries:
    """The entries with one more, which goes after all that do not run later."""
    index = len(entries)
    while index and entries[index - 1][0].order > hook.order:
        index -= 1
    added: Entries = ((hook, piece),)
    return entries[:index] + added + entries[index:]


class Layout:
    def __init__(self, rules: model.Rules) -> None:
        grouped: dict[tuple[model.Callable | None, model.HookWord], list[model.Hook]] = {}
        for hook in sorted(rules.hooks, key=lambda hook: hook.order):
            grouped.setdefault((hook.target, hook.word), []).append(hook)
        self.hook_tables = {
            key: HookTable(slot, hooks)
            for slot, (key, hooks) in enumerate(grouped.items(), FIXED_SLOTS)
        }
        # The heap slot that lists the pieces of each kind that `every` is asked for.
        self.kind_indexes = {
            kind: at for at, kind in enumerate(rules.counted, FIXED_SLOTS + len(grouped))
        }
        self.first_variable = FIXED_SLOTS + len(grouped) + len(self.kind_indexes)
        self.game = Shape([p for p in rules.places if p.holder == "game"], self.first_variable)
        self.player = Shape([p for p in rules.places if p.holder == "player"], 0)
        self.kinds = {
            kind: Shape(
                [m for m in kind.members().values() if isinstance(m, model.Place)],
                PIECE_SLOTS,
                kind,
            )
            for kind in (rules.piece, *rules.kinds)
        }
        for shape in self.kinds.values():
            shape.lists += [at for kind, at in self.kind_indexes.items() if kind in shape.kinds]
        shapes = (self.game, self.player, *self.kinds.values())
        self.offsets = {place: at for shape in shapes for place, at in shape.offsets.items()}
        self.zone_index = {zone: i for shape in shapes for i, zone in enumerate(shape.zones)}
        self._borne: dict[Kind | model.Card, list[model.Hook]] = {}
        for hook in rules.hooks:
            if hook.bearer:
                self._borne.setdefault(hook.bearer, []).append(hook)

    def bare_heap(self) -> Heap:
        """A heap with only the hooks that no piece bears."""
        listed = (
            tuple((hook, None) for hook in table.hooks if hook.bearer is None)
            for table in self.hook_tables.values()
        )
        fixed = {STEPS: 0, DEPTH: 0, PIECES: (), REFERRERS: (), HAS_COPIES: False}
        no_pieces = [()] * len(self.kind_indexes)
        return [*(fixed.get(slot) for slot in range(FIXED_SLOTS)), *listed, *no_pieces]

    def attach_hooks(self, design: Design) -> None:
        """Tells a design which hooks its pieces bear."""
        for bearer in (*design.shape.lineage, design.card):
            for hook in self._borne.get(bearer, ()) if bearer else ():
                slot = self.hook_tables[hook.target, hook.word].slot
                if hook.bearer_slot is not None:
                    design.argument_hooks.setdefault((slot, hook.bearer_slot), []).append(hook)
                elif hook.zone:
                    design.zone_hooks.setdefault(hook.zone, []).append((slot, hook))
                    design.has_move_effects = True
                else:
                    design.permanent_hooks.append((slot, hook))
