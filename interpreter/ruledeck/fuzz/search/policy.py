"""Picks the fuzzer's moves, knowing nothing of any game.

Uniform play does a little of everything, so it seldom builds up to a rare position. A policy has
random weights instead (swarm testing): for some actions and against others, for what has seldom
been tried, for repeating a recent answer, for what the game's `interest` and `appeal` advise, and
for the game's aim, if it has one.
"""

from __future__ import annotations

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, repeat
from math import floor
from operator import eq, itemgetter, mul, truediv
from random import Random

from ruledeck.engine import (
    TIME_OUT,
    TIME_OUT_INDEX,
    Game,
    Hints,
    Inspector,
    Piece,
    State,
    is_move,
    plain,
)
from ruledeck.fuzz.search.aims import Aim
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Items, Value

# What an answer is about: its action's name, if it has one, and the first thing that it names.
Topic = tuple[str, str]
Chooser = Callable[[Sequence[Value]], int]  # gives a position among the answers

_TOPICS_CACHED = 20_000
_MAX_WEIGHED = 16  # moves of one action; of more, a sample is weighed
_FEW_WEIGHED = 4  # of all the moves, by a quick policy that takes hints
_ACTION: Callable[..., object] = itemgetter(0)  # of a move
_MAX_HINT = 10**9
_MIN_HINT = 0.05  # so that a move which the rules advise against still comes up

# A policy's weights run from 2 ** -spread to 2 ** spread.
_MAX_SPREAD = 6
_MILD_SPREAD = 3
_EXTREME_SPREAD = 40.0  # so wide that it in effect ranks the moves

# The odds of each trait in a new policy.
_NO_SPREAD_ODDS = 0.3
_NO_NOVELTY_ODDS = 0.4
_NO_REPEATS_ODDS = 0.75
_BALANCED_ODDS = 0.6  # each action is equally likely, however many moves it has
_HINTED_BALANCED_ODDS = 0.3
_MILD_ODDS = 0.8
_MAX_TIME_OUT_ODDS = 0.3

# A power of a uniform draw leans towards 0 if it is above 1, and towards 1 if it is below.
_REPEAT_POWER = 0.3
_TIME_OUT_POWER = 4

_LAGS = (1, 1, 2, 2, 3, 4)  # how many answers ago the one to repeat was given

# One draw sets a game's style, by the first of these bounds that it falls below.
_UNIFORM_STYLE = 0.12
_EXTREME_STYLE = 0.18
_UNHINTED_STYLE = 0.33
_UNHINTED_MOVES = 500  # after which hints are used anyway, to help the game end

_SHARED_POLICY_ODDS = 0.6  # that all seats use one policy
_POLICY_MOVES = 150  # for which policies are kept, on average
_POLICY_MOVES_LEAST = 0.2  # as a share of that
_POLICY_MOVES_RANGE = 1.6


class _Topics(dict[Value, Topic]):
    """A cache that is read without a Python call, since every move looks up several topics."""

    def __missing__(self, answer: Value) -> Topic:
        if type(answer) is Piece:
            found = "", answer.design.name
        elif is_move(answer):
            found = _move_topic(answer)
        else:
            return "", plain(answer) or ""  # not cached: as keys, 1 and true are equal
        if len(self) >= _TOPICS_CACHED:
            self.clear()
        self[answer] = found
        return found


topic = _Topics().__getitem__


def topic_at(answers: Sequence[Value], index: int) -> Topic:
    return (TIME_OUT, "") if index == TIME_OUT_INDEX else topic(answers[index])


def _move_topic(move: Items) -> Topic:
    action, _, *arguments = move
    for argument in arguments:
        if type(argument) is Piece:
            return action.name, argument.design.name
    last = plain(arguments[-1]) if arguments else None
    return action.name, last or ""


class _Weights(dict[Topic, float]):
    """Draws each topic's weight when it is first needed. `tried` is as for `Policy`."""

    __slots__ = ("_draw", "_novelty", "_of_actions", "_spread", "_tried")

    def __init__(
        self, random: Random, tried: Mapping[Hashable, int], spread: float, novelty: float
    ) -> None:
        self._draw = random.random
        self._tried = tried
        self._spread = spread
        self._novelty = novelty
        self._of_actions: dict[str, float] = {}

    def __missing__(self, topic: Topic) -> float:
        action, draw, spread = topic[0], self._draw, self._spread
        if action not in self._of_actions:
            self._of_actions[action] = 2.0 ** (spread * (2.0 * draw() - 1.0))
        weight: float = self._of_actions[action] * 2.0 ** (spread * (draw() - 0.5))
        if self._novelty:
            weight *= (1.0 + self._tried.get(topic, 0)) ** -self._novelty
        self[topic] = weight
        return weight


class Policy:
    """For one game. `tried` says in how many games each topic has come up so far.

    One that `is_quick` weighs only a few of the moves, or if it seeks one to repeat, no hints.
    """

    def __init__(
        self,
        inspector: Inspector,
        random: Random,
        tried: Mapping[Hashable, int],
        hints: Hints | None = None,
        aim: Aim | None = None,
        is_quick: bool = False,
        is_extreme: bool = False,
    ) -> None:
        self._inspector = inspector
        self._aim = aim
        self._draw = draw = random.random
        spread = 0.0 if draw() < _NO_SPREAD_ODDS else _MAX_SPREAD * draw() ** 2
        if is_extreme:
            spread = _EXTREME_SPREAD
        novelty = 0.0 if draw() < _NO_NOVELTY_ODDS else draw()
        self._weights = _Weights(random, tried, spread, novelty)
        self._repeat_odds = 0.0 if draw() < _NO_REPEATS_ODDS else draw() ** _REPEAT_POWER
        self._lag = _LAGS[int(draw() * len(_LAGS))]
        self._past: dict[Hashable, list[Topic]] = defaultdict(list)  # answers to each question
        self._is_balanced = draw() < (_HINTED_BALANCED_ODDS if hints else _BALANCED_ODDS)
        self._weighs_few = is_quick and not self._repeat_odds
        self._hints = None if is_quick and self._repeat_odds else hints
        may_be_mild = not (hints or self._repeat_odds or aim)
        self.is_mild = may_be_mild and (is_quick or (spread < _MILD_SPREAD and draw() < _MILD_ODDS))
        self.time_out_odds = _MAX_TIME_OUT_ODDS * draw() ** _TIME_OUT_POWER

    def choose_of_two(self, answers: Sequence[Value]) -> int:
        """A mild policy weighs only two random moves against each other, which is much quicker."""
        draw, count = self._draw, len(answers)
        one, other = floor(draw() * count), floor(draw() * count)
        if one == other:
            return one
        mine, theirs = self._weights[topic(answers[one])], self._weights[topic(answers[other])]
        return one if draw() * (mine + theirs) < mine else other

    def choose(self, answers: Sequence[Value]) -> int:
        question, draw = self._inspector.question, self._draw
        indexes, divisors = self._sample(answers, type(question) is ir.Offer)
        if len(indexes) < len(answers):
            answers = [*map(answers.__getitem__, indexes)]
        topics = [*map(topic, answers)]
        weights: Iterable[float] = map(self._weights.__getitem__, topics)
        if divisors:
            weights = map(truediv, weights, divisors)
        if self._hints:
            weights = map(mul, weights, _advice(self._hints, self._inspector.state, indexes))
        if self._aim:
            weights = map(mul, weights, self._aim.factors(self._inspector, indexes))
        if self._repeat_odds and (last := self._to_repeat(question)) in topics:
            weights = map(mul, weights, map(eq, topics, repeat(last)))
        totals = [*accumulate(weights)]
        chosen = bisect(totals, draw() * totals[-1], 0, len(totals) - 1)
        if self._repeat_odds:
            self._past[question].append(topics[chosen])
        return indexes[chosen]

    def _to_repeat(self, question: Hashable) -> Topic | None:
        past = self._past[question]
        is_repeated = self._draw() < self._repeat_odds and len(past) >= self._lag
        return past[-self._lag] if is_repeated else None

    def _sample(
        self, answers: Sequence[Value], is_offer: bool
    ) -> tuple[Sequence[int], Iterable[float] | None]:
        """The answers worth weighing, and any numbers by which to divide their weights."""
        count = len(answers)
        if self._weighs_few or not is_offer:
            most = _FEW_WEIGHED if self._weighs_few else 2 * _MAX_WEIGHED
            return range(count) if count <= most else self._spaced(0, count, most), None
        if count <= _MAX_WEIGHED and (not self._is_balanced or answers[0][0] is answers[-1][0]):
            return range(count), None
        actions = [*map(_ACTION, answers)]
        if count <= _MAX_WEIGHED:
            return range(count), map(actions.count, actions)
        sizes = Counter(actions)  # in order, since an action's moves are listed together
        if max(sizes.values()) <= _MAX_WEIGHED:
            return range(count), map(sizes.__getitem__, actions) if self._is_balanced else None
        indexes: list[int] = []
        divisors: list[float] = []
        for start, size in zip(accumulate(sizes.values(), initial=0), sizes.values(), strict=False):
            sample = self._spaced(start, size, _MAX_WEIGHED)
            indexes += sample
            divisors += [len(sample) / (1 if self._is_balanced else size)] * len(sample)
        return indexes, divisors

    def _spaced(self, start: int, count: int, most: int) -> range:
        """At most so many of these positions, evenly spaced, and each as likely as any other."""
        step = -(-count // most)
        return range(start + floor(self._draw() * step) if step > 1 else start, start + count, step)


def _advice(hints: Hints, state: State, indexes: Sequence[int]) -> Sequence[float]:
    interests = hints.interests(state, indexes)
    if interests and (min(interests) <= 0 or max(interests) > _MAX_HINT):
        return [min(each, _MAX_HINT) if each > 0 else _MIN_HINT for each in interests]
    return interests


def apply_hints(hints: Hints, state: State, indexes: Sequence[int], weights: list[float]) -> None:
    """Multiplies each move's weight by its `interest` or `appeal`."""
    weights[:] = map(mul, weights, _advice(hints, state, indexes))


class PolicyMix:
    """Draws a style for each game, and within it new policies for the seats from time to time."""

    def __init__(self, rules: model.Rules, random: Random, tried: Mapping[Hashable, int]) -> None:
        self._random = random
        self._tried = tried
        self._is_timed = _has_clock(rules)
        self._hints: dict[Game, Hints] = {}

    def chooser(
        self, inspector: Inspector, is_whole: bool, aim: Aim | None, is_quick: bool
    ) -> Chooser:
        """Gives the position of each move from here on.

        Only a whole game with no aim may be uniform or extreme. Quick play begins unhinted.
        """
        state, random, is_timed = inspector.state, self._random, self._is_timed
        seats = state.game.players
        draw = random.random
        style = draw()
        is_free = is_whole and aim is None
        if is_free and style < _UNIFORM_STYLE:
            return lambda answers: floor(draw() * len(answers))
        if state.game not in self._hints:
            self._hints[state.game] = inspector.hints()
        hints = self._hints[state.game]
        policies: list[Policy] = []
        moves_left = 0  # for these policies
        hinted_from = (
            0 if style > _UNHINTED_STYLE and not is_quick else state.moves_made + _UNHINTED_MOVES
        )
        if is_free and style < _EXTREME_STYLE:
            policies = [Policy(inspector, random, {}, is_extreme=True)]
            moves_left = _UNHINTED_MOVES

        def renew() -> None:
            nonlocal policies, moves_left
            advice = hints if hints.has_interest and state.moves_made >= hinted_from else None
            count = 1 if draw() < _SHARED_POLICY_ODDS else seats
            policies = [
                Policy(inspector, random, self._tried, advice, aim, is_quick) for _ in range(count)
            ]
            moves_left = int(_POLICY_MOVES * (_POLICY_MOVES_LEAST + _POLICY_MOVES_RANGE * draw()))

        def choose(answers: Sequence[Value]) -> int:
            nonlocal moves_left
            if not moves_left:
                renew()
            moves_left -= 1
            policy = policies[state.player if len(policies) > 1 else 0]
            if is_timed and draw() < policy.time_out_odds and state.clock:
                return TIME_OUT_INDEX
            if len(answers) == 1:
                return 0
            return policy.choose_of_two(answers) if policy.is_mild else policy.choose(answers)

        return choose


@lru_cache(maxsize=4)
def _has_clock(rules: model.Rules) -> bool:
    bodies = [node for routine in rules.routines for node in routine.body]
    bodies += [node for hook in rules.hooks for node in hook.body]
    return any(isinstance(n, ir.Effect) and n.name == "start_clock" for n in ir.walk(*bodies))
