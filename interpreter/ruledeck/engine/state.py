"""One game in progress: the object that scripts, bots, the REPL and the fuzzer all drive."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import product
from operator import itemgetter
from random import Random
from typing import TYPE_CHECKING, Any

from attrs import frozen

from ruledeck.engine import chance, log, refusals, resample, statements, views
from ruledeck.engine.chance import Outcome, Script
from ruledeck.engine.effects import Clock, Result
from ruledeck.engine.evaluator import Frame
from ruledeck.engine.failures import reading
from ruledeck.engine.frames import CLOCK, RESUME, run
from ruledeck.engine.menu import Menu, Move, folded
from ruledeck.engine.questions import Question
from ruledeck.engine.text import Reader
from ruledeck.engine.values import TWINS, Heap
from ruledeck.errors import IllegalMove, RuleError, UsageError
from ruledeck.ir import nodes as ir

if TYPE_CHECKING:
    from ruledeck.engine.game import Game

TIME_OUT = "time out"
_TIMED_OUT = -1  # in the history, in place of an answer's position
_REDEALS = 20
_ACTION = itemgetter(0)  # of a move


@frozen
class Transcript:
    """Enough to play a game again: each move's seat and text, and each draw of chance."""

    seed: int
    moves: tuple[tuple[int, str], ...]
    chance: tuple[Outcome, ...]


class State:
    """`player` is the seat that must decide. `result` is set once the game is `over`."""

    __slots__ = (
        "_menu", "answer", "checks", "counter", "events", "failure", "frames", "game", "heap",
        "history", "moves_made", "noted", "options", "origin", "over", "phase_changes", "player",
        "program", "question", "result", "returned", "running", "script", "settled", "tape",
    )  # fmt: skip

    def __init__(
        self,
        game: Game,
        seed: int,
        script: Script | None = None,
        log: bool = False,
        checks: bool = False,
    ) -> None:
        """The table as it is declared, with nothing under way. `Game.start` also begins play."""
        self.game = game
        self.program = game.program
        self.heap: Heap = self.program.first_heap[:]
        self.frames: list[Frame] = []
        self.counter = chance.first_counter(seed)
        self.script = script
        self.origin: tuple[int, Script | None] | None = (
            seed,
            script,
        )  # None if it cannot be replayed
        self.checks = checks
        self.events: Any = () if log else None  # newest first, each linked to the one before
        self.history: Any = None  # the position of each answer, linked likewise
        self.tape: list[Outcome] | None = None
        self.moves_made = self.phase_changes = self.settled = self.player = self.noted = 0
        self.over = self.running = False
        self.result: Result | None = None
        self.failure: RuleError | None = None
        self.question: Question | None = None
        self.options: Sequence[Any] = ()  # the answers, as the rules see them
        self.answer: Any = None
        self.returned: Any = None
        self._menu: Menu | None = None

    def begin(self) -> None:
        root = self.program.root
        self.frames.append([*root.padding(0, None), root.entry, root])
        run(self)

    def clone(self) -> State:
        other = State.__new__(State)
        other.game = self.game
        other.program = self.program
        other.heap = self.heap[:]
        other.frames = [frame[:] for frame in self.frames]
        other.counter = self.counter
        other.script = self.script
        other.origin = self.origin
        other.checks = self.checks
        other.events = self.events
        other.history = self.history
        other.moves_made = self.moves_made
        other.phase_changes = self.phase_changes
        other.settled = self.settled
        other.player = self.player
        other.over = self.over
        other.result = self.result
        other.failure = self.failure
        other.question = self.question
        other.options = self.options
        other._menu = self._menu
        other.tape = other.answer = other.returned = None
        other.running, other.noted = False, 0
        return other

    def __copy__(self) -> State:
        return self.clone()

    def __deepcopy__(self, _: object) -> State:
        return self.clone()

    def menu(self) -> Menu:
        menu = self._menu
        if menu is None or menu.answers is not self.options:
            menu = self._menu = Menu(self.program, self.heap[:], self.player, self.options)
        return menu

    def moves(self) -> list[Move]:
        """The legal moves of `player`; none once the game is over."""
        question = self.question
        if question is None:
            return []
        shared = question.shared
        if shared is not None:
            unshared = question.unshared[self.heap[TWINS]]
            if not unshared or unshared.isdisjoint(map(_ACTION, self.options)):
                moves = [*map(shared.__getitem__, self.options)]
                if shared.is_sound:
                    return moves
        return [*map(Move, product((self.menu(),), range(len(self.options))))]

    def apply(self, move: Move | str) -> None:
        """Makes a move, in place. Raises IllegalMove, changing nothing, if it is not legal."""
        if type(move) is Move:
            menu, options = move[0], self.options
            if menu.answers is options:
                return self.apply_index(move[1])
            if menu.seat is None:  # a shared move
                try:
                    position = options.index(menu.answers[0])
                except ValueError:
                    pass
                else:
                    return self.apply_index(position)
        index = self.index_of(move)
        if index is None:
            raise IllegalMove(self.refusals(str(move))[0].reason)
        return self.apply_index(index)

    def index_of(self, move: Move | str) -> int | None:
        """What `apply_index` takes for this move, if it is legal."""
        if not isinstance(move, Move | str):
            raise IllegalMove(f"{move!r} is not a move; pass one of `moves()`, or its text")
        index = self.menu().find(str(move))
        return (
            _TIMED_OUT if index is None and folded(str(move)) == TIME_OUT and self.clock else index
        )

    def apply_index(self, index: int) -> None:
        """Makes the move at this position in `moves()`, without building that list."""
        try:
            self.answer = self.options[index] if index >= 0 else self._time_out(index)
        except (IndexError, TypeError):
            raise IllegalMove(f"there is no move {index!r} among {len(self.options)}") from None
        if self.events is not None and index >= 0:
            self._log_answer(index)
        self.history = index, self.history
        self.moves_made += 1
        self.question = None
        self.options = ()
        run(self)

    def _log_answer(self, index: int) -> None:
        assert self.question
        secret, text = self.question.node.secret, " ".join(self.menu().words[index])
        with reading(self.program, self.heap):
            is_secret = self._evaluate(secret) if isinstance(secret, ir.Expr) else secret
            log.answered(self, self.program.players[self.player], self.answer, text, is_secret)

    def _time_out(self, index: int) -> Any:
        if index != _TIMED_OUT or not self.clock:
            raise IndexError
        depth = max(depth for depth, frame in enumerate(self.frames) if frame[CLOCK])
        timed = self.frames[depth]
        if self.events is not None:
            log.said(self, "move", f"{self.program.players[timed[CLOCK].seat].name}: {TIME_OUT}")
        timed[CLOCK] = None
        statements.end_frame(self.frames, depth)

    @property
    def clock(self) -> Clock | None:
        """Set while a timed phase is under way. The host applies "time out" when it runs down."""
        frames = reversed(self.frames if self.question else ())
        return next((frame[CLOCK] for frame in frames if frame[CLOCK]), None)

    @property
    def prompt(self) -> str:
        """What `player` is being asked; empty for a plain turn."""
        prompt = self.question and self.question.node.prompt
        if not prompt:
            return ""
        with reading(self.program, self.heap, prompt.span):
            return self.reader(self.player).text(self._evaluate(prompt))

    def _evaluate(self, expr: ir.Expr) -> Any:
        return self.program.walker.expression(expr)(self.heap, self.frames[-1])

    def reader(self, seat: int | None) -> Reader:
        is_seat = hasattr(seat, "__index__") and seat in range(len(self.program.players))
        if seat is not None and not is_seat:
            raise UsageError(
                f"there is no seat {seat!r}: they run from 0 to {len(self.program.players) - 1}"
            )
        return Reader(self.program, self.heap, seat)

    def refusals(self, text: str) -> list[refusals.Refusal]:
        with reading(self.program, self.heap):
            return refusals.refusals(self, text)

    def view(self, seat: int | None) -> views.View:
        """What that seat knows; with None, everything."""
        with reading(self.program, self.heap):
            return views.view(self, seat)

    def log(self, seat: int | None) -> list[log.Event]:
        """What that seat has seen happen. Empty unless the game was started with `log=True`."""
        return log.read(self, self.reader(seat).seat)

    def ask_again(self, settle: bool = False) -> None:
        """Lists the pending question's answers afresh, after the game was changed from outside."""
        if self.question:
            self.frames[-1][RESUME] = self.question.restart if settle else self.question.ask
            self.question, self.settled = None, 0
            run(self)

    def resample(self, seat: int, seed: int | None = None) -> State:
        """A state that this seat cannot tell from this one, with other luck to come."""
        if seat is None or not isinstance(seed, int | None):
            raise UsageError("`resample` takes a seat, and may take a whole number as its seed")
        random = Random(seed)
        for attempt in range(_REDEALS + 1):
            other = self.clone()
            other.origin = other.script = other.events = other.history = other._menu = None
            other.counter = chance.first_counter(random.getrandbits(64))
            if attempt == _REDEALS:
                break
            try:
                resample.redeal(other, seat, random)
                other.ask_again()
                break
            except RuleError:  # this deal leaves the player to move with no answer
                continue
        return other

    def transcript(self) -> Transcript:
        """The game so far, found by playing it again. A move that failed is the last one in it."""
        if self.origin is None:
            raise UsageError("this state was resampled or edited, so it has no record of its own")
        indexes, link = [], self.history
        while link:
            index, link = link
            indexes.append(index)
        again = State(self.game, *self.origin, checks=self.checks)
        tape: list[Outcome] = []
        again.tape = tape
        moves = []
        try:
            again.begin()
            for index in reversed(indexes):
                text = TIME_OUT if index < 0 else " ".join(again.menu().words[index])
                moves.append((again.player, text))
                again.apply_index(index)
        except RuleError:
            if self.failure is None:
                raise
        return Transcript(self.origin[0], tuple(moves), tuple(tape))

    def save(self, path: str | os.PathLike[str]) -> None:
        from ruledeck.engine.saves import save

        save(self, path)
