"""Lists moves that a player might try in vain, so that their refusals can be read."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, zip_longest

from ruledeck.engine.explain.arguments import PartialMove, offered_actions, opening
from ruledeck.engine.runtime.failures import FAILURES, reading
from ruledeck.engine.runtime.formatter import Formatter
from ruledeck.engine.runtime.machine import Machine
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Items

_EACH_ACTION = 40


def attempts(machine: Machine, most: int | None = None) -> list[str]:
    """Texts made of an action and arguments from its collections. The actions take turns."""
    selectors = offered_actions(machine)
    seen = {machine.answer_text(index) for index in range(len(machine.answers)) if selectors}
    formatter = machine.formatter(machine.player)

    def column(selector: ir.Selector) -> Iterator[str]:
        move = opening(machine, machine.program.walker, selector)
        for text in islice(_texts(formatter, move, move.action.name), _EACH_ACTION):
            if text not in seen:
                seen.add(text)
                yield text

    with reading(machine.program, machine.heap):
        rows = zip_longest(*map(column, selectors))
        return [*islice(filter(None, chain.from_iterable(rows)), most)]


def _texts(formatter: Formatter, move: PartialMove, text: str) -> Iterator[str]:
    items = _candidates(formatter, move)
    if not items:
        yield text
    if items and move.stage.parameter:
        formatter = formatter.choosing(items, move.stage.parameter.source)
    for item in items:
        longer = text if item is None else f"{text} {formatter.argument(item)}"
        yield from _texts(formatter, move.with_argument(item), longer)


def _candidates(formatter: Formatter, move: PartialMove) -> Items:
    """What the next argument is chosen from, whatever the requirements say."""
    evaluate, parameter = formatter.program.walker.evaluate, move.stage.parameter
    if parameter is None or parameter.source is None:
        return ()
    # With an earlier requirement unmet, a later collection may have nothing to work on.
    with suppress(*FAILURES):
        for line in move.stage.lines:
            if isinstance(line, ir.SetLocal):
                move.frame[line.slot] = evaluate(line.value, formatter.heap, move.frame)
        return tuple(evaluate(parameter.source, formatter.heap, move.frame))
    return ()
