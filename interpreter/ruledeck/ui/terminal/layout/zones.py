"""Words the pieces in a zone, with their captions and marks."""

from __future__ import annotations

from collections import Counter
from itertools import groupby

from attrs import evolve
from rich.text import Text

from ruledeck.engine import PieceView, VarView, ZoneView
from ruledeck.source.text import counted
from ruledeck.ui.terminal.layout.screen import DIM, LABEL, joined, text

_MOST_LISTED = 8  # different cards in a pile, beyond which only its top is shown
_TOP_SHOWN = 3


def size_text(zone: ZoneView) -> Text:
    title = text(zone.title + (": " if zone.title[-1:].isdigit() else " "), LABEL)
    size = len(zone.pieces)
    says_cards = zone.title.split()[-1] in ("card", "cards")
    return joined(title, str(size) if says_cards else counted(size, "card"))


def has_anything_to_list(zone: ZoneView, whole: bool) -> bool:
    return any(piece.name is not None or _details(piece, whole) for piece in zone.pieces)


def variable_text(var: VarView) -> Text:
    name = text(var.name.replace("_", " "), LABEL)
    return name if var.value == "true" else joined(name, " ", var.value)


def contents(zone: ZoneView, whole: bool) -> list[Text]:
    """From the bottom up, with copies counted. A hand is sorted, unless it is wanted `whole`."""
    known = [piece for piece in zone.pieces if piece.name is not None]
    size, is_in_play = counted(len(zone.pieces), "card"), any(map(_is_in_play, zone.pieces))
    is_marked = any(piece.name is None and _is_in_play(piece) for piece in zone.pieces)
    if zone.visibility == "private" and zone.key is None and known and not (is_marked or whole):
        known.sort(key=lambda piece: piece.order)
        first, *rest = (_copies(piece, n, whole) for piece, n in Counter(known).items())
        some = "" if len(known) == len(zone.pieces) else f"{size}, among them "
        return [joined(some, first), *rest]
    runs = [(piece, len(list(run))) for piece, run in groupby(zone.pieces)]
    if len(known) == 1 < len(zone.pieces) and known[0] is zone.pieces[-1] and not is_in_play:
        return [joined(f"{size}, with ", piece_text(known[0], whole), " on top")]
    if whole or is_in_play or not is_long(zone):
        return [_copies(piece, n, whole) for piece, n in runs]
    top = [_copies(PieceView(p.name, p.kind, "", (), ()), n, False) for p, n in runs[::-1]]
    top[_TOP_SHOWN:] = [text("…", DIM)] if top[_TOP_SHOWN:] else []
    return [joined(f"{size}; from the top: ", top[0]), *top[1:]]


def is_long(zone: ZoneView) -> bool:
    """Whether it has many different cards, or some that are unknown."""
    is_known = all(piece.name is not None for piece in zone.pieces)
    return len(list(groupby(zone.pieces))) > _MOST_LISTED or not is_known


def without_captions(zone: ZoneView) -> ZoneView:
    return evolve(zone, pieces=tuple(evolve(piece, caption="") for piece in zone.pieces))


def _is_in_play(piece: PieceView) -> bool:
    """A piece that bears marks or other pieces is not lying in a pile."""
    return any(not (v.is_initial or v.quiet) for v in piece.vars) or any(
        zone.pieces for zone in piece.zones
    )


def _copies(piece: PieceView, number: int, whole: bool) -> Text:
    if piece.name is None and not _details(piece, whole):
        return text(f"{number} unknown", DIM)
    return piece_text(piece, whole, f" ×{number}" if number > 1 else "")


def piece_text(piece: PieceView, whole: bool = False, copies: str = "") -> Text:
    details = "; ".join(_details(piece, whole))
    name = "a card" if piece.name is None else piece.name or piece.kind
    return joined(f"{name}{copies}", text(f" ({details})" if details else "", DIM))


def _details(piece: PieceView, whole: bool) -> list[str]:
    details = [piece.caption] if piece.caption else []
    shown = (var for var in piece.vars if not var.is_initial and (whole or not var.quiet))
    details += [", ".join(marks)] if (marks := [variable_text(var).plain for var in shown]) else []
    for zone in (zone for zone in piece.zones if zone.pieces and (whole or not zone.quiet)):
        is_named = all(held.name and held.name in (piece.name or "") for held in zone.pieces)
        if whole or not is_named:
            details.append(f"{zone.title}: {', '.join(t.plain for t in contents(zone, whole))}")
    return details
