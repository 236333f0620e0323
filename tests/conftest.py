"""Runs commands in a scratch folder that holds a small game."""

import gc
import json
import os
import shutil
import signal
from pathlib import Path

import pytest
from typer.testing import CliRunner

from ruledeck.ui.cli import build_app

# Loading a game makes many objects and few cycles. Python's default spends much of the run collecting.
ALLOCATIONS_PER_COLLECTION = 50_000


def pytest_configure():
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    # A shell starts a background job with Ctrl-C ignored, and the tests of it would never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Importing readline, as pytest does, hands the terminal's size to every child process.
    for size in ("LINES", "COLUMNS"):
        os.environ.pop(size, None)
        os.unsetenv(size)


def pytest_sessionfinish():
    # pytest collects garbage again as it exits. Over a whole run's objects that can take longer
    # than xdist waits for a worker, which is then interrupted with a warning.
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def brief_training(tmp_path_factory):
    """`learned` trains for a moment, and never touches the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RULEDECK_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("RULEDECK_TRAINING_MOVES", "2000")
        yield


class Shell:
    def __call__(self, command, *arguments, status=0):
        jobs = (
            ["--jobs", "1"]
            if command in ("simulate", "validate", "balance") and "--jobs" not in arguments
            else []
        )
        if command == "validate" and "--seats" not in arguments:
            jobs += ["--seats", "random"]
        result = CliRunner().invoke(
            build_app([command]), [command, *arguments, *jobs], catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments, status=0):
        return json.loads(self(*arguments, "--json", status=status).stdout)

    def variant(self, text, name="house", of="race"):
        Path(f"{name}.rules").write_text(
            f'variant "{name}" of "{of}.rules"\n{text}\n', encoding="utf-8"
        )
        return f"{name}.rules"


@pytest.fixture
def shell(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).with_name("race.rules"), tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    return Shell()
