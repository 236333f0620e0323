"""Reports a misspelt `card.name == "..."`, where every possible name is known."""

from __future__ import annotations

from ruledeck.check.checker import Checker
from ruledeck.source import did_you_mean


def check_name_tests(checker: Checker) -> None:
    for kind, name, span in checker.name_tests:
        names = [c.name for c in checker.rules.cards.values() if kind in c.kind.lineage()]
        is_open = any(kind in made.lineage() for made in checker.constructed)
        if names and name not in names and not is_open:
            checker.error(
                "unknown-card", f'no {kind} is called "{name}"', span, did_you_mean(name, names)
            )
