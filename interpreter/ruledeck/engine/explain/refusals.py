"""Says why a move is not on offer.

It retraces the listing of the action's moves along the typed arguments, and reports each
requirement that fails there.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from attrs import field, frozen

from ruledeck.engine.compile import hooks, legality
from ruledeck.engine.explain.arguments import PartialMove, offered_actions, opening
from ruledeck.engine.runtime import merging
from ruledeck.engine.runtime.evaluation import ReferenceEvaluator
from ruledeck.engine.runtime.failures import FAILURES, reading
from ruledeck.engine.runtime.formatter import Formatter
from ruledeck.engine.runtime.frames import Frame
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.menu import folded, is_short_for
from ruledeck.engine.runtime.values import Piece
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Value
from ruledeck.source import Span, did_you_mean
from ruledeck.source.text import quoted

_SUFFIX = re.compile(r"(@\S+)?(#\d+)?(?: |$)")  # what tells namesakes apart
_MOST_LISTED = 8


@frozen
class Refusal:
    """One reason. Where a requirement gives it, `condition` fails with these `locals`.

    Where the text stops short, `choices` holds the arguments that could come next.
    """

    reason: str
    span: Span | None = None
    condition: ir.Expr | None = None
    locals: Frame = field(factory=list, repr=False)
    choices: tuple[str, ...] = ()


def refusals(
    machine: Machine, text: str, walker: ReferenceEvaluator | None = None, is_short: bool = False
) -> list[Refusal]:
    """Why this text is not a legal move: at least one reason, the deciding one first.

    With `is_short`, each word may be only the start of one, and a name may lack its last words.
    """
    if machine.question is None:
        return [Refusal("the game is over" if machine.over else "nobody is being asked to move")]
    walker = walker or machine.program.walker
    if is_short:
        text = _with_action_in_full(machine, text)
    action = _action_named(machine.program.rules, text)
    selectors = [each for each in offered_actions(machine) if each.action is action]
    texts = [machine.answer_text(index) for index in range(len(machine.answers))]
    ranges = machine.number_ranges()
    machine = machine.with_typed(text)
    with reading(machine.program, machine.heap):
        for selector in selectors:
            rest = folded(text)[len(folded(selector.action.name)) :].strip()
            found = _Retrace(machine, walker, text, is_short).follow(
                opening(machine, walker, selector), rest
            )
            if found.refusals:
                return found.refusals
    if action and not selectors:
        return [Refusal(f"`{action.name}` is not on offer now; the moves are {_some(texts)}")]
    if ranges and ranges[0].action is None:
        hint = f"type a whole number from {ranges[0].least} to {ranges[0].most}"
        return [Refusal(f"`{text}` is not one of the moves; {hint}")]
    hint = did_you_mean(text, texts) or f"the moves are {_some(texts)}"
    return [Refusal(f"`{text}` is not one of the moves; {hint}")]


def _action_named(rules: model.Rules, text: str) -> model.Routine | None:
    actions = (each for each in rules.routines if each.word == "action" and not each.removed)
    named = [each for each in actions if f"{folded(text)} ".startswith(f"{folded(each.name)} ")]
    return max(named, key=lambda action: len(action.name), default=None)


def _with_action_in_full(machine: Machine, text: str) -> str:
    """Unchanged unless its first words are short for just one of the actions on offer."""
    if _action_named(machine.program.rules, text):
        return text
    names = {folded(each.action.name) for each in offered_actions(machine)}
    fits = [(name, rests[0]) for name in names if (rests := _after_short(name, folded(text)))]
    return " ".join(fits[0]) if len(fits) == 1 else text


def _after_short(name: str, typed: str) -> list[str]:
    """What is left of the typed text after each way of reading its start as short for the name."""
    words = typed.split()
    rests: list[str] = []
    for count, (word, part) in enumerate(zip(words, name.split(), strict=False), 1):
        if not is_short_for(word, part):
            break
        rests.insert(0, " ".join(words[count:]))
    return rests


def usage(action: model.Routine) -> str:
    """How its moves are written: `execute BINARY TARGET`."""
    chosen = action.parameters[action.given :]
    return " ".join([action.name, *(parameter.name.upper() for parameter in chosen)])


def _some(texts: Sequence[str]) -> str:
    more = f" and {len(texts) - _MOST_LISTED} more" if len(texts) > _MOST_LISTED else ""
    return ", ".join(texts[:_MOST_LISTED]) + more


class _Match(NamedTuple):
    """One way to read the typed text: how many characters it leaves, and the reasons met."""

    unmatched: int
    refusals: list[Refusal]


class _Retrace:
    def __init__(
        self, machine: Machine, walker: ReferenceEvaluator, text: str, is_short: bool
    ) -> None:
        self.is_short = is_short
        self.walker = walker
        self.heap = machine.heap
        self.formatter = machine.formatter(machine.player)
        self.words = text.replace("_", " ").split()

    def _value(self, expr: ir.Expr, frame: Frame) -> Value:
        return self.walker.evaluate(expr, self.heap, frame)

    def follow(self, move: PartialMove, rest: str) -> _Match:
        """`rest` is the typed text that the move's arguments so far have not used up."""
        action, stage = move.action, move.stage
        found: list[Refusal] = []
        unmatched = len(rest)
        # Past a failed requirement, later lines may have nothing to work on.
        with suppress(*FAILURES):
            for line in stage.lines:
                for refusal in self._unmet(action, line, move.frame):
                    found.append(refusal)
            if stage.parameter:
                unmatched, later = self._choose(move, stage.parameter, rest)
                found += [refusal for refusal in later if refusal.condition or not found]
            elif not rest:
                found += self._restrictions(action, move.frame[: stage.bound])
            elif not found:
                reason = f"`{action.name}` takes nothing more, so `{self._typed(rest)}` is too much"
                found.append(Refusal(reason))
        return _Match(unmatched, found)

    def _unmet(self, routine: model.Routine, line: ir.Statement, frame: Frame) -> Iterator[Refusal]:
        if isinstance(line, ir.SetLocal):
            frame[line.slot] = self._value(line.value, frame)
            return
        assert isinstance(line, ir.Require | ir.Cost)
        if self._value(legality.line_test(routine, line), frame):
            return
        if isinstance(line, ir.Require):
            reason = self.formatter.text(self._value(line.reason, frame))
            yield Refusal(reason, line.span, line.condition, list(frame))
            return
        arguments = [self._value(argument, frame) for argument in line.arguments]
        inner = [*arguments, *[None] * line.routine.size]
        for cost_line in line.routine.header:
            yield from self._unmet(line.routine, cost_line, inner)
        yield from self._restrictions(line.routine, arguments)

    def _restrictions(self, routine: model.Routine, arguments: list[Value]) -> Iterator[Refusal]:
        for hook, reason, frame in hooks.forbidding(
            self.walker, self.formatter, routine, arguments
        ):
            yield Refusal(reason, hook.span, hook.value, frame)

    def _choose(self, move: PartialMove, parameter: model.Parameter, rest: str) -> _Match:
        assert parameter.source
        matches, names = [], []
        condition, player = parameter.condition, move.frame[0]
        items = self._value(parameter.source, move.frame)
        formatter = self.formatter.choosing(items, parameter.source)
        for (item,) in merging.by_place(self.heap, player.bit, [(item,) for item in items]):
            longer = move.with_argument(item)
            is_ruled_out = condition and not self._value(condition, longer.frame)
            if not (is_ruled_out or item is None):
                names.append(formatter.argument(item))
            for after in self._afters(formatter, item, rest):
                if condition and is_ruled_out:
                    name = formatter.argument(item)
                    needs = quoted(condition.span)
                    reason = f"{name} cannot be its {parameter.name}: it needs {needs}"
                    refusal = Refusal(reason, condition.span, condition, longer.frame)
                    matches.append(_Match(len(after), [refusal]))
                else:
                    matches.append(self.follow(longer, after))
        refused = [match for match in matches if match.refusals]
        if matches and not refused:
            return _Match(0, [])
        best = min(refused, key=lambda match: match.unmatched, default=None)
        if best and (best.unmatched < len(rest) or not rest):
            return best
        choices = list(dict.fromkeys(names))
        if choices and rest and (bounds := legality.typed_bounds(parameter.source)):
            least, most = (self._value(bound, move.frame) for bound in bounds)
            choices = [f"a whole number from {least} to {most}"]
        return _Match(len(rest), [self._missing(move.action, parameter, choices, rest)])

    def _missing(
        self, action: model.Routine, parameter: model.Parameter, choices: list[str], rest: str
    ) -> Refusal:
        form, word = f"`{usage(action)}`", parameter.name.upper()
        if not choices:
            reason = f"{form} has no {word} to choose at present"
        elif rest:
            reason = f"`{self._typed(rest)}` cannot be {word} in {form}; it can be {_some(choices)}"
        else:
            reason = f"{form} needs its {word}, which can be {_some(choices)}"
        return Refusal(reason, parameter.span, choices=() if rest else tuple(choices))

    def _typed(self, rest: str) -> str:
        """The last words of the text, in the letter case that they were typed in."""
        return " ".join(self.words[-len(rest.split()) :])

    def _afters(self, formatter: Formatter, item: Value, rest: str) -> list[str]:
        """What may be left of the typed text after this item, in full or cut short."""
        if (after := self._after(formatter, item, rest)) is not None:
            return [after]
        return _after_short(folded(formatter.argument(item)), rest) if self.is_short else []

    def _after(self, formatter: Formatter, item: Value, rest: str) -> str | None:
        """What is left of the typed text, if it begins with this item."""
        if item is None:
            return rest
        name = folded(formatter.argument(item))
        suffix = _SUFFIX.match(rest, len(name)) if rest.startswith(name) else None
        if suffix is None:
            return None
        if suffix[1]:
            typed_zone = suffix[1].removeprefix("@").partition("#")[0]
            zone = (
                self.heap[item.at] if type(item) is Piece and formatter.can_locate(item) else None
            )
            if not (zone and folded(formatter.zone(zone)).startswith(typed_zone)):
                return None
        return rest[suffix.end() :]
