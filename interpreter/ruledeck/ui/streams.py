"""Standard output and error in UTF-8, and what happens when they cannot be written."""

from __future__ import annotations

import errno
import io
import os
import sys
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_CLOSED = (errno.EPIPE, errno.EINVAL, errno.ECONNRESET)  # Windows gives EINVAL for a closed pipe


class OutputLost(BaseException):
    """Standard output failed. It is no OSError, which Typer and Rich would turn into status 1."""

    def __init__(self, cause: OSError) -> None:
        self.cause = cause
        self.is_closed_pipe = cause.errno in _CLOSED


class _Redirected(io.FileIO):
    """After one failure it discards what it is given, so that files can still be written."""

    is_essential = False
    _has_failed = False

    def write(self, data: ReadableBuffer, /) -> int:
        if not self._has_failed:
            try:
                return super().write(data)
            except OSError as error:
                self._has_failed = True
                if self.is_essential:
                    raise OutputLost(error) from None
        return memoryview(data).nbytes


def prepare() -> None:
    sys.stdout = _prepared(sys.stdout, is_essential=True)
    sys.stderr = _prepared(sys.stderr, is_essential=False)


def _prepared(stream: TextIO | None, is_essential: bool) -> TextIO:
    if stream is None:  # it was closed before the program began
        return open(os.devnull, "w", encoding="utf-8", errors="replace")
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    if stream.isatty() or stream not in (sys.__stdout__, sys.__stderr__):
        stream.reconfigure(encoding="utf-8", errors="replace")
        return stream
    raw = _Redirected(stream.fileno(), "w", closefd=False)
    raw.is_essential = is_essential
    return io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", "replace", line_buffering=True)
