"""Random games that lean towards the last moves of a failing one, and are dealt its cards early."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random

from ruledeck.engine import TIME_OUT, TIME_OUT_INDEX, Inspector, Outcome
from ruledeck.fuzz.common import deals
from ruledeck.fuzz.common.setups import SEED_BITS, Setup
from ruledeck.fuzz.search.policy import apply_hints
from ruledeck.fuzz.shrinking.choosers import eager
from ruledeck.fuzz.shrinking.examples import Example, Start
from ruledeck.fuzz.shrinking.steps import Chooser, Signature, Step, idle, signature

_EAGER_ODDS = 0.2  # that a new game makes the key moves as soon as it can, and idles otherwise
_MAX_DROPPED_SHARE = 0.3  # of the key moves, in such a game
_MAX_WEIGHED = 48
_LONGEST_ENDING = 30
_ENDING_POWER = 1.5  # of a uniform draw, which makes short endings likelier
_KEEP_SEATS_ODDS = 0.7

# The weights of an imitation.
_FAVOURED = 3.0  # a move or name in the failing game
_UNFAVOURED = 0.4
_FAILING_MOVE_FACTOR = 4
_NOISE = 4  # each weight is multiplied by up to this much
_MIN_SHARPNESS = 0.5  # a power of the weights
_SHARPNESS_RANGE = 1.5
_MAX_IDLE_WEIGHT = 10
_IDLE_POWER = 4  # of a uniform draw, which makes the idle weight mostly small
_HINTS_ODDS = 0.8
_TIME_OUT_ODDS = 0.3

# Stacking the deck.
_STACK_ODDS = 0.8
_STACK_CARD_ODDS = 0.8  # for each name
_MAX_DEPTH_PER_PLAYER = 8
_FEW_CARDS = 3
_TOP_ODDS = 0.4  # that a few cards go at the very top
_KEEP_OPENING_DRAW_ODDS = 0.6
_KEEP_LAST_DRAWS_ODDS = 0.5


class KeyMoves:
    """A guess at the moves that mattered: the last few, and earlier ones with the same cards."""

    def __init__(self, steps: Sequence[Step], random: Random) -> None:
        steps = [step for step in steps[:-1] if not step.is_idle] + list(steps[-1:])
        length = int(min(len(steps), _LONGEST_ENDING) ** random.random() ** _ENDING_POWER)
        self.ending = steps[-1 - length :]
        self.cards = frozenset[str]().union(*(step.cards for step in self.ending))
        earlier = steps[: len(steps) - len(self.ending)]
        self.steps = [*(step for step in earlier if step.cards & self.cards), *self.ending]


def new_game(example: Example, setup: Setup, random: Random) -> tuple[Start, Chooser]:
    key_moves = KeyMoves(example.steps, random)
    is_stacked = random.random() < _STACK_ODDS
    chance = _stacked(example.opening, key_moves, setup.players, random) if is_stacked else ()
    start = Start(setup, random.getrandbits(SEED_BITS), chance)
    if random.random() >= _EAGER_ODDS:
        return start, imitating(key_moves, random)
    share = _MAX_DROPPED_SHARE * random.random()
    steps = [step for step in key_moves.steps if random.random() > share]
    return start, eager(_reseated(steps, setup.players, random))


def _stacked(
    opening: Sequence[Outcome], key_moves: KeyMoves, players: int, random: Random
) -> tuple[Outcome, ...]:
    """The opening chance with the cards that mattered brought up, and perhaps the last dice."""
    draws = []
    cards = [card for card in sorted(key_moves.cards) if random.random() < _STACK_CARD_ODDS]
    for draw in opening:
        if draw.kind == "shuffle":
            depth = round(players * _MAX_DEPTH_PER_PLAYER ** (1 - random.random() ** 2))
            if len(cards) <= _FEW_CARDS and random.random() < _TOP_ODDS:
                depth = 0
            draws.append(deals.brought_up(draw, cards, depth, random))
        else:
            draws.append(draw if random.random() < _KEEP_OPENING_DRAW_ODDS else deals.ANY_DRAW)
    later = [draw for step in key_moves.ending for draw in step.draws if draw.kind != "shuffle"]
    return (*draws, *(later if random.random() < _KEEP_LAST_DRAWS_ODDS else ()))


def _reseated(steps: Sequence[Step], players: int, random: Random) -> Sequence[Step]:
    """The same moves from other seats. With too few seats, those who moved last are kept."""
    seats = list(dict.fromkeys(step.seat for step in reversed(steps)))
    if max(seats, default=0) < players and random.random() < _KEEP_SEATS_ODDS:
        return steps
    taken = dict(zip(seats, random.sample(range(players), players), strict=False))
    return [step._replace(seat=taken[step.seat]) for step in steps if step.seat in taken]


def _parts(value: Signature) -> Iterator[str]:
    if isinstance(value, tuple):
        for part in value:
            yield from _parts(part)
    else:
        yield value


def imitating(key_moves: KeyMoves, random: Random) -> Chooser:
    """Random play that favours these moves, and others that name the same things."""
    favoured: dict[Signature, float] = {}
    for step in key_moves.steps:
        favoured[step.signature] = _FAVOURED
        favoured |= dict.fromkeys((*_parts(step.signature), *step.cards), _FAVOURED)
    last = key_moves.steps[-1].signature if key_moves.steps else None
    sharpness = _MIN_SHARPNESS + _SHARPNESS_RANGE * random.random()
    idle_weight = _MAX_IDLE_WEIGHT * random.random() ** _IDLE_POWER
    uses_hints = random.random() < _HINTS_ODDS
    weights: dict[Signature, float] = {}

    def weight(answer: object) -> float:
        named = signature(answer)
        if named not in weights:
            affinities = [favoured.get(name, _UNFAVOURED) for name in _parts(named)] or [1.0]
            score = favoured.get(named, 1.0) * affinities[0] * min(affinities)
            factor = _FAILING_MOVE_FACTOR if named == last else 1
            weights[named] = score**sharpness * factor * _NOISE ** random.random()
        return weights[named]

    def choose(inspector: Inspector) -> int:
        count = len(inspector.answers)
        if TIME_OUT in favoured and inspector.state.clock and random.random() < _TIME_OUT_ODDS:
            return TIME_OUT_INDEX
        if count == 1:
            return 0
        indexes = (
            range(count) if count <= _MAX_WEIGHED else random.sample(range(count), _MAX_WEIGHED)
        )
        odds = [weight(inspector.answers[index]) for index in indexes]
        if uses_hints:
            apply_hints(inspector.hints(), inspector.state, indexes, odds)
        chosen = random.choices([*indexes, None], [*odds, idle_weight])[0]
        return idle(inspector) if chosen is None else chosen

    return choose
