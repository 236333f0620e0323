"""The sorts of answer that a seat may be asked for: each action, and each `choose`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Generic

from ruledeck.engine.observe import traits
from ruledeck.engine.observe.arguments import ArgumentTraits
from ruledeck.engine.observe.subjects import Naming
from ruledeck.engine.observe.traits import Trait
from ruledeck.engine.observe.viewpoint import Sum, Table, Viewpoint
from ruledeck.engine.runtime.evaluation import Lazy
from ruledeck.engine.runtime.frames import SITE
from ruledeck.engine.runtime.machine import Machine
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value
from ruledeck.source import Span

_QUOTED = re.compile(r'["“]((?:[^"”{]|\{[^}]*\})*)["”]')
_INSERTED = re.compile(r"\{[^}]*\}")
_INTEREST_THRESHOLDS = (2, 5, 11, 25, 60, 150, 500, 2000)
_LONG_SHOT = "its interest is far below another move's"


class Sort(Generic[Sum]):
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
        self.topics = [argument.topic for _, argument in self.arguments]
        types = [type for _, type in parameters]
        self.naming = Naming(viewpoint.program, viewpoint.seat, name, types)
        self.interests = Table(lambda value: viewpoint.term(_of_interest(name, value)))
        self.long_shots = Table(lambda value: viewpoint.term(_of_interest(name, value, _LONG_SHOT)))


def _of_interest(subject: str, interest: Value, *others: str) -> Trait:
    if type(interest) is not int:  # the seat cannot work it out
        return traits.trait(subject, ())
    reached = [f"its interest is at least {n}" for n in _INTEREST_THRESHOLDS if interest >= n]
    return traits.trait(subject, (*reached, *others), interest)


class Sorts(Generic[Sum]):
    """A `choose` is known by its prompt too, since one in a library serves many questions."""

    def __init__(self, viewpoint: Viewpoint[Sum]) -> None:
        self._viewpoint = viewpoint
        self._program = viewpoint.program
        self.actions = Lazy(self._action)
        self.choices = Lazy(self._choice)
        self._prompts = Lazy(self._prompt)
        # A node is hashed sooner than its span.
        self._own_prompts = Lazy[ir.Node, str | None](lambda n: self._prompt(n.span)).__getitem__

    def _action(self, action: model.Routine) -> Sort[Sum]:
        chosen = [(traits.spoken(each.name), each.type) for each in action.parameters]
        return Sort(self._viewpoint, action.name, chosen[action.given :], 1 + action.given)

    def _choice(self, question: tuple[str, ir.Choose]) -> Sort[Sum]:
        prompt, node = question
        answer = "the answer", t.listed(node.options.type)
        return Sort(self._viewpoint, prompt or "choose", [answer])

    def prompt_in(self, machine: Machine, node: ir.Offer | ir.Choose) -> str:
        """A library's question is known by the prompt that the game passed to it."""
        prompt = self._own_prompts(node)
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
