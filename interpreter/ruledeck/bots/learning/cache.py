"""Keeps trained policies as JSON files, named by the content of the rules that they are for."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from ruledeck.bots.policy import Policy, from_text
from ruledeck.engine import Game
from ruledeck.errors import UsageError
from ruledeck.source.files import write_whole

FOLDER_VARIABLE = "RULEDECK_CACHE"

_METHOD = 1  # goes up whenever a change to features or to training outdates stored policies
_MOST_FILES = 200


def folder() -> Path:
    if named := os.environ.get(FOLDER_VARIABLE):
        return Path(named) / "policies"
    from platformdirs import user_cache_path

    return user_cache_path("ruledeck", appauthor=False) / "policies"


def path_for(games: Sequence[Game], moves: int) -> Path:
    """Where the files lie, and what they are called, makes no difference."""
    content = [
        (list(game.rules.sources.texts.values()), game.players, sorted(game.options.items()))
        for game in games
    ]
    return folder() / f"{sha256(json.dumps([_METHOD, moves, content]).encode()).hexdigest()}.json"


def read(path: Path) -> Policy | None:
    """A damaged file counts as none, and is replaced after training."""
    try:
        return from_text(path.read_text(encoding="utf-8"))
    except (OSError, ValueError, RecursionError):
        return None


def write(path: Path, policy: Policy) -> None:
    """Drops the oldest files to make room. A folder that cannot be written only costs time."""
    with suppress(OSError, UsageError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(policy.text.encode(), path)
        files = sorted(path.parent.glob("*.json"), key=lambda each: each.stat().st_mtime)
        for old in files[:-_MOST_FILES]:
            old.unlink()
