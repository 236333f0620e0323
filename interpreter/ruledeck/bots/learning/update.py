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

from ruledeck.bots import outcomes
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
    gains: list[float] = []
    endings: list[float] = []
    for episode in episodes:
        leads = [outcomes.leads(each) for each in episode.standings]
        later = leads.pop()
        players = len(later)
        gain = [0.0] * players
        ending = outcomes.wins(episode.result) if episode.result else [-1.0] * players
        first = len(gains)
        for seat, lead in zip(reversed(episode.seats), reversed(leads), strict=True):
            gain[seat] = later[seat] - lead[seat] + _STANDING_DISCOUNT * gain[seat]
            later[seat] = lead[seat]
            gains.append(gain[seat])
            endings.append(ending[seat])
            ending[seat] *= _ENDING_DISCOUNT
        gains[first:] = gains[first:][::-1]
        endings[first:] = endings[first:][::-1]
    return np.asarray(_standardized(np.array(gains)) + _ENDING_WORTH * np.array(endings))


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
