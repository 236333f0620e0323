"""Describes a decision to a policy: the table's facts, and the traits of each legal answer.

A policy scores an answer by its traits, and by each fact as it bears on the answer's subjects.
All of it comes from what the seat knows.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from operator import add
from typing import Generic, NamedTuple

from ruledeck.engine.observe import traits
from ruledeck.engine.observe.advice import Advice
from ruledeck.engine.observe.arguments import ArgumentTraits
from ruledeck.engine.observe.situation import Situation
from ruledeck.engine.observe.subjects import Naming, Subjects
from ruledeck.engine.observe.traits import Trait
from ruledeck.engine.observe.viewpoint import Sum, Table, Traits, Viewpoint
from ruledeck.engine.runtime.evaluation import Lazy
from ruledeck.engine.runtime.frames import SITE
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import Heap
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value
from ruledeck.source import Span

ALWAYS = "always"  # the feature that every answer has, once for each of its subjects

_QUOTED = re.compile(r'["“]((?:[^"”{]|\{[^}]*\})*)["”]')
_INSERTED = re.compile(r"\{[^}]*\}")
_INTEREST_THRESHOLDS = (2, 5, 11, 25, 60, 150, 500, 2000)


class Observation(NamedTuple, Generic[Sum]):
    """`facts` is for the whole decision. The other lists have an entry for each answer."""

    seat: int
    facts: list[Sum]
    subjects: list[Subjects]
    traits: list[Sum]


def listed_facts(seen: Observation[Traits]) -> list[Trait]:
    return [fact for facts in seen.facts for fact in facts]


class _Sort(Generic[Sum]):
    """One action, or the answers to one `choose`. `start` is where a move's arguments begin."""

    def __init__(
        self,
        viewpoint: Viewpoint[Sum],
        name: str,
        parameters: Sequence[tuple[str, t.Type | None]],
        start: int = 0,
    ) -> None:
        self.start = start
        self.arguments = [
            (position, ArgumentTraits(viewpoint, name, *parameter))
            for position, parameter in enumerate(parameters, start)
        ]
        types = [type for _, type in parameters]
        self.naming = Naming(viewpoint.program, viewpoint.seat, name, types)
        self.interests = Table(lambda value: viewpoint.term(_of_interest(name, value)))


def _of_interest(subject: str, interest: Value) -> Trait:
    if type(interest) is not int:  # the seat cannot work it out
        return traits.trait(subject, ())
    reached = [step for step in _INTEREST_THRESHOLDS if interest >= step]
    return traits.trait(
        subject, tuple([f"its interest is at least {step}" for step in reached]), interest
    )


class Observer(Generic[Sum]):
    """For one seat of one program."""

    def __init__(self, viewpoint: Viewpoint[Sum]) -> None:
        self._viewpoint = viewpoint
        self._program = viewpoint.program
        self._situation = Situation(viewpoint)
        self._advice = Advice(viewpoint.program, viewpoint.seat)
        self._actions = Lazy(self._action)
        self._choices = Lazy(self._choice)
        self._prompts = Lazy(self._prompt)
        self._asked = viewpoint.table(
            "", lambda prompt: [ALWAYS, f"asked {prompt}"] if prompt else [ALWAYS]
        )

    def observe(self, machine: Machine, only_to_compare: bool = False) -> Observation[Sum]:
        """With `only_to_compare`, there are no facts where they bear on every answer alike."""
        assert machine.question
        heap, node = machine.heap, machine.question.node
        prompt = self._prompt_in(machine, node)
        if isinstance(node, ir.Offer):
            subjects, totals = self._of_moves(heap, machine.answers)
        else:
            subjects, totals = self._of_answers(heap, machine.answers, self._choices[prompt, node])
            prompt = ""  # it is already the answers' subject
        if only_to_compare and subjects.count(subjects[0]) == len(subjects):
            facts = []
        else:
            facts = self._situation.facts(heap)
            facts.append(self._asked[prompt])
        return Observation(self._viewpoint.seat, facts, subjects, totals)

    def _of_moves(self, heap: Heap, moves: Sequence[Value]) -> tuple[list[Subjects], list[Sum]]:
        subjects, totals = [], []
        described: dict[tuple[ArgumentTraits[Sum], Value], Sum] = {}
        action = None
        for move, interest in zip(moves, self._advice.on_moves(heap, moves), strict=True):
            if move[0] is not action:
                action = move[0]
                sort = self._actions[action]
                naming, arguments, interests = sort.naming, sort.arguments, sort.interests
                may_repeat = len(arguments) > 1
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
        self, heap: Heap, answers: Sequence[Value], sort: _Sort[Sum]
    ) -> tuple[list[Subjects], list[Sum]]:
        ((_, argument),), naming = sort.arguments, sort.naming
        if argument.fixed is not None:
            totals = [*map(argument.fixed.__getitem__, answers)]
        else:
            totals = [argument.of(heap, answer) for answer in answers]
            if appeals := self._advice.on_pieces(heap, answers):
                totals = [*map(add, totals, map(sort.interests.__getitem__, appeals))]
        if naming.is_constant:
            subjects = [naming.alone] * len(answers)
            subjects[-1] = naming.of(heap, answers, -1)  # which may be a skip
        else:
            subjects = [naming.of(heap, answers, index) for index in range(len(answers))]
        return subjects, totals

    def _action(self, action: model.Routine) -> _Sort[Sum]:
        chosen = [(traits.spoken(each.name), each.type) for each in action.parameters]
        return _Sort(self._viewpoint, action.name, chosen[action.given :], 1 + action.given)

    def _choice(self, question: tuple[str, ir.Choose]) -> _Sort[Sum]:
        prompt, node = question
        answer = "the answer", t.listed(node.options.type)
        return _Sort(self._viewpoint, prompt or "choose", [answer])

    def _prompt_in(self, machine: Machine, node: ir.Offer | ir.Choose) -> str:
        """A library's question is known by the prompt that the game passed to it."""
        prompt = self._prompts[node.span]
        depth = len(machine.frames)
        while prompt is None and depth:
            depth -= 1
            prompt = self._prompts[machine.frames[depth][SITE]]
        return prompt or ""

    def _prompt(self, span: Span | None) -> str | None:
        """The first text in a line of the game, without what is inserted into it."""
        if span is None or self._program.rules.origins.get(span.source.name) == "library":
            return None
        quoted = _QUOTED.search(span.text)
        return f'"{_INSERTED.sub("…", quoted[1])}"' if quoted else ""


def by_seat(program: Program, term: Callable[[Trait], Sum]) -> Lazy[int, Observer[Sum]]:
    return Lazy(lambda seat: Observer(Viewpoint(program, seat, term)))
