"""Keeps trained policies as JSON files, named by the content of the rules that they are for."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from ruledeck import paths
from ruledeck.bots.policy import Policy, from_text
from ruledeck.engine import Game
from ruledeck.errors import UsageError
from ruledeck.source.files import write_whole

_METHOD = 9  # goes up whenever a change to features or to training outdates stored policies
_MOST_FILES = 200

_unwritten: dict[Path, Policy] = {}


def path_for(games: Sequence[Game], moves: int) -> Path:
    content = [(_content(game), game.players, sorted(game.options.items())) for game in games]
    digest = sha256(json.dumps([_METHOD, moves, content]).encode()).hexdigest()
    return paths.cache_folder() / "policies" / f"{digest}.json"


@lru_cache(maxsize=8)
def _content(game: Game) -> str:
    """A digest of all that bears on play: not the files' names, comments, tests or bots."""
    rules = game.rules
    left_out = {
        (span.source.name, number)
        for span in (rule.span for rule in (*rules.tests, *rules.bots.values()))
        for number in range(span.line, span.line + len(span.text.rstrip().split("\n")))
    }
    lines = [
        line
        for name, text in rules.sources.texts.items()
        for number, line in enumerate(text.split("\n"), 1)
        if (name, number) not in left_out and not (name.endswith(".rules") and _is_idle(line))
    ]
    return sha256(json.dumps(lines).encode()).hexdigest()


def _is_idle(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith("#")


def has_any() -> bool:
    return any((paths.cache_folder() / "policies").glob("*.json"))


def read(path: Path) -> Policy | None:
    """A damaged file counts as none, and is replaced after training."""
    if path in _unwritten:
        return _unwritten[path]
    try:
        return from_text(path.read_text(encoding="utf-8"))
    except (OSError, ValueError, RecursionError):
        return None


def write(path: Path, policy: Policy) -> None:
    """Drops the oldest files to make room. If it cannot be written, it lasts for this run."""
    _unwritten[path] = policy
    with suppress(OSError, UsageError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(policy.text.encode(), path)
        del _unwritten[path]
        files = sorted(path.parent.glob("*.json"), key=lambda each: each.stat().st_mtime)
        for old in files[:-_MOST_FILES]:
            old.unlink()
