"""Draws moves in a form that Hypothesis can shrink.

A move's position in the list of legal moves would be a poor thing to draw: delete an early move,
and every later position names something else. So each move is drawn as a *key*, a number that
ranks all move texts, and the legal move that it ranks highest is played (rendezvous hashing). A key
goes on picking the same move when others come and go, and the key 0 picks the first.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import blake2b
from math import log

from hypothesis import strategies as st

from ruledeck.engine import ORDINARY_INTEREST, TIME_OUT, TIME_OUT_INDEX, Inspector, State
from ruledeck.errors import InternalError, RuleError

KEY_COUNT = 2**16
# Hypothesis draws bytes evenly, where it would favour some integers.
KEYS = st.binary(min_size=2, max_size=2).map(int.from_bytes)
SEEDS = st.integers(0, 2**16 - 1)

_HASH_BYTES = 4
_LEAST_INTEREST = 1  # so that a move which the rules advise against still comes up
_MOST_INTEREST = 10**9


def drawn_keys(draw: st.DrawFn, lengths: Sequence[int], most: int) -> Iterator[int]:
    """Draws keys as they are wanted: on average, as many as one of the `lengths`.

    Some keys, 0 among them, mean "stop". So a move is one choice, and is easy to delete.
    """
    length = draw(st.sampled_from(lengths))
    for _ in range(most):
        key = draw(KEYS)
        if key % length == 0:
            return
        yield key


def pick(state: State, key: int) -> int:
    """What `apply_index` takes for the move that this key picks.

    Each action is as likely as any other, however many moves it has, but for the game's hints.
    """
    if key == 0 or (state.move_count == 1 and not state.clock):
        return 0
    moves = state.moves()
    sizes = Counter(move.action for move in moves)
    interests = Inspector(state).hints().interests(state, range(len(moves)))
    ranks = {}
    for index, (move, interest) in enumerate(zip(moves, interests, strict=True)):
        weight = min(max(interest, _LEAST_INTEREST), _MOST_INTEREST) / sizes[move.action]
        ranks[index] = _rank(key, str(move), weight)
    if state.clock:
        ranks[TIME_OUT_INDEX] = _rank(key, TIME_OUT, ORDINARY_INTEREST / len(moves))
    return max(ranks, key=ranks.__getitem__)


def _rank(key: int, text: str, weight: float) -> float:
    """Over all keys, a text ranks highest in proportion to its weight."""
    digest = blake2b(f"{key} {text}".encode(), digest_size=_HASH_BYTES).digest()
    uniform = (int.from_bytes(digest) + 1) / 256**_HASH_BYTES
    return log(uniform) / weight


def picked_texts(state: State, keys: Iterable[int]) -> list[str]:
    """The moves that the keys pick from here, up to the end of the game or a move that fails."""
    ahead = state.clone()
    inspector = Inspector(ahead)
    texts: list[str] = []
    with suppress(RuleError, InternalError):  # whoever plays the moves will meet it again
        for key in keys:
            if texts:  # so the last move is not made, which matters if it is an endless loop
                ahead.apply(texts[-1])
            if not ahead.move_count:
                break
            texts.append(inspector.answer_text(pick(ahead, key)))
    return texts
