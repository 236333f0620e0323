"""What a policy prefers, found by watching it play itself.

Its weights would mislead: features overlap, and a large weight may belong to a move that is never
on offer. So this counts what it does with the choices that really come up.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from random import Random

from attrs import Factory, define, fields, frozen

from ruledeck.bots.learning.selfplay import LONGEST_GAME
from ruledeck.bots.policy import Policy, drawn
from ruledeck.engine import (
    ALWAYS,
    Design,
    Game,
    Inspector,
    Observation,
    Piece,
    Trait,
    Traits,
    is_move,
    listed_facts,
)
from ruledeck.errors import RuleError
from ruledeck.workers import Workers, stopping

_TASKS = 4
_MOVES_PER_TASK = 1500
_GAMES_PER_TASK = 100
_LEAST_OFFERS = 10  # of a move, or of a move in some circumstance, before anything is said of it
_LEAST_GAP = 0.2  # in how often a move is made, for a circumstance to be named


@frozen
class Circumstance:
    """How often a move is made when `fact` holds, and when it does not."""

    fact: str
    share: float
    otherwise: float


@frozen
class Habit:
    """`move` is an action or a question, with or without its first argument.

    `share` is how often it is made when on offer, and `by_chance` is the same for `random`.
    """

    move: str
    offers: int
    share: float
    by_chance: float
    circumstance: Circumstance | None


@define
class _Counts:
    """By move, and by move and fact. A move counts as made by as much as its chance."""

    offered: Counter[tuple[str, str]] = Factory(Counter)
    made: dict[tuple[str, str], float] = Factory(dict)
    by_chance: dict[tuple[str, str], float] = Factory(dict)

    def merge(self, other: _Counts) -> None:
        for field in fields(_Counts):
            _add(getattr(self, field.name), getattr(other, field.name).items())


def _add(
    totals: dict[tuple[str, str], float], amounts: Iterable[tuple[tuple[str, str], float]]
) -> None:
    for key, amount in amounts:
        totals[key] = totals.get(key, 0) + amount


def habits(game: Game, policy: Policy, workers: Workers) -> list[Habit]:
    """The furthest from chance first, allowing for how often each comes up."""
    counts = _Counts()
    for part in workers.map(_watch, game, [(policy, seed) for seed in range(_TASKS)]):
        counts.merge(part)
    facts: dict[str, list[str]] = {}
    for move, fact in counts.offered:
        facts.setdefault(move, []).append(fact)
    found = [
        Habit(
            move,
            offers,
            counts.made[move, ALWAYS] / offers,
            counts.by_chance[move, ALWAYS] / offers,
            _circumstance(counts, move, facts[move]),
        )
        for move in facts
        if (offers := counts.offered[move, ALWAYS]) >= _LEAST_OFFERS
    ]
    return sorted(found, key=lambda habit: -abs(habit.share - habit.by_chance) * habit.offers**0.25)


def _circumstance(counts: _Counts, move: str, facts: list[str]) -> Circumstance | None:
    """The fact that explains most of the variance in how often the move is made."""
    offers, made = counts.offered[move, ALWAYS], counts.made[move, ALWAYS]
    best, most = None, 0.0
    for fact in facts:
        holding, then = counts.offered[move, fact], counts.made[move, fact]
        if min(holding, offers - holding) >= _LEAST_OFFERS:
            found = Circumstance(fact, then / holding, (made - then) / (offers - holding))
            gap = abs(found.share - found.otherwise)
            explained = gap**2 * holding * (offers - holding)
            if gap >= _LEAST_GAP and explained > most:
                best, most = found, explained
    return best


def _watch(game: Game, task: tuple[Policy, int]) -> _Counts:
    policy, seed = task
    random, counts, moves = Random(f"habits {seed}"), _Counts(), 0
    for _ in range(_GAMES_PER_TASK):
        if moves >= _MOVES_PER_TASK or stopping():
            break
        with suppress(RuleError):
            state = game.start(random.getrandbits(64))
            inspector = Inspector(state)
            while state.move_count and state.moves_made < LONGEST_GAME:
                weights = [1.0]
                if state.move_count > 1:
                    seen = inspector.observation(in_full=True)
                    weights = policy.weights(state)
                    _count(counts, _moves(inspector, seen), weights, listed_facts(seen))
                moves += 1
                state.apply_index(drawn(weights, random.random()))
    return counts


def _moves(inspector: Inspector, seen: Observation[Traits]) -> list[tuple[str, ...]]:
    """Each answer's subjects, with a card's name even where the policy goes by its fields."""
    found = []
    for answer, subjects in zip(inspector.answers, seen.subjects, strict=True):
        chosen = answer[answer[0].given + 1 :] if is_move(answer) else (answer,)
        if (
            chosen
            and type(chosen[0]) is Piece
            and inspector.knows(inspector.state.player, chosen[0])
        ):
            subjects = subjects[0], f"{subjects[0]} {_name(chosen[0].design)}"
        found.append(subjects)
    return found


def _name(design: Design) -> str:
    """An unnamed piece is called by its kind and fields, of which a last `false` says nothing."""
    return design.name if design.card else design.name.removesuffix(" false")


def _count(
    counts: _Counts, moves: list[tuple[str, ...]], weights: list[float], facts: list[Trait]
) -> None:
    features = dict.fromkeys(feature for fact in facts for feature in fact.features)
    answers: dict[str, list[float]] = {}
    for subjects, weight in zip(moves, weights, strict=True):
        for move in subjects:
            answers.setdefault(move, []).append(weight)
    for move, own in answers.items():
        if len(own) < len(weights):  # otherwise it was no choice
            keys = [(move, feature) for feature in features]
            counts.offered.update(keys)
            made = sum(own)
            _add(counts.made, ((key, made) for key in keys))
            _add(counts.by_chance, [((move, ALWAYS), len(own) / len(weights))])
