"""The game that a variant is compared with, unless the user names another."""

from __future__ import annotations

from collections.abc import Mapping

from ruledeck.check import beside, check_sources, identity, roots_needed
from ruledeck.engine import Game
from ruledeck.ir import model
from ruledeck.source import Source
from ruledeck.syntax import nodes, parse


def parent_game(variant: Game, options: Mapping[str, object] | None = None) -> Game:
    """The game with the variants that another is written `of`, and with only these options."""
    sources = variant.rules.sources
    game, *variants = sources.roots
    parents = filter(None, (_parent(name, sources) for name in variants))
    beneath = {identity(name) for parent in parents for name in roots_needed(parent, sources)}
    roots = (game, *(name for name in variants if identity(name) in beneath))
    return _with_roots(variant, roots, options)


def plain_game(variant: Game) -> Game:
    """The game with no variant and no option."""
    return _with_roots(variant, variant.rules.sources.roots[:1], None)


def _with_roots(
    variant: Game, roots: tuple[str, ...], options: Mapping[str, object] | None
) -> Game:
    sources = variant.rules.sources
    if roots == sources.roots:
        return Game(variant.checked, None, options)
    return Game(check_sources(model.Sources(roots, sources.texts)), None, options)


def _parent(name: str, sources: model.Sources) -> str | None:
    """The file after `of`; none for a bundled game."""
    file, _ = parse(Source(name, sources.texts[name]))
    for node in file.declarations:
        if isinstance(node, nodes.VariantHeader) and isinstance(node.base, nodes.String):
            return beside(name, node.base.plain or "")
    return None
