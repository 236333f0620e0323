"""Puts a screen together: the table, the news, and the question with its moves."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum

from attrs import evolve
from rich.text import Text

from ruledeck.engine import HOOK_PREFIX, Event, State, View, number_text
from ruledeck.session import Recap
from ruledeck.ui.terminal.layout import narration
from ruledeck.ui.terminal.layout.fitting import Lines, Loss, Part, fit
from ruledeck.ui.terminal.layout.screen import BOLD, DIM, Screen, joined, text
from ruledeck.ui.terminal.layout.table import Table

_MOST_NEWS = 24  # lines, of the story in full
_SHORT_STORY = 4  # lines
_FEWEST_CUT = 3  # lines of news worth replacing by a note that they are cut
_PROMPT_LINES = 1


class Trace(Enum):
    OFF = "off"
    HOOKS = "hooks"
    ALL = "all"


# Which lines of the trace are shown: a fixed choice, or those that hold a word.
TraceFilter = Trace | str


class Display:
    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.trace: TraceFilter = Trace.OFF
        self._drawn: View | None = None

    def forget(self) -> None:
        """Has the next table drawn even if it is the same as the last."""
        self._drawn = None

    def is_due(self, view: View) -> bool:
        """In a transcript, a table that has not changed is not drawn again."""
        drawn, self._drawn = self._drawn, evolve(view, prompt="")
        return self.screen.height is not None or drawn != self._drawn

    def show(self, table: Table | None, below: Sequence[Part]) -> None:
        """As much as fits the screen at once."""

        def draw() -> Lines:
            rest = [line for part in below for line in part.lines]
            return [*table.lines(), *rest] if table else rest

        height = self.screen.height
        parts = [*table.parts, *below] if table else below
        lines = fit(parts, draw, height and height - _PROMPT_LINES)
        self.screen.show([Text(), *lines] if table else lines)

    def _is_traced(self, line: str) -> bool:
        if isinstance(self.trace, str):
            return self.trace in line.casefold()
        if self.trace is Trace.HOOKS:
            return line.startswith(HOOK_PREFIX)
        return self.trace is Trace.ALL

    def narrated(self, events: Sequence[Event], declines: bool = False) -> Lines:
        return narration.narrate(self.screen, events, declines, self._is_traced)

    def story(self, events: Sequence[Event], declines: bool = False) -> None:
        self.screen.show(self.narrated(events, declines))

    def news_in_full(self, events: Sequence[Event]) -> Part:
        return self._news(self._told(events))

    def recap(self, recap: Recap, seats: Sequence[str], bots: Sequence[int]) -> Part:
        """A short story is told in full, and in a transcript so are people's moves."""
        if self.screen.height is not None:
            events = [event for run in recap.runs for event in run.events]
            while events and events[-1].kind == "phase":  # the heading names it
                events.pop()
            story = self._told(events)
            has_set_up = any(run.seat is None for run in recap.runs)
            repeats = any(len(set(run.moves)) < len(run.moves) for run in recap.runs)
            is_better_summed = has_set_up or repeats or recap.played_for_you
            is_short = len(story) <= _SHORT_STORY and not is_better_summed
            return narration.recap_part(self.screen, recap, seats, story if is_short else [])
        lines: Lines = []
        is_cut = False
        for run in recap.runs:
            story = self._told(run.events)
            if run.seat in bots and len(story) > _SHORT_STORY:
                story = self.screen.wrapped(narration.run_text(run, seats))
                is_cut = True
            lines += story
        if is_cut and recap.changes:
            lines += self.screen.wrapped(narration.outcome_text(recap))
        return self._news(lines)

    def _told(self, events: Sequence[Event]) -> Lines:
        return self.narrated([event for event in events if event.kind != "end"])

    def _news(self, lines: Lines) -> Part:
        """A trace is never cut, since it was asked for."""

        def last(most: int) -> Lines:
            if len(lines) < most + _FEWEST_CUT or self.trace is not Trace.OFF:
                return narration.headed(self.screen, lines)
            cut = text(f"  … {len(lines) - most} earlier lines are in the `log`", DIM)
            return narration.headed(self.screen, [cut, *lines[-most:]])

        return Part(lambda: last(_MOST_NEWS)).or_else(Loss.LONG_NEWS, lambda: last(_SHORT_STORY))

    def tips(self, tips: Sequence[str]) -> Part:
        lines = [line for tip in tips for line in self.screen.paragraphs(tip, DIM)]
        return Part(lambda: lines).or_else(Loss.TIPS)

    def remark(self, words: str, style: str = "") -> Part:
        """Words that are shown however little room there is."""
        return Part(lambda: self.screen.paragraphs(words, style))

    def result(self, state: State) -> Part:
        assert state.result
        screen, result, seats = self.screen, state.result, state.game.seats
        winners = " and ".join(seats[seat] for seat in result.winners)
        verdict = f"{winners} {'wins' if len(result.winners) == 1 else 'win'}" if winners else ""
        scores = [text(f"{n} {number_text(s)}") for n, s in zip(seats, result.scores, strict=True)]
        unwon = "A loss" if result.is_loss else "A draw"
        head = joined(text(f"{verdict or unwon}.", BOLD), " Scores: ")
        lines = [*screen.rule(f"Game over: {result.ending}", "━"), *screen.flow(head, scores, ", ")]
        return Part(lambda: lines)
