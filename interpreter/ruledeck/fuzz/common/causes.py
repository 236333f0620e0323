"""Names the cause of a failure, so that all the games which fail for one reason are one finding.

A cause is a short text that depends only on the rules at fault. It is the same in any process, with
any seed, and with or without a variant that leaves those rules alone.
"""

from __future__ import annotations

import traceback
from collections import Counter
from pathlib import Path
from typing import Literal

from attrs import evolve, frozen

from ruledeck import limits
from ruledeck.errors import InternalError, RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.source import Span
from ruledeck.testing.coverage import Recorder, contains, is_own
from ruledeck.testing.leaks import Leak, Part
from ruledeck.testing.repeats import Repeat

Kind = Literal["invariant", "stuck", "error", "loop", "repeat", "leak"]

# What shows the failure: making the moves, logging them, drawing the table, or one of the checks.
Check = Literal["play", "log", "show", "leak", "repeat", "engine"]

_MIN_RECURSIONS = 4  # times on the stack, for a rule to be part of a runaway recursion
_RECURSION_RATIO = 4  # and no rule may be there over this many times as often
_OUTER_FRAMES = 3  # which only lead into it
_HOT_HITS = 50  # a point is hot if it ran this often, beyond what ordinary moves explain
_HOT_HITS_PER_MOVE = 2

_OUR_FAULT = "this is a fault in Ruledeck, not in the rules"


@frozen
class Failure:
    """`seat` and `deal` say whose view showed a leak, and against which other deal."""

    kind: Kind
    cause: str
    message: str
    span: Span | None
    check: Check
    values: tuple[tuple[str, str], ...] = ()
    stack: tuple[tuple[str, Span], ...] = ()
    seat: int = 0
    deal: int = 0
    is_slow: bool = False  # it used up the whole step budget
    part: Part | None = None  # what gives a leak away
    lap: int = 0  # the moves of a repeat that come round again


def _place(span: Span | None) -> str:
    return f"{span}:{span.column}" if span else "the start"


def of_error(
    error: RuleError, check: Check, rules: model.Rules, recorder: Recorder, moves: int
) -> Failure:
    message = error.message
    span = error.span
    stack = tuple(error.stack)
    own = [site for _, site in stack if is_own(rules, site)]
    cause = f"{error.kind} at {_place(span)}"
    if span and own and not is_own(rules, span):
        span = own[0]
        cause = f"{cause} from {_place(span)}"
    is_slow = error.kind == "loop" and f"{limits.STEPS:,}" in message
    if error.kind == "invariant":
        name = next((rule.name for rule in rules.invariants if rule.span == error.span), None)
        cause = f'invariant "{name}"' if name is not None else "pieces"
    elif is_slow and (looping := _looping_rules(own, recorder, moves)):
        span = looping[0].span
        cause = f"loop at {_place(span)}"
        if names := [rule.title for rule in looping if isinstance(rule, model.Hook)]:
            message = f"{_listed(names)} fired again and again; {message}"
    elif error.kind == "loop" and (recursive := _recursive_rules(stack)):
        titles = sorted(recursive)
        cause = f"loop through {', '.join(titles)}"
        span = min(recursive.values(), key=lambda s: (not is_own(rules, s), s.source.name, s.line))
        if len(titles) > 1:
            depth = f"the limit is {limits.CALL_DEPTH} calls"
            message = f"{_listed(titles)} set each other off without end: {depth}"
        stack = tuple(dict.fromkeys(stack))
    return Failure(
        error.kind, cause, message, span, check, tuple(error.values), stack, is_slow=is_slow
    )


def _listed(titles: list[str]) -> str:
    *others, last = (f"`{title}`" for title in dict.fromkeys(titles))
    return f"{', '.join(others)} and {last}" if others else last


def _recursive_rules(stack: tuple[tuple[str, Span], ...]) -> dict[str, Span]:
    """The rules that fill the stack, each with the place where it calls the next."""
    counts = Counter(title for title, _ in stack)
    least = max(_MIN_RECURSIONS, max(counts.values(), default=0) // _RECURSION_RATIO)
    return {title: span for title, span in stack[:-_OUTER_FRAMES] if counts[title] >= least}


def _looping_rules(
    sites: list[Span], recorder: Recorder, moves: int
) -> list[model.Hook | ir.While]:
    """The budget may run out anywhere in a loop, so the loop is found from the hit counts."""
    numbers = recorder.points.numbers
    threshold = _HOT_HITS + _HOT_HITS_PER_MOVE * moves

    def is_hot(what: model.Rule | ir.Statement) -> bool:
        return what in numbers and recorder.hits[numbers[what]] > threshold

    loops = (n for n in numbers if isinstance(n, ir.While) and n.body and is_hot(n.body[0]))
    around = [(i, n) for n in loops for i, site in enumerate(sites) if contains(n.span, site)]
    if around:
        return [max(around, key=lambda pair: (pair[0], -pair[1].span.line))[1]]
    hooks = [rule for rule in numbers if isinstance(rule, model.Hook) and is_hot(rule)]
    hooks.sort(key=lambda hook: hook.target is not None)
    return [*hooks] if hooks and hooks[0].target is None else []


def of_leak(leak: Leak, deal: int) -> Failure:
    """A rule that gives a secret away by refusing moves does so by their list and its reason."""
    part = "moves" if leak.part == "refusal" else leak.part
    cause = f"leak by {part} at {leak.span}"
    failure = Failure("leak", cause, leak.message, leak.span, "leak", leak.values)
    return evolve(failure, seat=leak.seat, deal=deal, part=leak.part)


def repeat_cause(repeat: Repeat) -> str:
    return f"repeat of {repeat.culprit[0]}"


def of_repeat(repeat: Repeat) -> Failure:
    cause, span = repeat_cause(repeat), repeat.culprit[1]
    return Failure("repeat", cause, repeat.message, span, "repeat", lap=len(repeat.turns))


def of_disagreement(what: str) -> Failure:
    message = f"{what}; {_OUR_FAULT}"
    return Failure("error", what, message, None, "engine")


def of_crash(error: InternalError) -> Failure:
    """A bug in the engine, which no rules should be able to cause."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    name, _, details = error.cause.partition(": ")
    cause = f"{name} in {Path(last.filename).name}:{last.lineno}"
    message = f"{cause} ({details}); {_OUR_FAULT}"
    return Failure("error", cause, message, None, "play")


def is_engine_fault(failure: Failure) -> bool:
    return failure.message.endswith(_OUR_FAULT)
