"""The interpreter is built in layers, and knows no game."""

import ast
import re

import pytest

from ruledeck import paths

PACKAGE = paths.ROOT / "interpreter" / "ruledeck"
# Each part may import only from its own line and those above it.
LAYERS = [
    ["errors", "limits", "paths", "terminal"],
    ["syntax"],
    ["check"],
    ["engine", "__init__"],
    ["scenarios", "bots", "workers"],
    ["fuzz", "stats", "strategies"],
    ["validation"],
    ["reports"],
    ["repl"],
    ["cli", "__main__"],
]
RANK = {part: rank for rank, parts in enumerate(LAYERS) for part in parts}
SOURCES = sorted(PACKAGE.rglob("*.py"))


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module == "ruledeck":
            yield from (alias.name for alias in node.names if alias.name in RANK)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("ruledeck."):
            yield node.module.split(".")[1]


def test_a_part_imports_only_those_before_it():
    upward = [
        (str(path.relative_to(PACKAGE)), part)
        for path in SOURCES
        for part in imported_parts(path)
        if RANK[part] > RANK[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
    ]
    assert upward == []


@pytest.mark.parametrize("name", ["harddrive", "terminal01", "windows93", "netwar", "leduc"])
def test_no_python_names_a_game(name):
    naming = [
        path.name for path in SOURCES if re.search(name, path.read_text(encoding="utf-8"), re.I)
    ]
    assert naming == []
