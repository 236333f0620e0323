"""Describes a decision to a policy: the table's facts, and the traits of each legal answer.

A policy scores an answer by its traits, and by each fact as it bears on the answer's subjects.
All of it comes from what the seat knows.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import add
from typing import Generic, NamedTuple

from ruledeck.engine.observe.advice import Advice
from ruledeck.engine.observe.arguments import ArgumentTraits
from ruledeck.engine.observe.situation import Situation
from ruledeck.engine.observe.sorts import Sort, Sorts
from ruledeck.engine.observe.subjects import Subjects
from ruledeck.engine.observe.traits import Trait
from ruledeck.engine.observe.viewpoint import Sum, Traits, Viewpoint
from ruledeck.engine.runtime.evaluation import Lazy
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import Heap
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Value

ALWAYS = "always"  # the feature that every answer has, once for each of its subjects


class Observation(NamedTuple, Generic[Sum]):
    """`facts` is for the whole decision. `subjects` and `traits` have an entry for each answer."""

    seat: int
    facts: list[Sum]
    subjects: list[Subjects]
    traits: list[Sum]
    topics: list[str]  # all that were looked at, whether or not they gave a trait


def listed_facts(seen: Observation[Traits]) -> list[Trait]:
    return [fact for facts in seen.facts for fact in facts]


class Observer(Generic[Sum]):
    """For one seat of one program."""

    def __init__(self, viewpoint: Viewpoint[Sum]) -> None:
        self._viewpoint = viewpoint
        situation = Situation(viewpoint)
        self.facts, self._topics = situation.facts, situation.topics
        self.advice = Advice(viewpoint.program, viewpoint.seat)
        self.sorts = Sorts(viewpoint)
        self.asked = viewpoint.table(
            "", lambda prompt: [ALWAYS, f"asked {prompt}"] if prompt else [ALWAYS]
        )

    def observe(self, machine: Machine, in_full: bool = False) -> Observation[Sum]:
        """A long shot has no subjects and one trait, unless it is to be described `in_full`."""
        assert machine.question
        heap, node = machine.heap, machine.question.node
        prompt = self.sorts.prompt_in(machine, node)
        if isinstance(node, ir.Offer):
            subjects, totals = self._of_moves(heap, machine.answers, in_full)
            sorts = [self.sorts.actions[each] for each in {move[0] for move in machine.answers}]
        else:
            sort = self.sorts.choices[prompt, node]
            subjects, totals = self._of_answers(heap, machine.answers, sort)
            sorts = [sort]
            prompt = ""  # it is already the answers' subject
        facts = [*self.facts.listed(heap), self.asked[prompt]]
        topics = [*self._topics, *(topic for each in sorts for topic in each.topics)]
        return Observation(self._viewpoint.seat, facts, subjects, totals, topics)

    def _of_moves(
        self, heap: Heap, moves: Sequence[Value], in_full: bool
    ) -> tuple[list[Subjects], list[Sum]]:
        subjects, totals = list[Subjects](), []
        described: dict[tuple[ArgumentTraits[Sum], Value], Sum] = {}
        action = None
        advice, least = self.advice.on_moves(heap, self.advice.masked_moves(heap, moves))
        for move, interest in zip(moves, advice, strict=True):
            if move[0] is not action:
                action = move[0]
                sort = self.sorts.actions[action]
                naming, arguments, interests = sort.naming, sort.arguments, sort.interests
                may_repeat = len(arguments) > 1
            if interest < least and not in_full:
                subjects.append(())
                totals.append(sort.long_shots[interest])
                continue
            total = interests[interest]
            for position, argument in arguments:
                value = move[position]
                if argument.fixed is not None:
                    total += argument.fixed[value]
                elif may_repeat:
                    key = argument, value
                    if key not in described:
                        described[key] = argument.of(heap, value)
                    total += described[key]
                else:
                    total += argument.of(heap, value)
            totals.append(total)
            subjects.append(
                naming.alone if naming.is_constant else naming.of(heap, move, sort.start)
            )
        return subjects, totals

    def _of_answers(
        self, heap: Heap, answers: Sequence[Value], sort: Sort[Sum]
    ) -> tuple[list[Subjects], list[Sum]]:
        ((_, argument),), naming = sort.arguments, sort.naming
        if argument.fixed is not None:
            totals = [*map(argument.fixed.__getitem__, answers)]
        else:
            totals = [argument.of(heap, answer) for answer in answers]
            appeals = self.advice.on_pieces(heap, answers)
            totals = [*map(add, totals, map(sort.interests.__getitem__, appeals))]
        if naming.is_constant:
            subjects = [naming.alone] * len(answers)
            subjects[-1] = naming.of(heap, answers, -1)  # which may be a skip
        else:
            subjects = [naming.of(heap, answers, index) for index in range(len(answers))]
        return subjects, totals


def by_seat(program: Program, term: Callable[[Trait], Sum]) -> Lazy[int, Observer[Sum]]:
    return Lazy(lambda seat: Observer(Viewpoint(program, seat, term)))
