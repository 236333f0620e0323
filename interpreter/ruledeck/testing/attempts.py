"""Lists moves that a player might try in vain, so that their refusals can be read."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, zip_longest

from ruledeck.engine import legality
from ruledeck.engine.evaluator import Frame
from ruledeck.engine.failures import FAILURES, reading
from ruledeck.engine.state import State
from ruledeck.engine.text import Reader
from ruledeck.ir import model
from ruledeck.ir import nodes as ir

_EACH_ACTION = 40


def attempts(state: State) -> list[str]:
    """Texts made of an action and arguments from its collections. The actions take turns."""
    node = state.question.node if state.question else None
    if not isinstance(node, ir.Offer):
        return []
    legal, reader = set(map(str, state.moves())), state.reader(state.player)
    columns: list[list[str]] = []
    with reading(state.program, state.heap):
        for selector in node.selectors:
            action, walk = selector.action, state.program.walker.expression
            given = [walk(expr)(state.heap, state.frames[-1]) for expr in selector.given]
            frame = [state.program.players[state.player], *given, *[None] * action.size]
            texts = islice(_texts(reader, action, frame, action.given, action.name), _EACH_ACTION)
            columns.append([text for text in dict.fromkeys(texts) if text not in legal])
    return [text for text in chain(*zip_longest(*columns)) if text]


def _texts(
    reader: Reader, action: model.Routine, frame: Frame, slot: int, text: str
) -> Iterator[str]:
    walk = reader.program.walker.expression
    items: tuple[object, ...] = ()
    source = action.parameters[slot].source if slot < len(action.parameters) else None
    # With an earlier requirement unmet, a later collection may have nothing to work on.
    with suppress(*FAILURES):
        for needs, line in legality.schedule(action) if source else ():
            if needs == slot and isinstance(line, ir.SetLocal):
                frame[line.slot] = walk(line.value)(reader.heap, frame)
        items = walk(source)(reader.heap, frame) if source else ()
    if not items:
        yield text
    for item in items:
        frame[slot] = item
        longer = text if item is None else f"{text} {reader.argument(item)}"
        yield from _texts(reader, action, frame, slot + 1, longer)
