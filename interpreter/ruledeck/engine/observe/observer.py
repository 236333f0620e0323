"""Describes a decision to a policy: the table's facts, and the traits of each legal answer.

A policy scores an answer by its traits, and by each fact as it bears on the answer's subjects. The
subjects of `buy Shire` are `buy` and `buy Shire`. All of it comes from what the seat knows.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from ruledeck.engine.observe import traits
from ruledeck.engine.observe.advice import Advice
from ruledeck.engine.observe.arguments import ArgumentTraits, Description
from ruledeck.engine.observe.situation import Situation
from ruledeck.engine.observe.traits import Trait, Traits
from ruledeck.engine.runtime.evaluation import Lazy
from ruledeck.engine.runtime.frames import SITE
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.program import Program
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value
from ruledeck.source import Span

ALWAYS = "always"  # the feature that every answer has, once for each of its subjects

_QUOTED = re.compile(r'["“]((?:[^"”{]|\{[^}]*\})*)["”]')
_INSERTED = re.compile(r"\{[^}]*\}")
_INTEREST_THRESHOLDS = (2, 5, 11, 25, 60, 150, 500, 2000)


class Observation(NamedTuple):
    """`facts` is for the whole decision. The other lists have an entry for each answer."""

    facts: list[Trait]
    subjects: list[tuple[str, ...]]
    traits: list[tuple[Trait, ...]]
    interests: list[int | None]  # the rules' own advice, where the seat can work it out


class _Sort:
    """One action, or the answers to one `choose`."""

    def __init__(self, name: str, arguments: list[tuple[int, ArgumentTraits]]) -> None:
        self.name = name
        self.arguments = arguments  # each with its position in a move
        self.subjects = Lazy(self._subjects)  # by the word of the first argument
        self.interests = Lazy[int, tuple[Trait, ...]](self._of_interest)

    def _of_interest(self, interest: int) -> tuple[Trait, ...]:
        reached = [step for step in _INTEREST_THRESHOLDS if interest >= step]
        return (traits.trait(self.name, [f"its interest is at least {step}" for step in reached]),)

    def _subjects(self, word: str | None) -> tuple[str, ...]:
        return (self.name,) if word is None else (self.name, f"{self.name} {word}")


class Observer:
    """For one seat of one program."""

    def __init__(self, program: Program, seat: int) -> None:
        self._program = program
        self._seat = seat
        self._situation = Situation(program, seat)
        self._advice = Advice(program, seat)
        self._actions = Lazy(self._action)
        self._choices: dict[tuple[str, ir.Choose], _Sort] = {}
        self._prompts = Lazy(self._prompt)
        self._asked = Traits("", lambda prompt: [ALWAYS, *[f"asked {prompt}"] * bool(prompt)])

    def observe(self, machine: Machine) -> Observation:
        assert machine.question
        heap, answers, node = machine.heap, machine.answers, machine.question.node
        prompt, advice = self._prompt_in(machine, node), self._advice
        interests: list[int | None] = [None] * len(answers)
        if isinstance(node, ir.Offer):
            sorts = [self._actions[move[0]] for move in answers]
            rows: Sequence[Value] = answers
            if advice.interest:
                interests = advice.on_moves(heap, answers)
        else:
            sorts = [self._choice(prompt, node)] * len(answers)
            rows = [(answer,) for answer in answers]
            if advice.appeal:
                interests = advice.on_pieces(heap, answers)
        seen = Observation(self._situation.facts(heap), [], [], interests)
        seen.facts.append(self._asked[prompt if isinstance(node, ir.Offer) else ""])
        described: dict[tuple[ArgumentTraits, Value], Description] = {}
        for sort, row, interest in zip(sorts, rows, interests, strict=True):
            found = () if interest is None else sort.interests[interest]
            first = None
            for position, argument in sort.arguments:
                value = row[position]
                description = argument.fixed.get(value) or described.get((argument, value))
                if description is None:
                    description = described[argument, value] = argument.describe(heap, value)
                found += description[0]
                first = first or description
            seen.subjects.append(sort.subjects[first[1] if first else None])
            seen.traits.append(found)
        return seen

    def _action(self, action: model.Routine) -> _Sort:
        chosen = list(enumerate(action.parameters, 1))[action.given :]
        arguments = [
            (position, self._argument(action.name, traits.spoken(each.name), each.type))
            for position, each in chosen
        ]
        return _Sort(action.name, arguments)

    def _choice(self, prompt: str, node: ir.Choose) -> _Sort:
        sort = self._choices.get((prompt, node))
        if sort is None:
            name = prompt or "choose"
            answer = self._argument(name, "the answer", t.listed(node.options.type))
            sort = self._choices[prompt, node] = _Sort(name, [(0, answer)])
        return sort

    def _argument(self, subject: str, name: str, type: t.Type | None) -> ArgumentTraits:
        return ArgumentTraits(self._program, self._seat, subject, name, type)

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
