"""Improves a policy by one step of natural policy gradient.

Each decision is credited with what followed it: the change in its seat's `standing` over the next
few decisions, and the ending. What the table's facts alone predict is taken off. The step is the
ridge regression of that credit on the features of the move made, which gives features that go
together no more pull than one, and rare ones little. Its length is set by how far it moves the
policy, so nothing depends on a game's units.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import sqrt

import numpy as np

from ruledeck.bots.learning.batch import Batch, Vector
from ruledeck.bots.learning.selfplay import Episode, Experience
from ruledeck.bots.policy import SCALE, Policy

_STANDING_DISCOUNT = 0.8
_ENDING_DISCOUNT = 0.995
_ENDING_WORTH = 1.0
_DIVERGENCE = 0.04
_RIDGE = 10
_FACT_SCALE = 0.3
_BASELINE_RIDGE = 100
_ITERATIONS = 10
_DECAY = 0.01
_SLOWING = 0.7
_TINY = 1e-12


def improved(policy: Policy, parts: Sequence[Experience], progress: float) -> Policy:
    """`progress` is the share of the training that is done."""
    moves = policy.moves + sum(part.moves for part in parts)
    if not any(part.picks for part in parts):
        return Policy(policy.table, moves)
    batch = Batch(parts)
    credit = _credit([episode for part in parts for episode in part.episodes], progress)
    step = _step(batch, credit - _baseline(batch, credit), progress)
    table = {subject: dict(row) for subject, row in policy.table.items()}
    for (subject, feature), change in zip(batch.names, (SCALE * step).tolist(), strict=True):
        row = table.setdefault(subject, {})
        if weight := round(row.pop(feature, 0) * (1 - _DECAY) + change):
            row[feature] = weight
    return Policy(table, moves)


def _credit(episodes: Sequence[Episode], progress: float) -> Vector:
    """Wins, scores and standings are each put on the scale of this round's spread."""
    rows = [row for episode in episodes for row in _returns(episode)]
    gains, wins, scores = (np.array(column) for column in zip(*rows, strict=True))
    endings = (wins + _standardized(scores)) / 2
    return np.asarray(_standardized(gains) + _ENDING_WORTH * endings)


def _returns(episode: Episode) -> list[tuple[float, float, float]]:
    """For each decision, what followed for its seat: gains in standing, the win and the score."""
    *leads, last = episode.leads
    later = list(last)
    gains = [0.0] * len(last)
    nearness = [1.0] * len(last)  # of the ending
    scores = episode.scores or [0.0] * len(last)
    rows = []
    for seat, lead in zip(reversed(episode.seats), reversed(leads), strict=True):
        gains[seat] = later[seat] - lead[seat] + _STANDING_DISCOUNT * gains[seat]
        later[seat] = lead[seat]
        rows.append(
            (gains[seat], nearness[seat] * episode.wins[seat], nearness[seat] * scores[seat])
        )
        nearness[seat] *= _ENDING_DISCOUNT
    return rows[::-1]


def _standardized(values: Vector) -> Vector:
    centred = values - values.sum() / len(values)
    return np.asarray(centred / sqrt(_dot(centred, centred) / len(values) + _TINY))


def _baseline(batch: Batch, credit: Vector) -> Vector:
    """The credit that the table's facts predict, whatever the move."""
    mean = credit.sum() / len(credit)

    def predict(weights: Vector) -> Vector:
        return batch.facts.times(batch.features.times(weights))

    def gather(amounts: Vector) -> Vector:
        return batch.features.transposed_times(batch.facts.transposed_times(amounts))

    weights = _solved(lambda w: gather(predict(w)) + _BASELINE_RIDGE * w, gather(credit - mean))
    return np.asarray(mean + predict(weights))


def _step(batch: Batch, advantages: Vector, progress: float) -> Vector:
    scale = np.where(batch.is_of_fact, _FACT_SCALE, 1.0)
    amounts = -batch.chances * advantages[batch.decision_of]
    amounts[batch.picks] += advantages

    def curvature(step: Vector) -> Vector:
        return scale * batch.gradient(batch.chances * batch.scores(scale * step)) + _RIDGE * step

    gradient = scale * batch.gradient(amounts)
    step = _solved(curvature, gradient)
    divergence = _dot(step, gradient) / (2 * batch.decisions)
    wanted = _DIVERGENCE * (1 - _SLOWING * progress)
    return scale * step * sqrt(wanted / (divergence + _TINY))


def _solved(times: Callable[[Vector], Vector], target: Vector) -> Vector:
    """Nearly solves `times(x) == target`, by conjugate gradients."""
    solution = np.zeros(len(target))
    residual = direction = target
    error = _dot(residual, residual)
    for _ in range(_ITERATIONS):
        if error < _TINY:
            break
        image = times(direction)
        length = error / _dot(direction, image)
        solution = solution + length * direction
        residual = residual - length * image
        error, before = _dot(residual, residual), error
        direction = residual + error / before * direction
    return solution


def _dot(a: Vector, b: Vector) -> float:
    return float((a * b).sum())
