"""The machine that plays one game: its heap, its call stack and the loop that runs ops.

It is private to the engine. `State` is its public face, and `Inspector` the one for tools.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise, product
from operator import itemgetter
from typing import Self, TypeAlias

from attrs import Factory, define, field, frozen

from ruledeck import limits
from ruledeck.engine.runtime import chance, log, typed_numbers
from ruledeck.engine.runtime.chance import Draw, Outcome, Script
from ruledeck.engine.runtime.events import Log
from ruledeck.engine.runtime.failures import MISMATCHES, located, reading
from ruledeck.engine.runtime.formatter import Formatter
from ruledeck.engine.runtime.frames import (
    CLOCK,
    CODE,
    IS_PROCEEDING,
    RESUME,
    SITE,
    Frame,
    Op,
    Question,
    end_frame,
)
from ruledeck.engine.runtime.menu import Menu, Move, folded
from ruledeck.engine.runtime.primitives import out_of_steps, too_deep
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.streams import Streams
from ruledeck.engine.runtime.typed_numbers import NumberRange
from ruledeck.engine.runtime.values import STEPS, TYPING, Heap, Piece, is_move
from ruledeck.errors import IllegalMove, RuleError, UsageError
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Fault, Value
from ruledeck.source import Span

TIME_OUT = "time out"
TIME_OUT_INDEX = -1  # stands for "time out" where an answer's position is expected

# The position of each answer, newest first. It is a linked list, so that clones can share it.
History: TypeAlias = "tuple[int, History] | None"
# Each outcome of chance, likewise: a face, the position picked, or a shuffle's old positions.
Draws: TypeAlias = "tuple[Sequence[int], Draws] | None"
# The sets of unknown pieces that have been mixed together, oldest first.
Mixes = tuple[frozenset[Piece], ...]


@define(eq=False)
class Past:
    """Where `history` and `draws` begin: at `base`, or with None at the table as it is declared.

    Clones share it, and with it what `resample` has worked out for each seat.
    """

    base: Machine | None
    mixes: dict[int, Mixes] = Factory(dict)  # at `base`, for each seat for which they are known
    memos: dict[int, object] = Factory(dict)

    def __reduce__(self) -> tuple[object, ...]:
        return Past, (self.base, self.mixes)


@frozen
class Result:
    """How a game ended. Seats count from 0; no winners is a draw, unless it `is_loss`."""

    ending: str
    winners: tuple[int, ...]
    scores: tuple[int | Fraction, ...]
    # Nobody won a solo or co-operative game.
    is_loss: bool = field(default=False, eq=False, repr=False)


@frozen
class Clock:
    """A timed phase. `serial` differs each time a clock is started."""

    seat: int
    seconds: int
    serial: tuple[int, int]


def unlinked(link: Value, since: Value = None) -> list[Value]:
    """The items of a `History` or `Draws`, oldest first, after an earlier value of it."""
    items = []
    while link and link is not since:
        item, link = link
        items.append(item)
    return items[::-1]


class Machine:
    __slots__ = (
        "_menu",
        "answer",
        "answers",
        "chance_counter",
        "checks_invariants",
        "drawn_chance",
        "draws",
        "events",
        "events_since_choice",
        "failure",
        "frames",
        "heap",
        "history",
        "line",
        "moves_made",
        "observer",
        "over",
        "past",
        "pending_draw",
        "phase_changes",
        "picked_unseen",
        "player",
        "program",
        "question",
        "result",
        "returned",
        "running",
        "script",
        "streams",
        "up_to_date",
    )

    def __init__(self, program: Program, seed: int) -> None:
        """The table as it is declared, with nothing under way."""
        self.program = program
        self.heap: Heap = program.first_heap[:]
        self.frames: list[Frame] = []
        # Chance
        self.chance_counter = chance.first_counter(seed)
        self.script: Script | None = None  # outcomes to use in place of random ones
        self.streams: Streams | None = None  # if set, they draw in place of the counter
        self.drawn_chance: list[Outcome] | None = None  # if set, it gains each outcome
        self.pending_draw: Draw | None = None
        # The pending question
        self.question: Question | None = None
        self.player = 0
        self.answers: Sequence[Value] = ()
        self._menu: Menu | None = None
        # What has happened
        self.history: History = None
        self.draws: Draws = None
        self.past = Past(None)
        self.moves_made = 0
        self.phase_changes = 0  # phases entered or left
        self.events: Log | None = None  # None while the log is off
        self.observer: log.Observer | None = None
        # The pieces that answers have named since the last action, with the seats not shown each.
        self.picked_unseen: tuple[tuple[Piece | None, int], ...] = ()
        self.over = False
        self.result: Result | None = None
        self.failure: RuleError | None = None
        # State triggers and invariants
        self.checks_invariants = False
        self.up_to_date = 0  # the bits of `compile/state_triggers.py`
        # Used only while ops run
        self.running = False
        self.answer: Value = None  # the one just given
        self.returned: Value = None  # by the frame just left
        self.events_since_choice = 0
        self.line: Span | None = None  # the cause of the next event

    def clone(self) -> Self:
        other = object.__new__(type(self))
        other.program = self.program
        other.heap = self.heap[:]
        other.frames = [frame[:] for frame in self.frames]
        other.chance_counter = self.chance_counter
        other.script = self.script
        other.streams = None
        other.drawn_chance = None
        other.pending_draw = self.pending_draw
        other.question = self.question
        other.player = self.player
        other.answers = self.answers
        other._menu = self._menu
        other.history = self.history
        other.draws = self.draws
        other.past = self.past
        other.moves_made = self.moves_made
        other.phase_changes = self.phase_changes
        other.events = self.events
        other.observer = None
        other.picked_unseen = self.picked_unseen
        other.over = self.over
        other.result = self.result
        other.failure = self.failure
        other.checks_invariants = self.checks_invariants
        other.up_to_date = self.up_to_date
        other.running = False
        other.answer = None
        other.returned = None
        other.events_since_choice = 0
        other.line = None
        return other

    def begin(self) -> None:
        """Calls `play`."""
        self.frames.append(self.program.first_frame[:])
        self.run()

    def run(self) -> None:
        """Runs until a player is asked, the game ends, or the outermost frame is done."""
        heap = self.heap
        frames = self.frames
        heap[STEPS] = limits.STEPS
        self.running = True
        self.events_since_choice = 0
        op = None
        try:
            while self.running:
                frame = frames[-1]
                op = frame[RESUME]
                while op is not None:
                    op = op(self, heap, frame)
        except Exception as error:
            raise self._failed(error, op) from None

    def _failed(self, error: Exception, op: Op | None) -> Exception:
        """Stops the game, and gives the error with its place and its call stack."""
        program, frames = self.program, self.frames
        span = program.spans.get(op) if op else None
        if isinstance(error, MISMATCHES) and frames:
            lines = (node for node in ir.walk(*frames[-1][CODE].lines) if node.span == span)
            exprs = (expr for line in lines for expr in ir.operands(line))
            error = program.walker.diagnose(error, exprs, self.heap, frames[-1])
        error = located(program, self.heap, error, span or (frames[-1][SITE] if frames else None))
        self.question = None
        self.answers = ()
        if isinstance(error, RuleError):
            self.failure = error
            for frame in reversed(frames):
                if frame[CODE].title:
                    error.called_from(frame[CODE].title, frame[SITE])
        return error

    def push(self, frame: Frame) -> None:
        self.heap[STEPS] -= 1
        if self.heap[STEPS] < 0:
            raise out_of_steps()
        if len(self.frames) >= limits.CALL_DEPTH:
            raise self.depth_fault()
        self.frames.append(frame)

    def depth_fault(self) -> Fault:
        """Why the stack is full. A chain of `proceed`s is long, but it is no loop."""
        calls = Counter(
            frame[CODE].title
            for below, frame in pairwise(self.frames)
            if not (below[IS_PROCEEDING] or frame[IS_PROCEEDING])
        )
        title, count = max(calls.items(), key=itemgetter(1))
        if count > 1:
            return too_deep(title)
        message = f"too many rules are under way at once: the limit is {limits.CALL_DEPTH} calls"
        if any(frame[IS_PROCEEDING] for frame in self.frames):
            message += ", and each `instead of` that proceeds takes two"
        return Fault(message)

    def apply(self, index: int) -> None:
        """Gives the answer at this position, and runs on to the next question."""
        try:
            self.answer = self.answers[index] if index >= 0 else self._unlisted(index)
        except (IndexError, TypeError):
            raise IllegalMove(f"there is no move {index!r} among {len(self.answers)}") from None
        if self.events is not None and index >= 0:
            self._log_answer(index)
        self.history = index, self.history
        self.moves_made += 1
        self.question = None
        self.answers = ()
        self.run()

    def _log_answer(self, index: int) -> None:
        self.events_since_choice = 0
        with reading(self.program, self.heap):
            log.answered(self, index, self.is_answer_secret())

    def is_answer_secret(self) -> bool:
        assert self.question
        secret = self.question.node.secret
        return bool(self._evaluate(secret)) if isinstance(secret, ir.Expr) else secret

    def _unlisted(self, index: int) -> Value:
        """A time-out, or a move with a typed number."""
        if index == TIME_OUT_INDEX:
            return self._time_out()
        text = typed_numbers.unpacked(index)
        wider = self.with_typed(text)
        position = wider.menu().find(text)
        if position is None:
            raise IndexError
        self.answers = wider.answers
        if self.events is not None:
            self._log_answer(position)
        return self.answers[position]

    def with_typed(self, text: str) -> Machine:
        """A machine to look at, whose answers include those with the numbers in this text."""
        if not (self.program.rules.has_typed_numbers and self.question):
            return self
        other = self.clone()
        other.events = None
        other.heap[TYPING] = typed_numbers.typing_of(text)
        with reading(self.program, other.heap):
            self.question.ask(other, other.heap, other.frames[-1])
        return other

    def number_ranges(self) -> list[NumberRange]:
        wider = self.with_typed("")
        on_offer = {answer[0].name if is_move(answer) else None for answer in self.answers}
        ranges = wider.heap[TYPING].ranges if wider.heap[TYPING] else ()
        return [each for each in dict.fromkeys(ranges) if each.action in on_offer]

    def _time_out(self) -> Value:
        if not self.clock:
            raise IndexError
        depth = max(depth for depth, frame in enumerate(self.frames) if frame[CLOCK])
        timed = self.frames[depth]
        if self.events is not None:
            log.timed_out(self, timed[CLOCK].seat)
        timed[CLOCK] = None
        end_frame(self.frames, depth)

    def ask_again(self, with_triggers: bool = False) -> None:
        """Lists the pending question's answers afresh, after the game was changed from outside."""
        if self.question:
            self.frames[-1][RESUME] = self.question.restart if with_triggers else self.question.ask
            self.question = None
            self.up_to_date = 0
            self.run()

    @property
    def has_run_out(self) -> bool:
        """Whether the move under way is being walked because optimised code ran out of steps."""
        return False

    def note_edit(self) -> None:
        """Call it on changing anything between moves. The optimiser then trusts nothing it kept."""

    def restart_past(self) -> None:
        """Call it once the game has been changed by other means than a move."""
        self.note_edit()
        self.history = None
        self.draws = None
        self.past = Past(None)
        base = self.clone()
        base.events = None
        self.past = Past(base)

    def menu(self) -> Menu:
        menu = self._menu
        if menu is None or menu.answers is not self.answers:
            node = self.question.node if self.question else None
            menu = self._menu = Menu(self.program, self.heap[:], self.player, node, self.answers)
        return menu

    def moves(self) -> list[Move]:
        if self.question is None:
            return []
        return [*map(Move, product((self.menu(),), range(len(self.answers))))]

    def answer_text(self, index: int) -> str:
        if index < TIME_OUT_INDEX:
            return typed_numbers.unpacked(index)
        return TIME_OUT if index == TIME_OUT_INDEX else self.menu().text(index)

    def index_of(self, text: str) -> int | None:
        index = self.menu().find(text)
        if index is None and folded(text) == TIME_OUT and self.clock:
            return TIME_OUT_INDEX
        if index is None and self.program.rules.has_typed_numbers:
            wider = self.with_typed(text).menu()
            position = wider.find(text)
            return None if position is None else typed_numbers.packed(wider.text(position))
        return index

    def past_answers(self) -> list[int]:
        """The position of each answer so far, oldest first."""
        return unlinked(self.history)

    def past_draws(self) -> list[Sequence[int]]:
        return unlinked(self.draws)

    @property
    def clock(self) -> Clock | None:
        frames = reversed(self.frames if self.question else ())
        return next((frame[CLOCK] for frame in frames if frame[CLOCK]), None)

    @property
    def prompt(self) -> str:
        prompt = self.question.node.prompt if self.question else None
        if prompt is None:
            return ""
        with reading(self.program, self.heap, prompt.span):
            return self.formatter(self.player).text(self._evaluate(prompt))

    def _evaluate(self, expr: ir.Expr) -> Value:
        return self.program.walker.evaluate(expr, self.heap, self.frames[-1])

    def formatter(self, seat: int | None) -> Formatter:
        seats = range(len(self.program.players))
        if seat is not None and not (hasattr(seat, "__index__") and seat in seats):
            raise UsageError(f"there is no seat {seat!r}: they run from 0 to {seats[-1]}")
        return Formatter(self.program, self.heap, seat)
