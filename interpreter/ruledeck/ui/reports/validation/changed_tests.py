"""The inherited tests that a variant makes fail, grouped by their reason."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ruledeck.errors import RuleError
from ruledeck.source.text import counted
from ruledeck.syntax import quote
from ruledeck.testing import TestResult
from ruledeck.ui.reports.blocks import Block, Heading, Lines, Paragraph
from ruledeck.ui.reports.figures import clipped, listed
from ruledeck.validation import Validation
from ruledeck.validation.tests import removed_cards

BRIEF = 8  # entries of a list, in the terminal
_BRIEF_GROUP = 3  # of tests that fail for one reason
_VALUES_SHOWN = 2
_WHY_WIDTH = 160


def rest(total: int, is_brief: bool, shown: int = BRIEF) -> Iterator[Block]:
    if is_brief and total > shown:
        yield Paragraph(f"and {total - shown} more, which --all lists", "aside")


def why(result: TestResult, found: Validation) -> str:
    """The failure in one line, with the values that decided it."""
    removed = removed_cards(result.test, found.game.rules)
    if removed and result in found.tested.unusable:
        return f"its set-up needs {listed(removed)}, which the variant removes"
    error = result.error
    if not isinstance(error, RuleError):
        return " ".join((result.failure or "").split())
    reason = error.message.partition("\n")[0]
    telling = list(error.values)
    if clause := _failed_clause(error):
        reason = f"expected `{clause}`"
        telling = telling[telling.index((clause, "false")) + 1 :]
    telling = [(name, value) for name, value in telling if _is_news(name, value)]
    values = [f"{name} is {value or 'empty'}" for name, value in telling[-_VALUES_SHOWN:]]
    if result.step and result.step.word == "run":
        return f"{reason} ({error.span or result.step.span})"
    return (
        f"{reason}, but {' and '.join(values)}" if values and error.kind != "invariant" else reason
    )


def _is_news(name: str, value: str) -> bool:
    """The value of a list or a sum that is written out in full is none."""
    return name.strip("[]{}") != value and any(map(str.isalpha, name))


def _failed_clause(error: RuleError) -> str:
    """Of an `expect` that joins several with `and`, the one that was false."""
    word, _, condition = " ".join(error.span.text.split() if error.span else ()).partition(" ")
    clauses = condition.split(" and ") if word == "expect" and " and " in condition else []
    return next((name for name, value in error.values if value == "false" and name in clauses), "")


def blocks(found: Validation, is_brief: bool) -> Iterator[Block]:
    tested = found.tested
    for check, results in tested.overruled.items():
        yield Heading(f"{counted(len(results), 'inherited test')} stopped by {check.title}")
        yield Lines("\n".join(map(_name, results[: _BRIEF_GROUP if is_brief else None])))
        yield from rest(len(results), is_brief, _BRIEF_GROUP)
        yield Paragraph("One line in the variant covers them all:", "aside")
        yield Lines(check.line)
    grouped = {result.test for results in tested.overruled.values() for result in results}
    if changed := [result for result in tested.changed if result.test not in grouped]:
        verb = "fails" if len(changed) == 1 else "fail"
        yield Heading(f"What this changes: {counted(len(changed), 'inherited test')} now {verb}")
        yield from _by_reason(found, changed, is_brief)
        yield from _advice(found, changed, "If you mean to")
    if unusable := tested.unusable:
        yield Heading(f"{counted(len(unusable), 'inherited test')} whose set-up no longer works")
        yield from _by_reason(found, unusable, is_brief)
        yield from _advice(found, unusable, "They show no change in a rule. To set them aside")


def _by_reason(found: Validation, results: Sequence[TestResult], is_brief: bool) -> Iterator[Block]:
    """Reasons that the author has yet to see come first, and are never cut."""
    groups: dict[str, list[TestResult]] = {}
    for result in sorted(results, key=lambda each: each.test.acknowledged):
        groups.setdefault(why(result, found), []).append(result)
    new = sum(not group[0].test.acknowledged for group in groups.values())
    shown = list(groups.items())[: max(new, BRIEF) if is_brief else None]
    for reason, group in shown:
        names = list(map(_name, group))
        if is_brief and len(names) > _BRIEF_GROUP + 1:
            names[_BRIEF_GROUP:] = [f"and {len(names) - _BRIEF_GROUP} more, all for this reason:"]
        elif len(names) > 1:
            names.append(f"These {len(names)} fail for one reason:")
        yield from map(Paragraph, names)
        yield Lines(clipped(reason, _WHY_WIDTH) if is_brief else reason)
    yield from rest(len(results), is_brief, sum(len(group) for _, group in shown))


def _advice(found: Validation, results: Sequence[TestResult], lead: str) -> Iterator[Block]:
    new = [result for result in results if not result.test.acknowledged]
    if found.game.rules.variants and new:
        lines = "a line like this for each" if new[1:] else "this line"
        yield Paragraph(f"{lead}, add to the variant {lines}:", "aside")
        yield Lines(f"changes test {quote(new[0].test.name)}")


def _name(result: TestResult) -> str:
    return f"{result.name} (acknowledged)" if result.test.acknowledged else result.name
