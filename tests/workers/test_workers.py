"""Tasks on a pool: their order, their errors, Ctrl-C, and the death of workers or their parent."""

import logging
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import ruledeck
from ruledeck.workers import Workers
from workers.sample_tasks import deadly, endless, patient, refusing, slow_first

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it kills by POSIX signal")


@pytest.fixture(params=["fork", "spawn"])
def start_method(request, monkeypatch):
    """A pool forks only on Linux, and only while there is no other thread."""
    if request.param == "fork" and sys.platform != "linux":
        pytest.skip("pools always spawn here")
    monkeypatch.setattr("threading.active_count", lambda: 1 if request.param == "fork" else 2)


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_come_in_order_and_each_game_is_its_own(jobs, start_method):
    two, three = ruledeck.load("kuhn"), ruledeck.load("kuhn", players=3)
    with Workers(jobs) as workers:
        assert list(workers.map(slow_first, two, range(6))) == [(2, n) for n in range(6)]
        assert list(workers.map(slow_first, three, [1])) == [(3, 1)]


def test_only_the_task_that_kills_workers_is_lost(start_method):
    with Workers(2) as workers:
        assert list(workers.map(deadly, ruledeck.load("kuhn"), range(2, 6))) == [2, 4, 5]
    assert workers.lost == [3]


def test_an_error_in_a_task_is_raised_here(start_method):
    with pytest.raises(ruledeck.IllegalMove, match="fold"), Workers(2) as workers:
        list(workers.map(refusing, ruledeck.load("kuhn"), range(3)))


def test_a_pool_that_can_do_nothing_says_so():
    with pytest.raises(ruledeck.UsageError, match="every worker"), Workers(2) as workers:
        list(workers.map(deadly, ruledeck.load("kuhn"), [3]))


@pytest.mark.parametrize("jobs", [1, 2])
def test_one_ctrl_c_stops_a_task_that_never_looks(jobs, start_method, monkeypatch, tmp_path):
    for module in ("interrupts", "pool"):
        monkeypatch.setattr(f"ruledeck.workers.{module}.GRACE_SECONDS", 0.1)
    begun = tmp_path / "begun"

    def press():
        while not begun.exists():
            time.sleep(0.01)
        signal.raise_signal(signal.SIGINT)

    with Workers(jobs) as workers:
        threading.Thread(target=press).start()
        assert list(workers.map(endless, ruledeck.load("kuhn"), [begun] * 3)) == []
    assert workers.interrupted


def test_a_deadline_is_kept_by_the_callers_clock(start_method, monkeypatch):
    monkeypatch.setattr("ruledeck.workers.pool._OVERTIME_SECONDS", 600)
    with Workers(2) as workers:
        workers.submit(patient, ruledeck.load("kuhn"), 1)
        assert list(workers.results(deadline=time.monotonic())) == [(1, "stopped")]
    assert not workers.interrupted


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import threading, ruledeck\n"
        "from ruledeck.fuzz import fuzz\n"
        "threading.active_count = lambda: 2\n"
        "print(fuzz(ruledeck.load('kuhn'), games=20, jobs=2).games)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("20\n", "")


def test_the_death_of_a_clusters_last_worker_ends_the_run(monkeypatch):
    distributed = pytest.importorskip("distributed")
    logger = logging.getLogger("distributed.client")
    level = logger.level
    with distributed.LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        with Workers(scheduler=cluster.scheduler_address) as workers:
            monkeypatch.setattr("ruledeck.workers.executors._CONNECT_SECONDS", 0.1)
            game = ruledeck.load("kuhn")
            assert list(workers.map(slow_first, game, [1])) == [(2, 1)]
            cluster.scale(0)
            while cluster.scheduler.workers:
                time.sleep(0.01)
            with pytest.warns(RuntimeWarning, match="no workers left"):
                assert list(workers.map(slow_first, game, [2])) == []
        assert workers.interrupted
    assert logger.level == level


def test_a_scheduler_that_does_not_answer_is_a_usage_error(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("ruledeck.workers.executors._CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(ruledeck.UsageError, match="no Dask scheduler answers"):
            Workers(scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


@posix_only
@pytest.mark.parametrize("threads", [1, 2], ids=["fork", "spawn"])
def test_workers_do_not_outlive_a_killed_parent(threads):
    script = f"""if True:
        import os, sys, threading, ruledeck
        from ruledeck.workers import Workers
        sys.path.insert(0, {str(Path(__file__).parents[1])!r})
        from workers.sample_tasks import slow_first
        threading.active_count = lambda: {threads}
        with Workers(2) as workers:
            list(workers.map(slow_first, ruledeck.load("kuhn"), range(4)))
            print("ready", flush=True)
            os.kill(os.getpid(), 9)
    """
    # The pipe closes only when the workers, which share it, have gone too.
    done = subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, timeout=60)
    assert (done.stdout, done.returncode) == (b"ready\n", -signal.SIGKILL)
