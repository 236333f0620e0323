"""The answers to `why` and `explain`: which requirements fail, and which effects made a value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from attrs import Factory, define

from ruledeck.engine import explain, snippets
from ruledeck.engine.evaluator import Lazy
from ruledeck.engine.failures import FAILURES, reading
from ruledeck.engine.menu import folded
from ruledeck.engine.refusals import Refusal
from ruledeck.engine.state import State
from ruledeck.engine.text import Reader
from ruledeck.engine.tracing import Function, Tracer
from ruledeck.engine.values import PIECES, Heap, Piece, Zone
from ruledeck.errors import CheckError, RuleError, UsageError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ui.terminal.discretion import Hidden, as_known_to, met_secret

_MOST_LINES = 30
_MOST_TRIED, _MOST_REASONS = 100, 6  # ways of finishing a move, and different reasons
_SECRET = "the rules refuse it, for a reason that depends on something you cannot see"


def refusals(state: State, seat: int | None, typed: str) -> list[tuple[str, Refusal]]:
    """Why a move is refused, as far as the seat can tell, each reason with the move it is for.

    For the beginning of a move, such as `hack`, they are the reasons for each way of finishing it.
    """
    return _refusals(_shadow(state, seat), typed)


def _shadow(state: State, seat: int | None) -> State:
    state.menu()  # the copy shares it, so moves are named by the real rules
    return as_known_to(state, seat)


def _refusals(shadow: State, typed: str) -> list[tuple[str, Refusal]]:
    found: dict[str, tuple[str, Refusal]] = {}
    pending, tried = [typed], 0
    while pending and tried < _MOST_TRIED and len(found) < _MOST_REASONS:
        text, tried = pending.pop(0), tried + 1
        if shadow.index_of(text) is not None:
            continue
        reasons = _reasons(shadow, text)
        if reasons[0].choices:
            pending[:0] = [f"{text} {choice}" for choice in reasons[0].choices]
        for reason in reasons if text == typed else reasons[:1]:
            if not reason.choices:
                found.setdefault(
                    reason.reason if text == typed else str(reason.span), (text, reason)
                )
    return list(found.values()) or [(typed, _reasons(shadow, typed)[0])]


def _reasons(shadow: State, typed: str) -> list[Refusal]:
    found: list[Refusal] = []
    with suppress(Hidden):
        found = shadow.refusals(typed)
    is_secret = met_secret(shadow) and not any(refusal.condition for refusal in found)
    return [Refusal(_SECRET)] if is_secret else found


def why(state: State, seat: int | None, typed: str) -> Iterator[str]:
    shadow = _shadow(state, seat)
    for move, refusal in _refusals(shadow, typed):
        yield f"• {refusal.reason}" if move == typed else f"• {move}: {refusal.reason}"
        if refusal.span:
            needed = refusal.condition.span if refusal.condition else refusal.span
            yield f"    needs {' '.join(needed.text.split())}"
        if refusal.condition and refusal.frame is not None:
            with reading(shadow.program, shadow.heap):
                values = explain.values(shadow.reader(seat), refusal.condition, refusal.frame)
            yield from (f"    {written} = {value}" for written, value in values)
        if refusal.span:
            yield f"    at {refusal.span}"


@define
class _Use:
    """One use of a def: its own value, then each `modify` that applied."""

    definition: model.Def | None = None
    arguments: tuple[Any, ...] = ()
    own: Any = None
    value: Any = None
    changes: list[tuple[model.Hook, Piece | None, Any]] = Factory(list)
    inner: list[_Use] = Factory(list)

    @property
    def is_changed(self) -> bool:
        return bool(self.changes) or any(use.is_changed for use in self.inner)


class _Recorder(Tracer):
    def __init__(self) -> None:
        self.open = [_Use()]

    def watches(self, rule: model.Def | model.Hook) -> bool:
        return isinstance(rule, model.Def) or rule.word == "modify"

    def function(self, rule: model.Def | model.Hook, function: Function) -> Function:
        def noted(heap: Heap, *arguments: Any) -> Any:
            value = function(heap, *arguments)
            if isinstance(rule, model.Def):
                self.open[-1].own = value
            elif value != arguments[-1]:
                self.open[-1].changes.append((rule, arguments[-2], value))
            return value

        return noted

    def around(self, definition: model.Def, function: Function) -> Function:
        def used(heap: Heap, *arguments: Any) -> Any:
            self.open.append(use := _Use(definition, arguments))
            try:
                use.value = function(heap, *arguments)
            finally:
                self.open.pop()
            self.open[-1].inner.append(use)
            return use.value

        return used


def _recording(state: State, seat: int | None) -> tuple[State, _Use]:
    recorder = _Recorder()
    shadow = as_known_to(state, seat, recorder)
    walker = shadow.program.walker
    plain = walker.defs
    walker.defs = Lazy(lambda definition: recorder.around(definition, plain[definition]))
    return shadow, recorder.open[0]


def explanation(state: State, seat: int | None, typed: str) -> list[str]:
    """Raises CheckError for text that is no expression, and UsageError if it has no answer."""
    try:
        if lines := _of_named_thing(state, seat, typed):
            return lines
        snippet = _checked(state, state.player if seat is None else seat, typed)
        if snippet.value is None or not snippet.is_pure:
            raise UsageError("`explain` takes a value, and that would change the game")
        shadow, root = _recording(state, seat)
        frame: list[Any] = [None] * snippet.size
        snippets.execute(shadow, snippet.body, frame)
        value = snippets.evaluate(shadow, snippet.value, frame)
        reader, uses = shadow.reader(seat), list(root.inner)
        with reading(shadow.program, shadow.heap):
            if isinstance(snippet.value, ir.CallDef) and uses:
                return _told(reader, uses[-1], uses[:-1])
            lines = [f"{typed} = {_worded(reader, value)}"]
            parts = explain.values(reader, snippet.value, frame)
            named = [part for part in parts if part[0] != " ".join(snippet.value.span.text.split())]
            lines += [f"  {written} = {worth}" for written, worth in named]
            return lines + _lines(reader, [use for use in uses if use.is_changed], 1)
    except Hidden as error:
        raise UsageError(error.message) from None
    except RuleError as error:
        # The message could name a card that the seat does not know.
        raise UsageError(str(error) if seat is None else "that has no value at present") from None


def _checked(state: State, seat: int, typed: str) -> model.Snippet:
    checked, seats = state.game.checked, state.game.seats
    try:
        return checked.snippet(typed, seats)
    except CheckError:
        with suppress(CheckError):
            return checked.snippet(re.sub(r"\bme\b", seats[seat], typed), seats)
        raise


def _of_named_thing(state: State, seat: int | None, typed: str) -> list[str]:
    """A def of one piece, by its name or square: `strength Script`, `strength(d6)`."""
    match = re.fullmatch(r'(\w+)\s*[ (]\s*"?(.+?)"?\s*\)?', typed)
    wanted = [d for d in state.program.rules.defs if match and d.name == match[1]]
    if not (match and wanted):
        return []
    reader, name = state.reader(seat), folded(match[2])
    with reading(state.program, state.heap):
        pieces = [
            piece
            for piece in state.heap[PIECES]
            if reader.knows(piece)
            and (folded(reader.name(piece)) == name or lies_at(reader, piece, name))
        ]
    told = (of_piece(state, seat, wanted[-1], piece) for piece in pieces if fits(wanted[-1], piece))
    return [line for lines in dict.fromkeys(map(tuple, told)) for line in lines]


def lies_at(reader: Reader, piece: Piece, key: str) -> bool:
    """Whether it is in an indexed zone of this key, such as a square, at any depth."""
    zone = reader.heap[piece.at]
    if zone.declared.keys and folded(reader.text(zone.key)) == key:
        return True
    return type(zone.holder) is Piece and lies_at(reader, zone.holder, key)


def fits(definition: model.Def, piece: Piece) -> bool:
    kinds = [t.present(parameter.type) for parameter in definition.parameters]
    return len(kinds) == 1 and kinds[0] in piece.design.kinds


def of_piece(state: State, seat: int | None, definition: model.Def, piece: Piece) -> list[str]:
    shadow, root = _recording(state, seat)
    with reading(shadow.program, shadow.heap):
        shadow.program.walker.defs[definition](shadow.heap, piece)
        return _told(shadow.reader(seat), root.inner[-1], [])


def effects_on(state: State, seat: int | None, piece: Piece) -> list[str]:
    """Each of a known piece's numbers that some other card is changing."""
    lines = []
    for definition in state.program.rules.defs:
        if definition.returns in (t.INT, t.NUMBER) and definition.hooks and fits(definition, piece):
            shadow, root = _recording(state, seat)
            with suppress(*FAILURES), reading(shadow.program, shadow.heap):
                shadow.program.walker.defs[definition](shadow.heap, piece)
                if any(this for _, this, _ in root.inner[-1].changes):
                    lines += _lines(shadow.reader(seat), root.inner[-1:], 0)
    return lines


def _told(reader: Reader, use: _Use, beside: list[_Use]) -> list[str]:
    assert use.definition
    head, *rest = _lines(reader, [use], 0, with_parts=True)
    about = [f"  {use.definition.description}"] if use.definition.description else []
    lines = [head, *about, *rest, *_lines(reader, [u for u in beside if u.is_changed], 1)]
    if any(_may_be_hidden(reader, hook) for hook in use.definition.hooks):
        lines.append("  Cards that you cannot see may change it further.")
    return lines


def _may_be_hidden(reader: Reader, hook: model.Hook) -> bool:
    zones = (reader.heap[piece.at] for piece in reader.heap[PIECES] if not reader.knows(piece))
    return hook.zone is not None and any(zone.declared is hook.zone for zone in zones)


def _lines(reader: Reader, uses: list[_Use], depth: int, with_parts: bool = False) -> list[str]:
    blocks: dict[tuple[str, ...], None] = {}
    indent = "  " * min(depth, 8)
    for use in uses:
        assert use.definition
        arguments = ", ".join(map(reader.argument, use.arguments))
        call = use.definition.name + (f"({arguments})" if arguments else "")
        lines = [f"{indent}{call} = {_worded(reader, use.value)}"]
        if use.changes or with_parts:
            lines.append(
                f"{indent}  {_worded(reader, use.own)} by the rule at {use.definition.span}"
            )
        for hook, this, value in use.changes:
            cause = reader.text(this) if this else hook.name or "a rule"
            lines.append(f"{indent}  {_worded(reader, value)} after {cause}, at {hook.span}")
        inner = [each for each in use.inner if with_parts or each.is_changed]
        blocks[(*lines, *_lines(reader, inner, depth + 1))] = None
    found = [line for block in blocks for line in block]
    return found if len(found) <= _MOST_LINES else [*found[:_MOST_LINES], f"{indent}  …"]


def _worded(reader: Reader, value: Any) -> str:
    if type(value) is Zone and (value.level or reader.knows(value.holder)):  # type: ignore[arg-type]
        value = reader.heap[value.at]
    return reader.text(value)
