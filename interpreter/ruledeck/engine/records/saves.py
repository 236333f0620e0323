"""Saved games: versioned JSON that holds a game's rules and steps, and is opened by playing them.

`docs/saved-games.md` describes the format. Every file that a release has written must keep opening.
"""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from types import GenericAlias
from typing import TYPE_CHECKING, Any, get_args, get_origin

from attrs import Factory, fields_dict, frozen, has

from ruledeck.engine.records.steps import Step
from ruledeck.engine.runtime.chance import Outcome
from ruledeck.errors import UsageError
from ruledeck.ir.model import Semantics
from ruledeck.source.files import File, cause_of, write_whole

if TYPE_CHECKING:
    from cattrs import Converter

FORMAT = "ruledeck saved game"
VERSION = 2
MOST_BYTES = 64_000_000
SEED_BITS = 256
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP = 31  # zlib's name for that container
_HEAD_BYTES = 4096  # enough to tell a saved game by


@frozen
class Host:
    """How the game was being played. None of it changes the position."""

    seats: tuple[str, ...] = ()
    clock_used_ms: int = 0


@frozen(kw_only=True)
class SavedGame:
    format: str
    version: int
    semantics: int = Semantics.FIRST_RELEASE
    title: str
    players: int
    options: dict[str, str] = Factory(dict)
    seed: int
    test: str | None = None
    invariants: bool = False
    host: Host = Host()
    steps: tuple[Step, ...]
    failed: Step | None = None
    roots: tuple[str, ...]
    files: dict[str, str]


def encode(record: SavedGame) -> str:
    """One line for each field, step and file, so that it can be read and compared."""

    def line(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def field(name: str, value: Any) -> str:
        if name == "steps":
            return "[" + ",".join(f"\n    {line(step)}" for step in value) + "\n  ]"
        if name == "files":
            return "{" + ",".join(f"\n    {line(n)}: {line(t)}" for n, t in value.items()) + "\n  }"
        return line(value)

    plain = _converter().unstructure(record)
    fields = [(name, plain[name]) for name in fields_dict(SavedGame) if name in plain]
    return "{\n" + ",\n".join(f"  {line(name)}: {field(name, v)}" for name, v in fields) + "\n}\n"


def write(record: SavedGame, path: File, inputs: Iterable[File] = ()) -> None:
    # Half a surrogate pair, from an odd file name, becomes the JSON escape for it.
    data = encode(record).encode(errors="backslashreplace")
    if os.fspath(path).endswith(".gz"):
        data = zlib.compress(data, zlib.Z_BEST_COMPRESSION, _GZIP)
    write_whole(data, path, inputs)


def read(path: File) -> SavedGame:
    from cattrs import BaseValidationError, transform_error

    fields, name = _json(path), os.fspath(path)
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise UsageError(f"`{name}` is not a saved game; `save` in `ruledeck play` writes one")
    version = fields.get("version")
    if type(version) is int and version > VERSION:
        raise UsageError(
            f"`{name}` was saved by a newer Ruledeck: its format is version {version}, and this "
            f"one reads up to {VERSION}. Upgrade Ruledeck to open it."
        )
    try:
        record = _converter().structure(fields, SavedGame)
    except BaseValidationError as error:
        raise damaged(path, transform_error(error, format_exception=_problem)[0]) from None
    if record.version < 1:
        raise damaged(path, f"there is no format version {record.version}")
    if record.semantics not in tuple(Semantics):
        raise damaged(path, f"there are no semantics numbered {record.semantics}")
    if not record.roots or record.seed.bit_length() > SEED_BITS:
        raise damaged(path, "its seed is too long" if record.roots else "it names no rules")
    return record


def is_saved_game(path: File) -> bool:
    """Whether the file begins like one, damaged or not."""
    if not os.path.isfile(path):
        return False
    with suppress(OSError, zlib.error), open(path, "rb") as file:
        head = file.read(_HEAD_BYTES)
        if head.startswith(_GZIP_MAGIC):
            head = zlib.decompressobj(_GZIP).decompress(head, _HEAD_BYTES)
        return FORMAT.encode() in head and head.lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"{")
    return False


def _json(path: File) -> Any:
    name = os.fspath(path)
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            raise UsageError(f"`{name}` is a folder or a device, not a saved game")
        with open(path, "rb") as file:
            data = file.read(MOST_BYTES + 1)
    except (OSError, ValueError) as error:
        raise UsageError(f"`{name}` cannot be read: {cause_of(error)}") from None
    try:
        if data.startswith(_GZIP_MAGIC):
            data = zlib.decompressobj(_GZIP).decompress(data, MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise UsageError(
                f"`{name}` is over {MOST_BYTES // 10**6} MB, too large for a saved game"
            )
        return json.loads(data)
    except json.JSONDecodeError as error:
        if not error.doc.lstrip().startswith("{") and error.doc.strip():
            return None
        cause = f"line {error.lineno} is cut short or is not JSON" if data else "it is empty"
        raise damaged(path, cause) from None
    except (zlib.error, ValueError, RecursionError):
        raise damaged(path, "it cannot be read as JSON") from None


def damaged(path: File, cause: str) -> UsageError:
    return UsageError(f"the saved game `{os.fspath(path)}` is damaged: {cause}")


class _WrongType(Exception):
    pass


def _problem(error: BaseException, type: Any) -> str:
    from cattrs.v import format_exception

    return str(error) if isinstance(error, _WrongType) else format_exception(error, type)


@cache
def _converter() -> Converter:
    """Left to itself, cattrs would read "3" as 3, "false" as true and "abc" as a list."""
    from cattrs import Converter
    from cattrs.gen import make_dict_unstructure_fn, override

    converter = Converter(forbid_extra_keys=True, omit_if_default=True)
    # Addresses are the engine's own, and differ from release to release.
    without_addresses = make_dict_unstructure_fn(
        Outcome, converter, _cattrs_omit_if_default=True, addresses=override(omit=True)
    )
    converter.register_unstructure_hook(Outcome, without_addresses)
    words = {int: "a whole number", str: "a text", bool: "true or false", list: "a list"}

    def exact(value: Any, wanted: type) -> Any:
        if type(value) is not wanted:
            raise _WrongType(f"expected {words.get(wanted, 'an object')}")
        return value

    def checked(wanted: type, hook: Any) -> Any:
        return lambda value, type: hook(exact(value, wanted), type)

    def is_a(origin: object) -> Callable[[Any], bool]:
        return lambda type: get_origin(type) is origin

    def as_tuple(value: Any, type: Any) -> tuple[Any, ...]:
        items: Any = GenericAlias(list, get_args(type)[0])
        return tuple(converter.structure(exact(value, list), items))

    for plain in (int, str, bool):
        converter.register_structure_hook(plain, exact)
    converter.register_structure_hook_factory(is_a(tuple), lambda _: as_tuple)
    converter.register_structure_hook_factory(
        is_a(dict),
        lambda type: checked(dict, converter.gen_structure_mapping(type)),
    )
    converter.register_structure_hook_factory(
        has, lambda type: checked(dict, converter.gen_structure_attrs_fromdict(type))
    )
    return converter
