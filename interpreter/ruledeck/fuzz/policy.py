"""Picks the fuzzer's moves, knowing nothing of any game.

Uniform play does a little of everything and so builds nothing. A policy has tastes instead, drawn
at random: for some actions and against others, for what has seldom been tried, for doing the same
again, and for whatever the game's own `interest` and `appeal` advise.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, groupby
from operator import itemgetter
from random import Random
from typing import Any

from ruledeck import limits
from ruledeck.engine.failures import FAILURES, located
from ruledeck.engine.primitives import plain
from ruledeck.engine.state import State
from ruledeck.engine.values import STEPS, Piece, is_move
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.testing.checks import hint

# What an answer is about: its action's name, if it has one, and the first thing that it names.
Topic = tuple[str, str]

_WEIGHED = 16  # the moves of one action that are weighed, if there are many
_MOOD = 150  # moves, on average, for which a seat keeps its policy
_UNHINTED = 500  # moves of a game that ignores the hints, before they help it to its end
_ORDINARY = 10
_KEENEST = 10**9


def topic(answer: Any) -> Topic:
    if type(answer) is Piece:
        return "", answer.design.name
    if type(answer) is not tuple or not answer or type(answer[0]) is not model.Routine:
        return "", plain(answer) or ""
    return _move_topic(answer)


@lru_cache(maxsize=20_000)
def _move_topic(move: tuple[Any, ...]) -> Topic:
    for argument in move[2:]:
        if type(argument) is Piece:
            return move[0].name, argument.design.name
    return move[0].name, (len(move) > 2 and plain(move[-1])) or ""


class Policy:
    """`tried` says in how many games each topic has come up so far."""

    def __init__(
        self, random: Random, tried: Mapping[Any, int], heeds_hints: bool, is_obsessed: bool = False
    ) -> None:
        self._random, self._tried, self._heeds_hints = random, tried, heeds_hints
        draw = random.random
        self._spread = 0.0 if draw() < 0.3 else 6 * draw() ** 2
        self._spread = 40.0 if is_obsessed else self._spread  # so much that it ranks the moves
        self._curiosity = 0.0 if draw() < 0.4 else draw()
        self._habit = 0.0 if draw() < 0.75 else draw() ** 0.3
        self._is_balanced = draw() < (0.3 if heeds_hints else 0.6)
        # Mild tastes need only two moves weighed against each other, which is much quicker.
        self._is_mild = not (heeds_hints or self._habit) and self._spread < 3 and draw() < 0.8
        self._haste = 0.3 * draw() ** 4
        self._tastes: dict[Any, float] = {}
        self._last: dict[Any, Topic] = {}

    def choose(self, state: State, is_timed: bool) -> int:
        answers, draw = state.options, self._random.random
        if is_timed and draw() < self._haste and state.clock:
            return -1  # time out
        if len(answers) == 1:
            return 0
        if self._is_mild:
            one, other = int(draw() * len(answers)), int(draw() * len(answers))
            mine, theirs = self._taste(topic(answers[one])), self._taste(topic(answers[other]))
            return one if draw() * (mine + theirs) < mine else other
        assert state.question
        if isinstance(state.question.node, ir.Offer):
            indexes, shares = self._by_action(answers)
        else:
            indexes = self._some(range(len(answers)), 2 * _WEIGHED)
            shares = [1.0] * len(indexes)
        topics, tastes = [topic(answers[index]) for index in indexes], self._tastes
        weights = [
            s * (tastes.get(t) or self._taste(t)) for s, t in zip(shares, topics, strict=True)
        ]
        if self._heeds_hints:
            advise(state, indexes, weights)
        if (
            self._habit
            and draw() < self._habit
            and (last := self._last.get(state.question)) in topics
        ):
            weights = [w if t == last else 0.0 for w, t in zip(weights, topics, strict=True)]
        totals = list(accumulate(weights))
        chosen = min(bisect(totals, draw() * totals[-1]), len(totals) - 1)
        self._last[state.question] = topics[chosen]
        return indexes[chosen]

    def _some(self, indexes: range, most: int) -> Sequence[int]:
        return indexes if len(indexes) <= most else self._random.sample(indexes, most)

    def _by_action(self, moves: Sequence[Any]) -> tuple[Sequence[int], list[float]]:
        """The moves worth weighing, and for how many of their action's each one stands."""
        if len(moves) <= _WEIGHED and not self._is_balanced:
            return range(len(moves)), [1.0] * len(moves)
        indexes: list[int] = []
        shares: list[float] = []
        start = 0
        for _, run in groupby(moves, itemgetter(0)):
            count = len(list(run))
            some = self._some(range(start, start + count), _WEIGHED)
            indexes += some
            shares += [(1 if self._is_balanced else count) / len(some)] * len(some)
            start += count
        return indexes, shares

    def _taste(self, topic: Topic) -> float:
        tastes, draw = self._tastes, self._random.random
        if topic in tastes:
            return tastes[topic]
        if topic[0] not in tastes:
            tastes[topic[0]] = 2 ** (self._spread * (2 * draw() - 1))
        rarity = (1 + self._tried.get(topic, 0)) ** -self._curiosity
        taste: float = tastes[topic[0]] * 2 ** (self._spread * (draw() - 0.5)) * rarity
        tastes[topic] = taste
        return taste


def advise(state: State, indexes: Sequence[int], weights: list[float]) -> None:
    """A move that the rules advise against still comes up now and then."""
    interest, appeal = hint(state, "interest"), hint(state, "appeal")
    heap, answers, player = state.heap, state.options, state.program.players[state.player]
    heap[STEPS] = limits.STEPS
    try:
        for at, index in enumerate(indexes):
            answer, keenness = answers[index], _ORDINARY
            if type(answer) is Piece:
                keenness = appeal(heap, player, answer) if appeal else keenness
            elif interest and is_move(answer):
                keenness = interest(heap, answer)
            weights[at] *= min(keenness, _KEENEST) if keenness > 0 else 0.05
    except FAILURES as error:
        raise located(state.program, heap, error, None) from None


class Company:
    """The players at the fuzzer's tables. Each game has a style, and each seat changing moods."""

    def __init__(self, rules: model.Rules, random: Random, tried: Mapping[Any, int]) -> None:
        self._random, self._tried = random, tried
        self._is_timed = _has_clock(rules)
        self._has_hints = any(
            getattr(rules.prelude[n], "hooks", ()) for n in ("interest", "appeal")
        )

    def chooser(self, state: State, is_whole: bool) -> Callable[[State], int]:
        """Gives the position of each move from here on. Only a whole game may be of one mind."""
        random, seats, is_timed = self._random, state.game.players, self._is_timed
        draw = random.random
        style = draw()
        if is_whole and style < 0.12:
            return lambda state: int(draw() * len(state.options))
        policies: list[Policy] = []
        next_mood, hinted_from = 0, 0 if style > 0.33 else state.moves_made + _UNHINTED
        if is_whole and style < 0.18:
            policies, next_mood = [Policy(random, {}, False, is_obsessed=True)] * seats, _UNHINTED

        def choose(state: State) -> int:
            nonlocal policies, next_mood
            if state.moves_made >= next_mood:
                heeds_hints = self._has_hints and state.moves_made >= hinted_from
                count = 1 if draw() < 0.6 else seats
                policies = [Policy(random, self._tried, heeds_hints) for _ in range(count)] * seats
                next_mood = state.moves_made + int(_MOOD * (0.2 + 1.6 * draw()))
            return policies[state.player].choose(state, is_timed)

        return choose


@lru_cache(maxsize=4)
def _has_clock(rules: model.Rules) -> bool:
    bodies = [node for routine in rules.routines for node in routine.body]
    bodies += [node for hook in rules.hooks for node in hook.body]
    return any(isinstance(n, ir.Effect) and n.name == "start_clock" for n in ir.walk(*bodies))
