"""The exceptions that `ruledeck.errors` offers. They are here since they hold spans."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from ruledeck.source.diagnostics import Diagnostic
from ruledeck.source.spans import Span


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


class InternalError(Exception):
    """A bug in Ruledeck. It is no `RuledeckError`, so nothing takes it for a fault in the rules."""

    def __init__(self, cause: str, span: Span | None = None) -> None:
        super().__init__(cause, span)
        self.cause = cause
        self.span = span

    def __str__(self) -> str:
        where = f" while running {self.span}" if self.span else ""
        return (
            f"Ruledeck itself failed{where}: {self.cause}\n"
            "This is a bug in Ruledeck, not in the rules. Please report it with the files used."
        )


class InternalWarning(InternalError, RuntimeWarning):
    """A bug in Ruledeck that it could work round, so the results still hold."""
