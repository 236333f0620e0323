"""The machine that runs optimised code, and takes a move back for the walk when that fails.

Copying the game before every move would cost as much as the move. So a copy is kept from every so
many moves ago, and the answers since then are given again.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ruledeck import limits
from ruledeck.engine.optimize.checkpoints import Checkpoint
from ruledeck.engine.optimize.compiler import Compiler
from ruledeck.engine.optimize.failures import is_limit, warn_unless_limit
from ruledeck.engine.optimize.modes import CAUTIOUS, IDLE, NO_MEMOS, SET_ASIDE_ONE_IN, WALK
from ruledeck.engine.optimize.moves import NO_SPARE, Spare
from ruledeck.engine.runtime.frames import RESUME, SITE, Op
from ruledeck.engine.runtime.machine import History, Machine
from ruledeck.engine.runtime.menu import Menu, Move
from ruledeck.engine.runtime.values import MODE, STEPS, UNDOABLE

if TYPE_CHECKING:
    from ruledeck.engine.optimize.statements.calls import Fragment


class OptimizedMachine(Machine):
    __slots__ = (
        "_checkpoint",
        "_compiler",
        "_is_new",
        "_is_walking",
        "_memos",
        "_ran_out_at",
        "_renew_at",
        "_seed",
        "_spares",
        "_steps",
        "_table",
    )

    _ran_out_at: int | None  # the count of moves, while walking
    # These are set with each checkpoint.
    _checkpoint: Checkpoint | None  # None stands for the start, which `_seed` gives
    _memos: list[object]  # see `expressions/memos.py`
    _spares: list[Spare]
    _steps: int  # with which each move begins
    _table: dict[Op, Fragment]

    def __init__(self, compiler: Compiler, seed: int) -> None:
        Machine.__init__(self, compiler.program, seed)
        self._compiler = compiler
        self._seed = seed
        self._is_new = True  # until it begins, or is edited
        self._renew_at = 0  # the count of moves at which its checkpoint is due; 0 if it has none
        self._is_walking = False

    def clone(self) -> OptimizedMachine:
        other = Machine.clone(self)
        other._compiler = self._compiler
        other._is_new = False
        other._renew_at = 0
        other._is_walking = False
        return other

    @property
    def has_run_out(self) -> bool:
        return self._is_walking and self._ran_out_at == self.moves_made

    def note_edit(self) -> None:
        self._is_new = False
        self._renew_at = 0

    def ask_again(self, with_triggers: bool = False) -> None:
        """Whoever calls this is editing the game, and may not have finished."""
        Machine.ask_again(self, with_triggers)
        self.note_edit()

    def begin(self) -> None:
        """A plain start needs no copy, which would cost a short game as much as a move."""
        is_plain = self._is_new and self.events is None and not (self.script or self.observer)
        self._is_new = False
        if not (is_plain and self._compiler.profile.is_complete):
            return Machine.begin(self)
        self.frames.append(self.program.first_frame[:])
        return self._run_from(None, [*NO_MEMOS])

    def apply(self, index: int) -> None:
        """The usual move is `Machine.apply` and `_run_from` in one, with no call but the rules'."""
        if self.moves_made >= self._renew_at or self.events is not None:
            return Machine.apply(self, index)
        try:
            if index < 0:  # a time-out or a typed number
                raise IndexError
            self.answer = self.answers[index]
        except (IndexError, TypeError):
            return Machine.apply(self, index)
        self.history = index, self.history
        self.moves_made += 1
        self.question = None
        self.answers = ()
        self.running = True
        heap = self.heap
        heap[MODE] = self._memos
        heap[STEPS] = self._steps
        try:
            while self.running:
                frame = self.frames[-1]
                try:
                    fragment = self._table[frame[RESUME]]
                except KeyError:
                    fragment = self._compiler.fragments.at(frame[RESUME])
                fragment(self, heap, frame)
        except Exception as error:
            failure: Exception | None = error
        else:
            if heap[STEPS] >= 0:
                return None
            failure = None
        finally:
            heap[MODE] = IDLE
        return self._recover(failure)

    def run(self) -> None:
        is_renewal = 0 < self._renew_at < self.moves_made  # only moves have happened to it
        self._renew_at = 0
        tracer = self.program.tracer
        needs_ops = self.events is not None or (tracer and tracer.needs_ops())
        if self._is_walking or needs_ops or self._is_watched:
            return self._run_ops()
        if not self._compiler.profile.check_complete():
            return self._run_for_profile()
        if not self._compiler.fragments.can_run(self):
            return self._run_ops()
        return self._run_from(Checkpoint(self), self._memos if is_renewal else [*NO_MEMOS])

    def _run_for_profile(self) -> None:
        """The walk, as in `Machine.run`, noting which ops run."""
        heap, ran = self.heap, set[Op]()
        heap[MODE] = WALK
        heap[STEPS] = limits.STEPS
        self.running = True
        op = None
        try:
            while self.running:
                frame = self.frames[-1]
                op = frame[RESUME]
                while op is not None:
                    ran.add(op)
                    op = op(self, heap, frame)
        except Exception as error:
            raise self._failed(error, op) from None
        finally:
            heap[MODE] = IDLE
            self._compiler.profile.add_move(ran, heap)

    def _run_from(self, checkpoint: Checkpoint | None, memos: list[object]) -> None:
        """Runs fragments, for the first of the moves that this checkpoint is to serve."""
        heap, fragments = self.heap, self._compiler.fragments
        self._checkpoint = checkpoint
        self._renew_at = self.moves_made + self._compiler.moves_per_checkpoint
        self._spares = self._compiler.pool.spares
        self._table = table = fragments.table
        self._memos = heap[MODE] = memos
        self._steps = heap[STEPS] = limits.STEPS - limits.STEPS // SET_ASIDE_ONE_IN
        self.running = True
        failure = None
        try:
            while self.running:
                frame = self.frames[-1]
                (table.get(frame[RESUME]) or fragments.at(frame[RESUME]))(self, heap, frame)
        except Exception as error:
            failure = error
        finally:
            heap[MODE] = IDLE
        if failure or heap[STEPS] < 0:
            self._recover(failure)

    def _recover(self, failure: Exception | None) -> None:
        if failure and not is_limit(failure):
            self._compiler.expect_errors()
        self._walk_again(failure)
        self._compiler.fragments.adapt_to(failure)

    def _or_start(self, checkpoint: Checkpoint | None) -> Checkpoint:
        if checkpoint:
            return checkpoint
        start = Machine(self.program, self._seed)
        start.checks_invariants = self.checks_invariants
        start.frames.append(self.program.first_frame[:])
        return Checkpoint(start)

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
        self._checkpoint = Checkpoint(self)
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
        checkpoint = self._or_start(self._checkpoint)
        answers = checkpoint.answers_until(self.history)
        ran_out_at = self.moves_made if self.heap[STEPS] < 0 else None
        checkpoint.restore(self)
        # A limit casts no doubt on the earlier moves, so they need not be walked.
        walks_all = not answers or (failure is not None and not is_limit(failure))
        if not walks_all:
            self._run_through(answers[:-1])
            self._renew_at = 0
        self._ran_out_at = ran_out_at
        self._is_walking = True
        try:
            if walks_all:
                self._run_through(answers)
            else:
                self.apply(answers[-1])
        finally:
            self._is_walking = False
        warn_unless_limit(failure, site)

    def _run_through(self, answers: list[int]) -> None:
        """From a checkpoint that has just been restored."""
        self.run()
        for index in answers:
            self.apply(index)

    def moves(self) -> list[Move]:
        if not self._renew_at:
            return Machine.moves(self)
        answers = self.answers
        try:
            menu, spare, counts, if_unheld = self._spares[len(answers)]
        except IndexError:
            menu, spare, counts, if_unheld = NO_SPARE
        moves = spare.copy()  # first, so that another thread would count these references
        if next(counts) != if_unheld:
            if not (answers and self._compiler.pool.is_in_use):
                return Machine.moves(self)
            menu, moves = self._compiler.pool.renewed(len(answers))
        menu.answers = answers
        menu.source = self
        menu.checkpoint = self._checkpoint
        menu.history = self.history
        return moves

    def menu_at(self, checkpoint: Checkpoint | None, history: History) -> Menu:
        """The menu of a position at which `moves` was called."""
        is_unedited = self._renew_at and checkpoint is self._checkpoint
        if is_unedited and history is self.history:
            return self.menu()
        self._compiler.pool.stop()  # a replay costs far more than a copy of the heap
        return self._or_start(checkpoint).replayed(history).menu()
