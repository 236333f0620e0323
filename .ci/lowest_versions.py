"""Prints each dependency pinned to the lowest version that `pyproject.toml` allows, for pip."""

import re
import tomllib
from pathlib import Path

PROJECT = Path(__file__).parents[1] / "pyproject.toml"

if __name__ == "__main__":
    for dependency in tomllib.loads(PROJECT.read_text("utf-8"))["project"]["dependencies"]:
        found = re.match(r"([\w.-]+)>=([0-9.]+)", dependency)
        if not found:
            raise SystemExit(f"`{dependency}` needs a lowest version")
        print(f"{found[1]}=={found[2]}")
