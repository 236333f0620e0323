"""Tells a limit, which optimised code may meet sooner than the walk, from a bug in that code."""

from __future__ import annotations

import warnings

from ruledeck.errors import InternalWarning, RuleError
from ruledeck.ir.operations import Fault
from ruledeck.source import Span


class TooManyPieces(Exception):
    """The game has more than the code was written for, so it may have counted too few steps."""


def is_limit(error: Exception) -> bool:
    is_endless = isinstance(error, Fault | RuleError) and error.kind == "loop"
    return is_endless or isinstance(error, RecursionError | TooManyPieces)


def warn_unless_limit(error: Exception | None, span: Span | None) -> None:
    """For an error that the walk did not repeat."""
    if error is not None and not is_limit(error):
        cause = f"optimised code raised {error!r} where the rules raise nothing"
        warnings.warn(InternalWarning(cause, span), stacklevel=1)
