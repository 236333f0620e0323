"""Compares diagnostics with those that a `.rules` file says it expects.

The offending line ends with `### code: part of the message or of its fix`, once per diagnostic.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from ruledeck.source import Diagnostic

_EXPECTATION = re.compile(r"### ([a-z0-9-]+)(?:: (.*?))?(?= +### |$)")


def expectations(text: str) -> list[tuple[int, str, str]]:
    """Each expected line number, code and part of the wording."""
    return [
        (number, found[1], found[2] or "")
        for number, line in enumerate(text.split("\n"), 1)
        for found in _EXPECTATION.finditer(line)
    ]


def without_expectations(text: str) -> str:
    """The file as its author would have written it."""
    return re.sub(r" *### .*", "", text)


def assert_expected(path: Path, diagnostics: Iterable[Diagnostic]) -> None:
    """Fails unless these are exactly the diagnostics that the file at `path` expects."""
    surplus = list(diagnostics)
    complaints = []
    for line, code, part in expectations(path.read_text(encoding="utf-8")):
        for diagnostic in surplus:
            span = diagnostic.span
            here = (Path(span.source.name).name, span.line) == (path.name, line)
            worded = part in diagnostic.message or part in diagnostic.fix
            if here and diagnostic.code == code and worded:
                surplus.remove(diagnostic)
                break
        else:
            complaints.append(f"{path.name}:{line} expects {code}: {part}")
    complaints += [f"not expected: {diagnostic}" for diagnostic in surplus]
    if complaints:
        raise AssertionError("\n".join(complaints))
