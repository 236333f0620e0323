"""Picks the fuzzer's moves, knowing nothing of any game.

Uniform play does a little of everything, so it seldom builds up to a rare position. A policy has
random weights instead (swarm testing): for some actions and against others, for what has seldom
been tried, for repeating a recent answer, for what the game's `interest` and `appeal` advise, and
for the game's aim, if it has one.
"""

from __future__ import annotations

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, groupby
from operator import itemgetter, mul
from random import Random

from ruledeck.engine import (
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

_TOPICS_CACHED = 20_000
_MAX_WEIGHED = 16  # moves of one action; of more, a sample is weighed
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
            self._of_actions[action] = 2 ** (spread * (2 * draw() - 1))
        rarity = (1 + self._tried.get(topic, 0)) ** -self._novelty
        self[topic] = self._of_actions[action] * 2 ** (spread * (draw() - 0.5)) * rarity
        return self[topic]


class Policy:
    """`tried` says in how many games each topic has come up so far."""

    def __init__(
        self,
        random: Random,
        tried: Mapping[Hashable, int],
        uses_hints: bool,
        is_extreme: bool = False,
        aim: Aim | None = None,
    ) -> None:
        self._aim = aim
        self._random = random
        self._uses_hints = uses_hints
        draw = random.random
        spread = 0.0 if draw() < _NO_SPREAD_ODDS else _MAX_SPREAD * draw() ** 2
        if is_extreme:
            spread = _EXTREME_SPREAD
        novelty = 0.0 if draw() < _NO_NOVELTY_ODDS else draw()
        self._repeat_odds = 0.0 if draw() < _NO_REPEATS_ODDS else draw() ** _REPEAT_POWER
        self._is_balanced = draw() < (_HINTED_BALANCED_ODDS if uses_hints else _BALANCED_ODDS)
        # A mild policy weighs only two random moves against each other, which is much quicker.
        may_be_mild = not (uses_hints or self._repeat_odds or aim) and spread < _MILD_SPREAD
        self._is_mild = may_be_mild and draw() < _MILD_ODDS
        self._time_out_odds = _MAX_TIME_OUT_ODDS * draw() ** _TIME_OUT_POWER
        self._weights = _Weights(random, tried, spread, novelty)
        self._lag = random.choice(_LAGS)
        self._past: dict[Hashable, list[Topic]] = defaultdict(list)  # answers to each question

    def choose(self, inspector: Inspector, hints: Hints, is_timed: bool) -> int:
        answers, draw = inspector.answers, self._random.random
        if is_timed and draw() < self._time_out_odds and inspector.state.clock:
            return TIME_OUT_INDEX
        if len(answers) == 1:
            return 0
        if self._is_mild:
            one, other = int(draw() * len(answers)), int(draw() * len(answers))
            mine = self._weights[topic(answers[one])]
            theirs = self._weights[topic(answers[other])]
            return one if draw() * (mine + theirs) < mine else other
        question = inspector.question
        if isinstance(question, ir.Offer):
            indexes, shares = self._by_action(answers)
        else:
            indexes = self._sample(range(len(answers)), 2 * _MAX_WEIGHED)
            shares = [1.0] * len(indexes)
        topics = [*map(topic, map(answers.__getitem__, indexes))]
        weights = [*map(mul, shares, map(self._weights.__getitem__, topics))]
        if self._uses_hints:
            apply_hints(hints, inspector.state, indexes, weights)
        if self._aim:
            weights[:] = map(mul, weights, self._aim.factors(inspector, indexes))
        past = self._past[question]
        if (
            self._repeat_odds
            and draw() < self._repeat_odds
            and len(past) >= self._lag
            and (last := past[-self._lag]) in topics
        ):
            weights = [w if t == last else 0.0 for w, t in zip(weights, topics, strict=True)]
        totals = list(accumulate(weights))
        chosen = min(bisect(totals, draw() * totals[-1]), len(totals) - 1)
        past.append(topics[chosen])
        return indexes[chosen]

    def _sample(self, indexes: range, most: int) -> Sequence[int]:
        return indexes if len(indexes) <= most else self._random.sample(indexes, most)

    def _by_action(self, moves: Sequence[object]) -> tuple[Sequence[int], list[float]]:
        """The moves worth weighing, and for how many of their action's each one stands."""
        if len(moves) <= _MAX_WEIGHED and not self._is_balanced:
            return range(len(moves)), [1.0] * len(moves)
        indexes: list[int] = []
        shares: list[float] = []
        start = 0
        for _, run in groupby(moves, _ACTION):
            count = len(list(run))
            sample = self._sample(range(start, start + count), _MAX_WEIGHED)
            indexes += sample
            shares += [(1 if self._is_balanced else count) / len(sample)] * len(sample)
            start += count
        return indexes, shares


def apply_hints(hints: Hints, state: State, indexes: Sequence[int], weights: list[float]) -> None:
    """Multiplies each move's weight by its `interest` or `appeal`."""
    interests: Sequence[float] = hints.interests(state, indexes)
    if interests and (min(interests) <= 0 or max(interests) > _MAX_HINT):
        interests = [min(each, _MAX_HINT) if each > 0 else _MIN_HINT for each in interests]
    weights[:] = map(mul, weights, interests)


class PolicyMix:
    """Draws a style for each game, and within it new policies for the seats from time to time."""

    def __init__(self, rules: model.Rules, random: Random, tried: Mapping[Hashable, int]) -> None:
        self._random = random
        self._tried = tried
        self._is_timed = _has_clock(rules)
        self._hints: dict[Game, Hints] = {}

    def chooser(
        self, inspector: Inspector, is_whole: bool, aim: Aim | None = None
    ) -> Callable[[], int]:
        """Gives the position of each move from here on.

        Only a whole game with no aim may be uniform or extreme.
        """
        state, random, is_timed = inspector.state, self._random, self._is_timed
        seats = state.game.players
        draw = random.random
        style = draw()
        is_free = is_whole and aim is None
        if is_free and style < _UNIFORM_STYLE:
            return lambda: int(draw() * state.move_count)
        if state.game not in self._hints:
            self._hints[state.game] = inspector.hints()
        hints = self._hints[state.game]
        policies: list[Policy] = []
        next_change = 0
        hinted_from = 0 if style > _UNHINTED_STYLE else state.moves_made + _UNHINTED_MOVES
        if is_free and style < _EXTREME_STYLE:
            policies = [Policy(random, {}, uses_hints=False, is_extreme=True)] * seats
            next_change = _UNHINTED_MOVES

        def choose() -> int:
            nonlocal policies, next_change
            if state.moves_made >= next_change:
                uses_hints = hints.has_interest and state.moves_made >= hinted_from
                count = 1 if draw() < _SHARED_POLICY_ODDS else seats
                policies = [
                    Policy(random, self._tried, uses_hints, aim=aim) for _ in range(count)
                ] * seats
                share = _POLICY_MOVES_LEAST + _POLICY_MOVES_RANGE * draw()
                next_change = state.moves_made + int(_POLICY_MOVES * share)
            return policies[state.player].choose(inspector, hints, is_timed)

        return choose


@lru_cache(maxsize=4)
def _has_clock(rules: model.Rules) -> bool:
    bodies = [node for routine in rules.routines for node in routine.body]
    bodies += [node for hook in rules.hooks for node in hook.body]
    return any(isinstance(n, ir.Effect) and n.name == "start_clock" for n in ir.walk(*bodies))
