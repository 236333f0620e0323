"""Places in source text, diagnostics, and every error that input can cause."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal

from attrs import field, frozen

_WIDEST = 200  # characters of a source line in a message


@frozen(eq=False)
class Source:
    """One decoded file. `name` is how messages refer to it."""

    name: str
    text: str = field(repr=False)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""


@frozen
class Span:
    """A stretch of a source. Lines and columns count from 1; the end column is exclusive."""

    source: Source
    line: int
    column: int
    end_line: int
    end_column: int

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}"

    @property
    def text(self) -> str:
        lines = self.source.lines[self.line - 1 : self.end_line] or [""]
        lines[-1] = lines[-1][: self.end_column - 1]
        lines[0] = lines[0][self.column - 1 :]
        return "\n".join(lines)

    def excerpt(self) -> str:
        """The place, then its first source line with the span marked."""
        line = self.source.line(self.line)
        end = self.end_column if self.end_line == self.line else len(line) + 1
        start = self.column - 1
        if len(line) > _WIDEST:
            skipped = max(0, start - _WIDEST // 2)
            line, start = line[skipped : skipped + _WIDEST], start - skipped
            end = min(end, self.column + len(line) - start)
        if not line.strip():
            return f" --> {self}:{self.column}"
        indent = "".join(c if c == "\t" else " " for c in line[:start])
        gutter = " " * len(str(self.line))
        return (
            f"{gutter}--> {self}:{self.column}\n"
            f"{self.line} | {line}\n"
            f"{gutter} | {indent}{'^' * max(1, end - self.column)}"
        )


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


class RuledeckError(Exception):
    """The base of every failure that input can cause."""


class UsageError(RuledeckError):
    """The call was wrong: an unknown game, file, option, value or player count."""


class CheckError(RuledeckError):
    """The rules have static errors. `diagnostics` holds them all, warnings included."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(tuple(diagnostics))
        self.diagnostics = tuple(diagnostics)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class SetupError(UsageError):
    """A top-level `require` refused these options or this player count."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(tuple(diagnostics))
        self.diagnostics = tuple(diagnostics)

    def __str__(self) -> str:
        reasons = (f"{found.message} ({found.span})" for found in self.diagnostics)
        return "\n  ".join(["the rules refuse this set-up:", *reasons])


class IllegalMove(RuledeckError):
    """The move is not allowed now. The message is the reason; nothing has changed."""


FailureKind = Literal["error", "invariant", "stuck", "loop"]


class RuleError(RuledeckError):
    """A rule failed during play. `stack` lists the rules under way, innermost first."""

    def __init__(self, message: str, span: Span | None = None, kind: FailureKind = "error") -> None:
        super().__init__(message)
        self.message = message
        self.span = span
        self.kind = kind
        self.at = span  # how far out the stack has been traced
        self.stack: list[tuple[str, Span]] = []
        self.values: list[tuple[str, str]] = []  # expressions and what they were worth

    def called_from(self, rule: str, site: Span | None) -> None:
        """Adds the rule that is being left to the stack; `site` is where it was called."""
        if self.at:
            self.stack.append((rule, self.at))
        self.at = site

    def __str__(self) -> str:
        lines = [self.message]
        if self.span:
            lines.append(self.span.excerpt())
        lines += [f"  {expression} = {value}" for expression, value in self.values]
        calls = [f"  in {name} at {span}" for name, span in self.stack]
        if len(calls) > 12:
            calls[8:-3] = [f"  ... {len(calls) - 11} more"]
        return "\n".join(lines + calls)


def nearest(word: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `word` is most likely a slip for."""
    by_folded = {candidate.casefold(): candidate for candidate in candidates}
    matches = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.65)
    return by_folded[matches[0]] if matches else None


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    match = nearest(word, candidates)
    return f"did you mean `{match}`?" if match else ""
