"""Runs a game's `test` blocks."""

from ruledeck.testing.runner import Scenario, TestResult, run_test, run_tests

__all__ = ["Scenario", "TestResult", "run_test", "run_tests"]
