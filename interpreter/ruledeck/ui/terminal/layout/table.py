"""Draws one seat's view of the table. It is given nothing else, so it can give nothing away."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from functools import partial
from itertools import chain

from attrs import frozen
from rich.text import Text

from ruledeck.engine import VarView, View, ZoneView
from ruledeck.session import BLANK_VALUES, is_named_as_pile
from ruledeck.ui.terminal.layout import zones
from ruledeck.ui.terminal.layout.fitting import Lines, Loss, Part
from ruledeck.ui.terminal.layout.panels import NOTHING_WANTED, Panels, Wanted
from ruledeck.ui.terminal.layout.screen import (
    BOLD,
    DIM,
    HEADING,
    LABEL,
    OWN,
    Screen,
    joined,
    padded,
    text,
)

_GAP = "   "
_LEAST_FOR_A_RIVAL = 32  # columns
_MORE = "more in `table`"


class _Side(Enum):
    SHARED = auto()
    RIVAL = auto()
    OWN = auto()


# What it means to lose a zone's captions, and then its names too.
_LOSSES = {
    _Side.SHARED: (Loss.SHARED_CAPTIONS, Loss.SHARED_ZONES),
    _Side.RIVAL: (Loss.RIVALS_CAPTIONS, Loss.RIVALS_ZONES),
    _Side.OWN: (Loss.OWN_PUBLIC_CAPTIONS, Loss.OWN_PUBLIC_ZONES),
}
_COUNTER_LOSSES = {
    _Side.SHARED: Loss.COUNTERS,
    _Side.RIVAL: Loss.RIVALS_COUNTERS,
    _Side.OWN: Loss.COUNTERS,
}


class Table:
    """`seats` describes who sits in each. `whole` spells out long piles and `quiet` places.

    Whatever holds something `wanted` is the last to be cut.
    """

    def __init__(
        self,
        screen: Screen,
        view: View,
        title: str,
        seats: Sequence[str],
        whole: bool = False,
        wanted: Wanted = NOTHING_WANTED,
    ) -> None:
        self._screen = screen
        self._view = view
        self._title = title
        self._whole = whole
        self._wanted = wanted
        self._panels = Panels(screen, view.panels, wanted, view.zones)
        self._holders = [self._holder(text("Shared", BOLD), _Side.SHARED, view.vars, view.zones)]
        own = view.seat if view.seat is not None else view.player or 0
        for offset in range(1, len(seats) + 1):
            seat = (own + offset) % len(seats)
            player = view.players[seat]
            side = _Side.OWN if seat == own else _Side.RIVAL
            name = text(player.name, OWN if seat == view.seat else BOLD)
            head = joined(name, text(f" ({seats[seat]})" if seats[seat] else "", DIM))
            holder = self._holder(head, side, player.vars, player.zones)
            holder.is_always_shown = bool(seats[seat])
            self._holders.append(holder)
        self._rivals_lines = Part(list).or_else(Loss.RIVALS_LINES)
        held = (part for each in self._holders for part in each.parts)
        self.parts = [self._rivals_lines, *held, *self._panels.parts]

    def lines(self) -> Lines:
        view = self._view
        where = " › ".join(view.phases) or ("game over" if view.result else "")
        title = joined(text(self._title, HEADING), f"  {where}" if where else "")
        note = _MORE if any(part.cuts for part in self.parts) else ""
        shared, *rivals, own = self._holders
        brief = [each for each in rivals if self._rivals_lines.cuts and not each.is_needed]
        others = (each.lines() for each in rivals if each not in brief)
        holders = chain(shared.lines(), self._side_by_side(brief), *others, own.lines())
        return [*self._screen.rule(title, "━", note), *holders, *self._panels.lines()]

    def _side_by_side(self, rivals: Sequence[_Holder]) -> Lines:
        across = max(1, self._screen.width // _LEAST_FOR_A_RIVAL)
        width = self._screen.width // across
        cells = [padded(each.first_facts(width - 1), width) for each in rivals]
        return [Text().join(cells[at : at + across]) for at in range(0, len(cells), across)]

    def _holder(
        self, head: Text, side: _Side, variables: Sequence[VarView], held: Sequence[ZoneView]
    ) -> _Holder:
        whole = self._whole
        facts = [
            zones.variable_text(var)
            for var in variables
            if whole or not (var.quiet or (var.is_initial and var.value in BLANK_VALUES))
        ]
        shown = [zone for zone in held if zone.pieces and (whole or not zone.quiet)]
        listed = [zone for zone in shown if zones.has_anything_to_list(zone, whole)]
        facts += [zones.size_text(zone) for zone in shown if zone not in listed]
        margin = max((text(zone.title).cell_len for zone in listed), default=0)
        parts = [self._zone(zone, side, margin) for zone in listed]
        return _Holder(self._screen, head, facts, parts, side)

    def _zone(self, zone: ZoneView, side: _Side, margin: int) -> _Zone:
        names = [piece.name for piece in zone.pieces if piece.name]
        stand_in = self._panels.stand_ins.get(zone.title) if side is _Side.SHARED else None
        captions, everything = _LOSSES[side]
        if side is _Side.OWN and zone.visibility == "private" and zone.key is None:
            captions, everything = Loss.HAND_CAPTIONS, Loss.NEEDED_ZONES
        elif any(name in self._wanted.words for name in names):
            everything = Loss.NEEDED_ZONES
        elif len(names) > 1 and (zones.is_long(zone) or is_named_as_pile(zone)):
            captions = everything = Loss.PILE_TOPS
        part = Part(partial(self._zone_lines, zone, margin))
        bare = partial(self._zone_lines, zones.without_captions(zone), margin)
        part.or_else(Loss.REPEATED_ZONE if stand_in else captions, bare).or_else(everything)
        return _Zone(part, zones.size_text(zone), stand_in)

    def _zone_lines(self, zone: ZoneView, margin: int) -> Lines:
        """The pieces line up with those of the holder's other zones, unless that costs a line."""
        title, pieces = text(zone.title, LABEL), zones.contents(zone, self._whole)
        heads = (joined("  ", each, "  ") for each in (padded(title, margin), title))
        return min((self._screen.flow(head, pieces, ", ") for head in heads), key=len)


@frozen
class _Zone:
    """`stand_in` is a panel that names all its pieces. `size` is said if they are not listed."""

    part: Part
    size: Text
    stand_in: Part | None

    @property
    def is_left_to_panel(self) -> bool:
        """A zone comes back when its panel goes only if some move needs it."""
        if not (self.part.cuts and self.stand_in):
            return False
        return bool(self.stand_in.lines) or Loss.MARKET not in self.stand_in.losses


class _Holder:
    """The game or a player. Counters and the sizes of unlisted zones share the first line."""

    def __init__(
        self, screen: Screen, head: Text, facts: Lines, listed: list[_Zone], side: _Side
    ) -> None:
        self.is_always_shown = False
        self._screen = screen
        self._head = head
        self._facts = facts
        self._listed = listed
        # Once cut, the counters stop at the end of their first line.
        self._counters = Part(list).or_else(_COUNTER_LOSSES[side])
        self._drawn: dict[tuple[int, ...], Lines] = {}
        self.parts = [self._counters, *(zone.part for zone in listed)]

    def lines(self) -> Lines:
        cuts = (*(part.cuts for part in self.parts), *(z.is_left_to_panel for z in self._listed))
        if cuts not in self._drawn:
            self._drawn[cuts] = self._draw()
        return self._drawn[cuts]

    @property
    def is_needed(self) -> bool:
        return any(Loss.NEEDED_ZONES in zone.part.losses for zone in self._listed)

    def first_facts(self, width: int) -> Text:
        line = self._head
        for fact in self._facts:
            if line.cell_len + len(_GAP) + fact.cell_len > width:
                break
            line = joined(line, _GAP, fact)
        return self._screen.clipped(line, width)

    def _draw(self) -> Lines:
        if not (self._facts or self._listed or self.is_always_shown):
            return []
        listed = [zone for zone in self._listed if not zone.is_left_to_panel]
        sizes = [zone.size for zone in listed if not zone.part.lines]
        facts = [*self._facts, *sizes]
        if self._counters.cuts:
            first = [self._screen.clipped(Text(_GAP).join([self._head, *facts]))]
        else:
            first = self._screen.flow(joined(self._head, _GAP), facts, _GAP)
        rows = [zone.part.lines for zone in listed if zone.part.lines]
        if any(part.cuts for part in self.parts):
            rows = _packed(rows, self._screen.width)
        return [*first, *(line for row in rows for line in row)]


def _packed(rows: list[Lines], width: int) -> list[Lines]:
    """Where room is short, zones of one line share a line."""
    packed: list[Lines] = []
    for row in rows:
        if packed and len(row) == len(packed[-1]) == 1:
            both = joined(_squeezed(packed[-1][0]), "  ", _squeezed(row[0]))
            if both.cell_len <= width:
                packed[-1] = [both]
                continue
        packed.append(row)
    return packed


def _squeezed(line: Text) -> Text:
    """Without the padding that lines a zone's pieces up with the next one's."""
    title_end = line.spans[0].end
    pieces_start = len(line.plain) - len(line.plain[title_end:].lstrip())
    return joined(line[:title_end], "  ", line[pieces_start:])
