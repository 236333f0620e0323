"""Improves a policy by one step of natural policy gradient.

A decision's advantage is its credit, less what the table's facts alone predict. The step is the
ridge regression of the advantages on the features of the moves made. That gives features that go
together no more pull than one, and rare ones little. The step's length is set by how far it moves
the policy, so there is no learning rate to fit to a game.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import sqrt

import numpy as np

from ruledeck.bots.learning.batch import Batch, Vector, dot
from ruledeck.bots.learning.credit import between, credit
from ruledeck.bots.learning.pruning import Pruner
from ruledeck.bots.learning.selfplay import Experience
from ruledeck.bots.policy import Policy
from ruledeck.bots.scoring import SCALE

# How far a step moves the policy, as the mean Kullback-Leibler divergence over its decisions.
_DIVERGENCE = (0.15, 0.01)  # at the start of training, and at its end
_WARY_DIVERGENCE = 0.003  # once longer steps have led it to stall

# A ridge is about how many decisions a feature needs before it is half believed.
_RIDGE = 0.05  # for each decision of the round
_BASELINE_RIDGE = 100
_FACT_SCALE = 0.35  # a decision has many facts, so each is trusted less than a trait
_DECAY = 0.01  # of each weight in use, each round, which keeps play varied
_USUAL_SHARE = 0.9  # of games, which are no longer than the usual length
_LATEST_ROUNDS_SHARE = 0.25
_ITERATIONS = 10
_TINY = 1e-12


def improved(
    policy: Policy,
    parts: Sequence[Experience],
    progress: float,
    is_wary: bool = False,
    pruner: Pruner | None = None,
) -> Policy:
    """`progress` runs from 0 to 1 over a training, whose steps grow shorter."""
    moves = policy.moves + sum(part.moves for part in parts)
    if not any(part.picks for part in parts):
        return Policy(policy.table, moves, policy.usual_length, policy.ignored)
    batch = Batch(parts, policy.ignored)
    credits = credit([episode for part in parts for episode in part.episodes], progress)
    divergence = _WARY_DIVERGENCE if is_wary else between(_DIVERGENCE, progress)
    gains = _gains(batch, credits - _baseline(batch, credits))
    if pruner:
        pruner.note(policy, parts, batch, gains, progress)
    step = _step(batch, gains, divergence)
    table = {subject: dict(row) for subject, row in policy.table.items()}
    for (subject, feature), change in zip(batch.names, (SCALE * step).tolist(), strict=True):
        row = table.setdefault(subject, {})
        if weight := round(row.pop(feature, 0) * (1 - _DECAY) + change):
            row[feature] = weight
    policy = Policy(table, moves, _usual_length(policy, parts), policy.ignored)
    return pruner.pruned(policy, batch, progress) if pruner else policy


def _usual_length(policy: Policy, parts: Sequence[Experience]) -> int:
    """A round has few games, so its figure is averaged with the earlier rounds'."""
    lengths = sorted(episode.moves for part in parts for episode in part.episodes)
    latest = lengths[int(_USUAL_SHARE * len(lengths))]
    return round(between((policy.usual_length or latest, latest), _LATEST_ROUNDS_SHARE))


def _baseline(batch: Batch, credits: Vector) -> Vector:
    """The credit that the table's facts predict, whatever the move."""

    def predict(weights: Vector) -> Vector:
        return batch.facts.times(batch.features.times(weights))

    def gather(amounts: Vector) -> Vector:
        return batch.features.transposed_times(batch.facts.transposed_times(amounts))

    return predict(_solved(lambda w: gather(predict(w)) + _BASELINE_RIDGE * w, gather(credits)))


def _gains(batch: Batch, advantages: Vector) -> Vector:
    """For each answer, what a rise in its score would have gained."""
    gains: Vector = -batch.chances * advantages[batch.decision_of]
    gains[batch.picks] += advantages
    return gains


def _step(batch: Batch, gains: Vector, divergence: float) -> Vector:
    # Features that come in a crowd, such as a card's fields, would otherwise outvote the rest.
    scale = np.where(batch.is_of_fact, _FACT_SCALE, 1.0) / np.sqrt(np.sqrt(batch.company()))
    ridge = _RIDGE * batch.decisions
    gradient = scale * batch.gradient(gains)

    def curvature(step: Vector) -> Vector:
        return scale * batch.gradient(batch.chances * batch.scores(scale * step)) + ridge * step

    step = _solved(curvature, gradient)
    own_divergence = dot(step, gradient) / (2 * batch.decisions)
    return scale * step * sqrt(divergence / (own_divergence + _TINY))


def _solved(times: Callable[[Vector], Vector], target: Vector) -> Vector:
    """Nearly solves `times(x) == target`, by conjugate gradients."""
    solution = np.zeros(len(target))
    residual = direction = target
    error = dot(residual, residual)
    for _ in range(_ITERATIONS):
        if error < _TINY:
            break
        image = times(direction)
        length = error / dot(direction, image)
        solution = solution + length * direction
        residual = residual - length * image
        error, before = dot(residual, residual), error
        direction = residual + error / before * direction
    return solution
