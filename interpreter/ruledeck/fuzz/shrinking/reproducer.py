"""Plays a game, says whether it fails for the cause that is being shrunk, and counts the work."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence

from ruledeck.engine import (
    TIME_OUT,
    Harness,
    Inspector,
    Outcome,
    State,
    is_move,
)
from ruledeck.errors import InternalError, RuleError, SetupError
from ruledeck.fuzz.common import causes
from ruledeck.fuzz.common.causes import Failure
from ruledeck.fuzz.common.setups import Setup, Target
from ruledeck.fuzz.shrinking.examples import Example, Start, new_state
from ruledeck.fuzz.shrinking.steps import Chooser, Step, cards_in, idle, positions_of, signature
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.testing import checks, leaks
from ruledeck.testing.coverage import contains
from ruledeck.testing.repeats import LAPS, RepeatWatch
from ruledeck.workers import stopping

_FEW_LAPS = 12  # that confirm a repeat in an attempt
_MORE_LAPS = 40  # and in an example; the last one gets the full number
_FEW_MOVES = 8  # in a game this short, a leak is looked for whatever the question
_SMALL_STATE = 200  # slots; below this a leak is looked for at every seat, in several deals
_MORE_DEALS = 4  # there, or where the rule at fault has just run
_LOOKS_BACK = 8  # moves before a leak, in which it may have shown already
_ANSWER_PARTS = ("moves", "refusal", "turn")  # leaks that show without drawing the table

_MOVES_WALKED_AGAIN = 4  # at most, when an attempt fails

# Estimates of work, in moves.
_COMPILE_WORK = 1000  # a new set-up
_CUT_LOOP_WORK = 500
_FULL_LOOP_WORK = 30_000
_DEEP_LOOP_WORK = 500  # one that ends at the limit on calls
_RESUME_WORK = 2
_START_WORK = 4
_LEAK_WORK = 4
_REFUSALS_FACTOR = 4  # for a look for a leak that tries refused moves too
# And how much of each thing makes one further move of work.
_START_SLOTS = 40
_SHOW_SLOTS = 20
_LEAK_SLOTS = 20
_LISTED_ANSWERS = 32
_LISTED_MOVES = 8  # at most: on a large table, each takes longer to check
_LISTED_MOVE_SLOTS = 3000


def _move_work(inspector: Inspector) -> float:
    answers = inspector.answers
    if is_move(answers[0]):
        return 1 + len(answers) * max(1 / _LISTED_MOVES, inspector.size / _LISTED_MOVE_SLOTS)
    return 1 + len(answers) / _LISTED_ANSWERS


class Reproducer:
    """Plays games in search of one cause. `work` measures the effort, in moves, on any machine."""

    def __init__(self, target: Target, failure: Failure) -> None:
        self.target = target
        self.wanted = failure
        self.work = 0.0
        self.deadline = math.inf  # in CPU time
        self._laps = _FEW_LAPS
        self._setups: set[Setup] = set()
        # Where a leak first showed: the question, and whether the seat that saw it was asked.
        self._leak_question: ir.Node | None = None
        self._leak_seat_moves = False
        self._leak_point: int | None = None  # a `restrict` that must have just run for it to show

    def is_past(self, work: float) -> bool:
        return self.work > work or stopping() or time.thread_time() > self.deadline

    def example(self, start: Start, indexes: Sequence[int]) -> Example | None:
        """Plays these moves with every check in full, and keeps every step."""
        steps: list[Step] = []
        states: list[State] = []
        tape: list[Outcome] = []
        offsets: list[int] = []

        def choose(inspector: Inspector) -> int | None:
            state = inspector.state
            if state.moves_made == len(indexes):
                return None
            index = indexes[state.moves_made]
            if index >= len(inspector.answers):  # other chance has led to another question
                return None
            answer = inspector.answers[index] if index >= 0 else None
            named = signature(answer) if index >= 0 else TIME_OUT
            positions = positions_of(inspector, named)
            if index not in positions:  # there is no clock here to run out
                return None
            rank = positions.index(index)
            cards = cards_in(inspector, answer)
            steps.append(Step(state.player, named, rank, cards, index == idle(inspector)))
            states.append(state.clone())
            offsets.append(len(tape))
            return index

        failure, played, final = self._play(start, choose, len(indexes), None, tape)
        if failure is None:
            return None
        bounds = [*offsets, len(tape)]
        drawn = (
            s._replace(draws=tuple(tape[bounds[i] : bounds[i + 1]])) for i, s in enumerate(steps)
        )
        opening = tuple(tape[: bounds[0]])
        return Example(start, played, failure, opening, tuple(drawn), tuple(states), final)

    def confirmed(self, example: Example) -> Example | None:
        """The example, if it stands up to the checks that are too slow to make for each."""
        if self.wanted.check != "repeat" and not self.wanted.is_slow:
            return example
        self._laps = LAPS
        return self.example(example.start, example.indexes)

    def attempt(
        self,
        start: Start,
        choose: Chooser,
        most: int,
        resume: State | None = None,
        drawn: list[Outcome] | None = None,
    ) -> tuple[int, ...] | None:
        """The moves made, if the cause is met within `most`. It goes on from `resume`, if given.

        `drawn` gains each outcome of chance.
        """
        failure, played, _ = self._play(start, choose, most, resume, drawn)
        return played if failure else None

    def _play(
        self,
        start: Start,
        choose: Chooser,
        most: int,
        resume: State | None,
        tape: list[Outcome] | None,
    ) -> tuple[Failure | None, tuple[int, ...], State | None]:
        wanted, recorder = self.wanted, self.target.recorder
        played: list[int] = []
        if start.setup not in self._setups:
            self._setups.add(start.setup)
            if len(self._setups) > 1:
                self.work += _COMPILE_WORK
        failure = None
        state = resume
        try:
            state = state or new_state(self.target, start, wanted.check == "log")
            inspector, harness = Inspector(state), Harness(state)
            if tape is not None:
                harness.record_chance(tape)
            elif wanted.kind != "invariant":  # an attempt that succeeds is played again with them
                harness.set_invariants(False)
            recorder.reset()
            self.work += _RESUME_WORK if resume else _START_WORK + inspector.size / _START_SLOTS
            if resume is None:
                harness.begin()
            watch = RepeatWatch(state)
            while not (failure := self._check(inspector, watch, most, tape is not None)):
                index = (
                    choose(inspector) if inspector.question and state.moves_made < most else None
                )
                if index is None:
                    break
                if wanted.check == "repeat":
                    watch.answered(index)
                self.work += _move_work(inspector)
                if tape is not None or len(played) % _MOVES_WALKED_AGAIN == 0:
                    harness.expect_failure()
                played.append(index)
                state.apply_index(index)
        except SetupError:
            pass
        except RuleError as error:
            moves = state.moves_made if state else 0
            failure = causes.of_error(error, wanted.check, self.target.rules, recorder, moves)
            if failure.is_slow:
                self.work += _CUT_LOOP_WORK if recorder.has_cut else _FULL_LOOP_WORK
            elif failure.kind == "loop":
                self.work += _DEEP_LOOP_WORK
        except InternalError as error:
            failure = causes.of_crash(error)
        is_wanted = failure is not None and failure.cause == wanted.cause
        return failure if is_wanted else None, tuple(played), state

    def _check(
        self, inspector: Inspector, watch: RepeatWatch, most: int, is_thorough: bool
    ) -> Failure | None:
        state, check = inspector.state, self.wanted.check
        if check == "show":
            self.work += inspector.size / _SHOW_SLOTS
            checks.count_pieces(state)
            checks.show_everything(state)
        elif check == "leak" and inspector.question:
            is_due = inspector.question is self._leak_question or most <= _FEW_MOVES
            return self._leak(inspector) if is_due else None
        elif check == "repeat" and inspector.question and (repeat := watch.see()):
            watch.mute(repeat)
            laps = max(self._laps, _MORE_LAPS if is_thorough else 0)
            self.work += (laps if repeat.grown else 1) * len(repeat.turns)
            is_wanted = causes.repeat_cause(repeat) == self.wanted.cause
            if is_wanted and repeat.is_endless(state, laps):
                return causes.of_repeat(repeat)
        return None

    def expect_leak_at(self, state: State) -> None:
        """The leak check is expensive, so a long game gets it only at this state's question."""
        self._leak_question = Inspector(state).question
        self._leak_seat_moves = state.player == self.wanted.seat
        span = self.wanted.span
        for rule, number in self.target.points.numbers.items():
            is_restrict = isinstance(rule, model.Hook) and rule.word == "restrict"
            if is_restrict and span and contains(rule.span, span) and self.wanted.part != "refusal":
                self._leak_point = number if self.target.recorder.hits[number] else None

    def _leak(self, inspector: Inspector) -> Failure | None:
        state, wanted = inspector.state, self.wanted
        if self._leak_point is not None:
            hits = self.target.recorder.hits
            if not hits[self._leak_point]:
                return None
            hits[self._leak_point] = 0
        is_small = inspector.size < _SMALL_STATE
        seats = [state.player] if self._leak_seat_moves else [wanted.seat % state.game.players]
        tries = _MORE_DEALS if is_small or self._leak_point is not None else 1
        return self._leak_to(range(state.game.players) if is_small else seats, state, tries)

    def sooner_leak(self, example: Example) -> tuple[int, Failure] | None:
        """The fewest of its moves after which any seat is shown the leak, and that failure.

        The search looks for leaks only now and then, so one may have shown long before it was seen.
        """
        moves, found = len(example.steps), None
        for at in reversed(range(moves)):
            if moves - at > _LOOKS_BACK or self.is_past(math.inf):
                break
            state = example.states[at]
            if failure := self._leak_to(range(state.game.players), state, _MORE_DEALS):
                moves, found = at, (at, failure)
        return found

    def _leak_to(self, seats: Sequence[int], state: State, tries: int) -> Failure | None:
        wanted = self.wanted
        is_refusal, with_table = wanted.part == "refusal", wanted.part not in _ANSWER_PARTS
        deals = [(wanted.deal + more) % leaks.DEALS for more in range(tries)]
        cost = _LEAK_WORK + Inspector(state).size / _LEAK_SLOTS
        for seat in seats:
            self.work += cost if with_table else 0
            shown = leaks.Shown(state, seat, is_refusal, with_table)
            for deal in deals:
                self.work += cost * _REFUSALS_FACTOR if is_refusal else cost
                leak = shown.leak(deal)
                if leak and (failure := causes.of_leak(leak, deal)).cause == wanted.cause:
                    return failure
        return None
