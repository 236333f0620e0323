"""Hands tasks out and gathers their results, through Ctrl-C and the death of a worker."""

from __future__ import annotations

import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import Any, Self

from attrs import define

from ruledeck.engine import Game
from ruledeck.errors import UsageError
from ruledeck.workers import tasks
from ruledeck.workers.executors import Cluster, ProcessPool, cores
from ruledeck.workers.tasks import Item, Result

_POLL_SECONDS = 0.1
_QUEUED_PER_WORKER = 2  # so that a worker need not wait for its next task


@define
class _LocalFlag:
    value: bool = False


@define(eq=False)
class _Job:
    """One queue holds tasks of any item and result type."""

    task: Callable[[Game, Any], Any]
    game: Game
    item: Any
    is_suspect: bool = False  # it was under way when a worker died


class Workers:
    """A context manager. A task is a module-level `task(game, item)`; items and results pickle.

    `jobs` is the number of processes: 1 is this one, and None is one a core. The first Ctrl-C sets
    `interrupted`: no more tasks start, and those under way see `stopping()`. The second is a
    KeyboardInterrupt. `lost` lists the items that killed a worker even when run alone.
    """

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        if jobs is not None and (type(jobs) is not int or jobs < 1):
            raise UsageError(f"the number of jobs is a whole number from 1, not {jobs!r}")
        self.interrupted = False
        self.lost: list[object] = []
        self._recipes: dict[Game, bytes] = {}
        self._loaded: dict[bytes, Game] = {}
        self._waiting: deque[_Job] = deque()
        self._running: dict[Future[Any], _Job] = {}
        self._handles_interrupts = False
        self._stop_flag: tasks.StopFlag = _LocalFlag()
        self._remote: ProcessPool | Cluster | None = None
        if scheduler is not None:
            self._remote = Cluster(scheduler)
        elif (jobs := jobs or cores()) > 1:
            self._remote = ProcessPool(jobs, self._loaded)
            self._stop_flag = self._remote.flag
        self.size = self._remote.size if self._remote else 1

    def __enter__(self) -> Self:
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, self._on_interrupt)
            self._handles_interrupts = True
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._stop_flag.value = True
        try:
            if self._remote:
                self._remote.close(at_once=failure is not None or bool(self._running))
        finally:
            if self._handles_interrupts:
                signal.signal(signal.SIGINT, signal.default_int_handler)

    def _on_interrupt(self, *_: object) -> None:
        if self.interrupted:
            raise KeyboardInterrupt
        self.interrupt()

    def interrupt(self) -> None:
        """What the first Ctrl-C does."""
        self.interrupted = True
        self._stop_flag.value = True

    def map(
        self, task: Callable[[Game, Item], Result], game: Game, items: Iterable[Item]
    ) -> Iterator[Result]:
        """The results in the order of the items, which are drawn only as they are needed."""
        source = iter(items)
        order = deque[_Job]()
        finished: dict[_Job, Result | None] = {}
        while True:
            while self.has_room and (drawn := list(islice(source, 1))):
                order.append(_Job(task, game, drawn[0]))
                self._waiting.append(order[-1])
            done = self._next_finished()
            if done:
                job, result = done
                finished[job] = result
            while order and (order[0] in finished or not done):
                if (result := finished.pop(order.popleft(), None)) is not None:
                    yield result
            if not done:
                return

    @property
    def has_room(self) -> bool:
        """Whether more should be submitted to keep every worker busy."""
        wanted = _QUEUED_PER_WORKER * self.size if self._remote else 1
        return not self.interrupted and len(self._waiting) + len(self._running) < wanted

    def submit(self, task: Callable[[Game, Item], object], game: Game, item: Item) -> None:
        self._waiting.append(_Job(task, game, item))

    def results(self) -> Iterator[tuple[Any, Any]]:
        """Each submitted item and its result, None if lost, as they end. Submit more meanwhile."""
        while done := self._next_finished():
            yield done[0].item, done[1]

    def _next_finished(self) -> tuple[_Job, Any] | None:
        remote = self._remote
        while True:
            if self.interrupted:
                self._drop_unstarted()
            if not (self._waiting or self._running):
                return None
            if remote is None:
                job = self._waiting.popleft()
                return job, tasks.run_locally(self._stop_flag, job.task, job.game, job.item)
            self._start(remote)
            done = wait(self._running, _POLL_SECONDS, FIRST_COMPLETED).done
            if future := next((future for future in self._running if future in done), None):
                job = self._running.pop(future)
                if future.cancelled():  # the scheduler has gone, so keep what there is
                    self.interrupt()
                    continue
                error = future.exception()
                if isinstance(remote, Cluster) and isinstance(error, ImportError):
                    problem = f"the cluster cannot run this ({error})"
                    raise UsageError(f"{problem}; install the same Ruledeck on its workers")
                if error is None or not remote.is_death(error):
                    return job, future.result()
                if job.is_suspect or isinstance(remote, Cluster):
                    self.lost.append(job.item)
                    self._recover(remote, [])
                    return job, None
                self._recover(remote, [job])

    def _start(self, remote: ProcessPool | Cluster) -> None:
        """A suspect runs alone, so that a second death can only be its fault."""
        while self._waiting and not any(job.is_suspect for job in self._running.values()):
            if self._waiting[0].is_suspect and self._running:
                return
            job = self._waiting.popleft()
            if job.game not in self._recipes:
                self._recipes[job.game] = pickle.dumps(job.game.recipe)
                self._loaded[self._recipes[job.game]] = job.game
            self._running[remote.submit(self._recipes[job.game], job.task, job.item)] = job

    def _recover(self, remote: ProcessPool | Cluster, suspects: list[_Job]) -> None:
        """One death fails every task of a pool. Results that came in before it are kept."""
        if isinstance(remote, ProcessPool):
            remote.close(at_once=True)
            for future in list(self._running):
                if future.cancelled() or not future.done() or future.exception():
                    suspects.append(self._running.pop(future))
        for job in reversed(suspects):
            job.is_suspect = True
            self._waiting.appendleft(job)

    def _drop_unstarted(self) -> None:
        """A cluster's tasks cannot see the flag, so those under way are dropped too."""
        self._waiting.clear()
        for future in list(self._running):
            if not future.done() and (future.cancel() or isinstance(self._remote, Cluster)):
                del self._running[future]
