"""What a player can look up: a card, an action, and the values that `explain` knows."""

from __future__ import annotations

import re
from collections.abc import Iterable

from rich.text import Text

from ruledeck.engine import (
    PIECES,
    Design,
    Piece,
    Reader,
    State,
    folded,
    log,
    owner_of,
    reading,
    views,
)
from ruledeck.errors import UsageError
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.ir.analysis.usage import in_play
from ruledeck.source import did_you_mean
from ruledeck.ui.terminal import explaining
from ruledeck.ui.terminal.screen import BOLD, DIM, LABEL, Screen, joined, text
from ruledeck.ui.terminal.table import BLANK_VALUES, piece_text

_MOST_CARDS = 6  # described at once; more are only named


def actions(state: State) -> dict[str, model.Routine]:
    routines = state.program.rules.routines
    return {folded(r.name): r for r in routines if r.word == "action" and not r.removed}


def description(rule: model.Rule) -> str:
    """The comment above it, less any rule numbers in brackets."""
    return re.sub(r"\s*\([A-Z][A-Z0-9]*-\w[^)]*\)", "", rule.description)


def first_sentence(rule: model.Rule) -> str:
    return re.split(r"(?<=\.) ", description(rule))[0]


def values(state: State) -> list[model.Def]:
    """The game's own numbers about players and cards that can change during play."""
    rules = state.program.rules
    used = in_play(rules, tools=False)
    return [
        each
        for each in rules.defs
        if each in used
        and each.returns in (t.INT, t.NUMBER)
        and not each.stateless
        and rules.origins.get(each.span.source.name) != "library"
        and all(p.type == t.PLAYER or isinstance(p.type, t.Kind) for p in each.parameters)
    ]


def _known(reader: Reader) -> list[Piece]:
    return [piece for piece in reader.heap[PIECES] if reader.knows(piece)]


def card_names(state: State, seat: int | None) -> list[str]:
    """Every printed card, whose list is no secret, and each piece that the seat knows."""
    reader = state.reader(seat)
    with reading(state.program, state.heap):
        made = [reader.name(piece) for piece in _known(reader)]
    printed = [card.name for card in state.program.rules.cards.values() if not card.removed]
    return sorted({*printed, *made} - {""})


def cards(screen: Screen, state: State, seat: int | None, typed: str) -> list[Text]:
    """The cards of this name or on this square; with no name, those in the seat's own hand."""
    reader, wanted = state.reader(seat), folded(typed.strip('"'))
    with reading(state.program, state.heap):
        known = _known(reader)
        if not wanted:
            return _in_hand(screen, reader, known, state.player if seat is None else seat)
        names = card_names(state, seat)
        found = [name for name in names if folded(name) == wanted]
        if not found and (there := [p for p in known if explaining.lies_at(reader, p, wanted)]):
            there = [piece for piece in there if piece.design.card] or there
            return [line for p in there for line in _card(screen, state, seat, p.design, [p])]
        found = (
            found
            or [name for name in names if folded(name).startswith(wanted)]
            or [name for name in names if wanted in folded(name)]
        )
        if not found:
            hint = did_you_mean(typed, names)
            raise UsageError(f"you know of no card called `{typed}`" + (hint and f"; {hint}"))
        if len(found) > _MOST_CARDS:
            return screen.flow(text("Which? "), [text(name) for name in found], ", ")
        printed = state.program.rules.cards
        designs: dict[Design, list[Piece]] = {
            state.program.designs[printed[name]]: [] for name in found if name in printed
        }
        for piece in known:
            if piece.design in designs or reader.name(piece) in found:
                designs.setdefault(piece.design, []).append(piece)
        return [
            line
            for design, pieces in designs.items()
            for line in _card(screen, state, seat, design, pieces)
        ]


def _in_hand(screen: Screen, reader: Reader, known: Iterable[Piece], seat: int) -> list[Text]:
    rows: dict[str, str] = {}
    for piece in known:
        zone = reader.heap[piece.at]
        owner = owner_of(reader.heap, zone)
        if zone.level == "private" and owner and owner.seat == seat:
            view = views.piece_view(reader, piece)
            caption = f"({view.caption}) " if view.caption else ""
            rows[view.name or ""] = caption + piece.design.text
    if not rows:
        raise UsageError("you hold no cards; `card NAME` describes any card in the game")
    return screen.described([(text(name, BOLD), about) for name, about in rows.items()])


def _card(
    screen: Screen, state: State, seat: int | None, design: Design, pieces: list[Piece]
) -> list[Text]:
    reader = state.reader(seat)
    name = design.name if design.card or not pieces else reader.name(pieces[0])
    printed = zip(design.shape.fields, map(reader.text, design.printed), strict=True)
    facts = [text(str(design.shape.kind), DIM)] + [
        joined(text(field.name.replace("_", " "), LABEL), "" if value == "true" else f" {value}")
        for field, value in printed
        if value not in BLANK_VALUES
    ]
    lines = screen.flow(joined(text(name, BOLD), "   "), facts, "   ")
    notes = design.text.split("\n") if design.text else []
    places: dict[tuple[str, ...], int] = {}
    for piece in pieces:
        zone = log.zone_title(Reader(state.program, state.heap, seat, True), state.heap[piece.at])
        shown = f"In {zone}: {piece_text(views.piece_view(reader, piece)).plain}"
        place = (shown, *(f"  {line}" for line in explaining.effects_on(state, seat, piece)))
        places[place] = places.get(place, 0) + 1
    lines += [part for note in notes for part in screen.wrapped(text(f"  {note}"), 2)]
    for (shown, *effects), copies in places.items():
        for line in (shown + (f" ×{copies}" if copies > 1 else ""), *effects):
            lines += screen.wrapped(text(f"  {line}", DIM))
    return lines
