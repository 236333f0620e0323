"""One round's decisions, as the linear maps that training needs.

A score is a sum of weights, reached in stages so that shared parts are added up once: features
make traits, pairs of a subject and a fact make a subject's total in a decision, and those make an
answer's score. `scores` runs the stages forwards, and `gradient` runs them backwards.

Sums go through `bincount` and `sum`, never BLAS, whose rounding differs from machine to machine.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruledeck.bots.learning.selfplay import Experience, Lists, Numbering

Vector = NDArray[np.float64]
Indexes = NDArray[np.intp]


class Sparse(NamedTuple):
    """A matrix with a 1 at each of these places, which are in the order of their rows."""

    rows: Indexes
    columns: Indexes
    height: int
    width: int

    @classmethod
    def of(cls, lengths: Indexes, columns: Indexes, width: int) -> Sparse:
        return cls(np.repeat(np.arange(len(lengths)), lengths), columns, len(lengths), width)

    def times(self, vector: Vector) -> Vector:
        return totals(self.rows, vector.take(self.columns), self.height)

    def transposed_times(self, vector: Vector) -> Vector:
        return totals(self.columns, vector.take(self.rows), self.width)

    def within(self, is_kept: NDArray[np.bool_]) -> Sparse:
        """The same with zeros in the columns that are not kept."""
        kept = is_kept[self.columns]
        return Sparse(self.rows[kept], self.columns[kept], self.height, self.width)

    def selected(self, rows: Indexes) -> Sparse:
        """The matrix of these rows, which may repeat."""
        all_lengths = np.bincount(self.rows, minlength=self.height)
        lengths = all_lengths[rows]
        shifts = np.repeat(starts(all_lengths)[rows] - starts(lengths), lengths)
        return Sparse.of(lengths, self.columns[shifts + np.arange(len(shifts))], self.width)


def totals(groups: Indexes, values: Vector, count: int) -> Vector:
    return np.asarray(np.bincount(groups, values, count), np.float64)


def dot(a: Vector, b: Vector) -> float:
    return float((a * b).sum())


def starts(lengths: Indexes) -> Indexes:
    return np.cumsum(lengths) - lengths


def _indexes(numbers: Iterable[int]) -> Indexes:
    return np.fromiter(numbers, np.intp)


def _joined(parts: Sequence[Lists], renumberings: Sequence[Indexes], width: int) -> Sparse:
    lengths = np.concatenate([np.asarray(part.lengths, np.intp) for part in parts])
    columns = [new[np.asarray(part.items)] for part, new in zip(parts, renumberings, strict=True)]
    return Sparse.of(lengths, np.concatenate(columns), width)


def _compacted(keys: Indexes, bound: int) -> tuple[Indexes, Indexes]:
    """The distinct keys in order, and each key's position among them."""
    if bound > 8 * len(keys):
        return np.unique(keys, return_inverse=True)
    is_used = np.zeros(bound, bool)
    is_used[keys] = True
    return np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[keys]


class Effect(NamedTuple):
    """What one topic adds to the scores. An entry is for one answer, or for all of a subject's."""

    decisions: Indexes
    subjects: Indexes  # places in the batch's `subjects`
    added: Vector
    gains: Vector
    chances: Vector


class Batch:
    """`names` gives the subject and feature of each weight that these decisions depend on.

    Traits on `ignored` topics count towards no score, though such facts are among the `facts`.
    """

    def __init__(self, parts: Sequence[Experience], ignored: Container[str] = ()) -> None:
        traits = Numbering[tuple[str, tuple[str, ...], str]]()
        subjects = Numbering[str]()
        trait_numbers = [
            _indexes(traits[t.subject, t.features, t.topic] for t in part.traits) for part in parts
        ]
        subject_numbers = [_indexes(subjects[name] for name in p.subjects) for p in parts]
        widths = np.concatenate([np.asarray(part.widths, np.intp) for part in parts])
        self.decisions = len(widths)
        self.chances = np.concatenate([np.asarray(part.chances, np.float64) for part in parts])
        self.picks = starts(widths) + np.concatenate([np.asarray(part.picks) for part in parts])
        self.decision_of = np.repeat(np.arange(self.decisions), widths)  # for each answer
        self.facts = _joined([part.facts for part in parts], trait_numbers, len(traits))

        self._topics = [topic for _, _, topic in traits]
        self._topic_subjects = {  # None for a fact, which bears on them all
            topic: subjects[subject] if subject else None
            for subject, _, topic in traits
            if topic and topic not in ignored
        }
        is_heeded = np.array([topic not in ignored for topic in self._topics])
        self._heeded_facts = self.facts.within(is_heeded)
        of_answers = _joined([p.answer_traits for p in parts], trait_numbers, len(traits))
        self._traits = of_answers.within(is_heeded)

        features = Numbering[str]()
        self.features = Sparse.of(  # of each trait
            _indexes(len(texts) for _, texts, _ in traits),
            _indexes(features[text] for _, texts, _ in traits for text in texts),
            len(features),
        )
        own_subjects = _indexes(subjects[subject] for subject, _, _ in traits)
        is_fact = np.array([not subject for subject, _, _ in traits])
        answers = _joined([p.answer_subjects for p in parts], subject_numbers, len(subjects))
        keys = self._number_weights(answers, own_subjects, is_fact)
        self.subjects, feature_names = list(subjects), list(features)
        self.names = [
            (self.subjects[key // len(features)], feature_names[key % len(features)])
            for key in keys.tolist()
        ]

    def _number_weights(
        self, answers: Sparse, own_subjects: Indexes, is_fact: NDArray[np.bool_]
    ) -> Indexes:
        """Finds the weights behind each trait, and then behind each pair of subject and fact.

        Gives each weight's subject and feature, as one number.
        """
        traits, features = self.features.height, self.features.width
        pair_subjects, pair_facts = self._cross(answers)
        of_pairs = self.features.selected(pair_facts)
        of_moves = ~is_fact[self.features.rows]
        rows = np.concatenate([self.features.rows[of_moves], traits + of_pairs.rows])
        texts = np.concatenate([self.features.columns[of_moves], of_pairs.columns])
        subjects = np.concatenate([own_subjects, pair_subjects])[rows]
        keys, columns = _compacted(subjects * features + texts, answers.width * features)
        self._weights = Sparse(rows, columns, traits + len(pair_facts), len(keys))
        self.is_of_fact = np.zeros(len(keys), bool)
        self.is_of_fact[columns[rows >= traits]] = True
        return keys

    def company(self) -> Vector:
        """For each weight, the mean number of features in the traits that it belongs to."""
        weights = self._weights
        sizes = weights.times(np.ones(weights.width))
        return weights.transposed_times(sizes) / weights.transposed_times(np.ones(weights.height))

    def _cross(self, answers: Sparse) -> tuple[Indexes, Indexes]:
        """Pairs each decision's subjects with its facts. Gives the two halves of each pair."""
        subjects, traits = answers.width, self.facts.width
        keys = self.decision_of[answers.rows] * subjects + answers.columns
        mentions, columns = _compacted(keys, self.decisions * subjects)
        self._mentions = Sparse(answers.rows, columns, answers.height, len(mentions))
        self._mentioned_in, self._mentioned = np.divmod(mentions, subjects)
        facts = self._heeded_facts.selected(self._mentioned_in)
        keys = self._mentioned[facts.rows] * traits + facts.columns
        pairs, columns = _compacted(keys, subjects * traits)
        self._pairs = Sparse(facts.rows, columns, facts.height, len(pairs))
        self._pair_facts = pairs % traits
        return pairs // traits, self._pair_facts

    def scores(self, weights: Vector) -> Vector:
        """Each answer's score, less its decision's expected score."""
        sums, traits = self._weights.times(weights), self._traits.width
        scores = self._traits.times(sums[:traits])
        scores += self._mentions.times(self._pairs.times(sums[traits:]))
        return scores - self.per_decision(self.chances * scores)[self.decision_of]

    def effects(self, weights: Vector, gains: Vector) -> Iterator[tuple[str, Effect]]:
        """For each topic that is not ignored. `gains` has one for each answer."""
        sums, traits = self._weights.times(weights), self._traits.width
        mentions, pairs = self._mentions, self._pairs
        topics = Numbering[str]()
        trait_topics = _indexes(topics[each] for each in self._topics)
        cells = trait_topics[self._pair_facts][pairs.columns] * pairs.height + pairs.rows
        of_facts = totals(cells, sums[traits:][pairs.columns], len(topics) * pairs.height)
        of_mentions = mentions.transposed_times(gains), mentions.transposed_times(self.chances)
        for topic, subject in self._topic_subjects.items():
            if subject is None:
                added = of_facts.reshape(len(topics), pairs.height)[topics[topic]]
                yield topic, Effect(self._mentioned_in, self._mentioned, added, *of_mentions)
                continue
            rows = mentions.rows[self._mentioned[mentions.columns] == subject]
            added = self._traits.times(sums[:traits] * (trait_topics == topics[topic]))[rows]
            places = self.decision_of[rows], np.full(len(rows), subject)
            yield topic, Effect(*places, added, gains[rows], self.chances[rows])

    def gradient(self, amounts: Vector) -> Vector:
        """For each weight, the total amount of the answers that it counts towards."""
        of_traits = self._traits.transposed_times(amounts)
        of_pairs = self._pairs.transposed_times(self._mentions.transposed_times(amounts))
        return self._weights.transposed_times(np.concatenate([of_traits, of_pairs]))

    def per_decision(self, amounts: Vector) -> Vector:
        return totals(self.decision_of, amounts, self.decisions)
