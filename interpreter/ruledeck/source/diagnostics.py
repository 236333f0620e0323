"""A mistake or doubt at one place in a file, and the suggestion of a likelier word."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from itertools import pairwise
from typing import Literal, NamedTuple

from attrs import frozen

from ruledeck.source.spans import Span

_MAX_COMPARED = 400
_MIN_SIMILARITY = 0.65  # as `difflib` measures it, from 0 to 1
_MAX_RELATED = 3  # places that a message lists


class Rewording(NamedTuple):
    """What to say in place of a syntax error, if the game proves to have a rule called `callee`."""

    callee: str
    message: str
    fix: str


@frozen
class Diagnostic:
    """One mistake or doubt: a stable code, the cause, the place and what to write instead."""

    code: str
    message: str
    span: Span
    fix: str = ""
    severity: Literal["error", "warning"] = "error"
    related: tuple[Span, ...] = ()  # the other places where the same mistake shows
    rewording: Rewording | None = None

    def __str__(self) -> str:
        text = f"{self.severity}[{self.code}]: {self.message}\n{self.span.excerpt()}"
        if self.fix:
            text += f"\n  help: {self.fix}"
        if places := [p for p in dict.fromkeys(map(str, self.related)) if p != str(self.span)]:
            more = len(places) - _MAX_RELATED
            text += f"\n  also at: {', '.join(places[:_MAX_RELATED])}"
            text += f" and {more} more" if more > 0 else ""
        return text


class Mistake(Exception):
    """Carries a diagnostic out of a reader's helpers. The reader catches and reports it."""

    def __init__(self, code: str, message: str, span: Span, fix: str = "") -> None:
        self.diagnostic = Diagnostic(code, message, span, fix)


def nearest(word: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `word` is most likely a misspelling of."""
    by_folded = {candidate.casefold(): candidate for candidate in candidates}
    word, shortlist = word.casefold(), list(by_folded)
    if len(shortlist) > _MAX_COMPARED:  # `difflib` is slow, so a rougher measure goes first
        pairs = set(pairwise(word))
        shortlist.sort(key=lambda other: len(pairs.symmetric_difference(pairwise(other))))
    matches = difflib.get_close_matches(
        word, shortlist[:_MAX_COMPARED], n=1, cutoff=_MIN_SIMILARITY
    )
    return by_folded[matches[0]] if matches else None


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    match = nearest(word, candidates)
    return f"did you mean `{match}`?" if match else ""
