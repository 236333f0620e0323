"""Keeps a table on the disk: the game as an ordinary saved game, and its links beside it."""

from __future__ import annotations

import json
import secrets
from itertools import count
from pathlib import Path

from attrs import Factory, asdict, define

from ruledeck.errors import UsageError
from ruledeck.paths import saves_folder
from ruledeck.session import Session, save
from ruledeck.source.files import cause_of, write_whole

_TOKEN_BYTES = 16
_NAME_BYTES = 3
_LONGEST_STEM = 40
_LINKS_SUFFIX = ".links"
_PORTS = range(2**16)


@define
class Links:
    """`tokens` has the secret of each link, by seat number or `public`.

    `starts` counts the servers that have run this table, so that no two give a position one name.
    `always_asked` has the seats that have turned off automatic answers.
    """

    tokens: dict[str, str] = Factory(dict)
    port: int = 0
    starts: int = 0
    always_asked: list[int] = Factory(list)
    is_over: bool = False

    def token(self, name: str) -> str:
        return self.tokens.setdefault(name, new_token())


def new_token() -> str:
    return secrets.token_urlsafe(_TOKEN_BYTES)


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.links = _read_links(_links_path(path)) if is_table(path) else Links()
        self.links.starts += 1

    @classmethod
    def new(cls, session: Session) -> Store:
        """Under a new name, in the folder for saved games."""
        folder = saves_folder()
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            problem = f"`{folder}` cannot be made: {cause_of(error)}"
            raise UsageError(f"{problem}; say where to keep the game with --save") from None
        return cls(folder / f"{_stem(session)}-table-{secrets.token_hex(_NAME_BYTES)}.json")

    def write(self, session: Session) -> None:
        save(session, str(self.path))
        if self.links.is_over != session.state.over:
            self.links.is_over = session.state.over
            self.write_links()

    def write_links(self) -> None:
        write_whole(json.dumps(asdict(self.links)).encode(), _links_path(self.path), private=True)

    def write_copy(self, session: Session) -> Path:
        """A save that later moves leave alone. Its name follows from no secret."""
        stem = f"{self.path.name.partition('.')[0]}-move-{session.state.moves_made}"
        names = (f"{stem}.json" if number == 1 else f"{stem}-{number}.json" for number in count(1))
        path = next(each for each in map(self.path.with_name, names) if not each.exists())
        save(session, str(path))
        return path


def is_table(path: Path) -> bool:
    """Whether a server has kept its game in this file."""
    return path.is_file() and _links_path(path).is_file()


def latest_unfinished(session: Session) -> Path | None:
    """The last table of the same game in the folder for saved games, unless it was played out."""
    try:
        tables = (path for path in saves_folder().iterdir() if is_table(path))
        same = [path for path in tables if path.name.startswith(f"{_stem(session)}-table-")]
        latest = max(same, key=lambda path: path.stat().st_mtime, default=None)
        return None if latest is None or _read_links(_links_path(latest)).is_over else latest
    except (OSError, UsageError):
        return None


def _stem(session: Session) -> str:
    return Path(session.state.game.rules.sources.roots[0]).stem[:_LONGEST_STEM]


def _links_path(path: Path) -> Path:
    return path.with_name(path.name + _LINKS_SUFFIX)


def _read_links(path: Path) -> Links:
    try:
        links = Links(**json.loads(path.read_bytes()))
        is_sound = (
            all(type(each) is str and len(each) >= _TOKEN_BYTES for each in links.tokens.values())
            and all(type(each) is int for each in (links.port, links.starts, *links.always_asked))
            and type(links.always_asked) is list
            and links.port in _PORTS
        )
    except (OSError, ValueError, TypeError, AttributeError, RecursionError):
        is_sound = False
    if not is_sound:
        raise UsageError(f"`{path}` is damaged; delete it to carry on the game with new links")
    return links
