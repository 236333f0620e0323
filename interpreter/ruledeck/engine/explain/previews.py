"""What can be said of a question before it is answered, from one seat's knowledge alone."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from attrs import frozen

from ruledeck.engine.compile import legality
from ruledeck.engine.explain.arguments import offered_actions, opening
from ruledeck.engine.knowledge.redaction import RedactingWalker, redacted
from ruledeck.engine.runtime.failures import reading
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.values import Piece, Player, is_move
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Items, Value


@frozen
class Preview:
    """The words for each cost that a move would pay, and the game's `effect_text` for it."""

    costs: tuple[str, ...] = ()
    effect: str = ""


class Previewer:
    """Words that depend on a secret, or whose rule fails, are left out."""

    def __init__(self, machine: Machine, seat: int | None) -> None:
        self._machine = redacted(machine, seat)
        self._walker = RedactingWalker(machine.program, seat)
        self._formatter = self._machine.formatter(seat)

    def preview(self, answer: Value) -> Preview:
        if not is_move(answer):
            return Preview()
        costs: tuple[str, ...] = ()
        effect = ""
        with suppress(RuleError), reading(self._machine.program, self._machine.heap):
            move = self._walker.completions[answer[0]](self._machine.heap, *answer[1:])
            with suppress(RuleError):
                costs = tuple(filter(None, self._costs(move)))
            effect = self._asked("effect_text", move)
        return Preview(costs, effect)

    def _costs(self, move: Items) -> Iterator[str]:
        action, heap = move[0], self._machine.heap
        frame = [*move[1:], *[None] * action.size]
        for line in action.header:
            if not isinstance(line, ir.Cost):
                continue
            waiver = legality.waived(action, line.label, line.span)
            if waiver and self._walker.evaluate(waiver, heap, frame):
                continue
            numbers = (each for each in line.arguments if each.type == t.INT)
            amount = next((self._walker.evaluate(each, heap, frame) for each in numbers), None)
            if amount != 0:
                plain = "" if amount is None else f"{line.label.replace('_', ' ')} {amount}"
                yield self._asked("price_text", line.label, amount or 1) or plain

    def _asked(self, name: str, *arguments: Value) -> str:
        definition = self._machine.program.rules.prelude.get(name)
        if not isinstance(definition, model.Def):  # an old saved game has its own prelude
            return ""
        return self._formatter.text(self._walker.defs[definition](self._machine.heap, *arguments))


def prelude_value(machine: Machine, seat: int | None, name: str) -> Value:
    """The value of one of the prelude's defs that take nothing. Raises Hidden if it is secret."""
    copy = redacted(machine, seat)
    definition = machine.program.rules.prelude.get(name)
    if not isinstance(definition, model.Def):
        return None
    with reading(copy.program, copy.heap):
        return RedactingWalker(machine.program, seat).defs[definition](copy.heap)


class EvidentMoves(NamedTuple):
    """How many moves an onlooker can tell are on offer, and whether they can tell that is all."""

    least: int
    is_exact: bool


def evident_moves(machine: Machine, onlooker: int) -> EvidentMoves:
    """Nothing is evident of a `choose`, whose items come from locals that may hold secrets."""
    selectors = offered_actions(machine)
    copy = redacted(machine, onlooker)
    walker = RedactingWalker(machine.program, onlooker)
    counts = [_evident_count(machine, copy, walker, selector) for selector in selectors]
    is_exact = bool(counts) and None not in counts and not _has_unseen_hooks(machine)
    return EvidentMoves(sum(filter(None, counts)), is_exact)


def _evident_count(
    machine: Machine, copy: Machine, walker: RedactingWalker, selector: ir.Selector
) -> int | None:
    """None if the onlooker cannot list this action's moves."""
    action = selector.action
    with suppress(RuleError), reading(copy.program, copy.heap):
        frame = opening(machine, machine.program.walker, selector).frame
        # The walker guards what is read of a piece, but a number from a local may be a secret.
        if all(type(given) in (Player, Piece) for given in frame[: action.given]):
            return len(walker.evaluate(legality.listing(action), copy.heap, frame))
    return None


def _has_unseen_hooks(machine: Machine) -> bool:
    """Whether some card can change what is legal from where it is not seen."""
    program = machine.program
    return any(
        hook.word in ("modify", "restrict", "waive")
        and hook.zone is not None
        and program.levels[hook.zone] != "public"
        for hook in program.rules.hooks
    )
