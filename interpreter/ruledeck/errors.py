"""Every error that input can cause, and `InternalError` for those that it cannot."""

from ruledeck.source.exceptions import (
    CheckError,
    FailureKind,
    IllegalMove,
    InternalError,
    InternalWarning,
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
    "InternalWarning",
    "RuleError",
    "RuledeckError",
    "SetupError",
    "UsageError",
]
