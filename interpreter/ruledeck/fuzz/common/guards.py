"""Keeps a bug in the shrinker or in the search for suspects from losing a finding."""

from __future__ import annotations

import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ruledeck.errors import InternalWarning


@contextmanager
def optional_step(what: str) -> Iterator[None]:
    """Turns any exception into a warning. The caller goes on with what it had before."""
    try:
        yield
    except Exception as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(last.filename).name}:{last.lineno}"
        cause = f"{what} raised {error!r} in {where}; the finding still holds"
        warnings.warn(InternalWarning(cause), stacklevel=1)
