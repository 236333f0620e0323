"""Names the lines most likely to be at fault, and the steps of the story at which they acted.

An invariant or an error points at the line that noticed the damage. The suspects are the variant's
lines that last changed what that line read: themselves, through a rule that they called, or by
modifying or waiving part of the rule that did. Without a variant they are the game's own lines.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Literal

from attrs import frozen

from ruledeck.engine import Activity, Game, Harness, Inspector, Script, State, Tracer, WriteLog
from ruledeck.errors import InternalError, RuledeckError
from ruledeck.fuzz import leak_origin
from ruledeck.fuzz.common.causes import Failure
from ruledeck.fuzz.shrinking.examples import Start
from ruledeck.ir import model
from ruledeck.source import Span
from ruledeck.testing.coverage import Line, has_effect, line_of

_MOST_SUSPECTS = 4
_MOST_STEPS = 5  # marked for each

Role = Literal["failed", "wrote", "applied", "differed", "ran", "set"]
Clue = tuple[Span, Role, Activity | None]


@frozen
class Suspect:
    """`steps` are positions in the finding's story."""

    span: Span
    role: Role
    steps: tuple[int, ...] = ()


def find(game: Game, start: Start, indexes: Sequence[int], failure: Failure) -> tuple[Suspect, ...]:
    """The likeliest first."""
    rules = game.rules
    if failure.check == "engine":
        return ()
    blame = _Blame(rules)
    log = WriteLog(has_effect)
    clues: list[Clue] = []
    # A loop's place is found from the hit counts, and replaying it would take the whole budget.
    if failure.kind != "loop" and failure.check in ("play", "repeat"):
        clues += _from_replay(start.setup.of(game), start, indexes, failure, blame, log)
    if rules.variants and failure.kind in ("error", "leak", "loop"):
        sites = [failure.span, *(site for _, site in failure.stack)]
        own = [span for span in sites if span and blame.is_suspect(span)]
        clues[:0] = [(span, "failed", None) for span in own[:1]]
    if rules.variants and failure.check == "leak" and not clues:
        clues += _from_both_deals(start.setup.of(game), start, indexes, failure, blame)
    if not clues:
        amended = (each for each in rules.amendments if each.verb in ("set", "remove", "replace"))
        clues += [(amendment.span, "set", None) for amendment in amended]
    return _suspects(clues, log)


def _traced_table(game: Game, start: Start, tracer: Tracer) -> State:
    script = Script(lenient=True).followed_by(start.chance)
    traced = game.configured(optimize=False, tracer=tracer)
    return traced.lay_table(start.seed, script, log=True, invariants=True)


def _from_both_deals(
    game: Game, start: Start, indexes: Sequence[int], failure: Failure, blame: _Blame
) -> list[Clue]:
    uses = leak_origin.Uses(blame.is_suspect)
    with suppress(RuledeckError, InternalError):
        state = _traced_table(game, start, uses)
        Harness(state).begin()
        Harness(state).replay(indexes)
        if rule := leak_origin.first_to_differ(state, uses, failure.seat, failure.deal):
            return [(rule.span, "differed", None)]
    return []


def _from_replay(
    game: Game, start: Start, indexes: Sequence[int], failure: Failure, blame: _Blame, log: WriteLog
) -> list[Clue]:
    error = None
    with suppress(RuledeckError, InternalError):
        state = _traced_table(game, start, log)
        try:
            Harness(state).begin()
            Harness(state).replay(indexes)
        finally:
            error = Inspector(state).failure
    log.close()
    latest_first = log.activities[::-1]
    if failure.kind == "repeat":
        lap = [each for each in latest_first if each.move > len(indexes) - failure.lap]
        return list(blame.anything_in(lap, is_used_only=True))
    read, hooks = log.inputs(error) if error else (set(), [])
    clues = list(blame.writers(latest_first, read))
    applied: list[Clue] = [(h.span, "applied", None) for h in hooks if blame.is_suspect(h.span)]
    clues = [*applied, *clues] if failure.kind == "stuck" else [*clues, *applied]
    last_move = [each for each in latest_first if each.move == len(indexes)]
    return clues or list(blame.anything_in(last_move)) or list(blame.anything_in(latest_first))


class _Blame:
    def __init__(self, rules: model.Rules) -> None:
        self._origins = rules.origins
        self._has_variant = bool(rules.variants)

    def is_suspect(self, span: Span) -> bool:
        origin = self._origins.get(span.source.name, "game")
        return origin == ("variant" if self._has_variant else "game")

    def _line(self, activity: Activity) -> Span | None:
        """The statement itself, or else the innermost call that led to it."""
        if self.is_suspect(activity.span):
            return activity.span
        for rule, site in activity.calls:
            if site and self.is_suspect(site):
                return site
            if isinstance(rule, model.Routine) and rule.word == "action":
                break  # a player chose it, whichever line made the offer
        return None

    def _applied(self, activity: Activity) -> list[model.Hook]:
        return [hook for hook in activity.applied if self.is_suspect(hook.span)]

    def writers(self, latest_first: Sequence[Activity], read: set[int]) -> Iterator[Clue]:
        """In a game with no variant every line is a suspect, so only the last writers count."""
        waivers = self._waivers(latest_first)
        for activity in latest_first:
            if read.isdisjoint(activity.addresses):
                continue
            if span := self._line(activity):
                yield span, "wrote", activity
            if not self._has_variant:
                read = read - activity.addresses
                continue
            modifiers = [hook for hook in self._applied(activity) if hook.word == "modify"]
            for hook in (*modifiers, *waivers.get(activity.move, ())):
                yield hook.span, "applied", activity

    def _waivers(self, activities: Sequence[Activity]) -> dict[int, list[model.Hook]]:
        """For each move, those that applied to a rule that it ran, then or as it was offered."""
        applied: dict[int, dict[model.Hook, None]] = {}
        ran: dict[int, set[model.Rule | None]] = {}
        for activity in activities:
            ran.setdefault(activity.move, set()).update(rule for rule, _ in activity.calls)
            waivers = dict.fromkeys(h for h in self._applied(activity) if h.word == "waive")
            for move in (activity.move, activity.move + 1):
                applied.setdefault(move, {}).update(waivers)
        return {move: [h for h in applied[move] if h.target in ran[move]] for move in ran}

    def anything_in(
        self, activities: Sequence[Activity], is_used_only: bool = False
    ) -> Iterator[Clue]:
        """The variant's lines that ran or applied, those that changed something first."""
        if not self._has_variant:
            return
        waivers = self._waivers(activities)
        for activity in sorted(activities, key=lambda each: not each.addresses):
            if span := self._line(activity):
                yield span, "wrote" if activity.addresses else "ran", activity
            for hook in waivers[activity.move]:
                if hook.target and activity.span == hook.target.span:
                    yield hook.span, "applied", activity
            for hook in self._applied(activity):
                if hook.word == "modify" or not is_used_only:
                    yield hook.span, "applied", activity


def _suspects(clues: Iterable[Clue], log: WriteLog) -> tuple[Suspect, ...]:
    by_line: dict[Line, list[Clue]] = {}
    for clue in clues:
        by_line.setdefault(line_of(clue[0]), []).append(clue)
    found = []
    for same in list(by_line.values())[:_MOST_SUSPECTS]:
        by_move: dict[int, Activity] = {}
        for _, _, activity in same:
            if activity:
                by_move.setdefault(activity.move, activity)
        lengths = map(log.story_length, list(by_move.values())[:_MOST_STEPS])
        span, role, _ = same[0]
        found.append(Suspect(span, role, tuple(sorted({n - 1 for n in lengths if n}))))
    return tuple(found)
