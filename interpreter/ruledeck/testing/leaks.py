"""Finds what a player is shown that depends on what they may not know.

The unseen pieces and variables are dealt again, and the player's view, prompt, moves and refusals
are compared across the two deals. It looks at one instant, not at the history of the game.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any, Literal

from attrs import fields, frozen, has

from ruledeck.engine import Inspector, PieceView, State
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.source import Span

DEALS = 16  # `expect no leak` tries this many for each seat, and the fuzzer no others
_ATTEMPTS = 3  # refused moves compared in each deal

Part = Literal["moves", "refusal", "prompt", "panel", "caption", "turn", "table"]
Values = tuple[tuple[str, str], ...]


@frozen
class Leak:
    """`part` is what gives it away."""

    seat: int
    part: Part
    message: str
    span: Span
    values: Values


def leaks(state: State, seat: int, deals: Iterable[int] = range(DEALS)) -> Iterator[Leak]:
    """At most one for each deal. Raises RuleError if the true game cannot be shown."""
    return filter(None, map(Shown(state, seat).leak, deals))


class Shown:
    """What one seat is shown in the true game, to hold against other deals."""

    def __init__(
        self, state: State, seat: int, with_refusals: bool = True, with_table: bool = True
    ) -> None:
        self._with_refusals = with_refusals
        self.state = state
        self.seat = seat
        self.name = state.game.seats[seat]
        self.question = Inspector(state).question
        self.view = state.view(seat) if with_table else None
        self.moves = list(map(str, state.moves())) if state.player == seat else None

    def leak(self, deal: int) -> Leak | None:
        if self.question is None:
            return None
        refused = self._refused(deal)
        try:
            other = Inspector(self.state).redealt(self.seat, deal)
            return (self._answers(other, refused) or self._table(other)) if other else None
        except RuleError:  # the rules may count on a history that this deal does not have
            return None

    def _refused(self, deal: int) -> dict[str, list[str]]:
        """Some moves that are not legal, with the reasons. Each deal takes the next few."""
        if not (self.moves and self._with_refusals):
            return {}
        texts = Inspector(self.state).illegal_moves((deal + 1) * _ATTEMPTS)
        start = deal * _ATTEMPTS % len(texts) if texts else 0
        chosen = (texts[start:] + texts[:start])[:_ATTEMPTS]
        return {text: _reasons(self.state, text) for text in chosen}

    def _leak(self, part: Part, what: str, span: Span, values: Values) -> Leak:
        message = f"{what} depends on what {self.name} may not know"
        return Leak(self.seat, part, message, span, values)

    def _answers(self, other: State, refused: dict[str, list[str]]) -> Leak | None:
        state = self.state
        assert self.question
        if other.player != state.player:
            seats = state.game.seats
            values = _contrast(seats[state.player], seats[other.player])
            return self._leak("turn", "who is asked", self.question.span, values)
        if self.moves is None:
            return None
        moves = list(map(str, other.moves()))
        if moves != self.moves:
            return self._moves(other, self.moves, moves)
        for text, reasons in refused.items():
            if (others := _reasons(other, text)) != reasons:
                given = [r for s in (state, other) for r in s.refusals(text) if r.condition]
                odd = [r for r in given if (r.reason in reasons) != (r.reason in others)]
                spans = (refusal.span for refusal in odd or given if refusal.span)
                what = f"the reason for refusing `{text}`"
                values = _contrast("; ".join(reasons), "; ".join(others))
                return self._leak("refusal", what, next(spans, self.question.span), values)
        return None

    def _moves(self, other: State, mine: list[str], theirs: list[str]) -> Leak:
        """It blames the requirement that refuses a move in just one of the deals."""
        state = self.state
        assert self.question
        odd = [(text, other) for text in mine if text not in theirs]
        odd += [(text, state) for text in theirs if text not in mine]
        if not odd:
            span, values = self.question.span, _contrast(", ".join(mine), ", ".join(theirs))
            return self._leak("moves", f"the order of {self.name}'s moves", span, values)
        text, refusing = odd[0]
        refusal = refusing.refusals(text)[0]
        values = _contrast(*("refused" if s is refusing else "legal" for s in (state, other)))
        if refusal.condition:
            causes = Inspector(refusing).deciding_values(refusal.condition, refusal.locals)
            values += tuple((f"where it is refused, {name}", value) for name, value in causes)
        span = refusal.span or self.question.span
        return self._leak("moves", f"whether {self.name} may play `{text}`", span, values)

    def _table(self, other: State) -> Leak | None:
        state, mine = self.state, self.view
        if mine is None or mine == (theirs := other.view(self.seat)):
            return None
        assert self.question
        rules, node = state.game.rules, self.question
        if mine.prompt != theirs.prompt:
            values = _contrast(mine.prompt, theirs.prompt)
            return self._leak("prompt", f"{self.name}'s prompt", (node.prompt or node).span, values)
        for panel, one, another in zip(rules.panels, mine.panels, theirs.panels, strict=True):
            if one != another:
                rows = next(p for p in zip_longest(one.rows, another.rows) if p[0] != p[1])
                values = _contrast(*(" ".join(row or ()) for row in rows))
                return self._leak("panel", f'the panel "{panel.name}"', panel.span, values)
        owner, name, one, another = _first_difference(mine, theirs)
        values = _contrast(str(one), str(another))
        if name == "caption":
            caption = rules.prelude["caption"]
            assert isinstance(caption, model.Def)
            what = f"the caption of {owner.name}"
            span = caption.hooks[0].span if caption.hooks else caption.span
            return self._leak("caption", what, span, values)
        what, span = _drawn(state, owner, name, node)
        return self._leak("table", what, span, values)


def _drawn(state: State, owner: Any, name: str, node: ir.Node) -> tuple[str, Span]:
    """Words and a place for a part of the table that no `show` or caption draws."""
    rules = state.game.rules
    if isinstance(owner, PieceView):
        kinds = (k for kind in rules.kinds if str(kind) == owner.kind for k in kind.lineage()[::-1])
        shown = next((kind.shown for kind in kinds if kind.shown), None)
        return f"the name of {owner.name}", (shown or node).span
    places = (place for place in rules.places if place.name == getattr(owner, "name", None))
    place = next(places, None)
    return (f"`{place.name}`", place.span) if place else (f"the table's {name}", node.span)


def _first_difference(one: Any, another: Any) -> tuple[Any, str, Any, Any]:
    """The innermost part of two views that differs: its holder, its field and both values."""
    name = next(
        f.name for f in fields(type(one)) if getattr(one, f.name) != getattr(another, f.name)
    )
    mine, theirs = getattr(one, name), getattr(another, name)
    if type(mine) is tuple and len(mine) == len(theirs):
        mine, theirs = next(pair for pair in zip(mine, theirs, strict=True) if pair[0] != pair[1])
        if has(type(mine)):
            return _first_difference(mine, theirs)
    return one, name, mine, theirs


def _reasons(state: State, text: str) -> list[str]:
    """Those that the rules give. The engine's own follow from the list of moves."""
    return [refusal.reason for refusal in state.refusals(text) if refusal.condition]


def _contrast(mine: str, theirs: str) -> Values:
    return ("in this game", mine), ("in another that looks the same", theirs)
