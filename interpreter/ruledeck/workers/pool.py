"""Hands tasks out and gathers their results, through Ctrl-C and the death of a worker."""

from __future__ import annotations

import math
import pickle
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from itertools import islice
from typing import Any, Self

from attrs import define

from ruledeck.engine import Game
from ruledeck.errors import UsageError
from ruledeck.workers import tasks
from ruledeck.workers.executors import Cluster, ProcessPool, cores
from ruledeck.workers.interrupts import GRACE_SECONDS, Abandoned, Interrupts
from ruledeck.workers.tasks import Item, Result

_POLL_SECONDS = 0.1
_OVERTIME_SECONDS = 10  # past a deadline, for tasks to return what they have
_HOPELESS_LOSSES = 5  # with no task done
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
    `interrupted`: no more tasks start, and those under way see `stopping()` and are dropped if they
    do not soon return. The loss of a whole cluster does the same, with a warning. `lost` lists the
    items that killed a worker even when run alone.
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
        self._interrupts = Interrupts(self.interrupt)
        self._give_up_at = math.inf  # on the tasks under way
        self._has_worked = False
        self._stop_flag: tasks.StopFlag = _LocalFlag()
        self._remote: ProcessPool | Cluster | None = None
        if scheduler is not None:
            self._remote = Cluster(scheduler)
        elif (jobs := jobs or cores()) > 1:
            self._remote = ProcessPool(jobs, self._loaded)
            self._stop_flag = self._remote.flag
        self.size = self._remote.size if self._remote else 1

    def __enter__(self) -> Self:
        self._interrupts.install()
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._stop_flag.value = True
        try:
            if self._remote:
                self._remote.close(at_once=failure is not None or bool(self._running))
        finally:
            self._interrupts.remove()

    def interrupt(self) -> None:
        """What the first Ctrl-C does."""
        self.interrupted = True
        self._stop_flag.value = True
        self._give_up_at = min(self._give_up_at, time.monotonic() + GRACE_SECONDS)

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

    def results(self, deadline: float = math.inf) -> Iterator[tuple[Any, Any]]:
        """Each submitted item and its result, None if lost, as they end. Submit more meanwhile.

        At `deadline`, by this process's `time.monotonic`, the tasks elsewhere are stopped.
        """
        while done := self._next_finished(deadline):
            yield done[0].item, done[1]
        self._stop_flag.value = self.interrupted

    def _next_finished(self, deadline: float = math.inf) -> tuple[_Job, Any] | None:
        while True:
            if self.interrupted:
                self._drop_unstarted()
            elif time.monotonic() > deadline:
                self._stop_flag.value = True
            if not (self._waiting or self._running):
                self._check_some_worked(1)
                return None
            if self._remote is None:
                job = self._waiting.popleft()
                with suppress(Abandoned), self._interrupts.in_task():
                    return job, tasks.run_locally(self._stop_flag, job.task, job.game, job.item)
            elif finished := self._poll(self._remote, deadline):
                return finished

    def _poll(self, remote: ProcessPool | Cluster, deadline: float) -> tuple[_Job, Any] | None:
        self._start(remote)
        done = wait(self._running, _POLL_SECONDS, FIRST_COMPLETED).done
        if future := next((future for future in self._running if future in done), None):
            return self._outcome(remote, future)
        if time.monotonic() > min(self._give_up_at, deadline + _OVERTIME_SECONDS):
            self._abandon(remote)
        elif isinstance(remote, Cluster) and remote.is_gone():
            self._lose_cluster("the cluster has no workers left")
        return None

    def _outcome(
        self, remote: ProcessPool | Cluster, future: Future[Any]
    ) -> tuple[_Job, Any] | None:
        """None if the job is to be run again, or cannot be."""
        job = self._running.pop(future)
        if future.cancelled():
            self._lose_cluster("the cluster's scheduler has gone")
            return None
        error = future.exception()
        if isinstance(remote, Cluster) and isinstance(error, ImportError):
            problem = f"the cluster cannot run this ({error})"
            raise UsageError(f"{problem}; install the same Ruledeck on its workers")
        if error is None or not remote.is_death(error):
            self._has_worked = True
            return job, future.result()
        if job.is_suspect or isinstance(remote, Cluster):
            self.lost.append(job.item)
            self._check_some_worked(_HOPELESS_LOSSES)
            self._recover(remote, [])
            return job, None
        self._recover(remote, [job])
        return None

    def _check_some_worked(self, losses: int) -> None:
        """A report of no games would look like any other."""
        if len(self.lost) >= losses and not self._has_worked:
            raise UsageError("every worker process has died; run with one job to see why")

    def _lose_cluster(self, cause: str) -> None:
        if not self.interrupted:
            self.interrupt()
            warnings.warn(f"{cause}, so the run stops here", RuntimeWarning, stacklevel=1)

    def _abandon(self, remote: ProcessPool | Cluster) -> None:
        self._waiting.clear()
        if isinstance(remote, ProcessPool):
            remote.close(at_once=True)
        while self._running:
            self._running.popitem()[0].cancel()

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
