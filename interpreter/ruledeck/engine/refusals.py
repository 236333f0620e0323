"""Says why a move is not on offer, from what its player can see.

It retraces the listing of the action's moves along the typed arguments, and reports each
requirement that fails there.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from attrs import frozen

from ruledeck.engine import legality, tidy
from ruledeck.engine.evaluator import Frame
from ruledeck.engine.failures import FAILURES
from ruledeck.engine.menu import folded
from ruledeck.engine.text import Reader
from ruledeck.engine.values import Piece
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.source import Span, did_you_mean
from ruledeck.source.text import quoted

if TYPE_CHECKING:
    from ruledeck.engine.state import State

_SUFFIX = re.compile(r"(@\S+)?(#\d+)?(?: |$)")
_MOST_LISTED = 8


@frozen
class Refusal:
    """One reason. Where a requirement gives it, `condition` fails in `frame`.

    Where the text stops short, `choices` holds the arguments that could come next.
    """

    reason: str
    span: Span | None = None
    condition: ir.Expr | None = None
    frame: Frame | None = None
    choices: tuple[str, ...] = ()


def refusals(state: State, text: str) -> list[Refusal]:
    """Why this text is not a legal move: at least one reason, the deciding one first."""
    if state.question is None:
        return [Refusal("the game is over" if state.over else "nobody is being asked to move")]
    node, reader, typed = state.question.node, state.reader(state.player), folded(text)
    texts = [str(move) for move in state.moves()]
    actions = [a for a in state.program.rules.routines if a.word == "action" and not a.removed]
    named = [a for a in actions if f"{typed} ".startswith(f"{folded(a.name)} ")]
    action = max(named, key=lambda a: len(a.name), default=None)
    selectors = node.selectors if isinstance(node, ir.Offer) else ()
    for selector in (s for s in selectors if s.action is action):
        given = [_value(reader, expr, state.frames[-1]) for expr in selector.given]
        frame = [state.program.players[state.player], *given, *[None] * selector.action.size]
        rest = typed[len(folded(selector.action.name)) :].strip()
        found = _Retrace(reader, selector.action, text).follow(frame, selector.action.given, rest)
        if found[1]:
            return found[1]
    hint = did_you_mean(text, texts) or f"the moves are {_some(texts)}"
    if action and not any(s.action is action for s in selectors):
        return [Refusal(f"`{action.name}` is not on offer now; the moves are {_some(texts)}")]
    return [Refusal(f"`{text}` is not one of the moves; {hint}")]


def usage(action: model.Routine) -> str:
    """How its moves are written: `execute BINARY TARGET`."""
    chosen = action.parameters[action.given :]
    return " ".join([action.name, *(parameter.name.upper() for parameter in chosen)])


def _some(texts: Sequence[str]) -> str:
    more = f" and {len(texts) - _MOST_LISTED} more" if len(texts) > _MOST_LISTED else ""
    return ", ".join(texts[:_MOST_LISTED]) + more


def _value(reader: Reader, expr: ir.Expr, frame: Frame) -> Any:
    return reader.program.walker.expression(expr)(reader.heap, frame)


def unmet_line(
    reader: Reader, routine: model.Routine, line: ir.Statement, frame: Frame
) -> Iterator[Refusal]:
    if isinstance(line, ir.SetLocal):
        frame[line.slot] = _value(reader, line.value, frame)
    elif isinstance(line, ir.Require | ir.Cost) and not _value(
        reader, legality.line_test(routine, line), frame
    ):
        if isinstance(line, ir.Require):
            reason = reader.text(_value(reader, line.reason, frame))
            yield Refusal(reason, line.span, line.condition, list(frame))
            return
        arguments = [_value(reader, argument, frame) for argument in line.arguments]
        inner = [*arguments, *[None] * line.routine.size]
        for cost_line in line.routine.header:
            yield from unmet_line(reader, line.routine, cost_line, inner)
        yield from unmet_restrictions(reader, line.routine, arguments)


def unmet_restrictions(
    reader: Reader, routine: model.Routine, arguments: Sequence[Any]
) -> Iterator[Refusal]:
    program, heap = reader.program, reader.heap
    roster = program.layout.rosters.get((routine, "restrict"))
    for hook, this in roster.entries(heap, arguments) if roster else ():
        frame = [*arguments, this, *[None] * hook.size]
        assert hook.value and hook.reason
        if (
            program.walker.guards[hook](heap, *arguments, this, None)
            and not program.walker.waiver(routine, hook.name)(heap, *arguments)
            and not _value(reader, hook.value, frame)
        ):
            yield Refusal(
                reader.text(_value(reader, hook.reason, frame)), hook.span, hook.value, frame
            )


class _Retrace:
    def __init__(self, reader: Reader, action: model.Routine, text: str) -> None:
        self.reader, self.action, self.words = reader, action, text.replace("_", " ").split()
        self.lines = list(legality.schedule(action))

    def follow(self, frame: Frame, bound: int, rest: str) -> tuple[int, list[Refusal]]:
        """How much of the typed text is left unmatched, and the reasons met on the way."""
        action, found = self.action, []
        unmatched = len(rest)
        # Past a failed requirement, later lines may have nothing to work on.
        with suppress(*FAILURES):
            for line in (line for needs, line in self.lines if needs == bound):
                for refusal in unmet_line(self.reader, action, line, frame):
                    found.append(refusal)
            if bound < len(action.parameters):
                unmatched, later = self._choose(frame, bound, rest)
                found += [r for r in later if r.condition or not found]
            elif rest:
                return unmatched, found or [
                    Refusal(
                        f"`{action.name}` takes nothing more, so `{self._typed(rest)}` is too much"
                    )
                ]
            else:
                found += unmet_restrictions(self.reader, action, frame[:bound])
        return unmatched, found

    def _choose(self, frame: Frame, slot: int, rest: str) -> tuple[int, list[Refusal]]:
        reader, parameter = self.reader, self.action.parameters[slot]
        assert parameter.source
        attempts, names = [], []
        rows = [(item,) for item in _value(reader, parameter.source, frame)]
        for (item,) in tidy.by_place(reader.heap, frame[0].bit, rows):
            frame[slot] = item
            is_ruled_out = parameter.condition and not _value(reader, parameter.condition, frame)
            if not (is_ruled_out or item is None):
                names.append(reader.argument(item))
            after = self._after(item, rest)
            if after is not None and parameter.condition and is_ruled_out:
                test = parameter.condition
                reason = f"{reader.argument(item)} cannot be its {parameter.name}"
                reason += f": it needs {quoted(test.span)}"
                attempts.append((len(after), [Refusal(reason, test.span, test, list(frame))]))
            elif after is not None:
                attempts.append(self.follow(list(frame), slot + 1, after))
        choices, word = list(dict.fromkeys(names)), parameter.name.upper()
        form = f"`{usage(self.action)}`"
        if not choices:
            reason = f"{form} has no {word} to choose at present"
        elif rest:
            reason = f"`{self._typed(rest)}` cannot be {word} in {form}; it can be {_some(choices)}"
        else:
            reason = f"{form} needs its {word}, which can be {_some(choices)}"
        missing = Refusal(reason, parameter.span, choices=() if rest else tuple(choices))
        best = min((a for a in attempts if a[1]), key=lambda a: a[0], default=None)
        is_better = (best and (best[0] < len(rest) or not rest)) or (attempts and not best)
        return (best or (0, [])) if is_better else (len(rest), [missing])

    def _typed(self, rest: str) -> str:
        """The last words of the text, in the letter case that they were typed in."""
        return " ".join(self.words[-len(rest.split()) :])

    def _after(self, item: Any, rest: str) -> str | None:
        """What is left of the typed text, if it begins with this item."""
        if item is None:
            return rest
        name = folded(self.reader.argument(item))
        suffix = _SUFFIX.match(rest, len(name)) if rest.startswith(name) else None
        if suffix is None:
            return None
        zone = type(item) is Piece and self.reader.heap[item.at]
        if suffix[1] and not (
            zone and folded(self.reader.zone(zone)).startswith(suffix[1][1:].partition("#")[0])
        ):
            return None
        return rest[suffix.end() :]
