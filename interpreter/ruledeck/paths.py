"""Where the bundled files are, and where a user's saves and caches go."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries the three folders inside the package; a checkout keeps them beside `interpreter/`.
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent.parent
GRAMMAR = ROOT / "grammar" / "rules.lark"
GAMES = ROOT / "games"
STDLIB = ROOT / "stdlib"


def bundled_games() -> dict[str, Path]:
    """Each bundled game's main file by name: those in a folder of their own, then the classics."""
    rulebooks = [folder / f"{folder.name}.rules" for folder in sorted(GAMES.iterdir())]
    classics = sorted((GAMES / "classics").glob("*.rules"))
    return {path.stem: path for path in [*rulebooks, *classics] if path.is_file()}


def stdlib_modules() -> dict[str, Path]:
    return {path.stem: path for path in sorted(STDLIB.glob("*.rules"))}


def cache_folder() -> Path:
    """For what can be worked out again."""
    if chosen := os.environ.get("RULEDECK_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("ruledeck", appauthor=False)


def saves_folder() -> Path:
    """For games that were saved without a name."""
    if chosen := os.environ.get("RULEDECK_SAVES"):
        return Path(chosen)
    from platformdirs import user_state_path

    return user_state_path("ruledeck", appauthor=False)


def former_saves_folder() -> Path:
    """Where version 1.0 saved games, on every system."""
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "ruledeck"
