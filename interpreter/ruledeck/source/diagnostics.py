"""A mistake or doubt at one place in a file, and the suggestion of a likelier word."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import Literal

from attrs import frozen

from ruledeck.source.spans import Span


@frozen
class Diagnostic:
    """One mistake or doubt: a stable code, the cause, the place and what to write instead."""

    code: str
    message: str
    span: Span
    fix: str = ""
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        text = f"{self.severity}[{self.code}]: {self.message}\n{self.span.excerpt()}"
        return f"{text}\n  help: {self.fix}" if self.fix else text


def nearest(word: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `word` is most likely a slip for."""
    by_folded = {candidate.casefold(): candidate for candidate in candidates}
    matches = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.65)
    return by_folded[matches[0]] if matches else None


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    match = nearest(word, candidates)
    return f"did you mean `{match}`?" if match else ""
