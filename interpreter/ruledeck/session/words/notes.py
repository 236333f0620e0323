"""What a front end shows beside a move or a piece, in the game's own words."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from contextlib import suppress

from attrs import frozen

from ruledeck.engine import Design, Inspector, Move, Piece, Preview, State, ZoneView, is_move
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir.operations import Value

BLANK_VALUES = ("false", "none", "nothing", "")  # those that are not worth printing
# A zone with one of these words in its name is a pile, however few cards it has.
_PILE_WORDS = {
    "bin", "discard", "discards", "grave", "graveyard", "heap", "pile", "spent", "taken", "trash",
}  # fmt: skip
_RULE_NUMBERS = re.compile(r"\s*\([A-Z][A-Z0-9]*-\w[^)]*\)")


@frozen
class CardFace:
    """`fields` pairs each printed field's name with its value, which is empty for a plain flag."""

    name: str
    kind: str
    fields: tuple[tuple[str, str], ...]
    text: str
    caption: str = ""


@frozen
class MoveNote:
    """`about` describes the action, and is the same for all its moves. The rest is this move's own.

    `effect` is the game's `effect_text`, or else what the first known piece in the move says.
    Then it `is_card_text`, and does not say what the action does with that piece.
    `owners` has a seat for each piece in the move that belongs to a player.
    """

    about: str
    price: str
    effect: str
    owners: tuple[int, ...]
    is_card_text: bool


def description(rule: model.Rule) -> str:
    """The comment above it, less any rule numbers in brackets."""
    return _RULE_NUMBERS.sub("", rule.description)


def design_face(inspector: Inspector, design: Design, seat: int | None = None) -> CardFace:
    """What is printed on a card. Before play, `Inspector.of_setup` will do."""
    fields = []
    for field, value in inspector.printed(design):
        shown = inspector.text(value, seat)
        is_unset = shown == "0" and field.has_default  # a column that this card leaves empty
        is_worded = isinstance(value, model.Ability) and design.text  # the text says what it does
        if shown not in BLANK_VALUES and not (is_unset or is_worded or field.quiet):
            fields.append((field.name.replace("_", " "), "" if shown == "true" else shown))
    return CardFace(design.name, str(design.kind), tuple(fields), design.text)


def piece_face(inspector: Inspector, piece: Piece, seat: int | None) -> CardFace | None:
    """The same, with the piece's name and caption as they now stand. None if it is unknown."""
    if not inspector.knows(seat, piece):
        return None
    printed = design_face(inspector, piece.design, seat)
    view = inspector.piece_view(piece, seat)
    return CardFace(view.name or "", printed.kind, printed.fields, printed.text, view.caption)


def move_notes(state: State, moves: Sequence[Move]) -> list[MoveNote]:
    """A note for each of these legal moves, from the knowledge of the player to move."""
    inspector = Inspector(state)
    previews = inspector.previews([move.value for move in moves], state.player)
    unlocated = inspector.unlocated_pieces()
    return [
        _note(inspector, move, preview, unlocated.get(str(move), ()))
        for move, preview in zip(moves, previews, strict=True)
    ]


def _note(
    inspector: Inspector, move: Move, preview: Preview, unlocated: Container[Piece]
) -> MoveNote:
    answer = move.value
    pieces = [piece for piece in _pieces(answer) if piece not in unlocated]
    owners = (inspector.owner(inspector.zone_of(piece)) for piece in pieces)
    return MoveNote(
        description(answer[0]) if is_move(answer) else "",
        ", ".join(preview.costs),
        preview.effect or _first_face(inspector, pieces, inspector.state.player),
        tuple(owner.seat for owner in owners if owner),
        is_card_text=not preview.effect,
    )


def _pieces(answer: Value) -> list[Piece]:
    if is_move(answer):
        answer = answer[answer[0].given + 1 : len(answer[0].parameters) + 1]
    if type(answer) is tuple:
        return [piece for item in answer for piece in _pieces(item)]
    return [answer] if isinstance(answer, Piece) else []


def _first_face(inspector: Inspector, pieces: list[Piece], seat: int) -> str:
    for piece in pieces:
        with suppress(RuleError):  # a faulty caption is reported when the table is drawn
            if face := piece_face(inspector, piece, seat):
                parts = dict.fromkeys(filter(None, (face.caption, face.text)))
                return ". ".join(parts)
    return ""


def is_named_as_pile(zone: ZoneView) -> bool:
    return not _PILE_WORDS.isdisjoint(zone.name.split("_"))
