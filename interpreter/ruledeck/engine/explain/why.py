"""Why a move is refused, as far as one seat can tell."""

from __future__ import annotations

from contextlib import suppress

from attrs import frozen

from ruledeck.engine.compile.causes import Values, deciding_values
from ruledeck.engine.explain.refusals import Refusal, refusals
from ruledeck.engine.knowledge.redaction import Hidden, RedactingWalker, redacted
from ruledeck.engine.runtime.failures import reading
from ruledeck.engine.runtime.machine import Machine

_MOST_TRIED = 100  # ways of finishing a move
_MOST_REASONS = 6
_SECRET = "the rules refuse it, for a reason that depends on something you cannot see"


@frozen
class Reason:
    """`move` is the text that is refused, and `values` are those that decided it."""

    move: str
    refusal: Refusal
    values: Values


def why(machine: Machine, seat: int | None, typed: str, may_be_short: bool = False) -> list[Reason]:
    """For the beginning of a move, such as `hack`, the reasons for each way of finishing it."""
    copy = redacted(machine, seat)
    walker = RedactingWalker(machine.program, seat)
    found = _refusals(copy, walker, typed, is_short=False)
    if may_be_short and not _names_a_rule(found):
        shortened = _refusals(copy, walker, typed, is_short=True)
        found = shortened if _names_a_rule(shortened) else found
    reasons = []
    for move, refusal in found:
        values = []
        if refusal.condition:
            with reading(copy.program, copy.heap):
                formatter = copy.formatter(seat)
                values = deciding_values(formatter, refusal.condition, refusal.locals, walker)
        reasons.append(Reason(move, refusal, values))
    return reasons


def _names_a_rule(found: list[tuple[str, Refusal]]) -> bool:
    return any(refusal.condition for _, refusal in found)


def _refusals(
    copy: Machine, walker: RedactingWalker, typed: str, is_short: bool
) -> list[tuple[str, Refusal]]:
    found: dict[str, tuple[str, Refusal]] = {}
    pending = [typed]
    for _ in range(_MOST_TRIED):
        if not pending or len(found) >= _MOST_REASONS:
            break
        text = pending.pop(0)
        if copy.index_of(text) is not None:
            continue
        reasons = _known_reasons(copy, walker, text, is_short)
        pending[:0] = [f"{text} {choice}" for choice in reasons[0].choices]
        for reason in reasons if text == typed else reasons[:1]:
            if not reason.choices:
                key = reason.reason if text == typed else str(reason.span)
                found.setdefault(key, (text, reason))
    return list(found.values()) or [(typed, _known_reasons(copy, walker, typed, is_short)[0])]


def _known_reasons(
    copy: Machine, walker: RedactingWalker, text: str, is_short: bool
) -> list[Refusal]:
    found: list[Refusal] = []
    walker.has_refused = False
    with suppress(Hidden):
        found = refusals(copy, text, walker, is_short)
    is_secret = walker.has_refused and not any(refusal.condition for refusal in found)
    return [Refusal(_SECRET)] if is_secret else found
