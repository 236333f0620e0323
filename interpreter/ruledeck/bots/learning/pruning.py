"""Drops the topics from which training has learned nothing but noise.

A topic is a fact about the table, or the state of one argument of a move. It has many weights, and
a long game gives few endings to learn them from. Such weights wander, which makes play both worse
and slower. So each round tests the weights on games that they were not trained on: did the moves
that a topic favoured do better than the rest? It is kept if they did, by more than luck would give.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from math import sqrt

import numpy as np
from attrs import Factory, define

from ruledeck.bots.learning.batch import Batch, Effect, Vector, dot, totals
from ruledeck.bots.learning.selfplay import SHORT_GAME, Experience
from ruledeck.bots.policy import Policy
from ruledeck.engine import ALWAYS

_TRIAL_SHARE = 0.4  # of a training, in which a topic must prove itself
_LEAST_ROUNDS = 20  # for a trial to be fair
_LEAST_EVIDENCE = 3  # standard errors
_TINY = 1e-9


@define
class _Topic:
    gain: float = 0.0
    variance: float = 0.0
    subject: str = ""  # as its traits have it
    features: set[str] = Factory(set)  # those met so far

    @property
    def is_proven(self) -> bool:
        return self.gain > _LEAST_EVIDENCE * sqrt(self.variance)


class Pruner:
    """For one training from nothing. `progress` runs from 0 to 1 over it."""

    def __init__(self) -> None:
        self._rounds = 0
        self._topics = defaultdict[str, _Topic](_Topic)

    def note(
        self,
        policy: Policy,
        parts: Sequence[Experience],
        batch: Batch,
        gains: Vector,
        progress: float,
    ) -> None:
        """For a round that this policy played. `gains` has what each answer's score would gain."""
        for part in parts:
            self._topics |= {name: _Topic() for name in part.topics - self._topics.keys()}
            for trait in part.traits:
                if trait.topic:
                    self._topics[trait.topic].subject = trait.subject
                    self._topics[trait.topic].features.update(trait.features)
        if self._is_over(progress):
            return
        self._rounds += 1
        for name, effect in batch.effects(_weights(policy, batch), gains):
            # What it adds on average is left out, as any feature could do that.
            terms = effect.gains * (effect.added - _means(batch, effect)[effect.subjects])
            of_decisions = totals(effect.decisions, terms, batch.decisions)
            self._topics[name].gain += float(of_decisions.sum())
            self._topics[name].variance += dot(of_decisions, of_decisions)

    def pruned(self, policy: Policy, batch: Batch, progress: float) -> Policy:
        """Short games give endings enough, so nothing is dropped from their policies."""
        if not self._is_over(progress) or policy.usual_length <= SHORT_GAME:
            return policy
        dropped = {name for name, topic in self._topics.items() if not topic.is_proven}
        dropped -= policy.ignored
        if not dropped:
            return policy
        features = defaultdict[str, set[str]](set)
        for name in dropped:
            features[self._topics[name].subject] |= self._topics[name].features
        table = {}
        for subject, row in policy.table.items():
            gone = features[""] | features[subject]
            table[subject] = {text: weight for text, weight in row.items() if text not in gone}
        for subject, weight in _averages(policy, batch, dropped).items():
            table[subject][ALWAYS] = table[subject].get(ALWAYS, 0) + weight
        return Policy(table, policy.moves, policy.usual_length, policy.ignored | dropped)

    def _is_over(self, progress: float) -> bool:
        return progress >= _TRIAL_SHARE and self._rounds >= _LEAST_ROUNDS


def _weights(policy: Policy, batch: Batch) -> Vector:
    table = policy.table
    return np.array([table.get(s, {}).get(feature, 0) for s, feature in batch.names], np.float64)


def _averages(policy: Policy, batch: Batch, topics: set[str]) -> dict[str, int]:
    """What these topics add to each subject's score on average, where that is anything."""
    added = np.zeros(len(batch.subjects))
    for name, effect in batch.effects(_weights(policy, batch), batch.chances):
        if name in topics:
            added += _means(batch, effect)
    rounded = zip(batch.subjects, map(round, added.tolist()), strict=True)
    return {subject: weight for subject, weight in rounded if weight}


def _means(batch: Batch, effect: Effect) -> Vector:
    """For each subject. An entry counts by how far a change in its score would move the policy."""
    stakes, count = np.maximum(effect.chances * (1 - effect.chances), _TINY), len(batch.subjects)
    all_stakes = np.maximum(totals(effect.subjects, stakes, count), _TINY)
    return totals(effect.subjects, stakes * effect.added, count) / all_stakes
