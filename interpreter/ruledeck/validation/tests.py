"""Runs every test under a variant, and sorts the failures by which file caused them."""

from __future__ import annotations

from collections.abc import Callable

from attrs import Factory, define

from ruledeck.check import check_sources, roots_needed
from ruledeck.engine import (
    Game,
)
from ruledeck.ir import model
from ruledeck.testing import TestResult, run_test, run_tests


@define
class Tested:
    """A failure is `changed` if the test passes in the game or variant that it was written for.

    Otherwise it is `failed`, unless it is the plain game's own, which is `failed_before`.
    """

    total: int = 0
    changed: list[TestResult] = Factory(list)
    failed: list[TestResult] = Factory(list)
    failed_before: list[TestResult] = Factory(list)


def run(variant: Game, base: Game | None, is_stopped: Callable[[], bool]) -> Tested:
    tested = Tested()
    failures = []
    for result in run_tests(variant):
        tested.total += 1
        if not result.passed:
            failures.append(result)
        if is_stopped():
            return tested
    sources = variant.rules.sources
    unsorted = {str(result.test.span): result for result in failures}
    for root in sources.roots if base else ():
        if not unsorted:
            break
        origin = base if base and root == sources.roots[0] else _alone(root, sources)
        own = [test for test in origin.rules.tests if str(test.span) in unsorted]
        for original in run_tests(origin, own):
            result = unsorted.pop(str(original.test.span))
            if original.passed:
                tested.changed.append(result)
            elif origin is not base:
                tested.failed.append(result)
            elif not (origin.options and run_test(Game(origin.checked), original.test).passed):
                tested.failed_before.append(result)  # and not just for an option set on both sides
    tested.failed += unsorted.values()
    return tested


def _alone(root: str, sources: model.Sources) -> Game:
    """A variant with only the others that it is written over."""
    roots = roots_needed(root, sources)
    return Game(check_sources(model.Sources(roots, sources.texts)))
