"""The files in `static/`, which are served as they are."""

from importlib.resources import files
from pathlib import PurePath

_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FOLDER = files("ruledeck.ui.web") / "static"


def names() -> list[str]:
    return [file.name for file in _FOLDER.iterdir() if PurePath(file.name).suffix in _MEDIA_TYPES]


def text(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def media_type(name: str) -> str:
    return _MEDIA_TYPES[PurePath(name).suffix]
