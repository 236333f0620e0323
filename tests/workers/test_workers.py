"""Tasks on a pool: their order, their errors, and the death of a worker or of its parent."""

import os
import signal
import socket
import subprocess
import sys
import time

import pytest

import ruledeck
from ruledeck.workers import Workers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers must inherit this module")


@pytest.fixture(autouse=True)
def forking(monkeypatch):
    monkeypatch.setattr("threading.active_count", lambda: 1)


def slow_first(game, number):
    time.sleep(0.1 * (number == 0))
    return game.players, number


def deadly(game, number):
    if number == 3:
        os.kill(os.getpid(), signal.SIGKILL)
    return number


def refusing(game, number):
    game.start(1).apply("fold")


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_come_in_order_and_each_game_is_its_own(jobs):
    two, three = ruledeck.load("kuhn"), ruledeck.load("kuhn", players=3)
    with Workers(jobs) as workers:
        assert list(workers.map(slow_first, two, range(6))) == [(2, n) for n in range(6)]
        assert list(workers.map(slow_first, three, [1])) == [(3, 1)]


def test_only_the_task_that_kills_workers_is_lost():
    with Workers(2) as workers:
        assert list(workers.map(deadly, ruledeck.load("kuhn"), range(8))) == [0, 1, 2, 4, 5, 6, 7]
    assert workers.lost == [3]


def test_an_error_in_a_task_is_raised_here():
    with pytest.raises(ruledeck.IllegalMove, match="fold"), Workers(2) as workers:
        list(workers.map(refusing, ruledeck.load("kuhn"), range(3)))


def test_a_scheduler_that_does_not_answer_is_a_usage_error(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("ruledeck.workers.executors._CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(ruledeck.UsageError, match="no Dask scheduler answers"):
            Workers(scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_workers_do_not_outlive_a_killed_parent():
    script = """if True:
        import os, ruledeck
        from ruledeck.workers import Workers
        def task(game, n): return n
        with Workers(2) as workers:
            list(workers.map(task, ruledeck.load("kuhn"), range(4)))
            print("ready", flush=True)
            os.kill(os.getpid(), 9)
    """
    # The pipe closes only when the workers, which share it, have gone too.
    done = subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, timeout=60)
    assert (done.stdout, done.returncode) == (b"ready\n", -signal.SIGKILL)
