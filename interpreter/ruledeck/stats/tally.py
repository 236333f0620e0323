"""The counts that a run of games comes down to. Tallies add up the same in any order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from math import comb
from typing import Literal, NamedTuple

from attrs import Factory, define, fields, frozen

from ruledeck.engine import (
    Design,
    Game,
    Inspector,
    Piece,
    is_move,
)
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir.operations import Value
from ruledeck.stats import intervals, measures
from ruledeck.stats.intervals import Estimate
from ruledeck.stats.measures import Figure
from ruledeck.stats.playing import Played, Status

Category = Literal["action", "card"]

_ANSWERS_CACHED = 4096
_NOTABLE_P_VALUE = 0.06  # the p-value at about which two seats' intervals stop overlapping


class UseKey(NamedTuple):
    """An action, or a card. A card has a key for each `role` in a move, and one for all, with none.

    A role is an action and its parameter, as in `buy(card)` and `attack(target)`.
    """

    category: Category
    name: str
    role: str = ""


@frozen
class Use:
    """An action or card. `users` counts a seat once a game, and `win_rate` is theirs."""

    name: str
    times: int
    users: int
    win_rate: Estimate | None
    role: str = ""


@frozen
class Answer:
    """How a question came out. It has a `mean` only if every answer was a number or a truth."""

    question: str
    mean: Estimate | None
    is_rate: bool
    shares: dict[str, Estimate]  # of each answer, commonest first


@define
class Tally:
    statuses: Counter[Status] = Factory(Counter)
    lengths: Counter[int] = Factory(Counter)  # of finished games
    cut_lengths: Counter[int] = Factory(Counter)  # of the others
    endings: Counter[str] = Factory(Counter)
    winners: Counter[tuple[int, ...]] = Factory(Counter)  # of finished games; none is a draw
    losses: Counter[str] = Factory(Counter)  # or else a solo or co-operative loss, by ending
    openers: Counter[int] = Factory(Counter)  # the seat that acted first
    winning_turns: Counter[tuple[int, ...]] = Factory(Counter)  # winners, counted from that seat
    scores: Counter[tuple[int, int | Fraction]] = Factory(Counter)  # by seat and score
    bot_wins: Counter[str] = Factory(Counter)  # games whose winners were all of this kind
    figures: Counter[tuple[str, Figure]] = Factory(Counter)  # by name and value
    at_limit: Counter[bool] = Factory(Counter)
    answers: Counter[tuple[str, Figure | str]] = Factory(Counter)  # by question and answer
    times_used: Counter[UseKey] = Factory(Counter)
    # Games, by how many seats used it and how many of those won.
    users: Counter[tuple[UseKey, int, int]] = Factory(Counter)

    def add(self, game: Played, kinds: Sequence[str] = ()) -> None:
        self.statuses[game.status] += 1
        (self.lengths if game.result else self.cut_lengths)[game.moves] += 1
        self.at_limit[game.is_at_limit] += 1
        self.figures.update(game.figures.items())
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
        seats: dict[UseKey, set[int]] = {}
        for (seat, answer), times in Counter(answers).items():
            for key in _uses_in(answer):
                self.times_used[key] += times
                seats.setdefault(key, set()).add(seat)
        winners = set(game.winners)
        self.users.update([(key, len(own), len(own & winners)) for key, own in seats.items()])

    def merge(self, other: Tally) -> None:
        for field in fields(Tally):
            getattr(self, field.name).update(getattr(other, field.name))

    @property
    def games(self) -> int:
        return self.statuses.total()

    @property
    def moves(self) -> int:
        return sum(length * times for length, times in (self.lengths + self.cut_lengths).items())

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

    def mean_length(self) -> Estimate | None:
        """Over finished games, since the others have only the length at which they were cut."""
        return intervals.mean(self.lengths) if self.lengths else None

    def samples(self) -> dict[str, dict[Figure, int]]:
        """For each figure, the number of games with each value."""
        found: dict[str, dict[Figure, int]] = {}
        for (name, value), times in self.figures.items():
            found.setdefault(name, {})[value] = times
        return {name: found[name] for name in measures.in_order(found)}

    def answered(self) -> list[Answer]:
        samples: dict[str, Counter[Figure | str]] = {}
        for (question, value), times in self.answers.items():
            samples.setdefault(question, Counter())[value] = times
        return [_answer(question, sample) for question, sample in samples.items()]

    @property
    def risk_of_advantage(self) -> float:
        """For one claim of an advantage. Where the opener varies, seats and places share it."""
        return intervals.RISK / 2 if len(self.openers) > 1 else intervals.RISK

    def uses(self, category: Category, declared: Iterable[str] = ()) -> list[Use]:
        """Those of the `declared` names, or failing any all that were seen. Most used first."""
        names = set(declared) or {key.name for key in self.times_used if key.category == category}
        return self._uses(UseKey(category, name) for name in names)

    def roles(self) -> list[Use]:
        """Each card's uses, role by role."""
        return self._uses(key for key in self.times_used if key.role)

    def _uses(self, keys: Iterable[UseKey]) -> list[Use]:
        games: dict[UseKey, dict[tuple[int, int], int]] = {key: {} for key in sorted(keys)}
        for (key, users, winners), times in self.users.items():
            if key in games:
                games[key][users, winners] = times
        found = []
        for key, counts in games.items():
            users = sum(seats * times for (seats, _), times in counts.items())
            win_rate = intervals.clustered_proportion(counts) if users else None
            found.append(Use(key.name, self.times_used[key], users, win_rate, key.role))
        return sorted(found, key=lambda use: -use.times)


def _answer(question: str, sample: Counter[Figure | str]) -> Answer:
    numbers = {value: times for value, times in sample.items() if not isinstance(value, str)}
    words = {
        str(value).lower() if type(value) is bool else str(value): n for value, n in sample.items()
    }
    shares = {
        value: intervals.proportion(times, sample.total())
        for value, times in sorted(words.items(), key=lambda entry: (-entry[1], entry[0]))
    }
    mean = measures.average(numbers) if len(numbers) == len(sample) else None
    return Answer(question, mean, measures.is_rate(sample), shares)


def shown_names(game: Game) -> dict[str, str]:
    """What players see, for each design on the table that is not a declared card with a name."""
    inspector = Inspector.of_setup(game)
    names = {}
    for piece in inspector.pieces():
        if piece.design.card is None:
            with suppress(RuleError):
                names[piece.design.name] = inspector.text(piece)
    return names


def wins(winners: Counter[tuple[int, ...]], seat: int) -> int:
    return sum(times for seats, times in winners.items() if seat in seats)


def advantage(
    winners: Counter[tuple[int, ...]], players: int, risk: float = intervals.RISK
) -> tuple[int, int, bool] | None:
    """The seats that win most and least, if the gap looks wide, and whether it is beyond luck."""
    best, worst = (pick(range(players), key=lambda s: wins(winners, s)) for pick in (max, min))
    ahead = sum(n for seats, n in winners.items() if best in seats and worst not in seats)
    behind = sum(n for seats, n in winners.items() if worst in seats and best not in seats)
    p_value = intervals.sign_test(ahead, behind)
    is_significant = p_value * comb(players, 2) <= risk
    return (best, worst, is_significant) if p_value <= _NOTABLE_P_VALUE else None


@lru_cache(maxsize=_ANSWERS_CACHED)
def _uses_in(answer: Value) -> tuple[UseKey, ...]:
    keys = [UseKey("action", answer[0].name)] if is_move(answer) else []
    for role, card in cards_in(answer):
        name = design_of(card).name
        keys += [UseKey("card", name), UseKey("card", name, role)]
    return tuple(keys)


def cards_in(answer: Value, role: str = "choose") -> Iterator[tuple[str, Piece | Design]]:
    """The cards that a player picks by giving this answer, each with its role."""
    if type(answer) is Piece or type(answer) is Design:
        yield role, answer
    elif is_move(answer):
        action: model.Routine = answer[0]
        chosen = zip(action.parameters[action.given :], answer[action.given + 1 :], strict=False)
        for parameter, argument in chosen:
            yield from cards_in(argument, f"{action.name}({parameter.name})")
    elif isinstance(answer, tuple):
        for part in answer:
            yield from cards_in(part, role)


def design_of(card: Piece | Design) -> Design:
    return card.design if isinstance(card, Piece) else card
