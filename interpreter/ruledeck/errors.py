"""Every error that input can cause, and `InternalError` for those that it cannot."""

from ruledeck.source.exceptions import (
    CheckError,
    FailureKind,
    IllegalMove,
    InternalError,
    RuledeckError,
    RuleError,
    SetupError,
    UsageError,
)

__all__ = [
    "CheckError",
    "FailureKind",
    "IllegalMove",
    "InternalError",
    "RuleError",
    "RuledeckError",
    "SetupError",
    "UsageError",
]
