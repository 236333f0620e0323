"""Bytes to `Source`: the one reader of rules, card tables and deck lists.

Text comes out in normal form. A refusal never quotes the file, which may be anything at all.
"""

from __future__ import annotations

import codecs
import os
import re
import stat
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ruledeck import limits
from ruledeck.source.diagnostics import Diagnostic
from ruledeck.source.exceptions import CheckError, UsageError
from ruledeck.source.normalizing import (
    DOS_END_OF_FILE,
    compose,
    plain_characters,
    plain_lines,
    plain_rows,
)
from ruledeck.source.sheets import is_table
from ruledeck.source.spans import Source, Span

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_AS_TEXT = "save it as plain text in UTF-8"
_AS_TABLE = 'save a spreadsheet as .xlsx or "CSV UTF-8", and rules as plain text'
_BINARY_FORMATS = (
    (b"PK\x03\x04", "a workbook or document (.xlsx, .ods, .docx) or a zip archive", _AS_TABLE),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook or Word document (.xls, .doc)", _AS_TABLE),
    (b"%PDF-", "a PDF document", _AS_TEXT),
    (b"{\\rtf", "a rich text (RTF) document", _AS_TEXT),
    (b"\x1f\x8b", "a compressed (gzip) file", "unpack it first"),
)
_MEGABYTE = 1_000_000
_MAX_ACCENTS = 100
_FORBIDDEN = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def read_source(path: Path, name: str) -> tuple[Source, list[Diagnostic]]:
    """The file's text and any warnings. `name` is how messages refer to it."""
    with opened(path, name) as file:
        data = file.read(limits.FILE_BYTES + 1)
    return decode(data, name)


@contextmanager
def opened(path: Path, name: str) -> Iterator[BinaryIO]:
    """An ordinary file. Raises UsageError if it cannot be read."""
    try:
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            raise UsageError(f"{name} is a folder; name a file inside it")
        if not stat.S_ISREG(mode):
            raise UsageError(f"{name} is a device or a pipe; name an ordinary file")
        with path.open("rb") as file:
            yield file
    except (FileNotFoundError, NotADirectoryError):
        raise UsageError(f"there is no file {name}") from None
    except OSError as error:
        cause = os.strerror(error.errno).lower() if error.errno else "it is unreadable"
        raise UsageError(f"cannot read {name}: {cause}") from None
    except ValueError:
        raise UsageError(f"{name!r} is not a possible file name") from None


def decode(data: bytes, name: str) -> tuple[Source, list[Diagnostic]]:
    for signature, what, fix in _BINARY_FORMATS:
        if data.startswith(signature):
            raise refusal(name, "not-text", f"{name} is {what}, not plain text", fix)
    _check_size(len(data), name)
    original, is_guess = _characters(data, name)
    source = _normalized(original, name)
    return source, [_guess_warning(source)] if is_guess else []


def decode_text(original: str, name: str) -> Source:
    """As `decode`, for text that an editor holds. Positions count every character of it."""
    _check_size(len(original.encode(errors="replace")), name)
    return _normalized(original, name)


def _check_size(size: int, name: str) -> None:
    if size > limits.FILE_BYTES:
        message = f"{name} is over {limits.FILE_BYTES / _MEGABYTE:g} MB"
        fix = "split it with `use`, or split a table into several"
        raise refusal(name, "file-too-large", message, fix)


def _normalized(original: str, name: str) -> Source:
    text = plain_rows(original) if is_table(name) else plain_lines(original)
    text = text.removesuffix(DOS_END_OF_FILE)
    if not text.isascii():
        text = plain_characters(text)
        _check_accents(text, name)
        text = compose(text)
    is_printable = text.replace("\n", "").isprintable()  # much quicker than the search
    if not is_printable and (found := _FORBIDDEN.search(text)):
        raise _forbidden(name, text, found.start())
    if not text.strip():
        raise refusal(name, "empty-file", f"{name} is empty", "check that it was saved")
    if not text.endswith("\n"):
        text += "\n"
    # Most files are normal already, and are then held once.
    return Source(name, text) if text == original else Source(name, text, original)


def _characters(data: bytes, name: str) -> tuple[str, bool]:
    """The text, and whether its encoding is a guess. Editors hide a byte order mark, so it goes."""
    encoding = next(
        (encoding for mark, encoding in _BYTE_ORDER_MARKS if data.startswith(mark)), "utf-8"
    )
    try:
        return data.decode(encoding).removeprefix("\ufeff"), False
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    if encoding == "utf-8" and not data.startswith(codecs.BOM_UTF8):
        try:
            return data.decode("cp1252"), True
        except UnicodeDecodeError:
            pass
    message = f"{name} is not text in UTF-8, UTF-16 or Windows-1252, or it is damaged"
    raise refusal(name, "not-text", message, _AS_TEXT, line)


def _check_accents(text: str, name: str) -> None:
    # Normalizing a run of accents takes time quadratic in its length.
    for run in re.finditer(r"[^\w\x00-\x7f]+", text):
        if len(run[0]) > _MAX_ACCENTS and sum(map(_is_mark, run[0])) > _MAX_ACCENTS:
            message = f"{name} has over {_MAX_ACCENTS} accents in a row"
            raise refusal(name, "not-text", message, "delete them", *_place(text, run.start()))


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def _guess_warning(source: Source) -> Diagnostic:
    at = next((at for at, character in enumerate(source.text) if not character.isascii()), 0)
    line, column = _place(source.text, at)
    return Diagnostic(
        "not-utf8",
        f"{source.name} is not UTF-8, so it was read as Windows-1252",
        Span(source, line, column, line, column + 1),
        "check its accents and symbols, and save it as UTF-8",
        "warning",
    )


def _forbidden(name: str, text: str, at: int) -> CheckError:
    character = text[at]
    code, fix = "control-character", "delete it"
    if character == "\0":
        code, what, fix = "not-text", "a NUL byte, so it is not plain text", _AS_TEXT
    elif character in "\x1b\x9b":
        what = "a terminal escape code"
    elif unicodedata.category(character) == "Cs":  # only an editor's text can hold one
        what = f"half of a character (U+{ord(character):04X})"
    elif character > "\xff":
        what = f"a bidi override (U+{ord(character):04X}), which makes text read out of order"
    else:
        what = f"an invisible control character (U+{ord(character):04X})"
    return refusal(name, code, f"{name} holds {what}", fix, *_place(text, at))


def _place(text: str, at: int) -> tuple[int, int]:
    return text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)


def refusal(
    name: str, code: str, message: str, fix: str, line: int = 1, column: int = 1
) -> CheckError:
    """An error that shows none of the file."""
    span = Span(Source(name, ""), line, column, line, column)
    return CheckError([Diagnostic(code, message, span, fix)])
