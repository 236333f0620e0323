"""Credits each decision of a round with what followed it, for its seat.

The ending is what matters, but one game's ending says little about one of its hundreds of moves.
So the change in `standing` counts too: what the move did at once, and what came soon after.
That is quick to learn from but short-sighted, as in buying points before the money to buy more,
so it fades as training goes on.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import copysign, sqrt
from typing import NamedTuple

import numpy as np

from ruledeck.bots.learning.batch import Vector, dot
from ruledeck.bots.learning.selfplay import Episode

# Each pair is a value at the start of training, and at its end.
# The parts are first scaled to the same spread, so their worths do not depend on a game's units.
_AT_ONCE_WORTH = (0.5, 0.0)
_SOON_WORTH = (1.0, 0.4)
_WIN_WORTH = (0.5, 0.5)
_SCORE_WORTH = (0.5, 0.5)
# How much is kept of what lies one more of the seat's actions ahead.
_STANDING_DISCOUNT = (0.85, 0.98)
_ENDING_DISCOUNT = 0.995

_SHORT_SIGHTED_SHARE = 0.4  # of a training, by the end of which the second values hold
_TINY = 1e-12


class _Outcome(NamedTuple):
    at_once: float
    soon: float
    win: float
    score: float


def between(values: tuple[float, float], progress: float) -> float:
    first, last = values
    return first + min(progress, 1) * (last - first)


def credit(episodes: Sequence[Episode], progress: float) -> Vector:
    """A number for each decision, in order. `progress` runs from 0 to 1 over a training."""
    progress /= _SHORT_SIGHTED_SHARE
    discount = between(_STANDING_DISCOUNT, progress)
    rows = np.array([row for episode in episodes for row in _outcomes(episode, discount)])
    # Scores that always add up to nothing are stakes, and folding to save them is no failure.
    is_for_stakes = all(each.is_zero_sum for each in episodes)
    win_worth = (0, 0) if is_for_stakes and rows[:, -1].any() else _WIN_WORTH
    worths = _AT_ONCE_WORTH, _SOON_WORTH, win_worth, _SCORE_WORTH
    total = np.zeros(len(rows))
    for worth, column in zip(worths, rows.T, strict=True):
        total += between(worth, progress) * _standardized(column)
    # A move gets no credit for a lead that was there before it.
    leads = _standardized(np.array([d.leads[d.seat] for each in episodes for d in each.decisions]))
    return total - leads * dot(total, leads) / len(total)


def _outcomes(episode: Episode, discount: float) -> list[_Outcome]:
    """Time passes only between whole actions, or one that asks more questions would seem slower."""
    players = len(episode.wins)
    scores = episode.scores or [0.0] * players
    settled = episode.last_leads  # when the action under way was done
    later = list(settled)  # each seat's lead as its next action began
    afterwards = [0.0] * players  # each seat's discounted gains from then on
    nearness = [1.0] * players  # of the ending
    rows = []
    for seat, leads, is_at_rest in reversed(episode.decisions):
        # A root keeps a few large swings from drowning many small gains.
        change = settled[seat] - leads[seat]
        at_once = copysign(sqrt(abs(change)), change)
        soon = later[seat] - leads[seat] + discount * afterwards[seat]
        near = nearness[seat]
        rows.append(_Outcome(at_once, soon, near * episode.wins[seat], near * scores[seat]))
        if is_at_rest:
            settled = leads
            later[seat] = leads[seat]
            afterwards[seat] = soon
            nearness[seat] *= _ENDING_DISCOUNT
    return rows[::-1]


def _standardized(values: Vector) -> Vector:
    centred: Vector = values - values.sum() / len(values)
    return centred / sqrt(dot(centred, centred) / len(values) + _TINY)
