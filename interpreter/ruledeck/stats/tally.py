"""The counts that a run of games comes down to. Tallies add up the same in any order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from math import comb
from typing import Literal

from attrs import Factory, define, fields, frozen

from ruledeck.engine import (
    Design,
    Piece,
    is_move,
)
from ruledeck.ir import model
from ruledeck.stats import intervals
from ruledeck.stats.intervals import Estimate
from ruledeck.stats.playing import Played, Status

Category = Literal["action", "card"]

_ANSWERS_CACHED = 4096
_NOTABLE_P_VALUE = 0.06  # the p-value at about which two seats' intervals stop overlapping


@frozen
class Use:
    """An action or card. `users` counts a seat once a game, and `win_rate` is theirs."""

    name: str
    times: int
    users: int
    win_rate: Estimate | None


@define
class Tally:
    statuses: Counter[Status] = Factory(Counter)
    lengths: Counter[int] = Factory(Counter)
    endings: Counter[str] = Factory(Counter)
    winners: Counter[tuple[int, ...]] = Factory(Counter)  # of finished games; none is a draw
    losses: Counter[str] = Factory(Counter)  # or else a solo or co-operative loss, by ending
    openers: Counter[int] = Factory(Counter)  # the seat that acted first
    winning_turns: Counter[tuple[int, ...]] = Factory(Counter)  # winners, counted from that seat
    scores: Counter[tuple[int, int | Fraction]] = Factory(Counter)  # by seat and score
    bot_wins: Counter[str] = Factory(Counter)  # games whose winners were all of this kind
    times_used: Counter[tuple[Category, str]] = Factory(Counter)
    users: Counter[tuple[Category, str]] = Factory(Counter)
    winning_users: Counter[tuple[Category, str]] = Factory(Counter)

    def add(self, game: Played, kinds: Sequence[str] = ()) -> None:
        self.statuses[game.status] += 1
        self.lengths[game.moves] += 1
        if result := game.result:
            self.endings[result.ending] += 1
            self.winners[result.winners] += 1
            if result.is_loss:
                self.losses[result.ending] += 1
            for entry in enumerate(result.scores):
                self.scores[entry] += 1
            if kinds and len(winning := {kinds[seat] for seat in result.winners}) == 1:
                self.bot_wins[winning.pop()] += 1

    def add_opener(self, game: Played, players: int) -> None:
        if (opener := game.opener) is not None:
            self.openers[opener] += 1
            self.winning_turns[tuple((seat - opener) % players for seat in game.winners)] += 1

    def add_uses(self, game: Played, answers: Iterable[tuple[int, Hashable]]) -> None:
        used: set[tuple[int, tuple[Category, str]]] = set()
        times_used = self.times_used
        for seat, answer in answers:
            for key in _cached_uses(answer):
                times_used[key] += 1
                used.add((seat, key))
        winners = game.winners
        for seat, key in used:
            self.users[key] += 1
            if seat in winners:
                self.winning_users[key] += 1

    def merge(self, other: Tally) -> None:
        for field in fields(Tally):
            getattr(self, field.name).update(getattr(other, field.name))

    @property
    def games(self) -> int:
        return self.statuses.total()

    @property
    def moves(self) -> int:
        return sum(length * times for length, times in self.lengths.items())

    @property
    def draws(self) -> int:
        return self.winners[()] - self.losses.total()

    def wins(self, seat: int) -> int:
        return wins(self.winners, seat)

    def rate(self, count: int) -> Estimate:
        """As a share of all games, unfinished ones included."""
        return intervals.proportion(count, self.games)

    def win_rate(self, seat: int) -> Estimate:
        return self.rate(self.wins(seat))

    def mean_score(self, seat: int) -> Estimate | None:
        """Over finished games, since the others have no score."""
        sample = {score: times for (own, score), times in self.scores.items() if own == seat}
        return intervals.mean(sample) if sample else None

    def bot_win_rate(self, kind: str) -> Estimate | None:
        """As a share of the games that one kind of bot won outright."""
        decided = self.bot_wins.total()
        return intervals.proportion(self.bot_wins[kind], decided) if decided else None

    def mean_length(self) -> Estimate:
        return intervals.mean(self.lengths)

    def uses(self, category: Category, declared: Iterable[str] = ()) -> list[Use]:
        """Those of the `declared` names, or failing any all that were seen. Most used first."""
        names = set(declared) or {name for own, name in self.times_used if own == category}
        found = []
        for name in sorted(names):
            users, wins = self.users[category, name], self.winning_users[category, name]
            win_rate = intervals.proportion(wins, users) if users else None
            found.append(Use(name, self.times_used[category, name], users, win_rate))
        return sorted(found, key=lambda use: -use.times)


def wins(winners: Counter[tuple[int, ...]], seat: int) -> int:
    return sum(times for seats, times in winners.items() if seat in seats)


def advantage(winners: Counter[tuple[int, ...]], players: int) -> tuple[int, int, bool] | None:
    """The seats that win most and least, if the gap looks wide, and whether it is beyond luck."""
    best, worst = (pick(range(players), key=lambda s: wins(winners, s)) for pick in (max, min))
    ahead = sum(n for seats, n in winners.items() if best in seats and worst not in seats)
    behind = sum(n for seats, n in winners.items() if worst in seats and best not in seats)
    p_value = intervals.sign_test(ahead, behind)
    is_significant = p_value * comb(players, 2) <= intervals.RISK
    return (best, worst, is_significant) if p_value <= _NOTABLE_P_VALUE else None


@lru_cache(maxsize=_ANSWERS_CACHED)
def _cached_uses(answer: Hashable) -> tuple[tuple[Category, str], ...]:
    return tuple(_used_in(answer))


def _used_in(answer: object) -> Iterator[tuple[Category, str]]:
    """A move's action, and the cards that its player picked as arguments or as an answer."""
    design = answer.design if type(answer) is Piece else answer
    if type(design) is Design:
        yield "card", design.name
    elif isinstance(answer, tuple):
        if is_move(answer):
            action: model.Routine = answer[0]
            yield "action", action.name
            answer = answer[action.given + 1 : len(action.parameters) + 1]
        for part in answer:
            yield from _used_in(part)
