"""Settings for the state machine: seeded and brief, or at length if `make fuzz` asks."""

import os

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.database import DirectoryBasedExampleDatabase
from hypothesis.internal.conjecture import providers

from ruledeck import paths

BRIEF = settings(
    max_examples=200,
    stateful_step_count=6,
    deadline=None,
    derandomize=True,
    database=None,
    phases=[Phase.reuse, Phase.generate, Phase.shrink],
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)


@pytest.fixture
def brief(monkeypatch):
    """Hypothesis also draws the constants of every imported module, which would undo the seed."""
    monkeypatch.setattr(providers, "_get_local_constants", providers.Constants)
    monkeypatch.setattr(providers, "CONSTANTS_CACHE", {})
    return BRIEF


@pytest.fixture
def at_length():
    """None, except under `make fuzz`."""
    if examples := os.environ.get("RULEDECK_EXAMPLES"):
        return settings(
            BRIEF,
            max_examples=int(examples),
            stateful_step_count=50,
            derandomize=False,
            database=DirectoryBasedExampleDatabase(paths.ROOT / ".hypothesis" / "examples"),
        )
    return None
