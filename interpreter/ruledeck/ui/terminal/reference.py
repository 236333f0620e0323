"""What a player can look up: a card, an action, and the values that `explain` knows."""

from __future__ import annotations

from collections import Counter

from rich.text import Text

from ruledeck.engine import Design, Inspector, Piece, State, folded
from ruledeck.errors import UsageError
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.ir.analysis.usage import in_play
from ruledeck.session import design_face
from ruledeck.source import did_you_mean
from ruledeck.ui.terminal.explaining import Explainer
from ruledeck.ui.terminal.layout.screen import BOLD, DIM, LABEL, Screen, joined, text
from ruledeck.ui.terminal.layout.zones import piece_text

_MOST_CARDS = 6  # described at once; more are only named


def actions(state: State) -> dict[str, model.Routine]:
    routines = state.game.rules.routines
    found = (each for each in routines if each.word == "action" and not each.is_ability)
    return {folded(each.name): each for each in found if not each.removed}


def values(state: State) -> list[model.Def]:
    """The game's own numbers about players and cards that can change during play."""
    rules = state.game.rules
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


def card_names(state: State, seat: int | None) -> list[str]:
    """Every printed card, whose list is no secret, and each piece that the seat knows."""
    explainer = Explainer(state, seat)
    known = map(explainer.text, explainer.known_pieces())
    printed = [card.name for card in state.game.rules.cards.values() if not card.removed]
    return sorted({*printed, *known} - {""})


def cards(screen: Screen, state: State, seat: int | None, typed: str) -> list[Text]:
    """The cards of this name or on this square; with no name, those in the seat's own hand."""
    explainer = Explainer(state, seat)
    wanted = folded(typed.strip('"'))
    if not wanted:
        return _in_hand(screen, explainer)
    names = card_names(state, seat)
    found = [name for name in names if folded(name) == wanted]
    known = explainer.known_pieces()
    if not found and (there := [piece for piece in known if explainer.lies_at(piece, wanted)]):
        there = [piece for piece in there if piece.design.card] or there
        return [line for piece in there for line in _card(screen, explainer, piece.design, [piece])]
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
    printed = state.game.rules.cards
    designs: dict[Design, list[Piece]] = {
        Inspector(state).design(printed[name]): [] for name in found if name in printed
    }
    for piece in known:
        if piece.design in designs or explainer.text(piece) in found:
            designs.setdefault(piece.design, []).append(piece)
    return [
        line
        for design, pieces in designs.items()
        for line in _card(screen, explainer, design, pieces)
    ]


def _in_hand(screen: Screen, explainer: Explainer) -> list[Text]:
    """An author is shown the hand of the player to move."""
    inspector = explainer.inspector
    seat = explainer.state.player if explainer.seat is None else explainer.seat
    rows: dict[str, str] = {}
    for piece in explainer.known_pieces():
        zone = inspector.zone_of(piece)
        owner = inspector.owner(zone)
        if zone and zone.level == "private" and owner and owner.seat == seat:
            view = inspector.piece_view(piece, explainer.seat)
            caption = f"({view.caption}) " if view.caption else ""
            rows[view.name or ""] = caption + piece.design.text
    if not rows:
        raise UsageError("you hold no cards; `card NAME` describes any card in the game")
    return screen.described([(text(name, BOLD), about) for name, about in rows.items()])


def _card(screen: Screen, explainer: Explainer, design: Design, pieces: list[Piece]) -> list[Text]:
    """What is printed on a card, and then where these copies of it are."""
    inspector = explainer.inspector
    name = design.name if design.card or not pieces else explainer.text(pieces[0])
    face = design_face(inspector, design, explainer.seat)
    facts = [text(face.kind, DIM)]
    facts += [joined(text(field, LABEL), value and f" {value}") for field, value in face.fields]
    lines = screen.flow(joined(text(name, BOLD), "   "), facts, "   ")
    for note in design.text.split("\n") if design.text else ():
        lines += screen.wrapped(text(f"  {note}"), 2)
    for (place, *effects), copies in Counter(_status(explainer, p) for p in pieces).items():
        for line in (place + (f" ×{copies}" if copies > 1 else ""), *effects):
            lines += screen.wrapped(text(f"  {line}", DIM))
    return lines


def _status(explainer: Explainer, piece: Piece) -> tuple[str, ...]:
    """A line for where the piece is, and then the effects on it."""
    inspector = explainer.inspector
    zone = inspector.zone_of(piece)
    assert zone
    # A piece that is part of another, in a zone that players are not shown, is where that one is.
    while zone.declared.quiet and isinstance(zone.holder, Piece):
        zone = inspector.zone_of(zone.holder)
        assert zone
    title = inspector.zone_title(zone, explainer.seat)
    shown = piece_text(inspector.piece_view(piece, explainer.seat)).plain
    return (f"In {title}: {shown}", *(f"  {line}" for line in explainer.effects_on(piece)))
