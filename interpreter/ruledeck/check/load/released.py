"""Tells which names the bundled games and the library have gained since the first release.

A file written for that release may have given one of them a meaning of its own, which it keeps.
`released.json` lists what each game and module had then, so any name that is added later is newer
without more ado. Saved games rely on the list, so it never changes.
"""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path

from ruledeck.check.load.files import BUNDLED
from ruledeck.check.load.layers import Layer

LIST = Path(__file__).with_name("released.json")

# The groups of a game's or module's names, besides one for each sort of label.
NAME = "name"  # the keys of `Layer.names`
MEMBER = "member"  # of kinds and enums, each like `Card.cost`
MODULE = "module"  # the roots of those that it uses


def is_bundled(layer: Layer) -> bool:
    return layer.root.startswith(BUNDLED)


def is_newer(group: str, name: str, owner: Layer, user: Layer) -> bool:
    """Whether the name, which `owner` declares, was out of `user`'s reach in the release."""
    if is_bundled(user) or not is_bundled(owner) or owner not in user.visible:
        return False
    importers = [layer for layer in user.stack() if owner in layer.imports]
    if importers and all(_lacked(layer, MODULE, owner.root) for layer in importers):
        return True
    return _lacked(owner, group, name)


def lacked_everywhere(layer: Layer, name: str) -> bool:
    """Whether the release had no such name, even as a player's or a type's, or in a module."""
    layers = _released()
    if layer.root not in layers:
        return False
    roots = (layer.root, *layers[layer.root][MODULE])
    keys = (
        key for root in roots for group in (NAME, MEMBER) for key in layers[root].get(group, ())
    )
    return not any(key.rpartition(".")[2] == name for key in keys)


def _lacked(layer: Layer, group: str, name: str) -> bool:
    """False for a layer that was not in the release, since nothing was written against it."""
    groups = _released().get(layer.root)
    return groups is not None and name not in groups.get(group, ())


@cache
def _released() -> dict[str, dict[str, frozenset[str]]]:
    listed = json.loads(LIST.read_text(encoding="utf-8"))
    return {
        root: {group: frozenset(names) for group, names in groups.items()}
        for root, groups in listed.items()
    }
