"""Runs every test under a variant, and sorts the failures by their cause."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator

from attrs import Factory, define

from ruledeck.check import check_sources, identity, roots_needed
from ruledeck.engine import Game
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.syntax import quote
from ruledeck.testing import TestResult, run_test, run_tests
from ruledeck.validation.overruling import Overruled, overruled_by


@define
class Tested:
    """A failure is `changed` if the test passes in the game or variant that it was written for.

    It is `unusable` instead if it failed in its set-up, before it came to any rule. Any other is
    `failed`, unless it is the plain game's own, which is `failed_before`. `overruled` groups the
    changed tests that stop at an invariant.
    """

    total: int = 0
    changed: list[TestResult] = Factory(list)
    unusable: list[TestResult] = Factory(list)
    failed: list[TestResult] = Factory(list)
    failed_before: list[TestResult] = Factory(list)
    overruled: dict[Overruled, list[TestResult]] = Factory(dict)

    def add_inherited(self, result: TestResult, rules: model.Rules, base: model.Rules) -> None:
        error = result.error
        if isinstance(error, RuleError) and (overruled := overruled_by(error.span, base)):
            self.overruled.setdefault(overruled, []).append(result)
            self.changed.append(result)
            return
        removed = removed_cards(result.test, rules)
        scripts_it = isinstance(error, RuleError) and "script" in error.message and bool(removed)
        is_unusable = result.step is None or result.step.word == "run" or scripts_it
        (self.unusable if is_unusable else self.changed).append(result)

    def blame_set_ups(self, broken_in_play: Container[Overruled | None]) -> None:
        """Sets apart the tests whose own lines lay out a position that fails a check.

        If play never fails that check, the variant does not overrule it: the position has become
        one that cannot arise. Nor does a test count against it that the author expects to fail.
        """
        for check in [each for each in self.overruled if each not in broken_in_play]:
            results = self.overruled.pop(check)
            staged = [r for r in results if r.step and r.step.word in ("run", "start")]
            self.unusable += staged
            self.changed = [result for result in self.changed if result not in staged]
            if others := [r for r in results if r not in staged and not r.test.acknowledged]:
                self.overruled[check] = others


def removed_cards(test: model.Test, rules: model.Rules) -> list[str]:
    """The cards that a test names, and that a variant has removed."""
    removed = (card.name for card in rules.cards.values() if card.removed)
    return [name for name in removed if quote(name) in test.span.text]


def run(variant: Game, base: Game | None, is_stopped: Callable[[], bool]) -> Tested:
    tested = Tested()
    unsorted = {}
    for result in run_tests(variant):
        tested.total += 1
        if not result.passed:
            unsorted[_place(result.test)] = result
        if is_stopped():
            return tested
    for origin in _origins(variant, base) if base and unsorted else ():
        own = [test for test in origin.rules.tests if _place(test) in unsorted]
        for original in run_tests(origin, own):
            result = unsorted.pop(_place(original.test))
            if original.passed:
                tested.add_inherited(result, variant.rules, origin.rules)
            elif origin is not base:
                tested.failed.append(result)
            elif not _is_excused(original, origin):
                tested.failed_before.append(result)
        if not unsorted:
            break
    tested.failed += unsorted.values()
    return tested


def _place(test: model.Test) -> tuple[str, int]:
    return identity(test.span.source.name), test.span.line


def _origins(variant: Game, base: Game) -> Iterator[Game]:
    """The game compared with, then each variant with only the others that it is written over."""
    yield base
    sources = variant.rules.sources
    for root in sources.roots[1:]:
        yield Game(check_sources(model.Sources(roots_needed(root, sources), sources.texts)))


def _is_excused(result: TestResult, base: Game) -> bool:
    """Whether it fails there only for an option set on both sides, or as a parent variant says."""
    if result.test.acknowledged:
        return True
    return bool(base.options) and run_test(Game(base.checked), result.test).passed
