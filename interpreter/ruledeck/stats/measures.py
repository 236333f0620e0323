"""The figures of one game: its length in rounds, its margin, its comebacks, and an author's own.

The interpreter knows no turn and no round, so both are inferred. A turn begins when another seat is
offered actions, and not just a chance to respond; in a solo game, at every offer. A round is as
many turns as there are seats. A `measure` with the name of a built-in figure replaces it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from attrs import Factory, define

from ruledeck.engine import AT_LIMIT, Game, Hints, Inspector, Result, State, ended_at_limit
from ruledeck.errors import CheckError, RuleError, UsageError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.analysis import usage
from ruledeck.ir.operations import Value
from ruledeck.stats import intervals
from ruledeck.stats.intervals import Estimate

Figure = bool | int | float
Figures = Mapping[str, Figure]
Standings = Sequence[int | Fraction]

ROUNDS = "rounds"
TURNS = "turns"
MARGIN = "margin"
COMEBACKS = "comebacks"
LEAD_CHANGES = "lead changes"
CHOICES = "real choices a turn"
ELIMINATIONS = "early eliminations"
BUILT_IN = (ROUNDS, TURNS, MARGIN, COMEBACKS, LEAD_CHANGES, CHOICES, ELIMINATIONS, AT_LIMIT)

_EARLY_SHARE = 0.25  # of the turns, which a loser must miss at the end to have gone out early

_LARGEST = 10**90  # so that a sum of cubes still fits a float


class Expression(NamedTuple):
    """Something to work out as a game ends. `naming` gives the seats their names first."""

    value: ir.Expr
    size: int
    naming: ir.Block = ()

    def evaluate(self, inspector: Inspector) -> Value:
        locals: list[Value] = [None] * self.size
        for line in self.naming:
            assert isinstance(line, ir.SetLocal)
            locals[line.slot] = inspector.evaluate(line.value, locals)
        return inspector.evaluate(self.value, locals)

    def answer(self, inspector: Inspector) -> Figure | str:
        """A number or a truth as it is, and anything else in words."""
        value = self.evaluate(inspector)
        is_figure = type(value) in (bool, int, Fraction)
        return self.as_figure(value) if is_figure else inspector.text(value)

    def as_figure(self, value: int | Fraction) -> Figure:
        if not -_LARGEST <= value <= _LARGEST:
            raise RuleError("this number is too large to average", self.value.span)
        return value if isinstance(value, int) else float(value)


def expression(game: Game, text: str) -> Expression:
    """Raises UsageError unless the text is one expression that the game's names can answer."""
    try:
        snippet = game.checked.snippet(text, game.seats)
    except CheckError as error:
        raise UsageError(str(error)) from None
    if snippet.value is None or not snippet.is_pure:
        raise UsageError(f"`{text}` does something; ask for a value, such as `A in winners`")
    return Expression(snippet.value, snippet.size, snippet.body)


@define
class Course:
    """What is noted while one game is played."""

    turns: list[int] = Factory(list)  # the seat of each
    standings: list[Standings] = Factory(list)  # after each round
    choices: int = 0  # questions with more than one answer


class Meter:
    """Works out the figures for the games of one `Game`.

    Each of the `borrowed` measures is another game's, and is left out if it means nothing here.
    """

    def __init__(self, game: Game, borrowed: Sequence[model.Measure] = ()) -> None:
        rules = game.rules
        self._players = game.players
        self._hints = Hints(game)
        self._has_lead = self._hints.has_standing and game.players > 1
        nodes = [node for rule in usage.in_play(rules) for node in usage.own_nodes(rule)]
        self._has_scores = any(isinstance(node, ir.Finish) and node.scores for node in nodes)
        decline = rules.prelude["Decline"]
        self._turn_offers = {
            node
            for node in nodes
            if isinstance(node, ir.Offer)
            and not any(decline in selector.action.tags for selector in node.selectors)
        }
        self._own = {each.name: Expression(each.value, each.size) for each in rules.measures}
        for measure in borrowed:
            if measure.name not in self._own:
                with suppress(UsageError):  # it reads a name that only the other game has
                    self._own[measure.name] = expression(game, f"({measure.value.span.text})")

    def begins_turn(self, course: Course, inspector: Inspector) -> bool:
        """Notes a turn for the seat to move, unless it is asked only to respond or to choose."""
        if self._turn_offers and inspector.question not in self._turn_offers:
            return False
        state, turns = inspector.state, course.turns
        is_new_round = turns and len(turns) % self._players == 0
        if self._has_lead and is_new_round and (standings := self._standings(state)):
            course.standings.append(standings)
        turns.append(state.player)
        return True

    def _standings(self, state: State) -> Standings:
        """A hint that fails does not fail the game: the fuzzer reports it."""
        try:
            return self._hints.standings(state)
        except RuleError:
            return ()

    def figures(self, course: Course, inspector: Inspector, result: Result) -> Figures:
        """Raises RuleError if one of the author's measures fails."""
        found = dict(self._built_in(course, inspector.state, result))
        for name, measure in self._own.items():
            value = measure.evaluate(inspector)
            if value is None:
                found.pop(name, None)
            else:
                found[name] = measure.as_figure(value)
        return found

    def _built_in(self, course: Course, state: State, end: Result) -> Iterator[tuple[str, Figure]]:
        turns = len(course.turns)
        yield ROUNDS, -(-turns // self._players)
        yield TURNS, turns
        if self._has_scores and self._players > 1:
            yield MARGIN, _margin(end.scores, end.winners)
        elif self._has_lead and (standings := self._standings(state)):
            yield MARGIN, _margin(standings, end.winners)
        if self._has_lead:
            yield COMEBACKS, _is_comeback(course.standings, end.winners)
            yield LEAD_CHANGES, _lead_changes(course.standings)
        if turns:
            yield CHOICES, course.choices / turns
        if self._players > 2:
            yield ELIMINATIONS, _has_early_elimination(course.turns, end.winners, self._players)
        yield AT_LIMIT, ended_at_limit(state)


def in_order(names: Iterable[str]) -> list[str]:
    """The built-in figures, and then the author's by name."""
    found = set(names)
    return [name for name in BUILT_IN if name in found] + sorted(found.difference(BUILT_IN))


def is_rate(values: Iterable[Figure | str]) -> bool:
    return all(type(value) is bool for value in values)


def average(sample: Mapping[Figure, int]) -> Estimate:
    """The share of games in which a condition held, or the mean of a number."""
    if is_rate(sample):
        return intervals.proportion(sample.get(True, 0), sum(sample.values()))
    return intervals.mean(sample)


def bounded(value: int | Fraction) -> float:
    """The nearest number that can be averaged."""
    return float(max(-_LARGEST, min(value, _LARGEST)))


def _margin(values: Standings, winners: Sequence[int]) -> float:
    """From the winner to the nearest loser, whether high or low scores win. A draw has none."""
    losers = [seat for seat in range(len(values)) if seat not in winners]
    gaps = (
        max(values[won] - values[lost], values[lost] - values[won])
        for won in winners
        for lost in losers
    )
    return bounded(min(gaps, default=0))


def _is_comeback(standings: Sequence[Standings], winners: Sequence[int]) -> bool:
    """Whether the game was won by someone who was behind at halfway or later.

    One look, at halfway, would miss most late recoveries and need about three times the games.
    """
    second_half = standings[(len(standings) - 1) // 2 :] if winners else ()
    return any(max(each[seat] for seat in winners) < max(each) for each in second_half)


def _lead_changes(standings: Sequence[Standings]) -> int:
    leaders = [each.index(max(each)) for each in standings if each.count(max(each)) == 1]
    return sum(before != after for before, after in pairwise(leaders))


def _has_early_elimination(turns: Sequence[int], winners: Sequence[int], players: int) -> bool:
    """Whether a loser had no turn in the last quarter of the game, nor in its last round."""
    tail = max(players, round(len(turns) * _EARLY_SHARE))
    return bool(set(turns[:-tail]) - set(turns[-tail:]) - set(winners))
