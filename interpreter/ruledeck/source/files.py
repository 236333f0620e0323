"""Names of files, and the one writer of every output.

A file is written beside its place and then renamed, so it is either as it was or complete. The
writer refuses `inputs`, the files that the work has read, under any of their names.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ruledeck.source.exceptions import UsageError

File = str | os.PathLike[str]

_DRAFT = ".ruledeck-{}.part"
_STALE_SECONDS = 60  # a draft untouched for this long was left by a program that was killed
_TRIAL_BYTES = 4096  # a full disk still has room for an empty file
_MAX_SPARE_NAMES = 99


def named(file: File) -> File:
    if not isinstance(file, str | os.PathLike):
        raise UsageError(f"{file!r} is not the name of a file; give one text or path")
    return file


def same_file(first: File, second: File) -> bool:
    """The disk decides, so links and letter case make no difference where it ignores them."""
    try:
        return os.path.samefile(first, second)
    except (OSError, ValueError):
        return False


def relative_name(file: File, folder: File) -> str:
    """How a rules file in `folder` names `file`."""
    try:
        return Path(os.path.relpath(file, folder or ".")).as_posix()
    except ValueError:  # on Windows, no relative path leads to another drive
        return Path(os.path.abspath(file)).as_posix()


def write_whole(
    data: bytes,
    path: File,
    inputs: Iterable[File] = (),
    *,
    make_folder: bool = False,
    private: bool = False,
) -> None:
    """Raises UsageError, and leaves the file as it was, if it cannot be written.

    A new file that is `private` can be read by its owner alone.
    """
    with _refusing(path):
        target = _target(path, inputs)
        if make_folder:
            target.parent.mkdir(parents=True, exist_ok=True)
        with _draft(data, target.parent, private) as draft:
            if target.exists():
                with suppress(OSError):  # some disks keep no permissions
                    draft.chmod(target.stat().st_mode)
            os.replace(draft, target)


def try_writing(path: File, inputs: Iterable[File] = (), *, make_folder: bool = False) -> None:
    """Raises what `write_whole` would, and changes nothing. Call it before long work."""
    with _refusing(path):
        folder = _target(path, inputs).parent
        if make_folder:
            folder = next(above for above in (folder, *folder.parents) if above.exists())
        with _draft(bytes(_TRIAL_BYTES), folder):
            pass


def write_or_rescue(data: bytes, path: File, inputs: Iterable[File] = ()) -> None:
    """For the result of long work, whose file may have been locked or lost since it was tried.

    If `path` cannot be written, the data goes under a new name beside it, or else to the temporary
    folder, and the UsageError says where.
    """
    try:
        write_whole(data, path, inputs)
    except UsageError as error:
        if spare := _write_spare(data, Path(path)):
            raise UsageError(f"{error}. It was written to `{spare}` instead") from None
        raise


def cause_of(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()


@contextmanager
def _refusing(path: File) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        folder = os.path.dirname(path) or "."
        cause = cause_of(error)
        if isinstance(error, FileNotFoundError) and not os.path.exists(folder):
            cause = f"there is no folder `{folder}`"
        elif isinstance(error, PermissionError) and os.path.isfile(path):
            cause = "it is read-only, or open in another program such as Excel"
        elif isinstance(error, PermissionError):
            cause = "its folder is read-only"
        raise UsageError(f"`{os.fspath(path)}` cannot be written: {cause}") from None


def _target(path: File, inputs: Iterable[File]) -> Path:
    """The file to replace, at the end of any links."""
    target = Path(os.path.realpath(path))
    if not target.exists():
        return target
    if not target.is_file():
        raise UsageError(f"`{os.fspath(path)}` is a folder or a device; name a file")
    if any(same_file(target, file) for file in inputs):
        raise UsageError(f"`{os.fspath(path)}` is one of the game's own files; name another")
    with open(target, "r+b"):  # fails if it is read-only, or if Windows has locked it
        return target


@contextmanager
def _draft(data: bytes, folder: Path, private: bool = False) -> Iterator[Path]:
    """A hidden file that holds the data. It is deleted afterwards, unless it has been renamed."""
    draft = folder / _DRAFT.format(os.urandom(6).hex())
    mode = 0o600 if private else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            # The disk's clock, which on a shared drive is not this machine's.
            _clear_drafts(folder, os.fstat(file.fileno()).st_mtime - _STALE_SECONDS)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


def _clear_drafts(folder: Path, before: float) -> None:
    for draft in folder.glob(_DRAFT.format("*")):
        with suppress(OSError):
            if draft.lstat().st_mtime < before:
                draft.unlink()


def _write_spare(data: bytes, path: Path) -> Path | None:
    from tempfile import mkdtemp

    with suppress(UsageError, ValueError, StopIteration):
        spares = (path.with_stem(f"{path.stem}-{n}") for n in range(2, _MAX_SPARE_NAMES))
        spare = next(spare for spare in spares if not os.path.lexists(spare))
        write_whole(data, spare)
        return spare
    with suppress(UsageError, OSError):
        spare = Path(mkdtemp(prefix="ruledeck-")) / path.name
        write_whole(data, spare)
        return spare
    return None
