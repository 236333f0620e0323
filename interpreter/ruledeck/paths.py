"""Where the grammar, the bundled games and the standard library are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries the three folders inside the package; a checkout keeps them beside `interpreter/`.
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent.parent
GRAMMAR = ROOT / "grammar" / "rules.lark"
GAMES = ROOT / "games"
STDLIB = ROOT / "stdlib"


def bundled_games() -> dict[str, Path]:
    """Each bundled game's main file by name: the rulebooks, then the classics."""
    rulebooks = [folder / f"{folder.name}.rules" for folder in sorted(GAMES.iterdir())]
    classics = sorted((GAMES / "classics").glob("*.rules"))
    return {path.stem: path for path in [*rulebooks, *classics] if path.is_file()}


def stdlib_modules() -> dict[str, Path]:
    return {path.stem: path for path in sorted(STDLIB.glob("*.rules"))}
