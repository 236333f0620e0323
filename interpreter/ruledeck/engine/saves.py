"""Saved games: versioned JSON that holds a game's rules and steps, and is opened by playing them.

`docs/saved-games.md` describes the format. Every file that a release has written must keep opening.
"""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import GenericAlias
from typing import TYPE_CHECKING, Any, get_args, get_origin

from attrs import Factory, fields_dict, frozen, has

from ruledeck.check import check_sources
from ruledeck.engine.game import File, Game, named
from ruledeck.engine.records import Playthrough, Step
from ruledeck.engine.state import State
from ruledeck.engine.tracing import Tracer
from ruledeck.errors import RuledeckError, UsageError
from ruledeck.ir import model

if TYPE_CHECKING:
    from cattrs import Converter

FORMAT, VERSION = "ruledeck saved game", 1
MOST_BYTES = 64_000_000
_GZIP_MAGIC, _GZIP = b"\x1f\x8b", 31  # the second is zlib's name for that container


@frozen
class Host:
    """How the game was being played. None of it changes the position."""

    seats: tuple[str, ...] = ()
    clock_used_ms: int = 0


@frozen(kw_only=True)
class SavedGame:
    format: str
    version: int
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


def save(state: State, path: File) -> None:
    """Writes the game so far. A path that ends in `.gz` is compressed."""
    write(saved(Playthrough.of(state)), named(path))


def restore(path: File, *, log: bool = False) -> State:
    """The state that was saved, under the rules as they then were."""
    return resume(read(named(path)), path, log=log).detached()


def saved(played: Playthrough, host: Host | None = None) -> SavedGame:
    game = played.game
    return SavedGame(
        format=FORMAT,
        version=VERSION,
        title=game.title,
        players=game.players,
        options=game.options,
        seed=played.seed,
        test=played.test.name if played.test else None,
        invariants=played.invariants,
        host=host or Host(),
        steps=tuple(played.steps),
        failed=played.failed,
        roots=game.rules.sources.roots,
        files=game.rules.sources.texts,
    )


def resume(
    record: SavedGame,
    path: File,
    *,
    log: bool = False,
    fused: bool = True,
    tracer: Tracer | None = None,
) -> Playthrough:
    """Plays a saved game's steps. `path` is only for messages."""
    doing = "its rules do not load"
    try:
        checked = check_sources(model.Sources(record.roots, dict(record.files)))
        game = Game(checked, record.players, record.options, fused=fused, tracer=tracer)
        played = Playthrough(game, record.seed, record.test, record.invariants, log)
        for number, step in enumerate(record.steps, 1):
            doing = f"step {number} (`{step.text or step.kind}`) cannot be played"
            played.take(step, "recorded")
    except RuledeckError as error:
        raise _damaged(path, f"{doing}: {error}") from None
    played.failed = record.failed
    return played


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


def write(record: SavedGame, path: File) -> None:
    # Half a surrogate pair, from an odd file name, becomes the JSON escape for it.
    data = encode(record).encode(errors="backslashreplace")
    if os.fspath(path).endswith(".gz"):
        data = zlib.compress(data, 9, _GZIP)
    write_whole(data, path)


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
        raise UsageError(f"`{os.fspath(path)}` cannot be written: {_cause(error)}") from None
    finally:
        if scratch:
            with suppress(OSError):
                scratch.unlink()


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
        raise _damaged(path, transform_error(error, format_exception=_problem)[0]) from None
    if record.version != VERSION:
        raise _damaged(path, f"there is no format version {record.version}")
    if not record.roots or record.seed.bit_length() > 256:
        raise _damaged(path, "its seed is too long" if record.roots else "it names no rules")
    return record


def is_saved_game(path: File) -> bool:
    """Whether the file begins like one, damaged or not."""
    if not os.path.isfile(path):
        return False
    with suppress(OSError, zlib.error), open(path, "rb") as file:
        head = file.read(4096)
        if head.startswith(_GZIP_MAGIC):
            head = zlib.decompressobj(_GZIP).decompress(head, 4096)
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
        raise UsageError(f"`{name}` cannot be read: {_cause(error)}") from None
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
        raise _damaged(path, cause) from None
    except (zlib.error, ValueError, RecursionError):
        raise _damaged(path, "it cannot be read as JSON") from None


def _damaged(path: File, cause: str) -> UsageError:
    return UsageError(f"the saved game `{os.fspath(path)}` is damaged: {cause}")


def _cause(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()


class _WrongType(Exception):
    pass


def _problem(error: BaseException, type: Any) -> str:
    from cattrs.v import format_exception

    return str(error) if isinstance(error, _WrongType) else format_exception(error, type)


@cache
def _converter() -> Converter:
    """Left to itself, cattrs would read "3" as 3, "false" as true and "abc" as a list."""
    from cattrs import Converter

    converter = Converter(forbid_extra_keys=True, omit_if_default=True)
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
