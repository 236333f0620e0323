"""The machine that runs optimised code, and takes a move back for the walk when that fails.

Copying the game before every move would cost as much as the move. So a copy is kept from every so
many moves ago, and the answers since then are given again.
"""

from __future__ import annotations

import warnings
from operator import itemgetter

from ruledeck import limits
from ruledeck.engine.optimize.modes import CAUTIOUS, IDLE, WALK
from ruledeck.engine.optimize.moves import SharedMoves
from ruledeck.engine.optimize.statements.fragments import Fragments
from ruledeck.engine.runtime.frames import RESUME, SITE
from ruledeck.engine.runtime.machine import Machine, unlinked
from ruledeck.engine.runtime.menu import Move
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import HAS_COPIES, MODE, STEPS, UNDOABLE
from ruledeck.errors import InternalWarning, RuleError
from ruledeck.ir.operations import Fault
from ruledeck.source import Span

_MOVES_PER_CHECKPOINT = 64
_ACTION = itemgetter(0)  # of a move
# Callers hold these lists, so they are refilled and not replaced.
_HELD = ("heap", "frames", "drawn_chance")


def warn_unless_limit(error: Exception | None, span: Span | None) -> None:
    """For an error that the walk did not repeat. Optimised code meets the limits sooner."""
    is_limit = isinstance(error, Fault | RuleError) and error.kind == "loop"
    if error is not None and not is_limit and not isinstance(error, RecursionError):
        cause = f"optimised code raised {error!r} where the rules raise nothing"
        warnings.warn(InternalWarning(cause, span), stacklevel=1)


class _Checkpoint:
    """A machine as it was about to run."""

    __slots__ = ("_drawn", "_frames", "copy")

    def __init__(self, machine: Machine) -> None:
        self.copy = copy = Machine.clone(machine)
        copy.answer = machine.answer
        copy.events_since_choice = machine.events_since_choice
        if machine.streams:
            copy.streams = machine.streams.copy()
        self._frames = machine.frames[:]
        self._drawn = len(machine.drawn_chance or ())

    def restore(self, machine: Machine) -> None:
        """It can be done only once."""
        for name in Machine.__slots__:
            if name not in _HELD:
                setattr(machine, name, getattr(self.copy, name))
        machine.heap[:] = self.copy.heap
        machine.frames[:] = self._frames
        for frame, copy in zip(self._frames, self.copy.frames, strict=True):
            frame[:] = copy
        if machine.drawn_chance:
            del machine.drawn_chance[self._drawn :]


class OptimizedMachine(Machine):
    """A checkpoint serves only for as long as nothing but answers happens to the machine."""

    __slots__ = ("_checkpoint", "_fragments", "_is_walking", "_renew_at", "_shared")

    _checkpoint: _Checkpoint

    def __init__(
        self, program: Program, fragments: Fragments, shared: SharedMoves, seed: int
    ) -> None:
        Machine.__init__(self, program, seed)
        self._fragments = fragments
        self._shared = shared
        self._renew_at = 0  # the count of moves from which a new checkpoint is needed
        self._is_walking = False

    def clone(self) -> OptimizedMachine:
        other = Machine.clone(self)
        other._fragments = self._fragments
        other._shared = self._shared
        other._renew_at = 0
        other._is_walking = False
        return other

    def note_edit(self) -> None:
        self._renew_at = 0

    def ask_again(self, with_triggers: bool = False) -> None:
        """Whoever calls this is editing the game, and may not have finished."""
        Machine.ask_again(self, with_triggers)
        self.note_edit()

    def apply(self, index: int) -> None:
        """The usual move is made here, with nothing of `Machine.apply` but its bookkeeping."""
        moves = self.moves_made
        try:
            is_usual = moves < self._renew_at and index >= 0 and self.events is None
            self.answer = self.answers[index]
        except (IndexError, TypeError):
            is_usual = False
        if not is_usual:
            return Machine.apply(self, index)
        self.history = index, self.history
        self.moves_made = moves + 1
        self.question = None
        self.answers = ()
        return self._run_fragments()

    def run(self) -> None:
        self._renew_at = 0
        if self._is_walking or self.events is not None or self._is_watched:
            return self._run_ops()
        self._checkpoint = _Checkpoint(self)
        self._renew_at = self.moves_made + _MOVES_PER_CHECKPOINT
        return self._run_fragments()

    def _run_fragments(self) -> None:
        heap = self.heap
        heap[MODE] = UNDOABLE
        heap[STEPS] = limits.STEPS
        self.running = True
        try:
            while self.running:
                frame = self.frames[-1]
                self._fragments[frame[RESUME]](self, heap, frame)
        except Exception as error:
            failure: Exception | None = error
        else:
            if heap[STEPS] >= 0:
                return
            failure = None
        finally:
            heap[MODE] = IDLE
        self._walk_again(failure)

    @property
    def _is_watched(self) -> bool:
        """Whether something outside follows each event or decides each draw."""
        return bool(self.observer or (self.script and self.script.pauses))

    def _run_ops(self) -> None:
        """Only ops write the log. Their expressions can still be optimised."""
        if self._is_walking:
            return self._run_in_mode(WALK)
        if self._is_watched:  # what it is told cannot be taken back
            return self._run_in_mode(CAUTIOUS)
        self._checkpoint = _Checkpoint(self)
        failure = None
        try:
            self._run_in_mode(UNDOABLE)
        except Exception as error:
            failure = error
        if failure or self.heap[STEPS] < 0:
            self._walk_again(failure)
        return None

    def _run_in_mode(self, mode: str) -> None:
        self.heap[MODE] = mode
        try:
            Machine.run(self)
        finally:
            self.heap[MODE] = IDLE

    def _walk_again(self, failure: Exception | None) -> None:
        """Gives the outcome of the run that has just failed, as the tree walk has it."""
        site = self.frames[-1][SITE] if self.frames else None
        answers = unlinked(self.history, since=self._checkpoint.copy.history)
        self._checkpoint.restore(self)
        self._is_walking = True
        try:
            self.run()
            for index in answers:
                self.apply(index)
        finally:
            self._is_walking = False
        warn_unless_limit(failure, site)

    def moves(self) -> list[Move]:
        shared = self._shared
        if (unshared := shared.unshared[self.question]) is not None:
            actions = unshared[self.heap[HAS_COPIES]]
            if not actions or actions.isdisjoint(map(_ACTION, self.answers)):
                moves = [*map(shared.__getitem__, self.answers)]
                if shared.is_unambiguous:
                    return moves
        return Machine.moves(self)

    def position_of(self, move: Move) -> int | None:
        menu = move[0]
        if menu.seat is None:  # it is shared
            try:
                return self.answers.index(menu.answers[0])
            except ValueError:
                pass
        return Machine.position_of(self, move)
