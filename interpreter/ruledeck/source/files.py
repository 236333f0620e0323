"""Names of files, and writing one so that it is never left half written."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from ruledeck.source.exceptions import UsageError

File = str | os.PathLike[str]


def named(file: File) -> File:
    if not isinstance(file, str | os.PathLike):
        raise UsageError(f"{file!r} is not the name of a file; give one text or path")
    return file


def write_whole(data: bytes, path: File) -> None:
    """The file is either as it was or complete, whenever the program stops."""
    scratch = None
    try:
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_file():
            raise UsageError(f"`{os.fspath(path)}` is a folder or a device; name a file")
        scratch = target.with_name(f".ruledeck-{os.urandom(6).hex()}.part")
        with open(scratch, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            os.chmod(scratch, target.stat().st_mode)
        os.replace(scratch, target)
    except (OSError, ValueError) as error:
        raise UsageError(f"`{os.fspath(path)}` cannot be written: {cause_of(error)}") from None
    finally:
        if scratch:
            with suppress(OSError):
                scratch.unlink()


def cause_of(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()
