"""Words the answers to `why` and `explain`: which requirements fail, and what made a value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from ruledeck.engine import Hidden, Inspector, Piece, State, Use, Zone, folded
from ruledeck.errors import CheckError, RuleError, UsageError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value
from ruledeck.source import Span

_MOST_LINES = 30
_DEEPEST_INDENT = 8
# A def of one piece, given by its name or square: `strength Script`, `strength(d6)`.
_DEF_OF_PIECE = re.compile(r'(?P<name>\w+)\s*[ (]\s*"?(?P<piece>.+?)"?\s*\)?')


def why(state: State, seat: int | None, typed: str) -> Iterator[str]:
    for reason in Inspector(state).why(typed, seat, may_be_short=True):
        refusal = reason.refusal
        lead = "" if reason.move == typed else f"{reason.move}: "
        yield f"• {lead}{refusal.reason}"
        if refusal.span:
            needed = refusal.condition.span if refusal.condition else refusal.span
            yield f"    needs {_one_line(needed)}"
        yield from (f"    {written} = {value}" for written, value in reason.values)
        if refusal.span:
            yield f"    at {refusal.span}"


class Explainer:
    """Says how values come about, as far as one seat can tell. The seat None sees everything."""

    def __init__(self, state: State, seat: int | None) -> None:
        self.state = state
        self.seat = seat
        self.inspector = Inspector(state)

    def explain(self, typed: str) -> list[str]:
        """Raises CheckError for text that is no expression, and UsageError if it has no answer."""
        try:
            return self._def_of_piece(typed) or self._expression(typed)
        except Hidden as error:
            raise UsageError(error.message) from None
        except RuleError as error:
            # The message could name a card that the seat does not know.
            message = str(error) if self.seat is None else "that has no value at present"
            raise UsageError(message) from None

    def effects_on(self, piece: Piece) -> list[str]:
        """Each of a known piece's numbers that some other card is changing."""
        lines = []
        for definition in self.state.game.rules.defs:
            is_number = definition.returns in (t.INT, t.NUMBER)
            if is_number and definition.hooks and _takes(definition, piece):
                with suppress(RuleError):
                    use = self.inspector.derive_call(definition, (piece,), self.seat)
                    if any(change.bearer for change in use.changes):
                        lines += self._uses([use], depth=0)
        return lines

    def known_pieces(self) -> list[Piece]:
        inspector = self.inspector
        return [piece for piece in inspector.pieces() if inspector.knows(self.seat, piece)]

    def lies_at(self, piece: Piece, key: str) -> bool:
        """Whether it is in an indexed zone of this key, such as a square, at any depth."""
        zone = self.inspector.zone_of(piece)
        if zone is None:
            return False
        if zone.declared.keys and folded(self.text(zone.key)) == key:
            return True
        return isinstance(zone.holder, Piece) and self.lies_at(zone.holder, key)

    def text(self, value: Value) -> str:
        return self.inspector.text(value, self.seat)

    def _def_of_piece(self, typed: str) -> list[str]:
        match = _DEF_OF_PIECE.fullmatch(typed)
        if not match:
            return []
        named = [each for each in self.state.game.rules.defs if each.name == match["name"]]
        if not named:
            return []
        definition = named[-1]
        wanted = folded(match["piece"])
        uses = [
            self.inspector.derive_call(definition, (piece,), self.seat)
            for piece in self.known_pieces()
            if folded(self.text(piece)) == wanted or self.lies_at(piece, wanted)
            if _takes(definition, piece)
        ]
        distinct = dict.fromkeys(tuple(self._call(use, [])) for use in uses)
        return [line for lines in distinct for line in lines]

    def _expression(self, typed: str) -> list[str]:
        snippet = self._checked(typed)
        if snippet.value is None or not snippet.is_pure:
            raise UsageError("`explain` takes a value, and that would change the game")
        derivation = self.inspector.derive(snippet, self.seat)
        uses = derivation.uses
        if isinstance(snippet.value, ir.CallDef) and uses:
            return self._call(uses[-1], uses[:-1])
        whole = _one_line(snippet.value.span)
        return [
            f"{typed} = {self._value(derivation.value)}",
            *(f"  {written} = {value}" for written, value in derivation.parts if written != whole),
            *self._uses([use for use in uses if use.is_changed], depth=1),
        ]

    def _checked(self, typed: str) -> model.Snippet:
        """`me` stands for the seat that asks."""
        game = self.state.game
        try:
            return game.checked.snippet(typed, game.seats)
        except CheckError:
            me = game.seats[self.state.player if self.seat is None else self.seat]
            with suppress(CheckError):
                return game.checked.snippet(re.sub(r"\bme\b", me, typed), game.seats)
            raise

    def _call(self, use: Use, in_arguments: list[Use]) -> list[str]:
        """One call of a def in full, and the changed values among its arguments."""
        head, *rest = self._uses([use], depth=0, in_full=True)
        about = [f"  {use.definition.description}"] if use.definition.description else []
        changed = self._uses([each for each in in_arguments if each.is_changed], depth=1)
        lines = [head, *about, *rest, *changed]
        if any(map(self._may_be_hidden, use.definition.hooks)):
            lines.append("  Cards that you cannot see may change it further.")
        return lines

    def _may_be_hidden(self, hook: model.Hook) -> bool:
        """Whether an unknown piece lies where this hook would work."""
        inspector = self.inspector
        unknown = (piece for piece in inspector.pieces() if not inspector.knows(self.seat, piece))
        return any(zone and zone.declared is hook.zone for zone in map(inspector.zone_of, unknown))

    def _uses(self, uses: list[Use], depth: int, in_full: bool = False) -> list[str]:
        """Each distinct use, with the changed ones inside it; `in_full`, with all those inside."""
        indent = "  " * min(depth, _DEEPEST_INDENT)
        blocks: dict[tuple[str, ...], None] = {}
        for use in uses:
            own = [indent + line for line in self._steps(use, in_full)]
            inner = [each for each in use.inner if in_full or each.is_changed]
            blocks[(*own, *self._uses(inner, depth + 1))] = None
        lines = [line for block in blocks for line in block]
        return lines if len(lines) <= _MOST_LINES else [*lines[:_MOST_LINES], f"{indent}  …"]

    def _steps(self, use: Use, in_full: bool) -> Iterator[str]:
        arguments = ", ".join(self.inspector.word(each, self.seat) for each in use.arguments)
        call = use.definition.name + (f"({arguments})" if arguments else "")
        yield f"{call} = {self._value(use.value)}"
        if use.changes or in_full:
            yield f"  {self._value(use.own)} by the rule at {use.definition.span}"
        for change in use.changes:
            cause = self.text(change.bearer) if change.bearer else change.hook.name or "a rule"
            yield f"  {self._value(change.value)} after {cause}, at {change.hook.span}"

    def _value(self, value: Value) -> str:
        """A zone is shown as its pieces, unless it belongs to a piece that is unknown."""
        if isinstance(value, Zone):
            holder = value.holder
            is_unknown = isinstance(holder, Piece) and not self.inspector.knows(self.seat, holder)
            if value.level or not is_unknown:
                return self.text(self.inspector.contents(value))
        return self.text(value)


def _takes(definition: model.Def, piece: Piece) -> bool:
    """Whether the def can be called with this piece alone."""
    kinds = [t.present(parameter.type) for parameter in definition.parameters]
    return len(kinds) == 1 and kinds[0] in piece.design.kinds


def _one_line(span: Span) -> str:
    return " ".join(span.text.split())
