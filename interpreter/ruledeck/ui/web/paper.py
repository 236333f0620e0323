"""Cards for paper: one HTML file with nine poker-sized cards to a sheet, and no script.

A face's markup is that of `wholeFace` in `static/cards.js`, and the same `faces.css` styles both.
"""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from html import escape
from pathlib import PurePath

from attrs import evolve, frozen

from ruledeck.engine import Design, Game, Inspector
from ruledeck.errors import RuleError, UsageError
from ruledeck.ir import model
from ruledeck.session import CardFace, design_face
from ruledeck.ui.web import assets
from ruledeck.ui.web.drawing.faces import Face, is_holder, styled
from ruledeck.ui.web.handout import handout
from ruledeck.validation.baseline import plain_game

_ACROSS = 3
_PER_SHEET = _ACROSS * _ACROSS
_MOST_CARDS = 5000
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


@frozen
class Printout:
    html: str
    cards: int
    sheets: int
    has_handout: bool


@frozen
class _Stock:
    """How many copies of one card a game needs."""

    design: Design
    face: CardFace
    copies: int


def printout(game: Game, everything: bool = False, one_each: bool = False) -> Printout:
    """For a variant, or a game with options set: a handout, and the cards that it changes."""
    stock = _stock(game)
    pages = []
    if game.rules.variants or game.options:
        base = plain_game(game)
        if base.rules.least <= game.players <= base.rules.most:
            base = base.configured(game.players)
        before = _stock(base)
        changed = _changed(stock, before, game.rules)
        pages.append(handout(base, game, _card_changes(stock, before, changed)))
        stock = stock if everything else changed
    copies = [1 if one_each else each.copies for each in stock]
    if sum(copies) > _MOST_CARDS:
        raise UsageError(f"that is {sum(copies):,} cards, over {_MOST_CARDS:,}; try --one-each")
    cards = [
        card
        for each, number in zip(stock, copies, strict=True)
        for card in [_card(styled(each.face, each.design, game.rules))] * number
    ]
    if not (cards or pages):
        raise UsageError(f"{game.title} has no cards to print")
    sheets = [_sheet(cards[at : at + _PER_SHEET]) for at in range(0, len(cards), _PER_SHEET)]
    return Printout(_document(game.title, pages + sheets), len(cards), len(sheets), bool(pages))


def default_name(game: Game) -> str:
    return f"{PurePath(game.rules.sources.roots[-1]).stem}-cards.html"


def _stock(game: Game) -> list[_Stock]:
    """Each card as often as it is declared, or as the table holds it when play begins."""
    setup = Inspector.of_setup(game)
    cards = (card for card in game.rules.cards.values() if not card.removed)
    copies = Counter({setup.design(card): setup.constant(card.values["copies"]) for card in cards})
    tables = [setup]
    with suppress(RuleError):  # cards can be printed before the rules are finished
        tables.append(Inspector(game.start(0)))
    for table in tables:
        copies |= Counter(piece.design for piece in table.pieces() if not is_holder(piece.design))
    faces = {design: design_face(setup, design) for design in copies}
    for piece in setup.pieces():
        if piece.design.card is None and piece.design in faces:  # it has no printed name
            faces[piece.design] = evolve(faces[piece.design], name=setup.text(piece))
    return [_Stock(design, faces[design], number) for design, number in copies.items() if number]


def _changed(stock: list[_Stock], before: list[_Stock], rules: model.Rules) -> list[_Stock]:
    """Every copy of a card that is new or amended, and the extra copies of any other."""
    had = {each.face: each.copies for each in before}
    amended = {rule for amendment in rules.amendments for rule in amendment.rules}
    names = {each.face.name: each for each in before}
    found = []
    for each in stock:
        old = names.get(each.face.name)
        is_amended = each.design.card in amended and old and old.copies == each.copies
        extra = each.copies - (0 if is_amended else had.get(each.face, 0))
        if extra > 0:
            found.append(evolve(each, copies=extra))
    return found


def _card_changes(stock: list[_Stock], before: list[_Stock], changed: list[_Stock]) -> list[str]:
    """What to do to a copy of the plain game."""
    printed = {each.face.name: each.copies for each in changed}
    needed = {each.face.name: each.copies for each in stock}
    surplus = {
        each.face.name: each.copies + printed.get(each.face.name, 0) - needed.get(each.face.name, 0)
        for each in before
    }
    steps = {"Take out": surplus, "Put in": printed}
    return [
        f"{verb} {', '.join(listed)}."
        for verb, copies in steps.items()
        if (listed := [f"{name} ×{number}" for name, number in copies.items() if number > 0])
    ]


def _span(classes: str, content: str, attributes: str = "") -> str:
    """`content` is HTML."""
    return f'<span class="{classes}"{attributes}>{content}</span>'


def _card(face: Face) -> str:
    text = _span("text", escape(face.text))
    if pips := face.pips:
        index = _span("index", f"{pips.rank}<span>{pips.suit}</span>")
        content = index + _span("pip", pips.suit or pips.rank) + text
        return _span("frame", _span("face playing", content, " data-red" if pips.is_red else ""))
    price = _span("price", escape(face.price)) if face.price else ""
    stats = (_span("stat", f"{escape(s.label)} <b>{escape(s.value)}</b>") for s in face.stats)
    art = f' data-pattern="{face.pattern}" data-monogram="{escape(face.monogram)}"'
    parts = (
        _span("heading", _span("name", escape(face.name)) + price),
        _span("art", "", art),
        _span("kind", escape(" · ".join([face.kind, *face.traits]))),
        _span("stats", "".join(stats)),
        text,
    )
    look = f' style="--hue: {face.hue}" data-shade="{face.shade}" data-length="{face.length}"'
    return _span("frame", _span("face", "".join(parts), look))


def _sheet(cards: list[str]) -> str:
    marks = (
        f'<i class="cut {way}" style="--line: {line}"></i>'
        for way in ("across", "down")
        for line in range(_ACROSS + 1)
    )
    return "\n".join(
        ['<section class="sheet"><div class="cards">', *marks, *cards, "</div></section>"]
    )


def _document(title: str, pages: list[str]) -> str:
    return "\n".join([
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{escape(title)}</title>",
        f"<style>\n{assets.text('faces.css')}\n{assets.text('paper.css')}</style>",
        "</head>\n<body>",
        *pages,
        "</body>\n</html>\n",
    ])  # fmt: skip
