"""Writes each hook and call into an author's log."""

from __future__ import annotations

from typing import Any

from ruledeck.engine import Frame, Heap, Op, Piece, Reader, State, Tracer, log
from ruledeck.ir import model

HOOK, CALL = "hook ", "call "  # how a line of the trace begins


class Trace(Tracer):
    """Notes each hook and call in the log of one who sees everything, for `trace` to show."""

    def rule(self, rule: model.Routine | model.Hook, op: Op) -> Op:
        target = rule.target if isinstance(rule, model.Hook) else rule
        count = len(target.parameters) if target else 0

        def traced(state: State, heap: Heap, frame: Frame) -> Any:
            if state.events is not None:
                reader = Reader(state.program, heap, None)
                shown = ", ".join(map(reader.argument, frame[:count]))
                if isinstance(rule, model.Hook):
                    this = frame[count]
                    name = (
                        f"{rule.word.replace('instead', 'instead of')} {target.name}"
                        if target
                        else rule.title
                    )
                    of = f" on {reader.text(this)}" if type(this) is Piece else ""
                    words = f"{HOOK}{name}{shown and f'({shown})'}{of}"
                else:
                    words = f"{CALL}{rule.name}{shown and f'({shown})'}"
                log.said(state, "trace", f"{words}  {rule.span}", ())
            return op

        return traced
