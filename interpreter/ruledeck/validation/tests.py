"""Runs every test under a variant, and sorts the failures by whose doing they are."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from attrs import Factory, define

from ruledeck.check import check_sources, model
from ruledeck.check.files import Files
from ruledeck.check.modules import Loader
from ruledeck.engine.game import Game
from ruledeck.scenarios import TestResult, run_test, run_tests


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
    sources, tested = variant.rules.sources, Tested()

    @cache
    def alone(root: str) -> Game:
        if base and root == sources.roots[0]:
            return base
        roots = Loader(Files(sources.texts)).roots([root])
        return Game(check_sources(model.Sources(tuple(roots), sources.texts)))

    def sort(result: TestResult) -> list[TestResult]:
        for root in sources.roots if base else ():
            home = alone(root)
            if test := next((t for t in home.rules.tests if _is_same(t, result.test)), None):
                if run_test(home, test).passed:
                    return tested.changed
                return tested.failed_before if home is base else tested.failed
        return tested.failed

    for result in run_tests(variant):
        tested.total += 1
        if not result.passed:
            sort(result).append(result)
        if is_stopped():
            break
    return tested


def _is_same(one: model.Test, other: model.Test) -> bool:
    return str(one.span) == str(other.span)
