"""What a run reached of the rules that its set-ups allow, and what it did not."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property

from attrs import frozen

from ruledeck.engine import (
    Game,
)
from ruledeck.errors import RuleError
from ruledeck.fuzz.reachability.folding import PLAYERS
from ruledeck.fuzz.reachability.walk import reachable
from ruledeck.ir import model
from ruledeck.source import Span
from ruledeck.testing.coverage import Point, Points, contains


@frozen
class Share:
    reached: int
    total: int

    def __str__(self) -> str:
        percent = 100 * self.reached // self.total if self.total else 100
        return f"{self.reached:,} of {self.total:,} ({percent}%)"


class Coverage:
    """Rules are actions, procedures, phases, hooks and endings, in the game's and variants' files.

    `unreached` and `elsewhere` list the outermost such places: a rule stands for its statements.
    """

    def __init__(
        self,
        game: Game,
        points: Points,
        hit: Collection[int],
        players: Collection[int],
        varied: Collection[str] = (),
    ) -> None:
        self._game = game.configured(optimize=False)
        self._points = points
        self._hit = hit
        self._players = players
        self._varied = varied

    def _reachable(self, players: int, free: Collection[str], tests: bool = False) -> set[int]:
        numbers = self._points.numbers
        with suppress(RuleError):
            live = reachable(self._game.configured(players), free, tests)
            return {numbers[what] for what in live if what in numbers}
        return set(numbers.values())

    @cached_property
    def _excluded(self) -> set[int]:
        """Points that only another set-up or a test can reach. Dead code counts as unreached."""
        excluded = set(range(len(self._points.all))).difference(self._hit)
        for players in self._players:
            excluded = excluded and excluded - self._reachable(players, self._varied)
        everything = {*self._game.rules.options, PLAYERS}
        return excluded and excluded & self._reachable(min(self._players), everything, tests=True)

    def _share(self, numbers: Iterable[int]) -> Share:
        counted = [number for number in numbers if number not in self._excluded]
        return Share(sum(number in self._hit for number in counted), len(counted))

    @property
    def rules(self) -> Share:
        return self._share(n for n, point in enumerate(self._points.all) if point.is_rule)

    @property
    def statements(self) -> Share:
        return self._share(n for n, point in enumerate(self._points.all) if point.is_statement)

    def _outermost(self, numbers: set[int]) -> list[Point]:
        points = (self._points.all[number] for number in numbers)
        listed = [p for p in points if p.kind != "def" and (p.is_rule or p.parent not in numbers)]
        return sorted(listed, key=lambda p: (p.span.source.name, p.span.line, p.span.column))

    @property
    def unreached(self) -> list[Point]:
        missed = set(range(len(self._points.all))).difference(self._hit)
        return self._outermost(missed - self._excluded)

    @property
    def elsewhere(self) -> list[Point]:
        """What only another option, another player count or a test can reach."""
        return self._outermost(self._excluded)

    def reached(self, what: model.Rule | Span) -> bool | None:
        """Whether any rule or statement written there ran; None if nothing there is watched.

        Of the defs, only a variant's are watched.
        """
        span = what if isinstance(what, Span) else what.span
        inside = [n for n, point in enumerate(self._points.all) if contains(span, point.span)]
        return any(number in self._hit for number in inside) if inside else None
